"""Lemmas that exist: among the rules that fit a word, one whose result is attested."""

import json
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

from headwise.errors import ModelError
from headwise.model.folder import LEMMA_EVIDENCE, Model
from headwise.model.lemmas import CASINGS, LemmaRule
from headwise.model.spelling import plain
from headwise.model.vocabulary import Tag

# In place of a UPOS: the words of the raw text.
IN_TEXT = "*"


def tag_key(tag: Tag) -> str:
    return "\t".join(tag)


@dataclass(frozen=True, kw_only=True)
class LemmaEvidence:
    """All its words are in lower case."""

    # For each tag, the ids of the rules that its words follow, the commonest first.
    rules: dict[str, list[int]] = field(default_factory=dict)
    # The tags whose words are nearly always their own lemma, but for the case.
    uninflected: list[str] = field(default_factory=list)
    # For each UPOS, the lemmas of the treebank and the lexicon, joined by spaces.
    attested: dict[str, str] = field(default_factory=dict)
    # For each UPOS, the lexicon's inflected forms with their lemmas.
    inflected: dict[str, dict[str, str]] = field(default_factory=dict)

    @classmethod
    def of(cls, model: Model) -> Self:
        try:
            return cls(**json.loads(model.files.get(LEMMA_EVIDENCE, b"{}")))
        except (ValueError, TypeError, RecursionError) as error:
            raise ModelError(f"{model.name}: {LEMMA_EVIDENCE} is damaged") from error

    def to_json(self) -> bytes:
        content = {key: value for key, value in vars(self).items() if not key.startswith("_")}
        return json.dumps(content, ensure_ascii=False, separators=(",", ":")).encode()

    @cached_property
    def _known(self) -> dict[str, frozenset[str]]:
        return {upos: frozenset(words.split(" ")) for upos, words in self.attested.items()}

    @cached_property
    def _uninflected(self) -> frozenset[str]:
        return frozenset(self.uninflected)

    def lemma(self, form: str, tag: Tag, best: LemmaRule, rules: Sequence[LemmaRule]) -> str | None:
        """`best` is the network's choice, which stands unless there is evidence against it."""
        key = tag_key(tag)
        if key not in self.rules:
            return best.apply(form)
        own, lemmas = plain(form), self._known.get(tag[0], frozenset())
        lower, is_base = own.lower(), key in self._uninflected
        listed = self.inflected.get(tag[0], {}).get(lower)
        if listed and not (is_base and lower in lemmas):
            return CASINGS[best.casing](listed)
        if is_base and (lower in lemmas or not best.edits):
            return CASINGS[best.casing](own)
        chosen = best.apply(form)
        if chosen and best.edits and chosen.lower() in lemmas:
            return chosen
        fitting = list(self._fitting(form, best, [rules[id] for id in self.rules[key]]))
        # The raw text attests every form, so there a word is no evidence for itself.
        for known, itself in [(lemmas, None), (self._known.get(IN_TEXT, frozenset()), lower)]:
            for lemma in fitting:
                if lemma.lower() in known and lemma.lower() != itself:
                    return lemma
            if chosen and not best.edits:
                break
        return CASINGS[best.casing](own) if is_base else chosen

    @staticmethod
    def _fitting(form: str, best: LemmaRule, others: Sequence[LemmaRule]) -> Iterator[str]:
        for rule in (best, *others):
            if lemma := rule.apply(form):
                yield CASINGS[best.casing](lemma)
