"""Logistic regression, information measures and decision trees, in small NumPy code."""

from derive.models.ensembles import GradientBoosting, RandomForest
from derive.models.estimator import NotFittedError
from derive.models.information import (
    conditional_entropy,
    cross_entropy,
    entropy,
    gini,
    information_gain,
    joint_entropy,
    js_divergence,
    kl_divergence,
    mutual_information,
    self_information,
)
from derive.models.logistic import ConvergenceWarning, LogisticRegression, SeparationWarning
from derive.models.losses import log_loss, log_loss_from_logits, log_loss_gradient, log_loss_hessian
from derive.models.probability import (
    bernoulli_mle,
    logit,
    odds,
    odds_ratio,
    odds_ratio_from_coefficient,
    rule_of_ten,
    sigmoid,
)
from derive.models.selection import select_features
from derive.models.tree import DecisionTree

__all__ = [
    "ConvergenceWarning",
    "DecisionTree",
    "GradientBoosting",
    "LogisticRegression",
    "NotFittedError",
    "RandomForest",
    "SeparationWarning",
    "bernoulli_mle",
    "conditional_entropy",
    "cross_entropy",
    "entropy",
    "gini",
    "information_gain",
    "joint_entropy",
    "js_divergence",
    "kl_divergence",
    "log_loss",
    "log_loss_from_logits",
    "log_loss_gradient",
    "log_loss_hessian",
    "logit",
    "mutual_information",
    "odds",
    "odds_ratio",
    "odds_ratio_from_coefficient",
    "rule_of_ten",
    "select_features",
    "self_information",
    "sigmoid",
]
