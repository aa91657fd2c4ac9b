"""The manual states each limit as the code has it."""

import re
from pathlib import Path
from pkgutil import resolve_name

CONSTANTS = {
    "Bytes in a file": "documents.files.MAX_BYTES",
    "Characters of text in a file": "documents.files.MAX_CHARACTERS",
    "Lines in a file": "documents.files.MAX_LINES",
    "Signs such as `=` in a file": "documents.files.MAX_SIGNS",
    "Symbols in a file's formulas": "documents.files.MAX_SYMBOLS",
    "Depth of lists and quotes": "documents.outline.MAX_NESTING",
    "Depth of files that load files": "documents.project.MAX_NESTING",
    "Depth of macros that call macros": "documents.macros.MAX_DEPTH",
    "Characters from one macro call": "documents.macros.MAX_CALL_SIZE",
    "Characters from all macro calls, for each one written": "documents.macros.MAX_GROWTH",
    "Characters that open or close an environment": "documents.definitions.MAX_ENVIRONMENT_CODE",
    "Bytes of a script in a theme or static folder": "documents.project.MAX_SCRIPT_BYTES",
    "Tokens in a side": "notation.sides.MAX_TOKENS",
    "Parts of a side that holds something unread": "reading.written.opaque.MAX_NODES",
    "Definitions that are tried one at a time on the part that changes": "reading.atoms.MAX_DEFINITIONS",
    "Values under braces in one formula": "notation.braces.MAX_BRACED_VALUES",
    "Depth of brackets": "notation.parser.MAX_DEPTH",
    "Digits of a written number": "notation.numerals.MAX_DIGITS",
    "Depth of a formula with its definitions put in": "terms.term.MAX_DEPTH",
    "The same, for probability and for SymPy": "terms.stack.MAX_NATIVE_DEPTH",
    "Facts back that the shape of a new definition rests on": "policy.evidence.MAX_FACTS_BACK",
    "Guesses at the shapes of one link": "reading.resolve.search.MAX_ATTEMPTS",
    "Fresh starts for the cycles and recurrences of one link": "reading.resolve.expansion.MAX_RESTARTS",
    "Meanings kept for one name": "reading.definitions.MAX_MEANINGS",
    "Look-ups to find what a link depends on": "reading.definitions.MAX_LOOKUPS",
    "Characters of words in a sentence": "reading.prose.sentences.MAX_CHARACTERS",
    "Stated conditions kept": "reading.facts.MAX_CONDITIONS",
    "Equations, laws and closed conditions kept, of each kind": "reading.facts.MAX_KEPT",
    "Stated laws of probability kept": "reading.facts.MAX_LAWS",
    "Earlier equations that a link may follow from": "reading.facts.MAX_EQUATIONS",
    "Terms of a finite sum or product": "evaluate.evaluator.MAX_TERMS",
    "Terms of a series added one by one": "evaluate.sequences.MAX_TERMS",
    "Derivatives inside one another": "evaluate.evaluator.MAX_DERIVATIVES",
    "Entries of a matrix": "evaluate.matrices.MAX_ENTRIES",
    "Bits of an exact fraction": "evaluate.precise.MAX_EXACT_BITS",
    "Bits of precision": "evaluate.trial.MAX_BITS",
    "Variables of a joint density with a gradient or unspecified law": "reading.measures.densities.MAX_JOINT",
    "Steps to find a slip under an unspecified law": "engines.repairs.measures.SEARCH_STEPS",
    "Steps for a link, in all": "engines.budget.LINK_STEPS",
    "Steps to decide one reading": "engines.budget.DECISION_STEPS",
    "Steps for a quick look at another reading": "engines.budget.QUICK_STEPS",
    "The same, once one such look has run out": "engines.budget.LATE_QUICK_STEPS",
    "Steps for the other readings that could confirm a link": "policy.inquiry.GLANCE_STEPS",
    "Earlier comparisons that are tried on a link": "reading.premises.MAX_PREMISES",
    "Instances of them in one argument": "reading.premises.MAX_INSTANCES",
    "Steps for one way to argue a bound": "engines.arguments.ARGUMENT_STEPS",
    "Z3's count of work for one question": "symbolic.arithmetic.SOLVER_WORK",
    "Milliseconds for one question to Z3": "symbolic.arithmetic.SOLVER_MILLISECONDS",
    "Steps for a proof": "symbolic.prove.PROOF_STEPS",
    "Steps to search one view of a claim for a repair": "engines.budget.REPAIR_STEPS",
    "The same, where only a slip of the pen could be refuted": "engines.budget.BRIEF_REPAIR_STEPS",
    "Steps for each later look at an undecided link": "engines.budget.SECOND_LOOK_STEPS",
    "Steps to fill a hole that holds a probability or a moment": "engines.budget.RANDOM_HOLE_STEPS",
    "Steps to search for points where both sides are real": "evaluate.sampler.SEARCH_STEPS",
}


def test_the_manual_states_each_limit_as_it_is():
    page = (Path(__file__).parents[1] / "docs" / "limits.md").read_text(encoding="utf-8")
    _, *rows = re.findall(r"^\| (.*?) \| (.*?) \|", page, re.MULTILINE)
    assert dict(rows) == {what: f"{resolve_name(f'derive.{name}'):,}" for what, name in CONSTANTS.items()}
