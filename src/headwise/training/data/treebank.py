"""Gold data: read, checked before any training, and split."""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from headwise.batch import Batch
from headwise.decoding.trees import word_on_cycle
from headwise.document import UNSET, Sentence, origin_of, place, spell
from headwise.errors import InputError
from headwise.formats import read
from headwise.formats.conll import format_conllu
from headwise.formats.files import StrPath, source_name
from headwise.inference.flow import check_words


@dataclass(frozen=True)
class Treebank:
    train: list[Sentence]
    dev: list[Sentence]
    # For the manifest: each file's role, name, size and checksum.
    sources: list[dict[str, Any]]


def count_words(sentences: Sequence[Sentence]) -> int:
    return sum(len(sentence.words) for sentence in sentences)


def load_treebank(
    train: Sequence[StrPath], dev: StrPath | None, encoding: str | None, input_column: str | None
) -> Treebank:
    if not train:
        raise InputError("no training file was given")
    parts: dict[str, list[Sentence]] = {"train": [], "dev": []}
    sources = []
    for role, path in [*(("train", path) for path in train), *([("dev", dev)] if dev else [])]:
        sentences = list(read(path, encoding=encoding))
        if not sentences:
            raise InputError(f"{source_name(path)}: no sentences")
        if not _has_arcs(sentences):
            raise InputError(f"{source_name(path)}: no word has a HEAD and a DEPREL to learn from")
        digest = hashlib.sha256()
        for sentence in sentences:
            one = Batch.of_sentences([sentence])
            check_words(one, input_column)
            _check_tree(sentence)
            digest.update(format_conllu(one).encode())
        parts[role] += sentences
        size = {"sentences": len(sentences), "words": count_words(sentences)}
        sources.append(
            {"role": role, "name": Path(path).name, **size, "sha256": digest.hexdigest()}
        )
    if not dev:
        parts["train"], parts["dev"] = _hold_out(parts["train"])
        if not all(map(_has_arcs, parts.values())):
            raise InputError(f"{source_name(train[0])}: too few arcs to hold some out; add --dev")
    return Treebank(parts["train"], parts["dev"], sources)


def _check_tree(sentence: Sentence) -> None:
    """The arcs that are given must fit into a tree."""

    def refuse(word_id: int, problem: str) -> InputError:
        return InputError(f"{place(sentence, word_id)}: {problem}; correct it, or write _")

    has_root = False
    for word in sentence.words:
        if (word.head or 0) > len(sentence.words):
            raise refuse(word.id, f"HEAD {word.head} is outside the {len(sentence.words)} words")
        # The CoNLL 2006 treebanks give the root several children by design.
        if word.head == 0 and has_root and origin_of(sentence).format != "conllx":
            raise refuse(word.id, "a second word has HEAD 0")
        has_root |= word.head == 0
    if word_id := word_on_cycle([word.head or 0 for word in sentence.words]):
        raise refuse(word_id, f"the heads form a cycle through word {word_id}")


def _has_arcs(sentences: Sequence[Sentence]) -> bool:
    words = (word for sentence in sentences for word in sentence.words)
    return any(word.head is not None and word.deprel != UNSET for word in words)


def marks_spaces(sentences: Sequence[Sentence]) -> bool:
    return not all(token.space_after for sentence in sentences for token in sentence.tokens)


def _hold_out(sentences: list[Sentence]) -> tuple[list[Sentence], list[Sentence]]:
    """A tenth, in runs spread over the data, so that it has every genre and running text."""
    if len(sentences) < 10:
        return sentences[:-1] or sentences, sentences[-1:]
    run = min(10, max(1, len(sentences) // 200))
    parts: tuple[list[Sentence], list[Sentence]] = [], []
    for index, sentence in enumerate(sentences):
        parts[index // run % 10 == 9].append(sentence)
    return parts


def paragraphs_of(sentences: Sequence[Sentence]) -> list[list[Sentence]]:
    paragraphs: list[list[Sentence]] = []
    for sentence in sentences:
        marks = (comment.lstrip("# ") for comment in sentence.comments)
        if not paragraphs or any(mark.startswith(("newpar", "newdoc")) for mark in marks):
            paragraphs.append([])
        paragraphs[-1].append(sentence)
    return paragraphs


def raw_text(sentences: Sequence[Sentence]) -> str:
    """The text that the tokens spell, with a blank line between paragraphs."""
    return "\n\n".join(
        spell([token for sentence in paragraph for token in sentence.tokens])
        for paragraph in paragraphs_of(sentences)
    )
