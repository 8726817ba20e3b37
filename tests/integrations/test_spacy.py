"""The spaCy component and the whole pipeline, through spaCy's own interface."""

import pickle
import shutil
import subprocess
import sys
from random import Random

import pytest
import spacy
from helpers import prose, ready_model
from spacy.matcher import DependencyMatcher
from spacy.tokens import Doc, DocBin
from spacy.training import Example

import headwise
from headwise.integrations.spacy import load
from headwise.model.storage import BUNDLED
from headwise.segmentation.segmenter import Segmenter


def pipeline(**config):
    nlp = spacy.blank("en")
    nlp.add_pipe("headwise", config={"threads": 1, "precision": "float32", **config})
    return nlp


@pytest.fixture(scope="module")
def nlp():
    return pipeline()


def analysis(doc):
    return [(t.text, t.lemma_, t.pos_, t.tag_, str(t.morph), t.head.i, t.dep_) for t in doc]


def assert_one_tree_for_each_sentence(doc):
    for sentence in doc.sents:
        assert [token for token in sentence if token.dep_ == "ROOT"] == [sentence.root]
        assert sorted(token.i for token in sentence.root.subtree) == [t.i for t in sentence]


def test_it_gives_what_the_parser_gives_for_the_same_words(nlp, exact_parser):
    text = " ".join(prose(6))
    doc = nlp(text)
    assert [token.text for token in doc] == [token.text for token in nlp.make_doc(text)]
    spans = list(doc.sents)
    assert [span.text for span in spans] == [s.text for s in exact_parser.parse(text).sentences]
    expected = exact_parser.parse_tokens([[token.text for token in span] for span in spans])
    assert analysis(doc) == [
        (
            *(word.form, word.lemma, word.upos, word.xpos, word.feats.strip("_")),
            span.start + (word.head or word.id) - 1,
            word.deprel if word.head else "ROOT",
        )
        for span, sentence in zip(spans, expected.sentences, strict=True)
        for word in sentence.words
    ]


@pytest.mark.parametrize(
    ("language", "blank", "text", "tokens"),
    [
        ("de", "de", "Am Abend geht er zum Arzt im Dorf.", "Am Abend geht er zum Arzt im Dorf ."),
        ("pt", "pt", "O gato da avó dorme no sofá.", "O gato da avó dorme no sofá ."),
        ("es", "es", "Quiero verlo al final.", "Quiero verlo al final ."),
        ("ru", "ru", "Пресс-секретарь ушёл.", "Пресс - секретарь ушёл ."),
        ("zh", "zh", "我认识买房子的女孩。 他来了。", None),
        ("zh", "xx", "我认识买房子的女孩。 他来了。", None),
    ],
)
def test_each_token_has_the_annotation_of_its_first_word(language, blank, text, tokens):
    nlp, model = spacy.blank(blank), str(ready_model(language))
    component = nlp.add_pipe("headwise", config={"model": model, "threads": 1})
    doc, parsed = nlp(text), headwise.load(model, threads=1).parse(text)
    words = [(sentence, word) for sentence in parsed for word in sentence]
    assert doc.text == text
    assert [t.text for t in doc] == (tokens.split() if tokens else [w.form for _, w in words])
    assert [span.text for span in doc.sents] == [sentence.text for sentence in parsed]
    assert_one_tree_for_each_sentence(doc)
    expected = {
        word.start: (word.upos, word.deprel, (sentence.parent(word) or word).start)
        for sentence, word in reversed(words)
    }
    for token in doc:
        found = token.pos_, token.dep_.lower(), token.head.idx
        assert found == expected.get(token.idx, (token.pos_, "goeswith", 0))
    assert {token.dep_ for token in doc} < set(component.labels)


def test_chinese_words_that_are_given_stay():
    nlp = spacy.blank("zh")
    nlp.add_pipe("headwise", config={"model": str(ready_model("zh")), "threads": 1})
    words = ["科学家", "参观", "了", "图书馆", "。"]
    doc = nlp(Doc(nlp.vocab, words, spaces=[False] * 5))
    assert [token.text for token in doc] == words
    assert [chunk.text for chunk in doc.noun_chunks] == ["科学家", "图书馆"]


def test_labels_are_spacys_names_for_the_relations(nlp):
    labels = nlp.pipe_labels["headwise"]
    assert {"ROOT", "nsubj:pass", "dep"} < set(labels)
    assert "root" not in labels


def test_boundaries_that_are_set_stay_and_the_rest_are_found(nlp):
    doc = nlp.make_doc("Kids love candy. They sell books. We left early. They stayed home.")
    doc[2].is_sent_start, doc[4].is_sent_start = True, False
    assert [sentence.start for sentence in nlp(doc).sents] == [0, 2, 8, 12]
    assert_one_tree_for_each_sentence(doc)


@pytest.mark.parametrize(
    "text", ["", " ", "\n\n \t", "Hi", "\n Kids  love\ncandy.\n\nDogs bark. \n", "\u200b", "_ \x00"]
)
@pytest.mark.parametrize("sentencizer", [False, True])
def test_whitespace_and_odd_tokens(nlp, text, sentencizer):
    doc = nlp.make_doc(text)
    if sentencizer:
        starts = [sentence.start for sentence in nlp.create_pipe("sentencizer")(doc).sents]
    assert nlp(doc).text == text
    assert_one_tree_for_each_sentence(doc)
    assert all((token.pos_ == "SPACE") == token.is_space for token in doc)
    assert all(token.is_space for token in doc if token.head.is_space)
    assert not sentencizer or [sentence.start for sentence in doc.sents] == starts


def test_whitespace_does_not_change_the_tree(nlp):
    def arcs(doc):
        return [(t.text, t.dep_, t.head.text) for t in doc if not t.is_space]

    spaced = nlp("\n Kids  love\ncandy.\n\nDogs bark. \n")
    assert arcs(spaced) == arcs(nlp("Kids love candy. Dogs bark."))
    assert len(list(spaced.sents)) == 2


def test_pipe_batches_lazily_and_in_order(nlp):
    texts = [*prose(10), "", "\n", *prose(10, seed=1)]
    assert list(map(analysis, nlp.pipe(texts, batch_size=8))) == [analysis(nlp(t)) for t in texts]
    remaining = iter(texts)
    next(nlp.pipe(remaining, batch_size=8))
    assert list(remaining) == texts[8:]


def test_a_sentence_that_is_set_too_long_is_refused(nlp):
    doc = Doc(nlp.vocab, ["go"] * 2001, sent_starts=[True] + [False] * 2000)
    with pytest.raises(headwise.HeadwiseError, match="sentence 1: 2,001 words"):
        nlp(doc)


def test_the_error_handler_gets_only_the_bad_doc(nlp):
    def docs():
        bad = Doc(nlp.vocab, ["go"] * 2001, sent_starts=[True] + [False] * 2000)
        return ["Kids love candy.", bad, "Dogs bark."]

    with pytest.raises(headwise.InputError, match="2,001 words"):
        list(nlp.pipe(docs()))
    lenient, failed = pipeline(), []
    lenient.set_error_handler(lambda name, _, docs, error: failed.append((name, *map(len, docs))))
    assert list(map(analysis, lenient.pipe(docs()))) == [analysis(nlp(t)) for t in docs()[::2]]
    lenient(docs()[1])
    assert failed == [("headwise", 2001)] * 2


def test_evaluate_scores_every_column(nlp):
    text = "Kids love candy. They sell books."
    gold = nlp(text)
    gold[0].dep_, gold[1].lemma_, gold[2].lemma_, gold[4].pos_ = "vocative", "x", "x", "X"
    scores = nlp.evaluate([Example(nlp.make_doc(text), gold)])
    expected = {"sents_f": 1, "dep_uas": 1, "dep_las": 5 / 6, "tag_acc": 1, "morph_acc": 1}
    expected |= {"pos_acc": 7 / 8, "lemma_acc": 6 / 8}
    assert {name: scores[name] for name in expected} == pytest.approx(expected)


def chunks(doc):
    return [[token.text for token in chunk if not token.is_space] for chunk in doc.noun_chunks]


def test_noun_chunks_are_the_noun_phrases(nlp, exact_parser):
    doc = nlp(" ".join(prose(20)) + "\n\n The  old\nman saw a big dog in the park.")
    words = [[token.text for token in span if not token.is_space] for span in doc.sents]
    phrases = [phrase for s in exact_parser.parse_tokens(words) for phrase in s.noun_phrases]
    assert chunks(doc) == [[word.form for word in phrase.words] for phrase in phrases]
    last = [(chunk.text, chunk.root.text) for chunk in list(doc.sents)[-1].noun_chunks]
    assert last == [("The  old\nman", "man"), ("a big dog", "dog"), ("the park", "park")]
    [stored] = DocBin(docs=[doc]).get_docs(nlp.vocab)
    assert chunks(stored) == chunks(doc)
    assert chunks(nlp("")) == chunks(nlp(" ")) == []
    with pytest.raises(ValueError, match="E029"):
        chunks(nlp.make_doc("Not parsed"))


def test_noun_chunks_in_a_language_for_which_spacy_has_none():
    nlp = spacy.blank("xx")
    earlier = nlp.make_doc("Kids love red candy.")
    nlp.add_pipe("headwise", config={"threads": 1})
    assert chunks(nlp(earlier)) == [["Kids"], ["red", "candy"]]


def test_tags_are_replaced_unless_kept(nlp):
    def tagged(pipeline):
        doc = pipeline.make_doc("Kids love candy.")
        doc[0].pos_, doc[0].lemma_ = "PROPN", "KIDS"
        return pipeline(doc)[0].pos_, doc[0].lemma_

    assert (tagged(nlp), tagged(pipeline(keep_tags=True))) == (("NOUN", "kid"), ("PROPN", "KIDS"))


def test_a_model_that_reads_tags_takes_them_from_the_doc(paper_model):
    nlp = pipeline(model=str(paper_model))
    with pytest.raises(headwise.HeadwiseError, match="sentencizer and a tagger"):
        nlp("Der baban sieht.")
    tags = ["DET", "NOUN", "VERB", "PUNCT"]
    doc = Doc(nlp.vocab, ["Der", "baban", "sieht", "."], pos=tags, tags=[tag[0] for tag in tags])
    nlp(nlp.create_pipe("sentencizer")(doc))
    assert [token.dep_ for token in doc] == ["det", "nsubj", "ROOT", "punct"]
    assert [token.pos_ for token in doc] == tags


def test_displacy_and_the_dependency_matcher(nlp):
    doc = nlp("Kids love candy. They sell books.")
    matcher = DependencyMatcher(nlp.vocab)
    subject = {"LEFT_ID": "verb", "REL_OP": ">", "RIGHT_ID": "s", "RIGHT_ATTRS": {"DEP": "nsubj"}}
    matcher.add("clause", [[{"RIGHT_ID": "verb", "RIGHT_ATTRS": {"DEP": "ROOT"}}, subject]])
    assert [ids for _, ids in matcher(doc)] == [[1, 0], [5, 4]]
    assert spacy.displacy.render(doc, jupyter=False).count(">nsubj<") == 2


def test_an_open_sentence_is_cut_before_it_is_too_long(nlp, monkeypatch):
    monkeypatch.setattr("headwise.integrations.spacy.alignment.LONGEST_GIVEN_SENTENCE", 3)
    doc = nlp("The old man saw a big dog.")
    assert [len(sentence) for sentence in doc.sents] == [3, 3, 2]


@pytest.fixture(scope="module")
def whole():
    return load(threads=1, precision="float32")


def assert_same_tokens_and_trees(doc, parsed):
    words = [(sentence, word) for sentence in parsed for word in sentence]
    visible = [token for token in doc if token.idx in {word.start for _, word in words}]
    assert [(t.idx, t.idx + len(t), t.lemma_, t.pos_, t.dep_, t.head.idx) for t in visible] == [
        (w.start, w.end, w.lemma, w.upos, w.deprel if w.head else "ROOT", (s.parent(w) or w).start)
        for s, w in words
    ]


def test_the_whole_pipeline_keeps_any_text_and_gives_the_parsers_trees(whole, exact_parser):
    random = Random(0)
    gaps = [*"    \n\t\xa0\u3000\u200b\ufeff\0", "", "  ", "\r\n", " \n\n ", "-\n", "\x1b[31m"]
    words = [*" ".join(prose(3)).split(), "don't", "cafe\u0301", "👩‍👩‍👧", "_"]
    texts = [
        "".join(random.choice(gaps) + random.choice(words) for _ in range(random.randrange(12)))
        + random.choice(gaps)
        for _ in range(150)
    ]
    for text, doc in zip(texts, whole.pipe(texts, batch_size=40), strict=True):
        assert doc.text == text
        assert not doc.user_data
        assert_one_tree_for_each_sentence(doc)
        assert_same_tokens_and_trees(doc, exact_parser.parse(text))
    assert chunks(whole("\ufeffKids love candy.")) == [["Kids"], ["candy"]]


def test_a_text_that_spans_several_windows(whole, exact_parser, monkeypatch):
    monkeypatch.setattr("headwise.pipeline.flow.WINDOW_CHARACTERS", 100)
    texts = ["", "\n\n".join(prose(12)), "", "Dogs bark.", " "]
    for text, doc in zip(texts, whole.pipe(texts), strict=True):
        assert_same_tokens_and_trees(doc, exact_parser.parse(text))


@pytest.mark.parametrize(
    ("language", "text"),
    [("zh", " 我认识买房子的女孩。 他来了。\n"), ("ja", "猫が魚を食べた。\u3000犬も来た。")],
)
def test_chinese_and_japanese_need_no_other_package(language, text, tmp_path):
    nlp, parser = (own(ready_model(language), threads=1) for own in (load, headwise.load))
    nlp.to_disk(tmp_path)
    doc = spacy.load(tmp_path)(text)
    assert (doc.text, doc.lang_) == (text, language)
    assert analysis(doc) == analysis(nlp(text))
    assert_same_tokens_and_trees(doc, parser.parse(text))


def test_auto_tokenizes_each_text_with_its_own_model(monkeypatch):
    folders = {code: ready_model(code) for code in ("en", "de", "zh")}
    monkeypatch.setattr("headwise.integrations.spacy.models.installed_folders", lambda: folders)
    texts = {
        "de": "Am Abend geht er mit dem Hund zum Arzt, weil er nicht fressen will.",
        "en": "The dog doesn't want to eat, so they are going to the vet.",
        "zh": "我认识买房子的女孩。",
    }
    nlp = pickle.loads(pickle.dumps(load("auto", threads=1)))
    docs = dict(zip(texts, nlp.pipe(texts.values()), strict=True))
    assert [doc.user_data["headwise"]["model"] for doc in docs.values()] == list(texts)
    assert [doc.text for doc in docs.values()] == list(texts.values())
    assert "zum" in [token.text for token in docs["de"]]
    assert 1 < len(docs["zh"]) < len(texts["zh"])


def test_each_text_is_segmented_once_and_in_batches(whole, monkeypatch):
    calls, segment = [], Segmenter.segment

    def counted(self, passages):
        calls.append(len(passages))
        return segment(self, passages)

    monkeypatch.setattr(Segmenter, "segment", counted)
    texts = prose(10)
    expected = [analysis(whole(text)) for text in texts]
    assert list(map(analysis, whole.pipe(texts, batch_size=6))) == expected
    pairs = list(whole.pipe(zip(texts, range(10), strict=True), as_tuples=True))
    assert [(analysis(doc), at) for doc, at in pairs] == [(e, at) for at, e in enumerate(expected)]
    assert calls == [1] * 10 + [6, 4, 10]


def test_the_whole_pipeline_takes_what_spacy_takes(whole, monkeypatch):
    given = Doc(whole.vocab, ["New York", "sleeps"])
    docs = list(whole.pipe(["Dogs bark.", given, "Cats don't."]))
    assert [len(doc) for doc in docs] == [3, 2, 4]
    assert docs[1] is given
    monkeypatch.setattr(whole, "max_length", 5)
    for bad, code in ("Too long.", "E088"), (None, "E1041"):
        with pytest.raises(ValueError, match=code):
            list(whole.pipe(["Hi", bad]))


def test_other_components_may_change_the_tokens_first(whole):
    doc = whole.make_doc("They love New York. We do too.")
    with doc.retokenize() as retokenizer:
        retokenizer.merge(doc[2:4])
    doc[4].is_sent_start = False
    assert [token.dep_ for token in whole(doc)[1:3]] == ["ROOT", "obj"]
    assert len(list(doc.sents)) == 1


def test_a_whole_pipeline_needs_a_model_that_reads_text(paper_model):
    with pytest.raises(headwise.ModelError, match="not raw text"):
        load(paper_model)


def test_a_saved_pipeline_needs_neither_our_import_nor_the_first_folder(whole, tmp_path):
    model = shutil.copytree(BUNDLED / "en", tmp_path / "model")
    load(model, threads=1, precision="float32").to_disk(tmp_path / "saved")
    assert (tmp_path / "saved/headwise/README.md").read_text() == (model / "README.md").read_text()
    shutil.rmtree(model)
    script = (
        "import sys, spacy\n"
        "docs = spacy.load(sys.argv[1]).pipe(sys.argv[2:], n_process=2, batch_size=1)\n"
        "print([([(t.head.i, t.dep_) for t in d], list(map(str, d.noun_chunks))) for d in docs])"
    )
    texts = [*prose(3), "Write to  bob@example.com (e.g. at 5pm)."]
    output = subprocess.check_output([sys.executable, "-c", script, tmp_path / "saved", *texts])
    docs = map(whole, texts)
    expected = [([(t.head.i, t.dep_) for t in d], list(map(str, d.noun_chunks))) for d in docs]
    assert output.decode().strip() == str(expected)


def test_bytes_and_pickles_hold_the_model(tmp_path):
    model = shutil.copytree(ready_model("ja"), tmp_path / "model")
    nlp, texts = load(model, threads=1), ["猫が魚を食べた。", "犬も来た。"]
    expected = list(map(analysis, nlp.pipe(texts)))
    content, pickled = nlp.to_bytes(), pickle.dumps(nlp)
    shutil.rmtree(model)
    for copy in type(nlp).from_config(nlp.config).from_bytes(content), pickle.loads(pickled):
        assert list(map(analysis, copy.pipe(texts))) == expected


def test_a_pipeline_that_was_stored_without_the_tokenize_setting_opens(nlp, tmp_path):
    nlp.to_disk(tmp_path)
    config = (tmp_path / "config.cfg").read_text()
    assert "tokenize = false\n" in config
    (tmp_path / "config.cfg").write_text(config.replace("tokenize = false\n", ""))
    copy = spacy.load(tmp_path).from_bytes(nlp.to_bytes(exclude=["headwise"]))
    assert analysis(copy("Kids love candy.")) == analysis(nlp("Kids love candy."))


@pytest.mark.filterwarnings("ignore:.*W113")
def test_a_saved_pipeline_keeps_the_tokenizer_that_it_had(whole, tmp_path):
    other, text = spacy.blank("en"), "Dogs bark."
    other.tokenizer.add_special_case("Dogs", [{"ORTH": "Do"}, {"ORTH": "gs"}])
    other.add_pipe("headwise", source=whole)
    for nlp, length in (other, 4), (whole, 3):
        nlp.to_disk(tmp_path)
        assert len(spacy.load(tmp_path)(text)) == length
    assert len(type(other).from_config(other.config).from_bytes(other.to_bytes())(text)) == 4
