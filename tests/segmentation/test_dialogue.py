"""Sentence ends in dialogue. All cases are model-labelled."""

import numpy as np
import pytest

from headwise.segmentation.dialogue import place_ends_in_dialogue
from headwise.segmentation.tokens import NO_END, Tokens, joined


@pytest.mark.parametrize(
    ("given", "wanted"),
    [
        ("— Viens !¦ dit-il .¦ Oui !¦ Non", "— Viens ! dit-il .¦ Oui !¦ Non"),
        ("Il part .¦\n« Qui ?¦ demanda-t-il", "Il part .¦ « Qui ? demanda-t-il"),
        ("Great !¦ but why ?¦ no idea", "Great !¦ but why ?¦ no idea"),
        ("- great !¦ but why", "- great !¦ but why"),
        ("— Viens !¦\net puis", "— Viens !¦ et puis"),
        ("Hij kwam . 't¦ Is waar", "Hij kwam .¦ 't Is waar"),
        ("Ja ! ’ s¦ Avonds", "Ja ! ’ s¦ Avonds"),
        ("Ja . 't¦\nIs waar", "Ja . 't¦ Is waar"),
        ("Zonder punt¦\n’k¦ Heb het", "Zonder punt¦ ’k Heb het"),
        ("in 't¦ Gooi , bijv. 't Gooi . 't is", "in 't¦ Gooi , bijv. 't Gooi . 't is"),
    ],
)
def test_the_case_of_the_next_word_places_an_end(given, wanted):
    """`¦` marks the network's ends, and then the final ones. Each line is a paragraph."""
    texts = given.replace("¦", "").split("\n")
    tokens = Tokens.locate(texts, joined(texts), joined(texts).split())
    tokens.odds[:] = [3 if "¦" in form else NO_END for form in given.split()]
    place_ends_in_dialogue(tokens)
    assert " ".join(np.char.add(tokens.forms, np.where(tokens.odds > 0, "¦", ""))) == wanted
