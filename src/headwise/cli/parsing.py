"""`parse` and `corpus`."""

import gc
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from headwise.cli import options
from headwise.cli.outputs import check_not_an_input
from headwise.cli.progress import progress_bar, say
from headwise.formats.files import STANDARD_STREAM, total_bytes
from headwise.formats.output import writer_for
from headwise.formats.writing import open_output
from headwise.inference.engine import Engine
from headwise.inference.inputs import Inputs
from headwise.integrations.cluster import LOCAL, parse_on_ray
from headwise.integrations.corpus import Corpus
from headwise.model.folder import DEFAULT_MODEL, read_model


def parse(
    files: Annotated[list[str] | None, Argument(help="Default, or -: standard input.")] = None,
    model: options.Model = DEFAULT_MODEL,
    output: options.Output = STANDARD_STREAM,
    output_format: options.To = None,
    *,
    reading: options.InputOptions,
    wanted: options.WantedOptions,
    settings: options.EngineOptions,
) -> None:
    """Parse raw text, words or CoNLL files."""
    wanted.check_decoder(settings.decoder)
    writer = writer_for(output_format, output, confidence=wanted.confidences)
    inputs = Inputs(files or [STANDARD_STREAM], reading)
    if reading.skip_errors:
        check_not_an_input(output, files or [], "its skipped sentences")
    engine = Engine(read_model(model), replace(settings, may_fork=True))
    _collect_rarely()
    started, words, size = time.monotonic(), 0, total_bytes(inputs.paths)
    # The reader of a pipe may have seen enough, as `head` does.
    with (
        suppress(BrokenPipeError),
        open_output(output) as file,
        progress_bar(not file.isatty()) as show,
    ):
        for batch in inputs.parse(engine, wanted):
            file.write(writer(batch))
            file.flush()
            words += len(batch.forms)
            show("", inputs.meter.bytes / size if size else None, _pace(words, started))
    _say_skipped(inputs.skipped.count)


def _pace(words: int, started: float) -> str:
    return f"{words:,} words, {words / (time.monotonic() - started):,.0f} words/s"


def _collect_rarely() -> None:
    """Parsing makes many objects and no cycles, and collecting would also copy forked pages."""
    gc.freeze()
    gc.set_threshold(100_000)


def _say_skipped(count: int) -> None:
    if count:
        say(f"headwise: skipped {count:,} bad sentence{'s' * (count > 1)}")


def corpus(
    input_dir: Annotated[Path, Argument(help="Searched with its subfolders.")],
    output: Annotated[Path, Option("--output", "-o", help="The folder for the results.")],
    ray_address: Annotated[str, Option(help="A cluster to join, or local to start Ray.")] = LOCAL,
    workers: Annotated[int | None, Option(min=1, help="Default: as many as Ray can run.")] = None,
    model: options.Model = DEFAULT_MODEL,
    output_format: options.To = "conllu",
    *,
    reading: options.InputOptions,
    wanted: options.WantedOptions,
    settings: options.EngineOptions,
) -> None:
    """Parse a folder of files on Ray. A rerun does only what is missing."""
    settings = replace(settings, threads=settings.threads or 1)
    work = Corpus(input_dir, output, output_format or "conllu", reading, wanted)
    wanted.check_decoder(settings.decoder)
    writer_for(work.format, confidence=wanted.confidences)  # Refuses them before Ray starts.
    tasks, already_done, errors = work.plan()
    for error in errors:
        say(f"headwise: {error}")
    outcomes = parse_on_ray(work, tasks, read_model(model), settings, ray_address, workers)
    started, words, parsed, skipped = time.monotonic(), 0, 0, 0
    with progress_bar() as show:
        for count, outcome in enumerate(outcomes, 1):
            for warning in outcome.warnings:
                say(f"headwise: {warning}")
            skipped += outcome.skipped
            if outcome.error:
                errors.append(outcome.error)
                say(f"headwise: {outcome.error}")
            words, parsed = words + outcome.words, parsed + (not outcome.error)
            show("", count / len(tasks), _pace(words, started))
    _say_skipped(skipped)
    say(f"{parsed} parsed ({words:,} words), {already_done} already done, {len(errors)} failed")
    if errors:
        raise typer.Exit(1)
