"""Derivatives: the chain rule through the author's intermediates, each local derivative, then the product."""

from __future__ import annotations

from derive.derivations.forms import Forms
from derive.derivations.slopes import Backward, Forward, is_variable, jacobian
from derive.derivations.surface import (
    Stuck,
    definition,
    depends,
    is_quantity,
    length,
    parts,
    replaced,
    shortest,
    unfolded,
    visible,
    with_parts,
)
from derive.derivations.working import Working
from derive.reading.resolve.expansion import ARGUMENT
from derive.symbolic.derivatives import shaped
from derive.terms import build as b
from derive.terms.build import ONE, ZERO
from derive.terms.term import Term
from derive.terms.walk import bound_by, contains, free_names, label_of, rewrite, subterms, unnamed

# A chain of more intermediates than this, or with more paths, is cut into lines of its own.
MAX_CHAIN, MAX_PATHS = 6, 4


def inputs(term: Term, variable: Term) -> list[Term]:
    """The named quantities through which a formula depends on the variable, and the variable itself."""
    found = []
    for part in visible(term):
        if is_quantity(part) or part.op == "sym":
            found += [part] * depends(part, variable)
        elif part.op == "named" and not parts(part):
            found += inputs(definition(part), variable)
    return list(dict.fromkeys(found))


def intermediates(term: Term, variable: Term) -> list[Term]:
    """Each comes after all that it is made of."""
    order: dict[Term, None] = {}

    def visit(formula: Term) -> None:
        for node in inputs(formula, variable):
            if node not in order and not is_variable(node, _whole(variable)):
                visit(definition(node))
                order[node] = None

    visit(term)
    return list(order)


def formula_of(term: Term) -> Term:
    """What a name stands for. `J` and `J(w, b)` are two names for one formula."""
    if term.op != "named" or parts(term):
        return term
    body = definition(term)
    is_own_call = (
        body.op == "named" and label_of(body).op == "call" and label_of(body).name.head == label_of(term).name
    )
    return formula_of(body) if is_own_call else body


def _whole(variable: Term) -> Term:
    return variable.args[0] if variable.op == "entry" else variable


def derivative_in(term: Term) -> Term | None:
    """The derivative that a term is, under the names and the layout that it may have."""
    while (term.op == "named" and not parts(term)) or term.op == "transpose":
        term = definition(term) if term.op == "named" else term.args[0]
    return term if term.op == "diff" else None


def is_argument(term: Term) -> bool:
    """The stand-in by which `f'(2)` is differentiated. No author wrote it, so no line may show it."""
    return is_quantity(term) and label_of(term).name.letter == ARGUMENT


def differentiate(working: Working, term: Term) -> Term:
    """Work out every derivative in the term."""
    if not any(map(is_argument, subterms(term))):
        return _worked_out(working, term)
    general = _worked_out(Working(working.forms), term)
    result = rewrite(general, lambda part: definition(part) if is_argument(part) else part)
    working.chain(term, (result, "differentiate, and put in the argument"))
    return result


def _worked_out(working: Working, term: Term) -> Term:
    derivative = derivative_in(term)
    if derivative is None:
        return _within(working, term)
    body, variable = derivative.args
    lead = []
    if derivative_in(body):
        derivative = b.diff(_worked_out(working, body), variable, derivative.name)
        lead = [] if variable.shape else [(derivative, "differentiate once more")]
    if unnamed(term).op == "transpose":
        found = working.forms.tidy(_Derivative(Working(working.forms), derivative).members()[-1][0])
        members = [
            (working.forms.short(working.forms.transposed(found)), "differentiate, in the layout of the text")
        ]
    else:
        members = [*lead, *_Derivative(working, derivative).members()]
    working.chain(term, *members)
    return members[-1][0]


def _within(working: Working, term: Term) -> Term:
    opened = unfolded(term, lambda name: not derivative_in(name) and contains(name, "diff"))

    def rule(part: Term) -> Term | None:
        if part.op == "at":
            inner = replaced(part.args[0], rule)
            kept = unfolded(inner, lambda name: depends(name, part.args[1]))
            return replaced(kept, lambda t: part.args[2] if label_of(t) is label_of(part.args[1]) else None)
        return shaped(_worked_out(working, part), part.shape) if derivative_in(part) else None

    put = replaced(opened, rule)
    result = working.forms.short(put)
    if any(part.op == "named" and label_of(part).op == "call" for part in visible(result)):
        # A function that was folded in may keep its argument from cancelling.
        bare = working.forms.without(lambda name: True).short(unfolded(put))
        result = bare if length(bare) < length(result) else result
    if put.op == "add" and length(result) + 2 >= length(put):
        result = put  # `w - α g` says more than a rearrangement of it
    working.chain(term, (opened, "by definition"), (put, "put in the derivatives"), (result, "simplify"))
    return result


class _Derivative:
    def __init__(self, working: Working, derivative: Term) -> None:
        self.working, self.spelling = working, derivative.name
        self.top, self.variable = derivative.args
        self.shape = derivative.shape
        self.forms: Forms = working.forms
        self.formula = self.forms.tidy(formula_of(self.top))
        self.values: dict[Term, Term] = {}  # of each derivative that stands in a formula as a factor

    def members(self) -> list[tuple[Term, str]]:
        """The chain that follows the derivative. Lines that it needs are added on the way."""
        if is_variable(self.top, self.variable):
            self.formula = self.top
        nodes = intermediates(self.formula, self.variable)
        if self.top.shape and self.variable.shape:
            raw = jacobian(self.forms, self.formula, self.variable)
            members = [(raw, "chain rule on Jacobians" if nodes else "differentiate")]
        elif any(node.shape for node in nodes) and not self.top.shape:
            members = self._backwards(nodes) if self.variable.op != "entry" else self._one_entry()
        else:
            members = self._forwards(self.top, self.formula)
        members.append((self._shortest(members[-1][0]), "simplify"))
        return [(member if member is ZERO else shaped(member, self.shape), why) for member, why in members]

    def _shortest(self, term: Term) -> Term:
        """Opening the names can show a cancellation that they hide."""
        best = self.forms.short(term)
        calls = unfolded(best, lambda name: not is_quantity(name) and not derivative_in(name))
        return shortest(best, self.forms.short(calls)) if calls is not best else best

    def _local(self, top: Term, bottom: Term) -> Term:
        spelling = r"\partial" if self.spelling == r"\nabla" and not bottom.shape else self.spelling
        return b.diff(top, bottom, spelling)

    # From the variable up, for scalars and entries

    def _forwards(self, top: Term, formula: Term) -> list[tuple[Term, str]]:
        if not intermediates(formula, self.variable) or self._has_arrays(formula):
            raw = Forward(self.forms, self.variable).slope(formula)
            return [(raw, rule_for(formula, self.variable))]
        chain = self._through(top, formula, MAX_CHAIN)
        product = replaced(chain, self.values.get)
        return [(chain, "chain rule"), (_without_ones(product), "put in the local derivatives")]

    def _has_arrays(self, formula: Term) -> bool:
        return any(node.shape for node in intermediates(formula, self.variable))

    def _through(self, top: Term, formula: Term, room: int) -> Term:
        """The derivative of `top`, written with derivatives of each quantity by the next."""
        variable = self.variable
        nodes = [node for node in inputs(formula, variable) if not is_variable(node, _whole(variable))]
        if not nodes:
            return self._stated(top, variable, Forward(self.forms, variable).slope(formula), formula)
        room = room - 1 if len(nodes) == 1 else room // 2
        if top.op == "named" and self._is_plain(formula, nodes):
            slopes = [
                self._stated(top, node, Forward(self.forms, node).slope(formula), formula) for node in nodes
            ]
            return b.add(
                *[b.mul(slope, self._onwards(node, room)) for slope, node in zip(slopes, nodes, strict=True)]
            )
        marks = {node: self._local(node, variable) for node in nodes}
        written = self.forms.tidy(Forward(self.forms, variable, marks.get).slope(formula))
        written = self._collected(written, list(marks.values()))
        return replaced(written, {marks[node]: self._onwards(node, room) for node in nodes}.get)

    def _collected(self, term: Term, marks: list[Term]) -> Term:
        """Each derivative stands once, after all that multiplies it."""
        forms = self.forms

        def rule(part: Term) -> Term | None:
            held = [mark for mark in marks if mark in visible(part)]
            if part.op != "add" or len(held) != 1 or any(t.op == "sum" for t in visible(part)):
                return None
            rest = forms.tidy(replaced(part, {held[0]: ZERO}.get))
            slope = forms.tidy(replaced(forms.minus(part, rest), {held[0]: ONE}.get))
            return b.add(b.mul(slope, held[0]), *[rest] * (rest is not ZERO))

        return replaced(term, rule)

    def _onwards(self, node: Term, room: int) -> Term:
        formula, total = self.forms.tidy(formula_of(node)), self._local(node, self.variable)
        if total in self.values:
            return total
        if room > 0 and not self._is_shared(node):
            return self._through(node, formula, room)
        members = self._forwards(node, formula)
        self.values[total] = self._shortest(members[-1][0])
        self.working.aside(total, *members, (self.values[total], "simplify"))
        return total

    def _is_shared(self, node: Term) -> bool:
        """Whether writing the node's chain out would repeat it on several paths."""
        formulas = [self.formula, *map(definition, intermediates(self.formula, self.variable))]
        users = sum(node in inputs(formula, self.variable) for formula in formulas)
        return users > 1 and bool(intermediates(definition(node), self.variable))

    def _is_plain(self, formula: Term, nodes: list[Term]) -> bool:
        """Whether the derivative by each node means the same with the others held fixed or not."""
        bound = {index.name for part in visible(formula) for index in bound_by(part)}
        if len(inputs(formula, self.variable)) > len(nodes) or len(nodes) > MAX_PATHS:
            return False
        if any(bound & free_names(label_of(node)) for node in nodes):
            return False
        return not any(depends(one, other) for one in nodes for other in nodes if one is not other)

    def _stated(self, top: Term, bottom: Term, raw: Term, formula: Term) -> Term:
        """A local derivative, which gets a line of its own."""
        local = self._local(top, bottom)
        if local not in self.values:
            value = self.values[local] = self._readable(raw)
            steps = [(raw, rule_for(formula, bottom)), (value, "simplify")]
            self.working.aside(local, *(steps if length(raw) > length(value) + 2 else [(value, steps[0][1])]))
        return local

    def _readable(self, raw: Term) -> Term:
        """A local derivative stays a sum of simple terms, unless folding makes it much shorter."""
        short = self._shortest(raw)
        before, after = ([part.op for part in visible(term)] for term in (raw, short))
        is_joined = before.count("div") > after.count("div") > 0
        return raw if is_joined and length(raw) <= 1.5 * length(short) and "pow" not in before else short

    # From the output down, for vectors and matrices

    def _backwards(self, nodes: list[Term]) -> list[tuple[Term, str]]:
        forms, variable = self.forms, self.variable
        bound = {v.name for part in subterms(self.formula) for v in bound_by(part)}
        stops = [node for node in nodes if not bound & free_names(label_of(node))]
        back = Backward(forms, variable, lambda part: part in stops or is_variable(part, variable))
        flows: dict[Term, list[Term]] = {}
        for stop, flow in back(self.formula, ONE).items():
            flows[stop] = [flow]
        for node in reversed(stops):
            if node not in flows:
                continue
            members = self._arrived(flows.pop(node))
            mark = self._local(self.top, node)
            self.values[mark] = shaped(self._readable(members[-1][0]), node.shape)
            self.working.aside(mark, *members, (self.values[mark], "simplify"))
            for stop, flow in back(definition(node), mark).items():
                flows.setdefault(stop, []).append(flow)
        deltas = {stop: b.mul(*map(b.delta, label_of(stop).args, label_of(variable).args)) for stop in flows}
        return self._arrived([forms.tidy(b.mul(deltas[stop], f)) for stop in flows for f in flows[stop]])

    def _one_entry(self) -> list[tuple[Term, str]]:
        whole, row, column = self.variable.args
        attempt = Working(self.forms)
        try:
            gradient = _worked_out(attempt, self._local(self.top, whole))
        except Stuck:
            return self._forwards(self.top, self.formula)
        self.working.lines += attempt.lines
        return [(self.forms.entry(self.forms.tidy(gradient), row, column), "one entry of the gradient")]

    def _arrived(self, flows: list[Term]) -> list[tuple[Term, str]]:
        chain = self.forms.plus(*[self.forms.short(flow) for flow in flows])
        product = self.forms.tidy(replaced(chain, self.values.get))
        if product is chain:
            total = self.forms.plus(*flows)
            return [
                (self.forms.times(*self.forms.common(total)) if total.op == "add" else total, "differentiate")
            ]
        return [(chain, "chain rule"), (product, "substitute")]


def _without_ones(term: Term) -> Term:
    term = with_parts(term, _without_ones)
    factors = (x for arg in term.args for x in (arg.args if arg.op == "mul" else (arg,)) if x is not ONE)
    return b.mul(*factors) if term.op == "mul" else term


def rule_for(formula: Term, variable: Term) -> str:
    """The name of the first rule that differentiating the formula takes."""
    moving = [arg for arg in parts(formula) if depends(arg, variable)]
    scaled = formula.op in ("neg", "mul") or (formula.op == "div" and moving == [formula.args[0]])
    if scaled and len(moving) == 1:
        return rule_for(moving[0], variable)
    if formula.op in ("add", "sum") and moving:
        return "term by term" if len(moving) > 1 or formula.op == "sum" else rule_for(moving[0], variable)
    if formula.op in ("mul", "matmul", "div") and len(moving) > 1:
        return "quotient rule" if formula.op == "div" else "product rule"
    if formula.op == "pow" and moving == [formula.args[0]] and is_variable(moving[0], variable):
        return "power rule"
    nested = formula.op != "matmul" and any(not is_variable(arg, variable) for arg in moving)
    return "chain rule" if nested else "differentiate"
