"""The errors that the Python interface raises."""


class FormulaError(ValueError):
    """A formula cannot be read or worked out, or a name matches no symbol. The message says which."""
