import io
import random

import pytest
from helpers import official_scores, shared_file
from trees import tree

import headwise
from headwise import Sentence, Word
from headwise.syntax.enhanced import enhanced_deps

COLUMNS = ("form", "lemma", "upos", "feats", "head", "deprel")


def enhanced(sentence):
    columns = ([getattr(word, name) for word in sentence.words] for name in COLUMNS)
    for word, deps in zip(sentence.words, enhanced_deps(*columns), strict=True):
        word.deps = deps
    return sentence


def changes(sentence):
    words = enhanced(sentence).words
    return {word.form: word.deps for word in words if word.deps != f"{word.head}:{word.deprel}"}


@pytest.mark.parametrize(
    ("words", "expected"),
    [
        (
            "Ann/4/nsubj and/3/cc Bo/1/conj tried/0/root to/6/mark leave/4/xcomp",
            {"Ann": "4:nsubj|6:nsubj:xsubj", "Bo": "1:conj:and|4:nsubj|6:nsubj:xsubj"},
        ),
        (
            "We/2/nsubj grow/0/root or/4/cc buy/2/conj figs/2/obj",
            {"We": "2:nsubj|4:nsubj", "buy": "2:conj:or", "figs": "2:obj|4:obj"},
        ),
        (
            "We/2/nsubj ate/0/root figs/2/obj but/6/cc they/6/nsubj left/2/conj",
            {"left": "2:conj:but"},
        ),
        (
            "He/2/nsubj fell/0/root and/5/cc was/5/aux:pass hurt/2/conj",
            {"He": "2:nsubj|5:nsubj:pass", "hurt": "2:conj:and"},
        ),
        (
            "I/2/nsubj want/0/root it/2/obj to/6/mark be/6/aux:pass sold/2/xcomp",
            {"it": "2:obj|6:nsubj:pass:xsubj"},
        ),
        (
            "figs/0/root ,/3/punct nuts/1/conj or/5/cc dates/1/conj",
            {"nuts": "1:conj:or", "dates": "1:conj:or"},
        ),
        (
            "Go/0/root by/3/case bus/1/obl or/5/cc tram/3/conj or/8/cc on/8/case foot/3/conj",
            {"bus": "1:obl:by", "tram": "1:obl:by|3:conj:or", "foot": "1:obl:on|3:conj:or"},
        ),
        (
            "cooks/0/root who/3/nsubj/PRON/PronType=Rel sing/1/acl:relcl and/5/cc hum/3/conj",
            {"cooks": "0:root|3:nsubj|5:nsubj", "who": "1:ref", "hum": "1:acl:relcl|3:conj:and"},
        ),
        (
            "town/0/root where/4/advmod/ADV/PronType=Rel we/4/nsubj met/1/acl:relcl",
            {"town": "0:root|4:obl", "where": "1:ref"},
        ),
        (
            "figs/0/root we/3/nsubj/PRON/Person=1 try/1/acl:relcl/VERB to/5/mark sell/3/xcomp/VERB",
            {"figs": "0:root|5:obj", "we": "3:nsubj|5:nsubj:xsubj"},
        ),
        (
            "mayor/0/root which/1/acl:relcl/PRON/PronType=Rel she/2/nsubj is/2/cop",
            {"which": "1:acl:relcl|1:ref", "she": "1:nsubj"},
        ),
        (
            "Stay/0/root As/5/mark Long/2/fixed as/2/fixed needed/1/advcl",
            {"needed": "1:advcl:as_long_as"},
        ),
        ("Sing/0/root with/3/case her/1/obl/PRON/Case=Acc", {"her": "1:obl:with"}),
        (
            "Живу/0/root в/3/case центре/1/obl/NOUN/Case=Loc города/3/nmod/NOUN/Case=Gen",
            {"центре": "1:obl:в:loc", "города": "3:nmod:gen"},
        ),
        ("Meet/0/root @/3/case noon/1/obl w./5/case Bo/1/obl", {"Bo": "1:obl:w"}),
    ],
)
def test_each_kind_of_enhancement(words, expected):
    assert changes(tree(words)) == expected


def random_tree(chance, number):
    relations = "nsubj nsubj:pass csubj obj obl obl:tmod nmod acl acl:relcl acl:relcl advcl xcomp"
    relations += " advcl:relcl conj conj conj cc case case mark fixed advmod aux:pass det ccomp"
    forms = ["of", "İ", "ǅ", "&", "a|b", "a:b", "_", "24", "'s", "ℍ", "在", "a_", "x-y", "ß"]
    feats = ["_", "PronType=Rel", "PronType=Int,Rel", "Case=Acc,Dat", "Case=Gen", "Case=1"]
    order = chance.sample(range(1, (length := chance.randint(1, 12)) + 1), length)
    heads = {word: chance.choice(order[:at] or [0]) for at, word in enumerate(order)}
    words = [
        Word(
            id,
            *chance.choices(forms, k=2),
            upos=chance.choice(["NOUN", "VERB", "PRON", "ADP", "ADV"]),
            feats=chance.choice(feats),
            head=heads[id],
            deprel=chance.choice(relations.split()) if heads[id] else "root",
        )
        for id in range(1, length + 1)
    ]
    text = " ".join(word.form for word in words)
    return Sentence(words, [f"# sent_id = {number}", f"# text = {text}"])


def test_the_graph_of_any_tree_passes_the_official_validator(tmp_path):
    from udtools.validator import Validator

    chance, path, report = random.Random(0), tmp_path / "odd.conllu", io.StringIO()
    headwise.write([enhanced(random_tree(chance, number)) for number in range(800)], path)
    state = Validator(lang="ud", level=2, output=report).validate_files([str(path)])
    assert state.passed(), report.getvalue()
    assert path.read_text("utf-8").count(":ref") > 100


def test_elas_from_gold_trees(tmp_path):
    gold = shared_file("treebanks", "en_ewt-dev.conllu")
    headwise.write(map(enhanced, headwise.read(gold)), tmp_path / "system.conllu")
    assert official_scores(gold, tmp_path / "system.conllu")["elas"] > 99
