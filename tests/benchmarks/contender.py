"""Judges a list of claims in a process of its own, each once, so that no cache has seen one.

Usage: python -m tests.benchmarks.contender TOOL CLAIMS.json. It prints each verdict with its CPU seconds.
"""

import json
import sys
from pathlib import Path

from tests.benchmarks.timing import timed


def by_derive():
    import derive

    def judge(text):
        results = derive.check_text(text).results
        verdict = results[-1].verdict if results else derive.Verdict.UNKNOWN
        return "holds" if verdict.confirms else "wrong" if verdict == "refuted" else "unknown"

    return judge


def by_math_verify():
    from math_verify import parse, verify

    return lambda pair: "holds" if verify(parse(f"${pair[0]}$"), parse(f"${pair[1]}$")) else "wrong"


if __name__ == "__main__":
    judge = {"derive": by_derive, "math-verify": by_math_verify}[sys.argv[1]]()
    claims = json.loads(Path(sys.argv[2]).read_text(encoding="utf-8"))
    json.dump([timed(judge, claim) for claim in claims], sys.stdout)
