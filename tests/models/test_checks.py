import math

import pytest
from scipy import sparse

from derive import models

X, Y = [[0.0], [1.0], [2.0], [3.0]], [0, 1, 0, 1]


@pytest.mark.parametrize(
    ("function", "arguments", "cause"),
    [
        (models.sigmoid, [math.nan], "z contains NaN"),
        (models.sigmoid, ["1"], "text"),
        (models.odds, [1.5], "between 0 and 1"),
        (models.odds_ratio, [[0.1, 0.2], [[0.1], [0.2]]], "shape"),
        (models.odds_ratio, [0, 0], "undefined"),
        (models.bernoulli_mle, [[0, 2]], "0 and 1"),
        (models.bernoulli_mle, [[]], "empty"),
        (models.bernoulli_mle, [5, 4], "successes must be"),
        (models.rule_of_ten, [3, 0], "rate"),
        (models.log_loss, [Y, [0.5]], "shape"),
        (models.log_loss, [[0, 1, 2], [0.5] * 3], "two labels"),
        (models.log_loss, [[0, 1], [[0.5, 0.6]] * 2], "sum to 1.1"),
        (models.log_loss_gradient, [X, Y, [1, 2]], "one weight"),
        (models.entropy, [[0.5, 0.4]], "sum to 0.9"),
        (models.entropy, [[-0.5, 1.5]], "negative"),
        (models.entropy, [[1], 1], "base"),
        (models.kl_divergence, [[1], [0.5, 0.5]], "shape"),
        (models.mutual_information, [[0.5, 0.5]], "2-dimensional"),
        (models.information_gain, [["a", math.nan], [0, 1]], "NaN"),
        (models.select_features, [X, Y, 2], "k must be"),
        (models.DecisionTree().fit, [X, [0, 1]], "samples"),
        (models.DecisionTree().fit, [[[1], [1, 2]], [0, 1]], "differ in length"),
        (models.DecisionTree().fit, [[["a"], [None]], [0, 1]], "missing"),
        (models.DecisionTree().fit, [[["?"], [1.5]], [0, 1]], "text and numbers"),
        (models.DecisionTree().fit, [[[1], [math.nan]], [0, 1]], "column 0 of X contains NaN"),
        (models.DecisionTree().fit, [X, [0.1, 0.2, 0.3, 0.4]], "continuous"),
        (models.DecisionTree(criterion="best").fit, [X, Y], "criterion must be one of"),
        (models.DecisionTree(max_depth=-1).fit, [X, Y], "max_depth"),
        (models.DecisionTree().predict, [X], "not fitted"),
        (models.DecisionTree().fit, [sparse.csr_array(X), Y], "sparse"),
        (models.RandomForest(max_features=2).fit, [X, Y], "max_features"),
        (models.GradientBoosting(learning_rate=0).fit, [X, Y], "learning_rate"),
        (models.LogisticRegression().fit, [X, [0, 1, 2, 0]], "two classes"),
        (models.LogisticRegression().fit, [Y, Y], "2-dimensional"),
    ],
)
def test_bad_input_names_its_cause(function, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        function(*arguments)
