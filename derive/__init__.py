"""A linter and test kit for the maths in notes, books and code."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

__version__ = "0.1.0"

# Each name is imported on first use, so that `derive --help` and the pytest plugin start at once.
_EXPORTS = {
    "check": "derive.checker.interface",
    "check_text": "derive.checker.interface",
    "docs": "derive.report.pages.interface",
    "gradient": "derive.derivations.interface",
    "mle": "derive.derivations.interface",
    "odds_ratio": "derive.derivations.interface",
    "Derivation": "derive.derivations.derivation",
    "FormulaError": "derive.errors",
    "Report": "derive.checker.results",
    "Result": "derive.checker.results",
    "Verdict": "derive.policy.verdicts",
}


def load_ipython_extension(shell: Any) -> None:
    """`%load_ext derive` calls this."""
    shell.register_magic_function(import_module("derive.preview.jupyter").cell_magic, "cell", "derive")


if TYPE_CHECKING:
    from derive.checker.interface import check as check
    from derive.checker.interface import check_text as check_text
    from derive.checker.results import Report as Report
    from derive.checker.results import Result as Result
    from derive.derivations.derivation import Derivation as Derivation
    from derive.derivations.interface import gradient as gradient
    from derive.derivations.interface import mle as mle
    from derive.derivations.interface import odds_ratio as odds_ratio
    from derive.errors import FormulaError as FormulaError
    from derive.policy.verdicts import Verdict as Verdict
    from derive.report.pages.interface import docs as docs
else:
    __all__ = list(_EXPORTS)

    def __getattr__(name):
        if name not in _EXPORTS:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(import_module(_EXPORTS[name]), name)

    def __dir__():
        return sorted({*globals(), *_EXPORTS})
