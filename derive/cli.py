"""Arguments and exit status. Nothing heavy is imported until a command runs."""

from __future__ import annotations

import argparse
import atexit
import gc
import io
import os
import sys
from collections.abc import Sequence
from importlib import import_module

from derive import __version__
from derive.commands import Status, UsageError, complain
from derive.terms.stack import ALLOCATIONS_BETWEEN_COLLECTIONS

# Each is a module of `derive.commands` with `add_arguments(parser)` and `run(options)`.
COMMANDS = {
    "check": "give a verdict on every link in documents",
    "explain": "show how a line was read and why it got its verdict, or what a code means",
    "preview": "show a document typeset and checked in the browser, or open a scratchpad",
    "docs": "fill each `= ?` with its derivation, step by step",
    "server": "check documents in an editor, as a language server",
}


def main() -> int:
    """The `derive` program: `run`, in a process that is ours to tune."""
    gc.set_threshold(ALLOCATIONS_BETWEEN_COLLECTIONS)
    atexit.register(gc.freeze)  # skips the last collection, which frees nothing that exiting does not
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    return run(sys.argv[1:])


def run(arguments: Sequence[str]) -> int:
    try:
        status = _dispatch(arguments)
        sys.stdout.flush()
    except KeyboardInterrupt:
        return Status.INTERRUPTED
    except BrokenPipeError:
        # Python flushes once more as it exits, and would report the same error.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return Status.PIPE_CLOSED
    except (UsageError, OSError) as error:
        complain(str(error))
        return Status.ERROR
    except Exception as error:  # left to Python it would exit with 1, which means "refuted"
        complain(f"internal error: {type(error).__name__}: {error}")
        return Status.ERROR
    return status


def _dispatch(arguments: Sequence[str]) -> int:
    name = _program_parser().parse_args(arguments[:1]).command
    command = import_module(f"derive.commands.{name}")
    parser = argparse.ArgumentParser(prog=f"derive {name}", description=COMMANDS[name], allow_abbrev=False)
    command.add_arguments(parser)
    rest = _with_text_attached(arguments[1:])
    # Options may stand between paths, but argparse loses a `--` when it allows that.
    status: int = command.run(parser.parse_args(rest) if "--" in rest else parser.parse_intermixed_args(rest))
    return status


def _program_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        prog="derive",
        description="A linter for the maths in notes, books and code.",
        epilog="`derive COMMAND --help` lists the options of a command.",
    )
    parser.add_argument("--version", action="version", version=f"derive {__version__}")
    commands = parser.add_subparsers(dest="command", metavar="COMMAND", required=True)
    for name, purpose in COMMANDS.items():
        commands.add_parser(name, help=purpose)
    return parser


def _with_text_attached(arguments: Sequence[str]) -> list[str]:
    """`-e TEXT` as one argument, so that text that starts with a minus is not taken for an option."""
    attached = []
    remaining = iter(arguments)
    for argument in remaining:
        if argument == "--":
            attached += [argument, *remaining]
        elif argument in ("-e", "--text") and (text := next(remaining, None)) is not None:
            attached.append(f"--text={text}")
        else:
            attached.append(argument)
    return attached
