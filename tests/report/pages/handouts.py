"""One handout, in each markup."""

import json

QUARTO = r"""---
title: "Sheet 4: slopes & more"
author: [A. Teacher]
---

## Slopes {#sec-slopes}

Take *care* with **signs**, see [the notes](https://example.org/a_b?c=1#d), and call `f_1`.

$$f = x^2$$ {#eq-f}

1. Use @eq-f.
2. Look at @tbl-counts.

::: {.callout-tip collapse="true" title="Hint"}
::: {.inner}
Then $\frac{df}{dx} = ?$
:::
:::

| Group | Count |
|---|--:|
| Smoker | $n_1$ |

: Counts {#tbl-counts}

```{python}
#| label: fit
print(1 < 2)
```
"""
MYST = r"""---
title: "Sheet 4: slopes & more"
---

(slopes)=
## Slopes

Take *care* with **signs**, see [the notes](https://example.org/a_b?c=1#d), and call `f_1`.

```{math}
:label: f
f = x^2
```

1. Use {eq}`f`.
2. Look at {numref}`counts`.

```{admonition} Hint
:class: dropdown
Then $\frac{df}{dx} = ?$
```

:::{table} Counts
:name: counts
| Group | Count |
|---|--:|
| Smoker | {math}`n_1` |
:::

```{code-cell} python
print(1 < 2)
```
"""
BOOKDOWN = r"""---
title: "Sheet 4: slopes & more"
date: "`r Sys.Date()`"
---

```{r setup, include=FALSE}
library(stats)
```

## Slopes {-}

Take *care* with **signs**, see [the notes](https://example.org/a_b?c=1#d), and call `f_1`.

\begin{equation}
f = x^2 (\#eq:f)
\end{equation}

1. Use \@ref(eq:f).
2. Look at Table \@ref(tab:counts).

> [!TIP] Hint
> Then $\frac{df}{dx} = ?$

Table: (\#tab:counts) Counts

| Group | Count |
|---|--:|
| Smoker | $n_1$ |

```{r}
print(1 < 2)
```
"""
LATEX = r"""\newtheorem{tip}{Hint}
\newcommand{\sheet}{Sheet 4}
\title{\sheet: slopes \& more}
\begin{document}
\maketitle
\section*{Slopes} % a comment
Take \emph{care} with {\bf signs}, see \href{https://example.org/a_b?c=1#d}{the notes}, and call \verb|f_1|.
\begin{equation}\label{eq:f} f = x^2 \end{equation}
\begin{enumerate}
\item Use \eqref{eq:f}.
\item Look at Table~\ref{tab:counts}.
\end{enumerate}
\begin{tip}
Then $\frac{df}{dx} = ?$
\end{tip}
\begin{table}[h]
\begin{tabular}{l|r} \hline
Group & Count \\ \hline
Smoker & $n_1$ \\
\end{tabular}
\caption{Counts}\label{tab:counts}
\end{table}
\begin{verbatim}
print(1 < 2)
\end{verbatim}
\end{document}
"""
RST = r"""Sheet 4: slopes & more
======================

Slopes
------

Take *care* with **signs**, see `the notes <https://example.org/a_b?c=1#d>`_, and call ``f_1``.

.. math::
   :label: f

   f = x^2

1. Use :eq:`f`.
2. Look at :numref:`counts`.

.. hint::

   Then :math:`\frac{df}{dx} = ?`

.. table:: Counts
   :name: counts

   =========== ===========
   Group       Count
   =========== ===========
   Smoker      :math:`n_1`
   =========== ===========

.. code-block:: python
   :linenos:

   print(1 < 2)
"""
_FRONT, _REST = QUARTO.partition("```{python}")[0].split("\n\n", 1)
_CELLS = [("raw", _FRONT), ("markdown", _REST), ("code", "print(1 < 2)")]
NOTEBOOK = json.dumps(
    {"cells": [{"cell_type": kind, "source": text.splitlines(True)} for kind, text in _CELLS]}, indent=1
)
HANDOUTS = {
    "a.qmd": QUARTO,
    "a.md": MYST,
    "a.Rmd": BOOKDOWN,
    "a.tex": LATEX,
    "a.rst": RST,
    "a.ipynb": NOTEBOOK,
    "windows.qmd": QUARTO.replace("\n", "\r\n"),
}
