"""Gold trees and a teacher's parses as arrays, which are made once and read from disk."""

import tempfile
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from enum import IntEnum
from functools import cached_property
from itertools import count, pairwise, repeat
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from headwise.batch import Batch
from headwise.document import UNSET, Sentence
from headwise.model.lemmas import PARTICLE
from headwise.model.vocabulary import Tag
from headwise.syntax import has_space
from headwise.training.corpus.holding_out import opens_paragraph
from headwise.training.corpus.likely_heads import LIKELY_HEADS, read_likely_heads

NO_HEAD = -1
# A word's record. `surface` is the text that it adds to its sentence, with any space after it.
# The first word of a multiword token adds the whole token, and the others nothing.
WORD = np.dtype(
    [
        ("entry", np.int32),
        ("surface", np.int32),
        ("head", np.int16),
        ("relation", np.int16),
        ("likely_heads", np.int16, LIKELY_HEADS),
        ("head_weights", np.float16, LIKELY_HEADS),
    ]
)


class Source(IntEnum):
    """Who annotated a word."""

    FIRST_TREEBANK = 0
    OTHER_TREEBANK = 1
    TEACHER = 2


class Entry(NamedTuple):
    """A word type with one analysis. What depends on no context is computed once for each."""

    form: str
    lemma: str
    upos: str
    xpos: str
    feats: str
    source: Source

    @property
    def tag(self) -> Tag:
        return self[2:5]


class Dataset:
    """Add all sentences first, and read them afterwards. Memory grows only with the entries."""

    def __init__(self, particle_joiner: str | None = None, folder: Path | None = None) -> None:
        self.particle_joiner = particle_joiner
        if folder:
            folder.mkdir(parents=True, exist_ok=True)
        self._file = tempfile.TemporaryFile(dir=folder)  # noqa: SIM115
        self._entries: dict[tuple[Any, ...], int] = defaultdict(count().__next__)
        self._surfaces: dict[str, int] = defaultdict(count().__next__)
        self._relations: dict[str, int] = defaultdict(count().__next__)
        # For each batch, the facts of `add` about each sentence.
        self._sentences: list[NDArray[np.int16]] = []

    def add_gold(self, sentences: Sequence[Sentence], treebank: int = 0) -> "Dataset":
        source = Source.OTHER_TREEBANK if treebank else Source.FIRST_TREEBANK
        self.add(Batch.of_sentences(sentences), source, treebank)
        return self

    def add(self, batch: Batch, source: Source, treebank: int = 0, tokenized: bool = False) -> None:
        """`tokenized` says that a teacher's tokens are better than a small network's own."""
        rows = np.zeros(len(batch.forms), WORD)
        tags = batch.upos, batch.xpos, batch.feats
        entries = zip(batch.forms, self._own_lemmas(batch), *tags, repeat(source))
        rows["entry"] = list(map(self._entries.__getitem__, entries))
        rows["surface"] = list(map(self._surfaces.__getitem__, _surfaces(batch)))
        rows["relation"] = list(map(self._relations.__getitem__, batch.deprels))
        rows["head"] = [NO_HEAD if head is None else head for head in batch.heads]
        rows["likely_heads"][:, 0] = rows["head"].clip(0)
        rows["head_weights"][:, 0] = rows["head"] != NO_HEAD
        for at, likely in read_likely_heads(batch) if source == Source.TEACHER else ():
            rows["likely_heads"][at, : len(likely)] = list(likely)
            rows["head_weights"][at, : len(likely)] = list(likely.values())
        self._file.write(rows.tobytes())
        opens = list(map(opens_paragraph, batch.comments))
        facts = np.diff(batch.bounds), treebank, source, opens, tokenized
        self._sentences.append(np.array(np.broadcast_arrays(*facts), np.int16))

    def replace_entries(self, of_words: Mapping[int, Entry]) -> None:
        """Give the words at these places other entries. An entry may then stand for no word."""
        ids = {entry: id for id, entry in enumerate(self.entries)}
        for at, entry in of_words.items():
            if entry not in ids:
                ids[entry] = len(self.entries)
                self.entries.append(entry)
            self.words["entry"][at] = ids[entry]
        vars(self).pop("counts", None)

    def close(self) -> None:
        """Windows cannot remove a folder that holds an open file."""
        vars(self).pop("words", None)
        self._file.close()

    def _own_lemmas(self, batch: Batch) -> list[str]:
        """Remove from each lemma what comes from other words."""
        lemmas = batch.lemmas.copy()
        for _, head in batch.arcs("goeswith"):
            lemmas[head] = UNSET
        if self.particle_joiner is not None:
            for at, verb in batch.arcs(PARTICLE):
                particle = batch.forms[at].lower() + self.particle_joiner
                lemmas[verb] = lemmas[verb].removeprefix(particle) or UNSET
        return lemmas

    @cached_property
    def words(self) -> NDArray[np.void]:
        self._file.flush()
        return np.asarray(np.memmap(self._file, WORD, "r+"))

    @cached_property
    def entries(self) -> list[Entry]:
        return list(map(Entry._make, self._entries))

    @cached_property
    def counts(self) -> list[int]:
        """How many words each entry stands for."""
        blocks = np.array_split(self.words["entry"], 1 + len(self.words) // 1_000_000)
        totals = np.zeros(len(self.entries), np.int64)
        for block in blocks:
            totals += np.bincount(block, minlength=len(totals))
        counts: list[int] = totals.tolist()
        return counts

    @property
    def relations(self) -> list[str]:
        return list(self._relations)

    @cached_property
    def _table(self) -> NDArray[np.int16]:
        return np.concatenate(self._sentences, axis=1)

    @cached_property
    def lengths(self) -> NDArray[np.int64]:
        return np.array(self._table[0], np.int64)

    @cached_property
    def bounds(self) -> NDArray[np.int64]:
        """The index of each sentence's first word, and then the number of words."""
        return np.concatenate([[0], self.lengths.cumsum()])

    @property
    def treebanks(self) -> NDArray[np.int16]:
        return np.asarray(self._table[1])

    @cached_property
    def gold_sentences(self) -> int:
        """How many sentences are gold. They come before the teacher's."""
        return int(np.count_nonzero(self._table[2] != Source.TEACHER))

    @property
    def tokenized(self) -> NDArray[np.int64]:
        """The indices of the teacher's sentences whose tokens are worth learning."""
        return np.flatnonzero(self._table[4])

    @cached_property
    def surfaces(self) -> NDArray[np.object_]:
        return np.array(list(self._surfaces), dtype=object)

    def tokenized_words(self, most: int) -> NDArray[np.int64]:
        """The indices of the words of those sentences, or of an even sample of about `most`."""
        sentences = self.tokenized
        sentences = sentences[:: 1 + self.lengths[sentences].sum() // most]
        lengths = self.lengths[sentences]
        shifts = self.bounds[sentences] - (lengths.cumsum() - lengths)
        return np.asarray(np.arange(lengths.sum()) + shifts.repeat(lengths))

    def teacher_paragraphs(self) -> Iterator[str]:
        """The text that the teacher parsed. A long paragraph comes in parts of whole sentences."""
        starts = (self._table[3] > 0) | (np.arange(len(self.lengths)) % 100 == 0)
        firsts = self.gold_sentences + np.flatnonzero(starts[self.gold_sentences :])
        edges = np.unique([self.gold_sentences, *firsts, len(self.lengths)])
        for start, stop in pairwise(self.bounds[edges].tolist()):
            yield "".join(self.surfaces[self.words["surface"][start:stop]].tolist()).strip()


def _surfaces(batch: Batch) -> list[str]:
    pairs = zip(batch.forms, batch.misc, strict=True)
    surfaces = [form + " " if has_space(misc) else form for form, misc in pairs]
    for start, tokens in zip(batch.bounds, batch.multiwords, strict=False):
        for token in tokens:
            rest = [""] * (token.last - token.first)
            own = [token.form + " " * token.space_after, *rest]
            surfaces[start + token.first - 1 : start + token.last] = own
    return surfaces
