"""The strings behind a model's ids, and its dictionaries: one record for each component."""

import gzip
import io
from dataclasses import dataclass, field
from typing import NamedTuple, Self, TypedDict

import msgspec

from headwise.model.lemmas import LemmaRule
from headwise.model.subwords import Subwords

Tag = tuple[str, str, str]
TAG_COLUMNS = ("upos", "xpos", "feats")
# A larger vocabulary is damaged, or made to fill the memory.
MOST_BYTES = 500_000_000


@dataclass(frozen=True, kw_only=True)
class EmbeddingVocabulary:
    """What the network reads of a word: either its spelling, or its tag in `input_column`."""

    words: list[str] = field(default_factory=list)
    spellings: list[str] = field(default_factory=list)
    input_column: str | None = None
    input_tags: list[str] = field(default_factory=list)
    subwords: Subwords | None = None
    # Characters that are read as another, such as traditional Chinese ones as simplified.
    variants: dict[str, str] = field(default_factory=dict)
    ignores_stress: bool = True


@dataclass(frozen=True, kw_only=True)
class ParserVocabulary:
    """The relations. The first `root_labels` are for the root's child, and for no other word."""

    labels: list[str] = field(default_factory=list)
    root_labels: int = 0


@dataclass(frozen=True, kw_only=True)
class TaggerVocabulary:
    """The combinations of UPOS, XPOS and features that the tagger chooses from."""

    tags: list[Tag] = field(default_factory=list)


class Paradigm(NamedTuple):
    """How the words of one tag relate to their lemmas."""

    # The ids of the rules that they follow, the commonest first.
    rules: list[int]
    # Whether they are nearly always their own lemma, but for the case.
    uninflected: bool = False
    keeps_capitals: bool = False
    # The marks between thousands that their lemmas leave out, as in 12,000.
    separators: str = ""


@dataclass(frozen=True, kw_only=True)
class LemmatizerVocabulary:
    rules: list[LemmaRule] = field(default_factory=list)
    # The treebank's lemmas, under the keys of `lemmas.keys_of`.
    dictionary: dict[str, str] = field(default_factory=dict)
    # By UPOS, XPOS and features, with tabs between them. A UPOS alone stands for all its tags.
    paradigms: dict[str, Paradigm] = field(default_factory=dict)
    # For each UPOS, the lemmas that exist, in lower case and with spaces between them.
    attested: dict[str, str] = field(default_factory=dict)
    # For each UPOS, a line for each form that the rules get wrong: the form, a tab, and its
    # lemmas with tabs between them, all in lower case.
    exceptions: dict[str, str] = field(default_factory=dict)
    # What joins a separated particle to its verb's lemma, as in the Dutch `op_richten`.
    particle_joiner: str | None = None
    # Whether the lemma of `«` is `«`, and not a straight quote.
    keeps_typography: bool = False
    ignores_stress: bool = True
    # Whether an unseen pronoun, determiner or auxiliary must get a lemma that exists.
    has_closed_classes: bool = True


@dataclass(frozen=True, kw_only=True)
class TokenizerVocabulary:
    # Rules that spare the network: the chunks of text between spaces that are one token, the
    # endings of such words, the words with these endings that are not, and the marks to cut off.
    whole_chunks: list[str] = field(default_factory=list)
    whole_endings: list[str] = field(default_factory=list)
    split_words: list[str] = field(default_factory=list)
    loose_marks: str = ""
    # Whether `1 340` is one token.
    spaced_numbers: bool = False
    # After a full stop, these are no file's extension.
    common_words: list[str] = field(default_factory=list)
    # What the network reads: hashes of character n-grams, any dictionary, and the subwords of any
    # transformer. The dictionary has groups of words, one word a line, the most reliable first.
    grams: list[int] = field(default_factory=list)
    dictionary: list[str] = field(default_factory=list)
    subwords: Subwords | None = None
    variants: dict[str, str] = field(default_factory=dict)


class Tail(TypedDict):
    """An ending that stands for words."""

    words: list[str]
    # The UPOS of its hosts, and how many tails may follow each other on them.
    tags: list[str]
    most: int
    # From a stem to its host: the combining marks to drop, the ending to cut, and that to add.
    changes: list[list[str]]


class Clitics(NamedTuple):
    """What splits a token that no dictionary holds into a host and the words attached to it."""

    tails: dict[str, Tail]
    # For each kind of word that may be a host, its words with spaces between them.
    hosts: dict[str, str]
    weights: dict[str, float]


@dataclass(frozen=True, kw_only=True)
class MultiwordVocabulary:
    dictionary: dict[str, list[str]] = field(default_factory=dict)
    clitics: Clitics | None = None
    # For a token that is only sometimes several words, what its neighbours weigh for that.
    contexts: dict[str, dict[str, float]] = field(default_factory=dict)
    # Whether lemmas and acronyms are left whole, and no letters are cut off before `'s`.
    is_cautious: bool = True


@dataclass(frozen=True, kw_only=True)
class SentenceVocabulary:
    features: list[str] = field(default_factory=list)
    # For each use of a word in raw text, such as an abbreviation, the words with spaces between.
    word_uses: dict[str, str] = field(default_factory=dict)
    # The words that may start a sentence after no punctuation. None: any that is not in lower case.
    starters: list[str] | None = None
    # Whether rules keep `— Viens ! dit-il` and the Dutch `'t Is` together.
    reads_dialogue: bool = True
    # The sentence splitter of model format 1 is another network, which reads word vectors.
    format_1_embedding: EmbeddingVocabulary | None = None


@dataclass(frozen=True, kw_only=True)
class Vocabulary:
    """A component that a model lacks has an empty record."""

    embedding: EmbeddingVocabulary = field(default_factory=EmbeddingVocabulary)
    parser: ParserVocabulary = field(default_factory=ParserVocabulary)
    tagger: TaggerVocabulary = field(default_factory=TaggerVocabulary)
    lemmatizer: LemmatizerVocabulary = field(default_factory=LemmatizerVocabulary)
    tokenizer: TokenizerVocabulary = field(default_factory=TokenizerVocabulary)
    multiwords: MultiwordVocabulary = field(default_factory=MultiwordVocabulary)
    sentences: SentenceVocabulary = field(default_factory=SentenceVocabulary)

    def to_bytes(self) -> bytes:
        return gzip.compress(msgspec.json.encode(self), mtime=0)

    @classmethod
    def from_bytes(cls, content: bytes) -> Self:
        with gzip.open(io.BytesIO(content)) as file:
            return msgspec.json.decode(file.read(MOST_BYTES), type=cls)
