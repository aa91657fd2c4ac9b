"""Two-class logistic regression, by Newton's method or gradient descent."""

import math
import warnings
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from derive.models.checks import Floats, Indices, as_floats, check_between, check_choice, check_count
from derive.models.estimator import Classifier
from derive.models.losses import BLOCK_ROWS, mean_gradient, mean_hessian, mean_loss
from derive.models.probability import sigmoid

# Each solver's default `max_iter`. Newton's method needs under 10 steps, or about 40 on separable data.
SOLVERS = {"newton": 100, "gradient_descent": 10_000}
# A step halved this often is lost in rounding.
MAX_HALVINGS = 50
# A rise in the loss by less than this share is rounding, and no reason to halve a step.
LOSS_ROUNDING = 1e-14
# Newton's steps shrink to nothing at a true optimum, but keep adding about 1 to a separable sample's margin.
DIVERGING_MARGIN = 0.5
# The share of that gain which a sample on the separating plane may lose to rounding.
MARGIN_ROUNDING = 1e-12
# On large data, one sample in this many still leaves a hundred for each weight: enough for a first step.
THINNING = 10
LARGE_SAMPLES_PER_WEIGHT = 100 * THINNING
# That step need be no more exact than its sampling error. A sample that is slow to fit is near separable.
ROUGH_TOLERANCE = 0.01
ROUGH_STEPS = 10
# While no logit has moved further than this, the Hessian is within about 10% and is kept on large data.
MAX_LOGIT_DRIFT = 0.1
# Any typical value centres a column, so the median of this many samples will do.
CENTRE_SAMPLES = 500


class ConvergenceWarning(UserWarning):
    """The solver stopped short of the optimum."""


class SeparationWarning(ConvergenceWarning):
    """A plane separates the classes, so the unpenalised loss has no optimum."""


class Solution(NamedTuple):
    weights: Floats
    losses: list[float]
    converged: bool
    separable: bool


@dataclass(frozen=True)
class Objective:
    """The mean log loss, plus half of sum(ridge * weights^2)."""

    design: Floats
    y: Floats
    ridge: Floats

    def loss(self, weights: Floats, logits: Floats) -> float:
        return mean_loss(self.y, logits) + float((self.ridge * weights) @ weights) / 2

    def gradient(self, weights: Floats, logits: Floats) -> Floats:
        return mean_gradient(self.design, self.y, logits) + self.ridge * weights

    def hessian(self, logits: Floats) -> Floats:
        return mean_hessian(self.design, logits) + np.diag(self.ridge)

    def is_separated(self, logits: Floats, last_change: Floats) -> bool:
        """Whether every sample is on its own side, or the last step helped some and harmed none."""
        signs = 2 * self.y - 1
        gains = signs * last_change
        diverging = gains.max() > DIVERGING_MARGIN and gains.min() > -MARGIN_ROUNDING * gains.max()
        return not self.ridge.any() and bool(diverging or (signs * logits > 0).all())


def newton(objective: Objective, max_iter: int, tol: float) -> Solution:
    """Steps are halved until the loss falls. It stops after one whose Newton decrement is within `tol`."""
    weights, logits = np.zeros_like(objective.ridge), np.zeros_like(objective.y)
    losses = [objective.loss(weights, logits)]
    large = len(logits) >= LARGE_SAMPLES_PER_WEIGHT * len(weights)
    converged, separable, drift = False, False, math.inf
    while not converged and len(losses) <= max_iter:
        step = _rough_optimum(objective) if large and len(losses) == 1 else None
        if step is None:
            if not large or drift > MAX_LOGIT_DRIFT:
                hessian, drift = objective.hessian(logits), 0
            gradient = objective.gradient(weights, logits)
            step = -_solve(hessian, gradient)
            converged = bool(-gradient @ step <= tol**2)
        change = objective.design @ step
        for _ in range(MAX_HALVINGS):
            loss = objective.loss(weights + step, logits + change)
            if loss <= losses[-1] * (1 + LOSS_ROUNDING):
                break
            step, change = step / 2, change / 2
        weights, logits, drift = weights + step, logits + change, drift + np.abs(change).max()
        losses.append(loss)
        if converged or len(losses) > max_iter:
            separable = objective.is_separated(logits, change)
            # A far outlier flattens the loss long before the optimum, but its logit is still moving.
            converged &= separable or bool((np.abs(change) < DIVERGING_MARGIN + tol * np.abs(logits)).all())
    return Solution(weights, losses, converged, separable)


def _rough_optimum(objective: Objective) -> Floats | None:
    """The optimum of a thinned sample, if it has one. As a first step, it saves several over all the data."""
    sample = Objective(
        np.asfortranarray(objective.design[::THINNING]), objective.y[::THINNING], objective.ridge
    )
    solution = newton(sample, ROUGH_STEPS, ROUGH_TOLERANCE)
    return solution.weights if solution.converged and not solution.separable else None


def _solve(hessian: Floats, gradient: Floats) -> Floats:
    """Least squares on a unit diagonal, so that collinear columns share their weight."""
    scale = np.sqrt(hessian.diagonal())
    scale[scale == 0] = 1
    solution = np.linalg.lstsq(hessian / scale / scale[:, None], gradient / scale, rcond=None)[0]
    return np.asarray(solution / scale, dtype=np.float64)


def gradient_descent(
    objective: Objective, max_iter: int, tol: float, rate: float
) -> tuple[Floats, list[float], bool]:
    """The weights, the losses, and whether the gradient fell to `tol`."""
    weights, logits = np.zeros_like(objective.ridge), np.zeros_like(objective.y)
    losses = [objective.loss(weights, logits)]
    for _ in range(max_iter):
        gradient = objective.gradient(weights, logits)
        if np.abs(gradient).max() <= tol:
            return weights, losses, True
        with np.errstate(over="ignore", invalid="ignore"):
            weights = weights - rate * gradient
            logits = objective.design @ weights
            losses.append(objective.loss(weights, logits))
        if not math.isfinite(losses[-1]):
            raise ValueError("gradient descent diverged: lower learning_rate, or scale the features")
    return weights, losses, False


@dataclass(eq=False, kw_only=True)
class LogisticRegression(Classifier):
    """P(y = classes_[1]) = sigmoid(X w + b). A finite `C` adds scikit-learn's L2 penalty."""

    solver: str = "newton"
    C: float = math.inf
    fit_intercept: bool = True
    learning_rate: float = 0.1
    max_iter: int | None = None
    tol: float = 1e-6

    def decision_function(self, X: ArrayLike) -> Floats:
        """The logit of `classes_[1]` for each sample."""
        logits: Floats = as_floats(self._fitted_table(X), "X") @ self.coef_[0] + self.intercept_[0]
        return logits

    def _probabilities(self, table: NDArray[Any]) -> Floats:
        logits = self.decision_function(table)
        return sigmoid(np.column_stack([-logits, logits]))

    def _fit(self, table: NDArray[Any], codes: Indices) -> None:
        self._check_parameters()
        if len(self.classes_) != 2:
            raise ValueError(f"logistic regression needs two classes, but y has {len(self.classes_)}")
        X, y = as_floats(table, "X"), codes.astype(np.float64)
        solution = self._newton(X, y) if self.solver == "newton" else self._descend(X, y)
        self.coef_: Floats = solution.weights[None, :-1]
        self.intercept_: Floats = solution.weights[-1:]
        self.loss_curve_ = solution.losses
        self.n_iter_ = len(solution.losses) - 1
        if solution.separable:
            message = "the classes are separable, so the coefficients grow without limit: set a finite C"
            warnings.warn(message, SeparationWarning, stacklevel=3)
        elif not solution.converged:
            message = f"{self.solver} did not converge in {self.n_iter_} steps: raise max_iter or scale X"
            warnings.warn(message, ConvergenceWarning, stacklevel=3)

    def _check_parameters(self) -> None:
        check_choice(self.solver, "solver", SOLVERS)
        check_between(self.C, "C", 0, ends="(]")
        check_between(self.learning_rate, "learning_rate", 0)
        check_between(self.tol, "tol", 0, ends="[)")
        if self.max_iter is not None:
            check_count(self.max_iter, "max_iter")

    def _objective(self, X: Floats, y: Floats) -> Objective:
        """The design's last column is the intercept's, and is zero without one."""
        design = np.empty((len(X), X.shape[1] + 1), order="F")
        for start in range(0, len(X), BLOCK_ROWS):
            design[start : start + BLOCK_ROWS, :-1] = X[start : start + BLOCK_ROWS]
        design[:, -1] = bool(self.fit_intercept)
        return Objective(design, y, np.append(np.full(X.shape[1], 1 / (self.C * len(X))), 0))

    def _newton(self, X: Floats, y: Floats) -> Solution:
        """Solve on centred and scaled columns, so that their units and offsets cost no digits."""
        objective = self._objective(X, y)
        features, ridge = objective.design[:, :-1], objective.ridge[:-1]
        low, high = features.min(axis=0), features.max(axis=0)
        # Unlike a mean, a median ignores outliers and makes a constant column exactly zero.
        centre = np.median(features[:: 1 + len(X) // CENTRE_SAMPLES], axis=0) * bool(self.fit_intercept)
        scale = np.maximum(np.maximum(high - centre, centre - low), np.sqrt(ridge))
        scale[scale == 0] = 1
        features -= centre
        features /= scale
        ridge[:] = ridge / scale / scale
        steps = self.max_iter if self.max_iter and self.solver == "newton" else SOLVERS["newton"]
        solution = newton(objective, steps, self.tol)
        coef = solution.weights[:-1] / scale
        return solution._replace(weights=np.append(coef, solution.weights[-1] - centre @ coef))

    def _descend(self, X: Floats, y: Floats) -> Solution:
        steps = self.max_iter or SOLVERS[self.solver]
        descent = gradient_descent(self._objective(X, y), steps, self.tol, self.learning_rate)
        # Descent is too slow to tell separable data from a distant optimum; Newton's method can.
        return Solution(*descent, separable=math.isinf(self.C) and self._newton(X, y).separable)
