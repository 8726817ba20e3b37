"""A lexicon's forms and lemmas, brought into line with the first treebank's conventions."""

import sys
import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache

from headwise.document import UNSET
from headwise.model.spelling import plain, without_stress
from headwise.training.corpus.dataset import Dataset, Entry, Source

# The lexicon does not speak for a feature if under half of so many gold words have its lemma.
FEWEST_WORDS = 10
# The treebank's own name for a listed lemma counts once it has it for so many forms.
FEWEST_FORMS = 2


def key_of(word: str) -> str:
    return plain(without_stress(word)).lower()


class Lexicon:
    def __init__(self, rows: Iterable[tuple[str, str, str]], dataset: Dataset) -> None:
        # By UPOS and form, the lemmas as they are listed.
        self.forms: dict[str, dict[str, tuple[str, ...]]] = defaultdict(dict)
        for form, lemma, upos in rows:
            forms, key, lemma = self.forms[upos], key_of(form), sys.intern(plain(lemma))
            if lemma not in (known := forms.get(key, ())):
                forms[key] = (*known, lemma)
        self.lemmas = {
            upos: {lemma.lower() for own in forms.values() for lemma in own}
            for upos, forms in self.forms.items()
        }
        self._letters = set("".join(map("".join, self.lemmas.values())))
        self._fold = lru_cache(100_000)(self._folded)
        pairs = list(zip(dataset.entries, dataset.counts, strict=True))
        # For a lemma, how often the data has it. For a form and UPOS, the treebank's lemmas.
        self._frequency, self._gold = Counter[str](), defaultdict[object, Counter[str]](Counter)
        for entry, count in pairs:
            self._frequency[entry.lemma.lower()] += count
            if entry.source == Source.FIRST_TREEBANK and entry.lemma != UNSET:
                self._gold[key_of(entry.form), entry.upos][entry.lemma] += count
        gold = [e for e, _ in pairs if e.source == Source.FIRST_TREEBANK and e.lemma != UNSET]
        self._renamed: dict[tuple[str, str], str] = {}
        self._renamed = self._learn_names(gold)
        self._doubted = self._learn_doubts(gold)

    def corrected(self, entry: Entry) -> Entry:
        """Replace a lemma that the treebank or the lexicon does not allow by the likeliest."""
        if entry.lemma == UNSET or not any(map(str.isalpha, entry.form)):
            return entry
        allowed = self.allowed(entry)
        is_right = not allowed or self._is_among(entry.lemma, allowed)
        return entry if is_right else entry._replace(lemma=allowed[0])

    def allowed(self, entry: Entry) -> list[str]:
        """The word's possible lemmas, the likeliest first. There are none if nothing is known."""
        form, listed = key_of(entry.form), self._listed_for(entry)
        is_doubted = self._doubted.intersection(_traits(entry))
        if gold := self._gold.get((form, entry.upos)):
            known = [lemma for lemma, _ in gold.most_common()]
            # A small treebank may have only one of a form's lemmas.
            if any(self._is_among(lemma, listed) for lemma in known):
                return known + listed
            # It has slips too: lemmas that it gives once, and that are none by the lexicon.
            is_word = known[0].lower() in self.lemmas.get(self._listed_upos(entry), ())
            if is_word or is_doubted or not listed or gold.total() > 1:
                return known
        if is_doubted:
            return []
        return [entry.lemma, *listed] if self._is_other_headword(entry, listed) else listed

    def inflected_forms(self) -> Iterator[tuple[str, str]]:
        """Each form that is not its own lemma, with its UPOS, from the commonest lemma on."""
        found = [
            (max(self._frequency[lemma.lower()] for lemma in lemmas), form, upos)
            for upos, forms in self.forms.items()
            for form, lemmas in forms.items()
            if len(lemmas) > 1 or lemmas[0].lower() != form
        ]
        return ((form, upos) for _, form, upos in sorted(found, key=lambda row: -row[0]))

    def _listed_for(self, entry: Entry) -> list[str]:
        forms, key = self.forms.get(self._listed_upos(entry), {}), key_of(entry.form)
        lemmas = forms.get(key) or forms.get(self._fold(key) if key.isalpha() else key, ())
        named = (self._renamed.get((entry.upos, lemma), lemma) for lemma in lemmas)
        return sorted(named, key=lambda lemma: -self._frequency[lemma.lower()])

    def _is_other_headword(self, entry: Entry, listed: Sequence[str]) -> bool:
        """A list of headwords has `glasses`, but does not say that it is a form of `glass` too."""
        is_headword = [lemma.lower() for lemma in listed] == [key_of(entry.form)]
        return is_headword and entry.lemma.lower() in self.lemmas.get(entry.upos, ())

    def _listed_upos(self, entry: Entry) -> str:
        """Most word lists do not tell auxiliaries from other verbs."""
        return "VERB" if entry.upos == "AUX" and "AUX" not in self.lemmas else entry.upos

    def _is_among(self, lemma: str, others: Iterable[str]) -> bool:
        return self._fold(lemma) in map(self._fold, others)

    def _folded(self, lemma: str) -> str:
        """Without joining marks, and without accents that no listed lemma has, as in `ё`."""
        letters = filter(str.isalnum, key_of(lemma))
        bare = (c if c in self._letters else unicodedata.normalize("NFD", c)[0] for c in letters)
        return "".join(bare) or lemma

    def _learn_names(self, gold: Sequence[Entry]) -> dict[tuple[str, str], str]:
        """Find where the treebank always has another lemma, as `hijo` for the listed `hija`."""
        forms: dict[tuple[str, str], dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))
        for entry in gold:
            if len(listed := self._listed_for(entry)) == 1:
                forms[entry.upos, listed[0]][entry.lemma].add(key_of(entry.form))
        return {
            key: lemma
            for key, own in forms.items()
            for lemma, seen in own.items()
            if len(own) == 1 and lemma.lower() != key[1].lower()
            if len(seen) >= FEWEST_FORMS or self._is_among(lemma, key[1:])
        }

    def _learn_doubts(self, gold: Sequence[Entry]) -> set[tuple[str, str]]:
        """Find the features, such as a comparative, whose lemmas follow another convention."""
        votes = defaultdict(list)
        for entry in gold:
            if listed := self._listed_for(entry):
                fits = self._is_among(entry.lemma, listed) or self._is_other_headword(entry, listed)
                for trait in _traits(entry):
                    votes[trait].append(fits)
        return {key for key, own in votes.items() if FEWEST_WORDS <= len(own) > 2 * sum(own)}


def _traits(entry: Entry) -> list[tuple[str, str]]:
    return [(entry.upos, feature) for feature in {UNSET, *entry.feats.split("|")}]
