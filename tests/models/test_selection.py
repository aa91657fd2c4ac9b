import numpy as np

from derive.models import select_features


def test_beta_trades_relevance_against_redundancy():
    rng = np.random.default_rng(0)
    noise, weak, strong = rng.normal(size=(3, 3000))
    X, y = np.c_[noise, weak, strong, 2 * strong], 2 * strong + weak > 0
    assert select_features(X, y, 4, beta=0) == [2, 3, 1, 0]
    assert select_features(X, y, 2, beta=1) == [2, 1]


def test_text_columns_and_rare_values_count():
    X = [["same", 1.0 + max(0, i - 50), "ab"[i < 20]] for i in range(70)]
    assert select_features(X, [i < 20 for i in range(70)], 3, 0) == [2, 1, 0]
