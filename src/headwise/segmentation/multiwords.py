"""The multiword token expander."""

from collections.abc import Mapping, Sequence
from itertools import accumulate, pairwise

from headwise.model.spelling import graphemes, has_raised, plain
from headwise.model.vocabulary import Vocabulary
from headwise.segmentation.clitics import Rewriter

MOST_WORDS = 8
LONGEST_ACRONYM = 3
VERBS = ("VERB", "AUX")
# How the features of a token's neighbours begin.
BEFORE, AFTER = "<", ">"
# A word's form, and its span within the token.
Part = tuple[str, int, int]


class Multiword(str):
    """The form of a token that stands for several words."""

    parts: list[Part]
    # If it may also be one word: the weights of its features.
    context: Mapping[str, float] | None = None

    def splits_between(self, before: Sequence[str], after: Sequence[str]) -> bool:
        if not self.context:
            return True
        features = [*own_features(self, before), *neighbour_features(before, after)]
        return sum(self.context.get(feature, 0) for feature in features) > 0


class MultiwordExpander:
    """The dictionary comes first, then the rules for clitics, and then the network's cuts."""

    def __init__(self, vocabulary: Vocabulary) -> None:
        own = vocabulary.multiwords
        self._dictionary, self._contexts = own.dictionary, own.contexts
        self._rewriter = own.clitics and Rewriter(own.clitics, heeds_marks=own.is_cautious)
        self._is_cautious, attested = own.is_cautious, vocabulary.lemmatizer.attested
        self._lemmas = f" {attested.get('NOUN', '')} {attested.get('ADJ', '')} "
        self.has_rules = bool(self._dictionary or self._rewriter)

    def token(self, form: str, cuts: list[int] | None = None) -> str:
        """Return the form, as a Multiword if it is one. `cuts` are the network's."""
        key = form.lower() if form.isascii() else token_key(form)
        words = self._dictionary.get(key)
        if not words:
            words = self._rewriter.words(key, form[0].isupper()) if self._rewriter else None
            if (words or cuts) and self._is_split_by_chance(form, words):
                return form
        if (words or cuts) and len(parts := parts_of(form, words, cuts or [])) > 1:
            form = Multiword(form)
            form.parts, form.context = parts, self._contexts.get(key)
        return form

    def _is_split_by_chance(self, form: str, words: list[str] | None) -> bool:
        """`vacant` and `BMWs` only seem to have clitics. A verb with one may look like a noun."""
        if words and self._rewriter and self._rewriter.tag_of(words[0]) in VERBS:
            return False
        return self.is_lemma(form) or (self._is_cautious and _is_acronym(form))

    def is_lemma(self, form: str) -> bool:
        """Whether the lemmatizer knows this run of letters as a noun or an adjective."""
        # It is seldom asked, so a set of them would cost more than these searches.
        return self._is_cautious and form.isalpha() and f" {form.lower()} " in self._lemmas


def _is_acronym(form: str) -> bool:
    """Whether it is written like `NS`, `BMWs` or `NodeJS`."""
    is_shouted = form.isupper() and len(form) > LONGEST_ACRONYM
    return form.isalpha() and form[1:] != form[1:].lower() and not is_shouted


def token_key(form: str) -> str:
    return (form if has_raised(form) else plain(form)).lower()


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


def parts_of(form: str, words: Sequence[str] | None, predicted: list[int]) -> list[Part]:
    """A token's parts: these words as it types them, or without words by the network's cuts."""
    cuts = predicted if len(predicted) < MOST_WORDS else []
    if words:
        known_cuts = cuts_for(form, words)
        if known_cuts is None:
            return [(word, 0, len(form)) for word in _typed_like(form, words)]
        cuts = known_cuts
    return [(form[start:end], start, end) for start, end in pairwise([0, *cuts, len(form)])]


def _typed_like(form: str, words: Sequence[str]) -> list[str]:
    if apostrophe := next((mark for mark in form if plain(mark) == "'"), None):
        words = [word.replace("'", apostrophe) for word in words]
    if form.isupper() and len(form) > 1:
        return [word.upper() for word in words]
    return [words[0].capitalize() if form[0].isupper() else words[0], *words[1:]]


def own_features(form: str, before: Sequence[str]) -> list[str]:
    """A capital inside a sentence suggests a name."""
    is_name = form[0].isupper() and bool(before) and _word_or_kind(before[0]) != "."
    return ["", "A"] if is_name else [""]


def neighbour_features(before: Sequence[str], after: Sequence[str]) -> list[str]:
    """What two tokens on either side say, the nearest first. Nothing is read beyond a mark."""
    features = []
    for side, forms in ((BEFORE, before), (AFTER, after)):
        near, far = (_word_or_kind(forms[at]) if at < len(forms) else "." for at in range(2))
        features += [
            side + near,
            f"{side}1 {near[-1:]}",
            f"{side}2 {near[-2:]}",
            f"{side}3 {near[-3:]}",
        ]
        if near != ".":
            features += [side * 2 + far, f"{side}A {forms[0][0].isupper()}"]
    return features


def _word_or_kind(form: str) -> str:
    key = token_key(form)
    if key.rstrip("'").replace("-", "").isalpha():
        return key
    return "0" if key[0].isalnum() else "," if key == "," else "."
