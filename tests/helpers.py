import os
import random
import subprocess
import sys
from pathlib import Path

import networkx
import pytest

import headwise
from headwise.model.storage import BUNDLED

ROOT = Path(__file__).parent.parent
INPUTS = ROOT / "tests" / "inputs"
CLEAN = INPUTS / "clean.conllu"
BIN = Path(sys.executable).parent
HEADWISE = [sys.executable, "-m", "headwise"]
TINY = {
    "epochs": 12,
    "word_size": 16,
    "spelling_size": 16,
    "layers": 2,
    "hidden_size": 24,
    "scorer_size": 16,
    "labeller_size": 16,
    "tagger_size": 24,
    "learning_rate": 0.02,
    "dropout": 0.1,
    "tokens.epochs": 4,
    "sentences.epochs": 4,
}
TINY_PAPER = {
    "word_size": 16,
    "hidden_size": 24,
    "scorer_size": 24,
    "learning_rate": 0.02,
    "dropout": 0.1,
    "epochs": 12,
    "sgd_epochs": 1,
    "labeller.hidden_size": 48,
    "labeller.learning_rate": 0.1,
    "labeller.dropout": 0.1,
}

BRIEF = TINY | {"epochs": 3, "tokens.epochs": 2, "sentences.epochs": 2}


def run(*arguments, input="", **options):
    command = [*HEADWISE, *map(str, arguments)]
    return subprocess.run(command, input=input, capture_output=True, encoding="utf-8", **options)


def as_options(settings):
    return [f"--set={key}={value}" for key, value in settings.items()]


def shared_file(*parts):
    if "HEADWISE_DATA" not in os.environ:
        pytest.skip("HEADWISE_DATA does not point to the real treebanks")
    return Path(os.environ["HEADWISE_DATA"], *parts)


def ready_model(language):
    return BUNDLED / "en" if language == "en" else ROOT / f"models/{language}/headwise_{language}"


def assert_at_least(scores, **floors):
    """Each floor is 0.3 under the model's score."""
    assert {name: scores[name] for name, floor in floors.items() if scores[name] < floor} == {}


def words_of(document):
    return [word for sentence in document.sentences for word in sentence.words]


def forms_of(document):
    return [[word.form for word in sentence.words] for sentence in document.sentences]


def analysis_of(document):
    return [(w.upos, w.xpos, w.feats, w.head, w.deprel) for w in words_of(document)]


def assert_trees(sentences):
    for sentence in sentences:
        graph = networkx.DiGraph((word.head, word.id) for word in sentence.words)
        assert networkx.is_arborescence(graph)
        assert graph.out_degree(0) == 1
        assert len(graph) == len(sentence.words) + 1
        assert all((word.head == 0) == (word.deprel == "root") for word in sentence.words)


def official_scores(gold, system):
    from udtools import udeval

    with Path(gold).open(encoding="utf-8") as left, Path(system).open(encoding="utf-8") as right:
        files = udeval.load_conllu(left, gold, {}), udeval.load_conllu(right, system, {})
    return {name.lower(): 100 * score.f1 for name, score in udeval.evaluate(*files).items()}


def read_string(text, folder, name="input.conllu", **options):
    (folder / name).write_bytes(text.encode())
    return list(headwise.read(folder / name, **options))


def prose(paragraphs, seed=0):
    """English paragraphs that differ in their words and lengths."""
    choose = random.Random(seed).choice
    subjects = ["The mayor", "Nobody", "Dr. Lee's sister", "A small café", "They", "My old dog"]
    verbs = ["didn't visit", "has painted", "will sell", "quietly left", "wrote about"]
    objects = ["the bridge", "three of them", "a house that we liked", "it", "New York"]
    tails = ["", " on Friday", ", although it rained", " with friends from school", " (again)"]

    def sentence():
        return (
            f"{choose(subjects)} {choose(verbs)} {choose(objects)}{choose(tails)}{choose('..!?')}"
        )

    return [" ".join(sentence() for _ in range(choose(range(1, 6)))) for _ in range(paragraphs)]


def toy_treebank(count, seed=0):
    """CoNLL-U in a made-up language, with plurals, clitics and a contraction (`zum` = zu dem)."""
    chance = random.Random(seed)

    def noun():
        return "".join(chance.choice("bdgklmnprt") + chance.choice("aeio") for _ in range(2)) + "n"

    blocks = []
    for number in range(count):
        subject, plural = noun(), chance.random() < 0.5
        verb = chance.choice(["sieht", "sucht", "ruft"])
        rows = [
            ["Der", "der", "DET", "_", 2, "det"],
            [subject + "s" * plural, subject, "NOUN", f"Number={'Plur' if plural else 'Sing'}", 3],
            [verb, verb[:-1] + "en", "VERB", "_", 0, "root"],
        ]
        rows[1].append("nsubj")
        ranges = {}
        if chance.random() < 0.6:
            owner, thing, at = noun(), noun(), len(rows)
            ranges[at + 1] = owner + "'s"
            rows += [
                [owner, owner, "NOUN", "Number=Sing", at + 3, "nmod:poss"],
                ["'s", "'s", "PART", "_", at + 1, "case"],
                [thing, thing, "NOUN", "Number=Sing", 3, "obj"],
            ]
        if chance.random() < 0.5:
            goal, at = noun(), len(rows)
            ranges[at + 1] = "zum"
            rows += [
                ["zu", "zu", "ADP", "_", at + 3, "case"],
                ["dem", "der", "DET", "_", at + 3, "det"],
                [goal, goal, "NOUN", "Number=Sing", 3, "obl"],
            ]
        rows.append([".", ".", "PUNCT", "_", 3, "punct"])
        lines = ["# newpar"] * (number % 4 == 0) + [f"# sent_id = {number}"]
        for id, (form, lemma, upos, feats, head, deprel) in enumerate(rows, 1):
            if id in ranges:
                lines.append(f"{id}-{id + 1}\t{ranges[id]}" + "\t_" * 8)
            misc = "SpaceAfter=No" if id == len(rows) - 1 else "_"
            columns = [id, form, lemma, upos, upos[0], feats, head, deprel, "_", misc]
            lines.append("\t".join(map(str, columns)))
        blocks.append("\n".join(lines) + "\n\n")
    return "".join(blocks)
