"""Time and length of derivations, beside SymPy's `simplify`. Run: python -m tests.benchmarks.holes"""

import time
from statistics import median

import sympy
from sympy.core.cache import clear_cache

from derive.checker.notes import read_notes
from derive.derivations.fillers import answer
from derive.derivations.questions import question_at
from derive.documents.load import read_text
from derive.symbolic.bridge import to_sympy
from derive.terms.walk import contains, subterms
from tests.sheets.cases import CASES, filled, signs


def timed(work, *arguments):
    start = time.process_time()
    return work(*arguments), 1000 * (time.process_time() - start)


def question(text):
    notes = read_notes(read_text(text))
    return question_at(notes, notes.holes[0])


def derived(text):
    return answer(question(text))


def plain_derivative(text):
    """As SymPy takes it, if the hole is a derivative of scalars by a free symbol."""
    asked = question(text)
    term = asked.read(asked.asked).terms[0] if contains(asked.asked, "diff", "prime") else None
    if term is None or any(part.shape or part.op == "sum" for part in subterms(term)):
        return None
    derivative = to_sympy(term)
    return derivative if derivative.free_symbols else None


def run():
    texts = [case["text"] for case in CASES.values()]
    filled(texts[0]), sympy.simplify(sympy.exp(sympy.Symbol("u")) / 2)  # start-up
    ours = {text: timed(derived, text)[1] for text in texts}
    sheets = [timed(filled, text) for text in texts]
    results = {text: sheet.holes[0].result for text, (sheet, _) in zip(texts, sheets, strict=True)}
    theirs = {}
    for text in texts:
        if (derivative := plain_derivative(text)) is not None:
            clear_cache()
            theirs[text] = timed(sympy.simplify, derivative)
    lengths = [(signs(results[text]), signs(sympy.latex(result))) for text, (result, _) in theirs.items()]
    return [
        ("holes filled", f"{sum(map(bool, results.values()))} of {len(texts)}"),
        ("median hole: read, derived and verified", f"{median(ours.values()):.0f} ms"),
        ("median hole, with the filled text checked again", f"{median(ms for _, ms in sheets):.0f} ms"),
        (f"median of {len(theirs)} scalar derivatives", f"{median(ours[text] for text in theirs):.0f} ms"),
        ("SymPy's simplify of the same", f"{median(ms for _, ms in theirs.values()):.0f} ms"),
        ("signs in those results", str(sum(own for own, _ in lengths))),
        ("signs in SymPy's", str(sum(other for _, other in lengths))),
    ]


if __name__ == "__main__":
    for measure, value in run():
        print(f"{measure}: {value}")
