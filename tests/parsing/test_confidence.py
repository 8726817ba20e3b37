"""Confidences, k-best trees and kept arcs, as programs and the command line meet them."""

import json
import math
import shutil
from dataclasses import replace

import conllu
import numpy as np
import pytest
from helpers import CLEAN, assert_trees, prose, read_string, run, words_of

import headwise
from headwise import HeadwiseError
from headwise.batch import Batch
from headwise.model.manifest import Calibration
from headwise.model.storage import read_model
from headwise.model.vocabulary import ParserVocabulary, Vocabulary
from headwise.parsing.annotator import Annotator
from headwise.parsing.network import Encoding
from headwise.parsing.selection import HeadSelector
from headwise.training.export.calibration import fit_calibration

TEXT = "I saw the man with a telescope. They didn't sell it."
FORMS = ["Kids", "love", "sweet", "candy"]


def rows(arcs):
    """CoNLL-U from a word's head, or its `head/relation`."""
    lines = ["# sent_id = a"]
    for id, (form, arc) in enumerate(zip(FORMS, arcs.split(), strict=True), 1):
        head, _, relation = arc.partition("/")
        lines.append(f"{id}\t{form}\t_\t_\t_\t_\t{head}\t{relation or '_'}\t_\t_")
    return "\n".join(lines) + "\n\n"


def heads_of(sentence):
    return [word.head for word in sentence.words]


def changed_copy(model, folder, **changes):
    path = shutil.copytree(model, folder / "model") / "manifest.json"
    manifest = json.loads(path.read_text()) | changes
    path.write_text(json.dumps({key: value for key, value in manifest.items() if value != ()}))
    return path.parent


def test_head_probabilities_come_on_request(parser):
    texts = [*prose(8), "Go"]
    plain, full = list(parser.pipe(texts)), list(parser.pipe(texts, probabilities=True))
    assert plain == full
    assert plain[0].sentences[0].head_probabilities is None
    for sentence in (sentence for document in full for sentence in document.sentences):
        matrix, size = sentence.head_probabilities, len(sentence.words)
        assert matrix.shape == (size + 1, size + 1)
        assert matrix.sum(axis=1) == pytest.approx([0] + [1] * size, abs=1e-5)
        assert not matrix.diagonal().any()
        assert 0 < sentence.confidence <= 1
        for word in sentence.words:
            assert word.confidence == pytest.approx(matrix[word.id, word.head])
            assert 0 < word.label_confidence <= 1
    [sentence] = parser.parse_tokens([["Go"]], probabilities=True).sentences
    assert json.loads(headwise.dumps(sentence, "jsonl"))["head_probabilities"] == [[0, 0], [1, 0]]


class OverconfidentNetwork:
    """Its scores are 3 times the true log-probabilities for heads, and half of them for labels."""

    HEADS = np.log([[1, 1, 1], [0.8, 1, 0.2], [0.2, 0.8, 1]], dtype=np.float32)
    LABELS = np.log([1, 0.9, 0.1], dtype=np.float32)

    def encode(self, features, lengths):
        return Encoding(np.zeros(1), np.tile(3 * self.HEADS, (len(lengths), 1, 1)))

    def label(self, states, dependents, heads, offsets):
        return np.tile(self.LABELS / 2, (len(heads), 1))


def test_the_fit_finds_known_temperatures_and_skips_what_dev_leaves_open():
    def gold(first, second, label):
        words = [headwise.Word(1, "a", head=first), headwise.Word(2, "b", head=second)]
        words[1].deprel = label
        return headwise.Sentence(words)

    dev = [gold(0, 1, "a")] * 720 + [gold(0, 1, "b")] * 80 + [gold(2, 0, "root")] * 200
    vocabulary = Vocabulary(parser=ParserVocabulary(labels=["root", "a", "b"], root_labels=1))
    selector = HeadSelector(OverconfidentNetwork(), vocabulary, "edmonds")
    fitted = fit_calibration(selector, dev)
    one = Batch.of_sentences(dev[:1])
    Annotator(selector, fitted).annotate(one)
    assert one.confidences == pytest.approx([0.8, 0.8], abs=0.01)
    assert fitted.label_temperature == pytest.approx(0.5, rel=0.03)
    # The two heads are right or wrong together, so their product would be too low.
    assert 0.75 < one.tree_confidences[0] <= min(one.confidences)
    assert fit_calibration(selector, dev + [gold(None, None, "b")] * 500) == fitted
    unlabelled = fit_calibration(selector, [gold(0, 1, "_")] * 50)
    assert unlabelled.label_temperature == 1


def test_training_records_a_calibration(fast_model, paper_model):
    for model in (fast_model, paper_model):
        assert read_model(model).manifest.calibration != Calibration()


@pytest.mark.parametrize("name", ["head", "label", "sentence"])
def test_a_temperature_changes_its_own_confidence_and_no_parse(fast_model, tmp_path, name):
    cold, hot = (
        headwise.load(changed_copy(fast_model, tmp_path / str(i), calibration=calibration)).parse(
            "Der balon ruft zum tiken."
        )
        for i, calibration in enumerate([(), {f"{name}_temperature": 50}])
    )
    assert headwise.dumps(cold) == headwise.dumps(hot)
    before, after = (
        {
            "head": words_of(document)[0].confidence,
            "label": words_of(document)[0].label_confidence,
            "sentence": document.sentences[0].confidence,
        }
        for document in (cold, hot)
    )
    assert after.pop(name) < before.pop(name)
    if name == "head":  # Its weakest head caps a sentence's.
        assert after.pop("sentence") < before.pop("sentence")
    assert after == before


@pytest.mark.parametrize(
    "calibration",
    [{"head_temperature": value} for value in (0, -1, "2", None, True, math.nan, math.inf)]
    + [{"warmth": 1}],
    ids=str,
)
def test_a_senseless_calibration_is_refused_by_name(fast_model, tmp_path, calibration):
    with pytest.raises(HeadwiseError, match=f"manifest.json is damaged: .*{min(calibration)}"):
        headwise.load(changed_copy(fast_model, tmp_path, calibration=calibration))


def test_confidence_in_misc_and_json(parser):
    expected = parser.parse(TEXT).sentences
    printed = conllu.parse(run("parse", "--confidence", input=TEXT).stdout)
    lines = run("parse", "--confidence", "--to", "jsonl", input=TEXT).stdout.splitlines()
    for sentence, tokens, record in zip(expected, printed, map(json.loads, lines), strict=True):
        figures = [float(tokens.metadata["tree_confidence"]), record["confidence"]]
        assert figures == pytest.approx([sentence.confidence] * 2, abs=1e-3)
        tokens = [token for token in tokens if isinstance(token["id"], int)]
        for word, token, entry in zip(sentence.words, tokens, record["words"], strict=True):
            misc, pair = token["misc"], [word.confidence, word.label_confidence]
            figures = [float(misc["HeadConfidence"]), float(misc["LabelConfidence"])]
            figures += [entry["confidence"], entry["label_confidence"]]
            assert figures == pytest.approx(pair * 2, abs=1e-3)
            assert ("SpaceAfter" in misc) == ("SpaceAfter" in word.misc)
    assert "onfidence" not in headwise.dumps(expected) + headwise.dumps(expected, "jsonl")


def test_json_keeps_four_digits_of_any_confidence():
    random = np.random.default_rng(1)
    chances = [*random.random(500), *10 ** random.uniform(-30, 0, 500), 0, 0.09996, 0.10004, 1]
    words = [
        headwise.Word(at, "a", confidence=float(p), label_confidence=None if at % 2 else float(p))
        for at, p in enumerate(chances, 1)
    ]
    record = json.loads(headwise.dumps(headwise.Sentence(words), "jsonl", confidence=True))
    for word, written in zip(words, record["words"], strict=True):
        assert written["confidence"] == float(f"{word.confidence:.3e}")
        assert written["label_confidence"] == (None if word.id % 2 else written["confidence"])


def test_figures_of_an_earlier_run_do_not_survive(parser, tmp_path):
    mine = "# score = 5\n" + rows("_ _ _ _").replace("_\n", "Confidence=high\n", 1)
    first = run("parse", "--from", "conllu", "--confidence", "--k-best", 1, input=mine).stdout
    again = run("parse", "--from", "conllu", "--confidence", input=first).stdout
    assert (again.count("HeadConfidence"), again.count("# tree_")) == (4, 1)
    expected = headwise.dumps(parser.annotate(read_string(mine, tmp_path)))
    plain = headwise.dumps(parser.annotate(read_string(first, tmp_path)))
    assert plain == expected.replace("= a", "= a-k1")
    assert "# score = 5" in plain
    assert "\tConfidence=high\n" in plain


@pytest.mark.parametrize("decoder", ["eisner", "edmonds"])
def test_k_best_begins_with_the_plain_parse(decoder):
    parser = headwise.load(decoder=decoder, precision="float32")
    given = parser.parse(" ".join(prose(4))).sentences
    for plain, trees in zip(parser.annotate(given), parser.k_best(given, 5), strict=True):
        assert trees[0].words == plain.words
        assert trees[0].confidence == pytest.approx(plain.confidence)
        assert len({tuple(heads_of(tree)) for tree in trees}) == 5
        assert [tree.rank for tree in trees] == [1, 2, 3, 4, 5]
        assert [t.score for t in trees] == sorted((t.score for t in trees), reverse=True)
        assert sum(tree.confidence for tree in trees) <= 1.0001
        assert_trees(trees)
        # Each tree has the labels that its heads alone would get.
        last = replace(trees[-1], words=[replace(word, deprel="_") for word in trees[-1].words])
        [labelled] = parser.annotate([last], keep_arcs=True)
        assert headwise.dumps(labelled, "conllx") == headwise.dumps(trees[-1], "conllx")


def test_k_best_on_the_command_line(tmp_path):
    (tmp_path / "a.txt").write_text("Go\n\nDogs bark loudly.")
    (tmp_path / "b.conllu").write_text(rows("_ 0 4 2").partition("\n")[2])
    trees = conllu.parse(run("parse", "a.txt", "b.conllu", "--k-best", 2, cwd=tmp_path).stdout)
    assert [t.metadata["sent_id"] for t in trees] == [
        "a.txt-1-k1",
        "a.txt-2-k1",
        "a.txt-2-k2",
        "3-k1",
        "3-k2",
    ]
    assert ["newpar" in tree.metadata for tree in trees] == [True, True, False, False, False]
    assert [tree.metadata["tree_rank"] for tree in trees] == ["1", "1", "2", "1", "2"]
    assert trees[0].metadata["tree_score"] == "0.0"
    options = ["--k-best", 9, "--keep-arcs", "--to", "jsonl"]
    lines = run("parse", "b.conllu", *options, cwd=tmp_path).stdout.splitlines()
    records = list(map(json.loads, lines))
    assert sorted([w["head"] for w in r["words"]] for r in records) == [
        [head, 0, 4, 2] for head in (2, 3, 4)
    ]
    assert sum(math.exp(record["score"]) for record in records) == pytest.approx(1, abs=1e-3)


def test_workers_send_back_every_tree(tmp_path):
    (tmp_path / "a.conllu").write_bytes(CLEAN.read_bytes() * 330)
    options = ["parse", tmp_path / "a.conllu", "--k-best", 2, "--confidence", "--decoder", "eisner"]
    one, two = (run(*options, "--threads", count).stdout for count in (1, 2))
    assert one.count("# tree_rank = 2") == 990
    assert one == two


def test_kept_arcs_are_certain_and_rule_out_what_conflicts(parser, tmp_path):
    given = read_string(rows("_/dislocated 4/amod _ _/root"), tmp_path)
    [sentence] = parser.annotate(given, keep_arcs=True, probabilities=True)
    first, second, _, last = sentence.words
    assert (first.deprel, first.label_confidence) == ("dislocated", 1)
    assert (second.head, second.deprel, second.confidence) == (4, "amod", 1)
    assert (last.head, last.deprel) == (0, "root")
    assert sentence.head_probabilities[:, 0].tolist() == [0, 0, 0, 0, 1]
    assert heads_of(given[0]) == [None, 4, None, None]


@pytest.mark.parametrize(
    ("arcs", "message"),
    [
        ("_ 3 4 2", r"line 3 .*'love' with head 3, .*'sweet' with head 4, .*'candy' .*cycle"),
        ("_ _ 3 _", r"line 4 .*word 3 'sweet' with head 3: a tree has no cycle"),
        ("_ _ _ 5", r"line 5 .*'candy' with head 5: the sentence has no word 5"),
        ("0 _ _ _/root", r"line 2 .*'Kids' with head 0, word 4 'candy' as root: the root has"),
        ("2 _/obj 2 2", r"line 3 .*word 2 'love' as obj: no word is left"),
        ("3 4 _ _", r"line 2 .*'Kids' with head 3, word 2 'love' with head 4: .*--decoder edmonds"),
        ("3 0 _ 2", r"line 2 .*'Kids' with head 3, word 2 'love' with head 0: arcs would cross"),
        ("3 _ 2 _", r"line 2 .*'Kids' with head 3, word 3 'sweet' with head 2: arcs would cross"),
    ],
)
def test_arcs_that_admit_no_tree_are_named(tmp_path, arcs, message):
    given = read_string(rows(arcs), tmp_path)
    with pytest.raises(HeadwiseError, match=rf"input\.conllu, {message}"):
        list(headwise.load(decoder="eisner").annotate(given, keep_arcs=True))


def test_a_projective_model_keeps_crossing_arcs_unless_told_otherwise(fast_model, tmp_path):
    model = changed_copy(fast_model, tmp_path, decoder="eisner")
    given = read_string(rows("3 4 _ _"), tmp_path)
    [trees] = headwise.load(model).k_best(given, 9, keep_arcs=True)
    assert sorted(map(heads_of, trees)) == [[3, 4, 0, 1], [3, 4, 0, 3], [3, 4, 2, 0], [3, 4, 4, 0]]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--k-best", 2, "--decoder", "greedy"], "greedy decoder ranks no trees"),
        (["--confidence", "--to", "conllx"], "conllx has no room for --confidence"),
        (["--keep-arcs"], "use --from conllu"),
    ],
)
def test_options_that_do_not_go_together(options, message):
    result = run("parse", *options, input="Go")
    assert (result.returncode, result.stdout) == (2, "")
    assert message in result.stderr


def test_k_must_be_a_positive_whole_number(parser):
    with pytest.raises(ValueError, match="at least 1"):
        parser.k_best([], 0)
    with pytest.raises(TypeError):
        parser.k_best([], 2.5)
