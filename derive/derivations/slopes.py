"""Derivatives in the author's names. SymPy takes those of scalars. On matrices it is wrong."""

from __future__ import annotations

from collections.abc import Callable, Hashable

from derive.derivations import proposals
from derive.derivations.algebra import is_natural_log
from derive.derivations.forms import Forms
from derive.derivations.surface import (
    Stuck,
    definition,
    depends,
    is_shorthand,
    may_be_same,
    new_index,
    parts,
    uses,
)
from derive.reading.resolve.shorthand import as_column
from derive.symbolic import derivatives
from derive.symbolic.derivatives import BY_ENTRIES, Differentiator, shaped, spelt_out
from derive.terms import build as b
from derive.terms.build import ONE, ZERO
from derive.terms.functions import FUNCTIONS
from derive.terms.printer import plain
from derive.terms.term import Term
from derive.terms.walk import free_names, fresh, label_of, substitute, subterms

# What flows back to each stop. An entry of a stop is one too, until a sum gathers it.
Flows = dict[Term, Term]
_NOT_SMOOTH = frozenset({"abs", "sign", "floor", "ceil"})


def _no_rule(term: Term) -> Stuck:
    if term.op == "call":
        return Stuck(f"{plain(term)} has no definition to differentiate")
    return Stuck(f"there is no rule to differentiate {plain(term)}")


def partial(term: Term, place: int) -> Term:
    """A kink is written as a textbook has it. The line is checked afterwards, kinks and all."""
    if term.op in ("max", "min"):
        own, other = term.args[place], term.args[1 - place]
        return _step(own, other) if term.op == "max" else _step(other, own)
    slope = ZERO if term.op in b.CONDITIONS else derivatives.partial(term, place)
    if slope is None:
        raise _no_rule(term)
    return b.apply("sign", *slope.args) if slope.op == "sign" else slope


def _step(larger: Term, smaller: Term) -> Term:
    """1 where the first is the larger. A comparison is one truth value, so arrays take a sign instead."""
    if not (larger.shape or smaller.shape):
        return b.compare(larger, ">", smaller)
    return b.apply("sign", b.apply("relu", b.sub(larger, smaller)))


def opened(term: Term) -> Term | None:
    """What to differentiate in place of a term that has no rule of its own."""
    if term.op == "named":
        return definition(term)
    if term.op == "pow" and is_shorthand(term.args[0]) and label_of(term.args[0]).op == "norm":
        return b.power(definition(term.args[0]), term.args[1])
    return spelt_out(term)


def _is_elementary(term: Term) -> bool:
    """A smooth function of each entry that SymPy has."""
    is_known = term.op in FUNCTIONS and FUNCTIONS[term.op].sympy and term.op not in _NOT_SMOOTH
    return bool(is_known) or term.op in ("add", "neg", "mul", "div", "pow") or is_natural_log(term)


def entrywise_slopes(term: Term, variable: Term, is_stop: Callable[[Term], bool] = lambda _: False) -> Flows:
    """The slope of each entry of a term towards the same entry of the moving parts that it is made of."""

    def moves(part: Term) -> bool:
        return depends(part, variable)

    def is_open(part: Term) -> bool:
        if not free_names(part) and part.op in ("const", "neg", "div"):
            return True
        return _is_elementary(part) and moves(part) and not is_stop(part)

    if _is_elementary(term) and term.op != "add":  # a sum is taken term by term, which keeps its order
        return proposals.partials(term, is_open, moves)
    slopes = [(arg, partial(term, place)) for place, arg in enumerate(term.args) if moves(arg)]
    return {arg: b.add(*[slope for other, slope in slopes if other is arg]) for arg, _ in slopes}


class Forward(Differentiator):
    """Keeps names and tidies as it goes. By a vector or a matrix, only scalars can be differentiated."""

    def __init__(self, forms: Forms, variable: Term, known: Callable[[Term], Term | None] = lambda _: None):
        super().__init__(variable, known)
        self.forms = forms

    def finished(self, slope: Term, term: Term) -> Term:
        return self.forms.tidy(slope)

    def refusal(self, term: Term) -> Exception:
        return _no_rule(term)

    def of(self, term: Term) -> Term:
        forms, variable, args = self.forms, self.variable, term.args
        if not depends(term, variable):
            return ZERO
        if is_variable(term, variable):
            return b.mul(*map(b.delta, label_of(term).args, label_of(variable).args))
        if inner := opened(term):
            slope = self.slope(forms.tidy(inner))
            return forms.short(slope) if term.op == "named" else slope
        if (variable.shape or variable.op == "entry") and any(arg.shape for arg in args):
            return gradient(forms, term, variable)
        entries = (part for part in subterms(term) if part.op == "entry" and depends(part, variable))
        if variable.shape and term.op == "sum" and any(entries):
            return gradient(forms, term, variable)
        if term.op in ("sum", "prod") and any(uses(place, args[1]) for place in label_of(variable).args):
            renamed = new_index(term, variable)
            term = term.with_args((substitute(args[0], {args[1]: renamed}), renamed, *args[2:]))
        if term.op == "call" and len(args) == 1 and not args[0].shape:
            place = fresh("u", term)
            slope = b.at(b.diff(term.with_args((place,)), place), place, args[0])
            return b.mul(b.named(Term("prime", (term,)), slope), self.slope(args[0]))
        if term.op not in BY_ENTRIES:
            return self.by_rule(term)
        return b.add(
            *[b.mul(slope, self.slope(part)) for part, slope in entrywise_slopes(term, variable).items()]
        )


class Backward:
    """Carries the derivative of a scalar by a term back to the stops that the term is made of."""

    def __init__(self, forms: Forms, variable: Term, is_stop: Callable[[Term], bool]) -> None:
        self.forms, self.variable, self.is_stop = forms, variable, is_stop

    def __call__(self, term: Term, outer: Term) -> Flows:
        flows = self._flows(self.forms.tidy(term), outer)
        if any(stop.op == "entry" for stop in flows):
            raise Stuck("no matrix form was found; ask for one entry")
        return flows

    def _flows(self, term: Term, outer: Term) -> Flows:
        forms = self.forms
        if outer is ZERO or not depends(term, self.variable):
            return {}
        if self.is_stop(term) or term.op == "entry":
            return {term: outer}
        if label_of(term).op == "softmax":
            return self._softmax(term, outer)
        if inner := opened(term):
            return self._flows(forms.tidy(inner), outer)
        if term.op == "sum":
            return self._sum(term, outer)
        if term.op in BY_ENTRIES:
            slopes = entrywise_slopes(term, self.variable, self.is_stop).items()
            return self._joined([self._spread(term, x, forms.times(outer, forms.tidy(s))) for x, s in slopes])
        moving = [place for place, arg in enumerate(term.args) if depends(arg, self.variable)]
        return self._joined([self._flows(term.args[k], self._inner(term, k, outer)) for k in moving])

    def _joined(self, several: list[Flows]) -> Flows:
        joined: Flows = {}
        for stop, flow in (item for flows in several for item in flows.items()):
            joined[stop] = self.forms.plus(joined.get(stop, ZERO), flow)
        return joined

    def _spread(self, term: Term, part: Term, flow: Term) -> Flows:
        """A part that is broadcast gets the sum of what flows to its copies."""
        if term.shape != part.shape:
            flow = self.forms.reduced(self.forms.short(flow), term.shape, part.shape)
        return self._flows(part, flow)

    def _inner(self, term: Term, place: int, outer: Term) -> Term:
        forms, args = self.forms, term.args
        outer = forms.tidy(shaped(outer, term.shape))
        if term.op == "transpose":
            return forms.transposed(outer)
        if term.op == "matmul":
            before, after = (map(forms.transposed, side[::-1]) for side in (args[:place], args[place + 1 :]))
            return forms.dot(*before, outer, *after)
        if term.op == "trace":
            return forms.times(outer, b.identity(args[0].shape[0]))
        if term.op in ("det", "inverse"):  # whose differentials are made of the linear ops above
            change = b.sym("change", shape=args[0].shape)
            differential = Differentiator(self.variable, {args[0]: change}.get).by_rule(term)
            return gradient(forms, differential, change, outer)
        raise _no_rule(term)

    def _softmax(self, term: Term, outer: Term) -> Flows:
        forms = self.forms
        name = forms.folded(term)
        weighted = forms.times(name, outer)
        total = forms.reduced(weighted, term.shape, definition(term).args[1].shape)
        return self._flows(parts(term)[0], forms.minus(weighted, forms.times(total, name)))

    def _sum(self, term: Term, outer: Term) -> Flows:
        body, index, low, high = term.args
        if uses(outer, index):
            renamed = new_index(term, outer)
            body, index = substitute(body, {index: renamed}), renamed
        several = []
        for stop, flow in self._flows(body, outer).items():
            if stop.op == "entry" and index in stop.args[1:] and low is ONE:
                several.append(self._gathered(stop, flow, index))
            elif uses(stop, index):
                raise Stuck("no matrix form was found; ask for one entry")
            else:
                total = self.forms.summed(self.forms.short(flow), index, low, high)
                several.append(self._gathered(stop, total) if stop.op == "entry" else {stop: total})
        return self._joined(several)

    def _gathered(self, stop: Term, flow: Term, *indices: Term) -> Flows:
        """Once its last index has been summed over, what flows to an entry flows to the whole array."""
        whole, row, column = stop.args[:3]
        closed = (*stop.args[3:], *indices)
        waiting = {Term("entry", (whole, row, column, *closed)): flow}
        if any(place is not ONE and place not in closed for place in (row, column)):
            return waiting
        first, second = (None if place is ONE else place for place in (row, column))
        try:
            lifted = self.forms.lifted(flow, first, second, b.sizes(whole))
        except Stuck:  # an outer sum may yet make a matrix product of it
            return waiting
        return self._flows(whole, lifted)


def is_variable(term: Term, variable: Term) -> bool:
    return label_of(term).op == "sym" and may_be_same(label_of(term), label_of(variable))


def gradient(forms: Forms, term: Term, variable: Term, outer: Term = ONE) -> Term:
    """In the shape of the variable: of a scalar, or of one whose derivative by the term is `outer`."""
    if variable.op == "entry":
        return _by_entry(forms, term, variable)
    flows = Backward(forms, variable, lambda part: is_variable(part, variable))(term, outer)
    deltas = {
        stop: forms.tidy(b.mul(*map(b.delta, label_of(stop).args, label_of(variable).args))) for stop in flows
    }
    return forms.plus(*[forms.times(deltas[stop], flow) for stop, flow in flows.items()])


def _by_entry(forms: Forms, term: Term, variable: Term) -> Term:
    whole, row, column = variable.args
    if term.op != "entry":
        return forms.entry(gradient(forms, term, whole), row, column)
    array = term.args[0]
    if is_variable(array, whole):
        return forms.tidy(b.mul(b.delta(term.args[1], row), b.delta(term.args[2], column)))
    if label_of(array).op == "softmax" and ONE in array.shape:
        own, index = max(term.args[1:], key=lambda place: place is not ONE), new_index(term, variable)
        name, slope = forms.folded(array), Forward(forms, variable).slope
        scores = parts(array)[0]
        mean = forms.times(forms.entry(name, index, index), slope(forms.entry(scores, index, index)))
        moved = forms.minus(
            slope(forms.entry(scores, own, own)), forms.summed(mean, index, ONE, b.length(array))
        )
        return forms.times(forms.entry(name, own, own), moved)
    if array.op != "named":
        raise _no_rule(term)
    return Forward(forms, variable).slope(forms.entry(forms.tidy(definition(array)), *term.args[1:]))


def jacobian(forms: Forms, term: Term, variable: Term) -> Term:
    """Of a vector, with a row for each of its entries; of a scalar, its gradient as a row."""
    if not depends(term, variable):
        return ZERO
    if not term.shape:
        slope = forms.tidy(shaped(Forward(forms, variable).slope(term), variable.shape))
        return forms.transposed(forms.tidy(as_column(slope))) if slope.shape else slope
    if ONE not in term.shape:
        raise Stuck("this derivative has more than two axes")
    if is_variable(term, variable):
        return b.identity(b.length(term))
    if label_of(term).op == "softmax":
        name = forms.tidy(as_column(forms.folded(term)))
        local = forms.minus(forms.diagonal(name, b.length(name)), forms.dot(name, forms.transposed(name)))
        return forms.dot(local, jacobian(forms, parts(term)[0], variable))
    if inner := opened(term):
        return jacobian(forms, forms.tidy(inner), variable)
    if term.op == "transpose":
        return jacobian(forms, term.args[0], variable)
    if term.op == "sum":
        return forms.summed(forms.short(jacobian(forms, term.args[0], variable)), *term.args[1:])
    if term.op == "matmul":
        first, *rest = term.args if term.shape[1] is ONE else forms.transposed(term).args
        if depends(first, variable):
            raise Stuck("this derivative has more than two axes")
        return forms.dot(first, jacobian(forms, b.matmul(*rest), variable))
    if term.op not in BY_ENTRIES:
        raise _no_rule(term)
    return _by_entries(forms, term, variable)


def _by_entries(forms: Forms, term: Term, variable: Term) -> Term:
    """All the slopes towards one inner vector are multiplied first, to give one diagonal matrix."""

    def is_stop(part: Term) -> bool:
        is_open = part.op in BY_ENTRIES or (part.op == "named" and not is_shorthand(part))
        return is_variable(part, variable) or not is_open or not part.shape

    slopes: dict[Hashable, tuple[Term, Term]] = {}
    pending = [(term, ONE)]
    while pending:
        part, outer = pending.pop(0)
        if is_stop(part):
            known = slopes.get(forms.key(part), (part, ZERO))[1]
            slopes[forms.key(part)] = (part, forms.plus(known, outer))
        elif inner := opened(part):
            pending.append((forms.tidy(inner), outer))
        else:
            inside = entrywise_slopes(part, variable, is_stop).items()
            pending += [(arg, forms.times(outer, forms.tidy(slope))) for arg, slope in inside]
    pieces = []
    for part, slope in slopes.values():
        slope = forms.short(slope)
        column = forms.tidy(as_column(shaped(slope, term.shape)))
        local = forms.diagonal(column, b.length(term)) if part.shape else column
        pieces.append(forms.dot(local, jacobian(forms, part, variable)))
    return forms.plus(*pieces)
