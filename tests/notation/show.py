"""Trees and streams as short strings, so that a test is one line."""

from derive.documents.model import Document, Gap, Maths, Prose
from derive.notation import syntax as s
from derive.notation.stream import parse_document, parse_formula
from derive.source import Source, Text


def show(node):
    match node:
        case None:
            return "_"
        case s.Number():
            return f"{float(node.value):.10g}"
        case s.Name():
            return f"{node.font}:{node.text}" if node.font else node.text
        case s.Word():
            return f"#{node.text}"
        case s.Operator():
            return node.text
        case s.Accented():
            return f"{node.accent}<{show(node.base)}>"
        case s.Scripted():
            scripts = [f"{mark}<{show(part)}>" for mark, part in (("_", node.sub), ("^", node.sup)) if part]
            return show(node.base) + "'" * node.primes + "".join(scripts)
        case s.Postfix():
            return show(node.base) + node.operator
        case s.Bracket():
            return node.opener + (show(node.inside) if node.inside else "") + node.closer
        case s.Command():
            return f"{node.name}<{'; '.join(map(show, node.arguments))}>"
        case s.Run():
            return "{" + " ".join(map(show, node.items)) + "}"
        case s.Signed():
            return "{" + " ".join(a + show(b) for a, b in zip(node.signs, node.terms, strict=True)) + "}"
        case s.Separated():
            return between(node.items, node.separators)
        case s.Related():
            return between(node.members, node.signs)
        case s.Matrix():
            return "matrix<" + "; ".join(" ".join(map(show, row)) for row in node.rows) + ">"
        case s.Cases():
            return "cases<" + "; ".join(f"{show(a)} if {show(b)}" for a, b in node.branches) + ">"
        case s.Opaque():
            return f"«{node.text}»"
        case s.Unreadable():
            return f"!{node.code}"
        case s.Chain():
            units = "".join(f" [{unit}]" for unit in node.units if unit)
            return between(node.members, [f" {sign.text} " for sign in node.signs]) + units
        case s.Arrow():
            return "⇔" if node.both_ways else "⇒"
        case s.Words():
            return f'"{node.text}"'
        case s.Table():
            return "table<" + "; ".join(" & ".join(map(show, row)) for row in node.rows) + ">"
        case Gap():
            return node.name


def between(nodes, marks):
    return show(nodes[0]) + "".join(mark + show(node) for mark, node in zip(marks, nodes[1:], strict=True))


def stream(items):
    return " ¦ ".join(map(show, items))


def latex(text):
    return stream(parse_formula(Text.at(text)))


def line_items(text):
    """A line of prose, in which dollars hold LaTeX."""
    pieces, offset = [], 0
    for index, part in enumerate(text.split("$")):
        pieces.append(Maths(Text.at(part, offset), False) if index % 2 else Prose(Text.at(part, offset)))
        offset += len(part) + 1
    return parse_document(Document(Source("line.txt", text), tuple(pieces)))


def line(text):
    return stream(line_items(text))
