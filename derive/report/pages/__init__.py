"""Filled documents as pages."""

# Each is a module with `render(sheets) -> str`, by the suffix of its files. Filled text keeps its own suffix.
FORMATS = {"markdown": "", "html": ".html", "tex": ".tex", "json": ".json"}
