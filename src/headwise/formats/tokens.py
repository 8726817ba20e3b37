"""One sentence a line, with whitespace between its words."""

import re
from collections.abc import Iterable, Iterator, Sequence

from headwise.document import Origin, Sentence, Word
from headwise.errors import InputError, OnError
from headwise.formats.files import COLOUR_CODE, SEPARATORS, Line

_WORD = re.compile(rf"[^{SEPARATORS}]+")


def sentence_of(forms: Sequence[str], origin: Origin) -> Sentence:
    words = [Word(id, form) for id, form in enumerate(forms, 1)]
    return Sentence(words, [f"# text = {' '.join(forms)}"], _origin=origin)


def read_tokens(lines: Iterable[Line], source: str, on_error: OnError) -> Iterator[Sentence]:
    for number, line in lines:
        if isinstance(line, InputError):
            on_error(line)
        elif forms := _WORD.findall(COLOUR_CODE.sub("", line)):
            yield sentence_of(forms, Origin(source, number, "tokens", len(line)))
