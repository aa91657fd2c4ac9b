"""Fills the holes of one document, and has the checker read the outcome as a reader's check would."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import pairwise

from derive.checker.notes import Formula, Notes, read_notes
from derive.checker.results import Result, Task
from derive.checker.running import check_read, read_task, results_in
from derive.derivations.fillers import answer
from derive.derivations.posing import Question
from derive.derivations.questions import question_at
from derive.derivations.steps import Step, Writer
from derive.derivations.surface import Stuck
from derive.derivations.working import Line, Worked
from derive.documents.model import Document
from derive.policy.judge import Judge, judge
from derive.policy.verdicts import Verdict
from derive.reading.definitions import reached
from derive.sheets.placing import Site, leaves
from derive.source import Place, Span
from derive.terms.build import ZERO
from derive.terms.probability import operator_of
from derive.terms.stack import deep_stack
from derive.terms.term import Term
from derive.terms.walk import label_of

# Steps that do not read back are taken out, and the rest is read again, this many times at most.
MAX_READINGS = 4


@dataclass(frozen=True)
class Hole:
    place: Place
    site: Site
    writer: Writer
    worked: Worked | None = None
    cause: str = ""  # why it stays open
    shown: tuple[Line, ...] = ()  # the lines that go into the text
    keeps_its_sign: bool = False  # the checker could not follow `≈` there

    @property
    def steps(self) -> list[Step]:
        return [self.writer.step(line) for line in self.shown or (self.worked.lines if self.worked else ())]

    @property
    def has_working(self) -> bool:
        """A single step would only repeat the line that the hole is in."""
        return len(self.shown) > 1

    @property
    def result(self) -> str | None:
        return self.writer.result(self.worked) if self.worked else None

    @property
    def rounded_sign(self) -> Span | None:
        """The `=` before the hole, if a rounded number alone is to follow it."""
        if not (self.worked and self.worked.approximate) or self._shows_exact_form or self.keeps_its_sign:
            return None
        return self.site.equals_sign()

    @property
    def _shows_exact_form(self) -> bool:
        worked, writer = self.worked, replace(self.writer, typed=self.site.typed)
        if not (worked and worked.rounded and worked.exact.op == "num"):
            return False
        is_last = any(line.right is worked.exact for line in worked.lines[-2:])
        return is_last and writer.term(worked.exact) != writer.result(worked)

    def in_place(self) -> str:
        """The result, after its exact form where that says more."""
        if not self.worked:
            return self.site.text[slice(*self.site.hole)]
        worked, writer = self.worked, replace(self.writer, typed=self.site.typed)
        text = writer.result(worked)
        if self._shows_exact_form:
            text = f"{writer.term(worked.exact)} {writer.sign('≈' if worked.approximate else '=')} {text}"
        return self.site.spelt(text, self.site.typed)


@dataclass(frozen=True)
class Placed:
    """Where a hole's result and steps stand in the filled text."""

    result: Span
    block: Span | None = None
    rows: tuple[Span, ...] = ()


@dataclass(frozen=True)
class Sheet:
    task: Task
    original: Document
    holes: tuple[Hole, ...]
    questions: bool = False  # the holes are left open on purpose
    judge: Judge = judge

    @cached_property
    def _assembled(self) -> tuple[str, list[Placed]]:
        source = self.original.source.text
        edits = [(hole.site.hole, hole.in_place(), number, None) for number, hole in enumerate(self.holes)]
        blocks = [
            (Span(at := hole.site.insertion(), at), block.text, number, block.rows)
            for number, hole in enumerate(self.holes)
            if hole.has_working and (block := hole.site.block(self._block_steps(hole)))
        ]
        signs = [
            (span, hole.site.about(span), number, None)
            for number, hole in enumerate(self.holes)
            if (span := hole.rounded_sign)
        ]
        pieces, size, done, placed = [], 0, 0, dict[int, Placed]()
        # A sign stands before its result, whose place then takes over.
        for span, text, number, rows in sorted(
            [*signs, *edits, *blocks], key=lambda edit: (edit[0], edit[2])
        ):
            start = size + span.start - done
            pieces += [source[done : span.start], text]
            size, done = start + len(text), span.end
            if rows is None:
                placed[number] = Placed(Span(start, size))
            else:
                moved = tuple(Span(start + row.start, start + row.end) for row in rows)
                placed[number] = replace(placed[number], block=Span(start, size), rows=moved)
        return "".join([*pieces, source[done:]]), [placed[number] for number in range(len(self.holes))]

    def _block_steps(self, hole: Hole) -> list[Step]:
        return [replace(hole.writer, typed=hole.site.typed_block).step(line) for line in hole.shown]

    @property
    def text(self) -> str:
        return self._assembled[0]

    @property
    def placed(self) -> list[Placed]:
        return self._assembled[1]

    @cached_property
    def document(self) -> Document:
        original = self.original
        if self.text == original.source.text:
            return original
        # As its file is read, with the macros of its project.
        return read_task(replace(self.task, edited=self.text, content=self.task.content and self.text))

    @cached_property
    def results(self) -> tuple[Result, ...]:
        """The checker's verdicts on the filled text."""
        return check_read(self.task, self.document, partial(results_in, judge=self.judge)).results

    @cached_property
    def notes(self) -> Notes:
        return read_notes(self.document, self.task.settings, self.judge)

    def within(self, span: Span) -> list[Result]:
        return [result for result in self.results if span.start <= result.sign.start < span.end]


@deep_stack
def fill(task: Task, *, questions: bool = False, judge: Judge = judge, within: Span | None = None) -> Sheet:
    """Raises DocumentError. With `questions`, the holes are only found. `within` picks some of them."""
    document = read_task(task)
    if questions:
        return Sheet(task, document, tuple(_open_holes(document, read_notes(document, task.settings))), True)
    sheet = _answered(task, document, judge, within or Span(0, len(document.source.text)))
    for reading in range(MAX_READINGS + 1):
        if not any(hole.worked for hole in sheet.holes):
            break
        holes = tuple(
            _read_back(sheet, *pair, reading) for pair in zip(sheet.holes, sheet.placed, strict=True)
        )
        if holes == sheet.holes:
            break
        sheet = replace(sheet, holes=holes)
    return sheet


def _open_holes(document: Document, notes: Notes) -> list[Hole]:
    pieces, writer = leaves(document.pieces), Writer(notes.spellings)
    spans = dict.fromkeys(formula.hole for formula in notes.holes if formula.hole)
    return [Hole(document.source.place(span.start), Site(document, pieces, span), writer) for span in spans]


def _answered(task: Task, document: Document, judge: Judge, within: Span) -> Sheet:
    notes = read_notes(document, task.settings, judge)
    formulas = {formula.hole: (notes, formula) for formula in notes.holes if formula.hole}
    holes = [
        hole for hole in _open_holes(document, notes) if within.start <= hole.site.hole.start < within.end
    ]
    answered: list[Term] = []
    for number, hole in enumerate(holes):
        try:
            if _uses_an_answer(question_at(*formulas[hole.site.hole]), answered):
                formulas |= _read_again(Sheet(task, document, tuple(holes), judge=judge))
                answered = []
            question = question_at(*formulas[hole.site.hole])
            worked = answer(question)
        except Stuck as stuck:
            holes[number] = replace(hole, cause=str(stuck))
        else:
            shown = _news(worked.lines, holes[:number]) if hole.site.takes_block else ()
            holes[number] = replace(hole, worked=worked, shown=shown)
            answered += question.members[:1]
    return Sheet(task, document, tuple(holes), judge=judge)


def _chains(lines: Sequence[Line]) -> list[tuple[Line, ...]]:
    starts = [place for place, line in enumerate(lines) if line.left]
    return [tuple(lines[start:end]) for start, end in pairwise([*starts, len(lines)])]


def _news(lines: Sequence[Line], earlier: Sequence[Hole]) -> tuple[Line, ...]:
    """A derivative or a probability is worked out once, in this hole or in an earlier one."""

    def outcome(chain: Sequence[Line]) -> tuple[object, Term] | None:
        left = label_of(chain[0].left or ZERO)
        if operator := operator_of(left):
            return (operator.kind, operator.slots, left.args), chain[-1].right
        return (left.args, chain[-1].right) if left.op == "diff" else None

    known = {outcome(chain) for hole in earlier for chain in _chains(hole.shown)}
    *asides, last = _chains(lines)
    kept: list[Line] = []
    for chain in asides:
        kept += chain if (found := outcome(chain)) is None or found not in known else ()
        known.add(found)
    return (*kept, *last)


def _uses_an_answer(question: Question, answered: Sequence[Term]) -> bool:
    """Whether the hole uses a symbol that got its value from an earlier one."""
    sides = [side for equation in question.equations[-1:] for side in equation]
    used = reached(question.scope, Term("row", (question.asked, *sides)), values=True)
    return bool(answered) and any(part in answered and not found for part, found in used)


def _read_again(sheet: Sheet) -> dict[Span, tuple[Notes, Formula]]:
    """The open holes, by their first places, as they read with the results so far put in."""
    bare = replace(sheet, holes=tuple(replace(hole, shown=()) for hole in sheet.holes))
    origins = {placed.result: hole.site.hole for hole, placed in zip(bare.holes, bare.placed, strict=True)}
    return {origins[found.hole]: (bare.notes, found) for found in bare.notes.holes if found.hole in origins}


def _read_back(sheet: Sheet, hole: Hole, placed: Placed, reading: int) -> Hole:
    """Text can be read otherwise than it was meant. What the checker does not confirm is taken out."""
    links = [r for r in sheet.results if r.sign.end <= placed.result.start < r.extent.end]
    if fault := next((link for link in links if link.verdict is Verdict.REFUTED), None):
        cause = f"{hole.result} was derived, but does not hold as the text reads: {fault.message}"
        return replace(hole, worked=None, shown=(), cause=cause)
    if hole.rounded_sign and any(link.fails(strict=True) for link in links):
        hole = replace(hole, keeps_its_sign=True)
    doubted = [any(result.fails(strict=True) for result in sheet.within(row)) for row in placed.rows]
    if not any(doubted):
        return hole
    return replace(hole, shown=_without(hole.shown, doubted) if reading < MAX_READINGS - 1 else ())


def _without(lines: Sequence[Line], doubted: Sequence[bool]) -> tuple[Line, ...]:
    """A member that is misread spoils two links, so only the first of each run of doubted lines goes."""
    kept: list[Line] = []
    left = None
    for place, line in enumerate(lines):
        left = line.left or left
        if not doubted[place] or (place and doubted[place - 1] and not line.left):
            kept.append(replace(line, left=left))
            left = None
    return tuple(kept)
