"""CoNLL-U and its dialect CoNLL-X, whose last two columns are PHEAD and PDEPREL."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import replace

from headwise.document import UNSET, Origin, Sentence, Token, Word
from headwise.errors import input_error
from headwise.formats.confidence import comments_without_figures, misc_without_figures, with_figures

COLUMNS = ("ID", "FORM", "LEMMA", "UPOS", "XPOS", "FEATS", "HEAD", "DEPREL", "DEPS", "MISC")
DEPS = COLUMNS.index("DEPS")
_NUMBER = r"(0|[1-9][0-9]{0,8})"
_RANGE_OR_EMPTY_NODE = re.compile(rf"{_NUMBER}([-.]){_NUMBER}")
_WORD_ID = re.compile(_NUMBER)


class _Malformed(Exception):
    """What is wrong with a line; the reader adds the place."""


def read_conll(lines: Iterable[tuple[int, str]], source: str, format: str) -> Iterator[Sentence]:
    sentence, in_rows, number = Sentence([]), False, 0
    try:
        for number, padded in lines:
            line = padded.strip()
            if not line:
                if in_rows:
                    yield _finished(sentence)
                    sentence, in_rows = Sentence([]), False
            elif line.startswith("#"):
                if in_rows:
                    raise _Malformed("a comment among the words; a blank line is missing before it")
                sentence.comments.append(line)
            else:
                if not in_rows:
                    sentence._origin, in_rows = Origin(source, number, format), True
                _add_row(sentence, _split_columns(line))
        if in_rows:
            yield _finished(sentence)
        elif sentence.comments:
            raise _Malformed("the file ends with comments that no sentence follows; is it cut off?")
    except _Malformed as problem:
        raise input_error(source, number, str(problem)) from None


def _split_columns(line: str) -> list[str]:
    columns = list(map(str.strip, line.split("\t"))) if "\t" in line else line.split()
    if len(columns) != len(COLUMNS):
        if not line[0].isdigit():
            raise _Malformed("neither a word line nor a # comment")
        if "\t" not in line:
            raise _Malformed(f"spaces give {len(columns)} columns, not 10; tabs are expected")
        raise _Malformed(f"{len(columns)} columns where 10 are expected")
    if "" in columns:
        raise _Malformed(f"{COLUMNS[columns.index('')]} is empty; write _ where there is no value")
    return columns


def _add_row(sentence: Sentence, columns: list[str]) -> None:
    row_id, form, lemma, upos, xpos, feats, head, deprel, deps, misc = columns
    expected = len(sentence.words) + 1
    if row_id == str(expected):
        if head != UNSET and not _WORD_ID.fullmatch(head):
            raise _Malformed(f"HEAD {head!r} is neither a word's ID, 0 nor _")
        head_id = None if head == UNSET else int(head)
        sentence.words.append(
            Word(expected, form, lemma, upos, xpos, feats, head_id, deprel, deps, misc)
        )
        return
    if row_id == "1" or (row_id.startswith("1-") and expected > 1):
        raise _Malformed("IDs start again; a blank line is missing before this line")
    if _WORD_ID.fullmatch(row_id):
        raise _Malformed(f"ID {row_id} where {expected} is expected")
    match = _RANGE_OR_EMPTY_NODE.fullmatch(row_id)
    if not match:
        raise _Malformed(f"{row_id!r} is no ID; one looks like 2, 2-3 or 2.1")
    first, second = int(match[1]), int(match[3])
    if match[2] == ".":
        if first != expected - 1:
            raise _Malformed(f"the empty node {row_id} must come right after word {first}")
        sentence._empty_nodes.append((first, columns))
    elif first != expected or second <= first or _open_multiword(sentence):
        raise _Malformed(f"the range {row_id} does not fit here; the next word is {expected}")
    else:
        sentence._multiwords.append(Token(first, second, form, misc, _columns=tuple(columns[2:9])))


def _open_multiword(sentence: Sentence) -> bool:
    return bool(sentence._multiwords) and sentence._multiwords[-1].last > len(sentence.words)


def _finished(sentence: Sentence) -> Sentence:
    if _open_multiword(sentence):
        token = sentence._multiwords[-1]
        raise _Malformed(f"the sentence ends inside the range {token.first}-{token.last}")
    if not sentence.words:
        raise _Malformed("the sentence that ends here has no words")
    return sentence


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
