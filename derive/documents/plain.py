"""Plain text: the maths delimiters of Markdown, and lines as they were typed."""

from __future__ import annotations

import re

from derive.documents.delimiters import OPENER, Delimiters
from derive.documents.directives import FENCE, take_borrowed_fence
from derive.documents.draft import Context, Draft, assemble
from derive.documents.emphasis import STRONG_MARK, hide_emphasis
from derive.documents.layout import Layout
from derive.documents.model import Piece
from derive.documents.silence import ANY_COMMENT
from derive.source import Text

TOKEN = re.compile(
    rf"{FENCE}|(?P<comment>{ANY_COMMENT})|(?P<maths>{OPENER})|\\[\\$]"
    r"|(?<![\w)`])`(?P<code>[^`\s][^`\n]*+)`(?!\w)",  # after a name or a bracket, a backtick is a prime
    re.M,
)


def read(text: Text, context: Context) -> list[Piece]:
    draft = Draft(text, context)
    delimiters = Delimiters(draft)
    position = 0
    while found := TOKEN.search(draft.chars, position):
        position = found.end()
        if found["fence"]:
            position = take_borrowed_fence(delimiters, found)
        elif found["comment"]:
            draft.comment(*found.span())
        elif found["maths"]:
            position = delimiters.take(*found.span()) or position
        elif found["code"]:
            draft.put_code(*found.span(), slice(*found.span("code")))
    layout = Layout(draft, "text")
    hide_emphasis(draft, STRONG_MARK)
    return assemble(layout.parts())
