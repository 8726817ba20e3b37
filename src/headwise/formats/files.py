"""Files in and out: compression, encoding, and output that appears whole or not at all."""

import bz2
import gzip
import io
import lzma
import os
import shutil
import sys
import uuid
import zlib
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, TextIO

from headwise.errors import InputError, UsageError, input_error

StrPath = str | os.PathLike[str]

STANDARD_STREAM = "-"
PIECE_CHARACTERS = 1 << 16
LINE_CHARACTERS = 1 << 20
COMPRESSIONS: dict[str, Callable[..., Any]] = {".gz": gzip.open, ".xz": lzma.open, ".bz2": bz2.open}
SCRATCH_FILES = ".*.headwise-partial"
BYTE_ORDER_MARK = "\ufeff"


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


def read_lines(
    path: StrPath, encoding: str | None = None, *, limit: int = LINE_CHARACTERS
) -> Iterator[tuple[int, str]]:
    """Numbered lines without their ends."""
    number, line, previous = 1, "", ""
    for piece in read_pieces(path, encoding):
        split_crlf = piece == "\n" and previous.endswith("\r")
        previous = piece
        if split_crlf:
            continue
        line += piece
        if len(line) > limit:
            raise input_error(source_name(path), number, f"longer than {limit:,} characters")
        if line[-1] in "\r\n":
            # Joining files with `cat` leaves their marks at the start of lines.
            yield number, line.rstrip("\r\n").removeprefix(BYTE_ORDER_MARK)
            number, line = number + 1, ""
    if line:
        yield number, line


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
        with _opener(path)(path, "rt", encoding=encoding, newline="") as file:
            yield file


def _opener(path: StrPath) -> Callable[..., Any]:
    return COMPRESSIONS.get(Path(path).suffix.lower()) or open


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A scratch file that takes the place of `path` if the block ends without an error."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(SCRATCH_FILES.replace("*", uuid.uuid4().hex))
    try:
        yield scratch
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    finally:
        scratch.unlink(missing_ok=True)


@contextmanager
def open_output(path: StrPath) -> Iterator[TextIO]:
    """A UTF-8 file, compressed if its name says so; `-` is standard output."""
    if path == STANDARD_STREAM:
        sys.stdout.flush()
        with open(sys.stdout.fileno(), "w", encoding="utf-8", newline="\n", closefd=False) as file:
            yield file
        return
    with ExitStack() as stack:
        # A device or a named pipe must be written to, not replaced.
        special = Path(path).exists() and not Path(path).is_file()
        target = path if special else stack.enter_context(replacing(path))
        yield stack.enter_context(_opener(path)(target, "wt", encoding="utf-8", newline="\n"))
