"""Sentences as CoNLL-U and as its dialect CoNLL-X, whose last two columns are PHEAD and PDEPREL."""

from dataclasses import replace

from headwise.document import UNSET, Sentence, Word
from headwise.formats.confidence import comments_without_figures, misc_without_figures, with_figures

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
DEPS = COLUMNS.index("DEPS")


def _has_projective_columns(sentence: Sentence, word: Word) -> bool:
    # PHEAD is a number and DEPS never is, so CoNLL-U under a .conll name keeps its MISC.
    return sentence._origin.format == "conllx" and word.deps.isdigit()


def without_tree(sentence: Sentence) -> Sentence:
    """A copy without heads and relations, or what goes stale with them."""
    words = []
    for word in sentence.words:
        copy = Word(word.id, word.form, word.lemma, word.upos, word.xpos, word.feats)
        copy.start, copy.end = word.start, word.end
        if word.misc != UNSET and not _has_projective_columns(sentence, word):
            copy.misc = misc_without_figures(word.misc)
        words.append(copy)
    empty_nodes = [
        (after, [*columns[:DEPS], UNSET, *columns[DEPS + 1 :]])
        for after, columns in sentence._empty_nodes
    ]
    multiwords = [replace(token) for token in sentence._multiwords]
    comments = comments_without_figures(sentence.comments)
    return Sentence(words, comments, multiwords, empty_nodes, sentence._origin)


def format_conllu(sentence: Sentence) -> str:
    if sentence._origin.format == "conllx":
        words = [
            replace(word, deps=UNSET, misc=UNSET)
            if _has_projective_columns(sentence, word)
            else word
            for word in sentence.words
        ]
        sentence = replace(sentence, words=words)
    if sentence._shows_confidence or sentence.rank:
        sentence = with_figures(sentence)
    return _format_rows(sentence)


def format_conllx(sentence: Sentence) -> str:
    """What was read as CoNLL-X is kept whole; anything else loses what CoNLL-X has no room for."""
    if sentence._origin.format != "conllx":
        sentence = Sentence([replace(word, deps=UNSET, misc=UNSET) for word in sentence.words])
    return _format_rows(sentence)


def _format_rows(sentence: Sentence) -> str:
    rows = [
        f"{word.id}\t{word.form}\t{word.lemma}\t{word.upos}\t{word.xpos}\t{word.feats}\t"
        f"{UNSET if word.head is None else word.head}\t{word.deprel}\t{word.deps}\t{word.misc}\n"
        for word in sentence.words
    ]
    for token in sentence._multiwords:
        columns = [f"{token.first}-{token.last}", token.form, *token._columns, token.misc]
        rows[token.first - 1] = "\t".join(columns) + "\n" + rows[token.first - 1]
    rows.insert(0, "".join(f"{comment}\n" for comment in sentence.comments))
    for after, columns in sentence._empty_nodes:
        rows[after] += "\t".join(columns) + "\n"
    return "".join(rows) + "\n"
