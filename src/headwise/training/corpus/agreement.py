"""Correct the features of the finite verbs that a student learns from.

Treebanks have few verbs in the first and second person, so a teacher often takes them for others.
"""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cache

import numpy as np

from headwise.syntax import features_of
from headwise.training.corpus.conventions import OPEN
from headwise.training.corpus.dataset import Dataset, Entry, Source

AGREEING = ("Number", "Person")
# A pronoun is believed if so many of its verbs agree with it. Spanish `usted` is then not.
AGREEING_SHARE, FEWEST_VERBS = 0.6, 20
# Bare finite verbs are slips if they are rarer than this. English modals are far commoner.
SLIP_SHARE = 0.05
_CONJUGATION = {"Mood", "Tense", "Person"}


def open_bare_verbs(dataset: Dataset) -> None:
    """Let a student guess the features of a finite verb that has no mood, tense or person.

    Spanish GSD has a few, mostly of the rare persons, and a teacher learns that as a rule.
    """
    entries, counts = dataset.entries, dataset.counts
    finite = [id for id, entry in enumerate(entries) if "VerbForm=Fin" in entry.feats]
    bare = [id for id in finite if not features_of(entries[id].feats).keys() & _CONJUGATION]
    for upos in ("VERB", "AUX"):
        slips, words = ([id for id in ids if entries[id].upos == upos] for ids in (bare, finite))
        if sum(counts[id] for id in slips) < SLIP_SHARE * sum(counts[id] for id in words):
            for id in slips:
                entries[id] = entries[id]._replace(feats=OPEN)


def correct_agreement(dataset: Dataset) -> None:
    """Give a teacher's verb the person and number of its subject."""
    entries, ids = dataset.entries, dataset.words["entry"]
    pairs = [(entries[ids[subject]], verb) for subject, verb in _subjects_and_verbs(dataset)]
    votes = defaultdict(list)
    for pronoun, verb in pairs:
        own = _agreement(pronoun.feats)
        votes[pronoun.form.lower(), own].append(own == _agreement(entries[ids[verb]].feats))
    believed = {
        key
        for key, agree in votes.items()
        if sum(agree) >= max(FEWEST_VERBS, AGREEING_SHARE * len(agree))
    }
    tags, corrected = _Tags(dataset), {}
    for pronoun, verb in pairs:
        entry, own = entries[ids[verb]], _agreement(pronoun.feats)
        is_wrong = entry.source == Source.TEACHER and _agreement(entry.feats) != own
        if is_wrong and (pronoun.form.lower(), own) in believed:
            corrected[verb] = tags.agreeing(entry, own)
    dataset.replace_entries(corrected)


@cache
def _agreement(feats: str) -> tuple[str, ...]:
    """The values of AGREEING, or nothing if one is missing."""
    features = features_of(feats)
    return tuple(map(features.__getitem__, AGREEING)) if features.keys() >= {*AGREEING} else ()


def _subjects_and_verbs(dataset: Dataset) -> Iterator[tuple[int, int]]:
    """The places of each subject in the first or second person, and of its one finite verb."""
    entries, names = dataset.entries, [name.partition(":")[0] for name in dataset.relations]
    is_pronoun = np.array(
        [e.upos == "PRON" and {"1", "2"} & {*_agreement(e.feats)} for e in entries], bool
    )
    is_finite = [e.upos in ("VERB", "AUX") and bool(_agreement(e.feats)) for e in entries]
    is_subject = np.array(names) == "nsubj"
    subjects = np.flatnonzero(
        is_subject[dataset.words["relation"]] & is_pronoun[dataset.words["entry"]]
    )
    sentences = dataset.bounds.searchsorted(subjects, "right")
    starts, stops = dataset.bounds[sentences - 1].tolist(), dataset.bounds[sentences].tolist()
    for subject, start, stop in zip(subjects.tolist(), starts, stops, strict=True):
        words = dataset.words[["entry", "head", "relation"]][start:stop].tolist()
        predicate, verbs = words[subject - start][1], []
        for id, (entry, head, relation) in enumerate(words, 1):
            if id == predicate or (head == predicate and names[relation] in ("aux", "cop")):
                verbs += [start + id - 1] * is_finite[entry]
        # In `you and I`, neither pronoun has the verb's features.
        is_joined = any(h == subject - start + 1 and names[r] == "conj" for _, h, r in words)
        if len(verbs) == 1 and not is_joined:
            yield subject, verbs[0]


class _Tags:
    """An XPOS may spell out the person too, as in Czech."""

    def __init__(self, dataset: Dataset) -> None:
        self._xpos = defaultdict[tuple[str, str], Counter[str]](Counter)
        self._agreements = set[tuple[str, tuple[str, ...]]]()
        for entry, count in zip(dataset.entries, dataset.counts, strict=True):
            if entry.source != Source.OTHER_TREEBANK and (own := _agreement(entry.feats)):
                self._xpos[entry.upos, entry.feats][entry.xpos] += count
                self._agreements.add((entry.xpos, own))

    def agreeing(self, entry: Entry, values: tuple[str, ...]) -> Entry:
        features = features_of(entry.feats) | dict(zip(AGREEING, values, strict=True))
        feats = "|".join(map("=".join, features.items()))
        if (entry.xpos, values) in self._agreements:
            return entry._replace(feats=feats)
        found = self._xpos[entry.upos, feats].most_common(1)
        return entry._replace(xpos=found[0][0], feats=feats) if found else entry
