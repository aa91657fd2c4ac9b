"""The tokens of one side become a tree, or the parser says at which token it stopped."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import replace
from fractions import Fraction

from derive.notation import syntax, trees
from derive.notation import vocabulary as words
from derive.notation.cases import split_branch
from derive.notation.numerals import MAX_DIGITS, value_and_unit
from derive.notation.syntax import Bracket, Command, Name, Node, Number, Operator, Word
from derive.notation.tokens import (
    CLOSING,
    ENDS_OPERAND,
    NOTHING,
    OPAQUE,
    OPENING,
    SCRIPTS,
    STARTS_OPERAND,
    Token,
    extent,
)
from derive.source import Span

# Six Python frames a level, so this stays well inside the recursion limit. Real formulas nest ten deep.
MAX_DEPTH = 100

_FACTORS = STARTS_OPERAND | {"text"}
_GREEK_OPERATORS = {"Sigma": "sum", "Pi": "prod"}  # where a range stands under the letter
_SUFFIXES = SCRIPTS | {"prime", "postfix", "index"}
_MARKS = {"*": "star", "+": "plus", "-": "minus", "·": "bullet", ".": "bullet", ":": "bullet"}
_WANTS_MORE = SCRIPTS | {"plus", "operator", "separator", "relation"}
_CLOSER_KINDS = {"open": "close", "{": "}", "begin": "end"}
_ENDS_ITEM = CLOSING | {"separator"}


class ParseError(Exception):
    def __init__(self, token: Token, message: str, code: str = "unreadable") -> None:
        super().__init__(message)
        self.token = token
        self.code = code


def _variant(token: Token) -> str:
    if token.raw == rf"\var{token.text}":
        return "var"
    if token.kind == "font":
        return words.STYLES.get(token.raw, "")
    if token.note != "upright" or len(token.text) > 1 or token.text in words.UPRIGHT_BY_CUSTOM:
        return ""
    return words.STYLES.get(token.raw.partition("{")[0].partition(" ")[0], "")


def _more_than_a_formula(group: list[Token]) -> str:
    kinds = {token.kind for token in group}
    if group[0].kind == "begin":
        return "a grid whose cells are not all formulas"
    if kinds & {"text", "prose", "arrow"}:
        return "a bracket that holds words or logic"
    if "⟩" in group[-1].text or "⟨" in group[0].text:
        return "a state or an average"
    return "a set" if group[0].kind == "open" and group[0].text == "{" else ""


def _as_index(number: Node, token: Token) -> Node:
    """The digits of `x_{01}` are two indices, and not the number 1."""
    if len(token.text) < 2 or token.text[0] != "0" or not token.text.isdigit():
        return number
    digits = tuple(Number(token.span, Fraction(digit), Fraction(0)) for digit in token.text)
    return syntax.Separated(number.span, digits, (",",) * (len(digits) - 1))


class Parser:
    def __init__(self, tokens: list[Token], depth: int = 0) -> None:
        self.tokens = [*tokens, NOTHING, NOTHING]
        self.index = 0
        self.depth = depth
        self.in_script = False

    def side(self) -> Node:
        node = self.listing()
        if self.tokens[self.index] is not NOTHING:
            raise self.stuck()
        return node

    def take(self) -> Token:
        self.index += 1
        return self.tokens[self.index - 1]

    def since(self, start: Span) -> Span:
        return start.through(self.tokens[self.index - 1].span)

    def stuck(self) -> ParseError:
        token, before = self.tokens[self.index], self.tokens[self.index - 1]
        if token.kind in ("plus", "operator") and before.kind in ("plus", "operator"):
            return ParseError(token, f"`{token.raw}` follows `{before.raw}`", "doubled-sign")
        if token is NOTHING or (token.kind in CLOSING and before.kind in _WANTS_MORE):
            return ParseError(before, f"nothing follows `{before.raw}`")
        if token.kind in CLOSING:
            return ParseError(token, f"`{token.raw}` closes nothing", "unbalanced-bracket")
        if token.kind == "doubt":
            return ParseError(token, f"cannot tell whether `{token.raw}` is part of the formula")
        if token.kind == "unknown" and token.raw.startswith("\\"):
            return ParseError(token, f"unknown command `{token.raw}`")
        return ParseError(token, f"cannot read `{token.raw}` here")

    def deepen(self) -> None:
        self.depth += 1
        if self.depth > MAX_DEPTH:
            token = self.tokens[self.index - 1]
            raise ParseError(token, f"nested more than {MAX_DEPTH} deep", "over-limit")

    def or_opaque(self, read: Callable[[], Node], subject: Callable[[list[Token]], str]) -> Node:
        """Read the group that starts here. If it holds more than a formula, `subject` may say what it is."""
        start, state = self.index, (self.depth, self.in_script)
        try:
            return read()
        except ParseError as error:
            group = self.group_at(start) if error.code == "unreadable" else []
            if not (group and (said := subject(group))):
                raise
        self.index, (self.depth, self.in_script) = start + len(group), state
        return syntax.Opaque(extent(group), " ".join(f"{t.note} {t.text}".strip() for t in group), said)

    def group_at(self, start: int) -> list[Token]:
        depth, opener = 0, self.tokens[start].kind
        for end in range(start, len(self.tokens)):
            depth += (self.tokens[end].kind == opener) - (self.tokens[end].kind == _CLOSER_KINDS.get(opener))
            if depth <= 0 or opener not in OPENING:
                return self.tokens[start : end + 1] if end > start else []
        return []

    # From the loosest binding to the tightest

    def listing(self) -> Node:
        items: list[Node] = []
        separators: list[str] = []
        while True:
            members, signs = [self.placeholder() or self.signed()], []
            while self.tokens[self.index].kind == "relation":
                signs.append(self.take().text)
                members.append(self.signed())
            span = members[0].span.through(members[-1].span)
            items.append(syntax.Related(span, tuple(members), tuple(signs)) if signs else members[0])
            if self.tokens[self.index].kind != "separator":
                break
            separator = self.take().text
            if separator == "," and self.tokens[self.index].kind in CLOSING:
                break
            separators.append(separator)
        if not separators:
            return items[0]
        return syntax.Separated(items[0].span.through(items[-1].span), tuple(items), tuple(separators))

    def placeholder(self) -> Node | None:
        r"""The dot of `f(\cdot)`, the colon of `X_{:,j}`, and the index left out of `x_{<t}`."""
        token = self.tokens[self.index]
        if token.kind == "relation" and self.in_script:
            return Word(token.span, "bullet")
        if token.text in _MARKS and self.depth and self.tokens[self.index + 1].kind in _ENDS_ITEM:
            return Word(self.take().span, _MARKS[token.text])
        return None

    def signed(self) -> Node:
        first = self.tokens[self.index]
        signs = [self.take().text if first.kind == "plus" else ""]
        terms = [self.run()]
        while self.tokens[self.index].kind == "plus":
            signs.append(self.take().text)
            terms.append(self.run())
        if signs == [""]:
            return terms[0]
        return syntax.Signed(self.since(first.span), tuple(signs), tuple(terms))

    def run(self) -> Node:
        items: list[Node] = []
        wants_factor = True
        while True:
            token = self.tokens[self.index]
            if (
                token.kind in SCRIPTS
                and token.tex
                and wants_factor
                and self.tokens[self.index + 1].kind in _FACTORS
            ):
                items.append(self.prescript(token))
                wants_factor = False
            elif token.kind in _FACTORS:
                if token.kind == "number" and items and self.follows_number(items):
                    raise ParseError(token, "two numbers stand side by side")
                if (
                    token.kind == "text"
                    and not wants_factor
                    and token.text.partition(" ")[0] in words.CONNECTIVES
                ):
                    raise self.stuck()
                is_group = token.tex and token.kind in OPENING
                factor = self.or_opaque(self.primary, _more_than_a_formula) if is_group else self.primary()
                items.append(self.suffixed(factor))
                wants_factor = False
            elif self.in_script and self.is_mark(token, wants_factor and not items):
                items.append(Word(self.take().span, _MARKS[token.text]))
                wants_factor = False
            elif token.kind == "operator" and not wants_factor:
                items.append(Operator(self.take().span, token.text))
                wants_factor = True
            elif token.kind == "stop" and token.tex and not wants_factor:
                self.take()
                if self.tokens[self.index].kind not in CLOSING:  # else the sentence ends inside a bracket
                    items.append(syntax.Opaque(token.span, ".", "a full stop between two factors"))
            elif wants_factor and self.is_unary(token, items):
                items.append(Operator(self.take().span, token.text))
            elif token.kind == "evaluated" and not wants_factor:
                self.deepen()
                span = items[0].span.through(self.take().span)
                items = [self.suffixed(Bracket(span, "", trees.run_of(items), "|"))]
            elif wants_factor:
                raise self.stuck()
            else:
                return trees.run_of(items)

    def prescript(self, mark: Token) -> Node:
        """`{}_n C_k`. In `n_{_i}` it only lowers the index."""
        node = self.suffixed(syntax.Opaque(mark.span, "", "a script that stands before its letter"))
        lowers = self.in_script and isinstance(node, syntax.Scripted) and not node.sup
        return node.sub if lowers and isinstance(node, syntax.Scripted) and node.sub else node

    def follows_number(self, items: list[Node]) -> bool:
        last, before = items[-1], self.tokens[self.index - 1]
        if before.kind == "index":
            return isinstance(last, syntax.Scripted) and isinstance(last.base, Name)
        return before.text == "%" or (isinstance(last, Number) and before.kind == "number")

    def is_mark(self, token: Token, first: bool) -> bool:
        if token.text not in _MARKS or token.kind == "separator":
            return False
        return (
            self.tokens[self.index + 1].kind in _ENDS_ITEM
            or token.kind == "stop"
            or (first and token.text in "*·")
        )

    def is_unary(self, token: Token, items: list[Node]) -> bool:
        if token.kind != "plus" or self.tokens[self.index + 1].kind not in _FACTORS:
            return False
        return token.text == "-" or (token.text == "+" and bool(items))

    def suffixed(self, node: Node) -> Node:
        depth = self.depth
        while self.tokens[self.index].kind in _SUFFIXES:
            token = self.take()
            self.deepen()
            if token.kind == "prime":
                node = trees.with_primes(self.since(node.span), node, len(token.text))
            elif token.kind == "postfix":
                node = syntax.Postfix(self.since(node.span), token.text, node)
            elif token.kind == "index":
                node = trees.with_script(
                    self.since(node.span), node, "_", _as_index(self.number(token), token)
                )
            else:
                node = self.scripted(node, token)
        self.depth = depth
        return node

    def scripted(self, base: Node, mark: Token) -> Node:
        braced = self.tokens[self.index].kind == "{"
        start = self.index + braced
        end = start
        while self.tokens[end].kind == "prime" or (end == start and self.tokens[end].text == "∘"):
            end += 1
        if self.tokens[end].kind == "}" if braced else end > start:
            self.index = end + braced
            span = self.since(base.span)
            if self.tokens[start].text == "∘":
                return syntax.Postfix(span, "degrees", base)
            return trees.with_primes(span, base, end - start) if end > start else replace(base, span=span)
        if braced and end > start and self.tokens[start].kind == "prime" and mark.kind == "^":
            base = trees.with_primes(base.span, base, end - start)  # as in `x^{\prime 2}`
            del self.tokens[start:end]
        outer, self.in_script = self.in_script, True
        if mark.tex or braced:
            script = self.or_opaque(self.argument, lambda _: "a script that is no formula")
        else:
            script = self.typed_script(base, mark)
        self.in_script = outer
        if mark.kind == "_" and isinstance(script, Number):
            script = _as_index(script, self.tokens[start])
        if mark.kind == "_" and isinstance(base, syntax.Name) and isinstance(script, syntax.Related):
            is_range = script.signs in (("=",), ("∈",)) and base.text in _GREEK_OPERATORS
            base = Word(base.span, _GREEK_OPERATORS[base.text]) if is_range else base
        return trees.with_script(self.since(base.span), base, mark.kind, script)

    def typed_script(self, base: Node, mark: Token) -> Node:
        """A whole number or word. A power takes a sign, and goes on to the right."""
        token, following = self.tokens[self.index : self.index + 2]
        if token.kind == "plus" and following.kind in _FACTORS and not following.gap:
            self.take()
            self.deepen()
            term = self.typed_script(base, mark)
            return syntax.Signed(self.since(token.span), (token.text,), (term,))
        glued = following.kind == "_" and len(token.text) == 2 if mark.kind == "_" else token.text[:1] == "T"
        if token.text in _MARKS or (token.splittable and glued):
            return self.argument()
        node = self.primary()
        if self.tokens[self.index].kind == "index":
            index = self.number(self.take())
            node = trees.with_script(self.since(node.span), node, "_", index)
        if mark.kind == "_" or token.text == "T":
            return node
        if (
            token.kind == "word"
            and token.text in words.FUNCTION_NAMES
            and self.tokens[self.index].kind == "open"
        ):
            node = trees.run_of([node, self.primary()])
        of_e = isinstance(base, Number) or (isinstance(base, Name) and base.text == "e")
        while (kind := self.tokens[self.index].kind) == "^" or (
            kind == "_" and of_e and token.kind == "name"
        ):
            self.deepen()
            node = self.scripted(node, self.take())
        return node

    def argument(self) -> Node:
        """What TeX takes: a group or one token."""
        token = self.tokens[self.index]
        if token.text in _MARKS and self.in_script:
            return Word(self.take().span, _MARKS[token.text])
        if len(token.text) > 1 and (token.splittable or (token.kind == "number" and token.text.isdigit())):
            start, end = token.span
            exact = end - start == len(token.text)
            head, rest = (Span(start, start + 1), Span(start + 1, end)) if exact else (token.span, token.span)
            splittable = token.splittable and len(token.text) > 2
            self.tokens[self.index : self.index + 1] = (
                replace(token, text=token.text[0], span=head, splittable=False),
                replace(token, text=token.text[1:], span=rest, splittable=splittable),
            )
        return self.primary() if self.in_script else self.or_opaque(self.primary, _more_than_a_formula)

    def primary(self) -> Node:
        token = self.tokens[self.index]
        kind = token.kind
        if kind not in _FACTORS:
            raise self.stuck()
        self.index += 1
        if token.note == OPAQUE:
            return syntax.Opaque(token.span, token.text, token.subject)
        if kind in ("name", "text"):
            return Name(token.span, token.text, token.note, token.splittable, _variant(token))
        if kind == "number":
            return self.number(token)
        if kind == "word":
            return Word(token.span, token.text)
        depth = self.depth
        self.deepen()
        node: Node = getattr(self, "group" if kind == "{" else f"read_{kind}")(token)
        self.depth = depth
        return node

    def number(self, token: Token) -> Node:
        read = value_and_unit(token.text)
        if read is None:
            raise ParseError(token, f"a number has more than {MAX_DIGITS} digits", "over-limit")
        return Number(token.span, *read)

    def close(self, opener: Token, kind: str) -> Token:
        token = self.tokens[self.index]
        if token.kind == kind:
            return self.take()
        if token is NOTHING or token.kind in CLOSING:
            stray = token.kind == "close"
            message = f"`{token.raw}` closes nothing" if stray else f"`{opener.raw}` is never closed"
            raise ParseError(token if stray else opener, message, "unbalanced-bracket")
        raise self.stuck()

    def group(self, opener: Token) -> Node:
        if self.tokens[self.index].kind == "}":
            raise ParseError(opener, "an argument is empty")
        node = self.listing()
        if self.tokens[self.index].kind == "infix":
            name = self.take().text
            parts = node, self.listing()
            node = (
                syntax.Separated(node.span, parts, (",",))
                if name == "stack"
                else Command(node.span, name, parts)
            )
        self.close(opener, "}")
        return replace(node, span=self.since(opener.span))

    def read_open(self, opener: Token) -> Node:
        if opener.text == "{" and (cases := self.braced_cases(opener)):
            return cases
        start = self.index
        inside = None if self.tokens[self.index].kind == "close" else self.listing()
        if opener.text == "[" and isinstance(inside, syntax.Run) and self.is_row(inside, start):
            inside = syntax.Matrix(inside.span, (inside.items,))
        closer = self.close(opener, "close")
        span = self.since(opener.span)
        is_interval = isinstance(inside, syntax.Separated) and len(inside.items) == 2 and closer.text in ")]["
        is_mixed = opener.text + closer.text in words.MIXED_BRACKETS
        if opener.text and closer.text != words.CLOSERS.get(opener.text) and not (is_interval or is_mixed):
            message = f"`{opener.raw}` is closed by `{closer.raw}`"
            raise ParseError(closer, message, "unbalanced-bracket")
        if inside and ((isinstance(inside, syntax.Matrix) and opener.text in "([") or not closer.text):
            return replace(inside, span=span) if closer.text != "|" else Bracket(span, "", inside, "|")
        return Bracket(span, opener.text, inside, closer.text)

    def is_row(self, run: syntax.Run, start: int) -> bool:
        r"""`[u \quad v]` sets two columns side by side, unless a name or a function takes the bracket."""
        spaced = {token.span.start for token in self.tokens[start : self.index] if token.gap and token.tex}
        is_taken = self.tokens[start - 2].kind in ENDS_OPERAND | {"word"}
        apart = all(item.span.start in spaced for item in run.items[1:])
        return apart and not is_taken and not any(isinstance(item, Operator | Word) for item in run.items)

    def read_accent(self, token: Token) -> Node:
        base = self.argument()
        return trees.with_accent(self.since(token.span), token.text, base)

    def read_font(self, token: Token) -> Node:
        base = self.primary() if token.raw in words.FONT_SWITCHES else self.argument()
        return trees.with_font(self.since(token.span), token.text, base, _variant(token))

    def read_command(self, token: Token) -> Node:
        name = token.text
        if name in ("dv", "pdv") and self.tokens[self.index].text == "*":
            self.take()
        has_option = name in ("sqrt", "dv", "pdv") and self.tokens[self.index].text == "["
        option = self.primary() if has_option else None
        option = option.inside if isinstance(option, Bracket) else option
        if name == "substack":
            return self.stack(token)
        if name in ("dv", "pdv") and [t.kind for t in self.tokens[self.index : self.index + 2]] == ["{", "}"]:
            self.index += 2  # the operator alone
        arguments = [self.argument()]
        if name in ("frac", "binom", "underset"):
            arguments.append(self.argument())
        while name in ("dv", "pdv") and self.tokens[self.index].kind == "{" and len(arguments) < 3:
            arguments.append(self.primary())
        span = self.since(token.span)
        if name in ("dv", "pdv"):
            return trees.derivative(span, name == "pdv", option, arguments)
        if name == "transposed":
            return syntax.Scripted(span, arguments[0], sup=Word(token.span, "top"))
        if name in ("abs", "norm"):
            bar = "|" if name == "abs" else "‖"
            return Bracket(span, bar, arguments[0], bar)
        if name == "underset":
            base = arguments[1]
            is_operator = isinstance(base, Name) and (
                base.font in ("blackboard", "upright") or base.text == "E"
            )
            if not (is_operator or isinstance(base, Word)):  # what stands under a symbol describes it
                return replace(arguments[1], span=span)
            return trees.with_script(span, arguments[1], "_", arguments[0])
        return Command(span, name, (*arguments, option) if option else tuple(arguments))

    # Environments

    def rows(self, opener: Token, closer: str) -> list[list[list[Token]]]:
        """The cells up to the end of an environment, which is stepped over."""
        rows: list[list[list[Token]]] = [[[]]]
        depth = 0
        while (token := self.tokens[self.index]) is not NOTHING and (depth or token.kind != closer):
            self.index += 1
            depth += (token.kind in ("begin", "{")) - (token.kind in ("end", "}"))
            if depth or token.kind not in ("row", "&"):
                rows[-1][-1].append(token)
            elif token.kind == "row":
                rows.append([[]])
            else:
                rows[-1].append([])
        self.close(opener, closer)
        if not any(any(row) for row in rows):
            raise ParseError(opener, "an environment is empty")
        return [row for row in rows if any(row)]

    def cell(self, tokens: list[Token], opener: Token) -> Node:
        while tokens and tokens[-1].kind in ("separator", "stop"):
            tokens = tokens[:-1]
        if not tokens:
            raise ParseError(opener, "a cell is empty")
        # A cell costs twice the frames of a bracket.
        return Parser(tokens, self.depth + 1).side()

    def stack(self, command: Token) -> Node:
        if self.tokens[self.index].kind != "{":
            raise self.stuck()
        lines = [self.cell(row[0], command) for row in self.rows(self.take(), "}")]
        if len(lines) == 1:
            return replace(lines[0], span=self.since(command.span))
        return syntax.Separated(self.since(command.span), tuple(lines), (",",) * (len(lines) - 1))

    def read_begin(self, opener: Token) -> Node:
        if opener.text in words.CASES and self.tokens[self.index].kind == "begin":
            start, rows = self.index, self.rows(self.take(), "end")  # a grid inside holds the branches
            if self.tokens[self.index].kind == "end":
                self.take()
                return syntax.Cases(
                    self.since(opener.span), tuple([self.branch(row, opener) for row in rows])
                )
            self.index = start
        rows = self.rows(opener, "end")
        span = self.since(opener.span)
        if opener.text in words.CASES:
            return syntax.Cases(span, tuple([self.branch(row, opener) for row in rows]))
        if opener.text not in words.MATRIX_BRACKETS:
            return replace(
                self.cell([token for row in rows for cell in row for token in cell], opener), span=span
            )
        blank = Word(opener.span, "empty")
        cells = [tuple([self.cell(cell, opener) if cell else blank for cell in row]) for row in rows]
        matrix = syntax.Matrix(span, tuple(cells))
        bar = words.MATRIX_BRACKETS[opener.text]
        return Bracket(span, bar, matrix, bar) if bar else matrix

    def braced_cases(self, opener: Token) -> Node | None:
        r"""`\left\{ \begin{array} … \end{array} \right.`"""
        start = self.index
        if self.tokens[start].kind != "begin":
            return None
        rows = self.rows(self.take(), "end")
        if self.tokens[self.index].kind != "close" or self.tokens[self.index].text:
            self.index = start
            return None
        self.take()
        return syntax.Cases(self.since(opener.span), tuple([self.branch(row, opener) for row in rows]))

    def branch(self, row: list[list[Token]], opener: Token) -> tuple[Node, Node | None]:
        value, condition = split_branch(row)
        node = self.cell(value, opener)
        if condition == []:
            raise ParseError(opener, "a case has no condition")
        return node, self.cell(condition, opener) if condition else None
