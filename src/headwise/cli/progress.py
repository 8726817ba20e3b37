"""Messages and progress, on standard error."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from headwise.render.layout import printable

REFRESH_SECONDS = 0.2
_CLEAR_LINE = "\r\x1b[K"


def say(message: str) -> None:
    """A line of its own. Messages quote the user's files, whose escapes must not take effect."""
    print(_CLEAR_LINE * sys.stderr.isatty() + printable(message), file=sys.stderr, flush=True)


class _Say(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say("headwise: " * (record.levelno >= logging.WARNING) + record.getMessage())


_HANDLER = _Say()


def show_log() -> None:
    logger = logging.getLogger("headwise")
    logger.setLevel(logging.INFO)
    logger.addHandler(_HANDLER)


@contextmanager
def status_line(wanted: bool = True) -> Iterator[Callable[[str], None]]:
    """A function that rewrites one line on a terminal, and does nothing elsewhere."""
    shown, last = wanted and sys.stderr.isatty(), 0.0

    def show(status: str) -> None:
        nonlocal last
        if shown and time.monotonic() - last > REFRESH_SECONDS:
            last = time.monotonic()
            print(_CLEAR_LINE + status, end="", file=sys.stderr, flush=True)

    try:
        yield show
    finally:
        if last:
            print(_CLEAR_LINE, end="", file=sys.stderr, flush=True)


def bar(progress: float, width: int = 30) -> str:
    return f"[{'#' * round(width * progress):<{width}}] {progress:.0%}"
