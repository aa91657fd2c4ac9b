import pytest

from derive.documents.load import read_text
from tests.documents.sketch import signs, sketch

MATHS = [
    ("so $a=b$ and\n$$c=d$$\nends", "so ⟨a=b⟩ and↵⟦c=d⟧↵ends"),
    ("with $$n$$ rows", "with ⟨n⟩ rows"),
    ("$a$$b$", "⟨a⟩⟨b⟩"),
    (r"\(x\) and \[y=1\] and \\(z\\)", "⟨x⟩ and ⟦y=1⟧ and ⟨z⟩"),
    (r"see \[12\]", "see [12]"),
    ("$$\na\n=\n+ b\n- c\n$$", "⟦a = + b - c⟧"),
    ("$$\na = b\n\n= c\n$$", "⟦a = b = c⟧"),
    ("$$ left open here\n\nand then we have $$x=1$$", "$$ left open here¶and then we have ⟦x=1⟧"),
    ("\\begin{align*}\na &= b\n\\end{align*}", r"⟦\begin{align*} a &= b \end{align*}⟧"),
    ("```math\na=b\n```", "⟦a=b⟧"),
    ("$`a=b`$ {math}`c`", "⟨a=b⟩⟨c⟩"),
    ("```{math}\n:label: one\na=b\n```", r"⟦a=b \label{one}⟧"),
    ("$$a=b$$\n:eqlabel:`one`\n\nby :eqref:`one`", r"⟦a=b \label{one}⟧¶by \eqref{one}"),
    ("$$a=b$$ {#eq-one}", r"⟦a=b \label{eq-one}⟧"),
    ("{% math %}a=b{% endmath %} {% m %}c{% em %}", "⟦a=b⟧⟨c⟩"),
    ("> $$\n> a = b\n> > c\n> $$", "⟦a = b > c⟧"),
    (r"$a \text{ if $b$}$", r"⟨a \text{ if $b$}⟩"),
    ("$$a % = b\n= 5%$$", "⟦a = 5%⟧"),
    ("$ a = b $", "⟨a = b⟩"),
    ("from $5 to $10, or $3-$4", "from $5 to $10, or $3-$4"),
    ("pay $5 for $x$", "pay $5 for ⟨x⟩"),
    ("5 $ + 3 $ = 8 $", "5 $ + 3 $ = 8 $"),
    ("$a\n\nb$", "$a¶b$"),
    (r"\frac{a}{b} = c", r"\frac{a}{b} = c"),
]
MARKUP = [
    ("---\ntitle: a = b\n---\n# One #\ntext", "§One¶text"),
    ("One\n===\ntext", "§One¶text"),
    ("y ≈ **0.25**, *so* __it__ ***is***", "y ≈ 0.25, so it is"),
    ("**2**3 = 8**", "2**3 = 8"),
    ("- a\n- b\n1. c", "a•b•c"),
    ("y = a\n  + b\n  - c\n= d", "y = a↵+ b↵- c↵= d"),
    ("- y = a\n- b", "y = a•b"),
    ("[the rule](/rules/one) ![plot](a.png) <b>is</b> 1 &lt; 2<!-- $a=b$ -->", "the rule  is 1 < 2"),
    ("x<sup>2</sup> + y<sub>10</sub>", "x^2 + y_{10}"),
    ("a | b\n--|--\n$|x|$ | 2\n\nend", "[a¦b][⟨|x|⟩¦2]¶end"),
    ("| a | b |\n|:-|-:|\n| | 2 |", "[a¦b][¦2]"),
    ("this line is\nwrapped by hand", "this line is wrapped by hand"),
    ("1 + 2 +\n3 = 6", "1 + 2 + 3 = 6"),
    ("x = 1 metre\nand y = 2", "x = 1 metre↵and y = 2"),
    ("a\n```{r}\n$x=1$\n```\nb", "a¶b"),
    ("````\n```\n$x$\n````\nb", "b"),
    ("```{prf:theorem}\n$x$\n```\n$y$", "Theorem:↵⟨x⟩¶⟨y⟩"),
    ("::: {.callout-note}\n$x$\n:::", "Note:↵⟨x⟩"),
    ("run `a = $b$` now", "run «a = $b$» now"),
    ("text\n\n    a = b", "text¶«a = b»"),
    ("a = b\n\n    = c", "a = b¶= c"),
    ("- item\n\n    a = b", "item¶a = b"),
    ("~~1 + 1 = 3~~ fixed", "fixed"),
    ("> y = a\n> + b\n>\n> - c", "y = a↵+ b¶c"),
    ("y = a\n> b\n>= c", "y = a↵> b↵>= c"),
    ("a + b\n=\nc", "a + b↵=↵c"),
    ("y = a\n---\nb", "y = a¶b"),
    ("Take:\n    * a\n    * b\n3. c", "Take:•a•b•c"),
    ("•x> 0\n•5- 3\n（1）a\n- (b) c", "x> 0•5- 3•a•c"),
    ("- a\n\n5.\n\n2020. b", "a¶5.¶2020. b"),
    ("- # One\n- > a", "§One¶a"),
    ("- # of heads = 5", "# of heads = 5"),
    ("> | a | b |\n> |--|--|\n> | 1 | 2 |\n> c", "[a¦b][1¦2]¶c"),
    ("a | P(A|B)\n--|--\n- 1 | 2\n- | -\n3 | 4", "[a¦P(A¦B)][- 1¦2][-¦-][3¦4]"),
    (">" * 2 + " >" * 200 + " a\n\n# One", "> " * 142 + "a§One"),
]
DIALECTS = [
    ("$a =$ `r x`. $b =$ `r x` $- 1$", r"⟨a =\Sexpr{x}⟩. ⟨b =⟩«r x»⟨- 1⟩"),
    ("$a = `r d$x`$ $`r d$x`$ $`r = 1`$", r"⟨a = \Sexpr{d(36)x}⟩⟨\Sexpr{d(36)x}⟩⟨r = 1⟩"),
    (r"$a \text{ if $b_{1}$}$", r"⟨a \text{ if $b_{1}$}⟩"),
    (r"$2\\,\\{a_{1}\\} \\\\ b$", r"⟨2\,\{a_{1}\} \\ b⟩"),
    (r"\\(\\frac{a}{b} \\alpha\\)", r"⟨\frac{a}{b} \alpha⟩"),
    (r"$\begin{matrix}{a}\\{b}\\|c|\end{matrix}$", r"⟨\begin{matrix}{a}\\{b}\\|c|\end{matrix}⟩"),
    (r"$a\_{1} \* b &lt; n\_max$", r"⟨a_{1} * b < n\_max⟩"),
    (
        r"$$a (\#eq:one)$$" "\n" r"by \@ref(eq:one), @eq-two",
        r"⟦a \label{eq:one}⟧↵by \eqref{eq:one}, \eqref{eq-two}",
    ),
    (" 1) ```py\n    $a$\n    ```\n\n$b$", "⟨b⟩"),
    ("- ```\n  $a$\n\n$b$", "⟨b⟩"),
    ("- a\n\n  ```{r}\nd$x = d$y\n  ```\n\n$b$", "a¶⟨b⟩"),
    ("> ```\n> $a$\n\n$b$", "⟨b⟩"),
    ("- > ```math\n  > a = b\n  > ```", "⟦a = b⟧"),
    ("a\n     ```\n     $b$\n\n     ```\n$c$", "a¶⟨c⟩"),
    ("```\n    ```\n$a$\n```\n$b$", "⟨b⟩"),
    ("<!--\n```\n-->\n$a$", "⟨a⟩"),
    ("<details>\n```\n$a$\n```\n</details>\n$b$", "⟨b⟩"),
    ("$$\na\n~~~ = b\n$$\n\n$c$", "⟦a ~~~ = b⟧¶⟨c⟩"),
    ("(a) item\n\n    a = b", "item¶a = b"),
    ("````{danger} $a$\n:class: x\n```\n$b$\n```\n$c$\n````", "Danger: ⟨a⟩¶⟨c⟩"),
    ("```{figure} a.png\n---\nwidth: 30%\n---\n$a$\n```", "⟨a⟩"),
    ("```{eval-rst}\n.. math:: a\n```", "⟦a⟧"),
    (":::{code-block} text\n$a$\n:::\n:::{math}\nb\n:::", "⟦b⟧"),
    ("::: {#thm-one}\n## Name\n$a$\n:::", "Theorem:↵Name ⟨a⟩"),
    ('!!! example\n\n    a = b\n\n    === "One"\n\n        c = d', 'Example:¶a = b¶"One"¶c = d'),
    ("> [!NOTE]\n> $a$", "Note:↵⟨a⟩"),
    ("a %% $b$ %%\n\n%%\n$c$\n\nd\n%%\n\n$e$", "a¶⟨e⟩"),
    ("7 %% 2 = 1 and n %% m = k %% m", "7 %% 2 = 1 and n %% m = k %% m"),
    ("<strike>$a$</strike> ~~(1 = 2)~~ {{< pagebreak >}}b", "b"),
    ("---\n$a$\n\n---", "⟨a⟩"),
]
UNTOUCHED = [
    "2*x*y + a * b * c",
    "w_1 + w_2 = 0.9**30 + 2**n",
    "(a+b)*(c+d)*e",
    "x^* + y^* = |a|*|b|",
    "-0.5 + 0.2 = -0.3",
    "[1-p](1-q) = a[i](b)",
    "a<b and c>d",
    "f`(x) = g`(x)",
]


@pytest.mark.parametrize(("text", "expected"), MATHS + MARKUP + DIALECTS)
@pytest.mark.parametrize("line_end", ["\n", "\r\n", "\r"])
def test_reading(text, expected, line_end):
    assert sketch(text.replace("\n", line_end)) == expected


@pytest.mark.parametrize("text", UNTOUCHED)
@pytest.mark.parametrize("name", ["a.md", "a.txt"])
def test_typed_maths_survives(text, name):
    assert sketch(text, name) == text


@pytest.mark.parametrize(
    ("text", "kinds"),
    [
        ("::: {#exm-a}\n::: {.proof}\n$a$\n:::\nb\n:::", ["example", "proof"]),
        ("````{exercise}\n```{tip} Proof\n$a$\n```\nb\n````", ["exercise", "proof"]),
        ('??? note "Example 1"\n    $a$', ["example"]),
        ("> [!lemma]- Name\n> $a$", ["lemma"]),
    ],
)
def test_directives_and_callouts_are_blocks(text, kinds):
    blocks = read_text(text + "\n\nafter").blocks
    assert [block.kind for block in blocks] == kinds
    assert len(text) <= blocks[0].span.end <= len(text + "\n\n")


@pytest.mark.parametrize(
    ("text", "items"),
    [
        ("- a\n  - b\n\n  c\n\nd", ["a\n  - b\n\n  c", "b"]),
        ("1. a\nb\n\n$$c$$\n\nd", ["a\nb\n\n$$c$$"]),
        ("> - a\n\n  b", ["a"]),
        ("10. a\n\n  b", ["a"]),
    ],
)
def test_an_item_ends_where_commonmark_ends_it_but_keeps_its_displays(text, items):
    document = read_text(text)
    assert [document.source[block.span] for block in document.blocks] == items


def test_an_inline_image_does_not_count_as_text():
    text = f"![plot](data:image/png;base64,{'AAAA' * 1_000_000}==) $a=b$"
    assert signs(read_text(text)) == [text.rindex("=")]
