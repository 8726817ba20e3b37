"""The bundled model on small cases of what people really write. See inputs/README.md."""

import textwrap

import pytest
from cases import assert_share_passes, read_cases
from helpers import INPUTS


def cases_in(name):
    return read_cases(INPUTS / f"english-{name}.jsonl")


@pytest.mark.parametrize(
    ("name", "lemmas", "share"), [("text", False, 0.97), ("text", True, 0.97), ("more", False, 0.9)]
)
def test_nearly_all_cases_pass(exact_parser, name, lemmas, share):
    cases = [case for case in cases_in(name) if ("lemma" in case) == lemmas]
    assert_share_passes(share, cases, exact_parser.pipe(case["text"] for case in cases))


@pytest.mark.parametrize("end", ["\n", "\r\n"])
@pytest.mark.parametrize("width", [40, 55, 72, 100])
def test_wrapped_prose_is_split_as_the_unwrapped_is(parser, width, end):
    kinds = ("titles", "initials", "closing-quote", "quoted-question", "legal-references")
    text = " ".join(case["text"] for case in cases_in("text") if case["kind"] in kinds)
    wrapped = end.join(textwrap.wrap(text, width, break_on_hyphens=False))
    expected = [sentence.text for sentence in parser.tokenize(text)]
    assert [sentence.text for sentence in parser.tokenize(wrapped)] == expected
    assert len(expected) > 20
