"""Start-up, growth with size, workers, and whole documents."""

import json
import sys
from pathlib import Path
from statistics import mean
from tempfile import TemporaryDirectory

from tests.benchmarks import texts
from tests.benchmarks.claims import heat, rival
from tests.benchmarks.timing import DERIVE, RUNS, fastest, measured
from tests.testing.test_plugin import PLUGIN

ONE_LINE = r"$\frac{1}{1+e^{-z}} = \frac{e^z}{1+e^z}$"
FILES, SECTIONS = 8, 100


def start_up(options):
    sympy = fastest(sys.executable, "-c", "import sympy").cpu
    yield "importing SymPy", f"{sympy:.2f} s"
    for name, arguments in (("a one-line check", ("check", "-e", ONE_LINE)), ("--help", ("--help",))):
        seconds = fastest(*DERIVE, *arguments).cpu
        yield name, f"{seconds:.2f} s, {seconds / sympy:.2f} times that"


def growth(options):
    for name, write, size in (
        ("layers of backpropagation", texts.backpropagation, 1),
        ("sections", texts.notes, 20),
        ("chained definitions", texts.chained_definitions, 100),
    ):
        small, large = (_alone(write(count)) for count in (size, 10 * size))
        ratio = large.seconds[0] / small.seconds[0]
        for count, found in ((size, small), (10 * size, large)):
            yield f"{name}: {count}", f"{1000 * found.seconds[0]:.0f} ms, last link: {found.verdicts[0]}"
        yield f"{name}: ten times as many", f"{ratio:.1f} times as long"


def _alone(text):
    heats = [heat("derive", [text], texts.WARM_UP_TEXTS) for _ in range(RUNS)]
    return min(heats, key=lambda found: found.seconds)


def _write_notes(folder, files):
    for number in range(files):
        Path(folder, f"{number}.md").write_text(
            texts.notes(SECTIONS, 2 + number * SECTIONS), encoding="utf-8"
        )


def jobs(options):
    with TemporaryDirectory() as folder:
        _write_notes(folder, FILES)
        one, two = (
            measured(*DERIVE, "check", "--no-cache", "--format=json", f"--jobs={count}", folder)
            for count in (1, 2)
        )
    yield "wall time with 1 and with 2", f"{one.wall:.2f} s and {two.wall:.2f} s"
    yield "CPU time with 1 and with 2", f"{one.cpu:.2f} s and {two.cpu:.2f} s"
    yield "times as fast", f"{one.wall / two.wall:.2f}"
    yield "same output", "yes" if one.output == two.output else "NO"


def plugin(options):
    with TemporaryDirectory() as folder:
        _write_notes(folder, 1)
        command = fastest(*DERIVE, "check", "--no-cache", folder).cpu
        tests = fastest(
            sys.executable, "-m", "pytest", "-q", *PLUGIN, "--derive", f"--rootdir={folder}", folder
        ).cpu
    yield f"pytest --derive on {3 * SECTIONS} links", f"{tests:.2f} s"
    yield "derive check on the same", f"{command:.2f} s"


def documents(options):
    if options.documents is None:
        yield "left out", "name a folder with --documents"
        return
    run = measured(
        *DERIVE, "check", "--no-cache", "--format=json", "--jobs=1", options.documents, statuses=(0, 1, 2)
    )
    report = json.loads(run.output)
    links = len(report["results"])
    yield "files that could not be checked", str(len(report["errors"]))
    yield "links", f"{links} in {run.cpu:.1f} s"
    if links:
        yield "per link", f"{1000 * run.cpu / links:.1f} ms"
        yield (
            "over Math-Verify's mean for a pair",
            f"{run.cpu / links / mean(rival(options.pairs).seconds):.3f}",
        )
    yield "peak memory", f"{run.megabytes:.0f} MB"
