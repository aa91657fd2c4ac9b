import pytest

from derive.documents.load import read_text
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
