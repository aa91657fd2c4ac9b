"""The last pass over derivatives: by compounds, by the direct reading, and where no dependence is stated."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

from derive.reading.resolve import names
from derive.reading.resolve.idioms import one_sample
from derive.reading.resolve.matching import offset, parts_of, rewrite_values
from derive.reading.resolve.record import Record, Refusal
from derive.terms import build
from derive.terms.build import BINDERS, ONE, named, sym
from derive.terms.names import Name
from derive.terms.term import Term
from derive.terms.walk import bound_by, free_names, free_symbols, label_of, substitute, subterms
from derive.terms.work import spend


def settle_derivatives(record: Record, terms: Sequence[Term]) -> list[Term]:
    whole = rewrite_values(_name_values(Term("row", tuple(terms))), _by_compound)
    record.guessed |= _has_defined_kin(record, whole)
    whole = _link(record, whole, bare_only=True)
    whole = _link(record, whole, bare_only=False)
    return list(rewrite_values(whole, lambda part: _direct(record, part) if part.op == "diff" else part).args)


def _has_defined_kin(record: Record, whole: Term) -> bool:
    """A free `ŷ_i` beside a formula for `ŷ` is held constant here, which its author may not mean."""
    free = {names.family(name): name for name in free_names(whole)}
    return any(
        free.get(names.family(key), key) != key
        and any(free_names(one.body) for one in record.definitions(key))
        for key in record.scope.definitions
    )


def _quantity(term: Term) -> Term | None:
    """The symbol or the named quantity that a variable is, or is an entry of."""
    term = term.args[0] if term.op == "entry" else term
    return term if term.op == "sym" or (term.op == "named" and term.args[0].op == "sym") else None


def _name(term: Term) -> str:
    return term.args[0].name if term.op == "named" else term.name


def _variable(derivative: Term) -> Term:
    return _quantity(derivative.args[1]) or derivative.args[1]


def _reaches(body: Term, variable: Term) -> bool:
    name = _name(variable)
    return any(part.op in ("sym", "named") and _name(part) == name for part in parts_of(body))


def _is_after(later: Term, earlier: Term) -> bool:
    """Whether one quantity is computed from the other, which may be an earlier term of its own sequence."""
    if _name(later) != _name(earlier):
        return _reaches(later, earlier)
    return later is not earlier and earlier in parts_of(later)


def _by_compound(term: Term) -> Term:
    """`∂f/∂σ²` is `(∂f/∂σ) / (∂σ²/∂σ)`."""
    if term.op != "diff" or _quantity(term.args[1]):
        return term
    body, variable = term.args
    if variable.op == "inverse" and _quantity(variable.args[0]):
        return _by_inverse(term)
    inside = _quantities(variable)
    if len(inside) != 1 or variable.shape or inside[0].shape:
        raise Refusal(
            "unsupported", "a derivative is taken by an expression that is not a function of one number"
        )
    ratio = build.div(build.diff(body, inside[0], term.name), build.diff(variable, inside[0], term.name))
    return named(term, ratio)


def _by_inverse(term: Term) -> Term:
    """`∂f/∂Σ⁻¹` writes `Σ` as the inverse of its inverse."""
    body, variable = term.args
    matrix = variable.args[0]
    label = named(sym(rf"\mathrm{{inverse}}_{{{Name(_name(matrix)).stem}}}", shape=variable.shape), variable)
    body = substitute(body, {variable: label, matrix: build.inverse(label)})
    return named(term, build.diff(body, label, term.name))


def _name_values(whole: Term) -> Term:
    """`∂L/∂f(x)`, or `∂L/∂σ²` where `σ²` is defined, nudges that value wherever it stands."""
    variables = [part.args[1] for part in parts_of(whole) if part.op == "diff"]
    values = [v for v in dict.fromkeys(variables) if v.op in ("call", "named") and not _quantity(v)]
    labels = {
        value: named(sym(rf"\mathrm{{value}}_{{{number}}}", shape=value.shape), value)
        for number, value in enumerate(values, 1)
    }
    return substitute(whole, labels)


def _quantities(term: Term) -> list[Term]:
    if _quantity(term):
        return [term]
    spend(1)
    parts = term.args[1:] if term.op == "named" else term.args
    return list(dict.fromkeys(found for part in parts for found in _quantities(part)))


def _link(record: Record, whole: Term, bare_only: bool) -> Term:
    """Make symbols unspecified functions of the variables that nothing ties them to."""
    parts = parts_of(whole)
    counts = {name for part in parts for place in _counting(part) for name in free_names(place)}
    needs: dict[str, list[Term]] = {}
    for part in parts:
        if part.op != "diff" or _reaches(body := part.args[0], variable := _variable(part)):
            continue
        bare = _quantity(body)
        if bare_only:
            suspects = [bare] if bare and bare.op == "sym" else []
        else:
            suspects = [
                t for t in parts_of(body) if t.op == "call" or (t.op == "sym" and t.name in free_names(body))
            ]
            suspects = [t for t in suspects if t.name not in counts and not _reaches(variable, t)]
            if any(t.op == "named" and one_sample(t) is not t for t in parts_of(body)):
                record.open_choices.add("one_sample")
            elif variable.op == "named" and (free_names(variable) & free_names(body)) - counts:
                raise Refusal(
                    "unsupported", f"nothing says how to vary ${_name(variable)}$ while the rest is fixed"
                )
        for suspect in suspects:
            needs.setdefault(suspect.name, []).append(variable)
            record.unlinked.append(suspect)
    return _Linking(needs, parts, record.scope.ranges).linked(whole) if needs else whole


def _counting(part: Term) -> tuple[Term, ...]:
    limits = part.args[2:] if part.op in BINDERS - {"integral", "limit", "at"} else ()
    return (
        part.shape + limits + (part.args if part.op == "sym" else part.args[1:] if part.op == "entry" else ())
    )


class _Linking:
    def __init__(
        self, needs: dict[str, list[Term]], parts: list[Term], ranges: Mapping[str, tuple[Term, Term]]
    ) -> None:
        self.needs, self.ranges = needs, ranges
        self.binders = [part for part in parts if part.op in ("sum", "prod", "tabulate")]
        self.done: dict[Term, Term] = {}
        self.active: set[str] = set()

    def linked(self, term: Term) -> Term:
        if term not in self.done:
            inside = term.args[1:] if term.op == "named" else term.args
            args = term.args[: len(term.args) - len(inside)] + tuple([self.linked(arg) for arg in inside])
            result = term.with_args(args)
            self.done[term] = (
                self._function(result) if term.name in self.needs and term.op in ("sym", "call") else result
            )
        return self.done[term]

    def _function(self, term: Term) -> Term:
        if term.name in self.active:
            raise Refusal(
                "unsupported", f"nothing says how ${term.name}$ and its variable depend on each other"
            )
        self.active.add(term.name)
        variables = list(dict.fromkeys(self.linked(variable) for variable in self.needs[term.name]))
        self.active.remove(term.name)
        # A chain rule passes through the nearest variables only.
        nearest = [v for v in variables if not any(_is_after(other, v) for other in variables)]
        arguments = [self._whole_family(variable, term, variables) for variable in nearest]
        name = term.name.but(brackets=f"{term.name.brackets}({','.join('#' * len(arguments))})")
        function = build.call(name, *term.args, *arguments, shape=term.shape)
        return named(term, function)

    def _whole_family(self, variable: Term, owner: Term, others: list[Term]) -> Term:
        """What is differentiated by each `z_k` of a sum depends on them all."""
        label = label_of(variable)
        binders: dict[Term, Term] = {}
        for binder in self.binders:
            index = bound_by(binder)[0]
            if (
                index in label.args
                and index not in owner.args
                and any(
                    part.op == "diff" and _name(_variable(part)) == label.name for part in parts_of(binder)
                )
            ):
                if binder.op == "tabulate" or variable.shape:
                    raise Refusal("unsupported", f"nothing says how ${owner.name}$ depends on ${label.name}$")
                binders.setdefault(index, binder)
        if not binders and len(label.args) == 1 and not owner.args and not variable.shape:
            binders = _mixing(variable, others)
        if not binders:
            return variable
        total = build.call(rf"\phi_{{{owner.name.stem}}}({'#,' * len(binders)}#)", *binders, variable)
        for index, binder in reversed(binders.items()):
            total = build.over("sum", total, index, *self.ranges.get(index.name) or self._full_range(binder))
        return total

    def _full_range(self, binder: Term) -> tuple[Term, Term]:
        """The sum that is being checked may itself leave some out."""
        low, high = binder.args[2:]
        end, shift = offset(high)
        is_short = (
            shift < 0 and low is not build.ZERO and any(end in other.args[3:] for other in self.binders)
        )
        return build.ONE if low.op == "num" and low.number > 1 else low, end if is_short else high


def _mixing(variable: Term, others: list[Term]) -> dict[Term, Term]:
    """The sum through which `y_j` depends on every `x_k`, as well as on its own `x_j`."""
    (index,) = label_of(variable).args
    kin = {names.family(_name(other)) for other in others} - {names.family(_name(variable))}

    def picks(term: Term, place: Term) -> bool:
        holders = (part for part in parts_of(term) if part.op in ("sym", "entry") and place in part.args)
        return any(names.family(_name(_quantity(part) or part)) in kin for part in holders)

    sums = (part for part in parts_of(variable) if part.op == "sum" and picks(*part.args[:2]))
    found = next(sums, None) if index.op == "sym" and picks(variable, index) else None
    return {index: found} if found else {}


def _total(record: Record, term: Term) -> Term:
    """With `Q = 100 - 2P`, `d(PQ)/dQ` may move P too."""
    body, variable = term.args
    sources = free_symbols(variable) if variable.op == "named" and not variable.shape else ()
    if len(sources) != 1 or sources[0].shape or sources[0] not in subterms(substitute(body, {variable: ONE})):
        return term
    record.open_choices.add("direct")
    rise, run = (build.diff(part, sources[0], term.name) for part in (body, variable))
    return named(term, build.div(rise, run)) if record.choices.direct else term


def _direct(record: Record, term: Term) -> Term:
    """A partial derivative may hold the other named quantities fixed, where a path avoids them."""
    body, variable = term.args[0], _variable(term)
    if term.name != r"\partial":
        return _total(record, term)
    if body.op != "named":
        return term
    others: dict[Term, Term] = {}
    seen: set[Term] = set()
    stack = [body.args[1]]
    while stack:
        part = stack.pop()
        if part in seen:
            continue
        seen.add(part)
        if part.op != "named" or _quantity(part) is None:
            stack.extend(part.args[part.op == "named" :])
        elif _name(part) != _name(variable) and not part.args[0].args and _reaches(part, variable):
            others[part] = sym(rf"{{{_name(part)}}}_{{\mathrm{{fixed}}}}", shape=part.shape)
    if not others or not any(_quantity(part) and _name(part) == _name(variable) for part in seen):
        return term
    record.open_choices.add("direct")
    if not record.choices.direct:
        return term
    result = term.with_args((substitute(body, others), term.args[1]))
    for value, fixed in others.items():
        result = build.at(result, fixed, value)
    return named(term, result)
