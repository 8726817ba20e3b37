"""Output that appears whole or not at all."""

import os
import shutil
import sys
import uuid
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import TextIO

from headwise.formats.files import STANDARD_STREAM, StrPath, opener_for

SCRATCH_FILES = ".*.headwise-partial"


@contextmanager
def replacing(path: StrPath) -> Iterator[Path]:
    """A scratch file that takes the place of `path` if the block ends without an error."""
    target = Path(path).resolve()
    target.parent.mkdir(parents=True, exist_ok=True)
    scratch = target.with_name(SCRATCH_FILES.replace("*", uuid.uuid4().hex))
    try:
        yield scratch
        # Or a power cut could leave the new name on an empty file.
        with scratch.open("rb+") as file:
            os.fsync(file.fileno())
        if target.exists():
            shutil.copymode(target, scratch)
        scratch.replace(target)
    except OSError as error:
        if error.strerror and error.filename in (None, scratch, str(scratch)):
            error.filename = os.fspath(path)
        raise
    finally:
        scratch.unlink(missing_ok=True)


def write_bytes(path: StrPath, content: bytes) -> None:
    with replacing(path) as scratch:
        scratch.write_bytes(content)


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
        yield stack.enter_context(opener_for(path)(target, "wt", encoding="utf-8", newline="\n"))
