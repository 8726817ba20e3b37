"""What the JSON routes take and give. FastAPI checks requests by these, and documents them."""

from dataclasses import dataclass
from typing import ClassVar


class Schema:
    __pydantic_config__: ClassVar = {"extra": "forbid", "use_attribute_docstrings": True}


@dataclass
class ParseRequest(Schema):
    text: str | None = None
    """Raw text. Give either this or words."""
    words: list[list[str]] | None = None
    """Sentences that are already split into words."""
    lines: bool = False
    """Whether the text has one sentence a line."""
    model: str | None = None
    """An id from /models. Default: the first."""


@dataclass
class Word(Schema):
    id: int
    """From 1 in each sentence."""
    form: str
    lemma: str | None
    upos: str | None
    xpos: str | None
    feats: str | None
    head: int
    """The id of its head, or 0 for the root."""
    deprel: str
    deps: str | None
    misc: str | None
    start: int | None
    """Its first character in the text, counted in code points from 0."""
    end: int | None
    """The character after its last."""
    confidence: float
    """The chance that the head is right."""
    label_confidence: float
    """The chance that the relation is right, given the head."""


@dataclass
class MultiwordToken(Schema):
    first: int
    """The id of its first word."""
    last: int
    form: str
    misc: str | None
    start: int
    end: int


@dataclass
class Sentence(Schema):
    sent_id: str
    text: str
    words: list[Word]
    multiword_tokens: list[MultiwordToken]
    comments: list[str]
    """As in CoNLL-U."""
    confidence: float
    """The chance that every head is right."""


@dataclass
class Parsed(Schema):
    model: str
    sentences: list[Sentence]


@dataclass
class ModelList(Schema):
    models: dict[str, list[str]]
    """For each id, the steps that the model has: tokenizer, tagger and parser."""
    default_model: str


@dataclass
class Processed(Schema):
    model: str
    acknowledgements: list[str]
    result: str
    """In the format that output names."""


@dataclass
class Health(Schema):
    status: str
    """Always ok."""
    requests: int
    """How many are being parsed or are waiting."""
    capacity: int
    """How many there may be, before the next gets 503."""


@dataclass
class Refusal(Schema):
    detail: str
    """The cause and the remedy."""
