"""Sentences to a string, a file or a drawing."""

from collections.abc import Callable, Iterable, Iterator

from headwise.document import Document, Sentence
from headwise.errors import check_choice
from headwise.formats import format_of
from headwise.formats.conll import format_conllu, format_conllx
from headwise.formats.files import StrPath
from headwise.formats.jsonl import format_jsonl
from headwise.formats.writing import open_output
from headwise.render.html import format_figures, format_html
from headwise.render.latex import format_latex
from headwise.render.svg import format_svg
from headwise.render.terminal import format_tree

Sentences = Document | Sentence | Iterable[Sentence] | Iterable[Document]

WRITERS: dict[str, Callable[[Sentence], str]] = {
    "conllu": format_conllu,
    "conllx": format_conllx,
    "jsonl": format_jsonl,
    "tree": format_tree,
}


def writer_for(format: str | None, path: StrPath = "") -> Callable[[Sentence], str]:
    format = format or format_of(path, "conllu", tuple(WRITERS))
    check_choice("format", format, tuple(WRITERS))
    return WRITERS[format]


def dumps(sentences: Sentences, format: str = "conllu") -> str:
    """The sentences as `conllu`, `conllx`, `jsonl` or `tree`."""
    return "".join(map(writer_for(format), _each_sentence(sentences)))


def write(sentences: Sentences, path: StrPath, *, format: str | None = None) -> None:
    """Stream sentences to a file, which appears whole or not at all. Its name sets the format."""
    writer = writer_for(format, path)
    with open_output(path) as file:
        file.writelines(map(writer, _each_sentence(sentences)))


class Drawing:
    """Trees as pictures. A notebook shows them, and `str()` draws them for a terminal."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self._sentences = list(sentences)

    @property
    def svg(self) -> str:
        return format_svg(self._sentences)

    @property
    def html(self) -> str:
        return format_html(self._sentences)

    @property
    def latex(self) -> str:
        return format_latex(self._sentences)

    def __repr__(self) -> str:
        return dumps(self._sentences, "tree").rstrip("\n")

    def _repr_html_(self) -> str:
        return format_figures(self._sentences)


def draw(sentences: Sentences) -> Drawing:
    return Drawing(_each_sentence(sentences))


def _each_sentence(given: Sentences) -> Iterator[Sentence]:
    for item in [given] if isinstance(given, Document | Sentence) else given:
        if isinstance(item, Document):
            yield from item.sentences
        elif isinstance(item, Sentence):
            yield item
        else:
            raise TypeError(f"expected Documents or Sentences, not {type(item).__name__}")
