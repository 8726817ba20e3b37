"""Vertical files: a word a line, in sentences between blank lines or <s> tags."""

import html
import re
from collections.abc import Iterable, Iterator

from headwise.batch import Batch
from headwise.document import NO_SPACE_AFTER, UNSET, Origin
from headwise.errors import InputError, OnError, input_error
from headwise.formats.conll_reader import SENTENCE_CHARACTERS
from headwise.formats.files import Line
from headwise.formats.ids import with_newdoc
from headwise.formats.tokens import tidy_form

_VALUE = r"""\s*=\s*("[^"]*"|'[^']*'|[^\s>]+)"""
_TAG = re.compile(rf"<(/?)([^\W\d][\w:.-]*+)((?:\s++[\w:.-]++{_VALUE})*+)\s*/?>")
_ID = re.compile(rf"\sid{_VALUE}")
_DECLARATION = re.compile(r"<[?!][^\t]*>")
_ENTITY = re.compile(r"&(?:lt|gt|amp|quot|apos|#[0-9]{1,7}|#x[0-9a-fA-F]{1,6});")
# The structures of CWB and Sketch Engine that no sentence crosses. Others, like <name>, lie inside.
_DOCUMENTS, _PARAGRAPH, _SENTENCES, _GLUE = ("doc", "text"), "p", ("s", "sentence"), "g"


def read_vertical(lines: Iterable[Line], source: str, on_error: OnError) -> Iterator[Batch]:
    """A Batch for each sentence. The first column is the word, and the others are passed over."""
    reader = _Reader(source)
    for number, line in lines:
        if isinstance(line, InputError):
            reader.error = reader.error or line
        elif reader.ends_sentence(line := line.strip(" ")):
            yield from reader.finish(on_error)
            reader.add(number, line)
        else:
            reader.add(number, line)
    yield from reader.finish(on_error)


class _Reader:
    def __init__(self, source: str) -> None:
        self.source, self.has_tags, self.in_sentence = source, False, False
        self.doc_id: str | None = None
        # The comments that the next sentence gets.
        self.newdoc: list[str] = []
        self.newpar: list[str] = []
        self.forms: list[str] = []
        self.misc: list[str] = []
        self.line = self.size = 0
        self.error: InputError | None = None

    def ends_sentence(self, line: str) -> bool:
        if tag := _TAG.fullmatch(line.strip()):
            return tag[2].lower() in (*_DOCUMENTS, _PARAGRAPH, *_SENTENCES)
        return not line.strip() and not self.in_sentence

    def add(self, number: int, line: str) -> None:
        if tag := _TAG.fullmatch(line.strip()):
            self.has_tags = True
            self._structure(tag[2].lower(), tag[3], opens=not tag[1])
        elif line.strip() and not _DECLARATION.fullmatch(line):
            self._word(number, line.partition("\t")[0])

    def _structure(self, name: str, attributes: str, opens: bool) -> None:
        if name == _GLUE and self.misc:
            self.misc[-1] = NO_SPACE_AFTER
        elif name in _SENTENCES:
            self.in_sentence = opens
        elif name == _PARAGRAPH and opens:
            self.newpar = ["# newpar"]
        # A <text> inside a <doc> is the same document.
        elif name in _DOCUMENTS and opens and not (self.newdoc and self.doc_id and name == "text"):
            found = _ID.search(attributes)
            self.doc_id = _unescaped(found[1].strip("\"'")) if found else None
            self.newdoc = with_newdoc([], self.doc_id) if self.doc_id else ["# newdoc"]

    def _word(self, number: int, cell: str) -> None:
        form = tidy_form(_unescaped(cell) if self.has_tags else cell)
        self.line, self.size = self.line or number, self.size + len(form) + 1
        if not form:
            problem = "the first column is empty; put the word there"
        elif self.size > SENTENCE_CHARACTERS:
            problem = "the sentence does not end; put blank lines or <s> tags between sentences"
        else:
            self.forms.append(form)
            self.misc.append(UNSET)
            return
        self.error = self.error or input_error(self.source, number, problem)

    def finish(self, on_error: OnError) -> Iterator[Batch]:
        if self.error:
            on_error(self.error)
        elif self.forms:
            one = Batch.of_forms(self.forms, [len(self.forms)])
            spaced = (f + " " * (m == UNSET) for f, m in zip(self.forms, self.misc, strict=True))
            text = f"# text = {''.join(spaced).rstrip()}"
            one.misc, one.comments = self.misc, [[*self.newdoc, *self.newpar, text]]
            one.origins = [Origin(self.source, self.line, "vertical", self.size, self.doc_id)]
            self.newdoc, self.newpar = [], []
            yield one
        self.forms, self.misc, self.line, self.size, self.error = [], [], 0, 0, None


def _unescaped(text: str) -> str:
    return _ENTITY.sub(lambda entity: html.unescape(entity[0]), text)
