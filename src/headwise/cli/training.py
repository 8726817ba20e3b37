"""`train` and `distill`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from headwise.cli import options
from headwise.cli.progress import bar, status_line
from headwise.errors import UsageError
from headwise.training.job import Job, Teaching

Output = Annotated[Path, Option("--output", "-o", help="The model's folder.")]
Dev = Annotated[str | None, Option(help="Default: a tenth of the training sentences.")]
Recipe = Annotated[
    str | None,
    Option(help="fast, accurate, paper or a TOML file. Default: fast, or that of --init."),
]
Changes = Annotated[
    list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a recipe's setting.")
]
Vectors = Annotated[str | None, Option(help="GloVe, word2vec or fastText text file.")]
Init = Annotated[str | None, Option(metavar="MODEL", help="Fine-tune this model.")]
MaxMinutes = Annotated[float | None, Option(help="Fit the schedule to this time.")]
Resume = Annotated[bool, Option("--resume", help="Continue a run that stopped.")]
Overwrite = Annotated[bool, Option("--overwrite", help="Replace a model or a run.")]
Device = Annotated[str, Option(help="cpu, cuda or cuda:N.")]


def train(
    files: Annotated[list[str], Argument(metavar="TRAIN...", help="CoNLL-U or CoNLL-X files.")],
    output: Output,
    dev: Dev = None,
    recipe: Recipe = None,
    changes: Changes = None,
    vectors: Vectors = None,
    init: Init = None,
    max_minutes: MaxMinutes = None,
    resume: Resume = False,
    overwrite: Overwrite = False,
    seed: int = 1,
    device: Device = "cpu",
    threads: options.Threads = None,
    encoding: options.Encoding = None,
) -> None:
    """Train a model on a treebank."""
    _run(
        Job(
            train=files,
            settings=dict(map(_setting, changes or [])),
            output=output,
            dev=dev,
            recipe=recipe,
            vectors=vectors,
            init=init,
            max_minutes=max_minutes,
            resume=resume,
            overwrite=overwrite,
            seed=seed,
            device=device,
            threads=threads,
            encoding=encoding,
        )
    )


def distill(
    texts: Annotated[list[str], Argument(metavar="TEXT...", help="Raw text files.")],
    teacher: Annotated[str, Option(metavar="MODEL", help="The model to learn from.")],
    gold: Annotated[list[str], Option(metavar="TRAIN", help="A treebank file. May be repeated.")],
    output: Output,
    store: Annotated[Path | None, Option(help="Keep the teacher's parses in this folder.")] = None,
    line_paragraphs: Annotated[
        bool, Option("--line-paragraphs", help="Each line of TEXT is a paragraph.")
    ] = False,
    teacher_device: options.Device = "cpu",
    dev: Dev = None,
    recipe: Recipe = None,
    changes: Changes = None,
    vectors: Vectors = None,
    init: Init = None,
    max_minutes: MaxMinutes = None,
    resume: Resume = False,
    overwrite: Overwrite = False,
    seed: int = 1,
    device: Device = "cpu",
    threads: options.Threads = None,
    encoding: options.Encoding = None,
) -> None:
    """Train a fast model on a teacher's parses of raw text, and on a treebank."""
    teaching = Teaching(
        texts=texts,
        teacher=teacher,
        store=store,
        line_paragraphs=line_paragraphs,
        device=teacher_device,
    )
    _run(
        Job(
            train=gold,
            teaching=teaching,
            settings=dict(map(_setting, changes or [])),
            output=output,
            dev=dev,
            recipe=recipe,
            vectors=vectors,
            init=init,
            max_minutes=max_minutes,
            resume=resume,
            overwrite=overwrite,
            seed=seed,
            device=device,
            threads=threads,
            encoding=encoding,
        )
    )


def _run(job: Job) -> None:
    with status_line() as show:
        job.run(lambda stage, progress: show(f"{stage} {bar(progress)}"))


def _setting(change: str) -> tuple[str, str]:
    key, equals, value = change.partition("=")
    if not equals:
        raise UsageError(f"--set {change}: write KEY=VALUE, as in --set epochs=10")
    return key.strip(), value.strip().strip("\"'")
