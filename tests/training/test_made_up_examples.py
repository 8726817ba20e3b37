"""What the boundary networks are shown beside their treebank. All cases are model-labelled."""

import pytest

import headwise
from headwise.segmentation.reader import ENDS_SENTENCE, GOES_ON
from headwise.training.segmenter.augmentation.marks import (
    cut_alike,
    hyphened_pronouns,
    marked_words,
)
from headwise.training.segmenter.gold import GoldToken


def made_up_forms(text):
    """From a treebank in which `|` parts tokens that have no space between them."""
    tokens = [
        GoldToken(form, [form], at == chunk.count("|"), False)
        for chunk in text.split()
        for at, form in enumerate(chunk.split("|"))
    ]
    return {token.form for example in marked_words([tokens * 1000]) for token in example}


def test_marks_are_cut_off_unless_the_treebank_attaches_them():
    assert {*"\"'()[]?!:;"} <= made_up_forms("la casa bella")
    assert {*"\"'()"} - made_up_forms("un po' di 'ndrangheta") == {"'"}


@pytest.mark.parametrize(("number", "whole"), [("drei", True), ("3,5", True), ("3|,|5", False)])
def test_numbers_are_whole_unless_the_treebank_cuts_them(number, whole):
    forms = made_up_forms(f"es sind {number} Meter")
    assert any("," in form[1:-1] for form in forms) == whole


@pytest.mark.parametrize(
    ("text", "kept"),
    [("es war", ".:"), ("es 3|:|1 1/2", "./"), ("es s|.|r|.|o|.", ":"), ("es 3|.|5 1-2", ".:-")],
)
def test_scores_ranges_and_initials_follow_the_treebank(text, kept):
    forms = [form for form in made_up_forms(text) if len(form) > 2]
    of_numbers = {mark for form in forms if form[0].isdigit() for mark in form} & set(":/-")
    of_initials = {mark for form in forms if form[0].isalpha() for mark in form} & {"."}
    assert of_numbers | of_initials == set(kept)


@pytest.mark.parametrize(
    ("text", "kept"),
    [
        ("eine Sache", "-"),
        ("eine Sache Nord|-|Ost", ""),
        ("Sache bude|- li", ""),
        ("eine km/std", "-/"),
    ],
)
def test_compounds_follow_the_treebank(text, kept):
    forms = [form for form in made_up_forms(text) if len(form) > 2 and form[0].isalpha()]
    assert set("".join(forms)) & set("-/") == set(kept)


def test_units_and_dots_follow_the_treebank():
    assert {"%", "..."} <= made_up_forms("il pleut …")
    assert not {"%", "..."} & made_up_forms("zo'n 10% meer|.|.|.")


@pytest.mark.parametrize("hyphen", ["-", ""])
def test_all_pronouns_keep_their_hyphen_if_some_do(hyphen):
    tied = [f"{hyphen}{form}/PRON" for form in ("il", "on", "t-il")]
    words = (word.split("/") for word in ["dit/VERB", "elle/PRON", "Aix/PROPN", *tied])
    rows = (f"{id}\t{form}\t_\t{upos}" + "\t_" * 6 for id, (form, upos) in enumerate(words, 1))
    examples = hyphened_pronouns([*headwise.loads("\n".join(rows))] * 500)
    found = {"|".join(token.form for token in example) for example in examples}
    wanted = {"dit|-elle", "dit|-t-elle", "dit|-t-on", "Aix-on-Aix", "Aix-dit"}
    assert found >= wanted if hyphen else not found


def test_other_treebanks_teach_no_cut_that_the_first_contradicts():
    def sentence(*forms):
        rows = (
            f"{id}\t{form}" + "\t_" * 7 + "\tSpaceAfter=No\n" for id, form in enumerate(forms, 1)
        )
        return next(iter(headwise.loads("".join(rows))))

    others = [sentence("jde-li"), sentence("jde", "-", "li"), sentence("3,5")]
    assert cut_alike([sentence("je", "-", "li")] * 3, others) == others[1:]
    assert cut_alike([sentence("je-li")] * 3, others) == others[::2]
    initials = [sentence("t.", "e."), sentence("t.e.")]
    assert cut_alike([sentence("a")], initials) == initials[1:]
    assert cut_alike([sentence("a.", "s.")], initials) == initials[:1]


def items(text):
    return [(form, " ", GOES_ON) for form in text.split()] + [(".", " ", ENDS_SENTENCE)]
