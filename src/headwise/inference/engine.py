"""A loaded model at work on streams: windows of sentences in, the same windows out, in order."""

import os
from collections import deque
from collections.abc import Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import dataclass
from itertools import count
from typing import Any

from headwise.decoding import ALGORITHMS
from headwise.document import Document, Sentence
from headwise.errors import ModelError, UsageError, check_choice
from headwise.formats.conll import without_tree
from headwise.inference.annotator import Annotator, batches_of, check_input
from headwise.inference.sessions import DEVICES, OnnxNetwork
from headwise.inference.streams import windows
from headwise.model.folder import PRECISIONS, Model
from headwise.tokenization.passages import Passage, read_passages
from headwise.tokenization.segmenter import Segmenter, number_sentences

DECODERS = ("auto", *ALGORITHMS)
# Neither depends on the number of threads, so neither do the batches nor the output.
WINDOW_WORDS = 10_000
WINDOW_CHARACTERS = 50_000


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@dataclass(frozen=True, kw_only=True)
class Options:
    threads: int | None = None
    precision: str | None = None
    device: str = "cpu"
    decoder: str = "auto"

    def __post_init__(self) -> None:
        check_choice("device", self.device, tuple(DEVICES))
        check_choice("decoder", self.decoder, DECODERS)
        if self.precision is not None:
            check_choice("precision", self.precision, PRECISIONS)
        if self.threads is not None and self.threads < 1:
            raise UsageError(f"threads is {self.threads}; it must be at least 1")
        if (self.device, self.precision) == ("cuda", "int8"):
            raise UsageError("int8 runs on the CPU only; use float32 with cuda")


class Engine:
    def __init__(self, model: Model, options: Options) -> None:
        self.model, self.options = model, options
        self._threads = options.threads or usable_cores()
        precision = options.precision or ("int8" if options.device == "cpu" else "float32")
        network, vocabulary = OnnxNetwork(model, precision, options.device), model.vocabulary()
        decoder = model.manifest.decoder if options.decoder == "auto" else options.decoder
        self.annotator = Annotator(network, vocabulary, decoder)
        self._segmenter = None
        if network.segments:
            self._segmenter = Segmenter(
                network.end_tokens,
                network.end_sentences,
                self.annotator.featurizer,
                vocabulary,
            )

    def __reduce__(self) -> tuple[Any, ...]:
        # The model travels along, since the other side may not see its folder.
        return Engine, (self.model, self.options)

    @property
    def segmenter(self) -> Segmenter:
        if self._segmenter is None:
            raise ModelError(
                f"{self.model.name} reads words with tags, not raw text; give it CoNLL-U "
                "(--from conllu), or use a model of the fast recipe"
            )
        return self._segmenter

    def windows_of_words(self, sentences: Iterable[Sentence | None]) -> Iterator[list[Sentence]]:
        """Checked copies of the sentences, ready for new trees."""

        def ready(sentence: Sentence) -> Sentence:
            check_input(sentence, self.annotator.vocabulary.input_column)
            return without_tree(sentence)

        copies = (sentence and ready(sentence) for sentence in sentences)
        return windows(copies, lambda sentence: len(sentence.words), WINDOW_WORDS)

    def windows_of_text(
        self, pieces: Iterable[str | None], *, lines: bool = False
    ) -> Iterator[list[Sentence]]:
        passages = read_passages(pieces, self.segmenter.last_end, lines=lines)
        for window in windows(passages, _characters, WINDOW_CHARACTERS):
            yield [sentence for found in self.segmenter.segment(window) for sentence in found]

    def parse_texts(self, texts: Iterable[str]) -> Iterator[Document]:
        """Small texts share a window, and a large one takes several."""
        groups: deque[list[Document]] = deque()

        def segmented() -> Iterator[list[Sentence]]:
            for group in windows(texts, lambda text: len(text) + 1, WINDOW_CHARACTERS):
                groups.append(list(map(Document, self.segment_texts(group))))
                for document in groups[-1]:
                    number_sentences(document.sentences, count(1))
                yield [sentence for document in groups[-1] for sentence in document.sentences]

        for _ in self.annotate(segmented()):
            yield from groups.popleft()

    def segment_texts(self, texts: list[str]) -> list[list[Sentence]]:
        documents: list[list[Sentence]] = [[] for _ in texts]
        passages = (
            (document, passage)
            for document, text in zip(documents, texts, strict=True)
            for passage in read_passages([text], self.segmenter.last_end)
            if passage
        )
        for window in windows(passages, lambda pair: _characters(pair[1]), 2 * WINDOW_CHARACTERS):
            found = self.segmenter.segment([passage for _, passage in window])
            for (document, _), sentences in zip(window, found, strict=True):
                document += sentences
        return documents

    def annotate(
        self, stream: Iterable[list[Sentence]], keep_tags: bool = False
    ) -> Iterator[list[Sentence]]:
        """Annotate each window in place. Threads work on one while the caller reads the next."""
        if self._threads == 1:
            for window in stream:
                for batch in batches_of(window):
                    self.annotator.annotate(batch, keep_tags)
                yield window
            return
        # A pool for each call starts threads only as needed, and survives a fork.
        pool = ThreadPoolExecutor(self._threads, thread_name_prefix="headwise")
        running: deque[tuple[list[Sentence], list[Future[None]]]] = deque()
        try:
            for window in stream:
                batches = batches_of(window)
                if len(batches) == 1:
                    self.annotator.annotate(batches.pop(), keep_tags)
                jobs = [pool.submit(self.annotator.annotate, batch, keep_tags) for batch in batches]
                running.append((window, jobs))
                yield from _finish(running, leave=1 if jobs else 0)
            yield from _finish(running, leave=0)
        finally:
            pool.shutdown(cancel_futures=True)


def _characters(passage: Passage) -> int:
    return len(passage.text)


def _finish(
    running: deque[tuple[list[Sentence], list[Future[None]]]], leave: int
) -> Iterator[list[Sentence]]:
    while len(running) > leave:
        window, jobs = running.popleft()
        for job in jobs:
            job.result()
        yield window
