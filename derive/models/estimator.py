"""What every classifier shares: scikit-learn's protocol, without depending on scikit-learn."""

import sys
from abc import ABC, abstractmethod
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from derive.models.checks import Floats, Indices, as_labels, check_choice, check_same_length, encode_labels
from derive.models.table import as_table


class NotFittedError(ValueError, AttributeError):
    """A model was used before `fit`."""


@dataclass(eq=False)
class Classifier(ABC):
    """A subclass's fields are its parameters. They are checked by `fit`, as `clone` requires."""

    @abstractmethod
    def _fit(self, table: NDArray[Any], codes: Indices) -> None:
        """Learn from each sample's position in `classes_`."""

    @abstractmethod
    def _probabilities(self, table: NDArray[Any]) -> Floats: ...

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        """Learn from X, with samples in rows, and their labels y."""
        self._fitted = False
        table = as_table(X)
        self.classes_, codes = encode_labels(y, "y")
        check_same_length(X=table, y=codes)
        if self.classes_.dtype.kind == "f" and len(self.classes_) > 2 and (self.classes_ % 1).any():
            raise ValueError("y holds continuous values, but a classifier needs class labels")
        self.n_features_in_: int = table.shape[1]
        self._column_names = _column_names(X)
        self._fit(table, codes)
        self._fitted = True
        return self

    def predict_proba(self, X: ArrayLike) -> Floats:
        """A row for each sample and a column for each of `classes_`."""
        return self._probabilities(self._fitted_table(X))

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        """The likeliest label of each sample; on a tie, the first in `classes_`."""
        likeliest: Indices = self.predict_proba(X).argmax(axis=1)
        return self.classes_[likeliest]

    def score(self, X: ArrayLike, y: ArrayLike) -> float:
        """The share of samples that are labelled correctly."""
        predicted, y = self.predict(X), as_labels(y, "y")
        check_same_length(X=predicted, y=y)
        if isinstance(predicted[0], str) != isinstance(y[0], str):
            raise ValueError("y and the labels that the model was fitted on mix text and numbers")
        return float(np.mean(predicted == y))

    def get_params(self, deep: bool = True) -> dict[str, Any]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def set_params(self, **params: Any) -> Self:
        for name in params:
            check_choice(name, f"a parameter of {type(self).__name__}", self.get_params())
        vars(self).update(params)
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return getattr(self, "_fitted", False)

    def __sklearn_tags__(self) -> Any:
        utils = sys.modules["sklearn.utils"]  # loaded already: only scikit-learn calls this
        return utils.Tags(
            estimator_type="classifier",
            target_tags=utils.TargetTags(required=True),
            classifier_tags=utils.ClassifierTags(),
        )

    def _check_fitted(self) -> None:
        if not self.__sklearn_is_fitted__():
            raise NotFittedError(f"this {type(self).__name__} is not fitted yet: call fit(X, y) first")

    def _fitted_table(self, X: ArrayLike) -> NDArray[Any]:
        self._check_fitted()
        table, names = as_table(X), _column_names(X)
        if table.shape[1] != self.n_features_in_:
            raise ValueError(
                f"X has {table.shape[1]} features, but the model was fitted on {self.n_features_in_}"
            )
        if names and self._column_names and names != self._column_names:
            raise ValueError(f"X has the columns {names}, but the model was fitted on {self._column_names}")
        return table


def _column_names(X: ArrayLike) -> list[str]:
    """The names in a data frame, or none."""
    return [name for name in getattr(X, "columns", ()) if isinstance(name, str)]
