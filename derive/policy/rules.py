"""The table that makes every verdict. `derive.policy.judge` says how its stages are read.

Each rule has a short document in which it decides some link, and a like one in which it decides none.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass
from functools import partial

from derive.engines.findings import Open
from derive.policy import (
    commuting,
    constancy,
    doubts,
    evidence,
    givens,
    indices,
    missteps,
    objections,
    restatements,
    slips,
    working,
)
from derive.policy.inquiry import Inquiry, Outcome
from derive.policy.verdicts import Verdict
from derive.reading.definitions import is_value
from derive.reading.facts import Topic
from derive.reading.stance import Stance

# A rule that applies may give its own message, or its own code too. Evidence gives the failure.
Answer = bool | str | Open | Outcome | None


@dataclass(frozen=True, eq=False)
class Rule:
    verdict: Verdict
    code: str
    why: str
    applies: Callable[[Inquiry], Answer]
    fires_on: str
    silent_on: str


_given = partial(Rule, Verdict.GIVEN)
_unknown = partial(Rule, Verdict.UNKNOWN)
_evidence = partial(Rule, Verdict.REFUTED, "")  # the failure brings its own code


def _is(stance: Stance) -> Callable[[Inquiry], bool]:
    return lambda q: stance in q.link


_MATRICES = r"Let $A, B \in R^{n \times n}$ and $x \in R^n$. "

# fmt: off
# What its form alone settles
FORM = (
    _given("case", "a case or a condition", _is(Stance.CASE),
           "If $y = 1$, then $y^2 = y$.", "Let $y = 1$."),
    _given("assumption", "a domain, a range or an assumption", _is(Stance.DECLARED),
           "Let $x > 0$.", "Hence $x^2 + 1 > 0$."),
    _given("equation-to-solve", "an equation to solve, or a condition", givens.is_demanded,
           r"$2x \overset{!}{=} 0$", "$2x = x + x$"),
    _given("update", "an update rule", givens.assigns,
           r"$w \leftarrow w - g$", "$v := w - g$"),
    _given("definition", "a definition", givens.defines_by_its_sign,
           "$v := w - g$", r"$v + w \equiv w + v$"),
    _given("definition", "a definition", givens.defines_the_unread,
           r"$S = \{1, 2, 3\}$", r"$S + T = \{1, 2, 3\}$"),
    _unknown("unsupported", "equality in distribution is not compared", lambda q: q.link.sign == "=d",
             r"$X \stackrel{d}{=} -X$", "$X + X = 2X$"),
    _given("restated", "this repeats an earlier definition", givens.only_repeats,
           "Let $s = a + b$. Again, $s = a + b$.", "Let $s = a + b$. So $s = b + a$."),
    _given("redefinition", "the name is given a new value here", givens.is_new_value,
           "Let $k = 2$. Later $k = 3$.", r"Let $k = 2 \cdot 3$. So $k = 6$."),
)
UNREAD = _unknown("", "", doubts.unread, "$(a + b = c$", "$(a + b) = c$")

_OTHER_MEANING = _unknown(
    "other-reading", "words give one of its symbols a meaning that was not read; define it by a formula",
    doubts.rests_on_a_lapsed_custom,
    r"Let $\Phi$ be any CDF. So $\Phi(0) = 0.5$.", r"Let $\Phi$ be the normal CDF. So $\Phi(0) = 0.5$.")

_HELD_CONSTANT = _unknown(
    "undefined-quantity", "words make one of its symbols depend on another; write that as a function",
    constancy.takes_as_constant,
    r"Here $p$ depends on $q$. So $\frac{d}{dq} (p q) = p$.",
    r"Here $p$ is fixed. So $\frac{d}{dq} (p q) = p$.")
_CONVOLUTION = _unknown(
    "other-reading", "its * may be a convolution, which is not compared", doubts.may_convolve,
    "We convolve. So $(f(t) * g(t))' = f'(t) * g(t) + f(t) * g'(t)$.",
    "We multiply. So $(f(t) * g(t))' = f'(t) * g(t) + f(t) * g'(t)$.")
_CROSS_PRODUCT = _unknown(
    "other-reading", "its × may be a cross product, which is not compared", doubts.may_cross_multiply,
    r"So $\vec a \times \vec a = |\vec a|^2$.", r"So $\vec a \cdot \vec a = |\vec a|^2$.")
_NUMBERED = _unknown(
    "other-reading", "its superscripts may number layers or steps; put them in brackets",
    doubts.raises_what_is_numbered,
    "Let $x^k$ be the last iterate. So $x^k x^k = x^{2k}$.", "Let $x^k$ be a power. So $x^k x^k = x^{2k}$.")
_OF_A_PROCESS = _unknown(
    "unsupported", "the differentials of a random process are not compared", doubts.differentiates_a_process,
    r"Let $y = w^2$ for a Brownian motion. So $dy = 2w \, dw$.", r"Let $y = w^2$. So $dy = 2w \, dw$.")
_RANDOM_LIMIT = _unknown(
    "unsupported", "a sum with a random number of terms is not compared", constancy.has_a_random_limit,
    r"Let $N$ be a random variable. So $E[\sum_{i=1}^N X_i] = \sum_{i=1}^N E[X_i]$.",
    r"Let $N$ be a constant. So $E[\sum_{i=1}^N X_i] = \sum_{i=1}^N E[X_i]$.")
_GUESSED_RELATION = _unknown(
    "other-reading", "it fails under a guess at how its matrices are related; say how they are",
    lambda q: any(reading.resolved.tentative for reading in q.tried),
    r"So $X^T X = -\sum_{i=1}^n x_i x_i^T$.",
    r"Let $X$ have rows $x_i^T$. So $X^T X = -\sum_{i=1}^n x_i x_i^T$.")

# Why a link that holds as we read it is still not confirmed
CAVEATS = (
    _OTHER_MEANING, _HELD_CONSTANT, _CONVOLUTION, _CROSS_PRODUCT, _NUMBERED, _OF_A_PROCESS, _RANDOM_LIMIT,
    _unknown("other-reading", "it holds only if a name is constant, and its definition makes it vary",
             lambda q: constancy.freezes_a_definition(q.link, q.holding),
             r"Let $u = x^2$. So $\int_0^1 u x \, dx = u / 2$.",
             r"Let $u = y^2$. So $\int_0^1 u x \, dx = u / 2$."),
    _unknown("nowhere-real", "it inverts a matrix that the stated sizes make singular",
             doubts.inverts_the_singular,
             r"Let $X \in R^{n \times d}$ with $d > n$. So $(X^T X)^{-1} X^T X = I$.",
             r"Let $X \in R^{n \times d}$ with $d < n$. So $(X^T X)^{-1} X^T X = I$."),
    _unknown("other-reading", "its total and its partial derivative were read alike; write the arguments out",
             constancy.mixes_derivatives,
             r"So $\frac{d}{dt} f(x, t) = \frac{\partial}{\partial t} f(x, t)$.",
             r"So $\frac{d}{dt} (2 f(x, t)) = 2 \frac{d}{dt} f(x, t)$."),
    _unknown("other-reading", "it holds only if the map is linear; declare it as a matrix if it is",
             commuting.applies_a_map,
             "Let $T$ be the Bellman operator. So $T u - T v = T (u - v)$.",
             "Let $T$ be a linear operator. So $T u - T v = T (u - v)$."),
    _unknown("other-reading", "a function on one side has the varying quantity as its subscript",
             doubts.drops_a_labelled_factor,
             r"$p(w|x) ∝ f_w(x) e^{-w} ∝ e^{-w}$", r"$p(w|x) ∝ f_a(x) e^{-w} ∝ e^{-w}$"),
    _unknown("unclear-left-side", "words stand before this sign, and may be its left side",
             doubts.bounds_words,
             r"We have $2 + 2 = 4$. The gap is $\ge 0$.", r"We have $2 + 2 = 4 \ge 0$."),
    _unknown("other-reading", "it holds only if its symbols are scalars; say what their shapes are",
             commuting.needs_scalars,
             "For square matrices, $(A+B)^2 = A^2 + 2AB + B^2$.", "For square matrices, $A + B = B + A$."),
    _unknown("other-reading", "it holds only if its symbols are scalars; say what their shapes are",
             commuting.is_written_as_matrices,
             "So $(W + BA)x = Wx + ABx$.", "So $(W + BA)x = Wx + BAx$."),
    _unknown("unsupported", "a product of matrices that are functions is compared only as one of numbers",
             commuting.multiplies_matrix_functions,
             "For matrices, $A(t) B(t) = B(t) A(t)$.", "For matrices, $A(t) + B(t) = B(t) + A(t)$."),
    _unknown("other-arithmetic", "its symbols may be complex, and only real numbers are compared",
             doubts.needs_reals,
             r"Let $z \in \mathbb{C}$. Then $|z|^2 = z^2$.", r"Let $z \in \mathbb{C}$. Then $z z = z^2$."),
    _unknown("other-arithmetic", "numbers that differ may be equal in the arithmetic that the text speaks of",
             lambda q: q.link.sign == "≠" and doubts.has_other_arithmetic(q),
             r"In $\mathbb{Z}_2$, $1 + 1 \ne 0$.", r"In $\mathbb{Z}$, $1 + 1 \ne 0$."),
    _unknown("other-arithmetic", "its digits may be in another base; say so by subscripts, and not in words",
             doubts.has_digits_of_another_base,
             "In binary, $101 + 11 = 112$.", "In decimal, $101 + 11 = 112$."),
    _unknown("out-of-scope", "it holds only if what it transposes is a number; say what its shape is",
             doubts.transposes_a_scalar,
             "Let $P = 2 e^x$.\n\n## Next\n\nSo $P^\\top = P$.", "Let $P = 2 e^x$. So $P^\\top = P$."),
    _unknown("other-reading", "it holds only at a special value, and one edit would make it hold in general",
             slips.holds_by_accident,
             "Suppose $b = 0$. Then $(a + b)^2 = a^2 - 2ab + b^2$.",
             "Suppose $b = 0$. Then $(a + b)^2 = a^2$."),
    _unknown("other-reading", "it holds only under unlikely shapes; a transpose may be missing",
             slips.fits_by_a_guess,
             r"Let $m = w \mathbf{x}$. So $2 m m^T - m m^T = m m$.",
             r"Let $m = w \mathbf{x}$. So $2 m m^T - m m^T = m m^T$."),
    _unknown("tight-bound", "as they were read, the two sides of this bound are always equal",
             doubts.is_tight_everywhere,
             r"So $q^1 + r \le q + r$.", r"So $q^2 + r \ge r$."),
    _unknown("undefined-quantity", "as it was read, a side or a term is always 0; say what depends on what",
             doubts.vanishes_unsaid,
             r"$\frac{\partial u_2}{\partial u_1} = 3 \frac{\partial u_3}{\partial u_1}$",
             r"$\frac{\partial (3 u_1^2)}{\partial u_1} = 3 \frac{\partial u_1^2}{\partial u_1}$"),
    _unknown("unit-conversion", "the numbers agree, but their units differ", doubts.units_differ,
             r"$2 \cdot 3 \text{ ms} = 6 \text{ s}$", r"$2 \cdot 3 \text{ ms} = 6 \text{ ms}$"),
    _unknown("rounding-unclear", "the number is less exact than the text says", doubts.is_looser_than_said,
             "To the nearest tenth, $200/3 = 66.6$.", "To the nearest tenth, $200/3 = 66.7$."),
    _unknown("too-few-points", "no point was found at which its equation on a function's value holds",
             doubts.never_met_a_case,
             r"So $\sum_{s=1}^t s \mathbb{1}(f(s) = k) = \sum_{s=1}^t \mathbb{1}(f(s) = k)$.",
             r"So $\sum_{s=1}^t 2 \mathbb{1}(f(s) = k) = 2 \sum_{s=1}^t \mathbb{1}(f(s) = k)$."),
    _unknown("too-few-points", "it depends on how the sequence ends, which the text does not say",
             doubts.samples_a_sequence,
             r"Let $0 < b_i < 1$. So $\lim_{t \to \infty} \prod_{i=1}^t (1 - b_i) = 0$.",
             r"Let $0 < b < 1$. So $\lim_{t \to \infty} \prod_{i=1}^t (1 - b) = 0$."),
    _unknown("sides-meet", "the sides differ in general, but may be equal somewhere", doubts.may_meet,
             r"We always have $x^2 + 2 \ne 3x$.", r"We always have $x^2 + 2 \ne x^2$."),
)

# Why it is not refuted, whatever the evidence
BARS = (
    _given("denied", "the text says that this is false", _is(Stance.DENIED),
           "It is false that $2 + 2 = 5$.", "It is plain that $2 + 2 = 5$."),
    _given("redefinition", "the name is given a new meaning here", givens.redefines_a_known_function,
           r"We define $\mathrm{sigmoid}(x) = 1/(1+e^{-2x})$.", r"So $\mathrm{sigmoid}(x) = 1/(1+e^{-2x})$."),
    _unknown("in-code", "maths in code is confirmed where it holds, and is never refuted", _is(Stance.CODE),
             "Try `1 + 1 = 3` there.", "Try `1 + 1 = 2` there."),
    _unknown("question", "the text asks whether this is true, or speaks of mistakes", _is(Stance.QUESTIONED),
             "True or false: $2 + 2 = 5$.", "True or false: $2 + 2 = 4$."),
    _unknown("other-arithmetic", "the text speaks of an arithmetic other than that of the reals",
             doubts.has_other_arithmetic,
             r"In $\mathbb{Z}_7$, $5 + 4 = 2$.", r"In $\mathbb{Z}$, $5 + 4 = 2$."),
    _OTHER_MEANING, _CONVOLUTION, _CROSS_PRODUCT, _NUMBERED, _OF_A_PROCESS, _RANDOM_LIMIT,
    _unknown("unread-condition", "words limit it to a variant or to some entries; write that as a formula",
             doubts.is_of_a_variant,
             "Let $u = 2x^2$. Without the factor, $u' = 2x$.", "Let $u = 2x^2$. So $u' = 2x$."),
    _unknown("other-reading", "the text says that it leaves sums unwritten; write them out",
             doubts.sums_by_convention,
             r"Repeated indices are summed. So $\frac{\partial}{\partial x_k} (x_i x_i) = 2 x_k$.",
             r"So $\frac{\partial}{\partial x_k} (x_k x_k) = 3 x_k$."),
    _unknown("unread-condition", "words hold a part fixed under the derivative; give it a name of its own",
             lambda q: q.link.has_derivative and bool(q.used) and Topic.FROZEN in q.remarks,
             r"Let $L = w w$. One factor is frozen. So $\frac{dL}{dw} = w$.",
             r"Let $L = w w$. So $\frac{dL}{dw} = w$."),
    _unknown("other-reading", "its letter may name something else here; say what it is",
             doubts.may_mean_another_function,
             r"The flux at the start is $\Phi(0) = 0.2$.", r"The normal law has $\Phi(0) = 0.2$."),
    _unknown("other-reading", "its superscript 2 may number a version, as a 1 does; put both in brackets",
             doubts.may_number_its_versions,
             "Take $q_r^1$. So $(q_r^2 + 1) q_r^2 = q_r^4 - q_r^2$.",
             "So $(q_r^2 + 1) q_r^2 = q_r^4 - q_r^2$."),
    _unknown("other-reading", "its d may mark a gradient in a backward pass; write the derivatives out",
             doubts.may_pass_a_gradient_back,
             r"Let $y = e^x$. So $dx = y \, dy$.", r"Let $y = e^x$. So $dy = x \, dx$."),
    _unknown("other-arithmetic", "these are the shapes of a matrix product", doubts.multiplies_shapes,
             r"So $(2 \times 3)(3 \times 4) = 2 \times 4$.", r"So $(2 \times 3)(3 \times 4) = 2 \times 5$."),
    _unknown("other-reading", "its brackets stand for an operation; name it", doubts.is_a_list_for_a_number,
             "So $(12, 18) = 6$.", "So $(12, 18) = (6, 9)$."),
    _unknown("approximation", "the text calls this an approximation", doubts.is_an_approximate_probability,
             r"Let $X \sim Bin(20, 0.1)$. The Poisson approximation gives $P(X = 0) = 0.135$.",
             r"Let $X \sim Bin(20, 0.1)$. So $P(X = 0) = 0.135$."),
    _unknown("other-arithmetic", "errors written with ± add by a rule of their own", doubts.adds_errors,
             r"$(10 \pm 3) + (20 \pm 4) = 30 \pm 5$", r"$(10 \pm 3) + 20 = 30 \pm 5$"),
    _unknown("rounding-unclear", "it may be worked out from the rounded constant; write that number instead",
             doubts.uses_a_rounded_constant,
             r"With $\pi \approx 3.1$, $9\pi = 27.90$.", r"With $\pi \approx 3.1$, $9\pi = 37.90$."),
    _unknown("up-to-a-constant", "the text says that it holds up to a constant", doubts.is_up_to_a_constant,
             "Up to a constant, $(x+1)^2 = x^2 + 2x$.", "So $(x+1)^2 = x^2 + 2x$."),
    _unknown("unknown-command", "part of it was read by a guess",
             lambda q: q.link.is_numeric and doubts.is_guessed(q),
             r"$\foo + 2 = \foo + 3 = 7$, and $2 \foo = \foo + \foo = 1$", r"$\foo + 2 = 2 + \foo$"),
    _unknown("unit-conversion", "the sides are in different units", doubts.may_convert_units,
             "2 km = 2000 m", "2 km + 1 km = 4 km"),
    _unknown("unclear-left-side", "words stand before this sign, and may be its left side",
             doubts.may_start_in_words,
             "We have $2 + 2 = 4$. The total $= 3 + 4$.", "We have $2 + 2 = 4 = 3 + 4$."),
    _unknown("other-reading", "its left side may stand for a density; write that as p(x)",
             doubts.may_name_a_density,
             r"The prior is $\tau^2 \propto 1/\tau^2$.", r"The prior is $2 + \tau^2 \propto 1/\tau^2$."),
    _unknown("no-calculation", "two plain numbers or names, with nothing worked out",
             lambda q: Stance.CUSTOMARY not in q.link and doubts.works_nothing_out(q),
             "In this code $1 = 2$ holds.", "In this code $1 + 2 = 2$ holds."),
    _unknown("range", "this may be a range, such as pages 3-5, and no subtraction", doubts.may_be_range,
             "Ages 3-5 = 20 of the children.", "Ages 5-3 = 20 of the children."),
    _unknown("other-reading", "the calculation goes on from this result, as on a calculator",
             doubts.is_running_total,
             r"$3 + 4 = 7 \times 2 = 14$", r"$3 + 4 = 8 \times 2 = 16$"),
    _unknown("follows-a-fault", "the member before it is the faulty one; the chain is right again here",
             doubts.undoes_a_fault,
             "$2 + 3 = 2 + 4 = 5$", "$2 + 3 = 2 + 4 = 7$"),
)

# Why only direct evidence can refute it
DOUBTS = (
    _unknown("other-arithmetic", "it may hold the imaginary unit, and only real numbers are compared",
             lambda q: q.link.may_be_complex,
             r"$2 \cos t = e^{jt} + e^{-jt}$", r"$2 \cos t = e^{kt} + e^{-kt}$"),
    _unknown("unread-condition",
             "it stands under a condition in words, which was not read; write it as a formula",
             doubts.has_unread_condition,
             "If the coin is fair, we get $2p(1-p) = p$.", "If $p = 1/2$, we get $2p(1-p) = p$."),
    _unknown("unread-condition",
             "the text gives a symbol a property that was not read; write it as a formula",
             lambda q: Topic.RESTRICTED in q.remarks,
             _MATRICES + "The matrices $A$ and $B$ commute. So $AB = BA$.", _MATRICES + "So $AB = BA$."),
    _unknown("unread-condition", "its opening words may name another model; write that model's formula",
             doubts.may_be_of_another_model,
             "Let $f(x) = x^2$. For the quartic, $f'(x) = 4x^3$.", "Let $f(x) = x^2$. So $f'(x) = 4x^3$."),
    _unknown("up-to-a-constant", "the text says that it holds up to a constant", doubts.carries_a_constant,
             r"So $(x+1)^2 + \text{const} = x^2 + \text{const}$.", r"So $(x+1)^2 + k = x^2 + 2x + k$."),
    _unknown("approximation", "the text calls this an approximation",
             lambda q: Stance.APPROXIMATE in q.link and not q.link.is_plain_arithmetic,
             r"To first order, $\sin x + 1 = x + 1$.", r"So $\sin x + 1 = x + 1$."),
    _unknown("unknown-command", "part of it, such as a word or an undefined command, was read by a guess",
             doubts.is_guessed,
             r"So $\foo + y = y^3$.", r"So $\foo + y = y + \foo$."),
)

# What the link itself shows
DOUBLED_SIGN = _evidence("one small edit makes it readable and true", slips.doubled_sign,
                         "$2(a + b) = 2a + + 2b$", "$2(a + b) = 2a + + 3b$")
DIRECT_EVIDENCE = (
    _evidence("it is worked arithmetic", evidence.worked_arithmetic,
              r"$6 \times 7 = 48$", r"$6 \times k = 48$"),
    _evidence("it is worked arithmetic with complex numbers", working.complex_arithmetic,
              "For complex numbers, $(2 + i)(3 - i) = 4 + 9i$.", "For the index, $(2 + i)(3 - i) = 4 + 9i$."),
    _evidence("one small edit makes it true", slips.near_miss,
              "So $(a+b)^2 = a^2 - 2ab + b^2$.", "So $(a+b)^2 = c^2 - 2ab$."),
    _evidence("one transpose makes it true", slips.lost_transpose,
              r"For vectors $u$ and $v$, $(u v^T)^T = v u$.",
              r"For vectors $u$ and $v$, $(u v^T)^T = v u^T$."),
    _evidence("one small edit makes it follow from the lines before it", missteps.slip_in_argument,
              r"We know that $u_t + 3 v_t \le w_t$. So $2 u_t + 1 \le 2 w_t + 1 - 7 v_t$.",
              r"We know that $u_t + 3 v_t \le w_t$. So $2 u_t + 1 \le 2 w_t + 1 - 6 v_t$."),
    _evidence("a sum runs over an index that its terms lack", indices.idle_index,
              r"The mean is $m = \frac1n \sum_{i=1}^n x_j$.", r"The mean is $m = \frac1n \sum_{j=1}^n x_j$."),
    _evidence("its proof ends one small edit away", slips.end_of_proof,
              "Theorem: We have $s = a^2 - 2ab + b^2$.\n\nProof: $s = (a+b)^2 = a^2 + 2ab + b^2$",
              "Theorem: We have $s = a^2 + 2ab + b^2$.\n\nProof: $s = (a+b)^2 = a^2 + 2ab + b^2$"),
)

SPELT_MISS = _evidence("one small edit makes it true for every distribution", slips.near_miss_when_spelt_out,
                       r"So $E_{a \sim \pi}[r(a) - b] = \sum_a \pi(a) r(a) + b$.",
                       r"So $E_{a \sim \pi}[r(a) - b] = \sum_a \pi(a) c(a) + b$.")

# Why a later look leaves it undecided
MOVES_WITH_A_POLICY = _unknown(
    "undefined-quantity", "it holds only if what is marked with π does not move with the policy",
    lambda q: bool(q.failing),
    r"So $\nabla_\theta \sum_a \pi(a|\theta) Q^\pi(a) = \sum_a Q^\pi(a) \nabla_\theta \pi(a|\theta)$.",
    r"So $\nabla_\theta \sum_a \pi(a|\theta) r(a) = \sum_a r(a) \nabla_\theta \pi(a|\theta)$.")
UNSURE_CUSTOM = _unknown(
    "other-reading", "the text may mean something else", lambda q: bool(q.failing),
    r"Let $X \sim Poisson(t)$. If the clock is slow, the Fisher information is $I(t) = t^3$.",
    r"Let $X \sim Poisson(t)$. The Fisher information is $I(t) = t^3$.")

# What shows that its context was understood
CONTEXT_EVIDENCE = (
    _evidence("the shapes are declared", evidence.declared_shapes,
              r"Let $A \in R^{2 \times 3}$. Put $C = A A$.", r"Let $A \in R^{2 \times 3}$. Put $C = A A^T$."),
    _evidence("it works out a number from the values at hand", evidence.worked_values,
              "Let $a = 2$ and $b = 5$. Then $a b = 37$.",
              "Let $a = 2$ and $b = 5$.\n\n# Next\n\nThen $a b = 37$."),
    _evidence("the data or the stated law fix what custom means by its name", evidence.customary_meaning,
              r"Let $X \sim Poisson(t)$. The Fisher information is $I(t) = t^3 + 5$.",
              r"Let $X \sim Poisson(t)$. The current is $I(t) = t^3 + 5$."),
    _evidence("it is a step from the equation before it", evidence.wrong_step,
              r"$2x + 3 = 11 \Rightarrow x = 7$", r"$2x + 3 = 11 \Rightarrow x + y = 7$"),
    _evidence("the members on either side of it are equal", evidence.equal_neighbours,
              "$(a+b)^2 = 7 a^3 + 5 = a^2 + 2ab + b^2$", "$(a+b)^2 = 7 a^3 + 5 = c$"),
    _evidence("the stated laws or the objective fix both sides", evidence.stated_laws,
              "Let $X$ be a random variable. Then $E[X^2] = E[X]^2$.", "We use that $E[X^2] = E[Y]^2$."),
    _evidence("the text claims it for all values", evidence.claimed_for_all,
              r"For all real $x$, $\sin x = x^3 + 5$.", r"We need $\sin x = x^3 + 5$."),
    _evidence("it spreads a function over a sum", evidence.spread_over_a_sum,
              "So $(a + b)^2 = a^2 + b^2$.", "So $(a + b)^2 = a^3 + 5 b$."),
    _evidence("it works out a derivative, integral or limit whose symbols are all defined",
              evidence.worked_calculus,
              r"So $\frac{d}{dx} \sin x = x^3 + 5$.", r"So $\frac{d}{dx} \sin x = y^3 + 5$."),
    _evidence("it passes a gradient back through a layer, which must work for any loss",
              evidence.backward_pass,
              r"Let $y = x^3 + e^x$. So $\frac{\partial L}{\partial x} = \frac{\partial L}{\partial y} x$.",
              r"Let $y = e^x$. So $\frac{\partial L}{\partial x} = \frac{\partial L}{\partial y} + x$."),
    _evidence("its matrices are the factors of a decomposition", evidence.decomposed_matrices,
              _MATRICES + "Take the SVD $A = U D V^T$. Then $A A^T = V D^2 V^T$.",
              _MATRICES + "Take any product $A = U D V^T$. Then $A A^T = V D^2 V^T$."),
    _evidence("it is meant as another form of the name's definition", restatements.wrong_restatement,
              r"Let $w = \frac{1/s}{1/s + 1/t}$. In short, $w = \frac{s}{s + t}$.",
              r"Let $w = \frac{t}{s + t}$. For the other one, $w = \frac{s}{s + t}$."),
    _evidence("both sides speak of the same symbols, and nothing ties them", evidence.same_symbols,
              r"So $2(a + b) = 2a + 2b = a b \sin a$.", r"So $2(a + b) = 2a + 2b = a c \sin a$."),
    _evidence("the words say that it only transforms the equation before it", working.announced_step,
              "We need $3x + 2y = 7 + x$. Combine like terms: $5x + 9y = 1$.",
              "We need $3x + 2y = 7 + x$. We also need $5x + 9y = 1$."),
    _evidence("one side multiplies out or factors the other", working.reworked_brackets,
              "Expanding, $(x + 2)(x + 3) = x^2 + 9x + 1$.", "Here $(x + 2)(x + 3) = x^2 + 9x + 1$."),
    _evidence("it is worked arithmetic, under either sign", working.both_signs,
              r"The roots are $\frac{8 \pm \sqrt{64 - 4 \cdot 3}}{2} = 7 \pm \sqrt{30}$",
              r"The roots are $\frac{8 \pm \sqrt{64 - 4 \cdot 3}}{2} = 4 \mp \sqrt{13}$"),
)

# What stops a refutation that has its evidence. Each gives its own message.
OBJECTIONS = (
    _unknown("", "", objections.other_reading,
             r"$\sum_{k=1}^n 2k - 1 = n^2$", r"$\sum_{k=1}^n (2k - 1) = n^3$"),
    _GUESSED_RELATION,
    _unknown("unsupported", "an equation ties the variables of the optimum, and is not imposed",
             objections.unused_constraint,
             r"Minimise subject to $x + y = 2$. Then $\arg\min_{x,y} (x^2 + y^2) = (1, 1)$.",
             r"Then $\arg\min_{x,y} (x^2 + y^2) = (1, 1)$."),
    _unknown("unread-condition", "words limit it to a special case; write that as a formula",
             objections.special_case,
             r"Let $f = k x^2$. At unit stiffness, $\frac{df}{dx} = 2x$.",
             r"Let $f = k x^2$. At unit stiffness, $\frac{df}{dx} = 3kx$."),
    _unknown("other-reading", "the sides give the same two values, in the other order; write ∓ on one",
             objections.lists_both_values,
             r"So $-(1 \pm \sqrt{2}) = -1 \pm \sqrt{2}$.", r"So $-(1 \pm \sqrt{2}) = 1 \pm \sqrt{2}$."),
    _unknown("approximation", "it holds only in the limit that the text speaks of; write ≈ or →",
             objections.holds_in_the_limit,
             r"As $n \to \infty$, $\frac{n-1}{n} s^2 = s^2$.", r"So $\frac{n-1}{n} s^2 = s^2$."),
    _unknown("unstated-domain", "", objections.unstated_domain,
             r"So $1 + 2\sqrt{x^2} - 1 = 2\sqrt{x^2} = 2x$.", r"For all real $x$, $\sqrt{x^2} = x$."),
    _unknown("unstated-property", "", objections.unstated_property,
             _MATRICES + r"Here $A$ is the curvature. Then $\nabla_x x^T A x = 2Ax$.",
             _MATRICES + r"Then $\nabla_x x^T A x = 2Ax$."),
)

# What an undecided link is, if the text supplies it
SUPPLIED = (
    _unknown("", "", doubts.unfinished_step,
             "Solve $x^2 = 3x$. The only solution is $x = 3$.", "Solve $x^2 = 3x$. So $x = 3$ or $x = 0$."),
    _given("equation-in-step", "an equation in a chain of steps; the arrow is what is checked",
           givens.is_in_step,
           r"$2x = 8 \Rightarrow x = 4$", "$2x = 8$"),
    _given("definition", "the arrow leads to a definition",
           lambda q: q.link.arrow == "⇒" and q.link.brings_in_a_name,
           r"$2x = 8 \Rightarrow y = x + 1$", r"$2x = 8 \Rightarrow x = 4$"),
    _given("definition", "a definition",
           lambda q: Stance.NAMED in q.link and doubts.may_start_in_words(q) and q.link.sign == "=",
           "We have $2 + 2 = 4$. The RMSE $= 3 + 4$.", "We have $2 + 2 = 4$. The total $= 3 + 4$."),
    _given("update", "an update rule, or an equation to solve", lambda q: q.link.is_update,
           "Each round sets $w = w - a g$.", "Each round sets $v = w - a g$."),
    _given("restated", "this repeats an earlier definition", lambda q: bool(q.link.repeats),
           "Let $s = c^3$. Now let $s = a + b$. Again, $s = a + b$.", "Let $s = c^3$. Now let $s = a + b$."),
    _given("definition", "a definition", givens.is_plain_definition,
           "$y = 2x + 1$", r"Let $X \sim N(0, 1)$. Then $E[X^2] = c$."),
    _given("redefinition", "the name is given a new meaning here", givens.is_new_meaning,
           r"Let $y = 2x$. Now let $y = \sin x$.", r"Let $y = 2x$. So $y = \sin x$."),
    _given("equation-to-solve", "an equation to solve, or a condition", givens.is_to_solve,
           "Solve $x^2 + 6 = 5x$.", "Hence $x^2 + 6 = 5x$."),
    _given("assumption", "an assumption", givens.is_assumption,
           "Assume that $a b = c^2$.", "Hence $a b = c^2$."),
    _given("value", "a value for a quantity whose inputs are not all given", givens.supplies_a_value,
           "The data have $a b = 12$.", "Hence $a b = 12$."),
    _given("definition", "a definition", givens.defines_through_a_function,
           r"The model is $\log p = a x + b$.", r"The model is $\log p = a p + b$."),
)

# Or else, why it stays open. The last always applies.
OPEN = (
    _unknown("", "", doubts.open_finding,
             r"So $\sin x \approx x + y$.", r"So $\sin x \approx x$."),
    _unknown("step-unclear",
             "it does not follow from the equation before it alone; it may rest on a fact that was not read",
             lambda q: bool(q.link.arrow),
             r"Using a lemma, $x + y = 2 \Rightarrow x y^3 = 7$.", r"$x + y = 2 \Rightarrow y = 2 - x$"),
    _GUESSED_RELATION,
    _unknown("undefined-quantity", "", doubts.undefined_quantity,
             r"$\frac{\partial L}{\partial w} = x$", r"Let $L = w x$. $\frac{\partial L}{\partial w} = x$"),
    _unknown("earlier-value",
             "it fails under a definition from another section or example, which may no longer apply",
             doubts.rests_on_a_closed_scope,
             "Let $y = x^2$.\n\n# Next\n\nSo $y + 1 = \\sin x$.",
             "Let $y = x^2$.\n\n# Next\n\nSo $y + 1 = 1 + x^2$."),
    _unknown("doubtful-value", "it fails at a value that is itself in doubt",
             lambda q: any(d.doubtful and is_value(d) for d in q.used),
             "Let $k = 2 + 2 = 5$. So $3 k = 16$.", "Let $k = 2 + 2 = 4$. So $3 k = 16$."),
    _unknown("unbound-index", "", doubts.unbound_index,
             r"So $\sum_{i=1}^n u_i^3 v_i = u_i + \sum_{i=1}^n v_i^5$.",
             r"So $\sum_{i=1}^n u_i^3 v_i = \sum_{i=1}^n u_i v_i^5$."),
    _unknown("unrelated-symbols", "", doubts.unrelated_symbols,
             "Hence $a + b = a c$.", "Hence $a + b = a b$."),
    _unknown("redefined-or-wrong",
             "it differs from the name's definition; say 'let' or 'now' if it is a new one",
             lambda q: q.link.is_variant,
             r"Let $y = 2x$. So $y = \sin x$.", r"Let $y = 2x$. Now let $y = \sin x$."),
    _unknown("not-an-identity",
             "it does not hold for all values; say what it assumes, or that it is to be solved",
             lambda q: True,
             "Hence $a + b = a b$.", "Hence $a + b = b + a$."),
)
# fmt: on

RULES = (
    *(*FORM, UNREAD, *CAVEATS, *BARS, *DOUBTS, DOUBLED_SIGN, SPELT_MISS, MOVES_WITH_A_POLICY, UNSURE_CUSTOM),
    *(*DIRECT_EVIDENCE, *CONTEXT_EVIDENCE, *OBJECTIONS, *SUPPLIED, *OPEN),
)
