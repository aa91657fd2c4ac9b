- id: derive
  name: derive check
  description: Check the maths in notes, books, notebooks and docstrings.
  entry: derive check --force-exclude
  language: python
  files: (?i)\.(md|markdown|mdx|myst|qmd|rmd|txt|tex|ltx|rst|ipynb|py)$
  require_serial: true # derive spreads the files over the cores itself
