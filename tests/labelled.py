"""Model-labelled documents. `=== NAME` starts one, and `#:` a remark.

A label ends a line, and says what the links of that line must come to. No line without one may be refuted.

    @@holds     confirmed: some link is proved or tested, and the others are given
    @@proved    confirmed, and no link is only tested
    @@tested    confirmed, and some link is only tested, as one that rests on an estimate or a sample must be
    @@wrong     some link is refuted
    @@flagged   false, so no link is confirmed, and one is refuted or unknown: `--strict` reports the line
    @@open      neither confirmed nor refuted
    @@either    anything
"""

import re

import derive
from derive.policy.verdicts import Verdict

LABEL = re.compile(r"\s*@@(\w+)\s*$", re.MULTILINE)
# No message may show these.
OUR_NAMES = re.compile(
    r"(?<![\\`])#|[{(,]·[}),]|probability\.\w"
    r"|\\mathrm\{(?:rows|cols|len|count|size|low|high|(?:part|atom) \d+)\}"
)


def documents(path):
    text = re.sub(r"^#:.*\n", "", path.read_text("utf-8"), flags=re.MULTILINE)
    return dict(re.findall(r"=== (\S+)\n(.*?)(?=^=== |\Z)", text, re.DOTALL | re.MULTILINE))


def outcome(results):
    verdicts = {result.verdict for result in results}
    if Verdict.REFUTED in verdicts:
        return "wrong"
    return "holds" if any(v.confirms for v in verdicts) and Verdict.UNKNOWN not in verdicts else "open"


def wording(result):
    return filter(None, (result.message, result.needs, *result.notes, *(result.counterexample or ())))


def fitting_labels(results):
    found, verdicts = outcome(results), {result.verdict for result in results}
    labels = {found, "either"}
    if found == "holds":
        labels.add("tested" if Verdict.TESTED in verdicts else "proved")
    if any(result.fails(strict=True) for result in results) and not any(v.confirms for v in verdicts):
        labels.add("flagged")
    return labels


def shortfalls(text, path):
    """The lines whose verdicts are not what their labels say."""
    lines = text.splitlines()
    path.write_text("\n".join(LABEL.sub("", line) for line in lines) + "\n", "utf-8")
    results = derive.check(path).results
    faults = [result.claim for result in results if result.code == "internal-error"]
    faults += [text for result in results for text in wording(result) if OUR_NAMES.search(text)]
    if not results:
        faults.append("no link was found")
    for number, line in enumerate(lines, 1):
        own = [result for result in results if result.line == number]
        label, fitting = LABEL.search(line), fitting_labels(own)
        if not (label[1] in fitting if label else "wrong" not in fitting):
            faults.append(f"{', '.join(f'{r.verdict} ({r.code})' for r in own) or 'no link'}: {line}")
    return faults
