"""Metadata in a search, `search --stats`, `stats` and `clauses`, against plain computations."""

import csv
import io
import json
import math
import random
from collections import Counter, defaultdict
from statistics import mean

import pandas
import pyarrow.parquet
import pytest
from helpers import ready_model, run, shared_file

import headwise

OBJECT = "pattern { V -[obj]-> O }"
SENTENCES = [
    "{n} NOUN 2 nsubj, {v} VERB 0 root, the DET 4 det, {m} NOUN 2 obj, . PUNCT 2 punct",
    "{n} NOUN 3 nsubj:pass, was AUX 3 aux:pass, {v} VERB 0 root, by ADP 5 case, "
    "{m} NOUN 3 obl:agent",
    "{n} NOUN 2 nsubj, said VERB 0 root, : PUNCT 5 punct, we PRON 5 nsubj, {v} VERB 2 ccomp, "
    "{m} NOUN 5 obj",
    "Oh INTJ 0 root, ! PUNCT 1 punct",
]
# The clauses of each of those sentences, and how many are passive.
CLAUSES = [(1, 0), (1, 1), (2, 0), (0, 0)]


def conllu(words, **comments):
    lines = [f"# {key} = {value}" for key, value in comments.items()]
    for id, word in enumerate(words.split(", "), 1):
        form, upos, head, deprel = word.split()
        lines.append(f"{id}\t{form}\t{form.lower()}\t{upos}\t_\t_\t{head}\t{deprel}\t_\t_")
    return "\n".join(lines) + "\n\n"


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """A file, and each document's id, metadata and sentences. The last alone has a `year`."""
    rng, text, documents = random.Random(0), "", []
    nouns = ["Cats", "cats", *(f"noun{number}" for number in range(20))]
    for number, size in enumerate([30, 1, 25, 3, 40]):
        meta = {"outlet": ["Courier", "=Post"][number % 2]} | (
            {"year": "2020"} if size > 30 else {}
        )
        text += f"# newdoc id = d{number}\n"
        text += "".join(f"# meta::{key} = {value}\n" for key, value in meta.items())
        documents.append((f"d{number}", meta, sentences := []))
        for at in range(size):
            kind, verb = rng.randrange(4) if size > 1 else 3, rng.choice(["sold", "fed", "saw"])
            words = SENTENCES[kind].format(n=rng.choice(nouns), m=rng.choice(nouns[:5]), v=verb)
            text += conllu(words, sent_id=f"d{number}-{at}")
            sentences.append((kind, [word.split() for word in words.split(", ")]))
    (path := tmp_path_factory.mktemp("corpus") / "corpus.conllu").write_text(text)
    return path, documents


@pytest.fixture(params=[150, 2500], ids=["small blocks", "large blocks"])
def table(request, command, monkeypatch):
    """Runs a command, with documents that span blocks, and reads its TSV."""
    monkeypatch.setattr("headwise.formats.files.PIECE_CHARACTERS", 101)
    monkeypatch.setattr("headwise.formats.conll.blocks.BLOCK_CHARACTERS", request.param)

    def call(*arguments):
        result = command(*arguments, "--threads=1")
        assert (result.returncode, result.stderr) == (0, "")
        return rows(result.stdout)

    return call


def rows(text):
    found = csv.DictReader(io.StringIO(text), delimiter="\t")
    return [{key: cell.removeprefix("'") for key, cell in row.items()} for row in found]


def close(cell, value):
    return cell == "" if value is None else float(cell) == pytest.approx(value, abs=6e-5)


def measures(sentences):
    def depth(words, word):
        return 1 if word[2] == "0" else 1 + depth(words, words[int(word[2]) - 1])

    trees = [words for _, words in sentences]
    arcs = [(id, word) for words in trees for id, word in enumerate(words, 1)]
    lengths = [abs(id - int(w[2])) for id, w in arcs if w[3] not in ("root", "punct")]
    forms = [word[0].lower() for _, word in arcs if word[1] != "PUNCT"]
    ratios = [len(set(forms[at : at + 50])) / 50 for at in range(len(forms) - 49)]
    clauses, passives = map(sum, zip(*(CLAUSES[kind] for kind, _ in sentences), strict=True))
    return {
        "sentences": len(trees),
        "words": len(arcs),
        "mean_sentence_length": mean(map(len, trees)),
        "mean_dependency_distance": mean(lengths) if lengths else None,
        "mean_tree_depth": mean(max(depth(words, word) for word in words) for words in trees),
        "clauses_per_sentence": clauses / len(trees),
        "passive_share": passives / clauses if clauses else None,
        "mattr": mean(ratios) if ratios else None,
    }


def test_the_measures_of_documents_and_groups(table, corpus):
    path, documents = corpus
    by_document, by_outlet = table("stats", path), table("stats", path, "--by=meta.outlet")
    assert list(by_document[0])[:5] == ["doc_id", "meta.outlet", "meta.year", "sentences", "words"]
    assert [(row["doc_id"], row["meta.outlet"], row["meta.year"]) for row in by_document] == [
        (id, meta["outlet"], meta.get("year", "")) for id, meta, _ in documents
    ]
    outlets = defaultdict(list)
    for _, meta, sentences in documents:
        outlets[meta["outlet"]] += sentences
    assert [row["meta.outlet"] for row in by_outlet] == list(outlets)
    texts = [*(sentences for _, _, sentences in documents), *outlets.values()]
    for row, sentences in zip(by_document + by_outlet, texts, strict=True):
        assert [
            key for key, value in measures(sentences).items() if not close(row[key], value)
        ] == []


def test_the_measures_agree_with_udapi(command):
    from udapi import Document
    from udapi.block.util.wc import Wc

    path, document, counted = shared_file("treebanks", "en_ewt-dev.conllu"), Document(), Wc()
    document.from_conllu_string(path.read_text("utf-8"))
    counted.process_document(document)
    found = pandas.DataFrame(rows(command("stats", path, "--threads=1").stdout))
    sentences, words = found["sentences"].astype(int), found["words"].astype(int)
    assert (len(found), sentences.sum(), words.sum()) == (
        counted.docs,
        counted.trees,
        counted.words,
    )
    [whole] = rows(command("stats", path, "--by=meta.none", "--threads=1").stdout)
    depths = [max(int(n.get_attrs(["depth"])[0]) for n in t.descendants) for t in document.trees]
    arcs = [n for n in document.nodes if not n.parent.is_root() and n.deprel != "punct"]
    assert close(whole["mean_tree_depth"], mean(depths))
    assert close(whole["mean_dependency_distance"], mean(abs(n.ord - n.parent.ord) for n in arcs))


def test_documents_without_ids_and_sentences_without_trees(command, tmp_path):
    cycle = conllu("a NOUN 2 nsubj, b VERB 1 ccomp")
    (tmp_path / "a.conllu").write_text(f"# newdoc\n{conllu(SENTENCES[0])}{cycle}# newdoc\n{cycle}")
    result = command("stats", tmp_path / "a.conllu")
    found = [(r["sentences"], r["mean_tree_depth"]) for r in rows(result.stdout)]
    assert (found, result.stderr.count("form no tree")) == ([("2", "3.0"), ("1", "")], 2)
    assert len(rows(command("clauses", tmp_path / "a.conllu").stdout)) == 1


def test_rates_and_log_dice(table, corpus):
    path, documents = corpus
    pairs, sizes = Counter(), Counter()
    for _, meta, sentences in documents:
        for _, words in sentences:
            sizes[meta["outlet"]] += len(words)
            objects = [word for word in words if word[3] == "obj"]
            pairs.update((meta["outlet"], words[int(o[2]) - 1][0], o[0].lower()) for o in objects)
    found = table(
        "search", OBJECT, path, "--stats", "--by=V.lemma", "--by=meta.outlet", "--by=O.lemma"
    )
    assert list(found[0]) == [
        "V.lemma",
        "meta.outlet",
        "O.lemma",
        "count",
        "per_million",
        "log_dice",
    ]
    assert [int(row["count"]) for row in found] == sorted(pairs.values(), reverse=True)
    for row in found:
        outlet, verb, noun = key = row["meta.outlet"], row["V.lemma"], row["O.lemma"]
        verbs = sum(n for (o, v, _), n in pairs.items() if (o, v) == (outlet, verb))
        nouns = sum(n for (o, _, w), n in pairs.items() if (o, w) == (outlet, noun))
        assert close(row["per_million"], 1e6 * pairs[key] / sizes[outlet])
        assert close(row["log_dice"], 14 + math.log2(2 * pairs[key] / (verbs + nouns)))
    [whole] = table("search", OBJECT, path, "--stats")
    assert close(whole["per_million"], 1e6 * pairs.total() / sizes.total())
    count = sum(n for key, n in pairs.items() if key[0] == "Courier")
    for item in "global { outlet = Courier }", 'without { meta.outlet = "=Post" }':
        [part] = table("search", f"{OBJECT} {item}", path, "--stats")
        assert close(part["per_million"], 1e6 * count / sizes["Courier"])
    found = table("search", OBJECT, path, "--stats", "--by=doc_id")
    assert {"doc_id": "d1", "count": "0", "per_million": "0.0"} in found


def test_a_search_tests_and_shows_metadata(command, corpus, tmp_path):
    def search(*arguments):
        return command("search", f"{OBJECT} global {{ year = 2020 }}", corpus[0], *arguments).stdout

    lines = search().splitlines()
    assert {line.split("\t", 2)[2] for line in lines} == {"outlet=Courier\tyear=2020"}
    assert search("--by=doc_id", "--by=meta.outlet") == f"{len(lines)}\td4\tCourier\n"
    assert search("--to=html").count("outlet=Courier · year=2020") == len(lines)
    command("search", "pattern { V -[aux:pass]-> * }", corpus[0], "-o", tmp_path / "a.conllu")
    kept = headwise.search("pattern { * -[root]-> V }", headwise.read(tmp_path / "a.conllu"))
    assert {match.doc_id: match.meta for match in kept} == {
        id: meta for id, meta, sentences in corpus[1] if any(kind == 1 for kind, _ in sentences)
    }


def test_a_comment_comes_before_the_documents_metadata(command, tmp_path):
    text = "# newdoc id = a\n# meta::speaker = Ann\n" + conllu(SENTENCES[0])
    (tmp_path / "a.conllu").write_text(text + conllu(SENTENCES[0], speaker="Bo"))
    found = command("search", OBJECT, tmp_path / "a.conllu", "--by=meta.speaker", "--by=meta.x")
    assert found.stdout == "1\tAnn\t_\n1\tBo\t_\n"
    assert (found.stderr.count("no values"), "meta.x" in found.stderr) == (1, True)


def test_a_table_of_matches_is_the_commands(command, corpus, tmp_path):
    for name in "a.csv", "a.parquet":
        command("search", OBJECT, corpus[0], "-o", tmp_path / name)
    made = headwise.table(headwise.search(OBJECT, headwise.read(corpus[0])))
    assert made == pyarrow.parquet.read_table(tmp_path / "a.parquet")
    written = pandas.read_csv(tmp_path / "a.csv")
    assert list(written) == made.column_names
    assert written["O.phrase"].tolist() == made.to_pandas()["O.phrase"].tolist()
    assert made == headwise.table(list(headwise.search(OBJECT, headwise.read(corpus[0]))))
    assert headwise.table(headwise.search(OBJECT, [])).column_names == list(written)[:-2]


def test_the_clauses_are_the_sentences(table, corpus):
    found = table("clauses", corpus[0])
    expected = [
        (sentence.sent_id, str(c.predicate), str(c.agent or ""), str(c.patient or ""), c.passive)
        for sentence in headwise.read(corpus[0])
        for c in sentence.clauses
    ]
    keys = ["sent_id", "predicate", "agent", "patient"]
    assert [(*map(row.get, keys), row["passive"] == "true") for row in found] == expected
    assert {(row["id"], row["reported_by"]) for row in found if row["agent"] == "we"} == {
        ("5", "2")
    }
    assert found[-1]["meta.year"] == "2020"


def test_clauses_of_text_have_offsets_in_every_format(command, tmp_path):
    text = "It rained. The old farm was bought by a bank."
    (tmp_path / "a.csv").write_text(f"outlet,text\nCourier,{text}\n")
    for name in "b.jsonl", "b.parquet":
        command("clauses", tmp_path / "a.csv", "--meta-field=outlet", "-o", tmp_path / name)
    record = json.loads((tmp_path / "b.jsonl").read_text().splitlines()[-1])
    assert text[record["agent.start"] : record["agent.end"]] == record["agent"] == "a bank"
    assert (record["passive"], record.pop("meta")) == (True, {"outlet": "Courier"})
    row = pyarrow.parquet.read_table(tmp_path / "b.parquet").to_pylist()[-1]
    assert row == record | {"meta.outlet": "Courier"}


@pytest.mark.parametrize(
    ("comments", "options", "subject"),
    [
        ({}, [], "Bo"),
        ({}, ["-m", "en"], "Ann"),
        ({"lang": "en"}, [], "Ann"),
        ({"lang": "sv", "model": "en"}, ["-m", "auto"], "Ann"),
        ({"lang": "en"}, ["-m", ready_model("de")], "Ann"),
        ({"lang": "sv", "model": "absent"}, [], "Bo"),
    ],
)
def test_stored_trees_get_their_languages_data(command, tmp_path, comments, options, subject):
    words = "Ann PROPN 2 nsubj, promise VERB 0 root, Bo PROPN 2 iobj, go VERB 2 xcomp"
    (path := tmp_path / "a.conllu").write_text(conllu(words, **comments))
    found = command("search", "pattern { V -[E:nsubj:xsubj]-> S }", path, "--by=S.form", *options)
    assert found.stdout == f"1\t{subject}\n"
    assert rows(command("clauses", path, *options).stdout)[-1]["agent"] == subject


@pytest.mark.parametrize("name", ["stats", "clauses"])
def test_an_output_may_not_be_an_input(command, corpus, name):
    before = corpus[0].read_bytes()
    result = command(name, corpus[0].parent, "--to=tsv", "-o", corpus[0])
    assert (result.returncode, corpus[0].read_bytes()) == (2, before)
    assert "it is an input" in result.stderr


def test_a_key_that_misses_the_header_of_a_pipe_is_named(corpus):
    text = corpus[0].read_text()
    early = text[: text.index("# newdoc id = d4")]
    result = run("stats", "--threads=2", input=early * 40 + text)
    assert len(rows(result.stdout)) == 4 * 40 + 5
    assert "meta.year came after the header" in result.stderr
