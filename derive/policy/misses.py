"""A near miss, and whether anybody would write the difference on purpose."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from derive.engines.findings import Repair
from derive.engines.repairs.candidates import counting_names, mentions
from derive.engines.repairs.sites import sides_of, written_parts
from derive.engines.repairs.smallness import kept_weight
from derive.policy.inquiry import Inquiry
from derive.reading.links import Link
from derive.reading.readings import Reading
from derive.terms.build import ONE
from derive.terms.names import Name, letters_in
from derive.terms.probability import operators
from derive.terms.term import Term
from derive.terms.walk import contains, free_names, label_of

# No model grows by one of these edits, and no fact that we missed would make one.
MECHANICAL = ("sign", "number", "exponent", "transpose", "ratio", "limit", "order", "bracket")
# What a side must keep around a wrong letter. A shorter one may be an equation between the two.
LEAST_AROUND_A_LETTER = 5
_OPPOSITES = ({"sum", "prod"}, {"exp", "ln"}, {"exp", "log"})


@dataclass(frozen=True)
class Miss:
    """An edit that makes one reading of a link hold."""

    inquiry: Inquiry
    reading: Reading
    repair: Repair

    @property
    def link(self) -> Link:
        return self.inquiry.link

    @property
    def kept(self) -> int:
        return kept_weight(sides_of(self.reading.claim)[self.repair.side], self.repair)

    @cached_property
    def is_senseless(self) -> bool:
        """Whether the side as written is no formula that anybody wants, even as a variant of another."""
        repair, claim = self.repair, self.reading.claim
        old, new = label_of(repair.old), label_of(repair.new)
        if repair.kind == "function":
            return bool(repair.side) and {old.op, new.op} in _OPPOSITES and old.args[0] is new.args[0]
        if repair.kind == "limit" and old.op == new.op and old.op in ("sum", "prod"):
            bound = [part.args[1].name in free_names(part.args[0]) for part in (old, new)]
            starts_late = new.args[2] is ONE and old.args[2].op == "num" and old.args[2].number > 1
            return bound == [False, True] or (
                bool(repair.side) and starts_late and old.args[3] is new.args[3]
            )
        if (
            repair.kind == "index" and repair.side
        ):  # a term written twice, or an index that the left side lacks
            if claim.right.op == "add" and claim.right.args.count(repair.old) > 1:
                return True
            loose = free_names(self.link.right) - free_names(self.link.left) - free_names(claim.left)
            return bool(loose & free_names(claim.right) - free_names(repair.mended))
        return False

    @cached_property
    def is_mechanical(self) -> bool:
        """Whether it is a slip of the pen."""
        repair, right = self.repair, self.reading.claim.right
        if repair.kind == "ratio":
            likeliest = self.reading is self.inquiry.own.reading
            lost = bool(repair.side) and not self.link.head and likeliest  # an exponent of -1
            return repair.old.op in ("div", "inverse") or bool(repair.old.shape) or lost
        if repair.kind == "factor":
            return letters(repair.old) == letters(repair.new) or self._restores_a_mean  # a number was lost
        if repair.kind == "exponent":
            return free_names(repair.old) == free_names(repair.new)
        if repair.kind in ("order", "transpose"):
            return bool(repair.side) and contains(right, "matmul", "transpose", "trace")
        if repair.kind in ("index", "symbol"):
            return self.is_senseless or self._shifts_an_index or self.is_wrong_letter
        return repair.kind in MECHANICAL or self.is_senseless

    @cached_property
    def _swapped(self) -> tuple[Term, Term]:
        """The two symbols that the edit exchanges, or else the smallest parts that hold all of it."""
        old, new = label_of(self.repair.old), label_of(self.repair.new)
        while old.op != "sym" and (old.op, old.name, len(old.args)) == (new.op, new.name, len(new.args)):
            changed = [pair for pair in zip(old.args, new.args, strict=True) if pair[0] is not pair[1]]
            if len(changed) != 1:
                break
            old, new = map(label_of, changed[0])
        return old, new

    @property
    def _restores_a_mean(self) -> bool:
        """The `1/n` before a sum of n terms."""
        old, new = letters(self.repair.old), letters(self.repair.new)
        sizes = {part.args[3] for part in written_parts(self.repair.old) if part.op == "sum"}
        divisors = {part.args[1] for part in written_parts(self.repair.new) if part.op == "div"}
        is_lost = not old - new and (new - old).keys() <= sizes & divisors
        return bool(self.repair.side) and is_lost and not self.link.is_variant

    @property
    def _shifts_an_index(self) -> bool:
        """As in `x_{t+1}` for `x_{t-1}`. Moments are often the same at every step, so not inside one."""
        old, new = self._swapped
        moments = any(found.kind != "mass" for _, found in operators(self.reading.claim.right))
        same = old.op == "sym" and old.name == new.name and free_names(old) == free_names(new)
        return bool(self.repair.side) and same and len(free_names(old)) > 1 and not moments

    @cached_property
    def is_wrong_letter(self) -> bool:
        """One symbol for another of another letter, which nothing that the text says may have made equal."""
        repair, claim, (old, new) = self.repair, self.reading.claim, self._swapped
        if repair.kind != "symbol" or not repair.side or not old.op == new.op == "sym":
            return False
        counts = {Name(name).letter for side in (claim.left, claim.right) for name in counting_names(side)}
        # A model `f_w` and its parameter `w` stand for each other.
        akin = old.name.letter.lower() == new.name.letter.lower() or any(
            one.name.letter in letters_in(other.name) for one, other in ((old, new), (new, old))
        )
        counted = new.name.letter in counts and old.name.letter not in counts
        # Nothing is known of how an unspecified function's derivatives are related.
        idle = repair.new.op == "diff" and contains(repair.new.args[0], "call")
        if (
            akin
            or counted
            or idle
            or bool(old.args) != bool(new.args)
            or old.name not in free_names(self.link.right)
        ):
            return False
        is_long = self.kept >= LEAST_AROUND_A_LETTER
        if old.name in mentions(claim.left) | mentions(repair.mended):
            # A substitution would have left none of the old name.
            return new.name in self.link.names and (
                is_long or not self.link.is_first or self.link.has_derivative
            )
        facts = self.link.facts
        spoken_of = old.name in facts.definitions or facts.remarks([old.name], general=False)
        return not spoken_of and is_long


def letters(term: Term) -> Counter[Term]:
    return Counter(part for part in written_parts(term) if part.op in ("sym", "named", "call"))
