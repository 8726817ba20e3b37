"""The options that several commands share."""

from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Option

from headwise.cli.groups import Group
from headwise.evaluation.judge import CONVENTIONS
from headwise.formats.output import OUTPUT_FORMATS
from headwise.model.storage import PRECISIONS
from headwise.parsing.engine import DECODERS, EngineSettings
from headwise.parsing.options import ParseOptions
from headwise.parsing.sessions import DEVICES
from headwise.pipeline.inputs import INPUT_FORMATS, InputSettings

if TYPE_CHECKING:
    InputFormat = str
    OutputFormat = str
    DecoderName = str
    PrecisionName = str
    DeviceName = str
    ConventionName = str
else:

    class _Choice(StrEnum):
        def __reduce_ex__(self, protocol):
            # Workers get a plain string, since these classes have no name to be found by.
            return str, (self.value,)

    def _choices(values: Iterable[str]) -> type:
        return _Choice("Choice", {value: value for value in values})

    InputFormat, OutputFormat = _choices(INPUT_FORMATS), _choices(OUTPUT_FORMATS)
    DecoderName, PrecisionName = _choices(DECODERS), _choices(PRECISIONS)
    DeviceName, ConventionName = _choices(DEVICES), _choices(CONVENTIONS)

Model = Annotated[
    str,
    Option(
        "--model",
        "-m",
        help="An installed model, auto to choose by language, a folder, or hf://owner/name.",
    ),
]
Output = Annotated[
    str, Option("--output", "-o", help="Default: standard output.", show_default=False)
]
To = Annotated[
    OutputFormat | None, Option("--to", help="Output format. Default: by extension, else conllu.")
]
Offsets = Annotated[
    bool, Option("--offsets", help="In CoNLL-U, write each token's TokenRange in the raw text.")
]
Threads = Annotated[
    int | None, Option(min=1, help="Default: every core that may be used; in corpus, 1 a worker.")
]
Device = Annotated[DeviceName, Option(help="cuda needs onnxruntime-gpu.")]
Encoding = Annotated[str | None, Option(help="Of the input files. Default: UTF-8.")]
Convention = Annotated[ConventionName, Option(help="Which words count, and how labels compare.")]


def _engine(
    decoder: Annotated[
        DecoderName, Option(help="How to repair output that is no tree. auto: as the model says.")
    ] = "auto",
    threads: Threads = None,
    precision: Annotated[
        PrecisionName | None, Option(help="Default: int8 on the CPU, which is faster.")
    ] = None,
    device: Device = "cpu",
) -> EngineSettings:
    return EngineSettings(threads=threads, precision=precision, device=device, decoder=decoder)


def _input(
    input_format: Annotated[
        InputFormat | None, Option("--from", help="Input format. Default: by extension, else text.")
    ] = None,
    encoding: Encoding = None,
    skip_errors: Annotated[
        bool, Option("--skip-errors", help="Name each bad sentence, leave it out, and go on.")
    ] = False,
    text_field: Annotated[
        str, Option(help="In a table or JSON Lines, the field with the text.")
    ] = "text",
    id_field: Annotated[
        str | None,
        Option(help="The field with the document's id. Default: the record's number."),
    ] = None,
    meta_fields: Annotated[
        list[str] | None,
        Option("--meta-field", metavar="NAME", help="A field to keep as metadata. Repeat it."),
    ] = None,
    dehyphenate: Annotated[
        bool, Option("--dehyphenate", help="Rejoin words that are hyphenated at a line's end.")
    ] = False,
) -> InputSettings:
    return InputSettings(
        format=input_format,
        encoding=encoding,
        text_field=text_field,
        id_field=id_field,
        meta_fields=tuple(dict.fromkeys(meta_fields or ())),
        skip_errors=skip_errors,
        dehyphenate=dehyphenate,
    )


def _parsing(
    enhanced: Annotated[
        bool, Option("--enhanced", help="Write enhanced dependencies in DEPS.")
    ] = False,
    confidence: Annotated[
        bool,
        Option("--confidence", help="Write the probability of each head, label and tree."),
    ] = False,
    k_best: Annotated[
        int | None,
        Option(min=1, metavar="K", help="Write each sentence's K best trees, with scores."),
    ] = None,
    keep_arcs: Annotated[
        bool,
        Option("--keep-arcs", help="Keep the input's heads and relations, and complete the tree."),
    ] = False,
    keep_tags: Annotated[
        bool, Option("--keep-tags", help="Keep the input's tags and lemmas.")
    ] = False,
) -> ParseOptions:
    return ParseOptions(
        enhanced=enhanced,
        confidences=confidence,
        k_best=k_best,
        keep_arcs=keep_arcs,
        keep_tags=keep_tags,
    )


EngineOptions = Annotated[EngineSettings, Group(_engine)]
InputOptions = Annotated[InputSettings, Group(_input)]
ParseFlags = Annotated[ParseOptions, Group(_parsing)]
