"""One sentence a line, with whitespace between its words."""

import re
from collections.abc import Iterable, Iterator

from headwise.batch import Batch
from headwise.document import Origin
from headwise.errors import InputError, OnError
from headwise.formats.files import COLOUR_CODE, SEPARATORS, Line

_WORD = re.compile(rf"[^{SEPARATORS}]+")
_ODD_SPACE = re.compile(r"\s{2,}|[\t-\r\x1c-\x1e\x85\u2028\u2029]")


def tidy_form(form: str) -> str:
    """Without colour codes, and with only the spaces that CoNLL-U allows: single ones, inside."""
    return form if form.isalnum() else _ODD_SPACE.sub(" ", COLOUR_CODE.sub("", form).strip())


def sentence_of(forms: list[str], origin: Origin) -> Batch:
    batch = Batch.of_forms(forms, [len(forms)])
    batch.comments, batch.origins = [[f"# text = {' '.join(forms)}"]], [origin]
    return batch


def read_tokens(lines: Iterable[Line], source: str, on_error: OnError) -> Iterator[Batch]:
    for number, line in lines:
        if isinstance(line, InputError):
            on_error(line)
        elif forms := _WORD.findall(COLOUR_CODE.sub("", line)):
            yield sentence_of(forms, Origin(source, number, "tokens", len(line)))


def sentences_of_words(sentences: Iterable[Iterable[str]]) -> list[Batch]:
    """From a program's lists of words."""
    return [_of_words(words, number) for number, words in enumerate(sentences, 1)]


def _of_words(words: Iterable[str], number: int) -> Batch:
    forms = list(words)
    if isinstance(words, str) or not all(isinstance(form, str) for form in forms):
        raise TypeError(
            "parse_tokens takes a list of sentences, each a list of strings, "
            'as in parse_tokens([["Dogs", "bark"]])'
        )
    for form in forms:
        if not form.strip() or "\t" in form or form.splitlines() != [form]:
            raise InputError(f"sentence {number}: {form!r} is blank, or has a tab or line break")
    return sentence_of([tidy_form(form) or form.strip() for form in forms], Origin(line=number))
