"""A teacher's parses: read from CoNLL-U, or made and kept in small files that survive a stop."""

import hashlib
import json
import logging
from collections.abc import Iterator
from functools import cached_property
from pathlib import Path
from typing import Any

from headwise.batch import Batch
from headwise.errors import InputError, UsageError
from headwise.formats.conll.writer import format_conllu
from headwise.formats.files import StrPath
from headwise.formats.names import input_format
from headwise.formats.output import write
from headwise.model.storage import read_model
from headwise.parsing.engine import Engine, EngineSettings
from headwise.parsing.options import ParseOptions
from headwise.pipeline.streams import windows
from headwise.pipeline.workers import map_in_order, usable_cores
from headwise.segmentation.passages import Passage, read_passages
from headwise.syntax import has_space
from headwise.training.corpus.dataset import Dataset, Source
from headwise.training.corpus.likely_heads import add_likely_heads
from headwise.training.corpus.texts import RawText, check_is_file
from headwise.training.corpus.treebank import read_checked
from headwise.training.job import Job, OnStep

log = logging.getLogger(__name__)
SHARD_CHARACTERS = 30_000
_REMEDY = "a treebank goes after --gold, and text that is cut into words needs a name in .conllu"
# A passage of raw text, or one sentence that lacks its tree.
Part = Passage | Batch


def add_parses(dataset: Dataset, job: Job, store: Path, on_step: OnStep) -> list[dict[str, Any]]:
    """Add the trees of the job's texts, and return each text's description for the manifest."""
    teacher = _Teacher(job, Path(job.store or store), on_step)
    # Opening a raw text reads it through, so that a bad one shows before the work starts.
    texts = [_open(path, job) for path in job.texts]
    sources = []
    for path, text in zip(job.texts, texts, strict=True):
        size = {"sentences": 0, "words": 0}
        for batch in teacher.parse_text(text) if text else teacher.complete(path):
            # Words that all have a space after them say nothing of where to cut.
            is_given = not text or teacher.has_token_encoder
            tokenized = is_given and not all(map(has_space, batch.misc))
            dataset.add(batch, Source.TEACHER, tokenized=tokenized)
            size["sentences"] += len(batch)
            size["words"] += len(batch.forms)
        with Path(path).open("rb") as file:
            sha256 = text.sha256 if text else hashlib.file_digest(file, "sha256").hexdigest()
        log.info("teacher: %s, %s words", Path(path).name, f"{size['words']:,}")
        role = "raw text" if text else "parses"
        sources.append({"role": role, "name": Path(path).name, **size, "sha256": sha256})
    if not any(source["words"] for source in sources):
        raise InputError(f"{job.texts[0]}: no text to learn from")
    return sources


def _open(path: StrPath, job: Job) -> RawText | None:
    check_is_file(path)
    if input_format(path) == "conllu":
        return None
    return RawText(path, job.encoding, job.line_paragraphs, _REMEDY)


class _Teacher:
    """The model is loaded only if some text has no trees."""

    def __init__(self, job: Job, store: Path, on_step: OnStep) -> None:
        self._job, self._store, self._on_step = job, store, on_step

    @cached_property
    def _engine(self) -> Engine:
        assert self._job.teacher is not None
        settings = EngineSettings(threads=1, device=self._job.teacher_device)
        return Engine(read_model(self._job.teacher), settings)

    @property
    def has_token_encoder(self) -> bool:
        return bool(self._engine.vocabulary.tokenizer.subwords)

    def parse_text(self, text: RawText) -> Iterator[Batch]:
        if self._job.teacher is None:
            raise UsageError(f"{text.path} is raw text; name a --teacher to parse it")
        passages = read_passages(text.pieces(), self._engine.segmenter.last_end)
        return self._parse(passages, text.sha256, text.characters)

    def complete(self, path: StrPath) -> Iterator[Batch]:
        """The sentences of a CoNLL-U file that have trees, and then the parses of the others."""
        digest, characters = hashlib.sha256(), 0
        for batch in read_checked(path, self._job.encoding):
            if None not in batch.heads:
                yield batch
                continue
            for one in map(batch.only, range(len(batch))):
                if None not in one.heads:
                    yield one
                elif self._job.teacher is None:
                    origin = one.origins[0]
                    problem = "this sentence has no whole tree; name a --teacher to parse it"
                    raise InputError(f"{origin.source}, line {origin.line}: {problem}")
                else:
                    digest.update(format_conllu(one).encode(errors="replace"))
                    characters += _characters(one)
        if characters:
            batches = read_checked(path, self._job.encoding)
            each = (batch.only(index) for batch in batches for index in range(len(batch)))
            bare = (one for one in each if None in one.heads)
            yield from self._parse(bare, digest.hexdigest(), characters)

    def _parse(self, parts: Iterator[Part | None], sha256: str, size: int) -> Iterator[Batch]:
        """Parse what the store lacks. A text's folder is named after the teacher and the text."""
        manifest = self._engine.model.manifest
        name = json.dumps([manifest.files, vars(manifest.calibration), sha256], sort_keys=True)
        folder = self._store / hashlib.sha256(name.encode()).hexdigest()[:16]
        groups = filter(None, windows(parts, _characters, SHARD_CHARACTERS))
        tasks = ([(folder / f"{index:05}.conllu.gz", group)] for index, group in enumerate(groups))
        workers, done = self._job.threads or usable_cores(), 0
        for shard, characters in map_in_order(
            _write_shard, self._engine, tasks, workers=workers, fork=False
        ):
            yield from read_checked(shard, None)
            done += characters
            self._on_step("teacher", min(1, done / size))


def _characters(part: Part) -> int:
    return len(part.text if isinstance(part, Passage) else part.sentence().text)


def _write_shard(engine: Engine, task: list[tuple[Path, list[Part]]]) -> tuple[Path, int]:
    [(shard, parts)] = task
    if not shard.exists():
        given = [part for part in parts if isinstance(part, Batch)]
        passages = [part for part in parts if isinstance(part, Passage)]
        batch = Batch.join(given) if given else engine.segment(passages)
        parsed = engine.annotate(batch, ParseOptions(probabilities=True)).sentences()
        for sentence in parsed:
            add_likely_heads(sentence)
        write(parsed, shard)
    return shard, sum(map(_characters, parts))
