import pytest

from tests.documents.sketch import sketch


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("this line is\nnot wrapped", "this line is↵not wrapped"),
        ("list\n• a\n▪ b\n– c\n1. d\na) e", "list•a•b•c•d•e"),
        ("text\n\n    a = $b$", "text¶a = ⟨b⟩"),
        ("(a) + b = c", "(a) + b = c"),
        ("# of heads = 5", "# of heads = 5"),
        ("a = b\n> 0", "a = b↵> 0"),
        ("run `a = b` now", "run «a = b» now"),
    ],
)
def test_reading(text, expected):
    assert sketch(text, "a.txt") == expected
