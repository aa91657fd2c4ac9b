import re
import subprocess
import sys
from functools import partial
from pathlib import Path
from types import FunctionType

import numpy as np
import pytest
from hypothesis import Phase

from derive.testing import Disagreement, FormulaError, assert_agrees
from derive.testing.libraries import LIBRARIES
from tests.benchmarks.agreement import outcome
from tests.testing.profiles import few_examples, profile  # noqa: F401

REASON = 'needs PyTorch and JAX: pip install ".[frameworks]"'
torch, jax = (pytest.importorskip(name, reason=REASON) for name in ("torch", "jax"))
jnp, nn = jax.numpy, torch.nn

from tests.testing.layers import CASES  # noqa: E402

pytestmark = pytest.mark.usefixtures("few_examples")

X = r"$x \in R^{B \times d}$. "
SCALED = r"$x \in R^{B \times T \times d}$, $w \in R^d$. $y_{bt} = \sum_i w_i x_{bti}^2$"


@pytest.mark.parametrize(("name", "formula", "function", "label"), CASES, ids=[case[0] for case in CASES])
def test_a_function_gets_its_label(name, formula, function, label):
    with profile(max_examples=3 if label == "agrees" else 100, phases=[Phase.generate]):
        # As a whole, it is compiled once for each shape, and not once for each of its steps.
        assert outcome(jax.jit(function) if name.startswith("jax") else function, formula) == label


def test_the_examples_of_the_manual_run():
    text = (Path(__file__).parents[2] / "docs" / "testing.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", text, re.S)
    exec(example, {"torch": torch, "jax": jax, "assert_agrees": assert_agrees})


def test_numpy_code_imports_no_framework():
    script = "import sys, derive.testing as t; t.assert_agrees(abs, '$|x|$'); print(*sys.modules)"
    assert not {"torch", "jax"} & set(
        subprocess.check_output([sys.executable, "-c", script], text=True).split()
    )


def annotated(x: torch.Tensor):
    return x.var(1)


@pytest.mark.parametrize(
    ("function", "notes", "options"),
    [
        (torch.sigmoid, r"$\sigma(t)$", {}),
        (partial(torch.softmax, dim=0), X + r"$\operatorname{softmax}(x)$ along axis 0", {}),
        (nn.LeakyReLU(0.2), X + r"$\max(x, \alpha x)$", {"names": {"negative_slope": "alpha"}}),
        (nn.Linear(3, 2), r"$x \in R^{B \times n}$, $W \in R^{m \times n}$, $b \in R^m$. $xW^T + b$", {}),
        (nn.functional.elu, r"$\alpha > 0$. $\max(x, 0) + \min(0, \alpha (e^x - 1))$", {}),
        (annotated, X + r"$d \ge 2$. $v_b = \frac{1}{d-1} \sum_i (x_{bi} - \bar x_b)^2$", {}),
        (lambda x: x.size(0) * x, X + "$B x$", {"arrays": "torch"}),
        (lambda x: (x.float() / 3).double(), X + "$x/3$", {}),
        (torch.tanh, X + r"$\tanh(x)$", {"dtype": "bfloat16"}),
        (lambda x: x.half().tanh(), X + r"$\tanh(x)$", {}),
        (jax.grad(jnp.tanh), r"$\frac{d}{dx} \tanh x$", {}),
        (jax.vmap(lambda x: x @ x), X + r"$y_b = \sum_i x_{bi}^2$", {}),
    ],
)
def test_ways_to_call(function, notes, options):
    assert_agrees(function, notes, **options)


def test_a_function_that_cannot_be_called_is_no_disagreement():
    with pytest.raises(FormulaError, match="cannot be called"):
        assert_agrees(lambda x: torch.bmm(x, x), X + "$x$")


def torch_scaled(factor):
    class Scaled(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, w):
            ctx.save_for_backward(x, w)
            return x**2 @ w

        @staticmethod
        def backward(ctx, upstream):
            x, w = ctx.saved_tensors
            return factor * upstream[..., None] * x * w, torch.einsum("bt,bti->i", upstream, x**2)

    return Scaled


def jax_cube(factor):
    cube = jax.custom_vjp(lambda x: x**3)
    cube.defvjp(lambda x: (x**3, x), lambda x, upstream: (factor * upstream * x**2,))
    return cube


@pytest.mark.parametrize(("make", "factor", "notes"), [(torch_scaled, 2, SCALED), (jax_cube, 3, "$x^3$")])
def test_a_custom_backward_pass(make, factor, notes):
    assert_agrees(make(factor), notes, backward=True)
    wrong = make(-factor)
    assert_agrees(wrong, notes)
    with pytest.raises(Disagreement, match=r"(?s)gradient of .* by x .*the sign is flipped") as caught:
        assert_agrees(wrong, notes, backward=True)
    assert repeated(caught.value, Scaled=wrong, function=wrong) == caught.value.got.tolist()


@pytest.mark.parametrize(
    "function", [lambda x: torch.sum(x, 0), lambda x: jnp.sum(x, 0)], ids=["torch", "jax"]
)
def test_the_call_is_in_the_framework_and_the_hint_names_the_axes(function):
    with pytest.raises(Disagreement, match="axes 0 and 1 of x") as caught:
        assert_agrees(function, X + r"$s_b = \sum_i x_{bi}$")
    assert repeated(caught.value, function=function) == caught.value.got.tolist()
    assert sorted(caught.value.arguments["x"].shape) == [1, 2]


def repeated(error, **functions):
    call = str(error).splitlines()[1].removeprefix("  call:")
    return eval(call, {"torch": torch, "jax": jax, "jnp": jnp, **functions}).tolist()


def test_a_module_is_left_as_it_was():
    module = nn.BatchNorm1d(3)
    before = {name: value.clone() for name, value in module.state_dict().items()}
    notes = X + r"$B \ge 2$, $\gamma, \beta \in R^d$. "
    notes += r"$\gamma \odot \frac{x - E[x]}{\sqrt{\mathrm{Var}[x] + \epsilon}} + \beta$ over the batch"
    assert_agrees(module, notes, stability=False)
    assert all(torch.equal(value, before[name]) for name, value in module.state_dict().items())


def test_weights_that_start_as_ones_hide_nothing():
    class Gain(nn.Module):
        def __init__(self):
            super().__init__()
            self.weight = nn.Parameter(torch.ones(3))

        def forward(self, x):
            return x / self.weight

    assert outcome(Gain(), X + r"$w \in R^d$. $w \odot x$") == "wrong"


def test_a_small_entry_of_a_gradient_may_have_the_roundings_of_a_large_one():
    notes = r"$x \in R^2$. $x / \|x\|$"
    with profile(max_examples=50):
        assert_agrees(lambda x: x / x.square().sum().sqrt(), notes, backward=True, dtype="float32")


def test_the_layers_of_a_module_give_their_weights():
    notes = (
        X + r"$W_1 \in R^{h \times d}$, $b_1 \in R^h$, $W_2 \in R^{k \times h}$. $\tanh(x W_1^T + b_1) W_2^T$"
    )
    assert_agrees(nn.Sequential(nn.Linear(2, 3), nn.Tanh(), nn.Linear(3, 2, bias=False)), notes)


def test_compiling_in_every_call_is_noticed():
    def scanned():
        return jax.lax.scan(lambda total, x: (total + x, total), 0.0, jnp.ones(2))

    assert LIBRARIES["jax"].compiles_again(scanned)
    assert not LIBRARIES["jax"].compiles_again(jax.jit(scanned))


def test_an_exact_mask_lowers_no_precision():
    assert outcome(lambda x: 1.01 * x * (x > 0).bfloat16(), X + r"$\max(x, 0)$") == "wrong"


def test_the_gradient_by_a_number_counts_if_there_is_one():
    def scaling(by_a):
        class Scaling(torch.autograd.Function):
            @staticmethod
            def forward(ctx, x, a):
                ctx.inputs = x, a
                return a * x

            @staticmethod
            def backward(ctx, upstream):
                x, a = ctx.inputs
                return a * upstream, by_a((upstream * x).sum()) if ctx.needs_input_grad[1] else None

        return Scaling

    notes = X + r"$a \in R$. $a x$"
    assert_agrees(scaling(lambda gradient: None), notes, backward=True)
    with pytest.raises(Disagreement, match="by a"):
        assert_agrees(scaling(lambda gradient: -gradient), notes, backward=True)


@pytest.mark.parametrize("dtype", ["bfloat16", "float16"])
def test_sixteen_bits_hide_no_slip(dtype):
    notes = X + r"$d \ge 8$. $v_b = \frac{1}{d} \sum_i (x_{bi} - \bar x_b)^2$"
    options = {"dtype": dtype, "stability": False}
    assert_agrees(lambda x: torch.var(x, 1, correction=0), notes, **options)
    for wrong in (lambda x: torch.var(x, 1), lambda x: 1.04 * torch.var(x, 1, correction=0)):
        with pytest.raises(Disagreement, match="wrong"):
            assert_agrees(wrong, notes, **options)


def test_a_custom_backward_pass_answers_for_a_number_with_a_default():
    class Scaling(torch.autograd.Function):
        @staticmethod
        def forward(ctx, x, a: float = 1.0):
            ctx.inputs = x, a
            return a * x

        @staticmethod
        def backward(ctx, upstream):
            x, a = ctx.inputs
            return a * upstream, (upstream * x).mean() if ctx.needs_input_grad[1] else None

    with pytest.raises(Disagreement, match="by a"):
        assert_agrees(Scaling, X + "$a x$", backward=True)


def test_a_module_gives_the_shapes_of_its_weights():
    assert_agrees(nn.Linear(3, 2), X + "$y = xA^T + b$")


def test_threads_are_one_during_a_call_and_as_before_after_it():
    before, during = torch.get_num_threads(), set()
    assert_agrees(lambda x: during.add(torch.get_num_threads()) or x, "$x$")
    assert (during, torch.get_num_threads()) == ({1}, before)


def test_code_that_only_calls_methods_passes_on_no_guess_of_its_library():
    notes = X + r"$d \ge 2$. $\mathrm{Var}[x]$ over the last axis"
    # NumPy imports its methods on first use, through the built-ins of the caller.
    imported = {"np": np, "torch": torch, "__builtins__": __builtins__}
    variance = FunctionType((lambda x: x.var(1)).__code__, imported)
    with pytest.raises(FormulaError, match='pass arrays="numpy" or arrays="torch"'):
        assert_agrees(variance, notes, stability=False)


def test_a_built_in_function_has_the_signature_of_its_docstring():
    assert_agrees(torch.lerp, stability=False)


def test_a_stray_squeeze_shows_in_a_library_that_compiles():
    notes = r"$x \in R^{B \times T \times d}$. $y_{bt} = \sum_i x_{bti}$"
    with pytest.raises(Disagreement, match="of shape"):
        assert_agrees(lambda x: jax.numpy.squeeze(x.sum(-1)), notes)


def test_a_learnable_number_must_have_its_gradient():
    notes = r"$z \in R^n$, learnable $\tau > 0$. $z / \tau$"
    with pytest.raises(Disagreement, match="gradient of function by tau"):
        assert_agrees(lambda z, tau: z / torch.as_tensor(tau).item(), notes, backward=True, arrays="torch")


def test_a_module_must_be_ready_to_call():
    with pytest.raises(TypeError, match=r"an instance of a module: ReLU\("):
        assert_agrees(torch.nn.ReLU, X + r"$\max(x, 0)$")
    with pytest.raises(FormulaError, match="call it once first"):
        assert_agrees(torch.nn.LazyInstanceNorm1d(), X + "$x$")
