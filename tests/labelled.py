"""Model-labelled documents. `=== NAME` starts one, and `#:` a remark.

A label ends a line: it `holds`, is `wrong`, stays `open`, or may be `either`. No other line may be refuted.
"""

import re

import derive
from derive.policy.verdicts import Verdict

LABEL = re.compile(r"\s*@@(\w+)\s*$", re.MULTILINE)


def documents(path):
    text = re.sub(r"^#:.*\n", "", path.read_text("utf-8"), flags=re.MULTILINE)
    return dict(re.findall(r"=== (\S+)\n(.*?)(?=^=== |\Z)", text, re.DOTALL | re.MULTILINE))


def outcome(results):
    verdicts = {result.verdict for result in results}
    if Verdict.REFUTED in verdicts:
        return "wrong"
    return "holds" if any(v.confirms for v in verdicts) and Verdict.UNKNOWN not in verdicts else "open"


def shortfalls(text, path):
    """The lines whose verdicts are not what their labels say."""
    lines = text.splitlines()
    path.write_text("\n".join(LABEL.sub("", line) for line in lines) + "\n", "utf-8")
    results = derive.check(path).results
    assert results
    faults = [result.claim for result in results if result.code == "internal-error"]
    for number, line in enumerate(lines, 1):
        found = outcome([result for result in results if result.line == number])
        label = LABEL.search(line)
        if not (label[1] in (found, "either") if label else found != "wrong"):
            faults.append(f"{found}: {line}")
    return faults
