"""Input that is too large, endless or broken, through the real program and under caps on memory and CPU."""

import json
import subprocess
import sys
from pathlib import Path

import pytest

resource = pytest.importorskip("resource")

MEMORY, CPU_SECONDS = 2**30, 90  # these end a runaway, and measure no speed
LAST_LINE = "\n\n# The rest\n\n$6 \\cdot 7 = 42$\n"
SIX_TERMS = "(a + b + c + d + f + g)^{60}"
WIDE_SUM = " + ".join(f"{k} x" for k in range(1, 5001))
NESTED = "".join(f"Let $f_{{{k + 1}}}(x) = f_{{{k}}}(x + 1) + f_{{{k}}}(2x)$.\n\n" for k in range(25))
CHAINED = "".join(f"Let $a_{{{k}}} = a_{{{k - 1}}} + {k}$.\n\n" for k in range(1, 1001))
TRUE, FALSE, NEITHER = {"refuted"}, {"proved", "tested"}, {"refuted", "proved", "tested"}

# Each text, and the verdicts that none of its links may get.
TEXTS = {
    "a tower": (r"$10^{10^{10}} = 10 \cdot 10^{10^{10} - 1}$", TRUE),
    "a tower, plus one": (r"$10^{10^{10}} = 10^{10^{10}} + 1$", FALSE),
    "a huge factorial": (r"$(10^9)! = 10^9 (10^9 - 1)!$", TRUE),
    "a huge factorial, plus one": (r"$(10^9)! = (10^9)! + 1$", FALSE),
    "a long sum": (r"$\sum_{k=1}^{10^{12}} k = \frac{10^{12} (10^{12} + 1)}{2}$", TRUE),
    "a long sum, wrong": (r"$\sum_{k=1}^{10^{12}} \frac{1}{k^2} = \frac{\pi^2}{6}$", FALSE),
    "a high power": (f"${SIX_TERMS} = ((a + b + c + d + f + g)^2)^{{30}}$", TRUE),
    "a high power, plus one": (f"${SIX_TERMS} = {SIX_TERMS} + 1$", FALSE),
    "deep brackets": (f"${'(' * 5000}x + x{')' * 5000} = 2x$", TRUE),
    "deep braces": (f"${'{' * 5000}x + x{'}' * 5000} = 2x$", TRUE),
    "deep brackets, typed": (f"{'(' * 5000}1 + 1{')' * 5000} = 2", TRUE),
    "a wide sum": (f"${WIDE_SUM} = 12502500 x$", TRUE),
    "a wide sum, wrong": (f"${WIDE_SUM} = 12502501 x$", FALSE),
    "circular definitions": ("Let $a = b + 1$, $b = c + 1$ and $c = a + 1$. Then $a + b = 7$.", FALSE),
    "a circular function": ("Let $f(x) = g(x) + 1$ and $g(x) = f(x) + 1$. Then $2 f(1) = 7$.", FALSE),
    "a recurrence in both directions": (
        "Let $f(x) = f(x-1) + f(x+1)$ and $f(1) = 2$. " + "Then $f(2008) + f(900) = 3$. " * 20,
        NEITHER,
    ),
    "mutual recurrences": ("Let $f(x) = g(x+1) + g(2x)$, $g(x) = f(x-1) + f(x/2)$. So $f(3) = 4$.", NEITHER),
    "functions that each call the last twice": (NESTED + "Then $f_{25}(1) = 3$.", FALSE),
    "a long run of definitions": (CHAINED + "Then $a_{1000} - a_{0} = 500500$.", {"refuted", "unknown"}),
    "a product of lists that grow": (
        r"So $P(w_1, \dots, w_n) = \prod_{i=1}^n P(w_i | w_1, \dots, w_{i-1})^2$.",
        FALSE,
    ),
    "a mean that does not exist": (r"Let $X \sim t(1)$. Then $E[X] = 0$.", FALSE),
    "a macro that calls itself": (r"$\newcommand{\again}{\again\again}$ $\again + 1 = 2$", NEITHER),
    "dollar signs": ("$" * 100_000, NEITHER),
    "dollar signs, spaced": ("$ " * 100_000, NEITHER),
    "zero over zero": (r"$0/0 = 1$ and $\frac{0}{0} = \frac{0}{0}$", FALSE),
}


def check(*paths):
    def cap():
        resource.setrlimit(resource.RLIMIT_AS, (MEMORY, MEMORY))
        resource.setrlimit(resource.RLIMIT_CPU, (CPU_SECONDS, CPU_SECONDS))

    command = [sys.executable, "-m", "derive", "check", "--format=json", "--jobs=1", *map(str, paths)]
    run = subprocess.run(command, capture_output=True, encoding="utf-8", preexec_fn=cap)
    assert run.returncode in (0, 1, 2), run.stderr
    assert "Traceback" not in run.stderr
    assert "internal error" not in run.stdout + run.stderr
    assert "internal-error" not in run.stdout
    return json.loads(run.stdout)


def test_each_verdict_is_honest_and_the_rest_is_checked(tmp_path):
    for name, (text, _) in TEXTS.items():
        (tmp_path / f"{name}.md").write_text(text + LAST_LINE, encoding="utf-8")
    results = check(tmp_path)["results"]
    for name, (_, barred) in TEXTS.items():
        *others, last = [result["verdict"] for result in results if Path(result["path"]).stem == name]
        assert (barred.intersection(others), last) == (set(), "proved"), name


@pytest.mark.parametrize(
    ("name", "content", "is_refused"),
    [
        ("empty.md", b"", False),
        ("binary.md", bytes(range(256)) * 40, True),
        ("cut.ipynb", b'{"cells": [{"cell_type": "markdown", "source": ["$1 = ', True),
        ("odd.ipynb", b'{"cells": 7}', True),
        ("deep.ipynb", b"[" * 100_000, True),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_bad_file_is_named_and_the_next_is_checked(tmp_path, name, content, is_refused):
    (tmp_path / name).write_bytes(content)
    (tmp_path / "next.md").write_text(LAST_LINE, encoding="utf-8")
    report = check(tmp_path / name, tmp_path / "next.md")
    assert [name in error for error in report["errors"]] == [True] * is_refused
    assert [result["verdict"] for result in report["results"]] == ["proved"]
