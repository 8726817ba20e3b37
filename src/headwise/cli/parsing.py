"""`parse` and `corpus`."""

import gc
import time
from contextlib import suppress
from pathlib import Path
from typing import Annotated

import typer
from typer import Argument, Option

from headwise.cli import options
from headwise.cli.outputs import check_not_an_input
from headwise.cli.progress import bar, say, status_line
from headwise.formats import format_of
from headwise.formats.files import STANDARD_STREAM
from headwise.formats.writing import open_output
from headwise.inference.engine import Engine, Options
from headwise.inference.files import Reading, Skipped, parse_files
from headwise.inference.request import Request
from headwise.integrations.cluster import LOCAL, parse_on_ray
from headwise.integrations.corpus import Corpus
from headwise.model.folder import DEFAULT_MODEL, read_model
from headwise.render.output import WRITERS, writer_for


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
    confidence: options.Confidence = False,
    k_best: options.KBest = None,
    keep_arcs: options.KeepArcs = False,
    keep_tags: options.KeepTags = False,
    skip_errors: options.SkipErrors = False,
    text_field: options.TextField = "text",
    id_field: options.IdField = None,
) -> None:
    """Parse raw text, words or CoNLL files."""
    settings = Options(
        threads=threads, precision=precision, device=device, decoder=decoder, may_fork=True
    )
    request = Request(keep_tags=keep_tags, keep_arcs=keep_arcs, k_best=k_best)
    reading = Reading(
        input_format, encoding, text_field, id_field, request, confidence, skip_errors
    )
    reading.check(output_format or format_of(output, "conllu", tuple(WRITERS)), decoder)
    if skip_errors:
        check_not_an_input(output, files or [], "its skipped sentences")
    engine, writer = Engine(read_model(model), settings), writer_for(output_format, output)
    _collect_rarely()
    started, words, skipped = time.monotonic(), 0, Skipped()
    # The reader of a pipe may have seen enough, as `head` does.
    with (
        suppress(BrokenPipeError),
        open_output(output) as file,
        status_line(not file.isatty()) as show,
    ):
        for window in parse_files(engine, files or [STANDARD_STREAM], reading, skipped):
            file.writelines(map(writer, window))
            file.flush()
            words += sum(len(sentence.words) for sentence in window)
            show(f"{words:,} words, {words / (time.monotonic() - started):,.0f} words/s")
    _say_skipped(skipped.count)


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
    input_format: options.From = None,
    output_format: options.To = "conllu",
    decoder: options.Decoder = "auto",
    threads: Annotated[int, Option(min=1, help="For each worker.")] = 1,
    precision: options.Precision = None,
    device: options.Device = "cpu",
    encoding: options.Encoding = None,
    confidence: options.Confidence = False,
    k_best: options.KBest = None,
    keep_arcs: options.KeepArcs = False,
    keep_tags: options.KeepTags = False,
    skip_errors: options.SkipErrors = False,
    text_field: options.TextField = "text",
    id_field: options.IdField = None,
) -> None:
    """Parse a folder of files on Ray. A rerun does only what is missing."""
    settings = Options(threads=threads, precision=precision, device=device, decoder=decoder)
    request = Request(keep_tags=keep_tags, keep_arcs=keep_arcs, k_best=k_best)
    reading = Reading(
        input_format, encoding, text_field, id_field, request, confidence, skip_errors
    )
    work = Corpus(input_dir, output, output_format or "conllu", reading)
    reading.check(work.format, decoder)
    tasks, already_done, errors = work.plan()
    for error in errors:
        say(f"headwise: {error}")
    outcomes = parse_on_ray(work, tasks, read_model(model), settings, ray_address, workers)
    started, words, parsed, skipped = time.monotonic(), 0, 0, 0
    with status_line() as show:
        for count, outcome in enumerate(outcomes, 1):
            for warning in outcome.warnings:
                say(f"headwise: {warning}")
            skipped += outcome.skipped
            if outcome.error:
                errors.append(outcome.error)
                say(f"headwise: {outcome.error}")
            words, parsed = words + outcome.words, parsed + (not outcome.error)
            show(f"{bar(count / len(tasks))}, {words / (time.monotonic() - started):,.0f} words/s")
    _say_skipped(skipped)
    say(f"{parsed} parsed ({words:,} words), {already_done} already done, {len(errors)} failed")
    if errors:
        raise typer.Exit(1)
