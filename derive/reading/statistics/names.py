"""A written name as plain text, which the tables of this package match by regular expressions."""

from __future__ import annotations

import re
from functools import lru_cache

from derive.terms.term import Term

_MARKUP = re.compile(r"\\math\w+|[\\{} ]")
MAX_DEPTH = 5


@lru_cache(maxsize=1 << 10)
def spelling(term: Term) -> str:
    """Such as `barx_1`, `s^2`, `RR` or `SE(lnOR)`. Empty if the term is no name."""
    if term.op == "num":
        return str(term.number)
    parts = [spelling(arg) for arg in term.args[: 1 if term.op == "log" else None]]
    if term.depth > MAX_DEPTH or not all(parts):
        return ""
    if term.op in ("sym", "call"):
        return _MARKUP.sub("", term.name.filled(*parts))
    if term.op == "pow":
        return "^".join(parts)
    if term.op in ("add", "neg"):
        return "-" + parts[0] if term.op == "neg" else "+".join(parts).replace("+-", "-")
    if term.op in ("ln", "log"):
        return f"ln{parts[0]}"
    # An abbreviation in italics is read as a product.
    return (
        "".join(parts) if term.op == "mul" and not term.name and all(a.op != "num" for a in term.args) else ""
    )
