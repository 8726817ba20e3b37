"""The raw text that the English teacher parses, and what is held out to test other genres."""

import random

from common import CACHE, data_folder

from headwise.formats.files import read_lines
from headwise.formats.writing import open_output

# Thousands of words between spaces. Edited prose gets far more than its share of the sources,
# since the treebank has only web text.
THOUSANDS = {
    "wikinews": 170,
    "onestop": 130,
    "ntrex": 38,
    "wikisplit": 170,
    "gap": 150,
    "xquad": 38,
    "fiction-fitzgerald": 140,
    "fiction-lardner": 40,
    "sotu": 50,
    "se-startups": 150,
    "se-economics": 70,
    "se-gadgets": 20,
    "se-howthingswork": 30,
    "usesthis": 70,
    "goemotions": 110,
    "changelog": 70,
    "blog-18f": 60,
    "blog-balter": 25,
    "casino": 20,
    "banking77": 10,
    "taskmaster4": 5,
    "recipes": 25,
    "squad-questions": 25,
}
HELD_OUT = {"News": "wikinews", "Encyclopaedic": "gap", "Fiction": "fiction-fitzgerald"}
HELD_OUT_WORDS = 10_000


def first_words(paragraphs, words):
    for paragraph in paragraphs:
        if words <= 0:
            return
        words -= len(paragraph.split())
        yield paragraph


def split(source):
    """The paragraphs to choose from, and those held out: the file's end, so whole documents."""
    paragraphs = [line for _, line in read_lines(data_folder() / "raw-text" / f"{source}.txt.xz")]
    held_out = list(first_words(paragraphs[::-1], HELD_OUT_WORDS * (source in HELD_OUT.values())))
    return paragraphs[: len(paragraphs) - len(held_out)], held_out[::-1]


def sampled_files():
    for source, thousands in THOUSANDS.items():
        path = CACHE / "english-text" / f"{source}.txt"
        if not path.exists():
            paragraphs, _ = split(source)
            random.Random(1).shuffle(paragraphs)
            with open_output(path) as file:
                file.write("\n\n".join(first_words(paragraphs, 1000 * thousands)))
        yield path
