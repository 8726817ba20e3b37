"""A line break in Chinese or Japanese is no space, and may stand inside a word."""

import textwrap

import pytest
from helpers import ready_model

import headwise

TEXTS = {
    "zh": "孩子们在公园里踢完足球以后就到图书馆去把今天的作业全部做完了。他们在2020年认识了她。",
    "ja": "子供たちは公園でサッカーをした後、図書館へ行って今日の宿題を全部終わらせました。",
}


@pytest.fixture(scope="module")
def parsers():
    return {code: headwise.load(ready_model(code), threads=1) for code in TEXTS}


def analysis(document):
    return [(s.text, [(word.form, word.misc) for word in s.words]) for s in document]


@pytest.mark.parametrize("line_end", ["\n", " \r\n  "])
@pytest.mark.parametrize("width", [7, 12, 20])
@pytest.mark.parametrize("language", TEXTS)
def test_wrapping_changes_nothing_but_offsets(parsers, language, width, line_end):
    parser, text = parsers[language], TEXTS[language]
    wrapped = "前言\n\n" + line_end.join(textwrap.wrap(text, width))
    found = parser.tokenize(wrapped)
    assert analysis(found) == analysis(parser.tokenize("前言\n\n" + text))
    for word in (word for sentence in found for word in sentence.words):
        typed = wrapped[word.start : word.end]
        assert (typed.strip(), "".join(typed.split())) == (typed, word.form)


def test_a_word_that_no_line_can_end_in(parsers):
    [sentence] = parsers["ja"].tokenize("サッ\nカー")
    assert [(word.form, word.start, word.end) for word in sentence.words] == [("サッカー", 0, 5)]


@pytest.mark.parametrize("text", ["苹果\n香蕉\n橙子", "钟楼\n塔上的那座钟已经很久没有走了。"])
def test_headings_and_lists_keep_their_words_and_get_no_spaces(parsers, text):
    found = parsers["zh"].tokenize(text)
    assert all(text[w.start : w.end] == w.form for sentence in found for w in sentence.words)
    assert "".join(sentence.text for sentence in found) == text.replace("\n", "")


def test_a_long_paragraph_is_unwrapped_in_every_passage(parsers):
    text = TEXTS["ja"] * 450
    found = parsers["ja"].tokenize("\n".join(textwrap.wrap(text, 33)))
    assert [sentence.text for sentence in found] == [TEXTS["ja"]] * 450


def test_korean_keeps_its_spaces(parser):
    found = parser.tokenize("아이들은 공원에서 축구를 하고 나서\n도서관에 가서 숙제를 모두 끝냈다.")
    assert "나서 도서관에" in " ".join(sentence.text for sentence in found)
