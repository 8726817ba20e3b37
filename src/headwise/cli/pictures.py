"""`show`."""

from contextlib import suppress
from enum import StrEnum, auto
from typing import Annotated

from typer import Argument, Option

from headwise.cli import options
from headwise.cli.outputs import check_not_an_input
from headwise.errors import UsageError
from headwise.formats import read
from headwise.formats.files import STANDARD_STREAM, uncompressed_name
from headwise.formats.tree import format_tree
from headwise.formats.writing import open_output
from headwise.render.drawing import draw

EXTENSIONS = {
    "": "tree",
    ".txt": "tree",
    ".svg": "svg",
    ".html": "html",
    ".htm": "html",
    ".tex": "latex",
}


class PictureFormat(StrEnum):
    TREE = auto()
    SVG = auto()
    HTML = auto()
    LATEX = auto()


def show(
    file: Annotated[
        str, Argument(help="CoNLL-U or CoNLL-X. Default, or -: standard input.", show_default=False)
    ] = STANDARD_STREAM,
    output: Annotated[
        str, Option("--output", "-o", help="Default: standard output.", show_default=False)
    ] = STANDARD_STREAM,
    picture_format: Annotated[
        PictureFormat | None, Option("--to", help="Default: by extension, else tree.")
    ] = None,
    encoding: options.Encoding = None,
) -> None:
    """Draw the trees of a file."""
    format = picture_format or EXTENSIONS.get(uncompressed_name(output).suffix.lower())
    if not format:
        raise UsageError(f"-o {output}: end the name in .txt, .svg, .html or .tex, or use --to")
    check_not_an_input(output, [file])
    sentences = read(file, encoding=encoding)
    # The reader of a pipe may have seen enough, as `head` does.
    with suppress(BrokenPipeError), open_output(output) as stream:
        if format == "tree":
            stream.writelines(map(format_tree, sentences))
        else:
            stream.write(getattr(draw(sentences), format))
