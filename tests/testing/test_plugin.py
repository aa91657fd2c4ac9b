import subprocess
import sys

import pytest

# Loaded by name, so that these tests do not depend on how the project was installed.
PLUGIN = "-p", "no:derive", "-p", "derive.testing.plugin", "-p", "no:hypothesispytest"


@pytest.fixture
def library(pytester):
    pytester.makefile(".md", good="x = proved", bad="x = refuted", open="x = unknown", draft="x = refuted")
    pytester.makefile(".toml", derive="exclude = ['draft.md']")
    return pytester


@pytest.mark.usefixtures("scripted")
@pytest.mark.parametrize(
    ("options", "passed", "failed"),
    [
        ([], 0, 0),
        (["--derive"], 2, 1),
        (["--derive-strict"], 1, 2),
        (["--derive", "-k", "good"], 1, 0),
        (["--derive", "bad.md::derive"], 0, 1),
    ],
)
def test_each_document_is_a_test(library, options, passed, failed):
    library.runpytest(*PLUGIN, *options).assert_outcomes(passed=passed, failed=failed)


@pytest.mark.usefixtures("scripted")
def test_junit_holds_the_diagnostic(library):
    library.runpytest(*PLUGIN, "--derive", "--junitxml=out.xml")
    assert "bad.md:1:3: refuted [scripted]" in (library.path / "out.xml").read_text()


def test_a_bad_configuration_stops_the_run(library):
    library.makefile(".toml", derive="zzz = 1")
    run = library.runpytest(*PLUGIN, "--derive")
    assert run.ret != 0
    assert "unknown key `zzz`" in run.stdout.str()


def test_documents_spread_over_xdist_workers(pytester, monkeypatch):
    monkeypatch.setenv("PYTEST_DISABLE_PLUGIN_AUTOLOAD", "1")  # each process would import them all
    pytester.makefile(".md", good="$1 + 1 = 2$", bad="$(a+b)^2 = a^2 - 2ab + b^2$")
    options = "-p", "xdist.plugin", "--assert=plain", "--derive", "-n", "2"
    pytester.runpytest_subprocess(*PLUGIN, *options).assert_outcomes(passed=1, failed=1)


def test_loading_the_plugin_imports_nothing_heavy():
    script = "import sys, derive.testing.plugin; print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script], text=True).split()
    assert not {"sympy", "numpy", "mpmath", "hypothesis", "derive.checker"} & set(modules)
