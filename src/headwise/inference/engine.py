"""A loaded model at work on streams: words or text in, windows of annotated sentences out."""

import sys
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from itertools import chain
from typing import Any, Generic, TypeVar

from headwise.decoding import ALGORITHMS
from headwise.document import Sentence
from headwise.errors import InputError, ModelError, OnError, UsageError, check_choice, refuse
from headwise.formats.conll import without_tree
from headwise.inference.annotator import Annotator, batches_of, check_input
from headwise.inference.calibration import Calibration
from headwise.inference.request import PLAIN, Request
from headwise.inference.sessions import DEVICES, OnnxNetwork
from headwise.inference.streams import windows
from headwise.inference.workers import map_in_order, usable_cores
from headwise.model.folder import PRECISIONS, Model
from headwise.tokenization.passages import Passage, read_passages
from headwise.tokenization.segmenter import Segmenter

Key = TypeVar("Key")
Item = TypeVar("Item")
Result = TypeVar("Result")
DECODERS = ("auto", *ALGORITHMS)
# Neither depends on the number of threads, so neither do the batches nor the output.
WINDOW_WORDS = 6_000
WINDOW_CHARACTERS = 30_000
CHARACTERS_AS_A_WORD = 5_000


@dataclass(frozen=True, kw_only=True)
class Options:
    threads: int | None = None
    precision: str | None = None
    device: str = "cpu"
    decoder: str = "auto"
    # Whether the workers may be processes, where forking is sound.
    may_fork: bool = False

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
        precision = options.precision or ("int8" if options.device == "cpu" else "float32")
        network, vocabulary = OnnxNetwork(model, precision, options.device), model.vocabulary()
        auto = options.decoder == "auto"
        decoder = model.manifest.decoder if auto else options.decoder
        self.annotator = Annotator(
            network, vocabulary, decoder, Calibration.of(model), may_cross=auto
        )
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

    def parse_words(
        self,
        sentences: Iterable[Sentence | None],
        request: Request = PLAIN,
        on_error: OnError = refuse,
    ) -> Iterator[list[Sentence]]:
        """Annotated copies of the sentences."""

        def copies() -> Iterator[Sentence | None]:
            for sentence in sentences:
                try:
                    copy = sentence and self._checked_copy(sentence, request)
                    if copy and request.keep_arcs and on_error is not refuse:
                        self.annotator.check_crossings(copy)
                except InputError as error:
                    on_error(error)
                else:
                    yield copy

        stream = windows(copies(), _weight, WINDOW_WORDS)
        return self._spread(partial(Engine._annotate, request=request), stream)

    def parse_text(
        self, pieces: Iterable[str | None], request: Request = PLAIN, *, lines: bool = False
    ) -> Iterator[list[Sentence]]:
        """One text, which comes in pieces."""
        passages = read_passages(pieces, self.segmenter.last_end, lines=lines)
        stream = windows(passages, lambda passage: len(passage.text), WINDOW_CHARACTERS)
        for found in self._spread(partial(Engine._parse_passages, request=request), stream):
            yield list(chain.from_iterable(found))

    def parse_texts(
        self, texts: Iterable[tuple[Key, str] | None], request: Request = PLAIN
    ) -> Iterator[list[tuple[Key, list[Sentence]]]]:
        """The texts that each window finishes."""
        sentences: list[Sentence] = []
        for window in self.parse_in_parts(texts, request):
            finished = []
            for key, found in window:
                if found is not None:
                    sentences += found
                else:
                    finished.append((key, sentences))
                    sentences = []
            yield finished

    def parse_in_parts(
        self, texts: Iterable[tuple[Key, str] | None], request: Request
    ) -> Iterator[list[tuple[Key, list[Sentence] | None]]]:
        """Small texts share a window, and a large one takes several. None ends a text."""

        def parts() -> Iterator[_Part[Key] | None]:
            for item in texts:
                if item is None:
                    yield None
                    continue
                key, text = item
                for passage in read_passages([text], self.segmenter.last_end):
                    yield _Part(key, passage)
                yield _Part(key, None)

        stream = windows(parts(), _Part.weight, WINDOW_CHARACTERS)
        return self._spread(partial(Engine._parse_parts, request=request), stream)

    def _checked_copy(self, sentence: Sentence, request: Request) -> Sentence:
        check_input(sentence, self.annotator.vocabulary.input_column)
        copy = without_tree(sentence)
        if request.keep_arcs:
            self.annotator.kept_arcs.check(sentence)
            for word, given in zip(copy.words, sentence.words, strict=True):
                word.head, word.deprel = given.head, given.deprel
        return copy

    def _spread(
        self, work: Callable[["Engine", list[Item]], Result], stream: Iterable[list[Item]]
    ) -> Iterator[Result]:
        fork = self.options.may_fork and sys.platform == "linux" and self.options.device == "cpu"
        workers = self.options.threads or usable_cores()
        return map_in_order(work, self, stream, workers=workers, fork=fork)

    def _parse_parts(
        self, parts: list["_Part[Key]"], request: Request
    ) -> list[tuple[Key, list[Sentence] | None]]:
        found = iter(
            self._parse_passages([part.passage for part in parts if part.passage], request)
        )
        return [(part.key, next(found) if part.passage else None) for part in parts]

    def _parse_passages(self, passages: list[Passage], request: Request) -> list[list[Sentence]]:
        found = self.segmenter.segment(passages)
        self._annotate(list(chain.from_iterable(found)), request)
        return found

    def _annotate(self, sentences: list[Sentence], request: Request) -> list[Sentence]:
        for batch in batches_of(sentences):
            self.annotator.annotate(batch, request)
        return sentences


def _weight(sentence: Sentence) -> int:
    """Huge forms and comments count too, so that a window's memory is bounded."""
    return len(sentence.words) + sentence._origin.characters // CHARACTERS_AS_A_WORD


@dataclass(slots=True)
class _Part(Generic[Key]):
    """A passage of the text with this key, or without one, the text's end."""

    key: Key
    passage: Passage | None

    def weight(self) -> int:
        return len(self.passage.text) if self.passage else 1
