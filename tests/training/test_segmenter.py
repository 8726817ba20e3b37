"""The parts of the segmenter, and what training derives for a language that it has never met."""

import random
import unicodedata

import pytest
import regex
from helpers import TINY, toy_treebank
from hypothesis import given
from hypothesis import strategies as st

import headwise
from headwise.document import NO_SPACE_AFTER
from headwise.model.spelling import MOST_MARKS, graphemes, plain
from headwise.model.storage import read_model
from headwise.model.vocabulary import Vocabulary
from headwise.segmentation.characters import read_characters
from headwise.segmentation.chunks import ChunkRules, evident_tokens
from headwise.segmentation.lines import FIRST_LINE_BREAK, gaps_with_lines
from headwise.segmentation.reader import ENDS_SENTENCE, GOES_ON, tokens_to_read
from headwise.segmentation.sentence_features import RARE, TITLE
from headwise.segmentation.tokens import Tokens, joined
from headwise.training.networks.layers import IGNORED
from headwise.training.segmenter.corpus import Corpus
from headwise.training.segmenter.raw_labels import RawTextLabeller
from headwise.training.segmenter.usage import Usage
from headwise.training.segmenter.vocabulary import with_segmenter

PERSONAL = ["kim@example.com", "https://example.org/kim", "555-010-2233"]


@pytest.mark.parametrize(
    ("chunk", "tokens"),
    [
        ("(https://example.org/wiki/Kite_(bird)).", ["https://example.org/wiki/Kite_(bird)"]),
        ("见http://example.cn/a?b=1。", ["http://example.cn/a?b=1"]),
        ("<j.o'neil+x@example.ie>,", ["j.o'neil+x@example.ie"]),
        (r"C:\Users\kim\notes.txt.", [r"C:\Users\kim\notes.txt"]),
        ("~/.config/app/,", ["~/.config/app/"]),
        ("src/main.py:", ["src/main.py"]),
        ("#café!", ["#café"]),
        ("₹250", ["₹"]),
        ("1902.[2]", ["[", "]"]),
        ("point.¹²", ["¹²"]),
        ("late--far", ["--"]),
        ("good👩‍🔬👍", ["👩‍🔬", "👍"]),
        *[(chunk, []) for chunk in ["and/or", "1/2", "#1", "C#", "e.g.", "3.14", "m²", "stop.the"]],
    ],
)
def test_evident_tokens(chunk, tokens):
    assert [chunk[start:end] for start, end in evident_tokens(chunk, {"the"})] == tokens


@pytest.mark.parametrize(
    ("text", "judged"),
    [
        ("The clock on the tower had not been\nwound since the day when we all met\nSam.", []),
        ("Notes\nThe clock on the tower had not been\nwound since that day.", ["Notes"]),
        (
            "- the clock on the tower is very slow\n- the bell in the hall is much too loud",
            ["slow"],
        ),
        ("塔上的那座钟自从我们见面那天起\n就再也没有人给它上过发条了这是\n真的。", []),
        (
            "钟楼\n塔上的那座钟已经很久没有走了。\n没有人上发条。",
            ["钟楼", "塔上的那座钟已经很久没有走了。"],
        ),
        ("eggs\r\nmilk\rtea\n", ["eggs", "milk"]),
        ("\x1b[1m\nOne\n\x00", []),
    ],
)
def test_only_breaks_that_wrapping_does_not_explain_are_judged(text, judged):
    tokens = Tokens.locate([text], joined([text]), joined([text]).split())
    gaps = gaps_with_lines(tokens, [text], [False])
    assert [
        f for f, gap in zip(tokens.forms, gaps, strict=True) if gap >= FIRST_LINE_BREAK
    ] == judged


@given(st.text(st.sampled_from("🇩🇪🇫a\u0301\u200d\u0600"), max_size=12))
def test_flags_are_paired_as_unicode_says(text):
    assert graphemes(text) == regex.findall(r"\X", text)


@pytest.mark.parametrize("marks", ["\u0301\u0323", "\u0301\u00ad\u0323", "\uff9e\u0301", "\u0f73"])
def test_only_a_bounded_run_of_marks_is_normalised(marks):
    assert len(unicodedata.normalize("NFD", plain("a" + marks * 300))) <= 2 * MOST_MARKS + 1


@given(st.text(st.sampled_from("a é中，ﬁ…🇩👩\u0301\u200d\u00ad\u0600각\u11a8क्"), max_size=12))
def test_the_network_sees_whole_grapheme_clusters(text):
    characters = read_characters([text], ())
    spans = dict.fromkeys(zip(characters.starts.tolist(), characters.ends.tolist(), strict=True))
    expected = [cluster for chunk in text.split(" ") for cluster in graphemes(chunk)]
    assert [text[start:end] for start, end in spans] == expected


@pytest.mark.parametrize(
    ("text", "skipped"),
    [
        (
            "So we met old Kim Lee in a well-lit hall , and left .",
            "old Kim Lee in a well-lit hall ,",
        ),
        ("So we met him at last in town Then we left .", "him at"),
        ("So we met him at last in town\nKim then left .", "him at"),
        ("so we met him at last in town and left .", ""),
        ("So we met him at last in town and left", ""),
    ],
)
def test_the_sentence_network_reads_only_near_possible_ends(text, skipped):
    tokens = Tokens.locate([text], joined([text]), text.split())
    read, _ = tokens_to_read(tokens, gaps_with_lines(tokens, [text], [False]), {"Then"})
    assert [form for at, form in enumerate(tokens.forms) if at not in read] == skipped.split()


def made_up_prose(count):
    """The toy language, with a title that its treebank never has."""
    chance = random.Random(1)

    def word():
        return "".join(chance.choice("bdgklm") + chance.choice("aeio") for _ in range(2)) + "n"

    def sentence():
        whom = chance.choice([word(), "am Ort", f"Hr. {word().title()}", f"der {word()}"])
        return f"Der {word()} sieht {whom} zum {word() if chance.random() < 0.9 else 'Ort'}."

    return [" ".join(sentence() for _ in range(3)) for _ in range(count)]


class Words:
    def tokenize(self, texts):
        forms = regex.findall(r"\p{Latin}+|\S", joined(texts))
        return Tokens.locate(texts, joined(texts), forms)


def test_no_rule_cuts_a_mark_off_a_word_with_which_it_is_one_token():
    rows = [("a)", "_"), ("cats", "_"), ("a", "_"), ("dogs", NO_SPACE_AFTER), (")", "_")]
    words = [headwise.Word(id, form, misc=misc) for id, (form, misc) in enumerate(rows, 1)]
    corpus = Corpus([[headwise.Sentence(words)] * 10])
    rules = ChunkRules(with_segmenter(Vocabulary(), corpus, None, None).tokenizer)
    assert rules.pieces("cats)") == [("cats", True), (")", True)]
    assert rules.pieces("a)") == [("a)", False)]


def test_usage_tells_abbreviations_from_words_that_end_sentences():
    usage = Usage(made_up_prose(100) + ["Der bidon ruft der kemin"] * 500)
    assert [usage.use_of(word) for word in ("Hr", "Ort")] == [TITLE, RARE]
    assert usage.is_starter("Der")
    assert not usage.is_starter("Ort")


@pytest.mark.parametrize(
    ("text", "ends"),
    [
        ("Der lolon ruft I. A., und geht.", [ENDS_SENTENCE]),
        ("Der lolon ruft? — fragt er.", [ENDS_SENTENCE]),
        ("Der lolon ruft? fragt er.", [IGNORED, ENDS_SENTENCE]),
        ("Der lolon ruft? A kemin geht.", [ENDS_SENTENCE, ENDS_SENTENCE]),
    ],
)
def test_raw_text_has_no_end_between_initials_or_before_a_dash_and_its_speaker(text, ends):
    usage = Usage(["A kemin sieht a lolon. A lolon ruft a kemin."] * 20)
    [sentences] = RawTextLabeller(usage, Words()).paragraphs([text])
    labels = [label for sentence in sentences for form, _, label in sentence if form in ".?"]
    assert [label for label in labels if label != GOES_ON] == ends


def test_without_capitals_the_next_word_shows_whether_a_quotation_ends_a_sentence():
    texts = ["「来！」と言。", "「来！」私去。", *["猫と犬。私去。"] * 60]
    paragraphs = RawTextLabeller(Usage(texts), Words()).paragraphs(texts)
    assert [len(sentences) for sentences in paragraphs][:2] == [1, 2]


def test_usage_has_no_word_that_is_only_part_of_an_address():
    uses = Usage(["Frag @kimlee, (@bo) oder annlee@example.org heute"] * 5).word_uses()
    assert sorted(" ".join(uses.values()).split()) == ["Frag", "heute", "oder"]


@pytest.fixture(scope="module")
def model(tmp_path_factory):
    folder = tmp_path_factory.mktemp("segmenter")
    (folder / "train.conllu").write_text(toy_treebank(100).replace("sucht", PERSONAL[0]))
    paragraphs = made_up_prose(300) + [f"Der {text} ruft." for text in PERSONAL] * 20
    (folder / "raw.txt").write_text("\n\n".join(paragraphs))
    settings = TINY | {"epochs": 1, "sentences.epochs": 6}
    files = {"text": folder / "raw.txt", "output": folder / "model"}
    return headwise.train(folder / "train.conllu", **files, settings=settings, threads=1)


@pytest.mark.parametrize(
    "sentences",
    [
        ["Der lolon sieht Hr. Dogan zum bilan .", "Der kemin ruft zum Ort .", "Der bidon ruft ."],
        ["Der lolon ruft zum bilan . [ 3 ]", "Der kemin ruft ."],
    ],
)
def test_raw_text_teaches_what_the_treebank_lacks(model, sentences):
    text = regex.sub(r" ([.\[\]\d])", r"\1", " ".join(sentences))
    found = headwise.load(model).tokenize(text)
    assert [" ".join(token.form for token in sentence.tokens) for sentence in found] == sentences


def test_the_segmenter_remembers_nothing_personal(model):
    vocabulary = read_model(model).vocabulary()
    learned = [
        *vocabulary.sentences.features,
        *vocabulary.sentences.word_uses.values(),
        *vocabulary.sentences.starters,
        *vocabulary.tokenizer.whole_chunks,
    ]
    assert "wsieht" in learned
    assert not regex.search(r"@\w|://|example\.|555|000-", " ".join(learned))


def test_a_sure_or_repeated_chunk_is_not_read_again(model, monkeypatch):
    parser, read = headwise.load(model, threads=1), []
    neural = parser._engine.segmenter._reader._tokenizer._neural
    monkeypatch.setattr(
        neural, "cut", lambda texts, cut=neural.cut: read.extend(texts) or cut(texts)
    )
    for _ in range(2):
        parser.tokenize("Der lolon sieht bidon's kemin. Der kemin sieht bidon's lolon.")
    assert read == ["bidon's"]
