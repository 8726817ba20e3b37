"""The tokenizer. It cuts each chunk once, whatever surrounds it, and caches the result."""

from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import accumulate, chain, filterfalse, pairwise, repeat

import numpy as np

from headwise.model.vocabulary import Vocabulary
from headwise.segmentation.characters import NO_BOUNDARY, TOKEN_END, WORD_END, read_characters
from headwise.segmentation.chunks import ChunkRules
from headwise.segmentation.multiwords import MultiwordExpander
from headwise.segmentation.scoring import Scorer, score_sequences
from headwise.segmentation.token_features import TokenFeaturizer
from headwise.segmentation.tokens import Tokens, joined

Forms = tuple[str, ...]
# The cache holds about 50,000 chunks, in 10 MB.
MOST_CHARACTERS = 400_000


class NeuralTokenizer:
    """Tokenizes with the token network alone."""

    def __init__(self, network: Scorer, vocabulary: Vocabulary) -> None:
        self._featurizer = TokenFeaturizer(vocabulary.tokenizer)
        self._network, self.expander = network, MultiwordExpander(vocabulary)

    def cut(self, texts: Sequence[str]) -> list[list[str]]:
        characters = read_characters(texts, self._featurizer.whole_chunks)
        if not any(characters.counts):
            return [[] for _ in texts]
        labels = np.full(len(characters.starts), NO_BOUNDARY)
        features = self._featurizer.features(characters)
        scores = score_sequences(self._network, features, self._featurizer.row_lengths(characters))
        labels[characters.doubtful] = scores.argmax(axis=1)
        labels[~characters.ends_cluster] = NO_BOUNDARY
        labels[characters.before_space] = TOKEN_END
        lasts = np.flatnonzero(labels == TOKEN_END)
        starts = characters.starts[np.concatenate([[0], lasts[:-1] + 1])].tolist()
        ends = characters.ends[lasts].tolist()
        inner = np.flatnonzero(labels == WORD_END)
        cuts = defaultdict(list)
        for token, end in zip(lasts.searchsorted(inner), characters.ends[inner], strict=True):
            cuts[int(token)].append(int(end) - starts[token])
        bounds = lasts.searchsorted([0, *accumulate(characters.counts)]).tolist()
        text_of = chain.from_iterable(map(repeat, texts, np.diff(bounds).tolist()))
        forms = [text[start:end] for text, start, end in zip(text_of, starts, ends, strict=True)]
        for at in range(len(forms)) if self.expander.has_rules else cuts:
            forms[at] = self.expander.token(forms[at], cuts.get(at))
        return [forms[first:stop] for first, stop in pairwise(bounds)]


class Tokenizer:
    """Tokenizes by rules where they are sure, and with the network elsewhere."""

    def __init__(self, network: Scorer, vocabulary: Vocabulary) -> None:
        self._rules = ChunkRules(vocabulary.tokenizer)
        self._neural = NeuralTokenizer(network, vocabulary)
        self._marks = frozenset(vocabulary.tokenizer.loose_marks)
        self._known: dict[str, Forms] = {}
        self._characters = 0

    def tokenize(self, texts: Sequence[str]) -> Tokens:
        """A word's full stop is always cut off. Whether it belongs to it depends on the context."""
        text = joined(texts)
        chunks = text.split()
        if self._characters > MOST_CHARACTERS:
            # Replaced, not emptied, since another thread may be reading it.
            self._known, self._characters = {}, 0
        known = self._known
        new = dict.fromkeys(filterfalse(known.__contains__, chunks))
        known.update(self._cut(new))
        self._characters += sum(map(len, new))
        forms = list(chain.from_iterable(map(known.__getitem__, chunks)))
        return Tokens.locate(texts, text, forms)

    def _cut(self, chunks: Collection[str]) -> dict[str, Forms]:
        found: dict[str, Forms] = {}
        waiting, token, is_word = {}, self._neural.expander.token, self._rules.is_word
        for chunk in chunks:
            # The usual chunk is a word, with at most one mark after it.
            word = chunk[:-1] if chunk[-1] in self._marks else chunk
            if word.isalpha() and is_word(word):
                found[chunk] = (token(word),) if word is chunk else (token(word), chunk[-1])
            else:
                waiting[chunk] = self._rules.pieces(chunk)
        doubtful = list({p: None for pieces in waiting.values() for p, sure in pieces if not sure})
        cut = dict(zip(doubtful, self._neural.cut(doubtful), strict=True)) if doubtful else {}
        for chunk, pieces in waiting.items():
            forms: list[str] = []
            for piece, sure in pieces:
                # The network may make `buck` and `wheat` of `buckwheat`.
                is_whole = sure or (len(cut[piece]) > 1 and self._neural.expander.is_lemma(piece))
                own = [token(piece)] if is_whole else cut[piece]
                forms += _with_stops_apart(own) if "." in piece else own
            found[chunk] = tuple(forms)
        return found


def _with_stops_apart(forms: list[str]) -> Iterator[str]:
    for form in forms:
        yield from (form[:-1], ".") if has_stop(form) else (form,)


def has_stop(form: str) -> bool:
    """Whether it ends in a full stop that might end a sentence."""
    return form[-1] == "." and form[-2:-1].isalnum()
