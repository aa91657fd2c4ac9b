"""The package's HTML templates, which escape all that is not marked `safe`."""

from __future__ import annotations

from jinja2 import Environment, PackageLoader, StrictUndefined

from derive.report.pages.mathml import mathml
from derive.report.terminal import harmless
from derive.report.view import advice

_TEMPLATES = Environment(
    loader=PackageLoader("derive", ""),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.filters.update(mathml=mathml, harmless=harmless, advice=advice)


def render_template(name: str, /, **values: object) -> str:
    """`name` is a path in the package. The HTML is ASCII, and so right in any encoding."""
    return _TEMPLATES.get_template(name).render(values).encode("ascii", "xmlcharrefreplace").decode() + "\n"
