"""`info`."""

from typing import Annotated

from typer import Argument

from headwise.formats.escaping import printable
from headwise.formats.files import STANDARD_STREAM
from headwise.formats.writing import open_output
from headwise.model.card import describe
from headwise.model.folder import DEFAULT_MODEL, find_model, read_model


def info(
    model: Annotated[
        str, Argument(help="A model folder, a bundled model's name, or hf://owner/name.")
    ] = DEFAULT_MODEL,
) -> None:
    """Check a model's files, and show what it is."""
    lines = [f"- Folder: {find_model(model)}", *describe(read_model(model)).splitlines()]
    with open_output(STANDARD_STREAM) as file:
        file.writelines(f"{printable(line)}\n" for line in lines)
