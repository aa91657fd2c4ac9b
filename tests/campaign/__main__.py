"""Runs a campaign, and prints each find and the counts. The exit status is 1 if anything was found."""

import argparse
import sys
import time
from collections import Counter

from tests.campaign.running import KINDS, draw, examine

COLUMNS = {
    "true: confirmed": (True, "holds"),
    "open": (True, "open"),
    "REFUTED": (True, "wrong"),
    "false: refuted": (False, "wrong"),
    "open ": (False, "open"),
    "CONFIRMED": (False, "holds"),
}


def print_counts(counts, totals, seconds):
    print(f"{'kind':20} {'claims':>7}", *(f"{title:>7}" for title in COLUMNS), "ms each")
    for kind in [*(kind for kind in KINDS if totals[kind]), "all"]:
        cells = (f"{counts[kind, *key]:{max(len(title), 7)}}" for title, key in COLUMNS.items())
        print(f"{kind:20} {totals[kind]:7}", *cells, f"{1000 * seconds[kind] / totals[kind]:7.1f}")


def main():
    parser = argparse.ArgumentParser(prog="python -m tests.campaign", description=__doc__)
    parser.add_argument("--claims", type=int, default=1000)
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--kinds", nargs="+", choices=KINDS, default=list(KINDS), metavar="KIND")
    options = parser.parse_args()
    counts, totals, seconds, finds = Counter(), Counter(), Counter(), 0
    try:
        for number in range(options.claims):
            start = time.process_time()
            trial = examine(*draw(options.seed, number, options.kinds))
            for row in (trial.kind, "all"):
                seconds[row] += time.process_time() - start
                totals[row] += 1
                counts[row, trial.claim.true, trial.outcome] += 1
            if trial.find:
                finds += 1
                print(f"--- claim {number}, {trial.kind}: {trial.find}\n{trial.claim.text}\n", flush=True)
    finally:
        if totals:
            print_counts(counts, totals, seconds)
        print(f"{finds} finds")
    return bool(finds)


if __name__ == "__main__":
    sys.exit(main())
