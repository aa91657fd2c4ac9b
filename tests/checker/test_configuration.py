import pytest

from derive.checker.configuration import ConfigurationError, Configurations
from derive.checker.settings import Settings


def test_the_nearest_file_with_our_table_applies(write, tmp_path):
    write("pyproject.toml", "\ufeff[tool.derive]\nlog-base = 2\nmacros = {'\\R' = '\\mathbb{R}'}")
    write("a/pyproject.toml", "{{ a template }}")
    write("b/pyproject.toml", "[tool.derive]\nlog-base = 10")
    write("b/derive.toml", "layout = 'numerator'\nassumptions = ['$x > 0$']")
    of = Configurations().of
    assert of(tmp_path / "a").settings == Settings(macros={"R": r"\mathbb{R}"}, log_base="2")
    assert of(tmp_path / "b/c").settings == Settings(layout="numerator", assumptions=("$x > 0$",))


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("log_base = 2", "did you mean `log-base`"),
        ("zzz = 1", "the keys are include"),
        ("log-base = 3", "one of e, 2, 10"),
        ("exclude = 'drafts'", "`exclude`: expected a list"),
        ("baseline = 1", "expected a string"),
        ("macros = ['a']", "expected a table"),
        ("macros = {'a b' = 'c'}", "made of letters"),
        (r'macros = {t = "\theta"}', "single quotes"),
        ("layout = = 1", "line 1"),
    ],
)
def test_errors_name_the_file_and_the_cause(write, tmp_path, content, cause):
    write("derive.toml", content)
    with pytest.raises(ConfigurationError, match=f"derive.toml: .*{cause}"):
        Configurations().of(tmp_path)
