"""The output formats by name, and sentences to a string or a file."""

from collections.abc import Callable, Iterable, Iterator
from functools import partial
from itertools import islice

from headwise.batch import Batch
from headwise.document import Document, Sentence
from headwise.errors import UsageError, check_choice
from headwise.formats import format_of
from headwise.formats.conll import format_conllu, format_conllx
from headwise.formats.files import StrPath
from headwise.formats.jsonl import format_jsonl
from headwise.formats.tree import format_tree
from headwise.formats.writing import open_output

Sentences = Document | Sentence | Iterable[Sentence] | Iterable[Document]
Writer = Callable[[Batch], str]

WRITERS: dict[str, Writer] = {
    "conllu": format_conllu,
    "conllx": format_conllx,
    "jsonl": format_jsonl,
    "tree": lambda batch: "".join(map(format_tree, batch.sentences())),
}
_WITH_CONFIDENCE: dict[str, Writer] = {
    "conllu": partial(format_conllu, confidence=True),
    "jsonl": partial(format_jsonl, confidence=True),
}
BATCH_SENTENCES = 32


def writer_for(format: str | None, path: StrPath = "", *, confidence: bool = False) -> Writer:
    format = format or format_of(path, "conllu", tuple(WRITERS))
    check_choice("format", format, tuple(WRITERS))
    if confidence and format not in _WITH_CONFIDENCE:
        raise UsageError(f"{format} has no room for --confidence; use conllu or jsonl")
    return (_WITH_CONFIDENCE if confidence else WRITERS)[format]


def dumps(sentences: Sentences, format: str = "conllu", *, confidence: bool = False) -> str:
    """The sentences as `conllu`, `conllx`, `jsonl` or `tree`."""
    return "".join(map(writer_for(format, confidence=confidence), _batches(sentences)))


def write(
    sentences: Sentences, path: StrPath, *, format: str | None = None, confidence: bool = False
) -> None:
    """Stream sentences to a file, which appears whole or not at all. Its name sets the format."""
    writer = writer_for(format, path, confidence=confidence)
    with open_output(path) as file:
        file.writelines(map(writer, _batches(sentences)))


def _batches(given: Sentences) -> Iterator[Batch]:
    sentences = each_sentence(given)
    while some := list(islice(sentences, BATCH_SENTENCES)):
        yield Batch.of_sentences(some)


def each_sentence(given: Sentences) -> Iterator[Sentence]:
    for item in [given] if isinstance(given, Document | Sentence) else given:
        if isinstance(item, Document):
            yield from item.sentences
        elif isinstance(item, Sentence):
            yield item
        else:
            raise TypeError(f"expected Documents or Sentences, not {type(item).__name__}")
