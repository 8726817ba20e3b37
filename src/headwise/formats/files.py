"""Files as text, in bounded pieces and lines, through their compression and encoding."""

import bz2
import gzip
import io
import lzma
import os
import re
import sys
import zlib
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, BinaryIO, TextIO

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


def total_bytes(paths: Sequence[StrPath]) -> int | None:
    """None unless all are regular files."""
    if not all(map(is_regular_file, paths)):
        return None
    return sum(os.path.getsize(sys.stdin.fileno() if p == STANDARD_STREAM else p) for p in paths)  # noqa: PTH202


def uncompressed_name(path: StrPath) -> Path:
    path = Path(path)
    return path.with_suffix("") if path.suffix.lower() in COMPRESSIONS else path


class Meter:
    """How many bytes of some regular files have been read, before any decompression."""

    def __init__(self) -> None:
        self._finished = 0
        self._open: BinaryIO | None = None

    @contextmanager
    def watching(self, file: BinaryIO) -> Iterator[None]:
        self._open = file if os.path.isfile(file.fileno()) else None  # noqa: PTH113
        try:
            yield
        finally:
            self._finished, self._open = self.bytes, None

    @property
    def bytes(self) -> int:
        return self._finished + (self._open.tell() if self._open else 0)


def read_pieces(
    path: StrPath, encoding: str | None = None, meter: Meter | None = None
) -> Iterator[str]:
    """The text of a file in lines with their ends; a long line comes in several pieces."""
    name, lines = source_name(path), 0
    remedy = "name the file's encoding with --encoding, such as utf-16 or latin-1"
    try:
        with _open_text(path, encoding or "utf-8", meter or Meter()) as file:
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
    for number, line in lines_or_errors(read_pieces(path, encoding), source_name(path)):
        if isinstance(line, InputError):
            raise line
        yield number, line


def lines_or_errors(
    pieces: Iterable[str], source: str, limit: int = LINE_CHARACTERS
) -> Iterator[Line]:
    """As `read_lines`, with an error in place of each line that is too long."""
    number, line, previous, too_long = 1, "", "", False
    for piece in pieces:
        split_crlf = piece == "\n" and previous.endswith("\r")
        previous = piece
        if split_crlf:
            continue
        if not too_long:
            line += piece
        if len(line) > limit:
            problem = f"longer than {limit:,} characters; split it, or check the file's format"
            yield number, input_error(source, number, problem)
            line, too_long = "", True
        if piece[-1] in "\r\n":
            if not too_long:
                yield number, line.strip(_LINE_PADDING)
            number, line, too_long = number + 1, "", False
    if line:
        yield number, line.strip(_LINE_PADDING)


@contextmanager
def _open_text(path: StrPath, encoding: str, meter: Meter) -> Iterator[TextIO]:
    try:
        io.TextIOWrapper(io.BytesIO(), encoding)
    except LookupError as error:
        raise UsageError(f"--encoding: {encoding!r} is not a known text encoding") from error
    is_stream = path == STANDARD_STREAM
    unpack = COMPRESSIONS.get(Path(path).suffix.lower())
    # A file of our own: a thread that waits on sys.stdin would block the interpreter's exit.
    with (
        open(sys.stdin.fileno() if is_stream else path, "rb", closefd=not is_stream) as raw,
        io.TextIOWrapper(unpack(raw) if unpack else raw, encoding, newline="") as file,
        meter.watching(raw),
    ):
        yield file


def opener_for(path: StrPath) -> Callable[..., Any]:
    return COMPRESSIONS.get(Path(path).suffix.lower()) or open
