"""One module for each subcommand, with `add_arguments(parser)` and `run(options) -> int`."""

import sys
from enum import IntEnum

from derive.report.terminal import harmless


class Status(IntEnum):
    OK = 0
    FINDINGS = 1
    ERROR = 2
    INTERRUPTED = 130  # as a shell reports SIGINT
    PIPE_CLOSED = 141  # and SIGPIPE


class UsageError(Exception):
    """A request that cannot be met. The message is one line."""


def complain(message: str) -> None:
    print(f"derive: {harmless(message)}", file=sys.stderr)
