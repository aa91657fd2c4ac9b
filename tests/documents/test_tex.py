import pytest

from tests.documents.sketch import sketch


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("one\ntwo $ a $ % $b$\n\nthree 5\\%", "one two ⟨a⟩¶three 5%"),
        ("\\title{$a$}\\begin{document}b\\end{document}$c$", "b"),
        (r"\section*[s]{On $x$}\label{s} text", "§On ⟨x⟩¶text"),
        (r"\begin{itemize}[a]\item one \item[b] two\end{itemize}", "one•two"),
        (r"\begin{thm}[Name] $a$\end{thm}\begin{proof}b\end{proof}", "Theorem:  ⟨a⟩¶Proof: b"),
        (r"\newtheorem{s}{Satz}\begin{s}a\end{s}", "Satz: a"),
        (r"\emph{by}~\eqref{a}\cite[p]{b}, f\"ur {\bf all}", r"by \eqref{a}, für  all"),
        ("a\\begin{verbatim}$x$ % \\end{verbatim}b\\verb|$|", "a¶b"),
        (r"\iffalse $a$ \fi b", "b"),
        (r"\tolerance=200\parindent = 0pt\lineskiplimit=-\maxdimen a\textunderscore b", "a_b"),
        (r"\iffalse \ifx a b \else \fi $a \iff b$ \ifthenelse{}{}{} \else $c$ \fi", "⟨c⟩"),
        ("\\if0\n$a$\n\\fi $b$ \\iftrue $c$\\else $d$\\fi", "⟨b⟩⟨c⟩"),
        (r"\newif\ifold \ifold \def\f{a}\else \def\f{b}\fi $\f \ifold x\else y\fi$", "⟨b y⟩"),
        (r"\newif\ifnew \newtrue $\ifnew a\else b\fi$", "⟨a⟩"),
        (r"\iffalse $\ifft a$ \fi $b$", "⟨b⟩"),
        (r"\def\draw{\begin{tikzpicture}}$a$\begin{tikzpicture}$b$\end{tikzpicture}", "⟨a⟩"),
        (r"\newif\ifanswers $a$ \ifanswers $b$\fi", "⟨a⟩⟨b⟩"),
        (r"\newif\ifopt \DeclareOption{x}{\opttrue}\ifopt\else\def\f{a}\fi$\f$", r"x\ifopt\else\fi⟨a⟩"),
        ("$a$ \\endinput $b$\n$c$", "⟨a⟩⟨b⟩"),
        ("\\ifdefined\\loaded\\endinput\\fi\n\n$a$", "\\ifdefined\\loaded\\endinput\\fi¶⟨a⟩"),
        (r"\mintinline{tex}{$a_{1}$} \mintinline[x]{tex}|$b$| c", "c"),
        (r"\begin{dmath*}[compact]a\end{dmath*}", "⟦a⟧"),
        (r"\begin{IEEEeqnarray*}[x]{rCl}a\end{IEEEeqnarray*}", r"⟦\begin{eqnarray}a\end{eqnarray}⟧"),
        (r"\begin{empheq}[box=\fbox]{gather*}a\end{empheq}", r"⟦\begin{align}a\end{align}⟧"),
        (r"\begin{numcases}{f=}a&b\end{numcases}", r"⟦f= \begin{cases}a&b\end{cases}⟧"),
        (r"\def\ba#1\ea{\begin{align}#1\end{align}}\ba a\ea", r"⟦\begin{align}a\end{align}⟧"),
        (
            r"\newenvironment{eq}{\equation}{\endequation}\begin{eq}a\end{eq}",
            r"⟦\begin{equation}a\end{equation}⟧",
        ),
        (r"\NewEnviron{eq}{\[\BODY\]}\begin{eq}a\end{eq}", "⟦a⟧"),
        (r"\newenvironment{solution}{\par}{\par}\begin{solution}a\end{solution}", "Solution: a"),
        (r"\begin{tabular}{l|r}\hline a & b \\ $c$ & 2 \\ \hline\end{tabular}", "[a¦b][⟨c⟩¦2]"),
        (
            "\\begin{align}a &= b % c\n\\\\[2pt] &= d\\end{align}",
            r"⟦\begin{align}a &= b \\[2pt] &= d\end{align}⟧",
        ),
        (r"\ensuremath{a} \[b\] $$c$$ \begin{math}d\end{math}", "⟨a⟩⟦b⟧⟦c⟧⟨d⟩"),
        (r"\frac{a}{b} = e^{-c}", r"\frac{a}{b} = e^{-c}"),
        (
            r"\def\be{\begin{equation}}\def\ee{\end{equation}}\be a \ee",
            r"⟦\begin{equation} a \end{equation}⟧",
        ),
    ],
)
@pytest.mark.parametrize("line_end", ["\n", "\r\n"])
def test_reading(text, expected, line_end):
    assert sketch(text.replace("\n", line_end), "a.tex") == expected
