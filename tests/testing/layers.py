"""Layers and losses as their users write them, in PyTorch and JAX: (name, formula, function, outcome)."""

import math

import jax
import jax.numpy as jnp
import torch
import torch.nn.functional as F
from torch import nn

SEQUENCE = r"$x \in \mathbb{R}^{B \times T \times d}$"
IMAGES = r"$x \in \mathbb{R}^{N \times C \times H \times W}$"

MASKED_MEAN = (
    SEQUENCE + r", and the padding mask is $m \in \{0,1\}^{B \times T}$. "
    r"$p_{bi} = \frac{\sum_t m_{bt} x_{bti}}{\max(1, \sum_t m_{bt})}$"
)


def masked_mean(x, m):
    return x.masked_fill(~m.unsqueeze(-1), 0).sum(1) / m.sum(1, keepdim=True).clamp(min=1)


def masked_mean_over_padding(x, m):
    return (x * m.unsqueeze(-1)).mean(dim=1)


SWIGLU = (
    SEQUENCE + r", $W, V \in \mathbb{R}^{d \times h}$, $\text{silu}(t) = t\,\sigma(t)$. "
    r"$y = \text{silu}(xW) \odot (xV)$"
)


def swiglu(x: torch.Tensor, W: torch.Tensor, V: torch.Tensor):
    return F.silu(x @ W) * (x @ V)


ATTENTION = (
    r"$Q \in \mathbb{R}^{B \times n \times d}$, $K \in \mathbb{R}^{B \times m \times d}$, "
    r"$V \in \mathbb{R}^{B \times m \times e}$. "
    r"$\operatorname{softmax}\left(\frac{QK^\top}{\sqrt{d}}\right)V$"
)


def cross_attention(Q, K, V):
    scores = jnp.einsum("bnd,bmd->bnm", Q, K) / math.sqrt(Q.shape[-1])
    return jax.nn.softmax(scores, axis=-1) @ V


def attention_over_queries(Q, K, V):
    return torch.softmax(Q @ K.mT / Q.shape[-1] ** 0.5, dim=1) @ V


CONV2D = (
    IMAGES + r", $w \in \mathbb{R}^{O \times C \times 2 \times 2}$, $H \ge 2$, $W \ge 2$. "
    r"$y_{noij} = \sum_{c=1}^{C} \sum_{p=1}^{2} \sum_{q=1}^{2} w_{ocpq} \, x_{n,c,i+p-1,j+q-1}$"
)

MAX_POOL = r"$x \in \mathbb{R}^{B \times C \times 2L}$. $y_{bci} = \max(x_{b,c,2i-1}, x_{b,c,2i})$"

INSTANCE_NORM = (
    IMAGES + r". $\mu_{nc} = \frac{1}{HW}\sum_{h,w} x_{nchw}$, "
    r"$v_{nc} = \frac{1}{HW}\sum_{h,w} (x_{nchw} - \mu_{nc})^2$. "
    r"$y_{nchw} = \frac{x_{nchw} - \mu_{nc}}{\sqrt{v_{nc} + 10^{-5}}}$"
)


def instance_norm(x):
    var, mean = torch.var_mean(x, dim=(2, 3), keepdim=True, correction=0)
    return (x - mean) * torch.rsqrt(var + 1e-5)


STANDARDISE = (
    SEQUENCE + r". $y = \frac{x - \mathrm{E}[x]}{\sqrt{\mathrm{Var}[x] + 10^{-5}}}$, "
    "with the mean and the variance over the last axis."
)


def standardise(x):
    return (x - jnp.mean(x, -1, keepdims=True)) / jnp.sqrt(jnp.var(x, -1, keepdims=True) + 1e-5)


def standardise_in_one_pass(x):
    mean = jnp.mean(x, -1, keepdims=True)
    return (x - mean) * jax.lax.rsqrt(jnp.mean(x * x, -1, keepdims=True) - mean**2 + 1e-5)


FOCAL = (
    r"$z \in \mathbb{R}^{N}$, $y \in \{0,1\}^N$, $p_i = \sigma(z_i)$. "
    r"$L = -\frac{1}{N}\sum_{i=1}^N \left[y_i (1-p_i)^2 \log p_i + (1-y_i) p_i^2 \log(1-p_i)\right]$"
)


def focal(z, y):
    loss = F.binary_cross_entropy_with_logits(z, y, reduction="none")
    return (loss * (1 - torch.exp(-loss)) ** 2).mean()


def focal_from_probabilities(z, y):
    p = torch.sigmoid(z)
    return -(y * (1 - p) ** 2 * p.log() + (1 - y) * p**2 * (1 - p).log()).mean()


SMOOTHED = (
    r"$z \in \mathbb{R}^{N \times K}$, $y \in \{0, \dots, K-1\}^N$, $\alpha \in [0, 1]$. "
    r"$\ell_{nk} = z_{nk} - \log \sum_{j=0}^{K-1} e^{z_{nj}}$. "
    r"$L = -\frac{1}{N}\sum_{n=1}^N \left((1-\alpha) \ell_{n,y_n} + "
    r"\frac{\alpha}{K}\sum_{k=0}^{K-1} \ell_{nk}\right)$"
)


def smoothed_over_other_classes(z, y, alpha):
    hot = jax.nn.one_hot(y, z.shape[1])
    target = hot * (1 - alpha) + (1 - hot) * alpha / max(z.shape[1] - 1, 1)
    return -jnp.mean(jnp.sum(target * jax.nn.log_softmax(z), axis=1))


TOKEN_LOSS = (
    r"$z \in \mathbb{R}^{B \times T \times V}$, $y \in \{0, \dots, V-1\}^{B \times T}$. "
    r"$L = \frac{1}{BT}\sum_{b=1}^B \sum_{t=1}^T \left(\log \sum_{v=0}^{V-1} "
    r"e^{z_{btv}} - z_{b,t,y_{bt}}\right)$"
)

EMBEDDING = (
    r"$E \in \mathbb{R}^{V \times d}$, $k \in \{0, \dots, V-1\}^{B \times T}$, and rows count from 0. "
    r"$h_{bti} = \sqrt{d} \, E_{k_{bt}, i}$"
)

TRIPLET = (
    r"$a, p, q \in \mathbb{R}^{B \times d}$. "
    r"$L = \frac{1}{B}\sum_{b=1}^B \max(0, \|a_b - p_b\|^2 - \|a_b - q_b\|^2 + 0.2)$"
)


def triplet(a, p, q):
    return jnp.mean(jax.nn.relu(jnp.sum((a - p) ** 2, 1) - jnp.sum((a - q) ** 2, 1) + 0.2))


HARD_SWISH = IMAGES + r". $y = x \cdot \frac{\min(\max(x + 3, 0), 6)}{6}$"
SOFT_CAP = SEQUENCE + r". $y = 30 \tanh(x / 30)$"
GAUSSIAN_KL = (
    r"$\mu, s \in \mathbb{R}^{B \times d}$. "
    r"$D_b = \frac{1}{2}\sum_{i=1}^d \left(\mu_{bi}^2 + e^{s_{bi}} - 1 - s_{bi}\right)$"
)
CLIPPED_POLICY = (
    r"$r \in (0, \infty)^n$, $A \in \mathbb{R}^n$. "
    r"$L = \frac{1}{n}\sum_i \min(r_i A_i, \operatorname{clip}(r_i, 0.8, 1.2) A_i)$"
)
PREFERENCE = (
    r"$u, v \in \mathbb{R}^B$, $\beta > 0$. $L = -\frac{1}{B}\sum_{i=1}^B \log \sigma(\beta (u_i - v_i))$"
)
SINUSOIDS = r"$t \in \{0, \dots, 1000\}^B$, $\omega \in (0, 1]^d$. $e_{bi} = \sin(t_b \, \omega_i)$"
DECISIONS = r"$p \in [0,1]^{B \times K}$. $\hat{y}_{bk} = \mathbb{1}[p_{bk} \ge 0.3]$"
GRAM = r"$f \in \mathbb{R}^{B \times C \times L}$. $G = \frac{1}{CL} f f^\top$"
GREEDY = SEQUENCE + r". With tokens numbered from 0, $k_{bt} = \arg\max_i x_{bti}$"
BILINEAR = (
    r"$u \in \mathbb{R}^{B \times m}$, $v \in \mathbb{R}^{B \times n}$, $A \in "
    r"\mathbb{R}^{K \times m \times n}$. "
    r"$L = \sum_{b,k} \tanh\left(\sum_{i,j} u_{bi} A_{kij} v_{bj}\right)$. $\nabla_A L$"
)


def bilinear_loss(A, u, v):
    return jnp.tanh(jnp.einsum("bi,kij,bj->bk", u, A, v)).sum()


RETURNS = (
    r"$r \in \mathbb{R}^{B \times T}$, $\gamma \in (0, 1)$. $G_{bt} = \sum_{s=t}^{T} \gamma^{s-t} r_{bs}$"
)


def returns_within_a_window(r, gamma):
    lag = torch.arange(r.shape[1]) - torch.arange(r.shape[1])[:, None]
    return r @ torch.where((lag >= 0) & (lag < 8), gamma ** lag.double(), 0).T


CASES = [
    ("masked_mean", MASKED_MEAN, masked_mean, "agrees"),
    ("masked_mean_over_padding", MASKED_MEAN, masked_mean_over_padding, "wrong"),
    ("swiglu", SWIGLU, swiglu, "agrees"),
    ("jax_cross_attention", ATTENTION, cross_attention, "agrees"),
    ("attention_over_queries", ATTENTION, attention_over_queries, "wrong"),
    ("conv2d", CONV2D, lambda x, w: F.conv2d(x, w), "agrees"),
    ("conv2d_flipped", CONV2D, lambda x, w: F.conv2d(x, w.flip(2, 3)), "wrong"),
    ("max_pool", MAX_POOL, nn.MaxPool1d(2), "agrees"),
    ("instance_norm", INSTANCE_NORM, instance_norm, "agrees"),
    ("jax_standardise", STANDARDISE, standardise, "agrees"),
    ("jax_standardise_in_one_pass", STANDARDISE, standardise_in_one_pass, "unstable"),
    ("focal", FOCAL, focal, "agrees"),
    ("focal_from_probabilities", FOCAL, focal_from_probabilities, "unstable"),
    ("smoothed", SMOOTHED, lambda z, y, alpha: F.cross_entropy(z, y, label_smoothing=alpha), "agrees"),
    ("jax_smoothed_over_other_classes", SMOOTHED, smoothed_over_other_classes, "wrong"),
    ("token_loss", TOKEN_LOSS, lambda z, y: F.cross_entropy(z.flatten(0, 1), y.flatten()), "agrees"),
    ("embedding", EMBEDDING, lambda E, k: F.embedding(k, E) * E.shape[1] ** 0.5, "agrees"),
    ("jax_triplet", TRIPLET, triplet, "agrees"),
    ("hard_swish", HARD_SWISH, nn.Hardswish(), "agrees"),
    ("jax_hard_swish_uncapped", HARD_SWISH, lambda x: x * jax.nn.relu(x + 3) / 6, "wrong"),
    ("jax_soft_cap", SOFT_CAP, jax.jit(lambda x: 30 * jnp.tanh(x / 30)), "agrees"),
    ("gaussian_kl", GAUSSIAN_KL, lambda mu, s: -0.5 * torch.sum(1 + s - mu**2 - s.exp(), dim=1), "agrees"),
    ("policy_clipped_only", CLIPPED_POLICY, lambda r, A: (r.clamp(0.8, 1.2) * A).mean(), "wrong"),
    (
        "jax_preference",
        PREFERENCE,
        lambda u, v, beta: -jnp.log(jax.nn.sigmoid(beta * (u - v))).mean(),
        "unstable",
    ),
    ("jax_sinusoids", SINUSOIDS, lambda t, omega: jnp.sin(t[:, None] * omega), "agrees"),
    ("jax_strict_decisions", DECISIONS, lambda p: (p > 0.3).astype(jnp.int32), "wrong"),
    ("gram", GRAM, lambda f: torch.bmm(f, f.transpose(1, 2)) / f[0].numel(), "agrees"),
    ("jax_greedy", GREEDY, lambda x: jnp.argmax(x, axis=-1), "agrees"),
    ("jax_bilinear_gradient", BILINEAR, jax.grad(bilinear_loss), "agrees"),
    ("returns_within_a_window", RETURNS, returns_within_a_window, "wrong"),
]
