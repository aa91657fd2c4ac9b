"""What an edit costs in the editor, in time and in memory."""

import gc
import random
import re
import sys
from pathlib import Path
from statistics import median

from pygls.workspace import PositionCodec

from derive.checker.cache import Cache
from derive.checker.discovery import Finder
from derive.checker.running import read_task
from derive.cli import ALLOCATIONS_BETWEEN_COLLECTIONS
from derive.documents.model import DocumentError
from derive.editor import messages, revisions
from derive.notation.stream import parse_document
from derive.notation.syntax import Chain
from derive.notation.vocabulary import LINKS
from tests.benchmarks.timing import timed

MIN_LINKS, EDITS_OF_A_KIND = 500, 5
MEMORY_EDITS = 1000
SMALL = "Let $f(x) = x^2 + {0}x$.\n\nThen $f'(x) = 2x + {0}$, and $2 + 3 = 5$.\n"


def _diagnose(path, text, cache):
    buffer = revisions.Buffer(Path(path).resolve().as_uri(), 0, text, "", PositionCodec())
    revision, _ = revisions.check(buffer, cache, lambda: False)
    return revision.file, [messages.diagnostic(revision, result) for result in revision.findings]


def _word(file, chance):
    at = chance.choice([found.end() for found in re.finditer(r" [a-z]{4,}(?= )", file.source.text)])
    return at, at, "s"


def _digit(file, chance):
    digits = (re.compile("[0-9]").search(file.source.text, *result.extent) for result in file.results)
    found = chance.choice(list(filter(None, digits)))
    return *found.span(), str(int(found[0]) % 9 + 1)


def _line(file, chance):
    at = chance.choice([found.end() for found in re.finditer("\n\n", file.source.text)])
    return at, at, "\n"


EDITS = {"a word": _word, "a digit in a link": _digit, "a new line": _line}


def _is_large(task):
    try:
        chains = (item for item in parse_document(read_task(task)) if isinstance(item, Chain))
    except DocumentError:
        return False
    return sum(sign.text in LINKS for chain in chains for sign in chain.signs) >= MIN_LINKS


def latency(options):
    if options.documents is None:
        yield "left out", "name a folder with --documents"
        return
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    finder = Finder()
    finder.add_path(options.documents)
    for task in filter(_is_large, finder.found.tasks):
        cache, chance, shares = Cache(), random.Random(0), []
        (file, _), first = timed(_diagnose, task.path, read_task(task).source.text, cache)
        yield task.path, f"{len(file.results)} links, first check {first:.1f} s"
        for _ in range(EDITS_OF_A_KIND):
            for kind, edit in EDITS.items():
                before = cache.decided
                (start, end, new), text = edit(file, chance), file.source.text
                (file, _), seconds = timed(_diagnose, task.path, text[:start] + new + text[end:], cache)
                shares.append(seconds / first)
                yield f"  {kind}", f"{shares[-1]:.3f}, {cache.decided - before} links decided again"
        yield "  all edits", f"median {median(shares):.3f} of the first check"


def memory(options):
    """Every edit makes a text that was never seen."""
    cache = Cache()
    for number in range(1, MEMORY_EDITS + 1):
        _diagnose("notes.md", SMALL.format(number), cache)
        if number % (MEMORY_EDITS // 5) == 0:
            gc.collect()
            yield f"after {number} edits", f"{sys.getallocatedblocks()} blocks, {len(cache)} cached links"
