"""The public calls. Importing this needs no extra."""

import os
import time
from collections.abc import Mapping, Sequence
from pathlib import Path

from headwise.errors import needs_extra
from headwise.formats.files import StrPath
from headwise.training.job import Job, OnStep, Teaching


def start(job: Job, on_step: OnStep = lambda stage, progress: None) -> Path:
    started = time.monotonic()  # Importing torch counts towards the time limit.
    with needs_extra("train"):
        from headwise.training.run import run
    run(job, on_step, started)
    return job.output


def train(
    train: StrPath | Sequence[StrPath],
    *,
    output: StrPath,
    dev: StrPath | None = None,
    recipe: StrPath | None = None,
    settings: Mapping[str, object] | None = None,
    text: StrPath | Sequence[StrPath] = (),
    line_paragraphs: bool = False,
    lexicon: StrPath | None = None,
    vectors: StrPath | None = None,
    init: StrPath | None = None,
    max_minutes: float | None = None,
    resume: bool = False,
    overwrite: bool = False,
    seed: int = 1,
    device: str = "cpu",
    threads: int | None = None,
    encoding: str | None = None,
    language: str | None = None,
    licence: str | None = None,
    credits: str | Sequence[str] = (),
) -> Path:
    """Train a model on one or several treebank files, and return its folder.

    The arguments are those of `headwise train`; `settings` is `--set`. Dev scores go to the
    `headwise` logger, at the level INFO.
    """
    job = Job(
        train=_paths(train),
        texts=_paths(text),
        line_paragraphs=line_paragraphs,
        dev=dev,
        output=Path(output),
        recipe=recipe,
        settings=settings or {},
        vectors=vectors,
        init=init,
        max_minutes=max_minutes,
        resume=resume,
        overwrite=overwrite,
        seed=seed,
        device=device,
        threads=threads,
        encoding=encoding,
        lexicon=lexicon,
        language=language,
        licence=licence,
        credits=[credits] if isinstance(credits, str) else credits,
    )
    return start(job)


def distill(
    texts: StrPath | Sequence[StrPath],
    *,
    teacher: StrPath,
    gold: StrPath | Sequence[StrPath],
    output: StrPath,
    store: StrPath | None = None,
    line_paragraphs: bool = False,
    teacher_device: str = "cpu",
    dev: StrPath | None = None,
    recipe: StrPath | None = None,
    settings: Mapping[str, object] | None = None,
    lexicon: StrPath | None = None,
    vectors: StrPath | None = None,
    init: StrPath | None = None,
    max_minutes: float | None = None,
    resume: bool = False,
    overwrite: bool = False,
    seed: int = 1,
    device: str = "cpu",
    threads: int | None = None,
    encoding: str | None = None,
    language: str | None = None,
    licence: str | None = None,
    credits: str | Sequence[str] = (),
) -> Path:
    """As `train`, but also on a teacher's parses of raw text. See `headwise distill`."""
    job = Job(
        train=_paths(gold),
        texts=_paths(texts),
        line_paragraphs=line_paragraphs,
        teaching=Teaching(
            teacher=teacher, store=None if store is None else Path(store), device=teacher_device
        ),
        dev=dev,
        output=Path(output),
        recipe=recipe,
        settings=settings or {},
        vectors=vectors,
        init=init,
        max_minutes=max_minutes,
        resume=resume,
        overwrite=overwrite,
        seed=seed,
        device=device,
        threads=threads,
        encoding=encoding,
        lexicon=lexicon,
        language=language,
        licence=licence,
        credits=[credits] if isinstance(credits, str) else credits,
    )
    return start(job)


def _paths(given: StrPath | Sequence[StrPath]) -> list[StrPath]:
    return [given] if isinstance(given, str | os.PathLike) else list(given)
