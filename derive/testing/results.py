"""Which formula of a text is its result, as against those that constrain it or comment on it."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence

from derive.checker.notes import Formula, Notes
from derive.documents.model import Document
from derive.documents.scanning import skip
from derive.errors import FormulaError
from derive.notation.trees import nodes_of, word_of
from derive.reading.definitions import is_closed, meanings
from derive.reading.prose import cues
from derive.reading.resolve.matching import offset
from derive.reading.scope import key_of
from derive.reading.sides import Side
from derive.source import Span
from derive.terms.functions import FUNCTIONS
from derive.terms.identifiers import python_name
from derive.terms.term import Term
from derive.terms.walk import contains, free_symbols, subterms
from derive.testing.passage import Passage

RESULT_SIGNS = ("=", ":=", "≈", "←", "≡")
_OPERATOR = re.compile(r"\\[A-Za-z]+(?:_\w|_\{\w+\})?|.*[(|]\s*(?:\\cdot|·)\s*(?:\)|\\?\|_\S+)")
_PLAIN_NORM = re.compile(r"\\\|\s*\\cdot\s*\\\|")
_BEFORE_WORDS = re.compile(
    r"(?:[$`\s,.]|\\(?:label|tag|end)\{[^}]*\}|\\[\])]|\\q?quad|\{#[^}]*\})*(?:\\text\{)?"
)
_ENDS_IN_WORD = re.compile(r"([A-Za-z]+)\s+(?:\$|\\\()\s*$")
_DRAWN = re.compile(r"(?:\.\. math::|\$\$)[^=$]*?\\sim\b")
_LONGEST_WORD = 30  # characters to look back for the word before a formula


def sides_of(formulas: Iterable[Formula]) -> list[Side]:
    return [side for formula in formulas for side in formula.sides if side]


def terms_of(formulas: Iterable[Formula]) -> list[Term]:
    return [side.term for side in sides_of(formulas) if side.term]


def constraints_of(formula: Formula) -> list[Term]:
    """The equations, if it sets expressions to a number, as `Σ p_i = Σ q_i = 1` does."""
    terms = terms_of([formula])
    if {sign.text for sign in formula.chain.signs} != {"="} or len(terms) < 2 or formula.hole:
        return []
    *lefts, right = terms
    is_named = lefts[0].op == "sym" or any(contains(left, "diff", "prime", "call", "limit") for left in lefts)
    if is_named or any(map(is_closed, lefts)) or not is_closed(right):
        return []
    return [Term("eq", (left, right)) for left in lefts]


def is_supposed(formula: Formula, document: Document) -> bool:
    """As the equation of "if `1 - y = 0`, a term drops out" is, which does not constrain y."""
    sentence = re.split(r"[.;]\s|\n\s*\n", document.source.text[: formula.chain.span.start])[-1]
    return cues.has("code.supposed", sentence)


def names_an_operator(formula: Formula, document: Document) -> bool:
    """As `tanh` and `σ(·)` do in a sentence."""
    chain = formula.chain
    if chain.signs or chain.display:
        return False
    written = document.source[chain.span].strip()
    if written.startswith(r"\log") and _said_after("explains", formula, document):
        return formula.scope.log_base is not None
    if _PLAIN_NORM.fullmatch(written):  # bare bars are read as the Euclidean norm, so they may be no other
        return bool(_said_after("is-euclidean", formula, document))
    is_symbol = any(term.op != "call" for term in terms_of([formula]))
    return not is_symbol and bool(_OPERATOR.fullmatch(written))


def result_of(notes: Notes, document: Document) -> Formula:
    """The last formula that neither explains an earlier one, as after "where", nor remarks on it."""
    stated = [formula for formula in notes.formulas if not names_an_operator(formula, document)]
    remark = None
    for place, formula in reversed(list(enumerate(stated))):
        if _is_aside(formula, stated[:place], document):
            continue
        if not _is_remark(formula, document):
            return formula
        remark = remark or formula
    if remark is None:
        raise FormulaError("the notes hold no formula to compare with")
    return remark


def without_glosses(formulas: Sequence[Formula], document: Document) -> tuple[Formula, ...]:
    """After its formula, a docstring gives special values, and what a known function in the formula is."""
    kept: list[Formula] = []
    for formula in formulas:
        terms, earlier = terms_of([formula]), terms_of(one for one in kept if one.chain.display)
        if earlier and len(terms) > 1:
            head = terms[0]
            is_value = head.op not in ("sym", "pow") and not free_symbols(terms[-1])
            is_known = head.op in FUNCTIONS and head in subterms(*earlier)
            is_case = head in earlier and is_supposed(formula, document)
            if (is_value or is_known) if formula.chain.display else is_case:
                continue
        kept.append(formula)
    return tuple(kept)


def check_defines(formula: Formula, document: Document) -> None:
    """A docstring may give a property of the result, as `f(g(x)) = x` and `y ~ N(0, 1)` do, and no value."""
    terms, span = terms_of([formula]), formula.chain.span
    inner = terms[0].args if len(terms) > 1 and terms[0].op == "call" else ()
    if any(arg.op in (*FUNCTIONS, "call") for arg in inner):
        raise FormulaError(f"`{document.source[span]}` does not give the function's value")
    if _DRAWN.search(document.source.text) and not formula.chain.display:
        raise FormulaError("the docstring says that the result is random, so it has no value to compare with")


def check_is_final(formula: Formula, document: Document) -> None:
    if found := _said_after("then-changed", formula, document):
        raise FormulaError(
            f"the words say that the result is {found[0].split()[-1]}; write that into the formula"
        )


def special_cases(passage: Passage, result: Formula) -> list[Span]:
    """Those that the text remarks on after its result: "it peaks at `x = 0`" does not fix x."""
    cases, end = [], result.chain.span.end
    for words, span, (chain,) in passage.find(f"({cues.source('code.in-a-case', 'code.for-example')}) §"):
        before, sign = passage.text[end : span.start], chain.signs[0].text if chain.signs else ""
        is_case = sign in ("=", "<", ">", "≤", "≥") and "dots" not in map(word_of, nodes_of([chain]))
        if is_case and span.start >= end and not cues.has("code.restricts", before):
            is_example = sign == "=" and not cues.is_only("code.in-a-case", words[1])
            is_new = re.search(r"[.;]\$*\s+[A-Z]", passage.text[end - 1 : words.end(1)])
            if is_example or is_new or cues.has("code.new-clause", before):
                cases.append(chain.span)
    return cases


def said_after(cue: str, span: Span, text: str) -> re.Match[str] | None:
    return cues.at(f"code.{cue}", text, skip(_BEFORE_WORDS, text, span.end))


def _said_after(cue: str, formula: Formula, document: Document) -> re.Match[str] | None:
    return said_after(cue, formula.chain.span, document.source.text)


def _is_remark(formula: Formula, document: Document) -> bool:
    """A special value such as `f(0) = 1` or `ε = 0.1`, or what is said in passing: "it costs `O(n)`"."""
    chain, terms = formula.chain, terms_of([formula])
    if chain.display or formula.hole or not terms:
        return False
    if chain.signs:
        return not free_symbols(*terms[terms[0].op == "sym" and len(terms) > 1 :])
    start = chain.span.start
    before = _ENDS_IN_WORD.search(document.source.text[max(0, start - _LONGEST_WORD) : start])
    is_built = any(part.op in ("sym", "call") and meanings(formula.scope, part) for part in subterms(*terms))
    if not before or is_built or contains(terms[0], "diff", "prime"):
        return False
    return terms[0].op == "sym" or not cues.has("code.presents", before[1])


def _is_aside(formula: Formula, earlier: Sequence[Formula], document: Document) -> bool:
    chain, terms = formula.chain, terms_of([formula])
    if any(sign.text not in RESULT_SIGNS for sign in chain.signs) or constraints_of(formula):
        return True
    if not terms or terms[0].op not in ("sym", "call", "pow"):
        return False
    head = terms[0]
    if not chain.signs:
        if _said_after("explains", formula, document) and head in subterms(*terms_of(earlier)):
            return True
        ends_text = not re.search(r"\w", document.source.text[chain.span.end :])
        return head.op == "sym" and not (chain.display or ends_text)
    stated = [other for other in earlier if not constraints_of(other) and terms_of([other])]
    bodies = [terms_of([other])[-1] for other in stated if other.chain.signs or terms_of([other])[0].args]
    # An earlier line that reads the step before, as a gate does, is not explained by this one.
    is_used = any(_is_like(part, head) and not _is_step_before(part, head) for part in subterms(*bodies))
    is_update = len(terms) > 1 and any(_is_like(part, head) for part in subterms(terms[-1]))
    return is_used and not is_update and bool(meanings(formula.scope, head))


def _is_step_before(part: Term, head: Term) -> bool:
    pairs = zip(map(offset, part.args), map(offset, head.args), strict=False)
    return part.op == "sym" and any(ours[0] is theirs[0] and ours[1] < theirs[1] for ours, theirs in pairs)


def _is_like(part: Term, head: Term) -> bool:
    if head.op == "pow":  # σ² explains σ too
        return part is head or _is_like(part, head.args[0])
    if any(index.op == "num" for index in head.args):
        return part is head
    return part.op == head.op and python_name(key_of(part)) == python_name(head.name)
