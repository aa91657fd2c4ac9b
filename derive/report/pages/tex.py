"""A LaTeX document that needs only LaTeX's required packages. A lone LaTeX source stays as it was written."""

from __future__ import annotations

import re
from collections.abc import Iterable, Sequence
from urllib.parse import quote

from derive.derivations.steps import aligned
from derive.report.pages.content import Content
from derive.report.pages.formulas import Formula
from derive.report.pages.marks import MARK, Inset
from derive.report.pages.prose.tree import Node, Part, heading_of, walk, words
from derive.report.pages.tex_text import maths, prose
from derive.sheets.filling import Sheet
from derive.sheets.outline import derivations

_PREAMBLE = r"""\documentclass{article}
\usepackage[margin=2cm]{geometry}
\usepackage{amsmath,amssymb,graphicx,longtable}
\IfFileExists{cancel.sty}{\usepackage{cancel}}{}
\ifdefined\cancel\else
  \newcommand\cancel[1]{{\ooalign{\hfil$/$\hfil\cr$#1$\cr}}}\newcommand\cancelto[2]{\cancel{#2}^{#1}}
  \let\bcancel\cancel \let\xcancel\cancel
\fi
% A character that pdfLaTeX has no font for is shown by its code.
\ifdefined\Uchar\newcommand\glyph[1]{\Uchar"#1}\else\newcommand\glyph[1]{[U+#1]}\fi
\IfFileExists{hyperref.sty}{\usepackage[colorlinks,allcolors=blue,bookmarks=false]{hyperref}}{}
\providecommand\href[2]{#2}\providecommand\hyperlink[2]{#2}\providecommand\hypertarget[2]{#2}
% A derivation or a table that is wider than the page is scaled to fit.
\newsavebox\widebox
\newcommand\fitted[1]{\sbox\widebox{#1}%
  \ifdim\wd\widebox>\linewidth\resizebox{\linewidth}{!}{\usebox\widebox}\else\usebox\widebox\fi}
\newcommand\steps[1]{\[\fitted{$\displaystyle#1$}\]}
\newcommand\struck[1]{\sbox0{#1}\rlap{\rule[.5ex]{\wd0}{.4pt}}\usebox0}
% Unlike LaTeX's own lists, this one nests to any depth.
\makeatletter
\newenvironment{indented}{\global\@listdepth\z@\list{}{\leftmargin2em\topsep\z@\itemsep\z@}}{\endlist}
\makeatother
\newcommand\calloutrule{\rule[.5ex]{\linewidth}{.4pt}}
\newenvironment{callout}[1]{\begin{indented}\item[]\calloutrule\\*{\bfseries#1}\par\nopagebreak}
  {\par\nopagebreak\calloutrule\end{indented}}
\setcounter{MaxMatrixCols}{50}
\setlength\parindent{0pt}
\setlength\parskip{1ex}
\begin{document}
"""
_HEADINGS = {1: "section", 2: "subsection", 3: "subsubsection"}
# What stands around the text of a node.
_MARKUP = {
    "paragraph": "@\n\n",
    "title": "\\begin{center}\\LARGE\\bfseries @\\end{center}\n\n",
    "byline": "{\\centering @\\par}\n\n",
    "break": "\\leavevmode\\newline\n",
    "rule": "\\hrulefill\n\n",
    "list": "\\begin{indented}\n@\\end{indented}\n\n",
    "quote": "\\begin{indented}\\item[]\n@\\end{indented}\n\n",
    "em": r"{\itshape @}",
    "strong": r"{\bfseries @}",
    "s": r"\struck{@}",
    "sub": r"\textsubscript{@}",
    "sup": r"\textsuperscript{@}",
    "code": r"{\ttfamily @}",
    "footnote": r"\footnote{@}",
}
_LINE_WIDTH = 90  # characters; the cells of a wider table wrap
_PAGE_ROWS = 25  # a longer table may go on over pages


def render(sheets: Sequence[Sheet]) -> str:
    if len(sheets) == 1 and sheets[0].original.markup == "tex" and r"\documentclass" in sheets[0].text:
        return sheets[0].text
    writers = [_Writer(sheet, f"part-{number}") for number, sheet in enumerate(sheets, 1)]
    bodies = [writer.tex(writer.content.blocks) for writer in writers]
    return _PREAMBLE + "\\clearpage\n".join(bodies) + "\\end{document}\n"


def _target(anchor: str) -> str:
    return anchor and rf"\hypertarget{{{anchor}}}{{}}"


class _Writer:
    def __init__(self, sheet: Sheet, prefix: str) -> None:
        answered, self.holes = derivations(sheet)
        self.content = Content(answered.document, prefix, self.holes)

    def tex(self, parts: Iterable[Part], boxed: bool = False) -> str:
        """`boxed` text, as in a cell, has no room for a display."""
        return "".join(
            self._text(part, boxed) if isinstance(part, str) else self._node(part, boxed) for part in parts
        )

    def _text(self, text: str, boxed: bool) -> str:
        written = []
        for piece in MARK.split(text):
            if not isinstance(formula := self.content.items.get(piece), Formula):
                written.append(prose(piece))
            elif formula.display and not boxed:
                tag = formula.number and rf"\tag{{{prose(formula.number)}}}{_target(formula.anchor)}"
                written.append(maths(formula.text.chars, display=True, tag=tag or _target(formula.anchor)))
            else:
                written.append(maths(formula.text.chars, display=False))
        return "".join(written)

    def _node(self, node: Node, boxed: bool) -> str:
        target = _target(node.anchor)
        match node.kind:
            case "inset":
                item = self.content.items[node.name]
                assert isinstance(item, Inset)
                rows = "\n".join(
                    [r"\begin{aligned}", *aligned(self.holes[item.offset].steps), r"\end{aligned}"]
                )
                return f"\\steps{{{maths(rows, display=False)[2:-2]}}}\n\n"
            case "list" if not node.children:
                return ""
            case "table":
                return self._table(node)
            case "callout":
                title, body = self.tex(heading_of(node), True), self.tex(node.children[1:]).rstrip()
                return f"\\begin{{callout}}{{{target}{title}}}\n{body}\n\\end{{callout}}\n\n"
            case "code_block":
                lines = [self._text(line.expandtabs(4), True) for line in words([node]).split("\n")]
                code = "\\par\n".join(r"\mbox{}" + line.replace(" ", r"\ ") for line in lines)
                return f"\\par\\smallskip{{\\ttfamily\\small\\parskip0pt\\raggedright\n{code}\\par}}\n\n"
        inside = self.tex(
            node.children, boxed or node.kind in ("heading", "s", "sub", "sup", "link", "title")
        )
        match node.kind:
            case "heading":
                number = node.number and rf"{node.number}\quad "
                return f"\\{_HEADINGS.get(node.size, 'paragraph')}*{{{target}{number}{inside}}}\n\n"
            case "item":
                bullet = prose(node.number) or r"$\bullet$"
                return f"\\item[{{{bullet}}}] {target}{inside.rstrip()}\n"
            case "caption":
                name = node.number and rf"{{\bfseries {node.name} {node.number}.}} "
                return f"{{\\centering {target}{name}{inside}\\par}}\\nopagebreak\\smallskip\n\n"
            case "link":
                address = quote(node.name, safe="/:?=&#%+,;@", errors="replace").replace("~", "%7E")
                return r"\href{" + re.sub("[#%&_]", r"\\\g<0>", address) + f"}}{{{inside}}}"
            case "reference":
                return rf"\hyperlink{{{node.anchor}}}{{{inside}}}" if node.anchor else inside
            case "footnote" if boxed:
                return f" ({inside.strip()})"
        return target + _MARKUP.get(node.kind, "@").replace("@", inside)

    def _table(self, node: Node) -> str:
        rows = [[cell for cell in walk([row]) if cell.kind == "cell"] for row in node.children]
        if not rows:
            return ""
        count = max(sum(cell.size for cell in row) for row in rows)
        columns = [cell.style[:1] or "l" for cell in max(rows, key=len) for _ in range(cell.size)]
        columns += ["l"] * (count - len(columns))
        if max(len(words(row)) for row in rows) > _LINE_WIDTH:
            columns = [rf"p{{\dimexpr\linewidth/{count}-2\tabcolsep}}"] * count
        lines = ["{}" + " & ".join(map(self._cell, row)) + " \\\\\n" for row in rows]
        lines = [line.removeprefix("{}") if line.startswith(r"{}\multi") else line for line in lines]
        body = f"{{{''.join(columns)}}}\n\\hline\n{lines[0]}\\hline\n{''.join(lines[1:])}\\hline\n"
        if len(rows) > _PAGE_ROWS:
            return f"\\begin{{longtable}}{body}\\end{{longtable}}\n\n"
        return f"{{\\centering\\fitted{{\\begin{{tabular}}{body}\\end{{tabular}}}}\\par}}\\medskip\n\n"

    def _cell(self, cell: Node) -> str:
        inside = self.tex(cell.children, True).strip()
        return rf"\multicolumn{{{cell.size}}}{{c}}{{{inside}}}" if cell.size > 1 else inside
