"""The features that a student learns for a teacher's finite verbs. All cases are model-labelled."""

import contextlib

import pytest
from trees import tree

from headwise.batch import Batch
from headwise.training.corpus.agreement import correct_agreement, open_bare_verbs
from headwise.training.corpus.conventions import OPEN
from headwise.training.corpus.dataset import Dataset, Source

ME, YOU, IT = (f"Number=Sing|Person={person}" for person in "123")
USUAL = [f"yo/2/nsubj/PRON/{ME} como/0/root/VERB/{ME}"] * 30
USUAL += [f"usted/2/nsubj/PRON/{YOU} come/0/root/VERB/{IT}"] * 30


def tag_of_last_word(words, source=Source.TEACHER, xpos=lambda feats: "V"):
    sentences = list(map(tree, [*USUAL, words]))
    for word in (word for sentence in sentences for word in sentence if word.upos == "VERB"):
        word.xpos = xpos(word.feats)
    with contextlib.closing(Dataset()) as dataset:
        dataset.add(Batch.of_sentences(sentences), source)
        correct_agreement(dataset)
        assert sum(dataset.counts) == len(dataset.words)
        id = dataset.words["entry"][-1]
        assert dataset.counts[id]
        return dataset.entries[id].tag


@pytest.mark.parametrize(
    ("words", "feats"),
    [
        (f"Yo/2/nsubj/PRON/{ME} vivía/0/root/VERB/{IT}|Tense=Imp", f"{ME}|Tense=Imp"),
        (f"yo/2/nsubj:pass/PRON/{ME} visto/0/root/VERB/Number=Sing era/2/aux:pass/VERB/{IT}", ME),
        (f"usted/2/nsubj/PRON/{YOU} vivía/0/root/VERB/{IT}", IT),
        (f"tú/2/nsubj/PRON/{YOU} vivía/0/root/VERB/{IT}", IT),
        (f"yo/2/obj/PRON/{ME} vivía/0/root/VERB/{IT}", IT),
        (f"yo/3/nsubj/PRON/{ME} él/1/conj/PRON/{IT} vivía/0/root/VERB/{IT}", IT),
    ],
)
def test_a_verb_follows_a_pronoun_that_verbs_usually_follow(words, feats):
    assert tag_of_last_word(words) == ("VERB", "V", feats)


def test_gold_verbs_stay_as_they_are():
    words = f"yo/2/nsubj/PRON/{ME} vivía/0/root/VERB/{IT}"
    assert tag_of_last_word(words, Source.FIRST_TREEBANK) == ("VERB", "V", IT)


def test_an_xpos_with_the_person_changes_too():
    words = f"yo/2/nsubj/PRON/{ME} vivía/0/root/VERB/{IT}"
    assert tag_of_last_word(words, xpos=lambda feats: "V" + feats[-1]) == ("VERB", "V1", ME)


@pytest.mark.parametrize(
    ("upos", "times", "is_slip"), [("VERB", 1, True), ("VERB", 10, False), ("AUX", 1, False)]
)
def test_a_finite_verb_without_a_mood_is_a_slip_only_if_that_is_rare(upos, times, is_slip):
    whole, bare = "Mood=Ind|VerbForm=Fin", "VerbForm=Fin"
    words = [f"come/0/root/VERB/{whole}"] * 50 + [f"cantas/0/root/{upos}/{bare}"] * times
    with contextlib.closing(Dataset()) as dataset:
        dataset.add(Batch.of_sentences(list(map(tree, words))), Source.TEACHER)
        open_bare_verbs(dataset)
        assert [entry.feats for entry in dataset.entries] == [whole, OPEN if is_slip else bare]
