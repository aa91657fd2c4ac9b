"""Time per claim, beside Math-Verify."""

import json
import sys
from functools import cache
from pathlib import Path
from statistics import mean, median
from tempfile import TemporaryDirectory
from typing import NamedTuple

from tests.benchmarks import texts
from tests.benchmarks.probability import CLAIMS
from tests.benchmarks.timing import Usage, measured, spread


class Heat(NamedTuple):
    verdicts: tuple[str, ...]
    seconds: tuple[float, ...]
    process: Usage


def heat(tool, claims, warm_up):
    """The claims after the warm-up, which pays for start-up and counts only towards the whole process."""
    with TemporaryDirectory() as folder:
        path = Path(folder, "claims.json")
        path.write_text(json.dumps([*warm_up, *claims]), encoding="utf-8")
        process = measured(sys.executable, "-m", "tests.benchmarks.contender", tool, str(path))
    return Heat(*zip(*json.loads(process.output)[len(warm_up) :], strict=True), process)


def read_pairs(path):
    lines = path.read_text(encoding="utf-8-sig").splitlines()
    return [line.split("\t") for line in lines if line.strip()]


@cache
def rival(path):
    return heat("math-verify", [pair[:2] for pair in read_pairs(path)], texts.WARM_UP_PAIRS)


def pairs(options):
    rows = read_pairs(options.pairs)
    written, warm_up = ([texts.of_pair(*row[:2]) for row in part] for part in (rows, texts.WARM_UP_PAIRS))
    ours, theirs = heat("derive", written, warm_up), rival(options.pairs)
    for name, found in (("derive", ours), ("Math-Verify", theirs)):
        right = sum(verdict == row[2] for verdict, row in zip(found.verdicts, rows, strict=True))
        yield f"{name}: right", f"{right} of {len(rows)}"
        yield f"{name}: per claim", spread(found.seconds)
        yield f"{name}: whole process", f"{found.process.cpu:.2f} s"
    for name, average in (("median", median), ("mean", mean)):
        yield f"times as fast, {name} claim", f"{average(theirs.seconds) / average(ours.seconds):.1f}"
    yield "times as fast, whole process", f"{theirs.process.cpu / ours.process.cpu:.1f}"


def _rows(claims, options):
    found = heat("derive", claims, texts.WARM_UP_TEXTS)
    yield "confirmed", f"{found.verdicts.count('holds')} of {len(claims)}"
    yield "per claim", spread(found.seconds)
    yield "slowest claim", f"{1000 * max(found.seconds):.0f} ms"
    share = median(found.seconds) / mean(rival(options.pairs).seconds)
    yield "median, over Math-Verify's mean for a scalar pair", f"{share:.3f}"


def matrices(options):
    return _rows(texts.MATRIX_CLAIMS, options)


def probability(options):
    return _rows(CLAIMS, options)
