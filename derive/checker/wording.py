"""Puts a checked link into the words and places that a user sees."""

from __future__ import annotations

from functools import partial

from derive.checker.chains import Checked
from derive.checker.corroboration import premises, with_support
from derive.checker.naming import as_written
from derive.checker.needs import needs
from derive.checker.results import MAX_CLAIM_LENGTH, Result
from derive.checker.spelling import Manuscript
from derive.checker.suggestions import as_meant, edit_for, printed
from derive.policy.judge import spare_work
from derive.policy.verdicts import Verdict
from derive.reading.atoms import is_atom
from derive.reading.readings import Reading
from derive.reading.scope import Definition
from derive.source import Edit, Span
from derive.terms.build import CONDITIONS
from derive.terms.domains import Domain
from derive.terms.printer import latex
from derive.terms.walk import free_symbols

MAX_DEFINITIONS_SHOWN = 6
MAX_DEFINITION_LENGTH = 90
_OTHER_WAY = str.maketrans("<>≤≥⩽⩾≦≧lg", "><≥≤⩾⩽≧≦gl")


def result_of(checked: Checked, previous: Checked | None, manuscript: Manuscript, *, explain: bool) -> Result:
    source = manuscript.source
    checked, support = with_support(checked, previous)
    judgement, place = checked.judgement, source.place(checked.mark.span.start)
    suggestion, edit = _suggestion(checked, manuscript)
    worded = partial(as_written, link=checked.link, reading=judgement.reading)
    notes = _notes(judgement.reading, brief=judgement.verdict is not Verdict.REFUTED and not explain)
    claim = manuscript.written(checked.extent) if source.cell_starts else source[checked.extent]
    return Result(
        source.path,
        place.line,
        place.column,
        judgement.verdict,
        judgement.code,
        " ".join(claim[:MAX_CLAIM_LENGTH].split()),
        worded(judgement.message),
        checked.mark.span,
        checked.extent,
        place.cell,
        {worded(name): value for name, value in (judgement.counterexample or {}).items()} or None,
        suggestion,
        edit,
        support,
        token=_token(checked),
        uses=_uses(checked),
        premises=premises(checked),
        notes=tuple(map(worded, notes)),
        needs=needs(checked, manuscript),
        explanation=tuple((head, worded(text)) for head, text in _explanation(checked)) if explain else (),
    )


def _token(checked: Checked) -> Span | None:
    """Where reading stopped."""
    if checked.judgement.verdict is Verdict.GIVEN or not checked.link.is_unread:
        return None
    return next((side.problem.span for side in checked.link.sides if side.problem), checked.mark.span)


def _uses(checked: Checked) -> tuple[int, ...]:
    link, judgement, reading = checked.link, checked.judgement, checked.judgement.reading
    if reading is None or judgement.verdict is Verdict.GIVEN:
        return ()
    lines = {found.line for found in reading.resolved.used} | set(link.facts.lines_behind(reading.claim))
    if judgement.argument:
        lines.update(instance.premise.line for instance in judgement.argument)
    elif reading.follows:
        lines.add(reading.follows.line)
    elif link.premise and len(reading.resolved.terms) > 1 and reading.resolved.terms[0].op in CONDITIONS:
        lines.add(link.premise_line)
    return tuple(sorted(lines - {0}))


def _suggestion(checked: Checked, manuscript: Manuscript) -> tuple[str | None, Edit | None]:
    judgement, sides = checked.judgement, checked.link.sides
    if judgement.edit:
        return judgement.edit.text, judgement.edit
    if not (judgement.repairs and sides and judgement.reading):
        return None, None
    repair = as_meant(judgement.repairs[0], checked.link)
    side = sides[repair.side]
    if repair.kind == "direction":
        turned = (sign := manuscript.source[checked.mark.span])[:2].translate(_OTHER_WAY) + sign[2:]
        return turned, Edit(checked.mark.span, turned)
    edit = None
    with spare_work():
        edit = edit_for(repair, checked.link, judgement.reading, manuscript)
    if edit and edit.span.start <= checked.mark.span.start < edit.span.end:
        edit = None  # one macro stands for the whole link
    return (edit.text if edit and edit.text else printed(repair.mended, side)), edit


def _notes(reading: Reading | None, *, brief: bool) -> tuple[str, ...]:
    if reading is None:
        return ()
    resolved, choices = reading.resolved, reading.choices
    notes = list(resolved.remarks)
    used = resolved.used[::-1]
    notes += [
        f"{latex(found.head)} is read as {latex(found.body)}, the argument that the chain rule passes through"
        for found in used
        if found.implied
    ]
    if "log_base" in resolved.open_choices:
        notes.append(f"log is read to base {latex(choices.log_base)}")
    notes += [f"{kind} is read in the {layout} layout" for kind, layout in resolved.layouts]
    shown = [_definition(found, brief) for found in used[:MAX_DEFINITIONS_SHOWN] if not found.implied]
    if shown:
        more = len(used) - MAX_DEFINITIONS_SHOWN
        notes.insert(0, "using " + ", ".join(shown[::-1]) + (f" and {more} more" if more > 0 else ""))
    return tuple(notes)


def _definition(found: Definition, brief: bool) -> str:
    body = "" if brief and found.line else latex(found.body)
    text = latex(found.head) + (f" = {body}" if 0 < len(body) <= MAX_DEFINITION_LENGTH else "")
    return f"{text} (line {found.line})" if found.line else text


def _explanation(checked: Checked) -> tuple[tuple[str, str], ...]:
    rows = []
    for name, side in zip(("left side", "right side"), checked.link.sides, strict=False):
        if side.term:
            rows.append((name, latex(side.term)))
    if reading := checked.judgement.reading:
        claim = reading.claim
        shapes = {
            s.name: f"{latex(s)} is {' × '.join(map(latex, s.shape))}"
            for s in free_symbols(claim.left, claim.right)
            if s.shape and not is_atom(s)
        }
        domains = [_domain(name, domain) for name, domain in claim.assumptions.domains.items()]
        properties = [
            f"{name} is {kind}"
            for name, kinds in claim.assumptions.properties.items()
            for kind in sorted(kinds)
        ]
        facts = [*domains, *properties, *map(latex, claim.assumptions.conditions)]
        rows += [
            (name, ", ".join(found))
            for name, found in (("shapes", list(shapes.values())), ("assuming", facts))
            if found
        ]
    if checked.judgement.verdict.refutes and checked.judgement.rule:
        rows.append(("refuted because", f"every plausible reading fails, and {checked.judgement.rule.why}"))
    return tuple(rows)


def _domain(name: str, domain: Domain) -> str:
    if domain.values:
        return f"{name} in {{{', '.join(map(str, domain.values))}}}"
    low = "" if domain.low is None else f"{domain.low} {'<' if domain.low_open else '≤'} "
    high = "" if domain.high is None else f" {'<' if domain.high_open else '≤'} {domain.high}"
    return f"{low}{name}{high}" + (" (whole)" if domain.whole else "" if low or high else " real")
