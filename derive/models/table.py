"""Tables whose columns hold numbers or categories."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from derive.models.checks import Floats, as_floats, check_count, check_present, check_shape, encode_labels

UNSEEN = -1


def as_table(X: ArrayLike) -> NDArray[Any]:
    if hasattr(X, "toarray"):
        raise ValueError("X is sparse, but the models need dense data: pass X.toarray()")
    try:
        table = np.asarray(X)
    except ValueError:
        raise ValueError("X has no regular shape: its rows differ in length") from None
    if table.dtype.kind in "US":
        table = np.asarray(X, dtype=object)  # keeps the numbers beside the text as numbers
    check_shape(table, "X, with samples in rows,", 2)
    return table


@dataclass(frozen=True)
class Encoding:
    """The code of each category, for each categorical column."""

    categories: dict[int, dict[Any, int]]

    @classmethod
    def learn(cls, table: NDArray[Any], declared: Sequence[int] | None) -> Self:
        """Columns of text are categorical, and so are the `declared` ones."""
        declared = [] if declared is None else np.atleast_1d(declared).tolist()
        for index in declared:
            if isinstance(index, bool):
                raise ValueError("categorical_features must list column indices, not a mask")
            check_count(index, "each of categorical_features", 0, table.shape[1] - 1)
        categories = {}
        for index, column in enumerate(table.T):
            if index in declared or (column.dtype == object and any(isinstance(c, str) for c in column)):
                labels = encode_labels(column, f"column {index} of X")[0].tolist()
                categories[index] = {label: code for code, label in enumerate(labels)}
        return cls(categories)

    def columns(self, table: NDArray[Any]) -> Floats:
        """The table as numbers, transposed so that each feature is contiguous."""
        columns = np.empty(table.shape[::-1])
        for index, column in enumerate(table.T):
            name = f"column {index} of X"
            if codes := self.categories.get(index):
                check_present(column, name)
                if isinstance(column[0], str) != isinstance(next(iter(codes)), str):
                    raise ValueError(f"{name} and the categories that were fitted mix text and numbers")
                columns[index] = [codes.get(cell, UNSEEN) for cell in column.tolist()]
            else:
                columns[index] = as_floats(column, name)
        return columns
