"""Counts and tags of words from the treebanks and the raw text, whatever their conventions."""

import string
from collections import Counter, defaultdict
from collections.abc import Collection, Container, Iterable, Mapping

import regex

from headwise.document import UNSET, Sentence
from headwise.segmentation.multiwords import token_key
from headwise.training.segmenter.multiwords.readings import tokens_of

# Rules are made of words, so that they hold nothing personal.
WORD = regex.compile(r"'?[\p{L}\p{M}]+(?:['-][\p{L}\p{M}]+)*'?")
MOST_HOSTS = 20_000
_EDGES = string.punctuation.replace("'", "") + "¿¡"


class Evidence:
    def __init__(
        self,
        sentences: Iterable[Sentence],
        paragraphs: Iterable[str],
        listed: Mapping[str, Collection[str]],
    ) -> None:
        self.listed = listed
        tags: dict[str, Counter[str]] = defaultdict(Counter)
        # The tokens that hold each word, and those that are seen without a capital.
        self.tokens: dict[str, set[str]] = defaultdict(set)
        self.lower: set[str] = set()
        for sentence in sentences:
            for token, words in tokens_of(sentence):
                key = token_key(token.form)
                if not token.form[0].isupper():
                    self.lower.add(key)
                for word in words:
                    tags[own := token_key(word.form)][word.upos or UNSET] += 1
                    self.tokens[own].add(key)
        self.tags = {word: max(counts, key=counts.__getitem__) for word, counts in tags.items()}
        self.raw = Counter[str]()
        for chunk, count in Counter(c for text in paragraphs for c in text.split()).items():
            if chunk.islower() and WORD.fullmatch(bare := token_key(chunk).strip(_EDGES)):
                self.raw[bare] += count

    def add_hosts(self, tags: Counter[tuple[str, str]], of_hosts: Container[str]) -> None:
        """Add the commonest words that a teacher has seen with one of the tags of hosts."""
        found = [(word, tag) for (word, tag), _ in tags.most_common() if tag in of_hosts]
        for word, tag in found[:MOST_HOSTS]:
            if self.tags.get(word) not in of_hosts:
                self.tags[word] = tag
            self.tokens[word].add(word)
        self.lower.update(self.raw)

    def tag_of(self, word: str, unless_only_in: str = "") -> str:
        is_known = word in self.tags and self.tokens[word] != {unless_only_in}
        return self.tags[word] if is_known else UNSET
