"""Lays out results. It decides nothing."""

# The module of each `derive check --format`, which has `render(report, view) -> str`.
FORMATS = {
    "text": "derive.report.text",
    "json": "derive.report.json",
    "github": "derive.report.github",
    "sarif": "derive.report.sarif",
    "html": "derive.report.checked.html",
}
