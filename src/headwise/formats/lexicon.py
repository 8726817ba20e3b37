"""A lexicon: on each line a form, its lemma and its UPOS, with tabs between them."""

from collections.abc import Iterator

from headwise.errors import input_error
from headwise.formats.files import StrPath, read_lines, source_name


def read_lexicon(path: StrPath, encoding: str | None) -> Iterator[tuple[str, str, str]]:
    for number, line in read_lines(path, encoding):
        if line.strip() and not line.startswith("# "):
            match [cell.strip() for cell in line.strip().split("\t")]:
                case [form, lemma, upos] if lemma:
                    yield form, lemma, upos
                case _:
                    problem = "a form, its lemma and its UPOS are expected, with tabs between them"
                    raise input_error(source_name(path), number, problem)
