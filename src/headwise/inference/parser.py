"""The Parser that programs use."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, count
from operator import index

from headwise.document import Document, Origin, Sentence
from headwise.errors import InputError
from headwise.formats.files import StrPath
from headwise.formats.tokens import sentence_of
from headwise.inference.engine import Engine, Options
from headwise.inference.ranking import ranked
from headwise.inference.request import Request
from headwise.model.folder import DEFAULT_MODEL, read_model
from headwise.tokenization.segmenter import number_sentences


class Parser:
    """Made by `headwise.load`. Threads may share a Parser, and it can be pickled."""

    def __init__(self, engine: Engine) -> None:
        self._engine = engine

    def parse(self, text: str, *, probabilities: bool = False) -> Document:
        """Split raw text into sentences and words, and annotate them.

        Here and below, `probabilities` fills each sentence's `head_probabilities`.
        """
        if not isinstance(text, str):
            raise TypeError(
                f"parse takes one string, not {type(text).__name__}; use pipe(texts) for several, "
                'or parse_tokens([["Dogs", "bark"]]) for words'
            )
        [document] = self.pipe([text], probabilities=probabilities)
        return document

    def pipe(self, texts: Iterable[str], *, probabilities: bool = False) -> Iterator[Document]:
        """One Document for each text, lazily and in order. Small texts are batched together."""
        if isinstance(texts, str):
            raise TypeError("pipe takes several texts, as in pipe([text]); use parse(text) for one")
        request = Request(probabilities=probabilities)
        finished = self._engine.parse_texts(enumerate(map(_checked_text, texts)), request)
        return (_document(sentences) for _, sentences in chain.from_iterable(finished))

    def parse_tokens(
        self, sentences: Iterable[Sequence[str]], *, probabilities: bool = False
    ) -> Document:
        """Annotate sentences that are already split into words."""
        given = [_sentence(forms, number) for number, forms in enumerate(sentences, 1)]
        return _document(list(self.annotate(given, probabilities=probabilities)))

    def annotate(
        self,
        sentences: Iterable[Sentence] | Document,
        *,
        keep_tags: bool = False,
        keep_arcs: bool = False,
        probabilities: bool = False,
    ) -> Iterator[Sentence]:
        """Annotated copies, lazily and in order.

        `keep_tags` keeps the tags and lemmas given. `keep_arcs` keeps the heads and relations
        given, and builds the best tree around them.
        """
        request = Request(keep_tags=keep_tags, keep_arcs=keep_arcs, probabilities=probabilities)
        return self._annotate(sentences, request)

    def k_best(
        self,
        sentences: Iterable[Sentence] | Document,
        k: int,
        *,
        keep_tags: bool = False,
        keep_arcs: bool = False,
    ) -> Iterator[list[Sentence]]:
        """As `annotate`, but for each sentence its `k` best trees, or as many as there are."""
        request = Request(keep_tags=keep_tags, keep_arcs=keep_arcs, k_best=index(k))
        request.check_decoder(self._engine.annotator.decoder)
        return map(ranked, self._annotate(sentences, request), count(1))

    def _annotate(
        self, sentences: Iterable[Sentence] | Document, request: Request
    ) -> Iterator[Sentence]:
        if isinstance(sentences, Document):
            sentences = sentences.sentences
        checked = map(_checked_sentence, sentences)
        return chain.from_iterable(self._engine.parse_words(checked, request))

    def __repr__(self) -> str:
        return f"<headwise.Parser {self._engine.model.name!r}>"


def load(
    model: StrPath = DEFAULT_MODEL,
    *,
    threads: int | None = None,
    precision: str | None = None,
    device: str = "cpu",
    decoder: str = "auto",
) -> Parser:
    """Load a model folder, a bundled model, or `hf://owner/name`.

    `threads` defaults to the cores that the process may use, and `precision` to int8 on the CPU
    and float32 on CUDA. The decoder `auto` is the one that training chose.
    """
    options = Options(threads=threads, precision=precision, device=device, decoder=decoder)
    return Parser(Engine(read_model(model), options))


def _document(sentences: list[Sentence]) -> Document:
    number_sentences(sentences, count(1))
    return Document(sentences)


def _checked_text(text: str) -> str:
    if not isinstance(text, str):
        raise TypeError(f"each text must be a string, not {type(text).__name__}")
    return text


def _checked_sentence(sentence: Sentence) -> Sentence:
    if not isinstance(sentence, Sentence):
        raise TypeError(
            f"annotate takes Sentences, not {type(sentence).__name__}, "
            'as in annotate(headwise.read("in.conllu"))'
        )
    return sentence


def _sentence(words: Iterable[str], number: int) -> Sentence:
    forms = list(words)
    if isinstance(words, str) or not all(isinstance(form, str) for form in forms):
        raise TypeError(
            "parse_tokens takes a list of sentences, each a list of strings, "
            'as in parse_tokens([["Dogs", "bark"]])'
        )
    for form in forms:
        if not form.strip() or "\t" in form or form.splitlines() != [form]:
            raise InputError(f"sentence {number}: {form!r} is blank, or has a tab or line break")
    return sentence_of(forms, Origin(line=number))
