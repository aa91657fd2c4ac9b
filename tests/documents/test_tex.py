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
