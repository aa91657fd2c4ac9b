"""Formulas as trees that share no code with `derive`: how to build, write and damage them."""

from dataclasses import dataclass


def _operator(op, reflected=False):
    return lambda a, b: node(op, b, a) if reflected else node(op, a, b)


@dataclass(frozen=True)
class Tree:
    op: str
    args: tuple = ()
    leaf: object = None

    __add__, __radd__ = _operator("add"), _operator("add", True)
    __sub__, __rsub__ = _operator("sub"), _operator("sub", True)
    __mul__, __rmul__ = _operator("mul"), _operator("mul", True)
    __truediv__, __rtruediv__ = _operator("div"), _operator("div", True)
    __pow__, __rpow__ = _operator("pow"), _operator("pow", True)
    __matmul__ = _operator("matmul")

    def __neg__(self):
        return node("neg", self)

    def __getitem__(self, indices):
        return node("at", *(indices if isinstance(indices, tuple) else (indices,)), leaf=self.leaf)

    @property
    def T(self):
        return node("transpose", self)


def tree(value):
    if isinstance(value, Tree):
        return value
    return -tree(-value) if value < 0 else Tree("number", leaf=value)


def node(op, *args, leaf=None):
    return Tree(op, tuple(map(tree, args)), leaf)


def symbols(names):
    return [Tree("symbol", leaf=name) for name in names.split()]


def functions(names):
    return [lambda *args, op=op: node(op, *args) for op in names.split()]


def parts(formula):
    yield formula
    for arg in formula.args:
        yield from parts(arg)


def substitute(formula, values):
    if formula in values:
        return tree(values[formula])
    return Tree(formula.op, tuple(substitute(arg, values) for arg in formula.args), formula.leaf)


SUM, PRODUCT, POWER, ATOM = range(4)
GREEK = ("alpha", "beta", "theta", "lambda", "mu")
# How tightly it binds, what each operand must bind like to go without brackets, LaTeX, and typed.
SPELLINGS = {
    "add": (SUM, (SUM, PRODUCT), "{} + {}", "{} + {}"),
    "sub": (SUM, (SUM, PRODUCT), "{} - {}", "{} - {}"),
    "neg": (SUM, (PRODUCT,), "-{}", "-{}"),
    "mul": (PRODUCT, (PRODUCT, POWER), r"{} \cdot {}", "{}*{}"),
    "matmul": (PRODUCT, (PRODUCT, POWER), "{} {}", None),
    "hadamard": (SUM, (POWER, POWER), r"{} \odot {}", None),
    "transpose": (POWER, (ATOM,), r"{}^\top", None),
    "inverse": (POWER, (ATOM,), "{}^{{-1}}", None),
    "factorial": (POWER, (ATOM,), "{}!", "{}!"),
    "sqrt": (POWER, (SUM,), r"\sqrt{{{}}}", "sqrt({})"),
    "exp": (POWER, (SUM,), "e^{{{}}}", "exp({})"),
    "abs": (ATOM, (SUM,), r"\left|{}\right|", "abs({})"),
    "norm2": (POWER, (SUM,), r"\lVert {} \rVert_F^2", None),
    "binomial": (ATOM, (SUM, SUM), r"\binom{{{}}}{{{}}}", None),
    "delta": (ATOM, (SUM, SUM), r"\delta_{{{}{}}}", None),
    "sum": (SUM, (SUM, SUM, SUM, PRODUCT), r"\sum_{{{}={}}}^{{{}}} {}", None),
    "prod": (SUM, (SUM, SUM, SUM, POWER), r"\prod_{{{}={}}}^{{{}}} {}", None),
    "integral": (SUM, (SUM, SUM, PRODUCT, SUM), r"\int_{{{}}}^{{{}}} {} \, d{}", None),
    "limit": (SUM, (SUM, SUM, POWER), r"\lim_{{{} \to {}}} {}", None),
    "slope": (SUM, (SUM, SUM), r"\frac{{\partial}}{{\partial {1}}}\left[{0}\right]", "d/d{1} ({0})"),
    "infinity": (ATOM, (), r"\infty", None),
    "pi": (ATOM, (), r"\pi", "pi"),
}
LATEX_NAMES = {
    "sigmoid": r"\sigma",
    "sign": r"\operatorname{sign}",
    "trace": r"\operatorname{tr}",
    "diag": r"\operatorname{diag}",
}


def write(formula, typed=False, need=SUM):
    text, binding = _spell(formula, typed)
    if binding >= need:
        return text
    return f"({text})" if typed or len(text) < 25 else rf"\left({text}\right)"


def _spell(formula, typed):
    op, args = formula.op, formula.args
    if op in ("number", "symbol", "quoted"):
        return ("\\" if formula.leaf in GREEK and not typed else "") + str(formula.leaf), ATOM
    if op == "at":
        comma = "," if any(arg.op != "symbol" for arg in args) else ""
        return f"{formula.leaf}_{{{comma.join(map(write, args))}}}", ATOM
    if op == "div" and typed:
        return f"{write(args[0], True, PRODUCT)}/{write(args[1], True, POWER)}", PRODUCT
    if op == "div":
        return rf"\frac{{{write(args[0])}}}{{{write(args[1])}}}", POWER
    if op == "pow":
        exponent = write(args[1], True, ATOM) if typed else f"{{{write(args[1])}}}"
        return f"{write(args[0], typed, ATOM)}^{exponent}", POWER
    if op not in SPELLINGS:
        name = op if typed else LATEX_NAMES.get(op, "\\" + op)
        return f"{name}({', '.join(write(arg, typed) for arg in args)})", POWER
    binding, needs, *forms = SPELLINGS[op]
    texts = [write(arg, typed, need) for arg, need in zip(args, needs, strict=True)]
    if op == "mul" and not typed and _may_stand_together(*args, texts[1]):
        return " ".join(texts), binding
    return forms[typed].format(*texts), binding


def _may_stand_together(left, right, text):
    """Without a dot, `2 3`, `2 \\frac{1}{2}` and `\\ln(x) y` could mean something else."""
    return left.op in ("number", "symbol", "at", "add", "sub") and not (
        text[0].isdigit() or text.startswith(r"\frac") or right.op == "number"
    )


SWAPS = {
    "add": "sub", "sub": "add", "mul": "div", "div": "mul", "sin": "cos", "cos": "sin", "sinh": "cosh",
    "cosh": "sinh", "tanh": "sigmoid", "sigmoid": "tanh", "max": "min", "min": "max", "ln": "sqrt",
}  # fmt: skip


def damage(formula, rng, slips=None):
    """The formula with one slip, which may or may not change its value."""
    target = rng.randrange(sum(1 for _ in parts(formula)))
    leaves = [part for part in parts(formula) if part.op in ("symbol", "at", "quoted")]
    position = iter(range(10**6))

    def rebuild(part):
        here = next(position) == target
        rebuilt = Tree(part.op, tuple(map(rebuild, part.args)), part.leaf)
        return rng.choice((slips or scalar_slips)(rebuilt, leaves) or [rebuilt]) if here else rebuilt

    return rebuild(formula)


def scalar_slips(part, leaves):
    if part.op == "number":
        return [tree(part.leaf + 1), tree(part.leaf - 1)]
    if part.op == "symbol":
        return [leaf for leaf in leaves if leaf.op == "symbol" and leaf != part] + [part + 1]
    slips = [-part, 2 * part, part**2, part + 1 / tree(1000)]
    if part.op in SWAPS:
        slips += [Tree(SWAPS[part.op], part.args)] * 3
    if part.op in SWAPS or part.op in ("neg", "abs", "pow", "exp", "sqrt"):
        slips += part.args
    if part.op in ("sub", "div", "at"):
        slips.append(Tree(part.op, part.args[::-1], part.leaf))
    return slips
