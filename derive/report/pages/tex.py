"""A LaTeX document that needs only amsmath and amssymb. A lone LaTeX source stays as it was written."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from markdown_it.token import Token

from derive.derivations.steps import aligned
from derive.documents.model import Maths
from derive.report.pages.content import MARK, Content, Item
from derive.report.pages.tex_text import maths, prose
from derive.sheets.filling import Sheet

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,amssymb,graphicx}
\IfFileExists{cancel.sty}{\usepackage{cancel}}{}
\ifdefined\cancel\else
  \newcommand\cancel[1]{{\ooalign{\hfil$/$\hfil\cr$#1$\cr}}}\newcommand\cancelto[2]{\cancel{#2}^{#1}}
  \let\bcancel\cancel \let\xcancel\cancel
\fi
% A character that pdfLaTeX has no font for is shown by its code.
\ifdefined\Uchar\newcommand\glyph[1]{\Uchar"#1}\else\newcommand\glyph[1]{[U+#1]}\fi
% A derivation that is wider than the page is scaled to fit.
\newsavebox\stepsbox
\newcommand\steps[1]{\sbox\stepsbox{$\displaystyle#1$}%
  \[\ifdim\wd\stepsbox>\linewidth\resizebox{\linewidth}{!}{\usebox\stepsbox}\else\usebox\stepsbox\fi\]}
\setcounter{MaxMatrixCols}{50}
\setlength\parindent{0pt}
\setlength\parskip{1ex}
\begin{document}
"""
_HEADINGS = {"h1": "section", "h2": "subsection", "h3": "subsubsection"}
_MARKUP = {
    "paragraph_close": "\n\n",
    "heading_close": "}\n\n",
    "softbreak": "\n",
    "hardbreak": "\\par\n",
    "bullet_list_open": "\\begin{itemize}\n",
    "bullet_list_close": "\\end{itemize}\n\n",
    "ordered_list_open": "\\begin{enumerate}\n",
    "ordered_list_close": "\\end{enumerate}\n\n",
    "blockquote_open": "\\begin{quote}\n",
    "blockquote_close": "\\end{quote}\n\n",
    "list_item_open": "\\item ",
    "em_open": r"{\itshape ",
    "em_close": "}",
    "strong_open": r"{\bfseries ",
    "strong_close": "}",
    "table_close": "\\end{tabular}\n\n",
    "tr_close": " \\\\\n",
    "thead_close": "\\hline\n",
    "hr": "\\hrulefill\n\n",
}


def render(sheets: Sequence[Sheet]) -> str:
    if len(sheets) == 1 and sheets[0].original.markup == "tex" and r"\documentclass" in sheets[0].text:
        return sheets[0].text
    contents = [Content(sheet) for sheet in sheets]
    bodies = ["".join(_written(content.tokens(), content.items)) for content in contents]
    return _PREAMBLE + "\\clearpage\n".join(bodies) + "\\end{document}\n"


def _written(tokens: Sequence[Token], items: list[Item]) -> Iterator[str]:
    for place, token in enumerate(tokens):
        if token.type == "inline":
            yield from _written(token.children or [], items)
        elif token.type in ("text", "image"):
            pieces = MARK.split(token.content)
            yield from (_item(items[int(piece)]) if k % 2 else prose(piece) for k, piece in enumerate(pieces))
        elif token.type in ("code_inline", "code_block", "fence"):
            lines = [prose(MARK.sub("", line)).replace(" ", r"\ ") for line in token.content.splitlines()]
            yield r"{\ttfamily " + "\\par\n".join(lines) + "}" + "\n\n" * token.block
        elif token.type == "heading_open":
            yield rf"\{_HEADINGS.get(token.tag, 'paragraph')}*{{"
        elif token.type == "table_open":
            first_row = next(k for k in range(place, len(tokens)) if tokens[k].type == "tr_close")
            count = sum(cell.type == "th_open" for cell in tokens[place:first_row])
            yield "\\begin{tabular}{" + "l" * count + "}\n"
        elif token.type in ("th_open", "td_open"):
            yield "" if tokens[place - 1].type == "tr_open" else " & "
        else:
            yield _MARKUP.get(token.type, "")


def _item(item: Item) -> str:
    if isinstance(item, Maths):
        return maths(item.text.chars, display=item.display)
    rows = "\n".join([r"\begin{aligned}", *aligned(item.hole.steps), r"\end{aligned}"])
    return rf"\steps{{{maths(rows, display=False)[2:-2]}}}"
