"""Turns a repair of a term into an edit of the text, and checks it by reading the edited side again."""

from __future__ import annotations

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import groupby, islice
from typing import TypeVar

from derive.checker.spelling import Manuscript, Part, Token, flaws, joined, keys, tokens
from derive.engines.decide import holds_numerically
from derive.engines.findings import Repair
from derive.engines.repairs.numbers import as_shown as in_the_form_of
from derive.engines.repairs.sites import unsigned
from derive.notation.stream import parse_formula
from derive.notation.syntax import Chain
from derive.policy.inquiry import holds
from derive.reading.links import Link
from derive.reading.readings import Reading
from derive.reading.resolution import Resolved
from derive.reading.resolve import resolve
from derive.reading.sides import Side
from derive.source import Edit, Span, Text
from derive.terms.build import num
from derive.terms.claims import Claim
from derive.terms.printer import latex, plain
from derive.terms.printer_algebra import as_shown
from derive.terms.term import Term
from derive.terms.walk import subterms

T = TypeVar("T")

# A token or a term may stand in several places, of which only the likeliest are tried.
MAX_PLACES = 4
MAX_TRIED = 40
# Tokens that an edit may add beyond those of the repair, for brackets and longer spellings.
MAX_EXTRA_TOKENS = 12
# What the printer writes, and what an author may write for it.
_HABITS: dict[tuple[str, ...], re.Pattern[str]] = {
    **dict.fromkeys(
        (("^", r"\top"), ("^", "T")),
        re.compile(
            r"\^(?:T|\\top\b|\{ *(?:\\[a-z]+ *)?(?:T|\{T\}|\\top|\\intercal) *\}|\\math[a-z]+\{T\})|ᵀ"
        ),
    ),
    (r"\frac",): re.compile(r"\\[dt]frac"),
    ("-",): re.compile("−"),
}
_RAISED_DIGITS = "⁰¹²³⁴⁵⁶⁷⁸⁹"
_RAISED = str.maketrans("0123456789-", _RAISED_DIGITS + "⁻", "^()")
_WHOLE_POWER = re.compile(r"\^(?:-?[0-9]+(?![.0-9])|\(-?[0-9]+\))")
# No term holds these, so printing one would lose them.
_LAYOUT = re.compile(
    r"\\\\|(?<!\\)[&$\n]|(?<![\\0-9])%|\\begin\{\w+\}|\\(?:label|tag|(?:text)?color|\w+brace|boxed|b?cancel)\b"
)
_BRACKETED = re.compile(r"(?:\\(?:left|[Bb]igg?l?) *)?[(\[]")
_Candidate = tuple[Span, Sequence[Part]]


def printed(term: Term, side: Side) -> str:
    return (plain if side.reader.typed else latex)(term)


def as_meant(repair: Repair, link: Link) -> Repair:
    """In `45/50 × 100 = 80%`, the factor of 100 has already made a percentage."""
    products = (part for part in subterms(link.left) if part.op == "mul")
    old, new = repair.old, repair.mended
    if old.name == new.name == "%" and new.args[0].op == "num" and any(num(100) in p.args for p in products):
        new = new.with_args((in_the_form_of(new.args[0].number / 100, old.args[0]), new.args[1]))
        return replace(repair, new=new, mended=new)
    return repair


def edit_for(repair: Repair, link: Link, reading: Reading, manuscript: Manuscript) -> Edit | None:
    return _Editor(repair, link, reading, manuscript).edit()


class _Editor:
    def __init__(self, repair: Repair, link: Link, reading: Reading, manuscript: Manuscript) -> None:
        self.repair, self.link, self.reading, self.manuscript = repair, link, reading, manuscript
        self.side = link.sides[repair.side]
        self.typed, self.text = self.side.reader.typed, manuscript.read(self.side.node.span)
        self.own = reading.claim.right if repair.side else reading.claim.left
        self.before, self.after = self._keys(self.own), self._keys(repair.mended)
        self.unchanged = _shared(self.before, self.after)
        self.token_starts = sorted(self.text.starts[token.start] for token in tokens(self.text.chars))
        self.places = self._places(self.side)
        both = Text.join(manuscript.read(side.node.span) for side in link.sides)
        self.spellings = self._places(link.sides[1 - repair.side]) | self.places | self._habits(both)
        self.raises_digits = self.typed and not set(_RAISED_DIGITS).isdisjoint(both.chars)
        # In prose, a star with no space around it may open emphasis.
        own_times = re.search(r" ?[×·] ?| \* ", both.chars)
        self.times = "*" if not self.typed else own_times[0] if own_times else " * "

    def edit(self) -> Edit | None:
        manuscript = self.manuscript
        for span, parts in islice(self._candidates(), MAX_TRIED):
            text = manuscript.as_written(parts)
            if _LAYOUT.findall(manuscript.written(span)) != _LAYOUT.findall(text):
                continue
            growth = len(tokens(text)) - len(tokens(manuscript.written(span)))
            if growth > max(len(self.after) - len(self.before), 0) + MAX_EXTRA_TOKENS:
                continue  # it spells out what the author had abbreviated
            edited = self._edited(span, manuscript.as_read(parts))
            is_valid = flaws(edited, typed=self.typed) <= flaws(self.text.chars, typed=self.typed)
            if is_valid and (term := self._read_again(edited)) and self._means_the_repair(term):
                return self._set_apart(Edit(span, text))
        return None

    # Where the author wrote each term

    def _keys(self, term: Term) -> tuple[str, ...]:
        return keys(tokens(printed(term, self.side)))

    def _places(self, side: Side) -> dict[tuple[str, ...], list[Span]]:
        places = defaultdict(list)
        spans: dict[Term, list[Span]] = defaultdict(list)
        for term, span in dict.fromkeys(side.reader.origins if side.reader.typed == self.typed else ()):
            # A term is found first without its brackets, and then with them.
            holds_it = spans[term] and span != spans[term][-1] == _overlap(span, spans[term][-1])
            spans[term].append(span)
            key, chars = self._keys(term), self.manuscript.read(span).chars
            if holds_it and _BRACKETED.match(chars):
                key = ("(", *key, ")")
            elif re.fullmatch(r"\{(?:[^{}]|\{(?:[^{}]|\{[^{}]*\})*\})*\}", self.manuscript.source[span]):
                span = Span(span.start + 1, span.end - 1)
            places[key].append(span)
        return dict(places)

    def _habits(self, text: Text) -> dict[tuple[str, ...], list[Span]]:
        found = {key: habit.search(text.chars) for key, habit in _HABITS.items()}
        spans = {key: text.span(*match.span()) for key, match in found.items() if match}
        # Part of a macro's body cannot be copied without the rest.
        return {
            k: [span] for k, span in spans.items() if _HABITS[k].fullmatch(self.manuscript.read(span).chars)
        }

    def _respelled(self, chars: str, replaced: Span) -> list[Part]:
        """Printed maths, in which each part that the link already has is copied from there."""
        if self.raises_digits:
            chars = _WHOLE_POWER.sub(lambda power: power[0].translate(_RAISED), chars)
        found, parts, done, place = tokens(chars), list[Part](), 0, 0
        wanted, longest_first = keys(found), sorted(self.spellings, key=len, reverse=True)
        while place < len(found):
            key = next(
                (key for key in longest_first if key and wanted[place : place + len(key)] == key), None
            )
            if key:
                between = chars[done : found[place].start]
                nearest = min(self.spellings[key], key=lambda span: abs(span.start - replaced.start))
                parts += between.removesuffix(r"\left"), nearest
                done = found[place + len(key) - 1].end
            place += len(key) if key else 1
        return [
            part.replace("*", self.times) if isinstance(part, str) else part
            for part in (*parts, chars[done:])
        ]

    # The edits to try, the smallest first

    def _candidates(self) -> Iterator[_Candidate]:
        before, after = ([key for key in side if key not in "{}"] for side in (self.before, self.after))
        gone, come = _middles(before, after)
        pairs = _differences(self.own, self.repair.mended)
        if (
            gone and list(come) == ["1"] and any(old.op in ("mul", "pow") for old, _ in pairs[1:2])
        ):  # it is left unwritten
            yield from (*self._of_tokens(("^", *gone), ""), *self._of_tokens(tuple(gone), ""))
        if gone and len(come) <= 1:
            yield from self._of_tokens(tuple(gone), "".join(come))
        if self.repair.kind == "sign":  # `(a - b)^2` reads better than its equal, `(-a + b)^2`
            yield from (*self._of_tokens(("+",), "-"), *self._of_tokens(("-",), "+"))
        for old, new in pairs:
            key, chars = self._keys(old), printed(new, self.side)
            bracketed = ("(", *key, ")")
            keeps_brackets = " ".join(bracketed) in " ".join(self._keys(new))
            for wanted in (bracketed, key) if keeps_brackets else (key,):
                for span in sorted(self.places.get(wanted, ()), key=self._distance)[:MAX_PLACES]:
                    if new.op == "num":
                        yield span, [_with_digits(self.manuscript.read(span).chars, chars)]
                    yield from self._forms(span, self._respelled(chars, span))
        # What is printed may differ all over from what was written, so a new sign or power is tried anywhere.
        added = "" if gone else joined(_middles(self.before, self.after)[1])
        if self.repair.kind == "transpose":
            added = "^T" if self.typed or "T" in self.after else r"^\top"
        if added == "-" or added.startswith("^"):
            mark = self._respelled(added, self.side.node.span)
            for span in sorted(
                {span for spans in self.places.values() for span in spans}, key=self._distance
            ):
                yield span, [*mark, span] if added == "-" else [span, *mark]

    def _forms(self, span: Span, parts: list[Part]) -> Iterator[_Candidate]:
        yield span, parts
        if not self.typed and self._is_bare_argument(span):  # elsewhere, a reader would not see the braces
            yield span, ["{", *parts, "}"]
        yield span, ["(", *parts, ")"]

    def _is_bare_argument(self, span: Span) -> bool:
        before = self.manuscript.read(Span(self.side.node.span.start, span.start)).chars
        return bool(re.search(r"(?:[\^_]|\\sqrt|frac *(?:\w|\\\w+|\{[^{}]*\})?) *\Z", before))

    def _of_tokens(self, gone: tuple[str, ...], come: str) -> Iterator[_Candidate]:
        """Tokens are left out, or one takes their place, as when a sign or an index changes."""
        own = [token for token in tokens(self.text.chars) if token.key not in "{}"]
        runs = (own[place : place + len(gone)] for place in range(len(own)))
        spans = [self._extent(run, removed=not come) for run in runs if keys(run) == gone]
        for span in sorted(spans, key=self._distance)[:MAX_PLACES]:
            yield from self._forms(span, self._respelled(come, span)) if come else [(span, [])]

    def _extent(self, run: list[Token], *, removed: bool) -> Span:
        """With the braces that it opens. If it is removed, the space on one side goes with it."""
        chars, start, end = self.text.chars, run[0].start, run[-1].end
        while chars.count("{", start, end) > chars.count("}", start, end) and chars[end:].lstrip()[:1] == "}":
            end = chars.index("}", end) + 1
        if removed and chars[start - 1 : start] in " {([":
            follows = len(chars[end:]) - len(chars[end:].lstrip(" "))
            start, end = (start, end + follows) if follows else (len(chars[:start].rstrip(" ")), end)
        return self.text.span(start, end)

    def _distance(self, span: Span) -> tuple[int, Span]:
        """In tokens, from where the printed side changes."""
        return abs(bisect_left(self.token_starts, span.start) - self.unchanged), span

    # Trying one

    def _edited(self, span: Span, new: str) -> str:
        """The side as it would be read. A macro may use the edited argument more than once."""
        text = self.text
        cut = (
            span.start <= start and end <= span.end for start, end in zip(text.starts, text.ends, strict=True)
        )
        runs = groupby(zip(cut, text.chars, strict=True), key=lambda pair: pair[0])
        return joined(new if is_cut else "".join(char for _, char in run) for is_cut, run in runs)

    def _read_again(self, chars: str) -> Term | None:
        items = parse_formula(Text.at(chars), typed=self.typed, decimal_comma=self.manuscript.decimal_comma)
        if len(items) != 1 or not isinstance(chain := items[0], Chain) or chain.signs:
            return None
        return self.side.reread(frozenset(), chain.members[0]) if chain.members[0] else None

    def _means_the_repair(self, term: Term) -> bool:
        """Whether the edited side has the value of the repaired one, which is known to make the link true."""
        link, side, mended = self.link, self.repair.side, self.repair.mended
        changed = link.between(*((link.left, term) if side else (term, link.right)))
        if self.repair.kind == "transpose":  # the shapes are guessed from the transposes, and so change
            return holds(changed)
        resolved = resolve(self.reading.scope, changed.both.args, self.reading.choices)
        if not isinstance(resolved, Resolved) or (edited := resolved.terms[side]).shape != mended.shape:
            return False
        if edited is self.own or edited is mended:
            return edited is mended
        return holds_numerically(Claim(edited, "=", mended, resolved.assumptions))

    def _set_apart(self, edit: Edit) -> Edit:
        """With a space where it would run into the name of a command, or a command into what follows."""
        whole = self.side.node.span
        before = self.manuscript.written(Span(min(whole.start, edit.span.start), edit.span.start))
        before = before or self.manuscript.source.text[max(edit.span.start - 12, 0) : edit.span.start]
        after = self.manuscript.source.text[edit.span.end : edit.span.end + 1]
        return Edit(edit.span, joined([before, edit.text, after]).removeprefix(before).removesuffix(after))


def _with_digits(old: str, new: str) -> str:
    """The new number with the separators of the old, as in `3,500` or `.6`, if it has as many digits."""
    digits = re.findall("[0-9]", new.removeprefix("0") if old.startswith(".") else new)
    between = re.split("[0-9]", old)
    fits = len(between) == len(digits) + 1
    return between[0] + "".join(map(str.__add__, digits, between[1:])) if fits else new


def _shared(first: Sequence[object], second: Sequence[object]) -> int:
    """The length of their common beginning."""
    return next(
        (k for k, (a, b) in enumerate(zip(first, second, strict=False)) if a != b),
        min(len(first), len(second)),
    )


def _middles(first: Sequence[T], second: Sequence[T]) -> tuple[Sequence[T], Sequence[T]]:
    """Each without what they share at either end."""
    start = _shared(first, second)
    kept = _shared(first[start:][::-1], second[start:][::-1])
    return first[start : len(first) - kept], second[start : len(second) - kept]


def _overlap(first: Span, second: Span) -> Span:
    return Span(max(first.start, second.start), min(first.end, second.end))


def _differences(old: Term, new: Term) -> list[tuple[Term, Term]]:
    """Pairs of parts that hold the whole difference, the innermost first."""
    pairs = []
    while True:
        old, new = as_shown(old), as_shown(new)
        pairs.append((old, new))
        if old.op != new.op or old.name != new.name or not old.args:
            break
        start, (gone, come) = _shared(old.args, new.args), _middles(old.args, new.args)
        if len(gone) == len(come) == 1:
            old, new = gone[0], come[0]
            continue
        if not gone and come and old.op in ("add", "mul", "matmul"):  # new operands, beside an old one
            beside = unsigned(old.args[max(start - 1, 0)])
            leads = start or (old.op == "mul" and beside.op == "num")
            pairs.append((beside, new.with_args((beside, *come) if leads else (*come, beside))))
        break
    return pairs[::-1]
