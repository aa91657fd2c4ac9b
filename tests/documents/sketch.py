"""A document's pieces on one line, so that a test is an input and an output."""

from derive.documents.load import read_text
from derive.documents.model import Gap, Grid, Maths, Prose

GAPS = {Gap.LINE: "↵", Gap.ITEM: "•", Gap.PARAGRAPH: "¶", Gap.SECTION: "§"}


def draw(pieces):
    return "".join(map(draw_piece, pieces))


def draw_piece(piece):
    if isinstance(piece, Gap):
        return GAPS[piece]
    if isinstance(piece, Grid):
        return "".join("[" + "¦".join(map(draw, row)) + "]" for row in piece.rows)
    if isinstance(piece, Maths):
        return ("⟦{}⟧" if piece.display else "⟨{}⟩").format(" ".join(piece.text.chars.split()))
    return f"«{piece.text.chars}»" if piece.code else piece.text.chars


def sketch(text, name="a.md", **options):
    return draw(read_text(text, name, **options).pieces)


def runs(document):
    for piece in document.pieces:
        if isinstance(piece, Grid):
            yield from (run for row in piece.rows for cell in row for run in cell)
        elif isinstance(piece, Prose | Maths):
            yield piece


def signs(document):
    """The offset of each equals sign that is read."""
    texts = [run.text for run in runs(document)]
    return [text.starts[index] for text in texts for index, char in enumerate(text.chars) if char == "="]
