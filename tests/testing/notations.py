"""Functions with formulas in varied notations, model-labelled as agreeing, wrong or unstable."""

import math

import numpy as np
from scipy import linalg, special, stats

RIDGE = (
    r"Let $X \in R^{n \times d}$, $y \in R^n$ and $\lambda > 0$."
    r" Then $\hat\beta = (X^\top X + \lambda I)^{-1} X^\top y$."
)
INVERSE = r"$A \in \mathbb{R}^{n \times n}$. $A^{-1}$"
LOG_DET = r"$\Sigma \in \mathbb{R}^{d \times d}$ is positive definite. $\log\det\Sigma$"
GAUSSIAN = (
    r"$\mathbf{x}, \boldsymbol{\mu} \in \mathbb{R}^k$, and $\Sigma \in \mathbb{R}^{k \times k}$ is positive"
    r" definite. $$-\frac12 (\mathbf{x}-\boldsymbol{\mu})^T \Sigma^{-1} (\mathbf{x}-\boldsymbol{\mu})"
    r" - \frac12 \ln|\Sigma| - \frac{k}{2}\ln(2\pi)$$"
)
BATCH_NORM = (
    r"$x \in \mathbb{R}^m$, $\epsilon = 10^{-5}$, $\mu = \frac1m \sum_i x_i$,"
    r" $\sigma^2 = \frac1m \sum_i (x_i - \mu)^2$."
    r" $y_i = \gamma \frac{x_i - \mu}{\sqrt{\sigma^2 + \epsilon}} + \beta$"
)
ATTENTION = (
    r"$Q \in R^{n \times d}$, $K \in R^{m \times d}$, $V \in R^{m \times p}$, $S = QK^T / \sqrt{d}$,"
    r" $A_{ij} = \frac{\exp(S_{ij})}{\sum_k \exp(S_{ik})}$. $O_{ic} = \sum_j A_{ij} V_{jc}$"
)
ATTENTION_SHORT = (
    r"$Q \in R^{n \times d}$, $K \in R^{m \times d}$, $V \in R^{m \times p}$."
    r" $\mathrm{softmax}\left(\frac{QK^\top}{\sqrt{d}}\right) V$"
)
ELU = (
    r"$f(x) = \begin{cases} x & \text{if } x > 0 \\ \alpha(e^x - 1) & \text{if } x \le 0 \end{cases}$,"
    r" where $\alpha > 0$."
)
BINOMIAL = r"$n, k \in \mathbb{N}$, $k \le n$, $0 < p < 1$. $\binom{n}{k} p^k (1-p)^{n-k}$"
POISSON = r"$k \in \{0, 1, 2, \dots\}$, $\lambda > 0$. $\log \frac{\lambda^k e^{-\lambda}}{k!}$"
SAMPLE_SD = (
    r"$s = \sqrt{\frac{1}{N-1}\sum_{i=1}^N (x_i - \bar{x})^2}$, where $\bar{x} = \frac1N \sum_{i=1}^N x_i$."
)
HINGE = r"$y \in \{-1, 1\}^n$, $s \in \mathbb{R}^n$. $\frac1n \sum_i \max(0, 1 - y_i s_i)$"
JACOBIAN = (
    r"$z \in R^K$, $p_i = \frac{e^{z_i}}{\sum_k e^{z_k}}$. $J_{ij} = \frac{\partial p_i}{\partial z_j}$"
)
CROSS_ENTROPY = (
    r"$z \in \mathbb{R}^K$, and $y \in \mathbb{R}^K$ is one-hot. $-\sum_k y_k \log \mathrm{softmax}(z)_k$"
)
DISTANCES = (
    r"$X \in R^{m \times d}$, $Y \in R^{n \times d}$. $D_{ij} = \sqrt{\sum_{k=1}^d (X_{ik} - Y_{jk})^2}$"
)
POLYNOMIAL = r"$p(x) = \sum_{k=0}^{n} a_k x^k$"
LAYER = (
    r"$W \in R^{h \times d}$, $x \in R^d$, $b, t \in R^h$, $a = \mathrm{ReLU}(Wx + b)$,"
    r" $L = \tfrac12 \lVert a - t \rVert_2^2$. $\partial L / \partial W$"
)
STEP = r"$\theta, g \in R^n$, $\eta > 0$. $\theta \leftarrow \theta - \eta g$"
MAE = r"$y, \hat y \in R^n$. $\mathrm{MAE} = \frac{1}{n} \sum_{i=1}^{n} |y_i - \hat y_i|$"
TANH = "tanh(x) = (exp(x) - exp(-x)) / (exp(x) + exp(-x))"
CORRELATION = (
    r"$x, y \in R^n$, $\bar x = \frac1n\sum_i x_i$, $\bar y = \frac1n\sum_i y_i$."
    r" $r = \frac{\sum_i (x_i-\bar x)(y_i-\bar y)}{\sqrt{\sum_i (x_i-\bar x)^2 \sum_i (y_i-\bar y)^2}}$"
)
MARKOV = r"$P \in [0,1]^{n \times n}$ with $\sum_j P_{ij} = 1$, and $v \in R^n$. $u_i = \sum_j P_{ij} v_j$"


def batch_norm(x, gamma, beta):
    return gamma * (x - x.mean()) / np.sqrt(x.var() + 1e-5) + beta


def attention(Q, K, V):
    return special.softmax(Q @ K.T / math.sqrt(Q.shape[1]), axis=1) @ V


def attention_unshifted(Q, K, V):
    weights = np.exp(Q @ K.T / math.sqrt(Q.shape[1]))
    return weights / weights.sum(axis=1, keepdims=True) @ V


def gaussian(x, mu, Sigma):
    factor = np.linalg.cholesky(Sigma)
    white = linalg.solve_triangular(factor, x - mu, lower=True)
    return -white @ white / 2 - np.log(np.diag(factor)).sum() - len(x) / 2 * math.log(2 * math.pi)


def softmax_jacobian(z):
    p = special.softmax(z)
    return np.diag(p) - np.outer(p, p)


def layer_gradient(W, x, b, t):
    z = W @ x + b
    return np.outer((np.maximum(z, 0) - t) * (z >= 0), x)


def step_in_place(theta, g, lr):
    theta -= lr * g
    return theta


CASES = [
    (
        "ridge",
        RIDGE,
        lambda X, y, lam: np.linalg.solve(X.T @ X + lam * np.eye(X.shape[1]), X.T @ y),
        "agrees",
    ),
    ("ridge_no_identity", RIDGE, lambda X, y, lam: np.linalg.solve(X.T @ X + lam, X.T @ y), "wrong"),
    ("inverse", INVERSE, lambda A: np.linalg.inv(A), "agrees"),
    ("inverse_by_entry", INVERSE, lambda A: 1 / A, "wrong"),
    ("determinant", r"$A \in R^{n \times n}$. $\det(A)$", lambda A: np.linalg.det(A), "agrees"),
    (
        "log_det_gradient",
        r"$X \in R^{n \times n}$. $\nabla_X \log\det X$",
        lambda X: np.linalg.inv(X).T,
        "agrees",
    ),
    ("log_det", LOG_DET, lambda Sigma: 2 * np.log(np.diag(np.linalg.cholesky(Sigma))).sum(), "agrees"),
    ("log_det_halved", LOG_DET, lambda Sigma: np.log(np.diag(np.linalg.cholesky(Sigma))).sum(), "wrong"),
    ("gaussian", GAUSSIAN, gaussian, "agrees"),
    (
        "gaussian_via_density",
        GAUSSIAN,
        lambda x, mu, Sigma: np.log(np.exp(gaussian(x, mu, Sigma))),
        "unstable",
    ),
    ("batch_norm", BATCH_NORM, batch_norm, "agrees"),
    (
        "batch_norm_eps_outside",
        BATCH_NORM,
        lambda x, gamma, beta, eps: gamma * (x - x.mean()) / (x.std() + eps) + beta,
        "wrong",
    ),
    ("attention", ATTENTION, attention, "agrees"),
    ("attention_short", ATTENTION_SHORT, attention, "agrees"),
    ("attention_unscaled", ATTENTION, lambda Q, K, V: special.softmax(Q @ K.T, axis=1) @ V, "wrong"),
    ("attention_unshifted", ATTENTION, attention_unshifted, "unstable"),
    ("elu", ELU, lambda x, alpha=1.0: np.where(x > 0, x, alpha * np.expm1(x)), "agrees"),
    ("elu_masked", ELU, lambda x, alpha: (x > 0) * x + (x <= 0) * alpha * np.expm1(x), "unstable"),
    ("binomial", BINOMIAL, lambda k, n, p: stats.binom.pmf(k, n, p), "agrees"),
    ("binomial_swapped", BINOMIAL, lambda k, n, p: math.comb(n, k) * p ** (n - k) * (1 - p) ** k, "wrong"),
    ("poisson", POISSON, lambda k, lam: k * math.log(lam) - lam - math.lgamma(k + 1), "agrees"),
    (
        "poisson_literal",
        POISSON,
        lambda k, lam: math.log(lam**k * math.exp(-lam) / math.factorial(k)),
        "unstable",
    ),
    ("sample_sd", SAMPLE_SD, lambda x, N: math.sqrt(((x - x.mean()) ** 2).sum() / (N - 1)), "agrees"),
    ("sample_sd_biased", SAMPLE_SD, lambda x: x.std(), "wrong"),
    ("hinge", HINGE, lambda y_true, s: np.maximum(0, 1 - y_true * s).mean(), "agrees"),
    ("softmax_jacobian", JACOBIAN, softmax_jacobian, "agrees"),
    ("softmax_jacobian_diagonal", JACOBIAN, lambda z: np.diag(np.diag(softmax_jacobian(z))), "wrong"),
    ("cross_entropy", CROSS_ENTROPY, lambda z, y: special.logsumexp(z) - z[y.argmax()], "agrees"),
    ("cross_entropy_via_softmax", CROSS_ENTROPY, lambda z, y: -np.log(special.softmax(z) @ y), "unstable"),
    ("distances", DISTANCES, lambda X, Y: np.linalg.norm(X[:, None] - Y, axis=2), "agrees"),
    ("distances_transposed", DISTANCES, lambda X, Y: np.linalg.norm(X - Y[:, None], axis=2), "wrong"),
    ("polynomial", POLYNOMIAL, lambda a, x: np.polyval(a[::-1], x), "agrees"),
    ("polynomial_reversed", POLYNOMIAL, lambda a, x: np.polyval(a, x), "wrong"),
    ("layer_gradient", LAYER, layer_gradient, "agrees"),
    ("step_in_place", STEP, step_in_place, "agrees"),
    ("mae", MAE, lambda y_true, y_pred: np.abs(y_true - y_pred).mean(), "agrees"),
    ("tanh", TANH, np.tanh, "agrees"),
    ("tanh_literal", TANH, lambda x: (np.exp(x) - np.exp(-x)) / (np.exp(x) + np.exp(-x)), "unstable"),
    ("correlation", CORRELATION, lambda x, y: np.corrcoef(x, y)[0, 1], "agrees"),
    ("markov", MARKOV, lambda P, v: P @ v / P.sum(axis=1), "agrees"),
]
