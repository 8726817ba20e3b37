"""Lemmas from the treebank's dictionary, or else from an edit rule whose result is a real word."""

import re
from bisect import bisect
from collections.abc import Collection, Iterable
from functools import cached_property

from headwise.model.lemmas import CASINGS, LemmaRule, keys_of
from headwise.model.privacy import is_personal
from headwise.model.spelling import common_prefix_length, has_raised, plain, without_stress
from headwise.model.vocabulary import LemmatizerVocabulary, Tag
from headwise.parsing.separable_verbs import SeparableVerbs

# In place of a UPOS among the attested lemmas: the words of raw text that are no known lemma.
IN_TEXT = "*"
CLOSED_CLASSES = ("PRON", "DET", "AUX")


def without_separator(number: str, mark: str) -> str:
    return re.sub(rf"(?<=\d){re.escape(mark)}(?=\d{{3}}(?!\d))", "", number)


def _results(rules: Iterable[LemmaRule], form: str) -> list[str]:
    """Apply the rules that fit. Most do not, which their suffix shows quickly."""
    has = plain(form).lower().endswith
    return [lemma for rule in rules if has(rule.old_suffix) and (lemma := rule.apply(form))]


class Lemmatizer:
    def __init__(self, vocabulary: LemmatizerVocabulary) -> None:
        self._vocabulary, self.rules = vocabulary, vocabulary.rules
        # By tag. Only a UPOS whose lemmas a lexicon listed has rules for all its tags together.
        self._rules_of = {
            key: [self.rules[id] for id in paradigm.rules if id < len(self.rules)]
            for key, paradigm in vocabulary.paradigms.items()
        }

    def look_up(self, form: str, tag: Tag) -> str | None:
        """The lemma that the treebank gives this word, if it has the word."""
        find = self._vocabulary.dictionary.get
        typed, lower, general = keys_of(self._unstressed(form), tag[0], tag[1])
        return self._as_typed(form, find(typed) or find(lower) or find(general))

    def derive(self, form: str, tag: Tag, rule: int) -> str | None:
        """Apply the network's choice of rule, unless there is evidence against it."""
        lemma = self._derive(self._unstressed(form), tag, self.rules[rule])
        if tag[0] == "VERB" and (separable := self.separable_verbs):
            lemma = lemma and separable.respelled(lemma)
            if lemma not in self._verbs:
                lemma = self._with_particle(separable.splits(form.lower()), tag, rule) or lemma
        return self._as_typed(form, lemma)

    def _with_particle(self, splits: Iterable[tuple[str, str]], tag: Tag, rule: int) -> str | None:
        """Read an unknown verb as a particle and a known verb."""
        for prefix, rest in splits:
            lemma = self.look_up(rest, tag) or self._derive(rest, tag, self.rules[rule])
            if lemma and lemma in self._verbs:
                return prefix + lemma
        return None

    def _unstressed(self, form: str) -> str:
        return without_stress(form) if self._vocabulary.ignores_stress else form

    def _as_typed(self, form: str, lemma: str | None) -> str | None:
        if not lemma or form.isalpha() or not self._vocabulary.keeps_typography:
            return lemma
        return form if not any(map(str.isalpha, form)) and plain(lemma) == plain(form) else lemma

    def _derive(self, form: str, tag: Tag, best: LemmaRule) -> str | None:
        paradigm = self._vocabulary.paradigms.get(key := "\t".join(tag))
        if paradigm is None:
            return best.apply(form)
        if is_personal(form):  # An address has no other form, and its case may matter.
            return form
        if paradigm.keeps_capitals and best.casing == "lower":
            best = best._replace(casing="keep")
        if has_raised(form):
            return CASINGS[best.casing](form)
        lemma = self._choose(form, tag[0], paradigm.uninflected, best, self._rules_of[key])
        for mark in paradigm.separators:
            lemma = lemma and without_separator(lemma, mark)
        return lemma

    def _choose(
        self, form: str, upos: str, uninflected: bool, best: LemmaRule, others: Iterable[LemmaRule]
    ) -> str | None:
        cased, own, lemmas = CASINGS[best.casing], plain(form), self._attested.get(upos, ())
        lower = own.lower()
        if uninflected and lower in lemmas:
            return cased(own)
        chosen = best.apply(form)
        if listed := self._listed_lemmas(lower, upos):
            fits = chosen and len(listed) > 1 and chosen.lower() in listed
            # They are stored in lower case, so to keep the case is to take the form's capital.
            irregular = listed[0].capitalize() if own[0].isupper() else listed[0]
            return chosen if fits else cased(irregular)
        # A lexicon has nearly all verbs, so one that it lacks is more likely inflected.
        has_lexicon = upos in self._rules_of
        is_itself = uninflected and not best.edits and not has_lexicon
        if chosen and (is_itself or chosen.lower() in lemmas):
            return chosen
        fitting = list(map(cased, _results((best, *others), form)))
        for lemma in (*fitting, cased(own)):
            if lemma.lower() in lemmas:
                return lemma
        # The tag may be wrong, so a listed verb is also sought by the rules of all its tags.
        for lemma in _results(self._rules_of.get(upos, ()), form):
            if lemma.lower() in lemmas:
                return cased(lemma)
        if upos in CLOSED_CLASSES and (nearest := self._of_nearest_form(lower, upos)):
            return nearest
        # The raw text attests every form, so there a word is no evidence for itself.
        for lemma in fitting if best.edits else ():
            key = lemma.lower()
            if key != lower and any(key in words for words in self._attested.values()):
                return lemma
        return cased(own) if uninflected else chosen

    def _listed_lemmas(self, form: str, upos: str) -> list[str]:
        """Search the sorted lines, since a dictionary of them would be slow to load."""
        lines, key = self._exceptions.get(upos, ()), form + "\t"
        at = bisect(lines, key)
        return lines[at].split("\t")[1:] if at < len(lines) and lines[at].startswith(key) else []

    def _of_nearest_form(self, form: str, upos: str) -> str | None:
        """The lemma of the known form that starts most like this one, if by over half of it."""
        pairs = self._closed_forms.get(upos, [])
        at = bisect(pairs, (form, ""))
        neighbours = pairs[max(0, at - 1) : at + 1]
        shared = {common_prefix_length(form, own): lemma for own, lemma in neighbours}
        most = max(shared, default=0)
        return shared[most] if 2 * most > len(form) else None

    # The tables below are large, and a short text may do without them.

    @cached_property
    def _attested(self) -> dict[str, Collection[str]]:
        # The garbage collector would walk through sets, but skips dictionaries of strings.
        attested = self._vocabulary.attested
        return {upos: dict.fromkeys(words.split(" ")) for upos, words in attested.items()}

    @cached_property
    def _closed_forms(self) -> dict[str, list[tuple[str, str]]]:
        """For each closed class, its forms in order, with their lemmas."""
        entries = self._vocabulary.dictionary.items() if self._vocabulary.has_closed_classes else ()
        found = [(key.split("\t"), lemma) for key, lemma in entries if key.endswith(CLOSED_CLASSES)]
        return {
            upos: sorted((key[0], lemma) for key, lemma in found if key[1:] == [upos])
            for upos in CLOSED_CLASSES
        }

    @cached_property
    def _verbs(self) -> Collection[str]:
        return self._attested.get("VERB", ())

    @cached_property
    def separable_verbs(self) -> SeparableVerbs | None:
        """None unless the treebank's lemmas have particles in them."""
        joiner = self._vocabulary.particle_joiner
        return None if joiner is None else SeparableVerbs(joiner, self._verbs)

    @cached_property
    def _exceptions(self) -> dict[str, list[str]]:
        exceptions = self._vocabulary.exceptions
        return {upos: sorted(lines.split("\n")) for upos, lines in exceptions.items()}
