import pytest

from derive.documents.load import read_bytes, read_text
from tests.documents.sketch import draw, signs


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "literal",
    [
        r'r""":math:`\theta = \underline{\nu}`"""',
        r'"""$\\theta = \\underline{\\nu}$"""',
        r'"""$\theta = \underline{\nu}$"""',
        r"""'$\\theta' r' = \underline{\nu}$'""",
    ],
)
def test_strings_are_read_as_they_were_meant(literal):
    program = f"raise SystemExit('$a$')\ndef é(): {literal}\n"
    document = read_text(program, "a.py")
    assert draw(document.pieces) == r"§é¶⟨\theta = \underline{\nu}⟩"
    assert signs(document) == [program.index("=")]


def test_indentation_is_relative_to_the_docstring():
    program = 'class A:\n    """.. math:: a=b\n\n    >>> f()\n    2\n    """\n'
    assert draw(read_text(program, "a.py").pieces) == "§A¶⟦a=b⟧¶«>>> f()»↵«2»"


@pytest.mark.parametrize(
    "code",
    [
        r'x = f"{1}\N{DEGREE SIGN}"',
        "type Pair[T] = tuple[T, T]",
        """x = f"{d["("]:#>{w}} {{ {'#'}" + t'{y!r}'""",
        'x = f"{\n  y  # a "comment\n}"',
        'x = {"a": "$c=d$"}; y: "$c=d$"\nif x:\n    "$c=d$"',
        'b"$c=d$"\nf"$c=d$"\n"$c=d$".strip()',
    ],
)
def test_the_syntax_of_any_version_is_read_past(code):
    program = f'{code}\nasync def f[T](x: T = ":") -> T:\n    "$a=b$"\n'
    assert draw(read_text(program, "a.py").pieces) == "§f¶⟨a=b⟩"


def test_a_coding_line_means_what_it_does_in_python():
    """To the web, `latin-1` is windows-1252, which lacks this byte."""
    assert draw(read_bytes(b'# coding: latin-1\n"$a=b$"\nx = "\x81"', "a.py").pieces) == "§module¶⟨a=b⟩"


def test_a_coding_line_names_the_encoding():
    program = '# -*- coding: koi8-r -*-\n"сумма"'
    assert draw(read_bytes(program.encode("koi8-r"), "a.py").pieces) == "§module¶сумма"
