"""Characters become tokens. This half reads what LaTeX and typed maths share; `latex` reads the commands."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace

from derive.notation import vocabulary as words
from derive.notation.numerals import scan_number, scan_recurring
from derive.notation.tokens import NOTHING, SPACED, TIGHT, WIDE, Token
from derive.source import Text

# One character for one, so that positions hold.
_PLAIN_FORMS = {
    **{code: code - 0xFEE0 for code in range(0xFF01, 0xFF5F)},
    **dict.fromkeys(map(ord, "−–‐‑﹣"), ord("-")),
    **dict.fromkeys(map(ord, "\u200b\u2061\u2062\ufeff"), ord(" ")),
}
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁼⁽⁾ⁿⁱᵀᵃᵇᶜᵈᵉᵏᵐᵖᵗˣʸᶻʲˡᴺᴷ"
_LOWERED = "₀₁₂₃₄₅₆₇₈₉₊₋₌₍₎ₐₑₒₓₕₖₗₘₙₚₛₜᵢⱼᵣᵤᵥ"
_LATIN = "A-Za-zÀ-ÖØ-öø-ɏḀ-ỿ\u0300-\u036f"
_FOREIGN = "\u0400-\u1cff\u3040-\u30fa\u30fc-\u9fff\uac00-\ud7af"
_TOKEN = re.compile(
    rf"""\s*(?:
      (?P<code>(?:https?|ftp)://\S+|www\.\S+|</?[a-z]+\ ?/?>|<!--
        |==(?![=>])|===+(?!>)|[-+*/]=(?=\s)|//|>>>)
    | (?P<abbreviation>(?:i\.e|e\.g|s\.t|w\.r\.t|i\.i\.d|a\.s|z\.B|d\.h)\b\.?)
    | (?P<library>(?:np|numpy|math|torch|tf|jnp|scipy|sp|sympy|F)\.(?:(?:linalg|special|math|nn)\.)?
        (?P<member>[a-z][a-z0-9_]+))
    | (?P<letters>log1p|expm1|[{_LATIN}]+)
    | (?P<command>\\(?:[A-Za-z]+|.))
    | (?P<number>[0-9]|(?<![\w.)\]])\.(?=[0-9]))
    | (?P<dots>\.{{2,}}|\.\ \.\ \.|···)
    | (?P<method>(?<=[\w)\]])\.(?:sum|mean|trace|transpose|dot)(?=\())
    | (?P<transpose>(?<=[\w)\]])\.T\b)
    | (?P<raised>[{_RAISED}]+)
    | (?P<lowered>[{_LOWERED}]+)
    | (?P<foreign>[{_FOREIGN}]+|[ά-ώ]{{4,}})
    | (?P<sign><==?>|<->|=/=|[-=]?=>|--?>|<-(?=[\s-])|[<>!:~]=|=:|<<|>>|\+/-|\*\*|\|\||!!|\.\*|\S)
    )""",
    re.VERBOSE | re.DOTALL,
)
# In TeX these are two signs that happen to touch.
_TYPED_ONLY = frozenset({"**", "!=", "<-", "~=", ".*", "+/-"})
_EMBEDDED = re.compile(
    r"([A-Za-z]{0,2}?)((?:arc)?(?:sinh|cosh|tanh|sin|cos|tan)|log|ln|exp|sqrt)"
    r"((?:[a-z]?(?:log|ln|sin|cos|tan))?[A-Za-z]?|[xy][xyz])"
)
_SHORT_FACTORS = re.compile(r"[A-Za-z]?|d[A-Za-z]|[b-df-hj-np-zA-Z]{2}")
_SNAKE = re.compile(r"(?:_[A-Za-z][A-Za-z0-9]+)+(?![A-Za-z0-9])")
_RAISED_TO_A_LETTER = re.compile(r"\^\{?-?(?!T\b)[A-Za-z]\b")  # as the 2 of `k2^k` is
_DIGITS = re.compile(r"[0-9]+(?![0-9]|\.[0-9])")
_LOG_BASE = re.compile(r"(?:2|10)(?=\(| ?\(| [0-9]| [A-Za-z]\b(?! [0-9]))")
_CALLED = re.compile(r"\(|\[|\\left|[_^]|\s\(")
_BARE_ARGUMENT = re.compile(r" ?(?:[0-9]|[A-Za-zα-ω](?![A-Za-z])|\\[A-Za-z])")
_SUMMABLE = re.compile(rf"[_{_LOWERED}]| ?(?:[(\[|]|\w)(?<![{_RAISED}{_FOREIGN}])(?!s\b|nd\b|he\b)")
_MORE_DIGITS = re.compile(r"(?:\.{2,}+|…| ?\\[lc]?dots\b)(?! ?[0-9])")
_INNER_PRODUCT = re.compile(r"[^<>=,&]{1,80},[^<>=,&]{1,80}>(?=\s*(?:$|[-+=)}_^&]|\\\\))")
_TIGHT_INNER_PRODUCT = re.compile(r"(?!\s)[^<>=,&]{1,80},[^<>=,&]{1,80}(?<![\s-])>(?! ?[-0-9])")
_COEFFICIENT_OF_E = re.compile(r"([2-9]|[1-9][0-9])e([-+])([1-9])")
_FACTOR = re.compile(r"[0-9(]")
_STYLES = (("DOUBLE-STRUCK", "blackboard"), ("SCRIPT", "script"), ("BOLD", "bold"))


def _is_plainly_maths(call: re.Match[str]) -> bool:
    is_word = call[0].lower() in words.NOT_CALLS or call[2] + call[3] in words.NOT_CALLS
    return not is_word and bool(_SHORT_FACTORS.fullmatch(call[1]))


class Lexer:
    def __init__(self, text: Text, *, typed: bool, decimal_comma: bool) -> None:
        self.text = text
        self.chars = text.chars if text.chars.isascii() else text.chars.translate(_PLAIN_FORMS)
        self.typed = typed
        self.decimal_comma = decimal_comma
        self.tokens: list[Token] = []
        self.position = 0
        self.gap = TIGHT
        self.angle_end = -1  # of the `<a, b>` that is open

    def run(self) -> list[Token]:
        while found := _TOKEN.match(self.chars, self.position):
            group = found.lastgroup or ""
            start, end = found.span(group)
            if self.typed and start > self.position:
                wide = start - self.position > 1 or self.chars[self.position] in "\t\u3000"
                self.gap = WIDE if wide else SPACED
            self.position = end
            getattr(self, f"read_{group}")(start, end)
        return self.tokens

    @property
    def last(self) -> Token:
        return self.tokens[-1] if self.tokens else NOTHING

    def add(self, kind: str, text: str, start: int, end: int, note: str = "") -> Token:
        raw = self.text.chars[start:end]
        token = Token(kind, text, self.text.span(start, end), raw, self.gap, not self.typed, note)
        self.tokens.append(token)
        self.gap = TIGHT
        return token

    def imply(self, kind: str, text: str, start: int, end: int) -> None:
        """Add a token that has no characters of its own."""
        self.add(kind, text, start, end).raw = ""

    def read_command(self, start: int, end: int) -> None:
        raise NotImplementedError

    def read_brace(self, start: int, end: int) -> None:
        raise NotImplementedError

    def read_code(self, start: int, end: int) -> None:
        if self.typed:
            self.add("code", self.chars[start:end], start, end)
        else:
            self.position = start + 1
            (self.read_letters if self.chars[start].isalpha() else self.read_sign)(start, start + 1)

    def read_abbreviation(self, start: int, end: int) -> None:
        self.add("prose", self.chars[start:end].rstrip(".") + ".", start, end)

    def read_library(self, start: int, end: int) -> None:
        member = self.chars[start:end].rpartition(".")[2]
        if member in words.LIBRARY_FUNCTIONS:
            self.add("word", words.LIBRARY_FUNCTIONS[member], start, end)
        elif member in ("log2", "log10"):
            self.add("word", "log", start, end - len(member) + 3)
            self.add("index", member[3:], end - len(member) + 3, end)
        elif member in ("pi", "inf"):
            self.add(*(("name", "pi") if member == "pi" else ("word", "infinity")), start, end)
        else:
            self.add("code", member, start, end)

    def read_number(self, start: int, _: int) -> None:
        if recurring := scan_recurring(self.chars, start):
            value, self.position = recurring
            self._add_fraction(str(value.numerator), str(value.denominator), start, self.position)
            return
        text, end = scan_number(self.chars, start, self.decimal_comma)
        if "." in text and (dots := _MORE_DIGITS.match(self.chars, end)):
            end = dots.end()
        self.position = end
        number = self.add("number", text, start, end)
        if parts := _COEFFICIENT_OF_E.fullmatch(text):  # `2e-1` may be twice e, less one
            meanings = zip(
                ("number", "name", "plus", "number"), (parts[1], "e", *parts.groups()[1:]), strict=True
            )
            number.rivals = (tuple(replace(number, kind=kind, text=part) for kind, part in meanings),)
        elif not self.typed and text.isdigit() and len(text) > 1 and self._is_script():
            # TeX raises one digit of `2^10`, and the author may have meant both.
            opener, closer = (replace(number, kind=brace, text=brace) for brace in "{}")
            number.rivals = ((opener, replace(number), closer),)

    def _is_script(self) -> bool:
        return len(self.tokens) > 1 and self.tokens[-2].kind in ("^", "_")

    def read_method(self, start: int, end: int) -> None:
        if self.typed:
            self.add("method", words.LIBRARY_FUNCTIONS[self.chars[start + 1 : end]], start, end)
        else:
            self.position = start + 1
            self.read_sign(start, start + 1)

    def read_dots(self, start: int, end: int) -> None:
        self.add("word", "dots", start, end)

    def read_transpose(self, start: int, end: int) -> None:
        self.add("^", "^", start, start + 1)
        self.add("name", "T", start + 1, end)

    def read_raised(self, start: int, end: int, kind: str = "^") -> None:
        self.imply(kind, kind, start, end)
        self.imply("{", "{", start, end)
        plain = "".join(unicodedata.normalize("NFKC", char) for char in self.chars[start:end]).replace(
            "−", "-"
        )
        for part in re.finditer(r"([0-9]+)|([A-Za-z]+)|.", plain):
            meaning = words.SYMBOLS.get(part[0]) or ("number" if part[1] else "name", part[0])
            token = self.add(*meaning, start + part.start(), start + part.end())
            token.splittable = len(part[2] or "") > 1
        self.imply("}", "}", start, end)

    def read_lowered(self, start: int, end: int) -> None:
        self.read_raised(start, end, "_")

    def read_foreign(self, start: int, end: int) -> None:
        if self.chars[start:end] == "ー":  # what a Japanese keyboard gives for a minus
            self.add("plus", "-", start, end)
        else:
            self.add("name" if self.typed else "text", self.chars[start:end], start, end)

    def read_sign(self, start: int, end: int) -> None:
        sign = self.chars[start:end]
        if not self.typed and sign in _TYPED_ONLY:
            sign, end = sign[0], start + 1
            self.position = end
        if sign in "{}":
            self.read_brace(start, end)
        elif sign == "<" and (product := self._inner_product(end)):
            self.angle_end = product.end()
            self.add("open", "⟨", start, end)
        elif start + 1 == self.angle_end:
            self.position = start + 1
            self.add("close", "⟩", start, start + 1)
        elif sign == "・" and self.last.kind in ("number", "close") and _FACTOR.match(self.chars, end):
            self.add("operator", "·", start, end)
        elif sign == "~" and not self.typed:
            self.widen(start, end)
        elif sign in "ΣΠ" and self.typed and _SUMMABLE.match(self.chars, end):
            self.add("word", "sum" if sign == "Σ" else "prod", start, end)
        elif sign in words.SYMBOLS:
            self.add(*words.SYMBOLS[sign], start, end)
        else:
            self._read_rare_sign(sign, start, end)

    def _inner_product(self, start: int) -> re.Match[str] | None:
        if self.typed and (self.gap or self.last.kind != "name"):
            tight = _TIGHT_INNER_PRODUCT.match(self.chars, start)
            if tight and not self.chars[start].isdigit():
                return tight
        return None if self.last.kind == "name" else _INNER_PRODUCT.match(self.chars, start)

    def widen(self, start: int, end: int) -> None:
        """A space that shows. Two of them part statements as a quad does."""
        if self.gap:
            self.imply("quad", "quad", start, end)
        self.gap = SPACED

    def _add_fraction(self, top: str, bottom: str, start: int, end: int) -> None:
        self.add("command", "frac", start, end)
        for digits in (top, bottom):
            for kind, text in (("{", "{"), ("number", digits), ("}", "}")):
                self.imply(kind, text, start, end)

    def _read_rare_sign(self, sign: str, start: int, end: int) -> None:
        plain = unicodedata.normalize("NFKC", sign)
        if "⁄" in plain and not plain.endswith("⁄"):
            top, bottom = plain.split("⁄")
            self._add_fraction(top, bottom, start, end)
        elif len(plain) == 1 and (plain in words.GREEK or (plain.isascii() and plain.isalpha())):
            described = unicodedata.name(sign, "")
            font = next((font for style, font in _STYLES if style in described), "")
            self.add("name", words.GREEK.get(plain, plain), start, end, font)
        else:
            self.add("unknown", sign, start, end)

    def read_letters(self, start: int, end: int) -> None:
        run = self.chars[start:end]
        if not run.isascii():
            self._read_accented(start, end)
        elif len(run) == 1:
            self.add("name", run, start, end)
        elif not self._read_known_word(run, start, end):
            self._read_run(run, start, end)
        if self.position == end and self.last.kind == "name" and (digits := _DIGITS.match(self.chars, end)):
            self._read_index(digits)

    def _read_index(self, digits: re.Match[str]) -> None:
        is_argument = len(self.tokens) > 1 and self.tokens[-2].kind in ("^", "_", "command")
        if self.typed or not (is_argument or _RAISED_TO_A_LETTER.match(self.chars, digits.end())):
            self.add("index", digits[0], *digits.span())
            self.position = digits.end()

    def _read_known_word(self, run: str, start: int, end: int) -> bool:
        if run in words.CALLABLE and self._is_called(run, end):
            self._add_function(run, start, end)
        elif run == "gamma" and self.typed and self.chars.startswith("(", end):
            self.add("word", "gammafn", start, end)
        elif run in words.GREEK_NAMES and (self.typed or len(run) > 3):
            self.add("name", run, start, end)
        elif run in words.TYPED_CONSTANTS and self.typed:
            self.add("word", words.TYPED_CONSTANTS[run], start, end)
        elif run[0] == "d" and run[1:] in words.GREEK_NAMES and run != "dxi":
            self.add("name", "d", start, start + 1)
            self.add("name", run[1:], start + 1, end)
        else:
            return False
        return True

    def _is_called(self, run: str, end: int) -> bool:
        if run in words.ALWAYS_FUNCTIONS:
            return not (self.typed and run != "log" and _SNAKE.match(self.chars, end))
        if self.last.kind == "_":
            return False
        if self.chars.startswith(("_", "^"), end):
            return run in words.TAKES_SUBSCRIPT and not _SNAKE.match(self.chars, end)
        bare = run in words.BRACKETLESS and _BARE_ARGUMENT.match(self.chars, end)
        return bool(bare or _CALLED.match(self.chars, end))

    def _add_function(self, name: str, start: int, end: int) -> None:
        self.add("word", words.CALLABLE[name], start, end)
        if self.last.text == "log" and (base := _LOG_BASE.match(self.chars, end)):
            self.add("index", base[0], *base.span())
            self.position = base.end()

    def _read_run(self, run: str, start: int, end: int) -> None:
        call = _EMBEDDED.fullmatch(run)
        plainly_called = call and not call[3] and self.chars.startswith("(", end)
        if call and (plainly_called or _is_plainly_maths(call)):
            if call[1]:
                self.add("name", call[1], start, start + call.end(1)).splittable = len(call[1]) > 1
            self.position = start + call.end(2)
            self._add_function(call[2], start + call.start(2), start + call.end(2))
        elif self.typed and len(run) > 2 and (rest := _SNAKE.match(self.chars, end)):
            self.position = rest.end()
            self.add("name", run + rest[0], start, rest.end())
        else:
            self.add("name", run, start, end).splittable = True

    def _read_accented(self, start: int, end: int) -> None:
        """`ŷ`, `x̄` and the mark of `μ̂` are accents. `für` is a word."""
        marked = unicodedata.normalize("NFD", self.chars[start:end])
        letters = [char for char in marked if char not in words.COMBINING_ACCENTS]
        if len(letters) > 2 or not all(char.isascii() for char in letters):
            self.add("name", unicodedata.normalize("NFC", marked), start, end)
            return
        for index in range(start, end):
            for char in unicodedata.normalize("NFD", self.chars[index]):
                if char.isascii():
                    self.add("name", char, index, index + 1)
                else:
                    self._accent_last(words.COMBINING_ACCENTS[char], index)

    def _accent_last(self, accent: str, index: int) -> None:
        name = self.last
        if name.kind != "name" or self.gap:
            self.add("unknown", self.chars[index], index, index + 1)
            return
        mark = self.text.span(index, index + 1)
        if mark != name.span:
            name.raw += self.chars[index]
        name.span = name.span.through(mark)
        self.tokens.insert(-1, Token("accent", accent, name.span, "", name.gap, name.tex))
        name.gap = TIGHT
