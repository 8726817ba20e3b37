"""A basic tree, and the enhanced graph that grows out of it."""

from collections.abc import Sequence
from functools import cached_property, lru_cache

from headwise.document import UNSET

SUBJECTS = ("nsubj", "csubj")


class Graph:
    """Every list is indexed by a word's id, and 0 is the root."""

    def __init__(
        self,
        forms: Sequence[str],
        lemmas: Sequence[str],
        upos: Sequence[str],
        feats: Sequence[str],
        heads: Sequence[int],
        deprels: Sequence[str],
    ) -> None:
        self.forms, self.lemmas, self.upos, self.feats, self.deprels = (
            [UNSET, *column] for column in (forms, lemmas, upos, feats, deprels)
        )
        self.heads = [0, *heads]
        self.relations = list(map(universal, self.deprels))
        self.children: list[list[int]] = [[] for _ in self.heads]
        for word, head in enumerate(heads, 1):
            self.children[head].append(word)
        self.top_down = list(self.children[0])
        for word in self.top_down:
            self.top_down += self.children[word]
        # Each word's heads with their labels, the basic one first.
        self.arcs = [[arc] for arc in zip(self.heads, self.deprels, strict=True)]
        self._added: dict[int, list[tuple[int, str]]] = {}

    def add(self, head: int, word: int, label: str) -> None:
        if head != word:
            self.arcs[word].append((head, label))
            self._added.setdefault(head, []).append((word, label))

    def having(self, head: int, *relations: str) -> list[int]:
        """The children in the basic tree that have one of the relations, of any subtype."""
        return [word for word in self.children[head] if self.relations[word] in relations]

    def dependents(self, head: int, *relations: str) -> list[tuple[int, str]]:
        """As `having`, with the added dependents too, and with each one's label."""
        basic = [(word, self.deprels[word]) for word in self.having(head, *relations)]
        return basic + [arc for arc in self._added.get(head, ()) if universal(arc[1]) in relations]

    def is_passive(self, word: int) -> bool:
        return "Voice=Pass" in self.feats[word] or any(
            self.deprels[child] == "aux:pass" for child in self.children[word]
        )

    def feature(self, word: int, key: str) -> list[str]:
        _, found, rest = f"|{self.feats[word]}".partition(f"|{key}=")
        return rest.partition("|")[0].split(",") if found else []

    @cached_property
    def nouns_have_case(self) -> bool:
        """Where only pronouns have a case, it does not tell one modifier from another."""
        return any(
            tag in ("NOUN", "PROPN") and self.feature(word, "Case")
            for word, tag in enumerate(self.upos)
        )


@lru_cache(maxsize=1 << 12)
def universal(label: str) -> str:
    return label.partition(":")[0]


def in_voice(subject: str, passive: bool) -> str:
    """A subject's label, with or without `:pass`. Any other subtype stays as it is."""
    relation, *subtypes = subject.replace(":pass", "").split(":")
    if subtypes not in ([], ["xsubj"]):
        return subject
    return ":".join([relation, *["pass"] * passive, *subtypes])
