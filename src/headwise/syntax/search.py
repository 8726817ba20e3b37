"""Searching sentences for a pattern, from Python."""

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

from headwise.document import Document, Sentence, Word
from headwise.syntax.matching import find
from headwise.syntax.patterns import Pattern
from headwise.syntax.trees import Trees


@dataclass(frozen=True)
class Match(Mapping[str, Word]):
    """The word that each of the pattern's names stands for, in `sentence`."""

    sentence: Sentence
    _words: dict[str, Word]

    def __getitem__(self, name: str) -> Word:
        return self._words[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._words)

    def __len__(self) -> int:
        return len(self._words)

    def __repr__(self) -> str:
        words = ", ".join(f"{name}={word.id}:{word.form!r}" for name, word in self.items())
        return f"Match({words})"


def search(
    pattern: str, sentences: Sentence | Document | Iterable[Sentence | Document]
) -> Iterator[Match]:
    """The matches of a pattern in Grew's syntax. A sentence is read only when it is needed."""
    from headwise.syntax.grammar import compile_pattern  # lark is slow to import.

    compiled = compile_pattern(pattern)
    items = [sentences] if isinstance(sentences, Sentence | Document) else sentences
    return (
        match
        for item in items
        for sentence in (item.sentences if isinstance(item, Document) else [item])
        for match in matches(compiled, sentence)
    )


def matches(pattern: Pattern, sentence: Sentence) -> list[Match]:
    names, words = pattern.names, sentence.words
    return [
        Match(sentence, {name: words[index] for name, index in zip(names, indexes, strict=True)})
        for _, found in find(pattern, Trees([sentence]))
        for indexes in found
    ]
