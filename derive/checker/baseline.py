"""Old findings, set aside so that only new ones fail.

A finding is known by its file, verdict and text, so it survives moved lines and rewrapping. Paths are
relative to the baseline file. A second copy of a recorded finding is new.
"""

from __future__ import annotations

import json
import os
from collections import Counter
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

from derive.checker.atomic import write_atomically
from derive.checker.results import MAX_CLAIM_LENGTH, CheckedFile, Report, Result
from derive.policy.verdicts import Verdict

VERSION = 1


class BaselineError(Exception):
    """The message is one line that names the file."""


class Finding(NamedTuple):
    path: str
    verdict: str
    claim: str


def set_aside(report: Report) -> Report:
    """The report without the findings that each file's baseline holds."""
    errors = list(report.errors)
    recorded: dict[Path, Counter[Finding]] = {}
    for baseline in _baselines(report):
        try:
            recorded[baseline] = Counter(_read(baseline))
        except BaselineError as error:
            errors.append(str(error))
    files = (
        _without(file, path, recorded[path]) if (path := file.task.baseline) and path in recorded else file
        for file in report.files
    )
    return Report(tuple(files), tuple(errors))


def write_baselines(report: Report, *, strict: bool = False) -> dict[Path, int]:
    """Record the findings, and count each baseline's. Those of files that were not checked are kept."""
    counts = {}
    for baseline in _baselines(report):
        files = {_name(file, baseline): file for file in report.files if file.task.baseline == baseline}
        old = _read(baseline) if baseline.exists() else []
        findings = [kept for kept in old if kept.path not in files and (baseline.parent / kept.path).exists()]
        for name, file in files.items():
            findings += [_finding(name, file, result) for result in file.results if result.is_finding(strict)]
        _write(baseline, findings)
        counts[baseline] = len(findings)
    return counts


def _baselines(report: Report) -> list[Path]:
    return list(dict.fromkeys(file.task.baseline for file in report.files if file.task.baseline))


def _without(file: CheckedFile, baseline: Path, recorded: Counter[Finding]) -> CheckedFile:
    name = _name(file, baseline)
    new = []
    for result in file.results:
        finding = _finding(name, file, result)
        if result.verdict is Verdict.UNKNOWN and not recorded[finding]:
            # A refutation that is now only a doubt is no new finding.
            finding = finding._replace(verdict=Verdict.REFUTED.value)
        if recorded[finding]:
            recorded[finding] -= 1
        else:
            new.append(result)
    return replace(file, results=tuple(new), set_aside=len(file.results) - len(new))


def _name(file: CheckedFile, baseline: Path) -> str:
    real = os.path.realpath(file.task.path)
    return Path(os.path.relpath(real, os.path.realpath(baseline.parent))).as_posix()


def _finding(name: str, file: CheckedFile, result: Result) -> Finding:
    saved = file.source[result.extent][:MAX_CLAIM_LENGTH]
    return Finding(name, result.verdict.value, "".join(saved.split()))


def _read(path: Path) -> list[Finding]:
    try:
        content = json.loads(path.read_bytes())
        if content["version"] != VERSION:
            raise BaselineError(f"{path}: a baseline of version {content['version']}; {VERSION} is supported")
        return [Finding(*(str(entry[key]) for key in Finding._fields)) for entry in content["findings"]]
    except FileNotFoundError as error:
        raise BaselineError(f"{path}: no such baseline; make it with --write-baseline") from error
    except OSError as error:
        raise BaselineError(f"{path}: {error.strerror}") from error
    except (ValueError, KeyError, TypeError, RecursionError) as error:
        raise BaselineError(f"{path}: not a baseline file") from error


def _write(path: Path, findings: list[Finding]) -> None:
    content = {"version": VERSION, "findings": [finding._asdict() for finding in sorted(findings)]}
    try:
        write_atomically(path, f"{json.dumps(content, indent=2)}\n".encode())
    except OSError as error:
        raise BaselineError(f"{path}: {error.strerror}") from error
