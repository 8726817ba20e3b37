"""A guard for the commands whose output could not stand in for their input."""

from collections.abc import Iterable
from pathlib import Path

from headwise.errors import UsageError
from headwise.formats.files import STANDARD_STREAM


def check_not_an_input(output: str, inputs: Iterable[str], loss: str = "its content") -> None:
    files = {Path(name).resolve() for name in inputs if name != STANDARD_STREAM}
    if Path(output).resolve() in files:
        raise UsageError(f"-o {output}: it is an input, and {loss} would be lost; name another")
