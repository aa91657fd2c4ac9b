"""The half of the lexer that reads TeX's commands and braces, and drops what only dresses a formula."""

from __future__ import annotations

import re
from dataclasses import dataclass
from functools import cached_property

from derive.documents.scanning import closing_braces
from derive.notation import vocabulary as words
from derive.notation.lexer import Lexer
from derive.notation.overlays import hidden_overlays
from derive.notation.quantities import unit_powers
from derive.notation.signs import settle_roles
from derive.notation.tokens import ENDS_OPERAND, JOINING, SPACED, Token, make_opaque
from derive.source import Text

_ARGUMENT = re.compile(r"\s*(\\[A-Za-z]+|\\.|\S)", re.DOTALL)
_SCRIPT = re.compile(r"\s*(?:\\limits\s*)?[_^]")
_ROW_OPTION = re.compile(r"\*?(?:\[-?[0-9.]+\s*[a-z]{2}\])?")
_PLACEMENT = re.compile(r"\[[tbclr]\](?:\[[^\[\]]{1,40}\])?")
_OPTION = re.compile(r"\s*\[(?:[^\[\]]|\[[^\[\]]{0,99}\]){0,200}\]")
_OVERLAY = re.compile(r"<[-+.,|0-9a-z:@ ]{1,20}>")  # of a slide
_DIMENSION = re.compile(r"\s*[-+]?\s*[0-9.]{0,9}\s*(?:mu|pt|em|ex|cm|mm|in|\\[a-z]+)")
_BRACED = re.compile(r"\s*\{")
_STAR_AND_OPTION = re.compile(rf"\*?(?:{_OPTION.pattern})?(?=\{{)")
_ENDS_STATEMENT = re.compile(r"[\s.,;]*(?:$|\\\\|\\(?:label|tag|end|nonumber|notag)\b)")
_SPANS_SIDES = re.compile(
    r"\s*(?:[=<>]|\\(?:approx|[lg]eq?)\b)|(?:(?!\\begin|\\substack).)*?(?:&|\\\\)", re.DOTALL
)
_HAS_SIGN = re.compile(r"[=<>]|\\(?:approx|[lg]eq?)\b")
_DRESSING = re.compile(r"\\(?:mathrel|mathop|mathbin|displaystyle)\b|\\[,;:! ]|[{}~\s]")
_QUANTITY_BRACKET = re.compile(r"\s*[(\[|]")
_UNIT_MARKUP = re.compile(r"[\\{}\s.~]")
_TEXT_SPACE = re.compile(r"\\[ ,;:!]|~|\\q?quad\b")
_TEXT_MARKUP = re.compile(
    r"\\(?:text[a-z]{0,6}|emph|mathrm|rm|it|bf|sf|boldmath|tiny|small|[a-z]+size)\b|[{}]|\\(?=[_%&#])"
)
_WORDLIKE = re.compile(r"\s*(?:[^\W\d_](?:\w|\\_|[ .'~]|-(?=\w\w)|\\[ ,;])*)")
_MATHS_DELIMITER = re.compile(r"(?<!\\)\\([()])")
_OVERPRINTED_ONE = re.compile(r"1(?:\\!){2,3}1(?![0-9])")
_NUMERIC = re.compile(r"(?:[-+=0-9.,;:()\[\]/*<>|\s]|\\%)+")
_TYPED_CONDITION = re.compile(r"\s*(?:if|for|when) (?=[^\\]*[<>=≤≥][^\\]*$)")
_MAXIMUM = re.compile(r"(?:\s|\\[,;!: ])*\\?(?:operatorname\*?|mathrm|text)?\{?(max|min)(?![a-z])")
_LEFT_TRANSPOSE = re.compile(
    r"\{\s*\}\s*\^\s*(?:\{\s*(?:\\mathrm\s*)?(t|T|\\top)\s*(?:\\!)?\}|(t|T|\\top))(?:\\!|\s)*"
    r"(?=[A-Za-z(]|\\(?:left|math|bold|bm|vec))"
)
_BASE_FIRST = (r"\stackon", r"\stackunder")
_STACKED_SIGN = re.compile(r"\s*\\(?:overset|underset|stackrel)\{.*\}\s*\{([^{}]*)\}\s*", re.DOTALL)
_RESTYLED_SIGN = {
    "def": ":=",
    "!": "!=",
    r"\Delta": ":=",
    r"\triangle": ":=",
    "def.": ":=",
    r"\vartriangle": ":=",
    "?": "=?",
    **dict.fromkeys(("d", "D", "d.", "dist", "dist.", "law", r"\mathcalD", r"\mathcalL"), "=d"),
}
_ARGUMENT_COUNTS = {"frac": 2, "binom": 2, "underset": 2, "dv": 2, "pdv": 3}
_TAKES_ARGUMENT = frozenset({"^", "_", "command", "accent", "font"})
_SI_NUMBER = re.compile(r"\s*([-+]?)\s*((?:[0-9][0-9 ]*(?:[.,][0-9]+)?|\.[0-9]+)(?:[eE][-+]?[0-9]+)?)\s*")
_SI_SIGNS = {"percent": "%", "%": "%", "degree": "degrees"}
_SI_QUANTITY = re.compile(r"\\(?:SI|qty)\{[^{}]*\}\{([^{}]*)\}(?=\s*([-+/]|\\times|\\cdot|\\div)?)")
_BRACKETED_POWER = re.compile(r"\[(-?[0-9]{1,2}|[kmn](?=\]\())\](?=\s*[({A-Za-z]|\\(?!right|cdot|times))")
_MATRIX_BODY = re.compile(r"\*?\s*(?:\((?:[^()]|\([^()]*+\))*+\)|\[(?:[^\[\]]|\[[^\[\]]*+\])*+\]|\|[^|]*+\|)")
_INNER_BRACKETS = re.compile(r"\([^()]*\)|\{[^{}]*\}")
_TALL_SLASH = re.compile(r"\s*/\s*\\right\s*\.")
_QUAD_TEXT = (r"\qq", r"\qqtext")
_MAX_ARGUMENTS = 9  # as in TeX
_ANGLES = {"<": "⟨", ">": "⟩"}
_NEGATED = {"=": "≠", "∈": "∉"}
# How far to look back for the `\right.` that a `\left.` takes up again.
_ROW_BREAK_TOKENS = 12
# Each argument that is read as text is copied, so this bounds the cost of nested ones.
_MAX_TEXT = 2000


def tokenise(text: Text, *, typed: bool, decimal_comma: bool) -> list[Token]:
    tokens = _TexLexer(text, typed=typed, decimal_comma=decimal_comma).run()
    return settle_roles([token for token in tokens if token.kind])


@dataclass(slots=True)
class _Group:
    opener: Token
    index: int
    arguments_left: int  # of the command that takes this group, itself included


class _TexLexer(Lexer):
    """A token that turns out to mean nothing has its kind emptied, and `tokenise` leaves it out."""

    def __init__(self, text: Text, *, typed: bool, decimal_comma: bool) -> None:
        super().__init__(text, typed=typed, decimal_comma=decimal_comma)
        self.groups: list[_Group | str] = []  # or what the brace stands for: a closing bracket, or nothing
        self.has_text_cells = "cases*}" in self.chars
        self.remarks: set[int] = set()
        self.unused: set[int] = set()  # where an argument starts that is not shown
        self.awaited = (-1, 0)  # the token count at which a command still wants this many arguments

    @cached_property
    def brace_ends(self) -> dict[int, int]:
        return {start: closer + 1 for start, closer in closing_braces(self.chars).items()}

    @cached_property
    def hidden(self) -> set[int]:
        return hidden_overlays(self.chars)

    @cached_property
    def multiplies_units(self) -> bool:
        """Whether it calculates with several units of siunitx, which then are factors like any other."""
        found = _SI_QUANTITY.findall(self.chars)
        return len({unit for unit, _ in found}) > 1 and any(operator for _, operator in found)

    def argument(self) -> tuple[int, int]:
        """Step over one argument, and say where its content lies."""
        found = _ARGUMENT.match(self.chars, self.position)
        if found is None:
            return self.position, self.position
        start, self.position = found.span(1)
        if start in self.brace_ends:
            self.position = self.brace_ends[start]
            return start + 1, self.position - 1
        return start, self.position

    def argument_text(self) -> str:
        start, end = self.argument()
        return self.chars[start : min(end, start + _MAX_TEXT)]

    def skip(self, pattern: re.Pattern[str]) -> bool:
        found = pattern.match(self.chars, self.position)
        self.position = found.end() if found else self.position
        return found is not None

    def skip_star(self) -> None:
        self.position += self.chars.startswith("*", self.position)

    def skip_arguments(self, signature: str) -> None:
        """In the letters of LaTeX's own argument specifications, with "d" for a dimension in no braces."""
        self.skip(_OVERLAY)
        self.skip_star()
        for letter in signature:
            if letter == "m":
                self.argument()
            else:
                self.skip(_OPTION if letter == "o" else _DIMENSION)

    def read_number(self, start: int, end: int) -> None:
        if indicator := _OVERPRINTED_ONE.match(self.chars, start):
            self.position = indicator.end()
            self.add("name", "1", start, self.position, "blackboard")
        else:
            super().read_number(start, end)

    def read_sign(self, start: int, end: int) -> None:
        if self.chars[start] == "$" and not self.typed and self.has_text_cells:
            self.gap = SPACED  # its conditions are text
        elif self.chars[start] in "_^" and self.last.kind in ("relation", "arrow") and self._is_on_sign():
            self._read_script_of_sign(self.last)
        else:
            super().read_sign(start, end)

    def _is_on_sign(self) -> bool:
        return not self.typed and len(self.tokens) > 1 and self.tokens[-2].kind not in ("^", "_", "{")

    def _read_script_of_sign(self, sign: Token) -> None:
        r"""`=_d` is another relation, and `=^{(a)}` gives a reason. `\le_{st}` is left to the parser."""
        start = self.position
        script = _plain(self.script_text())
        if sign.text == "=" and script in _RESTYLED_SIGN:
            sign.text = _RESTYLED_SIGN[script]
        elif sign.text not in words.LINKS or script.startswith("("):
            sign.note = script
        else:
            self.position = start
            super().read_sign(start - 1, start)

    # Braces

    def read_brace(self, start: int, end: int) -> None:
        if self._reads_left_transpose(start):
            return
        if self.chars[start] == "{":
            self._open_group(start, end)
        elif not self.groups:
            self.add("close" if self.typed else "}", "}", start, end)
        elif isinstance(group := self.groups.pop(), _Group):
            self._close_group(group, start, end)
        elif group:
            self.add("close", group, start, end)
        elif end in self.remarks and self.skip(_SCRIPT):
            self.script_text()
        if end in self.unused:
            self.argument()

    def script_text(self) -> str:
        r"""The argument of a `_` or `^`, which may be like `\text{a}`, with no braces round it."""
        text = self.argument_text()
        return self.argument_text() if text in words.TEXT_COMMANDS | words.UPRIGHT_COMMANDS else text

    def _reads_left_transpose(self, start: int) -> bool:
        """`{}^t x` is the transpose of x, but in `x'{}^T y` the script belongs to what stands before it."""
        found = _LEFT_TRANSPOSE.match(self.chars, start)
        if not found or self.last.kind in ("prime", "}"):
            return False
        if self.last.kind in ENDS_OPERAND and (found[1] or found[2]) != "t":
            return False
        self.position = found.end()
        self.add("command", "transposed", start, found.end())
        return True

    def _open_group(self, start: int, end: int) -> None:
        last = self.last
        wanted = _ARGUMENT_COUNTS.get(last.text, 1) if last.kind in _TAKES_ARGUMENT else 0
        if self.awaited[0] == len(self.tokens):
            wanted = self.awaited[1]
        elif len(self.tokens) > 1 and self.tokens[-2].kind == "command" and last.kind in ("number", "name"):
            wanted = 1
        visible = self.typed and not wanted
        opener = self.add("open" if visible else "{", "{", start, end)
        self.groups.append(_Group(opener, len(self.tokens) - 1, wanted))

    def _close_group(self, group: _Group, start: int, end: int) -> None:
        if group.opener.kind == "open":
            self.add("close", "}", start, end)
        elif self._only_stresses_a_term(group):
            self.tokens[group.index - 1].kind = group.opener.kind = ""
        elif not group.arguments_left and self._is_idle(group):
            group.opener.kind = ""
            if self.last is group.opener:
                self.tokens.pop()
        else:
            self.add("}", "}", start, end)
            self.awaited = (len(self.tokens), max(group.arguments_left - 1, 0))

    def _only_stresses_a_term(self, group: _Group) -> bool:
        r"""`a \mathbf{+ 1}` goes on with the sum, and is no factor."""
        before, font, _, first = (*self.tokens[max(group.index - 2, 0) : group.index + 2], *[self.last] * 3)[
            :4
        ]
        return (
            group.index > 1 and before.kind in ENDS_OPERAND and font.kind == "font" and first.kind == "plus"
        )

    def _is_idle(self, group: _Group) -> bool:
        """Whether braces group nothing that is one factor: `{}`, `{)}`, `{+b}`, `{a = b}`."""
        inside = self.tokens[group.index + 1 : group.index + _MAX_TEXT]
        if not inside or (len(inside) == 1 and inside[0].kind not in ("number", "name", "word")):
            return True
        depth = braces = 0
        for token in inside:
            depth += (token.kind == "open") - (token.kind == "close")
            braces += (token.kind in ("{", "begin")) - (token.kind in ("}", "end"))
            if token.kind == "infix" and not braces:
                return False
            if depth < 0 or (not depth and not braces and token.kind in ("relation", "row", "&")):
                return True
        after_operand = group.index > 0 and self.tokens[group.index - 1].kind in ENDS_OPERAND
        return depth > 0 or inside[-1].kind in JOINING or (inside[0].kind in JOINING and after_operand)

    # Commands

    def read_command(self, start: int, end: int) -> None:
        name = self.chars[start:end]
        if self.typed and name == "\\ " and self.chars[start - 1 : start] == " ":
            self.add(*words.SYMBOLS[r"\setminus"], start, start + 1)
        elif reader := _READERS.get(name):
            reader(self, name, start)
        elif name == self.last.raw == r"\perp":
            self.last.span = self.last.span.through(self.text.span(start, end))
        elif name in words.SYMBOLS:
            is_own_operator = name == r"\star" and self.last.kind in ("name", "number")
            self.add(*words.SYMBOLS[name], start, end).guessed = is_own_operator
        elif name in words.COMMON_MACROS:
            letter, font = words.COMMON_MACROS[name]
            self.add("name", letter, start, end, font)
        elif name not in words.IGNORED:
            self.foreign(name, start)

    def foreign(self, name: str, start: int) -> None:
        """A command with no meaning for us is one atom with its arguments, unless they hold whole sides."""
        is_known, after_name = name in words.WITHOUT_MEANING, self.position
        if not self.typed and name[1:].isalpha() and self.last.kind not in ("^", "_"):
            self._skip_braced_arguments(name)
        if not self.typed and (is_known or self.position > after_name):
            self._add_opaque(start, f"`{name}`" if is_known else "")
        else:
            self.add("unknown", name, start, after_name)

    def _skip_braced_arguments(self, name: str) -> None:
        stands_first = self.last.kind in ("nothing", "row", "&")
        for count in range(words.WITHOUT_MEANING.get(name, _MAX_ARGUMENTS)):
            before = self.position
            if not count:
                self.skip(_STAR_AND_OPTION)
            brace = _BRACED.match(self.chars, self.position)
            content = self.argument_text() if brace and brace.end() - 1 in self.brace_ends else None
            is_whole = stands_first and _ENDS_STATEMENT.match(self.chars, self.position)
            if not content or _SPANS_SIDES.match(content) or (is_whole and _HAS_SIGN.search(content)):
                self.position = before
                return

    def _add_opaque(self, start: int, subject: str) -> None:
        text = " ".join(self.chars[start : self.position].split())
        make_opaque(self.add("name", text, start, self.position), subject)

    def enclose(self, name: str, start: int) -> None:
        r"""`\abs{x}` and its like put brackets round their argument."""
        if name == r"\qty" and not _QUANTITY_BRACKET.match(self.chars, self.position) and self._has_unit():
            self.quantity(name, start)
            return
        self.skip_star()
        self.skip(_STAR_AND_OPTION)
        brace = _BRACED.match(self.chars, self.position)
        if brace and brace.end() - 1 in self.brace_ends:
            self.position = brace.end()
            opener = words.ENCLOSING[name]
            self.add("open", opener[0], start, self.position)
            self.groups.append(opener[1])
        elif name in words.SYMBOLS:
            self.add(*words.SYMBOLS[name], start, self.position)
        elif name != r"\qty":
            self.add("unknown", name, start, self.position)

    def _has_unit(self) -> bool:
        """The `\\qty` of siunitx has two arguments, and that of physics one."""
        start = self.position
        self.skip_arguments("om")
        found, self.position = _BRACED.match(self.chars, self.position), start
        return found is not None

    def quantity(self, name: str, start: int) -> None:
        """A number of siunitx, a unit, or both."""
        self.skip(_OPTION)
        count = len(self.tokens)
        if name not in (r"\si", r"\unit"):
            first, last = self.argument()
            if not (number := _SI_NUMBER.fullmatch(self.chars, first, last)):
                self.skip_arguments("m" * (name in (r"\SI", r"\qty")))
                self._add_opaque(start, f"this `{name}`")
                return
            if number[1]:
                self.add("plus", number[1], *number.span(1))
            self.add("number", number[2].replace(",", ".").replace(" ", ""), *number.span(2))
        if name == r"\ang":
            self.add("postfix", "degrees", self.position - 1, self.position)
        elif name != r"\num":
            start = self.position if name in (r"\SI", r"\qty") else start
            unit = _UNIT_MARKUP.sub("", written := self.argument_text())
            if unit in _SI_SIGNS:
                self.add("postfix", _SI_SIGNS[unit], start, self.position)
            elif len(self.tokens) > count and self.multiplies_units and (powers := unit_powers(written)):
                self._add_unit_factors(powers, count, start)
            elif unit:
                self.gap = SPACED
                self.add("text", unit, start, self.position, "upright")

    def _add_unit_factors(self, powers: list[tuple[str, int]], number: int, start: int) -> None:
        """No conversion is known, so the link may be confirmed and is never refuted."""
        for unit, exponent in powers:
            self.add("name", unit, start, self.position, "unit").guessed = True
            self._add_power(exponent, start)
        if not _SCRIPT.match(self.chars, self.position):
            self.tokens.insert(number, Token("{", "{", self.tokens[number].span))
            self.imply("}", "}", start, self.position)

    def _add_power(self, exponent: int, start: int) -> None:
        sign = [("plus", "-")] * (exponent < 0)
        parts = [("^", "^"), ("{", "{"), *sign, ("number", str(abs(exponent))), ("}", "}")]
        for kind, text in parts if exponent != 1 else ():
            self.imply(kind, text, start, self.position)

    def function(self, name: str, start: int) -> None:
        r"""With physics, `\sin[2](x)` is a square. Without it, `\ln[2](x)` may be a product."""
        after_name, power = self.position, _BRACKETED_POWER.match(self.chars, self.position)
        self.position = power.end() if power else after_name
        if power and not (name[1:] in words.TRIGONOMETRIC and power[1][-1].isdigit()):
            self._add_opaque(start, f"`{name}{power[0]}`")
            return
        self.add(*words.SYMBOLS[name], start, after_name)
        self._add_power(int(power[1]) if power else 1, after_name)

    def flat_fraction(self, name: str, start: int) -> None:
        r"""`\flatfrac{1}{a+b}` is set as `1/a+b`, which may not be what was meant."""
        after_name = self.position
        parts = [_INNER_BRACKETS.sub("x", self.argument_text()).strip()[1:] for _ in range(2)]
        if any(sign in part for part in parts for sign in ("+", "-", r"\pm")):
            self._add_opaque(start, f"a sum in `{name}`, which shows no brackets,")
        else:
            self.position = after_name
            self.add(*words.SYMBOLS[name], start, after_name)

    def matrix(self, name: str, start: int) -> None:
        bracket = words.MATRIX_COMMANDS[name]
        if not bracket and (body := _MATRIX_BODY.match(self.chars, self.position, start + _MAX_TEXT)):
            self.position = body.end()
            first, last = self.position - len(body[0].lstrip("*").lstrip()) + 1, self.position - 1
            bracket = self.chars[first - 1]
        else:
            first, last = self.argument()
        is_nested = re.search("qty|mdet|matrix", self.chars[first:last])
        if not bracket or last >= self.position or last - start > _MAX_TEXT or is_nested:
            self._add_opaque(start, f"this `{name}`")
            return
        environment = "vmatrix" if bracket == "|" else "pmatrix"
        self.add("begin", environment, start, first)
        self._embed(first, last, typed=False)
        self.add("end", environment, last, self.position)

    def evaluated(self, name: str, start: int) -> None:
        r"""`\eval{f}_a^b` is `\left. f \right|_a^b`."""
        brace = _BRACED.match(self.chars, self.position)
        if brace and brace.end() - 1 in self.brace_ends:
            self.position = brace.end()
            self.add("open", "", start, self.position)
            self.groups.append("|")
        else:
            self.foreign(name, start)

    def overlay(self, name: str, start: int) -> None:
        self.skip(_OVERLAY)
        if start in self.hidden:
            self.argument()
        elif name == r"\alt" and (first := _BRACED.match(self.chars, self.position)):
            self.unused.add(self.brace_ends.get(first.end() - 1, -1))
        if name == r"\alt" or start not in self.hidden:
            self.unwrap(name, start)

    def glossary(self, _: str, start: int) -> None:
        self.skip_arguments("o")
        self.add("name", self.argument_text().strip() or "entry", start, self.position, "glossary")

    def cancelled(self, name: str, start: int) -> None:
        r"""What is struck out may stand. Or it became 0 or 1, or the first argument of `\cancelto`."""
        value = self.argument() if name == r"\cancelto" else None
        first, last = self.argument()
        if last - start > _MAX_TEXT or "cancel" in self.chars[start + len(name) : last]:
            self._add_opaque(start, f"this `{name}`")
            return
        count = len(self.tokens)
        values = [[Token("number", digit, self.text.span(start, last))] for digit in "01"]
        if value:
            self._embed(*value, typed=False)
            values, self.tokens[count:] = [self.tokens[count:]], []
        self._embed(first, last, typed=False)
        for place, token in enumerate(self.tokens[count:]):
            opener, closer = (Token(brace, brace, token.span) for brace in "{}")
            token.rivals = tuple(() if place else (opener, *new, closer) for new in values)

    def quad_text(self, name: str, start: int) -> None:
        r"""`\qq{and}` and `\qand`, of physics."""
        self.skip_star()
        self.imply("quad", "quad", start, self.position)
        self._add_text(f" {self.argument_text() if name in _QUAD_TEXT else name[2:]} ", start, is_name=False)

    def condition(self, name: str, start: int) -> None:
        """breqn sets a condition after a comma and a wide space: as text, or as maths if it is starred."""
        is_maths = self.chars.startswith("*", self.position)
        self.skip_star()
        self.skip_arguments("o")
        self.imply("quad", "quad", start, self.position)
        (self.unwrap if is_maths else self.text_box)(name if is_maths else r"\text", start)

    def integrals(self, name: str, start: int) -> None:
        for _ in range(name.count("i")):
            self.add("word", "int", start, self.position)

    def space(self, _: str, start: int) -> None:
        self.widen(start, self.position)

    def drop(self, name: str, start: int) -> None:
        self.skip_arguments(words.DROPPED[name])
        if name in (r"\hspace", r"\hskip"):
            self.imply("quad", "quad", start, self.position)

    def row(self, _: str, start: int) -> None:
        self.skip(_ROW_OPTION)
        self.add("row", "row", start, self.position)

    def label(self, _: str, start: int) -> None:
        self.skip_star()
        self.add("label", self.argument_text().strip(), start, self.position)

    def reference(self, _: str, start: int) -> None:
        self.skip_arguments("oom")
        self.add("prose", self.chars[start : self.position], start, self.position)

    def interlude(self, _: str, start: int) -> None:
        self.add("prose", _plain(self.argument_text()), start, self.position)
        self.imply("row", "row", start, self.position)

    def unwrap(self, name: str, _: int) -> None:
        self.skip_arguments(words.WRAPPERS.get(name, ""))
        found = _ARGUMENT.match(self.chars, self.position)
        if found and found.start(1) in self.brace_ends and self.last.kind not in _TAKES_ARGUMENT:
            self.position = found.end()
            self.groups.append("")
            if name.startswith((r"\underbrac", r"\overbrac")):
                self.remarks.add(self.brace_ends[found.start(1)])

    def box(self, name: str, start: int) -> None:
        self.skip_arguments(words.BOXES[name])
        before = self.position
        holds_maths = "$" in self.argument_text()
        self.position = before
        (self.text_box if holds_maths else self.unwrap)(name, start)

    def environment(self, command: str, start: int) -> None:
        name = self.argument_text().strip().rstrip("*")
        if command == r"\begin":
            self.skip(_PLACEMENT)
            if name in words.ENVIRONMENT_ARGUMENTS:
                self.skip_arguments(words.ENVIRONMENT_ARGUMENTS[name])
        self.add(command[1:], name, start, self.position)

    def font_switch(self, name: str, start: int) -> None:
        font = self.add("font", words.FONT_SWITCHES[name], start, self.position)
        group = self.groups[-1] if self.groups else None
        if isinstance(group, _Group) and group.index == len(self.tokens) - 2:
            font.span = group.opener.span
            self.tokens[-2:] = font, group.opener
            group.index += 1
            group.arguments_left = group.arguments_left or 1

    def delimiter(self, name: str, start: int) -> None:
        found = _ARGUMENT.match(self.chars, self.position)
        if found is None:
            return
        sign = _ANGLES.get(found[1], found[1])
        if name == r"\left" and (slash := _TALL_SLASH.match(self.chars, self.position)):
            self.position = slash.end()
            self.add(*words.SYMBOLS["/"], start, self.position)
            return
        kind, text = ("bar", "") if sign == "." else words.SYMBOLS.get(sign, ("", ""))
        if kind not in ("open", "close", "bar"):
            return
        if name.endswith("left") or (name in words.SIZES and name.endswith("l")):
            kind = "open"
        elif name.endswith(("right", "r")):
            kind = "close"
        self.position = found.end()
        if text or (kind != "bar" and not (kind == "open" and self._resumes_bracket())):
            self.add(kind, text, start, self.position)

    def _resumes_bracket(self) -> bool:
        for token in reversed(self.tokens[-_ROW_BREAK_TOKENS:]):
            if token.kind == "close" and not token.text:
                token.kind = ""
                return True
            if token.kind not in ("", "row", "&", "quad", "plus", "operator", "label", "open", "close"):
                break
        return False

    def negation(self, _: str, start: int) -> None:
        kind, sign = words.SYMBOLS.get(self.argument_text().strip(), ("", ""))
        if kind in ("relation", "arrow"):
            self.add("relation", _NEGATED.get(sign, "other"), start, self.position)
        else:
            self._add_opaque(start, "a sign that is struck through")

    def arg(self, _: str, start: int) -> None:
        found = _MAXIMUM.match(self.chars, self.position)
        if found:
            self.position = found.end() + ("{" in found[0] and self.chars.startswith("}", found.end()))
            self.add("word", f"arg{found[1]}", start, self.position)
        else:
            self.add("name", "arg", start, self.position, "upright")

    def stacked(self, name: str, start: int) -> None:
        r"""`\overset{reason}{=}` is a sign. `\underset{x}{\max}` is left to the parser."""
        after_name = self.position
        self.skip_arguments("m" if name == r"\overunderset" else "o")
        reason = self.argument_text()
        before_base = self.position
        base = words.EXTENSIBLE.get(name) or self.argument_text()
        if name in _BASE_FIRST:
            reason, base = base, reason
        if inner := _STACKED_SIGN.fullmatch(base):
            base = inner[1]
        kind, sign = words.SYMBOLS.get(_DRESSING.sub("", base), ("", ""))
        if kind in ("relation", "arrow"):
            reason = _plain(reason)
            restyled = _RESTYLED_SIGN.get(reason.replace(" ", "")) if sign == "=" else None
            token = self.add(kind, restyled or sign, start, self.position, "" if restyled else reason)
            token.guessed = reason == "?"
        elif base.lstrip().startswith((r"\underbrace", r"\overbrace")) and name not in _BASE_FIRST:
            self.position = before_base
        elif name in words.SYMBOLS:
            self.position = after_name
            self.add(*words.SYMBOLS[name], start, after_name)
        else:
            self._add_opaque(start, f"`{name}`")

    def upright(self, name: str, start: int) -> None:
        self.skip_star()
        after_name = self.position
        content = self.argument_text()
        if _WORDLIKE.fullmatch(content) and not re.search(r"(?<!\\)_", content):
            self._add_text(content, start, is_name=True)
        else:
            self.position = after_name
            self.add("font", "upright", start, after_name)

    def text_box(self, name: str, start: int) -> None:
        after_name = self.position
        first, last = self.argument()
        content = _MATHS_DELIMITER.sub(
            lambda found: " $" if found[1] == "(" else "$ ", self.chars[first : min(last, first + _MAX_TEXT)]
        )
        if name == r"\textbf" and content in ("0", "1"):  # a vector of them
            self.position = after_name
            self.add("font", "bold", start, after_name)
        elif _NUMERIC.fullmatch(content):
            self.position = after_name
            self.unwrap(name, start)
        elif "$" in content:
            self._read_mixed_text(first, content)
        elif condition := _TYPED_CONDITION.match(content):
            self._add_text(condition[0], start, is_name=False)
            self._embed(first + condition.end(), first + len(content), typed=True)
        elif name == r"\textbf" and len(content) == 1:
            self.add("name", content, start, self.position, "bold")
        else:
            self._add_text(content, start, is_name=False)

    def _read_mixed_text(self, first: int, content: str) -> None:
        r"""`\text{if $x > 0$}`"""
        end = self.position
        for index, part in enumerate(content.split("$")):
            self.position = first + len(part)
            if index % 2 and r"\boldmath" in content:
                self.imply("font", "bold", first, first)
                self.imply("{", "{", first, first)
                self._embed(first, self.position, typed=False)
                self.imply("}", "}", self.position, self.position + 1)
            elif index % 2:
                self._embed(first, self.position, typed=False)
            elif _plain(part) == ",":
                self.add(*words.SYMBOLS[","], first, self.position)
            elif _plain(part) not in ("", "."):
                self._add_text(part, first, is_name=False)
            first = self.position + 1
        self.position = end

    def _embed(self, start: int, end: int, *, typed: bool) -> None:
        """The stretch holds no dollar, so the recursion ends there."""
        self.tokens += tokenise(self.text[start:end], typed=typed, decimal_comma=self.decimal_comma)

    def _add_text(self, content: str, start: int, *, is_name: bool) -> None:
        text = _plain(content)
        padded = _TEXT_SPACE.sub(" ", content) != text
        joined = text.replace(" ", "")
        self.gap = SPACED if padded and not content[:1].isalpha() else self.gap
        if not text:
            self.widen(start, self.position)
        elif joined in words.CALLABLE and self._text_is_called(words.CALLABLE[joined]):
            self.add("word", words.CALLABLE[joined], start, self.position)
        elif text == "grad" and self._text_is_called("nabla"):
            self.add("word", "nabla", start, self.position)
        elif text in ("-value", "-val") and self.tokens and self.tokens[-1].text in ("p", "P"):
            letter = self.tokens.pop()
            whole = self.add("text", "p-value", start, self.position, "upright")
            whole.span, whole.gap = letter.span.through(whole.span), letter.gap
        elif text == "arg":
            self.arg(text, start)
        elif text in ("dx", "dy", "dz", "dt", "du") and is_name:
            self.add("name", "d", start, self.position, "upright")
            self.imply("name", text[1], start, self.position)
        elif not padded and len(text) == 1 and text not in "()":
            self.add("name", words.GREEK.get(text, text), start, self.position, "upright")
        else:
            self.add("text", text, start, self.position, "upright")

    def _text_is_called(self, name: str) -> bool:
        if "_" in [token.kind for token in self.tokens[-2:] if self.last.kind in ("_", "{")]:
            return False
        following = _ARGUMENT.match(self.chars, self.position)
        if following and following[1] in "}_":
            return name in words.TAKES_SUBSCRIPT
        kind = words.SYMBOLS.get(following[1], ("name",))[0] if following else "stop"
        return kind not in ("stop", "relation", "plus", "operator", "close", "separator", "&", "row")


def _plain(text: str) -> str:
    if r"ref{" in text:
        return " ".join(text.split())
    return " ".join(_TEXT_MARKUP.sub("", _TEXT_SPACE.sub(" ", text)).split())


_READERS = {
    name: reader
    for reader, names in (
        (_TexLexer.space, words.SPACES),
        (_TexLexer.integrals, (r"\iint", r"\iiint")),
        (_TexLexer.drop, words.DROPPED),
        (_TexLexer.enclose, words.ENCLOSING),
        (_TexLexer.quantity, (r"\num", r"\SI", r"\si", r"\unit", r"\ang")),
        (_TexLexer.function, [f"\\{name}" for name in (*words.TRIGONOMETRIC, "ln", "log", "exp")]),
        (_TexLexer.flat_fraction, (r"\flatfrac",)),
        (_TexLexer.matrix, words.MATRIX_COMMANDS),
        (_TexLexer.evaluated, (r"\eval", r"\evaluated")),
        (_TexLexer.overlay, (r"\only", r"\alt")),
        (_TexLexer.glossary, words.GLOSSARY_COMMANDS),
        (_TexLexer.cancelled, (r"\cancel", r"\bcancel", r"\xcancel", r"\cancelto")),
        (_TexLexer.quad_text, (*_QUAD_TEXT, *words.QUAD_WORDS)),
        (_TexLexer.condition, (r"\condition",)),
        (_TexLexer.row, ("\\\\",)),
        (_TexLexer.label, (r"\label", r"\tag")),
        (_TexLexer.reference, words.REFERENCES),
        (_TexLexer.interlude, (r"\intertext", r"\shortintertext")),
        (_TexLexer.unwrap, words.WRAPPERS),
        (_TexLexer.box, words.BOXES),
        (_TexLexer.environment, (r"\begin", r"\end")),
        (_TexLexer.font_switch, words.FONT_SWITCHES),
        (_TexLexer.delimiter, (*words.SIZES, r"\left", r"\right", r"\middle", r"\mleft", r"\mright")),
        (_TexLexer.negation, (r"\not",)),
        (_TexLexer.arg, (r"\arg",)),
        (_TexLexer.stacked, (r"\overset", r"\underset", r"\overunderset", r"\stackrel", *_BASE_FIRST)),
        (_TexLexer.stacked, words.EXTENSIBLE),
        (_TexLexer.upright, words.UPRIGHT_COMMANDS),
        (_TexLexer.text_box, words.TEXT_COMMANDS),
    )
    for name in names
}
