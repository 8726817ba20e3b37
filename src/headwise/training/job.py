"""What to train, and the public call. Importing this needs no extra."""

import os
import time
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from headwise.errors import UsageError, needs_extra
from headwise.formats.files import StrPath

# Called with a stage's name and its progress from 0 to 1.
OnStep = Callable[[str, float], None]


@dataclass(frozen=True, kw_only=True)
class Teaching:
    """What `distill` adds to a job."""

    texts: Sequence[StrPath]
    teacher: StrPath
    store: Path | None = None
    line_paragraphs: bool = False
    device: str = "cpu"


@dataclass(frozen=True, kw_only=True)
class Job:
    train: Sequence[StrPath]
    output: Path
    dev: StrPath | None = None
    recipe: StrPath | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    vectors: StrPath | None = None
    init: StrPath | None = None
    teaching: Teaching | None = None
    max_minutes: float | None = None
    resume: bool = False
    overwrite: bool = False
    seed: int = 1
    device: str = "cpu"
    threads: int | None = None
    encoding: str | None = None

    def __post_init__(self) -> None:
        if self.init is not None and self.vectors is not None:
            raise UsageError("--init brings its own word vectors; leave out --vectors")
        if self.max_minutes is not None and not self.max_minutes > 0:
            raise UsageError(f"--max-minutes is {self.max_minutes}; it must be above 0")
        if self.threads is not None and self.threads < 1:
            raise UsageError(f"--threads is {self.threads}; it must be at least 1")
        if not 0 <= self.seed < 2**63:
            raise UsageError(f"--seed is {self.seed}; it must be from 0 to 2**63 - 1")

    def origins(self) -> dict[str, object]:
        """For the manifest. Names alone, since a path is its maker's business."""
        teacher = self.teaching.teacher if self.teaching else None
        paths = {"vectors": self.vectors, "init": self.init, "teacher": teacher}
        return {"seed": self.seed} | {key: path and Path(path).name for key, path in paths.items()}

    def run(self, on_step: OnStep = lambda stage, progress: None) -> Path:
        started = time.monotonic()  # Importing torch counts towards the time limit.
        with needs_extra("train"):
            from headwise.training.run import run
        run(self, on_step, started)
        return self.output


def train(
    train: StrPath | Sequence[StrPath],
    *,
    output: StrPath,
    dev: StrPath | None = None,
    recipe: StrPath | None = None,
    settings: Mapping[str, object] | None = None,
    vectors: StrPath | None = None,
    init: StrPath | None = None,
    max_minutes: float | None = None,
    resume: bool = False,
    overwrite: bool = False,
    seed: int = 1,
    device: str = "cpu",
    threads: int | None = None,
    encoding: str | None = None,
) -> Path:
    """Train a model on one or several treebank files, and return its folder.

    The arguments are those of `headwise train`; `settings` is `--set`. Dev scores go to the
    `headwise` logger, at the level INFO.
    """
    return Job(
        train=[train] if isinstance(train, str | os.PathLike) else list(train),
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
    ).run()
