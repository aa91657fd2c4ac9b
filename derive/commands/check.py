"""`derive check`."""

from __future__ import annotations

import argparse
import os
import sys
import time
from contextlib import suppress
from dataclasses import replace
from functools import partial
from importlib import import_module
from pathlib import Path
from typing import TYPE_CHECKING

from derive.commands import Status, UsageError, complain
from derive.commands.inputs import add_input_arguments, find_inputs, leads_out, require_existing
from derive.commands.progress import progress_bar
from derive.report import FORMATS
from derive.report.terminal import Terminal, counted

if TYPE_CHECKING:
    from derive.checker.discovery import Found
    from derive.checker.results import Report

CLEAR_SCREEN = "\x1b[H\x1b[2J"
WATCHING = "Watching for changes. Press Ctrl-C to stop."
NO_CACHE = "DERIVE_NO_CACHE"


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_input_arguments(parser)
    parser.add_argument("--format", choices=FORMATS, default="text", help="of the report (default: text)")
    parser.add_argument("--strict", action="store_true", help="fail on unknown links too")
    parser.add_argument("-v", "--verbose", action="store_true", help="list every link")
    parser.add_argument("-j", "--jobs", type=_jobs, metavar="N", help="files at once (default: all cores)")
    parser.add_argument("--baseline", type=Path, metavar="FILE", help="set aside the findings in FILE")
    parser.add_argument("--no-cache", action="store_true", help="neither read nor write .derive_cache")
    action = parser.add_mutually_exclusive_group()
    action.add_argument("--diff", action="store_true", help="show the suggested edits as a diff")
    action.add_argument("--fix", action="store_true", help="apply the edits that are safe")
    action.add_argument("--write-baseline", action="store_true", help="record the findings in the baseline")
    action.add_argument("--watch", action="store_true", help="check again on each save, until Ctrl-C")
    parser.epilog = "Exit status: 0 if nothing is refuted, 1 if something is, 2 if a file cannot be read."


def run(options: argparse.Namespace) -> int:
    from derive.checker.baseline import set_aside

    started = time.perf_counter()
    _refuse_clashes(options)
    if options.watch:
        return _watch(options)
    found = _find(options)
    if options.write_baseline and not all(task.baseline for task in found.tasks):
        raise UsageError("--write-baseline needs --baseline FILE, or `baseline` in the configuration")
    if not (found.tasks or found.errors or options.force_exclude):
        complain("no documents found")
    report = _checked(found, options)
    if options.write_baseline:
        _record(report, options.strict)
    report = set_aside(_fix(report, options) if options.fix else report)
    if options.diff:
        report = _patchable(report)
    for error in report.errors:
        complain(error)
    _show(report, options, time.perf_counter() - started)
    return exit_status(report, strict=options.strict)


def exit_status(report: Report, *, strict: bool = False) -> Status:
    if report.errors:
        return Status.ERROR
    return Status.FINDINGS if any(result.fails(strict) for result in report.results) else Status.OK


def _find(options: argparse.Namespace) -> Found:
    found = find_inputs(options)
    if options.baseline:
        found.tasks = [replace(task, baseline=options.baseline) for task in found.tasks]
    return found


def _checked(found: Found, options: argparse.Namespace) -> Report:
    from derive.checker.running import check_all, check_task

    store = None
    if any(task.content is None for task in found.tasks) and not (
        options.no_cache or os.environ.get(NO_CACHE)
    ):
        from derive.checker.stored import Store

        store = Store.here()
    with progress_bar(len(found.tasks)) as advance:
        if not store:
            return check_all(found, options.jobs, advance)
        check = partial(check_task, checker=store.results_in)
        report = check_all(found, options.jobs, advance, check, preload=store.is_new)
    store.trim()
    return report


def _watch(options: argparse.Namespace) -> Status:
    from derive.checker.results import Report
    from derive.preview.watching import reports

    paths, shown, log = options.paths or ["."], Report(), _Log()
    require_existing(paths)
    for number, report in enumerate(reports(paths, lambda: log.left_out_of(_find(options)), options.jobs)):
        if number and (report.results, report.errors) == (shown.results, shown.errors):
            continue
        if sys.stdout.isatty():
            print(CLEAR_SCREEN, end="", flush=True)
        for error in report.errors:
            complain(error)
        log.latest = _show(shown := report, options)
        sys.stdout.flush()
        print(WATCHING, file=sys.stderr)
    return exit_status(shown, strict=options.strict)


class _Log:
    """Where `>` or `tee` puts our output. If that were checked, each report would give a longer one."""

    def __init__(self) -> None:
        self.latest, self._paths = "", set[str]()

    def left_out_of(self, found: Found) -> Found:
        for path in (task.path for task in found.tasks if task.path not in self._paths):
            with suppress(OSError):
                if self._is_log(path):
                    complain(f"{path} is not checked, since it holds these reports")
                    self._paths.add(path)
        return replace(found, tasks=[task for task in found.tasks if task.path not in self._paths])

    def _is_log(self, path: str) -> bool:
        with suppress(OSError):
            if os.path.samestat(os.stat(path), os.fstat(sys.stdout.fileno())):
                return True
        if sys.stdout.isatty() or not self.latest:
            return False
        text = Path(path).read_text(sys.stdout.encoding, "replace")
        return text.removesuffix(f"{WATCHING}\n").endswith(self.latest)


def _refuse_clashes(options: argparse.Namespace) -> None:
    if (options.fix or options.write_baseline or options.watch) and (options.text or "-" in options.paths):
        raise UsageError("--fix, --write-baseline and --watch need files, not -e or standard input")
    if options.diff and options.format != "text":
        raise UsageError(f"--diff prints a diff, and cannot be used with --format {options.format}")


def _record(report: Report, strict: bool) -> None:
    from derive.checker.baseline import BaselineError, write_baselines

    try:
        written = write_baselines(report, strict=strict)
    except BaselineError as error:
        raise UsageError(str(error)) from error
    for path, count in written.items():
        complain(f"{path} now holds {counted(count, 'finding')}")


def _fix(whole: Report, options: argparse.Namespace) -> Report:
    """Apply the repairs that the baseline does not hold, and report on the files as they then stand."""
    from derive.checker.baseline import set_aside
    from derive.checker.fixing import FixError, safe_edits, save_edits

    new = set_aside(whole)
    if new.errors != whole.errors:
        complain("nothing is fixed while the baseline cannot be read")
        return whole
    errors, files = list(whole.errors), {file.task.path: file for file in whole.files}
    findings = ((file, shown.results) for file, shown in zip(whole.files, new.files, strict=True))
    for file, edits, fixed in safe_edits(findings, options.jobs):
        path = file.task.path
        try:
            if leads_out(Path(path), options.paths or ["."]):
                raise FixError("it is a link that leads out of the project; name the file to fix it")
            save_edits(file, edits)
        except FixError as error:
            errors.append(f"{path}: not fixed: {error}")
        else:
            complain(f"{path}: applied {counted(len(edits), 'edit')}")
            files[path] = fixed
    return replace(whole, files=tuple(files.values()), errors=tuple(errors))


def _patchable(report: Report) -> Report:
    """With an error in place of each file whose edits could not be saved."""
    from derive.checker.fixing import FixError, file_edits, saved_and_edited

    errors, files = list(report.errors), []
    for file in report.files:
        try:
            if edits := file_edits(file, file.results):
                saved_and_edited(file, edits)
            files.append(file)
        except FixError as error:
            errors.append(f"{file.task.path}: no diff: {error}")
    return replace(report, files=tuple(files), errors=tuple(errors))


def _show(report: Report, options: argparse.Namespace, seconds: float | None = None) -> str:
    from derive.report.view import View

    layout = import_module("derive.report.diff" if options.diff else FORMATS[options.format])
    view = View(options.strict, options.verbose, Terminal.of(sys.stdout), seconds)
    output: str = layout.render(report, view)
    if view.terminal.interactive or (options.format == "text" and not options.diff):
        sys.stdout.write(output)
    else:  # a program reads it, whatever the locale, and a patch holds the very bytes of its files
        sys.stdout.buffer.write(output.encode("utf-8", "surrogateescape"))
    return output


def _jobs(text: str) -> int:
    if not text.isdecimal() or int(text) < 1:
        raise argparse.ArgumentTypeError(f"expected a whole number from 1 up, not {text!r}")
    return int(text)
