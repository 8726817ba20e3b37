"""The options that several commands share."""

from collections.abc import Iterable
from enum import StrEnum
from typing import TYPE_CHECKING, Annotated

from typer import Option

from headwise.evaluation.scores import CONVENTIONS
from headwise.inference.engine import DECODERS
from headwise.inference.files import INPUT_FORMATS
from headwise.inference.sessions import DEVICES
from headwise.model.folder import PRECISIONS
from headwise.render.output import WRITERS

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

    InputFormat, OutputFormat = _choices(INPUT_FORMATS), _choices(WRITERS)
    DecoderName, PrecisionName = _choices(DECODERS), _choices(PRECISIONS)
    DeviceName, ConventionName = _choices(DEVICES), _choices(CONVENTIONS)

Model = Annotated[
    str, Option("--model", "-m", help="A folder, a bundled model, or hf://owner/name.")
]
From = Annotated[
    InputFormat | None, Option("--from", help="Input format. Default: by extension, else text.")
]
To = Annotated[
    OutputFormat | None, Option("--to", help="Output format. Default: by extension, else conllu.")
]
Decoder = Annotated[
    DecoderName, Option(help="How to repair output that is no tree. auto: as the model says.")
]
Threads = Annotated[int | None, Option(min=1, help="Default: every core that may be used.")]
Precision = Annotated[
    PrecisionName | None, Option(help="Default: int8 on the CPU. float32 ignores the batch.")
]
Device = Annotated[DeviceName, Option(help="cuda needs onnxruntime-gpu.")]
Encoding = Annotated[str | None, Option(help="Of the input files. Default: UTF-8.")]
KeepTags = Annotated[bool, Option("--keep-tags", help="Keep the input's tags and lemmas.")]
KeepArcs = Annotated[
    bool, Option("--keep-arcs", help="Keep the input's heads and relations, and complete the tree.")
]
Confidence = Annotated[
    bool, Option("--confidence", help="Write the chance that each head, label and tree is right.")
]
KBest = Annotated[
    int | None, Option(min=1, metavar="K", help="Write each sentence's K best trees, with scores.")
]
SkipErrors = Annotated[
    bool, Option("--skip-errors", help="Name each bad sentence, leave it out, and go on.")
]
TextField = Annotated[str, Option(help="In JSON Lines input, the field with the text.")]
IdField = Annotated[
    str | None, Option(help="In JSON Lines input, the field with the id. Default: the line number.")
]
Convention = Annotated[ConventionName, Option(help="Which words count, and how labels compare.")]
