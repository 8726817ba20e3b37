"""A basic tree, and the enhanced graph that grows out of it."""

from collections.abc import Mapping, Sequence
from functools import lru_cache

from headwise.syntax import UNSET, features_of
from headwise.syntax.language_data import UNKNOWN_LANGUAGE, LanguageData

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
        language: LanguageData = UNKNOWN_LANGUAGE,
    ) -> None:
        self.forms, self.lemmas, self.upos = [UNSET, *forms], [UNSET, *lemmas], [UNSET, *upos]
        self.feats, self.heads, self.deprels = [UNSET, *feats], [0, *heads], [UNSET, *deprels]
        self.language = language
        self.relations = list(map(universal, self.deprels))
        children: list[list[int]] = [[] for _ in self.heads]
        for word, head in enumerate(heads, 1):
            children[head].append(word)
        top_down = list(children[0])
        for word in top_down:
            top_down += children[word]
        self.children, self.top_down = children, top_down
        # The enhanced labels of the basic arcs.
        self.labels = self.deprels.copy()
        # The heads and labels of the few words that have more than their basic arc, that one first.
        self.changed: dict[int, list[tuple[int, str]]] = {}
        self._added: dict[int, list[tuple[int, str]]] = {}

    @classmethod
    def of_any_heads(
        cls,
        forms: Sequence[str],
        lemmas: Sequence[str],
        upos: Sequence[str],
        feats: Sequence[str],
        heads: Sequence[int | None],
        deprels: Sequence[str],
        language: LanguageData,
    ) -> "Graph":
        """Make a Graph in which a word is a root if its head is missing or out of range."""
        count = len(heads)
        valid = [head if head and 0 < head <= count else 0 for head in heads]
        return cls(forms, lemmas, upos, feats, valid, deprels, language)

    def arcs(self, word: int) -> list[tuple[int, str]]:
        """Return the word's heads with their labels, as a list that may be changed."""
        if word not in self.changed:
            self.changed[word] = [(self.heads[word], self.labels[word])]
        return self.changed[word]

    def add(self, head: int, word: int, label: str) -> None:
        if head != word and (head, label) not in (arcs := self.arcs(word)):
            arcs.append((head, label))
            self._added.setdefault(head, []).append((word, label))

    def having(self, head: int, *relations: str) -> list[int]:
        """The children in the basic tree that have one of the relations, of any subtype."""
        return [word for word in self.children[head] if self.relations[word] in relations]

    def dependents(self, head: int, *relations: str) -> list[tuple[int, str]]:
        """As `having`, with the added dependents too, and with each one's label."""
        found = [
            (w, self.deprels[w]) for w in self.children[head] if self.relations[w] in relations
        ]
        if head in self._added:
            found += [arc for arc in self._added[head] if universal(arc[1]) in relations]
        return found

    def is_passive(self, word: int) -> bool:
        return "Voice=Pass" in self.feats[word] or any(
            self.deprels[aux] == "aux:pass" or self.is_among(aux, self.language.passive_auxiliaries)
            for aux in self.having(word, "aux")
        )

    def has_expletive_subject(self, verb: int) -> bool:
        """A reflexive clitic is an expletive too, but leaves the subject's place open."""
        return any(
            self.deprels[word] in ("expl:subj", "expl:impers")
            or (
                self.deprels[word] == "expl"
                and not (self.feature(word, "Reflex") or self.feature(word, "Clitic"))
            )
            for word in self.having(verb, "expl")
        )

    def is_among(self, word: int, words: frozenset[str]) -> bool:
        return self.lemmas[word].lower() in words or self.forms[word].lower() in words

    def feature(self, word: int, key: str) -> Sequence[str]:
        return _features(self.feats[word]).get(key, ())


@lru_cache(maxsize=1 << 12)
def _features(feats: str) -> Mapping[str, Sequence[str]]:
    return {key: values.split(",") for key, values in features_of(feats).items()}


@lru_cache(maxsize=1 << 12)
def universal(label: str) -> str:
    return label.partition(":")[0]


def in_voice(subject: str, passive: bool) -> str:
    """A subject's label, with or without `:pass`. Any other subtype stays as it is."""
    relation, *subtypes = subject.replace(":pass", "").split(":")
    if subtypes not in ([], ["xsubj"]):
        return subject
    return ":".join([relation, *["pass"] * passive, *subtypes])
