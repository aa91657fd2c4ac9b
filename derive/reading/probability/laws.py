"""The resolved laws of one claim, and the model of its variables that they make."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import product

from derive.reading.probability.factorings import independences_in
from derive.terms.claims import Assumptions
from derive.terms.distributions import DISTRIBUTIONS
from derive.terms.probability import ROW_SEPARATOR, UNLIKELY, operator_of, operators, variable_of
from derive.terms.probability_model import Follows, Independence, Model
from derive.terms.term import Term
from derive.terms.walk import free_symbols, label_of, substitute, unnamed

# Each distribution with two conventions doubles the readings.
MAX_READINGS = 4


def covers(stated: Term, variable: Term) -> bool:
    """Whether what is said of a symbol, perhaps `X_i`, is said of the variable."""
    own = variable_of(stated)
    pairs = zip(own.args, variable.args, strict=False)
    return own.name == variable.name and all(mine.op != "num" or mine is other for mine, other in pairs)


class Laws:
    def __init__(self, assumptions: Assumptions) -> None:
        self.domains = assumptions.domains
        self.distant = [law.args[0] for law in assumptions.laws if law.op == "probability.distant"]
        self.all = [law.args[0] if law.op == "probability.distant" else law for law in assumptions.laws]
        self.said = frozenset(law.name for law in self.of("said"))
        if "arbitrary" not in self.said:
            self.all += [found for fact in self.of("fact") for found in independences_in(*fact.args)]

    def of(self, kind: str) -> list[Term]:
        """The latest first."""
        return [law for law in reversed(self.all) if law.op == f"probability.{kind}"]

    def about(self, kind: str, variable: Term) -> Term | None:
        return next((law for law in self.of(kind) if covers(law.args[0], variable)), None)

    def names(self, kind: str) -> set[str]:
        return {label_of(symbol).name for law in self.of(kind) for symbol in law.args}

    def random_names(self) -> set[str]:
        groups = [
            group for kind in ("independent", "uncorrelated") for law in self.of(kind) for group in law.args
        ]
        groups += [law.args[0] for law in self.of("table")]
        symbols = [law.args[0] for kind in ("follows", "identical") for law in self.of(kind)]
        symbols += [symbol for group in groups for symbol in group.args]
        return self.names("random") | {label_of(symbol).name for symbol in symbols}

    def is_distant(self, variables: Sequence[Term]) -> bool:
        symbols = [symbol for law in self.distant for symbol in free_symbols(*law.args[:1])]
        return any(covers(symbol, variable) for symbol in symbols for variable in variables)

    def readings(self, variables: Sequence[Term]) -> Iterator[tuple[dict[Term, Follows], bool]]:
        """Each way to read the named distributions, and whether it is a likely one."""
        stated = {variable: law for variable in variables if (law := self.about("follows", variable))}
        names = list(dict.fromkeys(law.name for law in stated.values()))
        for rows in list(product(*(name.split(ROW_SEPARATOR) for name in names)))[:MAX_READINGS]:
            chosen = {
                name: DISTRIBUTIONS[row.lstrip(UNLIKELY)] for name, row in zip(names, rows, strict=True)
            }
            follows = {
                variable: Follows(
                    chosen[law.name], tuple(_at(p, law.args[0], variable) for p in law.args[1:])
                )
                for variable, law in stated.items()
            }
            yield follows, not any(row.startswith(UNLIKELY) for row in rows)

    def moment(self, kind: str, variable: Term) -> Term | None:
        """The stated mean ("expect") or "variance"."""
        for fact in self.of("fact"):
            call, value = label_of(fact.args[0]), fact.args[1]
            found = operator_of(call)
            if not found or (found.kind, found.sub, found.slots) != (kind, "", "#"):
                continue
            symbol = label_of(call.args[0])
            if symbol.op == "sym" and covers(symbol, variable) and not operators(value, labels=False):
                return _at(unnamed(value), symbol, variable)
        return None

    def model(self, symbols: Mapping[Term, Term], events: frozenset[Term], continuous: bool) -> Model:
        variables = sorted(symbols, key=repr)
        while True:  # what is given in a law that bears on the claim has to be in the model too
            independences = self._independences("independent", variables)
            more = [given for found in independences for given in found.given if given not in variables]
            if not more:
                break
            variables += dict.fromkeys(more)
        copies = {
            v: next(w for w in variables if w.name == v.name) for v in variables if self.about("identical", v)
        }
        exclusive = [tuple(v for v in events_of(law) if v in variables) for law in self.of("exclusive")]
        partitions = [tuple(events_of(law)) for law in self.of("exclusive") if law.name == "exhaustive"]
        functions = [events_of(law) for law in self.of("determined") if not continuous]
        return Model(
            tuple(variables),
            {variable: symbols.get(variable, variable) for variable in variables},
            events,
            independences,
            self._independences("uncorrelated", variables),
            tuple(found for found in exclusive if len(found) > 1),
            tuple(found for found in partitions if set(found) <= set(variables)),
            {found[0]: tuple(found[1:]) for found in functions[:1] if set(found) <= set(variables)},
            copies,
            means={v: found for v in variables if (found := self.moment("expect", v))},
            variances={v: found for v in variables if (found := self.moment("variance", v))},
            domains={v: self.domains[s.name] for v, s in symbols.items() if s.name in self.domains},
            continuous=continuous,
        )

    def _independences(self, kind: str, variables: list[Term]) -> tuple[Independence, ...]:
        found = []
        for law in reversed(self.of(kind)):
            given, *stated = law.args
            groups = [
                tuple(v for v in variables if any(covers(s, v) for s in group.args)) for group in stated
            ]
            if len(groups) == 1:
                groups = [(variable,) for variable in groups[0]]
            members = [variable for group in groups for variable in group]
            if sum(map(bool, groups)) > 1 and len(set(members)) == len(members):
                found.append(Independence(tuple(filter(None, groups)), tuple(events_of(given))))
        return tuple(dict.fromkeys(found))


def events_of(law: Term) -> list[Term]:
    return [variable_of(symbol) for symbol in law.args]


def _at(term: Term, stated: Term, variable: Term) -> Term:
    """What is said of `X_i`, for one member of the family."""
    pairs = zip(label_of(stated).args, variable.args, strict=False)
    return substitute(term, {index: place for index, place in pairs if index.op == "sym"})
