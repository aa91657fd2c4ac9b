"""What a scope leaves out of the `∈` statements of a formula's own text."""

from __future__ import annotations

from dataclasses import dataclass, field

from derive.documents.model import Document
from derive.errors import FormulaError
from derive.notation.stream import parse_document
from derive.notation.syntax import Bracket, Chain, Name, Node
from derive.reading.declarations import of_membership, subjects_of
from derive.reading.facts import Facts, Said
from derive.reading.scope import Scope
from derive.reading.written.lexicon import survey
from derive.reading.written.nodes import Unread, core
from derive.reading.written.reader import Reader
from derive.terms.domains import REAL, Domain
from derive.terms.term import Term
from derive.terms.walk import substitute


@dataclass
class Memberships:
    numbered: dict[Term, Domain] = field(default_factory=dict)  # from `n_1 ∈ N` and `w_1, w_2 ∈ (0, 1)`
    bounds: list[Term] = field(default_factory=list)  # from `x ∈ [0, b]^n`

    def add(self, reader: Reader, left: Node, right: Node) -> bool:
        """Whether the set is understood."""
        anything = Name(right.span, "anything")
        interval = core(right)
        is_box = interval is not right and isinstance(interval, Bracket) and interval.opener != "{"
        try:
            ends = _scope_of(reader, anything, interval if is_box else right).conditions
            said = _scope_of(reader, anything, right)
            member, subjects = reader.term(anything), subjects_of(reader, left)
        except Unread:
            return False
        domain, is_list = said.domains.get(member.name, REAL), len(subjects) > 1
        for subject in subjects:
            if is_box:
                self.bounds += [substitute(bound, {member: subject}) for bound in ends]
            if (is_list or domain.whole) and {index.op for index in subject.args} == {"num"}:
                self.numbered[subject] = domain
        return said != Scope() or bool(ends)


def _scope_of(reader: Reader, member: Node, of_set: Node) -> Scope:
    return Facts().plus(map(Said, of_membership(Scope(), reader, member, of_set)), 0).sure


def memberships(document: Document) -> Memberships:
    """Raises FormulaError for a set that says nothing to us, since values from outside it would be drawn."""
    chains = [item for item in parse_document(document) if isinstance(item, Chain)]
    reader, found = Reader(survey(chains), Scope()), Memberships()
    for chain in chains:
        left, right = chain.members[0], chain.members[-1]
        if left and right and [s.text for s in chain.signs] == ["∈"] and not found.add(reader, left, right):
            raise FormulaError(f"cannot read the set in `{document.source[chain.span]}`")
    return found
