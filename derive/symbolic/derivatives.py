"""The rules of differentiation, from terms to terms, for proofs and for written derivations alike.

Nothing is assumed here, so conditions are imposed only afterwards. The evaluator's tape checks the results.

One op exists only in the results: `slope(call, row(slot, i, j), ...)` is a partial derivative of an
unspecified function by entries of its arguments.
"""

from __future__ import annotations

from collections import Counter
from collections.abc import Callable, Iterable

from derive.symbolic.ring import GiveUp
from derive.terms import build as b
from derive.terms.build import INFINITY, ONE, ZERO
from derive.terms.functions import FUNCTIONS, gamma, ln
from derive.terms.term import Shape, Term
from derive.terms.walk import bound_by, free_names, fresh, label_of, substitute, subterms

LINEAR = ("neg", "transpose", "trace", "entry", "filled", "tabulate")
BY_ENTRIES = frozenset(
    {"add", "neg", "mul", "div", "pow", "log", "max", "min", "polygamma", *FUNCTIONS, *b.COMPARISONS.values()}
)
CHAIN = "chain"  # the spelling of a product that the chain rule made
KINK = "kink"  # the spelling of a sign that is a slope, and so holds only away from 0
# The product rule makes a result whose size is the square of this.
MAX_MOVING_FACTORS = 100
CONSTANT = ("num", "const", "identity")

# A name, and the number that each index is, if it is one.
Member = tuple[object, ...]


def without_derivatives(term: Term, *, backwards: bool = False) -> Term:
    """The same value with no `diff`, and no `at` but those at infinity, which become limits.

    Backwards, the chain rule is bracketed from the output to the input, as backpropagation is written.
    """
    expand = _Backwards().derivative if backwards else derivative
    rules: dict[str, Callable[..., Term]] = {"diff": expand, "at": _at}
    done: dict[Term, Term] = {}

    def visit(part: Term) -> Term:
        if part not in done:
            label = part.args[:1] if part.op == "named" else ()  # a label may be a derivative by anything
            args = (*label, *[visit(arg) for arg in part.args[len(label) :]])
            done[part] = rules[part.op](*args) if part.op in rules else part.with_args(args)
        return done[part]

    return visit(term)


def _at(body: Term, variable: Term, value: Term) -> Term:
    if value in (INFINITY, b.neg(INFINITY)):
        return b.limit(body, variable, value)
    cuts = {part: value for part in subterms(body) if part.op == "named" and part.args[0] is variable}
    return substitute(body, {variable: value, **cuts})


def derivative(body: Term, variable: Term) -> Term:
    """What `diff(body, variable)` stands for. The body holds no other derivative."""
    shape = b.diff(body, variable).shape
    if not variable.shape:
        return shaped(Differentiator(variable).slope(body), shape)
    row, column = _indices(body, variable)
    if not body.shape:
        inner = Differentiator(b.entry(variable, *_used(variable, row, column))).slope(body)
        return b.tabulate(inner, row, column, shape)
    if ONE not in body.shape or ONE not in variable.shape:
        raise GiveUp
    inner = Differentiator(_component(variable, column)).whole(body)
    return b.tabulate(_component(inner, row), row, column, shape)


def _indices(*terms: Term) -> tuple[Term, Term]:
    """Two symbols that are free in none of the terms. No text can spell their names."""
    depth, taken = max(term.depth for term in terms), frozenset().union(*map(free_names, terms))
    while f"row {depth}" in taken or f"column {depth}" in taken:
        depth += 1
    return b.sym(f"row {depth}"), b.sym(f"column {depth}")


def _used(matrix: Term, row: Term, column: Term) -> tuple[Term, Term]:
    rows, columns = b.sizes(matrix)
    return ONE if rows is ONE else row, ONE if columns is ONE else column


def _component(vector: Term, position: Term) -> Term:
    return b.entry(vector, *_used(vector, position, position))


def shaped(term: Term, shape: Shape) -> Term:
    """Algebra by entries may lose a shape, as `v / v` does. This puts it back."""
    if term.shape == shape or not shape:
        return term
    if not term.shape:
        return b.filled(term, shape)
    return b.mul(term, b.filled(ONE, shape)) if ONE in term.shape and ONE not in shape else term


def _add(terms: Iterable[Term]) -> Term:
    return b.add(*[term for term in terms if term is not ZERO])


def _mul(*factors: Term) -> Term:
    return (
        ZERO
        if ZERO in factors
        else b.mul(*[factor for factor in factors if factor is not ONE], spelling=CHAIN)
    )


def _over_entries(matrix: Term, row: Term, column: Term, body: Term) -> Term:
    for position, size in zip((column, row), b.sizes(matrix)[::-1], strict=True):
        if size is not ONE:
            body = b.over("sum", body, position, ONE, size)
    return body


def _are_apart(first: Term, second: Term) -> bool:
    """Whether two members of a family have different numbers as an index."""
    pairs = zip(first.args, second.args, strict=False)
    return any(i.op == j.op == "num" and i.number != j.number for i, j in pairs)


def partial(term: Term, place: int) -> Term | None:
    """How an op that acts on each entry moves with one of its arguments, if there is a rule for that."""
    op, args = term.op, term.args
    own, others = args[place], args[:place] + args[place + 1 :]
    if op in ("add", "neg"):
        return b.num(1 if op == "add" else -1)
    if op == "mul":
        return b.mul(*others)
    if op == "div":
        return b.neg(b.div(args[0], b.power(own, b.TWO))) if place else b.div(ONE, args[1])
    if op == "pow" and place:
        return term if args[0] is b.E else b.mul(term, ln(args[0]))
    if op == "pow":
        return b.mul(args[1], b.power(own, b.sub(args[1], ONE)))
    if op == "log":
        return b.div(b.neg(term) if place else ONE, own if args[1] is b.E else b.mul(own, ln(args[1])))
    if op in ("max", "min"):
        side = b.apply("sign", b.sub(*args), spelling=KINK)
        return b.div(b.add(ONE, side if (op == "min") == place else b.neg(side)), b.TWO)
    if op == "polygamma" and place:
        return b.apply(op, b.add(args[0], ONE), own)
    if op in b.CONDITIONS:
        # An inequality is constant on each side of its edge, but a single point has no neighbourhood.
        return None if op in ("eq", "ne") else ZERO
    if op in FUNCTIONS and (rule := FUNCTIONS[op].slope):
        slope = rule(own)
        return b.apply("sign", *slope.args, spelling=KINK) if slope.op == "sign" else slope
    return None


def spelt_out(term: Term) -> Term | None:
    """What to differentiate in place of a term that has no rule of its own."""
    op, args = term.op, term.args
    if op == "carried" or (op in ("max", "min") and len(args) == 1):
        return args[0]
    if op in ("max", "min") and len(args) > 2:
        return b.apply(op, args[0], b.apply(op, *args[1:]))
    if op == "binomial":
        return _binomial(*args)
    row = FUNCTIONS.get(op)
    return row.meaning(args[0]) if row and row.meaning and not row.slope else None


def _binomial(top: Term, bottom: Term) -> Term:
    if bottom.op == "num" and bottom.number in range(10):
        return b.mul(*(b.div(b.sub(top, b.num(k)), b.num(k + 1)) for k in range(int(bottom.number))))
    above, first, second = (gamma(b.add(part, ONE)) for part in (top, bottom, b.sub(top, bottom)))
    return b.div(above, b.mul(first, second))


class Differentiator:
    """Forward differentiation by one scalar. A result has the shape of its term, unless it is ZERO.

    `known` gives the derivative of the terms at which differentiating stops.
    """

    def __init__(self, variable: Term, known: Callable[[Term], Term | None] = lambda _: None) -> None:
        self.variable, self.known = variable, known
        self.position = variable.args[1:] if variable.op == "entry" else ()
        self.symbol = label_of(variable.args[0] if self.position else variable)
        self.indices = frozenset().union(*map(free_names, self.symbol.args + self.position))
        self.done: dict[Term, Term] = {}

    def slope(self, term: Term) -> Term:
        # Not `__call__`, which recurses through C and so overflows its stack on a long chain of definitions.
        if term not in self.done:
            self.done[term] = self.finished(self.known(term) or self.of(term), term)
        return self.done[term]

    def finished(self, slope: Term, term: Term) -> Term:
        return slope if slope is ZERO else shaped(slope, term.shape)

    def refusal(self, term: Term) -> Exception:
        return GiveUp()

    def of(self, term: Term) -> Term:
        op, args = term.op, term.args
        if self.symbol.op != "sym" or (self.symbol.shape and not self.position):
            raise GiveUp
        if op in CONSTANT:
            return ZERO
        if op in ("sym", "named"):
            return self._quantity(term)
        if bound := bound_by(term):
            if clashing := {v: fresh(v.name, term, self.variable) for v in bound if self._captures(v)}:
                if any(v.args or v.shape for v in clashing):
                    raise GiveUp
                renamed = (substitute(args[0], clashing), *(clashing.get(v, v) for v in bound))
                return self.slope(term.with_args(renamed + args[len(renamed) :]))
            if op != "integral" and any(self.slope(end) is not ZERO for end in args[2:]):
                raise GiveUp
        if op == "antiderivative" and args[1] is self.variable:
            return args[0]
        if op in ("call", "slope"):
            return self._call(term)
        # A list, since a generator would recurse through C.
        if op != "matrix" and all([self.slope(arg) is ZERO for arg in args]):  # noqa: C419
            return ZERO
        return self.by_rule(term)

    def by_rule(self, term: Term) -> Term:
        """From the derivatives of the arguments."""
        op, args = term.op, term.args
        if op in LINEAR:
            if op == "entry" and any(self.slope(position) is not ZERO for position in args[1:]):
                raise self.refusal(term)
            return term.with_args((self.whole(args[0]), *args[1:]))
        if inner := spelt_out(term):
            return self.slope(inner)
        if op in BY_ENTRIES or op in b.CONDITIONS or op == "matmul":
            return self._chain(term)
        if op not in _RULES:
            raise self.refusal(term)
        return _RULES[op](self, term)

    def whole(self, term: Term) -> Term:
        """The derivative in the shape of the term, even if it is 0."""
        return shaped(self.slope(term), term.shape)

    def _captures(self, bound: Term) -> bool:
        return bound.name in self.indices or bound.name == self.symbol.name

    def _quantity(self, term: Term) -> Term:
        label = label_of(term)
        body = term.args[1] if term.op == "named" else ZERO
        if label.op != "sym" or label.name != self.symbol.name or _are_apart(label, self.symbol):
            if term.op == "sym" and any(self.slope(position) is not ZERO for position in term.args):
                raise GiveUp
            return self.slope(body)
        if bool(term.shape) != bool(self.position) or len(label.args) != len(self.symbol.args):
            raise GiveUp
        same = _mul(*[b.delta(i, j) for i, j in zip(label.args, self.symbol.args, strict=True) if i is not j])
        unit = ONE
        if self.position:
            row, column = _indices(self.variable, term)
            # An entry of an identity, unlike a delta, also says that the position is in range.
            axes = zip(term.shape, _used(term, row, column), self.position, strict=True)
            deltas = [b.entry(b.identity(size), i, j) for size, i, j in axes if i is not j]
            unit = b.tabulate(_mul(*deltas), row, column, term.shape)
        return _add([_mul(same, unit), ZERO if same is ONE else _mul(b.sub(ONE, same), self.slope(body))])

    def _chain(self, term: Term) -> Term:
        args, parts = term.args, []
        moving = [place for place, arg in enumerate(args) if self.slope(arg) is not ZERO]
        if term.op != "add" and len(moving) > MAX_MOVING_FACTORS:
            raise self.refusal(term)
        for k in moving:
            if term.op == "matmul":
                parts.append(b.matmul(*args[:k], self.whole(args[k]), *args[k + 1 :]))
            elif (local := partial(term, k)) is None:
                raise self.refusal(term)
            else:
                parts.append(_mul(*(local.args if local.op == "mul" else [local]), self.slope(args[k])))
        return _add(parts)

    def _cases(self, term: Term) -> Term:
        return term.with_args(tuple([arg if k % 2 else self.whole(arg) for k, arg in enumerate(term.args)]))

    def _matrix(self, term: Term) -> Term:
        rows = b.rows_of(term)
        if all(self.slope(cell) is ZERO for row in rows for cell in row):
            return ZERO
        return b.matrix([[self.whole(cell) for cell in row] for row in rows], term.shape)

    def _integral(self, term: Term) -> Term:
        body, variable, low, high = term.args
        inside = (
            ZERO if self.slope(body) is ZERO else b.over("integral", self.slope(body), variable, low, high)
        )
        if any(part.op in (*b.CONDITIONS, "sign", "floor", "ceil") for part in subterms(body)):
            raise self.refusal(term)  # a jump that moves would add a term
        upper, lower = (
            ZERO if self.slope(end) is ZERO else _mul(substitute(body, {variable: end}), self.slope(end))
            for end in (high, low)
        )
        return _add([inside, upper, b.neg(lower)])

    def _call(self, term: Term) -> Term:
        call, *slots = term.args if term.op == "slope" else (term,)
        parts = []
        for place, arg in enumerate(call.args):
            if (inner := self.slope(arg)) is not ZERO:
                row, column = _indices(term, inner)
                position = _used(arg, row, column)
                slope = Term(
                    "slope", (call, *slots, Term("row", (b.num(place), *position))), shape=call.shape
                )
                parts.append(_over_entries(arg, row, column, _mul(slope, b.entry(inner, *position))))
        return _add(parts)


_RULES: dict[str, Callable[[Differentiator, Term], Term]] = {
    "cases": Differentiator._cases,
    "matrix": Differentiator._matrix,
    "integral": Differentiator._integral,
    "sum": lambda d, t: b.over("sum", d.slope(t.args[0]), *t.args[1:]),
    "prod": lambda d, t: _mul(t, b.over("sum", b.div(d.slope(t.args[0]), t.args[0]), *t.args[1:])),
    "inverse": lambda d, t: b.neg(b.matmul(t, d.whole(t.args[0]), t)),
    "det": lambda d, t: _mul(t, b.trace(b.matmul(b.inverse(t.args[0]), d.whole(t.args[0])))),
}


class _Backwards:
    """The chain rule through each named quantity that is the only user of the one before."""

    def __init__(self) -> None:
        self.users: dict[Term, dict[Member, list[Term]]] = {}
        self.done: dict[tuple[Term, Term], Term] = {}

    def derivative(self, body: Term, variable: Term) -> Term:
        if (body, variable) not in self.done:
            self.done[body, variable] = self._through_user(body, variable)
        return self.done[body, variable]

    def _through_user(self, body: Term, variable: Term) -> Term:
        if body not in self.users:
            self.users[body] = _users(body)
        label = label_of(variable)
        users = self.users[body].get(_member(label), []) if label.op == "sym" else []
        if body.shape or len(users) != 1 or users[0] is body:
            return derivative(body, variable)
        (user,) = users
        outer = self.derivative(body, user)
        row, column = _indices(outer, variable)
        target = b.entry(variable, *_used(variable, row, column)) if variable.shape else variable
        local = Differentiator(target).whole(user)
        i, j = _indices(outer, local, target)
        position = _used(user, i, j)
        inner = _over_entries(user, i, j, b.mul(b.entry(outer, *position), b.entry(local, *position)))
        return b.tabulate(inner, row, column, variable.shape) if variable.shape else inner


def _member(symbol: Term) -> Member:
    return symbol.name, *[index.number if index.op == "num" else None for index in symbol.args]


def _users(body: Term) -> dict[Member, list[Term]]:
    """For each symbol, the quantities whose own definitions mention it. The body counts as one of them."""
    parts = list(subterms(body))
    bound = {variable.name for part in parts for variable in bound_by(part)}
    named = [part for part in parts if part.op == "named" and part.args[0].op == "sym"]
    symbols = [part.args[0] for part in named] + [part for part in parts if part.op == "sym"]
    members = Counter(map(_member, symbols))
    # With a letter as an index, a symbol may be any member of its family.
    loose = {member[0] for member in members if None in member}
    # A quantity can be cut out only if it is one value, and its name means nothing else.
    cuts = {
        q
        for q in named
        if q.args[0].name not in loose and members[_member(q.args[0])] == 1 and not bound & free_names(q)
    }
    users: dict[Member, list[Term]] = {}
    for user in dict.fromkeys([body, *(part for part in named if part in cuts)]):
        seen, stack = set(), [user.args[1] if user in cuts else user]
        while stack:
            if (part := stack.pop()) in seen:
                continue
            seen.add(part)
            label = label_of(part)
            is_plain = label.op == "sym" and label.name not in loose
            if is_plain and user not in (known := users.setdefault(_member(label), [])):
                known.append(user)
            if part not in cuts:
                stack.extend(part.args[1:] if part.op == "named" else part.args)
    return users
