from xml.etree import ElementTree

from helpers import CLEAN

import headwise

HOSTILE = ["<script>", "&", "]]>", r"\input{x}", "%", "[bold]", "\x1b[31m", "\u202eabc"]


def sentence(forms, heads):
    pairs = enumerate(zip(forms, heads, strict=True), 1)
    return headwise.Sentence([headwise.Word(i, f, head=h, deprel="dep") for i, (f, h) in pairs])


def test_terminal_tree_aligns_wide_characters():
    assert str(headwise.draw(sentence(["我们", "go", "走"], [2, 0, 2]))).splitlines() == [
        "# 我们 go 走",
        "┌> 我们  dep",
        "├─ go    dep",
        "└> 走    dep",
    ]


def test_crossing_arcs_and_cycles_are_drawn():
    for heads in ([3, 4, 0, 3], [2, 1, 4, 3]):
        drawing = headwise.draw(sentence("abcd", heads))
        assert str(drawing).count(">") == sum(map(bool, heads))
        assert drawing.latex.count(r"\depedge") == sum(map(bool, heads))


def test_svg_has_every_word_and_label():
    sentences = list(headwise.read(CLEAN))
    texts = list(ElementTree.fromstring(headwise.draw(sentences).svg).itertext())
    expected = [text for s in sentences for w in s.words for text in (w.form, w.upos, w.deprel)]
    assert sorted(texts) == sorted(expected)


def test_words_stay_text():
    drawing = headwise.draw(sentence(HOSTILE, range(len(HOSTILE))))
    shown = [*HOSTILE[:-2], r"\x1b[31m", r"\u202eabc"]
    assert [t for t in ElementTree.fromstring(drawing.svg).itertext() if t != "dep"] == shown
    assert all(word in str(drawing) for word in shown)
    for output in (drawing.html, drawing._repr_html_(), drawing.latex):
        assert "<script>" not in output
        assert "\x1b" not in output
    assert r"{\textbackslash{}input\{x\}} \& {\%}" in drawing.latex
