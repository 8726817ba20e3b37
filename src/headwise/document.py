"""Documents, sentences, tokens and words: plain data, with `_` for a column that is not set."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple, overload

import numpy as np
from numpy.typing import NDArray

from headwise.errors import UsageError
from headwise.syntax import NO_SPACE_AFTER as NO_SPACE_AFTER
from headwise.syntax import UNSET as UNSET
from headwise.syntax import features_of, has_space
from headwise.syntax.language_data import LanguageData, load_language_data
from headwise.syntax.phrase_text import PhraseSpeller
from headwise.syntax.phrases import Span, noun_spans

_REPR_CHARACTERS = 60


@dataclass(slots=True)
class Word:
    """A node of the tree, with the columns of CoNLL-U. `id` counts from 1, and the root is 0.

    A string that is not set is "_", and a number None. `start` and `end` index the raw text, if
    the word came from one. `confidence` is the probability that the head is right, and
    `label_confidence` that the relation is, given the head.
    """

    id: int
    form: str
    lemma: str = UNSET
    upos: str = UNSET
    xpos: str = UNSET
    feats: str = UNSET
    head: int | None = None
    deprel: str = UNSET
    deps: str = UNSET
    misc: str = UNSET
    start: int | None = None
    end: int | None = None
    confidence: float | None = None
    label_confidence: float | None = None

    @property
    def features(self) -> dict[str, str]:
        """A new dictionary of `feats`, such as {"Number": "Plur"}."""
        return features_of(self.feats)

    def __repr__(self) -> str:
        shown = {"upos": self.upos, "head": self.head, "deprel": self.deprel}
        rest = "".join(f", {k}={v!r}" for k, v in shown.items() if v not in (UNSET, None))
        return f"Word({self.id}, {self.form!r}{rest})"


@dataclass(slots=True)
class Token:
    """A piece of the surface text, standing for the words with ids `first` to `last`."""

    first: int
    last: int
    form: str
    misc: str = UNSET
    start: int | None = None
    end: int | None = None
    # LEMMA to DEPS of a range line, which are blank but for the odd Typo=Yes.
    _columns: tuple[str, ...] = field(default=(UNSET,) * 7, repr=False)

    @property
    def space_after(self) -> bool:
        return has_space(self.misc)

    def __repr__(self) -> str:
        return f"Token({self.first}, {self.last}, {self.form!r})"


@dataclass(frozen=True, slots=True)
class Phrase:
    """Words around their `head`. `start` and `end` are as a Word's.

    The words are neighbours, except that a predicate's particle may stand apart.
    """

    text: str
    words: list[Word] = field(repr=False)
    head: Word = field(repr=False)

    @property
    def start(self) -> int | None:
        return self.words[0].start

    @property
    def end(self) -> int | None:
        return self.words[-1].end

    def __str__(self) -> str:
        return self.text


@dataclass(slots=True)
class Clause:
    """A predicate and who does what to whom. A passive's subject is its patient.

    `lemma` is the predicate's, with its particle. `reported_by` is the clause that reports this
    one, as `she said` does.
    """

    predicate: Phrase
    lemma: str
    agent: Phrase | None
    patient: Phrase | None
    recipient: Phrase | None
    passive: bool
    negated: bool
    reported_by: "Clause | None" = field(default=None, repr=False)


class ExtraColumns(NamedTuple):
    """What CoNLL-U Plus has beyond the ten columns."""

    names: tuple[str, ...]
    # By the ID of their row.
    cells: dict[str, list[str]]


class Choice(NamedTuple):
    """The language that `auto` found for a sentence, and the model that it picked."""

    lang: str
    model: str

    @classmethod
    def of(cls, comments: list[str]) -> "Choice | None":
        """Read the choice that an input file records in a sentence's comments."""
        model = comment_value(comments, "model")
        return cls(lang, model) if model and (lang := comment_value(comments, "lang")) else None


class Origin(NamedTuple):
    """Where a sentence was read: `line` is that of its first row after the comments."""

    source: str = "<input>"
    line: int = 1
    format: str = ""
    characters: int = 0
    doc_id: str | None = None
    extra: ExtraColumns | None = None
    # The metadata of its document, which all the sentences of that document share.
    meta: dict[str, str] | None = None
    # The language data of the model that parsed it. As one shared string, it is quick to pickle.
    language_json: str = "{}"

    @property
    def language(self) -> LanguageData:
        return load_language_data(self.language_json)


@dataclass(slots=True)
class Sentence:
    """A sequence of words, so `sentence[0]` is the word with id 1. `comments` are whole lines.

    `confidence` is the probability that every head is right. `head_probabilities[dependent, head]`
    has the root at index 0, and is filled only on request. Among the K best trees, `rank` is the
    place, from 1, and `score` the logarithm of `confidence`.
    """

    words: list[Word]
    comments: list[str] = field(default_factory=list)
    _multiwords: list[Token] = field(default_factory=list, repr=False)
    # Each is the id of the word before it, and its ten columns.
    _empty_nodes: list[tuple[int, list[str]]] = field(default_factory=list, repr=False)
    _origin: Origin = field(default=Origin(), repr=False, compare=False)
    confidence: float | None = None
    head_probabilities: NDArray[np.float32] | None = field(default=None, repr=False, compare=False)
    rank: int | None = None
    score: float | None = None
    _choice: Choice | None = field(default=None, compare=False)

    @property
    def tokens(self) -> list[Token]:
        """The surface tokens: a multiword token stands in for its words."""
        multiwords = {token.first: token for token in self._multiwords}
        tokens: list[Token] = []
        for word in self.words:
            if word.id in multiwords:
                tokens.append(multiwords[word.id])
            elif not tokens or word.id > tokens[-1].last:
                tokens.append(Token(word.id, word.id, word.form, word.misc, word.start, word.end))
        return tokens

    @property
    def text(self) -> str:
        """The `# text` comment, or else the text that the tokens spell."""
        return comment_value(self.comments, "text") or spell(self.tokens)

    @property
    def sent_id(self) -> str | None:
        return comment_value(self.comments, "sent_id")

    @property
    def start(self) -> int | None:
        """The offset of its first character in the raw text, if it came from one."""
        return self.words[0].start if self.words else None

    @property
    def end(self) -> int | None:
        """The offset after its last character."""
        return self.words[-1].end if self.words else None

    @overload
    def __getitem__(self, index: int) -> Word: ...
    @overload
    def __getitem__(self, index: slice) -> list[Word]: ...
    def __getitem__(self, index: int | slice) -> Word | list[Word]:
        return self.words[index]

    def __repr__(self) -> str:
        return f"<Sentence {_shortened(self.text)!r}>"

    def __len__(self) -> int:
        return len(self.words)

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words)

    def __bool__(self) -> bool:
        return True

    @property
    def root(self) -> Word | None:
        """The word at the top of the tree, or None if there is no tree."""
        return next((word for word in self.words if word.head == 0), None)

    def parent(self, word: Word) -> Word | None:
        """The word's head, or None for the root."""
        head = self._own(word).head
        return self.words[head - 1] if head and 0 < head <= len(self.words) else None

    def children(self, word: Word) -> list[Word]:
        """The word's dependents, in the sentence's order."""
        head = self._own(word).id
        return [child for child in self.words if child.head == head]

    def ancestors(self, word: Word) -> list[Word]:
        """From the word's parent up to the root."""
        found = {self._own(word).id: word}
        while (parent := self.parent(word)) and parent.id not in found:
            found[parent.id] = word = parent
        return list(found.values())[1:]

    def subtree(self, word: Word) -> list[Word]:
        """The word and all that hang below it, in the sentence's order."""
        children: dict[int | None, list[int]] = {}
        for child in self.words:
            children.setdefault(child.head, []).append(child.id)
        ids = [self._own(word).id]
        for id in ids:
            ids += children.pop(id, ())
        return [self.words[id - 1] for id in sorted(set(ids))]

    @property
    def noun_phrases(self) -> list[Phrase]:
        """Each noun or pronoun with its determiners and modifiers, in order. None overlap."""
        _, _, upos, _, heads, deprels = self._columns()
        return self._phrases(noun_spans(upos, heads, deprels))

    @property
    def names(self) -> list[Phrase]:
        """Each proper name as one phrase, such as `Ludwig van Beethoven`, in order."""
        # The rules are imported on first use, which spares a plain parse the time.
        from headwise.syntax.enhanced.graph import Graph
        from headwise.syntax.names import name_spans

        graph = Graph.of_any_heads(*self._columns(), self._origin.language)
        return self._phrases(name_spans(graph))

    @property
    def clauses(self) -> list[Clause]:
        """Each predicate with its agent, patient and recipient, in the order of the predicates."""
        from headwise.syntax.clauses import find_clauses

        found = find_clauses(*self._columns(), self._origin.language)
        spans = list({span for c in found for span in (c.agent, c.patient, c.recipient) if span})
        phrases: dict[Span | None, Phrase] = dict(zip(spans, self._phrases(spans), strict=True))
        clauses = []
        for one in found:
            words = [self.words[at] for at in sorted([one.predicate, *one.particles])]
            predicate = Phrase(" ".join(w.form for w in words), words, self.words[one.predicate])
            agent, patient, recipient = map(phrases.get, (one.agent, one.patient, one.recipient))
            clauses.append(
                Clause(predicate, one.lemma, agent, patient, recipient, one.passive, one.negated)
            )
        for clause, one in zip(clauses, found, strict=True):
            if one.reported_by is not None:
                clause.reported_by = clauses[one.reported_by]
        return clauses

    def _columns(self) -> tuple[list[Any], list[Any], list[Any], list[Any], list[Any], list[Any]]:
        """Return the forms, lemmas, tags, features, heads and relations."""
        names = ("form", "lemma", "upos", "feats", "head", "deprel")
        forms, lemmas, upos, feats, heads, deprels = (
            list(map(attrgetter(name), self.words)) for name in names
        )
        return forms, lemmas, upos, feats, heads, deprels

    def _phrases(self, spans: list[Span]) -> list[Phrase]:
        words = self.words
        speller = PhraseSpeller([w.form for w in words], [w.misc for w in words], self._multiwords)
        return [
            Phrase(speller.text(span), words[speller.start(span) : span.stop], words[span.head])
            for span in spans
        ]

    def _own(self, word: Word) -> Word:
        if not (0 < word.id <= len(self.words) and self.words[word.id - 1] == word):
            raise UsageError(f"{word.form!r} is not word {word.id} of this sentence")
        return word


@dataclass(slots=True)
class Document:
    """A sequence of sentences. `id` and `meta`, its metadata, came with its text or its file."""

    sentences: list[Sentence] = field(default_factory=list)
    id: str | int | None = None
    meta: dict[str, str] = field(default_factory=dict, kw_only=True)
    _text: str | None = field(default=None, compare=False)

    @property
    def text(self) -> str:
        """The raw text, which `start` and `end` index, or else its sentences' texts in a row."""
        if self._text is not None:
            return self._text
        text = (s.text + " " * all(t.space_after for t in s.tokens[-1:]) for s in self.sentences)
        return "".join(text).rstrip(" ")

    @property
    def language(self) -> str | None:
        """The language code of its first sentence, as `auto` found it or its file gave it."""
        if not self.sentences:
            return None
        first = self.sentences[0]
        return first._choice.lang if first._choice else comment_value(first.comments, "lang")

    @overload
    def __getitem__(self, index: int) -> Sentence: ...
    @overload
    def __getitem__(self, index: slice) -> list[Sentence]: ...
    def __getitem__(self, index: int | slice) -> Sentence | list[Sentence]:
        return self.sentences[index]

    def __repr__(self) -> str:
        name = "" if self.id is None else f" {self.id!r}"
        size = f"{len(self):,} sentence{'s' * (len(self) != 1)}"
        # Each sentence has a character at least, so these are enough.
        start = Document(self.sentences[:_REPR_CHARACTERS]).text
        return f"<Document{name} of {size}: {_shortened(start)!r}>"

    def __len__(self) -> int:
        return len(self.sentences)

    def __iter__(self) -> Iterator[Sentence]:
        return iter(self.sentences)

    def __bool__(self) -> bool:
        """True even without sentences, which programs may rely on."""
        return True


def _shortened(text: str) -> str:
    return text if len(text) <= _REPR_CHARACTERS else f"{text[: _REPR_CHARACTERS - 1]}…"


def comment_key(comment: str) -> str:
    return comment.removeprefix("#").partition("=")[0].strip()


def comment_value(comments: list[str], key: str) -> str | None:
    for comment in comments:
        name, equals, value = comment.removeprefix("#").partition("=")
        if equals and name.strip() == key:
            return value.strip()
    return None


def spell(tokens: list[Token]) -> str:
    return "".join(token.form + " " * token.space_after for token in tokens).rstrip(" ")


def origin_of(sentence: Sentence) -> Origin:
    return sentence._origin


def place(sentence: Sentence, word_id: int | None = None, *, token: bool = False) -> str:
    """The file, line and id of a sentence, a word or the token it begins, to start a message."""
    source, line, format, *_ = sentence._origin
    if word_id and format in ("conllu", "conllx"):
        line += word_id - 1
        line += sum(multiword.first + token <= word_id for multiword in sentence._multiwords)
        line += sum(after < word_id for after, _ in sentence._empty_nodes)
    name = f" (sent_id {sentence.sent_id})" if sentence.sent_id else ""
    return f"{source}, {'line' if format else 'sentence'} {line}{name}"
