"""The way from documents to parsed Batches: pick a model, segment, and annotate, window by window.

In every stream here, None marks a pause in the input. See `streams`.
"""

import logging
import sys
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import partial
from itertools import accumulate, islice
from typing import NamedTuple, TypeVar

from headwise.batch import Batch, DocumentStart, Row
from headwise.document import UNSET, Choice, place
from headwise.errors import InputError, OnError, refuse
from headwise.formats.conll.writer import without_trees
from headwise.parsing.options import ParseOptions
from headwise.pipeline.carrying_over import carry_over, keeps_graph
from headwise.pipeline.choosing import ModelPicker
from headwise.pipeline.documents import Text
from headwise.pipeline.streams import windows
from headwise.pipeline.workers import map_in_order, usable_cores
from headwise.segmentation.passages import Passage, read_passages

log = logging.getLogger(__name__)
Item = TypeVar("Item")
LONGEST_GIVEN_SENTENCE = 2000
# It does not depend on the number of threads, so neither do the batches nor the output.
WINDOW_CHARACTERS = 30_000
WORD_CHARACTERS = 5
HUGE_CHARACTERS = 1_000


class _Part(NamedTuple):
    """A passage on its way to a worker. An empty document has a part without one."""

    passage: Passage | None
    start: DocumentStart | None
    choice: Choice | None


def parse_texts(
    picker: ModelPicker,
    texts: Iterable[Text | None],
    options: ParseOptions | None,
    *,
    lines: bool = False,
) -> Iterator[Batch]:
    """Segment and annotate raw texts, in order. Without options, they are only segmented."""
    parts = _parts(picker, picker.for_texts(texts, lines), lines)
    stream = windows(
        parts, lambda part: len(part.passage.text) if part.passage else 1, WINDOW_CHARACTERS
    )
    return _on_workers(_parse_passages, picker, stream, options)


def parse_sentences(
    picker: ModelPicker,
    batches: Iterable[Batch | None],
    options: ParseOptions,
    on_error: OnError = refuse,
) -> Iterator[Batch]:
    """Annotate copies of given sentences, in order. Their Batches may be of any size."""
    rows = _checked(picker, picker.for_sentences(batches), options, on_error)
    stream = (
        [Batch.gather(window)] if window else []
        for window in windows(rows, _weight, WINDOW_CHARACTERS)
    )
    return _on_workers(_parse_given, picker, stream, options)


def _on_workers(
    work: Callable[..., Batch],
    picker: ModelPicker,
    stream: Iterable[list[Item]],
    options: ParseOptions | None,
) -> Iterator[Batch]:
    settings = picker.settings
    if options:
        options.check_decoder(picker.decoder)
    return map_in_order(
        partial(work, options=options),
        picker,
        stream,
        workers=settings.threads or usable_cores(),
        fork=settings.may_fork and sys.platform == "linux" and settings.device == "cpu",
    )


def _parts(
    picker: ModelPicker, texts: Iterable[Text | None], lines: bool
) -> Iterator[_Part | None]:
    for text in texts:
        if text is None:
            yield None
            continue
        # It is loaded here, so that workers which are forked later share it.
        engine = picker.model_for(text.choice).engine
        start, may_open = text.start, text.opens_paragraph
        for passage in read_passages(text.pieces, engine.segmenter.last_end, lines=lines):
            if passage is None:
                yield None
                continue
            if text.choice:
                passage = passage._replace(
                    offset=text.offset + passage.offset,
                    opens_paragraph=passage.opens_paragraph and may_open,
                    space_after=passage.space_after and text.space_after,
                )
            yield _Part(passage, start, text.choice)
            start, may_open = None, True
        if start:
            yield _Part(None, start, text.choice)


def _parse_passages(
    picker: ModelPicker, window: Sequence[_Part], options: ParseOptions | None
) -> Batch:
    passages: dict[Choice | None, list[Passage]] = defaultdict(list)
    for part in window:
        passages[part.choice] += [part.passage] if part.passage else []
    parsed, counts = {}, {}
    for choice, own in passages.items():
        engine = picker.model_for(choice).engine
        batch, own_counts = engine.segmenter.segment(own)
        if choice:
            for index in range(len(batch)):
                batch.set_choice(index, choice)
        parsed[choice] = engine.annotate(batch, options) if options else batch
        counts[choice] = iter(own_counts)
    sizes = [next(counts[part.choice]) if part.passage else 0 for part in window]
    batch = _interleaved(parsed, zip((part.choice for part in window), sizes, strict=True))
    firsts = accumulate(sizes, initial=0)
    batch.document_starts = [
        (at, p.start) for p, at in zip(window, firsts, strict=False) if p.start
    ]
    return batch


def _parse_given(picker: ModelPicker, window: Sequence[Batch], options: ParseOptions) -> Batch:
    [given] = window
    engines = [picker.model_for(choice).engine for choice in given.choices]
    parsed = {}
    for engine in dict.fromkeys(engines):
        rows = [(given, index) for index, other in enumerate(engines) if other is engine]
        own = given if len(rows) == len(given) else Batch.gather(rows)
        parsed[engine] = engine.annotate(without_trees(own, keep_arcs=options.keep_arcs), options)
        carry_over(own, parsed[engine], options)
    return _interleaved(parsed, ((engine, 1) for engine in engines))


def _interleaved(batches: dict[Item, Batch], order: Iterable[tuple[Item, int]]) -> Batch:
    """Merge the Batches. `order` says which one comes next, and with how many sentences."""
    if len(batches) == 1:
        return next(iter(batches.values()))
    indexes = {key: iter(range(len(batch))) for key, batch in batches.items()}
    return Batch.gather((batches[key], at) for key, n in order for at in islice(indexes[key], n))


def sentence_weight(words: int, characters: int) -> int:
    """Huge forms and comments count too, so that a window's memory is bounded."""
    return WORD_CHARACTERS * (words + characters // HUGE_CHARACTERS)


def _weight(row: Row) -> int:
    batch, at = row
    return sentence_weight(batch.bounds[at + 1] - batch.bounds[at], batch.origins[at].characters)


def _checked(
    picker: ModelPicker, rows: Iterable[Row | None], options: ParseOptions, on_error: OnError
) -> Iterator[Row | None]:
    """Pass on the given sentences that can be annotated."""
    # The enhanced graph goes with the old tree, which surprises only those who keep arcs.
    may_warn = options.keep_arcs
    for row in rows:
        if row is None:
            yield None
            continue
        batch, index = row
        engine = picker.model_for(batch.choices[index]).engine
        try:
            check_words(batch, engine.vocabulary.embedding.input_column, index)
            if options.keep_arcs:
                engine.selector.kept_arcs.check(one := batch.only(index))
                if on_error is not refuse:
                    engine.selector.check_crossings(one)
        except InputError as error:
            on_error(error)
            continue
        if may_warn and _has_graph(one) and not keeps_graph(one, 0, options):
            may_warn = False
            log.warning(
                "%s: DEPS and empty nodes are left out wherever a sentence has blank arcs to fill",
                place(one.sentence()),
            )
        yield row


def _has_graph(one: Batch) -> bool:
    return bool(one.empty_nodes[0]) or any(":" in deps for deps in one.deps)


def check_words(batch: Batch, input_column: str | None, index: int = 0) -> None:
    """Refuse a sentence that is empty or too long, or lacks the tags that the model reads."""
    start, stop = batch.bounds[index : index + 2]
    if not 0 < stop - start <= LONGEST_GIVEN_SENTENCE:
        raise InputError(
            f"{place(batch.sentence(index))}: {stop - start:,} words, but a sentence may have "
            f"from 1 to {LONGEST_GIVEN_SENTENCE:,}" + "; split it" * (start < stop)
        )
    if input_column and set(getattr(batch, input_column)[start:stop]) == {UNSET}:
        raise InputError(
            f"{place(batch.sentence(index))}: no {input_column.upper()} tags, which this model "
            "reads; tag the words first, or use a model of the fast recipe"
        )
