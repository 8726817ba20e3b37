"""`train` and `distill`."""

from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from headwise.cli import options
from headwise.cli.progress import bar, show_log, status_line
from headwise.errors import UsageError
from headwise.training.job import Job


def train(
    files: Annotated[list[str], Argument(metavar="TRAIN...", help="CoNLL-U or CoNLL-X files.")],
    output: Annotated[Path, Option("--output", "-o", help="The model's folder.")],
    dev: Annotated[str | None, Option(help="Default: a tenth of the training sentences.")] = None,
    recipe: Annotated[str, Option(help="fast, paper or a TOML file.")] = "fast",
    changes: Annotated[
        list[str] | None, Option("--set", metavar="KEY=VALUE", help="Change a recipe's setting.")
    ] = None,
    vectors: Annotated[str | None, Option(help="GloVe, word2vec or fastText text file.")] = None,
    max_minutes: Annotated[float | None, Option(help="Fit the schedule to this time.")] = None,
    resume: Annotated[bool, Option("--resume", help="Continue a run that stopped.")] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Replace a model or a run.")] = False,
    seed: int = 1,
    device: Annotated[str, Option(help="cpu, cuda or cuda:N.")] = "cpu",
    threads: options.Threads = None,
    encoding: options.Encoding = None,
) -> None:
    """Train a model on a treebank."""
    job = Job(
        train=files,
        dev=dev,
        output=output,
        recipe=recipe,
        settings=dict(map(_setting, changes or [])),
        vectors=vectors,
        max_minutes=max_minutes,
        resume=resume,
        overwrite=overwrite,
        seed=seed,
        device=device,
        threads=threads,
        encoding=encoding,
    )
    show_log()
    with status_line() as show:
        job.run(lambda stage, progress: show(f"{stage} {bar(progress)}"))


def _setting(change: str) -> tuple[str, str]:
    key, equals, value = change.partition("=")
    if not equals:
        raise UsageError(f"--set {change}: write KEY=VALUE, as in --set epochs=10")
    return key.strip(), value.strip().strip("\"'")
