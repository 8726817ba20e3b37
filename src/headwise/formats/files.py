"""Files as text, in bounded pieces and lines, through their compression and encoding."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TextIO

from headwise.errors import InputError, UsageError, input_error

StrPath = str | os.PathLike[str]
Line = tuple[int, str | InputError]

STANDARD_STREAM = "-"
PIECE_CHARACTERS = 1 << 16
LINE_CHARACTERS = 1 << 20
COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
BYTE_ORDER_MARK = "\ufeff"
# Whitespace, control characters, the zero-width space and the byte-order mark are in no token.
SEPARATORS = r"\s\x00-\x1f\x7f-\x9f\u200b\ufeff"
# Nor is a terminal's colour code.
COLOUR_CODE = re.compile(r"\x1b\[[0-9;]{0,40}[mK]")
# `cat` leaves byte-order marks inside a file, DOS ends one with Ctrl-Z, and web pages add
# zero-width spaces.
_LINE_PADDING = f"\r\n{BYTE_ORDER_MARK}\x1a\u200b"


def source_name(path: StrPath) -> str:
    return "<stdin>" if path == STANDARD_STREAM else os.fspath(path)


def is_regular_file(path: StrPath) -> bool:
    return os.path.isfile(sys.stdin.fileno() if path == STANDARD_STREAM else path)  # noqa: PTH113


def uncompressed_name(path: StrPath) -> Path:
    path = Path(path)
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


def read_pieces(path: StrPath, encoding: str | None = None) -> Iterator[str]:
    """The text of a file in lines with their ends; a long line comes in several pieces."""
    name, lines = source_name(path), 0
    remedy = "name the file's encoding with --encoding, such as utf-16 or latin-1"
    try:
        with _open_text(path, encoding or "utf-8") as file:
            piece = file.readline(PIECE_CHARACTERS).removeprefix(BYTE_ORDER_MARK)
            while piece:
                # Without its byte-order mark, UTF-16 is valid UTF-8 that is half NULs.
                if piece.count("\0") > max(1, len(piece) // 4):
                    raise input_error(name, lines + 1, f"full of NUL bytes; {remedy}")
                yield piece
                lines += piece[-1] in "\r\n"
                piece = file.readline(PIECE_CHARACTERS)
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):  # The decoder reads ahead of the lines.
            lines += error.object.count(b"\n", 0, error.start)
        raise input_error(name, lines + 1, f"not {encoding or 'UTF-8'} text; {remedy}") from error
    except (OSError, EOFError, lzma.LZMAError, zlib.error) as error:
        reason = getattr(error, "strerror", None) or error
        raise InputError(f"{name}: cannot be read: {reason}") from error


def read_lines(path: StrPath, encoding: str | None = None) -> Iterator[tuple[int, str]]:
    """Numbered lines without their ends."""
    for number, line in lines_or_errors(path, encoding):
        if isinstance(line, InputError):
            raise line
        yield number, line


def lines_or_errors(
    path: StrPath, encoding: str | None, limit: int = LINE_CHARACTERS
) -> Iterator[Line]:
    """As `read_lines`, with an error in place of each line that is too long."""
    number, line, previous, too_long = 1, "", "", False
    for piece in read_pieces(path, encoding):
        split_crlf = piece == "\n" and previous.endswith("\r")
        previous = piece
        if split_crlf:
            continue
        if not too_long:
            line += piece
        if len(line) > limit:
            problem = f"longer than {limit:,} characters; split it, or check the file's format"
            yield number, input_error(source_name(path), number, problem)
            line, too_long = "", True
        if piece[-1] in "\r\n":
            if not too_long:
                yield number, line.strip(_LINE_PADDING)
            number, line, too_long = number + 1, "", False
    if line:
        yield number, line.strip(_LINE_PADDING)


@contextmanager
def _open_text(path: StrPath, encoding: str) -> Iterator[TextIO]:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError as error:
        raise UsageError(f"--encoding: {encoding!r} is not a known text encoding") from error
    if path == STANDARD_STREAM:
        # A file of our own: a thread that waits on sys.stdin would block the interpreter's exit.
        with open(sys.stdin.fileno(), encoding=encoding, newline="", closefd=False) as file:
            yield file
    else:
        with opener_for(path)(path, "rt", encoding=encoding, newline="") as file:
            yield file


def opener_for(path: StrPath) -> Callable[..., Any]:
    return COMPRESSIONS.get(Path(path).suffix.lower()) or open
