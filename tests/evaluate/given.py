"""Values by name, as a point for the evaluator."""

import numpy as np

from derive.evaluate.matrices import Matrix


class Given(dict):
    """A number, a vector or a list of rows for each name. A family such as `x_{#}` is counted from 1."""

    def read(self, key, shape):
        name, indices = key
        value = np.array(self[name], dtype=object)[(*(index - 1 for index in indices), ...)]
        return Matrix(*shape, value.ravel().tolist()) if shape else value.item()
