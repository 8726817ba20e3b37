"""A teacher's parses of raw text, in small CoNLL-U files, so that a stopped run loses little."""

import hashlib
import json
import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from pathlib import Path
from typing import Any

import numpy as np

from headwise.document import UNSET, Sentence, Word
from headwise.errors import InputError
from headwise.formats import read
from headwise.formats.output import write
from headwise.inference.engine import Engine, EngineSettings
from headwise.inference.streams import windows
from headwise.inference.wanted import Wanted
from headwise.inference.workers import map_in_order, usable_cores
from headwise.model.folder import Model, read_model
from headwise.tokenization.passages import Passage, read_passages
from headwise.training.data.texts import RawText
from headwise.training.job import Job, OnStep, Teaching

log = logging.getLogger(__name__)
SHARD_CHARACTERS = 30_000
LIKELY_HEADS, LEAST_PROBABILITY = 4, 0.01
_MISC_KEY = "LikelyHeads="


@dataclass(frozen=True)
class Store:
    shards: list[Path]
    # For the manifest.
    sources: list[dict[str, Any]]

    def read(self, indices: Sequence[int]) -> list[Sentence]:
        return [sentence for index in indices for sentence in read(self.shards[index])]

    def __iter__(self) -> Iterator[Sentence]:
        return chain.from_iterable(map(read, self.shards))


def fill_store(
    job: Job, teaching: Teaching, texts: Sequence[RawText], default_folder: Path, on_step: OnStep
) -> Store:
    """Parse what the store lacks. A text's folder is named after the teacher and the text."""
    teacher = read_model(teaching.teacher)
    engine = Engine(teacher, EngineSettings(threads=1, device=teaching.device))
    shards, sources, total, done = [], [], sum(text.characters for text in texts), 0
    for text in texts:
        folder = (teaching.store or default_folder) / _folder_name(teacher, text)
        passages = read_passages(text.pieces(), engine.segmenter.last_end)
        groups = filter(
            None, windows(passages, lambda passage: len(passage.text), SHARD_CHARACTERS)
        )
        tasks = ([(folder / f"{index:05}.conllu.gz", group)] for index, group in enumerate(groups))
        workers, size = job.threads or usable_cores(), {"sentences": 0, "words": 0}
        for shard, characters in map_in_order(_parse, engine, tasks, workers=workers, fork=False):
            shards.append(shard)
            for sentence in read(shard):
                size["sentences"] += 1
                size["words"] += len(sentence.words)
            done += characters
            on_step("teacher", min(1, done / total))
        name = Path(text.path).name
        log.info("teacher: %s, %s words", name, f"{size['words']:,}")
        sources.append({"role": "raw text", "name": name, **size, "sha256": text.sha256})
    if not shards:
        raise InputError(f"{texts[0].path}: no text to learn from")
    return Store(shards, sources)


def _folder_name(teacher: Model, text: RawText) -> str:
    parts = [teacher.manifest.files, teacher.manifest.calibration, text.sha256]
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:16]


def _parse(engine: Engine, task: list[tuple[Path, list[Passage]]]) -> tuple[Path, int]:
    [(shard, passages)] = task
    if not shard.exists():
        batch = engine.annotate(engine.segment(passages), Wanted(probabilities=True))
        write(map(_with_likely_heads, batch.sentences()), shard)
    return shard, sum(len(passage.text) for passage in passages)


def _with_likely_heads(sentence: Sentence) -> Sentence:
    """MISC lists the likeliest heads of each word that has another than its own."""
    assert sentence.head_probabilities is not None
    matrix = sentence.head_probabilities[1:]
    for word, row, best in zip(
        sentence.words, matrix, np.argsort(-matrix)[:, :LIKELY_HEADS].tolist(), strict=True
    ):
        heads = [head for head in best if row[head] >= LEAST_PROBABILITY]
        if heads and heads != [word.head]:
            item = _MISC_KEY + ",".join(f"{head}:{row[head]:.3f}" for head in heads)
            word.misc = item if word.misc == UNSET else f"{word.misc}|{item}"
    return sentence


def likely_heads(word: Word) -> dict[int, float]:
    """What `_with_likely_heads` wrote, scaled to a sum of one; empty if the teacher was sure."""
    if _MISC_KEY not in word.misc:
        return {}
    pairs = [pair.split(":") for pair in word.misc.partition(_MISC_KEY)[2].split(",")]
    total = sum(float(probability) for _, probability in pairs)
    return {int(head): float(probability) / total for head, probability in pairs}
