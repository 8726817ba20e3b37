"""`info`."""

from typing import Annotated

from typer import Argument

from headwise.errors import ModelError
from headwise.formats.files import STANDARD_STREAM, open_output
from headwise.model.card import describe
from headwise.model.folder import DEFAULT_MODEL, find_model, read_model
from headwise.render.layout import printable


def info(
    model: Annotated[
        str, Argument(help="A model folder, a bundled model's name, or hf://owner/name.")
    ] = DEFAULT_MODEL,
) -> None:
    """Check a model's files, and show what it is."""
    try:
        lines = [f"- Folder: {find_model(model)}", *describe(read_model(model)).splitlines()]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ModelError(f"{model}: its manifest is damaged: {error!r}") from error
    with open_output(STANDARD_STREAM) as file:
        file.writelines(f"{printable(line)}\n" for line in lines)
