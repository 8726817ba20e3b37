"""The text of a phrase, as its sentence writes it."""

from collections.abc import Sequence
from typing import Protocol

from headwise.syntax import has_space
from headwise.syntax.phrases import Span


class MultiwordToken(Protocol):
    first: int
    last: int
    form: str
    misc: str


class PhraseSpeller:
    """Spells phrases from the columns of one sentence."""

    def __init__(
        self, forms: Sequence[str], misc: Sequence[str], multiwords: Sequence[MultiwordToken]
    ) -> None:
        self._forms, self._misc = forms, misc
        self._tokens = {at: t for t in multiwords for at in range(t.first - 1, t.last)}

    def start(self, span: Span) -> int:
        """Return where the phrase starts. The article in `vom` goes with its preposition."""
        start, token = span.start, self._tokens.get(span.start)
        if token and token.first <= start and token.last <= span.head:
            start = token.last
            while start < span.head and not any(map(str.isalnum, self._forms[start])):
                start += 1
        return start

    def text(self, span: Span) -> str:
        text, at, stop = "", self.start(span) if self._tokens else span.start, span.stop
        while at < stop:
            token = self._tokens.get(at)
            # A word that is only part of a token, as in `dele` or `dámelo`, has its own form.
            if token and token.first == at + 1 and token.last <= stop:
                form, misc, at = token.form, token.misc, token.last
            else:
                form, misc, at = self._forms[at], self._misc[at], at + 1
            text += form + " " if at < stop and has_space(misc) else form
        return text
