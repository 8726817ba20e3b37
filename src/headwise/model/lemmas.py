"""Lemmas: a dictionary for the words of the treebank, and edit rules for the rest."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Mapping
from difflib import SequenceMatcher
from typing import NamedTuple, Self

from headwise.document import UNSET, Sentence, Word
from headwise.model.privacy import is_personal
from headwise.model.spelling import plain

CASINGS: dict[str, Callable[[str], str]] = {
    "lower": str.lower,
    "keep": str,
    "capitalize": str.capitalize,
    "upper": str.upper,
}


class LemmaRule(NamedTuple):
    """Replace a prefix and a suffix, which are matched in lower case, and then set the case."""

    old_prefix: str = ""
    new_prefix: str = ""
    old_suffix: str = ""
    new_suffix: str = ""
    casing: str = "keep"

    @classmethod
    def between(cls, form: str, lemma: str) -> Self | None:
        old, new = plain(form).lower(), plain(lemma).lower()
        if old == new:
            edits = ("", "", "", "")
        else:
            i, j, size = SequenceMatcher(None, old[:100], new[:100]).find_longest_match()
            edits = (old[:i], new[:j], old[i + size :], new[j + size :])
        rules = (cls(*edits, casing) for casing in CASINGS)
        return next((rule for rule in rules if rule.apply(form) == plain(lemma)), None)

    @property
    def edits(self) -> bool:
        """Whether it changes more than the case."""
        return self[:4] != ("", "", "", "")

    def apply(self, form: str) -> str | None:
        """The lemma, or None if the rule does not fit this form."""
        form = plain(form)
        if form and not self.edits:
            return CASINGS[self.casing](form).strip()
        start, end = len(self.old_prefix), len(form) - len(self.old_suffix)
        if start >= end or (form[:start].lower(), form[end:].lower()) != (self[0], self[2]):
            return None
        return CASINGS[self.casing](self.new_prefix + form[start:end] + self.new_suffix).strip()


def keys_of(form: str, upos: str, xpos: str) -> tuple[str, str, str]:
    """From the most particular to the most general."""
    lower = plain(form).lower()
    return f"{form}\t{upos}\t{xpos}\t", f"{lower}\t{upos}\t{xpos}", f"{lower}\t{upos}"


def look_up(dictionary: Mapping[str, str], form: str, upos: str, xpos: str) -> str | None:
    typed, lower, general = keys_of(form, upos, xpos)
    return dictionary.get(typed) or dictionary.get(lower) or dictionary.get(general)


def words_with_own_lemmas(sentence: Sentence) -> list[Word]:
    """The head of `goeswith` has the lemma of all the parts, which may be a whole address."""
    broken = {word.head for word in sentence.words if word.deprel == "goeswith"}
    return [
        word
        for word in sentence.words
        if word.lemma != UNSET
        and word.id not in broken
        and not (is_personal(word.form) or is_personal(word.lemma))
    ]


def learn_dictionary(words: Iterable[Word]) -> dict[str, str]:
    """The commonest lemma for each key, unless a more general key already gives it."""
    counts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for word in words:
        keys = keys_of(word.form, word.upos, word.xpos)
        for level in range(len(keys)):
            counts[keys[level:]][word.lemma] += 1
    commonest = {keys: lemmas.most_common(1)[0][0] for keys, lemmas in counts.items()}
    return {keys[0]: lemma for keys, lemma in commonest.items() if commonest.get(keys[1:]) != lemma}
