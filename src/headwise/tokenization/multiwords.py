"""Tokens that stand for several words."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from itertools import accumulate, pairwise

from headwise.document import Sentence
from headwise.model.spelling import graphemes, plain

MOST_WORDS = 8
# A word's form, and its span within the token.
Part = tuple[str, int, int]


def token_key(form: str) -> str:
    return plain(form).lower()


def learn_multiwords(
    sentences: Iterable[Sentence], known: Mapping[str, list[str]]
) -> dict[str, list[str]]:
    """The tokens that are more often split than not, with their commonest words."""
    readings: dict[str, Counter[tuple[str, ...]]] = defaultdict(Counter)
    for sentence in sentences:
        for token in sentence.tokens:
            words = sentence.words[token.first - 1 : token.last]
            readings[token_key(token.form)][tuple(token_key(word.form) for word in words)] += 1
    commonest = {key: counts.most_common(1)[0][0] for key, counts in readings.items()}
    entries = {**known, **commonest}.items()
    return {key: list(words) for key, words in entries if 1 < len(words) <= MOST_WORDS}


def cuts_for(form: str, words: Sequence[str]) -> list[int] | None:
    """Where to cut the token as typed into these words, if they spell it."""
    clusters = graphemes(form)
    spellings = [token_key(cluster) for cluster in clusters]
    keys = [token_key(word) for word in words]
    if "".join(spellings) != "".join(keys):
        return None
    typed = dict(zip(accumulate(map(len, spellings)), accumulate(map(len, clusters)), strict=True))
    cuts = list(accumulate(map(len, keys[:-1])))
    return [typed[cut] for cut in cuts] if all(cut in typed for cut in cuts) else None


def expand(form: str, dictionary: Mapping[str, list[str]], predicted: list[int]) -> list[Part]:
    """The words of a token: from the dictionary, or else by the network's cuts."""
    cuts = predicted if len(predicted) < MOST_WORDS else []
    if words := dictionary.get(token_key(form)):
        known_cuts = cuts_for(form, words)
        if known_cuts is None:
            return [(word, 0, len(form)) for word in _cased_like(form, words)]
        cuts = known_cuts
    return [(form[start:end], start, end) for start, end in pairwise([0, *cuts, len(form)])]


def _cased_like(form: str, words: list[str]) -> list[str]:
    if form.isupper() and len(form) > 1:
        return [word.upper() for word in words]
    return [words[0].capitalize(), *words[1:]] if form[0].isupper() else words
