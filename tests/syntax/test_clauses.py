import json
import pickle
import random

import pytest
from helpers import INPUTS, ready_model
from trees import tree

import headwise
from headwise import Sentence, Word
from headwise.document import Origin
from headwise.model.storage import read_manifest
from headwise.training.corpus.language_data import learn_language_data

LINES = (INPUTS / "clauses.txt").read_text("utf-8").splitlines()
LABELLED = [line.split(" | ") for line in LINES if not line.startswith("#")]
LANGUAGES = sorted({row[0] for row in LABELLED})


def in_language(sentence, language):
    if language:
        data = read_manifest(ready_model(language)).language_data
        sentence._origin = Origin(language_json=json.dumps(data))
    return sentence


def summary(sentence):
    return " ".join(
        f"{'not ' * c.negated}{c.lemma}({c.agent or ''};{c.patient or ''};{c.recipient or ''})"
        + "P" * c.passive
        + (f"<{c.reported_by.lemma}" if c.reported_by else "")
        for c in sentence.clauses
    )


def fits(phrase, label):
    if phrase is None or label == "-":
        return phrase is None and label == "-"
    return label in phrase.text and (label in phrase.head.form or phrase.head.form in label)


def is_right(clause, labels):
    phrases = clause.predicate, clause.agent, clause.patient, clause.recipient
    flags = "passive" in labels, "negated" in labels
    return all(map(fits, phrases, labels)) and (clause.passive, clause.negated) == flags


@pytest.mark.parametrize("language", LANGUAGES)
def test_roles_from_raw_text(language):
    parser = headwise.load(ready_model(language), threads=1)
    rows, wrong = [row[1:] for row in LABELLED if row[0] == language], []
    for text, *expected in rows:
        clauses = [clause for sentence in parser.parse(text) for clause in sentence.clauses]
        if not all(any(is_right(c, labels.split()) for c in clauses) for labels in expected):
            wrong.append(text)
    assert len(rows) - len(wrong) >= 0.9 * len(rows), wrong


@pytest.mark.parametrize(
    ("language", "words", "expected"),
    [
        (
            None,
            "Ann/3/nsubj:pass was/3/aux:pass given/0/root/VERB it/3/obj by/6/case Bo/3/obl:agent",
            "given(Bo;it;Ann)P",
        ),
        (
            None,
            "Ann/4/nsubj and/3/cc Bo/1/conj call/0/root/VERB it/4/obj off/4/compound:prt",
            "call off(Ann and Bo;it;)",
        ),
        ("de", "Bo/2/nsubj sagen/0/root/VERB es/2/obj ab/2/compound:prt", "absagen(Bo;es;)"),
        (
            None,
            "Bo/2/nsubj says/0/root/VERB Al/4/nsubj ate/2/ccomp/VERB and/6/cc left/4/conj/VERB",
            "says(Bo;;) ate(Al;;)<says left(Al;;)<says",
        ),
        (
            "en",
            "Al/2/nsubj left/0/root/VERB we/4/nsubj say/2/parataxis/VERB",
            "left(Al;;)<say say(we;;)",
        ),
        (
            "en",
            "Al/4/nsubj did/4/aux not/4/advmod eat/0/root/VERB or/6/cc drink/4/conj/VERB",
            "not eat(Al;;) not drink(Al;;)",
        ),
        ("en", "Al/4/nsubj not/3/advmod only/4/advmod eats/0/root/VERB", "eats(Al;;)"),
        ("en", "Al/4/nsubj not/4/advmod only/4/advmod eats/0/root/VERB", "eats(Al;;)"),
        ("en", "Al/2/nsubj:pass name/0/root/VERB chair/2/obj", "name(;Al;)P"),
        ("en", "Al/2/nsubj go/0/root/VERB to/4/case Rome/2/obl", "go(Al;;)"),
        ("en", "Al/2/nsubj send/0/root/VERB it/2/obj to/5/case Bo/2/obl", "send(Al;it;Bo)"),
        (
            None,
            "casas/3/nsubj se/3/expl:pass venden/0/root/VERB",
            "venden(;casas;)P",
        ),
    ],
)
def test_clauses_of_given_trees(language, words, expected):
    assert summary(in_language(tree(words), language)) == expected


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        ("Ludwig/0/root/PROPN van/1/flat/ADP Beethoven/1/flat/PROPN", ["Ludwig van Beethoven"]),
        ("the/2/det Bank/0/root/PROPN of/4/case England/2/nmod/PROPN", ["Bank of England"]),
        ("Ann/0/root/PROPN in/3/case Rome/1/nmod/PROPN", ["Ann", "Rome"]),
        ("poet/0/root/NOUN Ann/1/flat/PROPN Lee/1/flat/PROPN", ["Ann Lee"]),
        ("the/3/det European/3/amod/ADJ Union/0/root/PROPN", ["European Union"]),
        ("Ann/0/root/PROPN ,/3/punct Bo/1/appos/PROPN", ["Ann", "Bo"]),
    ],
)
def test_names(words, expected):
    assert [name.text for name in in_language(tree(words), "en").names] == expected


def test_a_parsed_sentence_keeps_its_language_data(parser):
    [sentence] = parser.parse("She sent a letter to her mother.")
    [read] = headwise.loads(headwise.dumps([sentence]))
    assert summary(pickle.loads(pickle.dumps(sentence))) == "send(She;a letter;her mother)"
    assert summary(read) == "send(She;a letter;)"
    [again] = parser.annotate([read], keep_tags=True, keep_arcs=True)
    assert summary(again) == summary(sentence)


def test_training_derives_what_clauses_need():
    sentences = [
        tree("made/0/root/VERB by/3/case Bo/1/obl:agent"),
        tree("give/0/root/VERB Bo/1/iobj up/1/compound:prt"),
        tree("say/0/root/VERB go/1/ccomp/VERB"),
    ]
    data = learn_language_data(sentences * 20)
    assert (data.agent_markers, data.recipient_verbs) == ({"by"}, {"give"})
    assert (data.reporting_verbs, data.joins_particles) == ({"say"}, False)


def test_any_heads_give_phrases_that_hold_their_head():
    chance, found = random.Random(0), 0
    relations = "nsubj nsubj:pass obj iobj obl obl:agent nmod acl acl:relcl advcl xcomp ccomp conj"
    relations += " cc case mark fixed flat advmod aux cop det parataxis compound:prt punct"
    origins = [in_language(Sentence([]), language)._origin for language in [None, *LANGUAGES]]
    for _ in range(3000):
        length = chance.randint(0, 10)
        words = [
            Word(
                id,
                chance.choice(["not", "by", "to", "(", ")", "由", "没有", "x"]),
                upos=chance.choice(["NOUN", "VERB", "PRON", "PROPN", "ADJ"]),
                feats=chance.choice(["_", "PronType=Rel", "Polarity=Neg", "VerbForm=Part"]),
                head=chance.choice([None, 99, *range(id), *range(length + 1)]),
                deprel=chance.choice(relations.split()),
            )
            for id in range(1, length + 1)
        ]
        sentence = Sentence(words, _origin=chance.choice(origins))
        roles = [p for c in sentence.clauses for p in (c.agent, c.patient, c.recipient) if p]
        assert all(phrase.head in phrase.words for phrase in [*roles, *sentence.names])
        found += len(roles)
    assert found > 300
