"""Prose and maths made safe for TeX: no text from a note can run a command that is not listed here."""

from __future__ import annotations

import re
import unicodedata

# What LaTeX with amsmath and amssymb sets as maths.
_COMMANDS = frozenset(
    re.findall(
        r"\w+",
        """alpha beta gamma delta epsilon varepsilon zeta eta theta vartheta iota kappa lambda mu nu xi
        pi varpi rho varrho sigma varsigma tau upsilon phi varphi chi psi omega Gamma Delta Theta Lambda
        Xi Pi Sigma Upsilon Phi Psi Omega ell hbar imath jmath infty partial nabla prime emptyset
        varnothing forall exists neg lnot top bot frac dfrac tfrac binom dbinom tbinom sqrt over choose
        sum prod int iint oint bigcup bigcap lim limsup liminf limits nolimits arg max min sup inf det
        dim exp ln log lg sin cos tan cot sec csc sinh cosh tanh coth arcsin arccos arctan Pr gcd ker
        deg mod bmod pmod operatorname mathop left right middle big Big bigg Bigg bigl bigr Bigl Bigr
        biggl biggr Biggl Biggr langle rangle lfloor rfloor lceil rceil vert Vert lvert rvert lVert
        rVert lbrace rbrace mid parallel perp hat widehat bar overline underline tilde widetilde vec dot
        ddot check breve overbrace underbrace overset underset stackrel substack boxed mathbf mathrm
        mathit mathsf mathtt mathcal mathbb mathfrak boldsymbol pmb text textrm textbf textit texttt
        mbox rm bf it displaystyle textstyle scriptstyle cdot cdots ldots dots vdots ddots times div pm
        mp ast star circ bullet odot otimes oplus cup cap setminus wedge vee land lor dagger intercal le
        leq ge geq leqslant geqslant ne neq ll gg approx sim simeq cong equiv propto triangleq doteq in
        notin ni subset subseteq supset supseteq succ succeq prec preceq not to gets mapsto rightarrow
        leftarrow leftrightarrow Rightarrow Leftarrow Leftrightarrow longrightarrow Longrightarrow
        Longleftrightarrow implies iff uparrow downarrow quad qquad colon therefore because phantom
        backslash""",
    )
)
_ALIASES = {
    "bm": r"\boldsymbol",
    "mathscr": r"\mathcal",
    "mathbbm": r"\mathbf",
    "lt": "<",
    "gt": ">",
    "coloneqq": ":=",
    "argmax": r"\operatorname*{arg\,max}",
    "argmin": r"\operatorname*{arg\,min}",
    "R": r"\mathbb{R}",
}
_ENVIRONMENTS = {
    **{
        name: name
        for name in ("cases", "array", "matrix", "pmatrix", "bmatrix", "vmatrix", "Vmatrix", "Bmatrix")
    },
    **dict.fromkeys(("aligned", "align", "split", "eqnarray"), "aligned"),
    **dict.fromkeys(("gathered", "gather", "multline", "equation", "displaymath"), "gathered"),
}
_SIGNS = {
    "∂": "partial",
    "∇": "nabla",
    "∞": "infty",
    "≤": "le",
    "≥": "ge",
    "≠": "ne",
    "≈": "approx",
    "∈": "in",
    "×": "times",
    "·": "cdot",
    "⊙": "odot",
    "→": "to",
    "⇒": "Rightarrow",
    "∑": "sum",
    "∏": "prod",
    "∫": "int",
    "±": "pm",
    "∝": "propto",
    "ℓ": "ell",
    "⊤": "top",
    "…": "dots",
    "‖": "Vert",
    "•": "bullet",
}
_SPECIAL = {
    **{sign: "\\" + sign for sign in "#$%&_{}"},
    "\\": r"\textbackslash{}",
    "^": r"\textasciicircum{}",
    "~": r"\textasciitilde{}",
    "−": "-",
    "[": "{[}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    "–": "--",
    "—": "---",
    "‘": "`",
    "’": "'",
    "“": "``",
    "”": "''",
    "²": r"\textsuperscript{2}",
    "³": r"\textsuperscript{3}",
}
_ACCENTS = {
    "\u0300": "`",
    "\u0301": "'",
    "\u0302": "^",
    "\u0303": "~",
    "\u0304": "=",
    "\u0308": '"',
    "\u0327": "c",
}
_MATHS_TOKEN = re.compile(r"\\(begin|end)\s*\{(\w+)\*?\}|\\([A-Za-z]+)|\\.|\^\^+|.", re.DOTALL)
_UNSHOWN = re.compile(r"\\(?:label|tag\*?)\{[^{}]*\}|\\(?:nonumber|notag)\b")


def _symbol(character: str) -> str | None:
    """The maths command for a sign or a Greek letter."""
    name = unicodedata.name(character, "").replace("LAMDA", "LAMBDA").split()
    letter = name[-1].lower() if name[:1] == ["GREEK"] else ""
    command = _SIGNS.get(character, letter.title() if "CAPITAL" in name else letter)
    return f"\\{command}" if command in _COMMANDS else None


def prose(text: str) -> str:
    return "".join(map(_character, text))


def _character(character: str) -> str:
    if character in _SPECIAL:
        return _SPECIAL[character]
    if character.isascii():
        return character if character.isprintable() else " "
    if symbol := _symbol(character):
        return rf"\ensuremath{{{symbol}}}"
    letter, *marks = list(unicodedata.normalize("NFKD", character))
    if letter.isascii() and len(marks) == 1 and marks[0] in _ACCENTS:
        return f"\\{_ACCENTS[marks[0]]}{{{letter}}}"
    if letter.isascii() and all(mark.isascii() for mark in marks):
        return prose(letter + "".join(marks))
    return rf"\glyph{{{ord(character):04X}}}"


def maths(latex: str, *, display: bool) -> str:
    """An unknown command is set as its name, and a formula that would stop TeX as its text."""
    tokens = list(_MATHS_TOKEN.finditer(_UNSHOWN.sub("", latex).strip()))
    if not _is_balanced(tokens):
        return rf"\texttt{{{prose(latex)}}}"
    body = re.sub(r"\n\s*", "\n", "".join(map(_token, tokens)))
    if re.search(r"(?<!\\)&|\\\\", body) and not body.startswith(r"\begin"):
        body = rf"\begin{{aligned}}{body}\end{{aligned}}"
    return f"\\[\n{body}\n\\]" if display else rf"\({body}\)"


def _token(token: re.Match[str]) -> str:
    text, edge, environment, command = token.group(0, 1, 2, 3)
    if edge:
        return rf"\{edge}{{{_ENVIRONMENTS.get(environment, 'aligned')}}}"
    if command:
        return text if command in _COMMANDS else _ALIASES.get(command, rf"\operatorname{{{command}}}")
    if (
        text.startswith("^^")
        or text in ("#", "%", "$")
        or (len(text) == 2 and text[1] not in "\\{}|,;:! #%&_$\n")
    ):
        return rf"\text{{{prose(text)}}}"
    if text.isascii():
        return text if text.isprintable() or text == "\n" else " "
    return "-" if text == "−" else rf"\text{{{prose(text)}}}"


def _is_balanced(tokens: list[re.Match[str]]) -> bool:
    closers = {"{": "}", r"\left": r"\right"}
    waiting: list[str] = []
    for token in tokens:
        text = f"{token[1]} {token[2]}" if token[1] else token[0]
        if text in closers or token[1] == "begin":
            waiting.append(closers.get(text, f"end {token[2]}"))
        elif (text in closers.values() or token[1]) and (not waiting or waiting.pop() != text):
            return False
    return not waiting and not (tokens and tokens[-1][0] in ("^", "_", "\\"))
