"""WordNet's lemmas and irregular forms, for `--lexicon`. Debian's package is wordnet-base."""

import os
from pathlib import Path

from common import CACHE

from headwise.formats.writing import open_output

FOLDER = Path(os.environ.get("WNSEARCHDIR", "/usr/share/wordnet"))
PARTS = {"noun": "NOUN", "verb": "VERB", "adj": "ADJ", "adv": "ADV"}


def entries():
    for part, upos in PARTS.items():
        for line in (FOLDER / f"{part}.exc").read_text().splitlines():
            form, lemma, *_ = line.split()
            yield form, lemma, upos
        for line in (FOLDER / f"index.{part}").read_text().splitlines():
            if not line.startswith(" "):  # The licence is indented.
                lemma = line.split()[0]
                yield lemma, lemma, upos


def lexicon_file():
    path = CACHE / "wordnet.tsv"
    if not path.exists():
        with open_output(path) as file:
            file.writelines("\t".join(entry) + "\n" for entry in entries())
    return path
