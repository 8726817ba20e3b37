"""The forms whose lemma a trained network would still get wrong, for the model to store."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from itertools import chain, islice

import numpy as np

from headwise.document import UNSET
from headwise.model.features import ROOT, Featurizer
from headwise.model.vocabulary import Vocabulary
from headwise.parsing.lemmatizer import Lemmatizer
from headwise.parsing.network import Network
from headwise.training.corpus.dataset import Dataset, Entry, Source
from headwise.training.corpus.lexicon import Lexicon, key_of
from headwise.training.parser.lemmas import WORD, has_lemma

BATCH_WORDS = 2000


def learn_exceptions(
    network: Network, vocabulary: Vocabulary, dataset: Dataset, lexicon: Lexicon, most: int
) -> dict[str, str]:
    """At most so many new ones: the data's words from the commonest, and then the lexicon's."""
    known = vocabulary.lemmatizer.exceptions
    found = defaultdict(dict, {upos: _read_exceptions(lines) for upos, lines in known.items()})
    seen = _in_data(dataset, lexicon, vocabulary)
    unseen = (
        Entry(form, UNSET, upos, UNSET, UNSET, Source.TEACHER)
        for form, upos in lexicon.inflected_forms()
        if (form, upos) not in seen
    )
    cases = chain(
        (case for own in seen.values() for case in own),
        ((entry, lexicon.allowed(entry)) for entry in unseen),
    )
    for entry, lemmas in islice(_mistakes(network, vocabulary, cases), most):
        found[entry.upos].setdefault(key_of(entry.form), "\t".join(lemmas))
    return {upos: "\n".join(map("\t".join, sorted(own.items()))) for upos, own in found.items()}


def _read_exceptions(lines: str) -> dict[str, str]:
    """Map each form to its lemmas, which have tabs between them."""
    return dict(re.findall(r"([^\t\n]*+)\t(.*)", lines))


# A word, and the lemmas that are right for it.
Case = tuple[Entry, list[str]]


def _in_data(
    dataset: Dataset, lexicon: Lexicon, vocabulary: Vocabulary
) -> dict[tuple[str, str], list[Case]]:
    """By form and UPOS. A form that is not listed counts if the teacher gave it a real lemma."""
    attested = {upos: set(own.split()) for upos, own in vocabulary.lemmatizer.attested.items()}
    counts = Counter[Entry]()
    for entry, count in zip(dataset.entries, dataset.counts, strict=True):
        if entry.source != Source.FIRST_TREEBANK and has_lemma(entry):
            counts[entry] += count
    cases: dict[tuple[str, str], list[Case]] = defaultdict(list)
    for entry, count in counts.most_common():
        own, lemmas = cases[key_of(entry.form), entry.upos], lexicon.allowed(entry)
        if lemmas:
            own.append((entry, [entry.lemma, *lemmas]))
        elif not own and count > 1 and entry.lemma.lower() in attested.get(entry.upos, ()):
            own.append((entry, [entry.lemma]))
    return cases


def _mistakes(network: Network, vocabulary: Vocabulary, cases: Iterable[Case]) -> Iterator[Case]:
    """The network reads each word alone, with its own tag and the likeliest of its UPOS."""
    featurizer, lemmatizer = Featurizer(vocabulary.embedding), Lemmatizer(vocabulary.lemmatizer)
    tags = vocabulary.tagger.tags
    ids, upos = {tag: id for id, tag in enumerate(tags)}, np.array([tag[0] for tag in tags])
    masks = {name: np.where(upos == name, 0, -np.inf).astype(np.float32) for name in set(upos)}
    usable = (case for case in cases if case[1] and case[0].upos in masks)
    while batch := list(islice(usable, BATCH_WORDS)):
        rows = featurizer.of_forms(entry.form for entry, _ in batch)
        features = np.stack([np.full_like(rows, ROOT), rows])
        _, _, scores, states = network.encode(features, np.full(len(rows), 2, np.int32))
        assert scores is not None
        assert states is not None
        best = (scores[len(rows) :] + [masks[entry.upos] for entry, _ in batch]).argmax(axis=1)
        rules = network.score_lemma_rules(states[len(rows) :]).argmax(axis=1)
        for (entry, lemmas), guess, rule in zip(batch, best.tolist(), rules.tolist(), strict=True):
            right = list(dict.fromkeys(map(key_of, lemmas)))
            found = (
                lemmatizer.derive(entry.form, tags[id], rule) or ""
                for id in {guess, ids.get(entry.tag, guess)}
                if not lemmatizer.look_up(entry.form, tags[id])
            )
            is_wrong = any(lemma.lower() not in right for lemma in found)
            if is_wrong and all(map(WORD.fullmatch, (entry.form, *right))):
                yield entry, right
