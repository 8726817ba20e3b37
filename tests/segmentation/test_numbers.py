"""Numbers with spaces between their thousands, by a tiny model whose treebank keeps them whole."""

import pytest
from helpers import ROOT

import headwise
from headwise.training.segmenter.vocabulary import _keeps_numbers_whole


@pytest.fixture(scope="module")
def french():
    return headwise.load(ROOT / "tests/stored/format-3/numbers", threads=1)


def numbers_in(sentences):
    return [word.form for sentence in sentences for word in sentence if word.form[0].isdigit()]


@pytest.mark.parametrize(
    ("typed", "numbers"),
    [
        ("1 340", ["1 340"]),
        ("12\u202f345\u00a0678", ["12 345 678"]),
        ("1990 340", ["1990", "340"]),
        ("1 3400", ["1", "3400"]),
        ("01 340", ["01", "340"]),
        ("1  340", ["1", "340"]),
        ("1\n340", ["1", "340"]),
        ("1\n\n340", ["1", "340"]),
    ],
)
def test_groups_of_three_digits_join_the_number_before_them(french, typed, numbers):
    text = f"Il paie {typed} euros."
    document = french.parse(text)
    assert numbers_in(document) == numbers
    for word in (word for sentence in document for word in sentence):
        assert text[word.start : word.end].split() == word.form.split()
    assert numbers_in(headwise.loads(headwise.dumps(document))) == numbers


def test_another_text_does_not_go_on_with_a_number(french):
    assert list(map(numbers_in, french.pipe(["Il a 12", "345 amis."]))) == [["12"], ["345"]]


def test_the_treebank_decides(french, parser):
    text = "Il paie 1 340 euros."
    whole, apart = (own.parse(text).sentences * 3 for own in (french, parser))
    assert numbers_in(apart[:1]) == ["1", "340"]
    assert _keeps_numbers_whole(whole, default=False)
    assert not _keeps_numbers_whole(apart, default=True)
