"""The bundled model on the English Web Treebank, judged by the official tools."""

import subprocess

import pytest
from helpers import BIN, assert_at_least, official_scores, run, shared_file

import headwise
from headwise.model.storage import read_model
from headwise.training.corpus.treebank import paragraphs_of
from headwise.training.parser.dev_scores import score_network
from headwise.training.parser.fine_tuning import stored_network


def test_from_gold_words(tmp_path):
    gold = shared_file("treebanks", "en_ewt-test.conllu")
    rows = (line.split("\t") for line in gold.read_text(encoding="utf-8").splitlines())
    blank = "".join("\t".join(row[:2] + ["_"] * len(row[2:])) + "\n" for row in rows)
    run("parse", "--from", "conllu", "-o", tmp_path / "out", input=blank)
    assert_at_least(official_scores(gold, tmp_path / "out"), las=90.77, lemmas=97.59)


def test_from_raw_text(tmp_path):
    gold = shared_file("treebanks", "en_ewt-test.conllu")
    paragraphs = paragraphs_of(list(headwise.read(gold)))
    text = "\n\n".join(" ".join(sentence.text for sentence in group) for group in paragraphs)
    run("parse", "-o", tmp_path / "out", input=text)
    scores = official_scores(gold, tmp_path / "out")
    assert_at_least(scores, words=98.78, sentences=88.34, upos=96.2, ufeats=96.71)
    assert_at_least(scores, lemmas=96.83, las=88.56)
    assert headwise.evaluate(gold, tmp_path / "out").mlas == pytest.approx(scores["mlas"])
    command = [BIN / "udvalidate", "--lang", "en", "--level", "2", tmp_path / "out"]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


def test_int8_stays_close_to_pytorch():
    gold, model = (
        list(headwise.read(shared_file("treebanks", "en_ewt-dev.conllu"))),
        read_model("en"),
    )
    pytorch = score_network(stored_network(model), model.vocabulary(), gold)
    int8 = headwise.load(decoder="edmonds").annotate(gold)
    assert headwise.evaluate(gold, int8).las == pytest.approx(pytorch.las, abs=0.2)


def test_in_int8_a_text_gets_the_same_parse_whatever_comes_with_it():
    texts = [s.text for s in headwise.read(shared_file("treebanks", "en_ewt-dev.conllu"))]
    alone = list(map(headwise.dumps, map(headwise.load(threads=1).parse, texts)))
    assert len(alone) > 2000
    for threads in (1, 3):
        assert list(map(headwise.dumps, headwise.load(threads=threads).pipe(texts))) == alone
