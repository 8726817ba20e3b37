"""The commands. Each turns its arguments into one call of the library."""

import gc
import json
import time
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from headwise.cli import options
from headwise.cli.progress import bar, say, show_log, status_line
from headwise.errors import ModelError, UsageError
from headwise.evaluation import scores
from headwise.formats.files import STANDARD_STREAM, open_output
from headwise.inference.engine import Engine, Options
from headwise.inference.files import Reading, parse_files
from headwise.integrations.cluster import LOCAL, parse_on_ray
from headwise.integrations.corpus import Corpus
from headwise.model.card import describe
from headwise.model.folder import DEFAULT_MODEL, find_model, read_model
from headwise.render.layout import printable
from headwise.render.output import writer_for
from headwise.training.job import Job

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
METRIC_NAMES = {"ufeats": "UFeats", "uem": "Exact (U)", "lem": "Exact (L)"}


def _print_version(wanted: bool) -> None:
    if wanted:
        from importlib.metadata import version

        print(f"headwise {version('headwise')}")
        raise typer.Exit


@app.callback()
def _headwise(
    version: Annotated[
        bool, Option("--version", callback=_print_version, is_eager=True, help="Show the version.")
    ] = False,
) -> None:
    """A fast, small dependency parser."""


@app.command()
def parse(
    files: Annotated[list[str] | None, Argument(help="Default, or -: standard input.")] = None,
    model: options.Model = DEFAULT_MODEL,
    output: Annotated[
        str, Option("--output", "-o", help="Default: standard output.", show_default=False)
    ] = STANDARD_STREAM,
    input_format: options.From = None,
    output_format: options.To = None,
    decoder: options.Decoder = "auto",
    threads: options.Threads = None,
    precision: options.Precision = None,
    device: options.Device = "cpu",
    encoding: options.Encoding = None,
    keep_tags: options.KeepTags = False,
    text_field: options.TextField = "text",
    id_field: options.IdField = None,
) -> None:
    """Parse raw text, words or CoNLL files."""
    settings = Options(
        threads=threads, precision=precision, device=device, decoder=decoder, may_fork=True
    )
    reading = Reading(input_format, encoding, keep_tags, text_field, id_field)
    engine, writer = Engine(read_model(model), settings), writer_for(output_format, output)
    # Parsing makes many objects and no cycles, and collecting would also copy forked pages.
    gc.freeze()
    gc.set_threshold(100_000)
    started, words = time.monotonic(), 0
    # The reader of a pipe may have seen enough, as `head` does.
    with (
        suppress(BrokenPipeError),
        open_output(output) as file,
        status_line(not file.isatty()) as show,
    ):
        for window in parse_files(engine, files or [STANDARD_STREAM], reading):
            file.writelines(map(writer, window))
            file.flush()
            words += sum(len(sentence.words) for sentence in window)
            show(f"{words:,} words, {words / (time.monotonic() - started):,.0f} words/s")


@app.command()
def corpus(
    input_dir: Annotated[Path, Argument(help="Searched with its subfolders.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the results.")],
    ray_address: Annotated[str, Option(help="A cluster to join, or local to start Ray.")] = LOCAL,
    workers: Annotated[int | None, Option(min=1, help="Default: as many as Ray can run.")] = None,
    model: options.Model = DEFAULT_MODEL,
    input_format: options.From = None,
    output_format: options.To = "conllu",
    decoder: options.Decoder = "auto",
    threads: Annotated[int, Option(min=1, help="For each worker.")] = 1,
    precision: options.Precision = None,
    device: options.Device = "cpu",
    encoding: options.Encoding = None,
    keep_tags: options.KeepTags = False,
    text_field: options.TextField = "text",
    id_field: options.IdField = None,
) -> None:
    """Parse a folder of files on Ray. A rerun does only what is missing."""
    settings = Options(threads=threads, precision=precision, device=device, decoder=decoder)
    reading = Reading(input_format, encoding, keep_tags, text_field, id_field)
    work = Corpus(input_dir, output, output_format or "conllu", reading)
    tasks, already_done, errors = work.plan()
    for error in errors:
        say(f"headwise: {error}")
    outcomes = parse_on_ray(work, tasks, read_model(model), settings, ray_address, workers)
    started, words, parsed = time.monotonic(), 0, 0
    with status_line() as show:
        for count, outcome in enumerate(outcomes, 1):
            if outcome.error:
                errors.append(outcome.error)
                say(f"headwise: {outcome.error}")
            words, parsed = words + outcome.words, parsed + (not outcome.error)
            show(f"{bar(count / len(tasks))}, {words / (time.monotonic() - started):,.0f} words/s")
    say(f"{parsed} parsed ({words:,} words), {already_done} already done, {len(errors)} failed")
    if errors:
        raise typer.Exit(1)


@app.command()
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


@app.command()
def evaluate(
    gold: str,
    system: str,
    convention: options.Convention = "conll18",
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    encoding: options.Encoding = None,
) -> None:
    """Score a parser's output against gold trees."""
    result = asdict(scores.evaluate(gold, system, convention=convention, encoding=encoding))
    if as_json:
        print(json.dumps(result))
        return
    for name, value in result.items():
        title = METRIC_NAMES.get(name) or (name.upper() if len(name) <= 4 else name.capitalize())
        print(f"{title:<11}{value:6.2f}")


@app.command()
def info(model: Annotated[str, Argument()] = DEFAULT_MODEL) -> None:
    """Check a model's files, and show what it is."""
    try:
        lines = [f"- Folder: {find_model(model)}", *describe(read_model(model)).splitlines()]
    except (KeyError, TypeError, ValueError, AttributeError) as error:
        raise ModelError(f"{model}: its manifest is damaged: {error!r}") from error
    with open_output(STANDARD_STREAM) as file:
        file.writelines(f"{printable(line)}\n" for line in lines)
