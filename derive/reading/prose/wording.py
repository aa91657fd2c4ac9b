"""Whether a sentence affirms something, and for how long.

Lists of negations and hedges are never complete. So a description is affirmed only if the words that could
take it back are known to be harmless: those before its subject, between the two, and on either side of it.
"""

from __future__ import annotations

import re
from functools import cached_property

from derive.reading.facts import Extent
from derive.reading.prose import cues
from derive.terms.claims import Property

DOMAINS = ("non-negative", "real", "positive", "negative", "count", "integer", "probability", "binary")
SHAPES = ("matrix", "vector", "scalar")
FUNCTIONS = ("sigmoid", "tanh", "relu", "softplus")
DESCRIPTIONS = (*Property, *DOMAINS, *SHAPES, "covariance", "square")
_LAWS = ("random", "constant", "independent", "identical", "uncorrelated", "exclusive", "links")
# The words of a noun phrase that we can account for, and those that join such phrases.
_CONTENT = (
    DESCRIPTIONS,
    (*(f"probability.{cue}" for cue in _LAWS), *(f"function-{name}" for name in FUNCTIONS)),
    ("svd", "eigendecomposition", "qr", "cholesky", "decomposition"),
    ("is", "and", "determiner", "plain", "noun", "entries", "rows", "columns", "length"),
)
_GRAMMAR = (("affirm", "because", "new-clause", "preposition", "where"), "derive", "suppose", "clause")
_KNOWN = "·"
_WORD = re.compile(r"[^\W\d_]{2,}|[\u3400-\u9fff]")
_ENDS_IN_WORD = re.compile(f"(?:{_WORD.pattern})$")
_STOP = re.compile(r"[;；:：\n]")
PAUSE = re.compile(r"[,，;；:：.。\n(（]")
# A determiner or a preposition accounts for this many words after it, as nouns.
MAX_NOUNS = 3


class Wording:
    """The words of one sentence, in which each formula is one character."""

    def __init__(self, text: str) -> None:
        self.text = text

    def unknown_words(self, start: int, end: int) -> list[str]:
        return _WORD.findall(self._unknown, start, end)

    def is_mostly_unknown(self) -> bool:
        """As in a language that has no table."""
        return 4 * len(self.unknown_words(0, len(self.text))) > 3 * len(_WORD.findall(self.text))

    def states(self, start: int, end: int, subject: tuple[int, int] | None = None) -> bool:
        """Whether its clause asserts a description. `subject` is where that stands, if it comes first."""
        if self.doubts(start, end):
            return False
        if subject is None:
            return True
        # A relative clause is asserted whatever the main clause does.
        is_relative = cues.starts_with("relative", self.text[subject[1] : start])
        return (is_relative or self._is_plain_lead(subject[0])) and self._is_plain_link(subject[1], start)

    def doubts(self, start: int, end: int) -> bool:
        """Whether a negation, a hedge or a question reaches what stands between two offsets."""
        text, opening = self.text, self._opening(start)
        pause = PAUSE.search(text, end)
        if cues.first("hedge", text, opening, start) or cues.starts_with("retracted", text[end:]):
            return True
        if any(self._reaches(found, start) for found in cues.find("not", text, opening, start)):
            return True
        supposed = any(cues.first(cue, text, 0, start) for cue in ("suppose", "premise", "because", "where"))
        is_asked = text.rstrip().endswith(("?", "？")) and not supposed
        rest = text[end : pause.start() if pause else len(text)]
        return is_asked or cues.ends_with("retracted", rest) or self._has_negating_prefix(start)

    def extent(self, position: int) -> Extent:
        """How long what is said at a position lasts."""
        text = self.text
        declared = any(cues.first(cue, text, 0, position) for cue in ("premise", "where"))
        supposed = cues.find(("suppose", "inverted-if"), text, 0, position if declared else None)
        if supposed or self._is_quantified(position):
            return Extent.SENTENCE
        if cues.has("this-section", text):
            return Extent.SECTION
        # "The map x described in this chapter" assumes nothing.
        end = None if cues.has("assume", text) else position
        lasting = cues.first("throughout", text, 0, end) and not cues.has("this-block", text)
        return Extent.DOCUMENT if lasting else Extent.BLOCK

    def is_plain_before(self, position: int) -> bool:
        """Whether the word before a description leaves it whole, as "strictly" does and "almost" does not."""
        head = self.text[:position].rstrip(" -")
        if not _ENDS_IN_WORD.search(head[-2:]):
            return not self.text[:position].endswith("-")  # as in "M-orthogonal"
        return self._unknown[len(head) - 1] == _KNOWN or cues.ends_with("harmless", head[-20:])

    def is_plain_after(self, position: int) -> bool:
        """Likewise for the word after: "positive integer", but not "positive part" or "positive on"."""
        rest = self.text[position:].lstrip(" -")
        if not _WORD.match(rest) or self._undescribed[len(self.text) - len(rest)] == _KNOWN:
            return True
        endings = ("ends-description", "harmless", "derive", "suppose", "because", "premise", "throughout")
        return any(cues.at(cue, self.text, position) for cue in endings)

    @cached_property
    def _undescribed(self) -> str:
        return self._blanked(self.text, _CONTENT)

    @cached_property
    def _unknown(self) -> str:
        return self._blanked(self._undescribed, _GRAMMAR)

    def _blanked(self, text: str, known: tuple[str | tuple[str, ...], ...]) -> str:
        chars = list(text)
        for found in (found for cue in known for found in cues.find(cue, self.text)):
            chars[found.start() : found.end()] = _KNOWN * len(found[0])
        return "".join(chars)

    def _opening(self, position: int) -> int:
        """The start of the clause, with those that it depends on."""
        stops = [found.end() for found in _STOP.finditer(self.text, 0, position)]
        # What a colon leads straight into is still governed by the words before it.
        stops = [
            stop for stop in stops if self.text[stop - 1] not in ":：" or self.text[stop:position].strip()
        ]
        return max([0, *stops, *(found.start() for found in cues.find("new-clause", self.text, 0, position))])

    def _reaches(self, negation: re.Match[str], position: int) -> bool:
        """In "A is not square, and B is diagonal", the negation ends with its own predicate."""
        before, between = self.text[: negation.start()], self.text[negation.end() : position]
        is_predicate = cues.ends_with("is", before[-12:]) or cues.at("is", self.text, negation.end())
        moves_on = re.search(f"[,，]|{cues.source('and')}", between)
        has_subject = moves_on and cues.FORMULA in self.text[negation.end() + moves_on.end() : position + 1]
        return not (is_predicate and has_subject) or cues.has("embeds", between)

    def _has_negating_prefix(self, position: int) -> bool:
        head = self.text[max(0, position - 12) : position]
        return head.endswith("-") and cues.ends_with("negating-prefix", head[:-1])

    def _is_quantified(self, position: int) -> bool:
        """As in "for positive x", where no comma or verb parts the two."""
        found = cues.find("locally", self.text, 0, position)
        between = self.text[found[-1].end() : position] if found else ","
        between = re.sub(f"{cues.FORMULA}\\s*[,，]\\s*(?={cues.FORMULA}|$)", cues.FORMULA, between)
        return not PAUSE.search(between) and not any(cues.has(cue, between) for cue in ("is", "premise"))

    def _is_plain_lead(self, subject: int) -> bool:
        """Whether the words before a subject assert what follows: "we assume that", not "some hold that"."""
        text = self.text
        pauses = [found.end() for found in PAUSE.finditer(text, 0, subject)]
        starts = [pause for pause in pauses if not cues.at("embeds", text, pause)]
        starts += [
            found.start()
            for found in cues.find(("opens-clause", "and", "suppose", "derive"), text, 0, subject)
        ]
        # As in "write A = QΛQᵀ with Q orthogonal"
        glosses = cues.find("where", text, 0, subject)
        starts += [
            found.start() for found in glosses if text[: found.start()].rstrip().endswith(cues.FORMULA)
        ]
        start = max([self._opening(subject), *starts])
        # "That" and "to" embed the clause, unless they belong to a phrase that we know.
        phrases = [
            found.span() for found in cues.find(("affirm", "derive"), text, 0, subject) if " " in found[0]
        ]
        for found in cues.find("embeds", text, start, subject):
            if not any(first <= found.start() < last for first, last in phrases):
                return False
        heads = [
            found.end() for found in cues.find(("determiner", "preposition", "locally"), text, start, subject)
        ]
        return all(
            any(0 < len(text[head : word.end()].split()) <= MAX_NOUNS for head in heads)
            or (cues.at("plural", text, word.start()) and not text[word.end() : subject].strip())
            for word in self.strange_words(start, subject)
        )

    def _is_plain_link(self, start: int, end: int) -> bool:
        """Of the words between a subject and a description: "is assumed to be", not "is unlikely to be"."""
        joints = [found.end() for found in cues.find(("and", "where"), self.text, start, end)]
        return not self.strange_words(max([start, *joints]), end)

    def strange_words(self, start: int, end: int) -> list[re.Match[str]]:
        """The unknown words, less those that are known to take nothing back."""
        words = _WORD.finditer(self._unknown, start, end)
        return [word for word in words if not cues.at("harmless", self.text, word.start())]
