"""What an edit costs in the editor, in time and in memory."""

import gc
import random
import re
import sys
from itertools import cycle, islice
from pathlib import Path
from statistics import median

from pygls.workspace import PositionCodec

from derive.checker.cache import Cache
from derive.checker.discovery import Finder
from derive.checker.running import read_task
from derive.documents.model import DocumentError
from derive.editor import messages, revisions
from derive.editor.buffers import Buffer, Pane
from derive.notation.stream import parse_document
from derive.notation.syntax import Chain
from derive.notation.vocabulary import LINKS
from derive.terms.stack import ALLOCATIONS_BETWEEN_COLLECTIONS
from tests.benchmarks.timing import timed

MIN_LINKS, EDITS_OF_A_KIND = 500, 10
MEMORY_EDITS = 1000


def _diagnose(path, text, cache):
    uri = Path(path).resolve().as_uri()
    buffer = Buffer(uri, [Pane(uri, 0, text, "", PositionCodec())])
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


def _large(folder):
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    finder = Finder()
    finder.add_path(folder)
    return filter(_is_large, finder.found.tasks)


def _edits(path, file, cache):
    """Without end, each on top of the last, with its kind and its time."""
    chance = random.Random(0)
    for kind, edit in cycle(EDITS.items()):
        (start, end, new), text = edit(file, chance), file.source.text
        (file, _), seconds = timed(_diagnose, path, text[:start] + new + text[end:], cache)
        yield kind, seconds


def latency(options):
    if options.documents is None:
        yield "left out", "name a folder with --documents"
        return
    for task in _large(options.documents):
        cache = Cache()
        (file, _), first = timed(_diagnose, task.path, read_task(task).source.text, cache)
        yield task.path, f"{len(file.results)} links, first check {first:.1f} s"
        times = list(islice(_edits(task.path, file, cache), EDITS_OF_A_KIND * len(EDITS)))
        for wanted in (*EDITS, "all edits"):
            shares = [seconds / first for kind, seconds in times if wanted in (kind, "all edits")]
            yield f"  {wanted}", f"median {median(shares):.3f} of the first check, at most {max(shares):.3f}"


def memory(options):
    if options.documents is None:
        yield "left out", "name a folder with --documents"
        return
    for task in _large(options.documents):
        cache = Cache()
        file, _ = _diagnose(task.path, read_task(task).source.text, cache)
        yield task.path, f"{len(file.results)} links"
        for number, _ in enumerate(islice(_edits(task.path, file, cache), MEMORY_EDITS), 1):
            if number % (MEMORY_EDITS // 10) == 0:
                gc.collect()
                yield f"  after {number} edits", f"{sys.getallocatedblocks()} blocks, {len(cache)} cached"
