"""The documents that are timed."""

import re

# None of these is timed. They load the modules that a first claim would otherwise pay for.
WARM_UP_PAIRS = ((r"\frac{u^2 - 49}{u + 7}", "u - 7"), (r"\ln(7 u^3) + e^{u}", r"\ln 7 + 3 \ln u - e^{u}"))
WARM_UP_TEXTS = (
    r"Let $M \in \mathbb{R}^{k \times k}$. Then $\nabla_M \mathrm{tr}(7 M) = 7 I$.",
    r"$\mathrm{Var}(7 U) = 49 \mathrm{Var}(U)$",
    r"$H(U, V) = H(V, U)$",
)

_GREEK = (
    *("alpha", "beta", "gamma", "delta", "epsilon", "zeta", "eta", "theta", "kappa", "lambda", "mu", "nu"),
    *("xi", "rho", "sigma", "tau", "phi", "chi", "psi", "omega"),
)

_SHAPES = (
    r"Let $X \in \mathbb{R}^{n \times d}$, $A, B \in \mathbb{R}^{d \times d}$, $y \in \mathbb{R}^n$ "
    r"and $w, v \in \mathbb{R}^d$. Then "
)
MATRIX_CLAIMS = [
    f"{_SHAPES}${claim}$."
    for claim in (
        r"(AB)^T = B^T A^T",
        r"(AB)^{-1} = B^{-1} A^{-1}",
        r"\mathrm{tr}(AB) = \mathrm{tr}(BA)",
        r"w^T A v = \mathrm{tr}(A v w^T)",
        r"\|Xw - y\|^2 = w^T X^T X w - 2 y^T X w + y^T y",
        r"\nabla_w \|Xw - y\|^2 = 2 X^T (Xw - y)",
        r"\nabla_w (w^T A w) = (A + A^T) w",
        r"\nabla_A \mathrm{tr}(AB) = B^T",
        r"\nabla_A \log \det A = (A^{-1})^T",
        r"\nabla_A (w^T A v) = w v^T",
        r"\nabla_X \|Xw - y\|^2 = 2 (Xw - y) w^T",
    )
]


def of_pair(left, right):
    """With what a file of pairs leaves unsaid: every variable is positive, and p and q are below 1."""
    words = re.findall(r"\\frac\{d\}\{d|\\[a-zA-Z]+|[a-zA-Z]", f"{left} {right}")
    names = sorted({word for word in words if word[1:] in _GREEK or len(word) == 1} - {"e"})
    positive = ", ".join(name for name in names if name not in ("p", "q"))
    facts = [f"${positive} > 0$"] * bool(positive) + [f"$0 < {name} < 1$" for name in "pq" if name in names]
    return (f"Let {', '.join(facts)}. Then " if facts else "") + f"${left} = {right}$."


def backpropagation(layers):
    """A network, and the gradient of its loss by the first weights."""
    lines = [r"Let $a_0 \in \mathbb{R}^n$ and $y \in \mathbb{R}^n$."]
    for k in range(1, layers + 1):
        lines.append(rf"Let $W_{{{k}}} \in \mathbb{{R}}^{{n \times n}}$.")
        lines.append(rf"$$a_{{{k}}} = \tanh(W_{{{k}}} a_{{{k - 1}}})$$")
    lines.append(rf"$$L = \frac{{1}}{{2}} \|a_{{{layers}}} - y\|^2$$")
    error = rf"(a_{{{layers}}} - y)"
    for k in range(layers, 0, -1):
        lines.append(rf"$$d_{{{k}}} = {error} \odot (1 - a_{{{k}}} \odot a_{{{k}}})$$")
        error = rf"(W_{{{k}}}^T d_{{{k}}})"
    return "\n\n".join([*lines, r"$$\frac{\partial L}{\partial W_1} = d_1 a_0^T$$"])


def notes(sections, start=2):
    """Three links in each section, and no two sections alike."""
    return "\n\n".join(
        f"## Part {k}\n\nLet $f(x) = (x + {k})^2$. Multiplying out gives\n"
        f"$$f(x) = x^2 + {2 * k} x + {k * k}$$\n"
        rf"and so $\frac{{d}}{{dx}} f(x) = 2x + {2 * k}$."
        for k in range(start, start + sections)
    )


def chained_definitions(count):
    steps = (f"Let $x_{{{i + 1}}} = x_{{{i}}} + 1$." for i in range(count))
    return "\n\n".join(["Let $x_0 = a$.", *steps, f"So $x_{{{count}}} = a + {count}$."])
