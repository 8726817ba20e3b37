"""What to train. Importing this needs no extra."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from headwise.errors import UsageError
from headwise.formats.files import StrPath

# Called with a stage's name and its progress from 0 to 1.
OnStep = Callable[[str, float], None]


@dataclass(frozen=True, kw_only=True)
class Teaching:
    """What `distill` adds to a job."""

    teacher: StrPath
    store: Path | None = None
    device: str = "cpu"


@dataclass(frozen=True, kw_only=True)
class Job:
    train: Sequence[StrPath]
    output: Path
    dev: StrPath | None = None
    # Raw text, for the tokenizer, the lemmas and any teacher.
    texts: Sequence[StrPath] = ()
    line_paragraphs: bool = False
    recipe: StrPath | None = None
    settings: Mapping[str, object] = field(default_factory=dict)
    lexicon: StrPath | None = None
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
    language: str | None = None
    licence: str | None = None
    credits: Sequence[str] = ()

    def __post_init__(self) -> None:
        if self.teaching and not self.texts:
            raise UsageError("distill needs raw text for the teacher to parse")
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
        paths = {
            "vectors": self.vectors,
            "init": self.init,
            "teacher": teacher,
            "lexicon": self.lexicon,
        }
        return {"seed": self.seed} | {key: path and Path(path).name for key, path in paths.items()}
