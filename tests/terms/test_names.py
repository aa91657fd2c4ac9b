import pickle

from hypothesis import given
from hypothesis import strategies as st

from derive.terms.build import sym
from derive.terms.names import ACCENTS, FONTS, Name

LABELS = st.sampled_from(["#", "a", r"\mathrm{new}", r"q_{\phi}(z|x,y)", "t-1", "[0,1)", "*"])
FIELDS = st.fixed_dictionaries(
    {
        "letter": st.sampled_from(["x", "X", r"\theta", "1", "RSS"]),
        "font": st.sampled_from(["", *sorted(FONTS)]),
        "accents": st.lists(st.sampled_from(sorted(ACCENTS)), max_size=2).map(tuple),
        "primes": st.integers(0, 2),
        "subscript": st.lists(LABELS, max_size=3).map(tuple),
        "superscript": st.sampled_from(["", "#", "(#)", "[2]", "*"]),
        "brackets": st.sampled_from(["", "(#)", "(#|#,#)"]),
    }
)


@given(FIELDS)
def test_the_spelling_of_a_name_gives_back_its_parts(fields):
    spelling = str(Name.of(**fields))
    for name in (Name(spelling), sym(spelling).name, pickle.loads(pickle.dumps(Name(spelling)))):
        assert {field: getattr(name, field) for field in fields} == fields


def test_a_literal_finds_a_name_in_a_dictionary():
    assert {Name.of("y", accents=("hat",), subscript=("#",)): 1}[r"\hat{y}_{#}"] == 1
