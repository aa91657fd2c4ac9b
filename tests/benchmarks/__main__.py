"""Every benchmark in one run. Times are CPU times unless they say otherwise."""

import argparse
import compileall
from importlib import import_module
from pathlib import Path

import derive
from tests.benchmarks import claims, editing, scaling


def _rows_of(module):
    return lambda options: import_module(f"tests.benchmarks.{module}").run()


SECTIONS = {
    "pairs": claims.pairs,
    "start-up": scaling.start_up,
    "matrices": claims.matrices,
    "probability": claims.probability,
    "growth": scaling.growth,
    "jobs": scaling.jobs,
    "pytest": scaling.plugin,
    "documents": scaling.documents,
    "edits": editing.latency,
    "edits-memory": editing.memory,
    **{module: _rows_of(module) for module in ("holes", "models", "agreement")},
}


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.benchmarks", description=__doc__)
    parser.add_argument(
        "pairs",
        nargs="?",
        type=Path,
        default=Path(__file__).with_name("pairs.tsv"),
        help="lines of left, right and `holds` or `wrong`, parted by tabs",
    )
    parser.add_argument("--documents", metavar="FOLDER", help="real documents, for time per link and memory")
    parser.add_argument("--only", action="append", choices=SECTIONS, help="run this section; may be repeated")
    options = parser.parse_args()
    compileall.compile_dir(Path(derive.__file__).parent, quiet=1)  # as installing did for the others
    for name in options.only or SECTIONS:
        print(name)
        for measure, value in SECTIONS[name](options):
            print(f"  {measure}: {value}", flush=True)


if __name__ == "__main__":
    main()
