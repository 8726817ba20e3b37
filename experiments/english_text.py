"""The raw text that the English teacher parses, and what is held out to test other genres."""

import random
from functools import partial
from statistics import fmean

from common import CACHE, data_folder

from headwise.formats.files import read_lines
from headwise.formats.writing import open_output

# The first round, in thousands of words between spaces. Edited prose gets far more than its share
# of the sources, since the treebank has only web text.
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
# In the second round. Talk is always in doubt, so less of it is offered.
CANDIDATES = {"changelog": 120, "casino": 100, "banking77": 60}
EDITED = {"wikinews", "onestop", "ntrex", "wikisplit", "gap", "xquad", "sotu", "fiction-fitzgerald"}
EDITED_WEIGHT, LONGEST, BAND_WORDS = 1.4, 70, 150_000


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


def shuffled(source):
    """The paragraphs of the first round, and the others."""
    paragraphs, _ = split(source)
    random.Random(1).shuffle(paragraphs)
    first = list(first_words(paragraphs, 1000 * THOUSANDS[source]))
    return first, paragraphs[len(first) :]


def written(name, paragraphs):
    path = CACHE / "english-text" / f"{name}.txt"
    if not path.exists():
        with open_output(path) as file:
            file.write("\n\n".join(paragraphs()))
    return path


def sampled_files():
    return [written(source, lambda s=source: shuffled(s)[0]) for source in THOUSANDS]


def doubts(parser, source):
    """For each sentence that the first round left, the share of its arcs that may be wrong."""
    paragraphs = first_words(shuffled(source)[1], 1000 * CANDIDATES.get(source, 400))
    for sentence in (s for document in parser.pipe(paragraphs) for s in document.sentences):
        if 3 <= len(sentence.words) <= LONGEST:
            right = fmean(word.confidence * word.label_confidence for word in sentence.words)
            yield f"{(1 - right) * (EDITED_WEIGHT if source in EDITED else 1):.4f}\t{sentence.text}"


def doubtful_files(parser, bands):
    """The sentences from which the parser has most to learn, the most doubtful first."""
    files = [written(f"{name}-doubts", partial(doubts, parser, name)) for name in THOUSANDS]
    rows = sorted((line for path in files for _, line in read_lines(path) if line), reverse=True)
    texts, paths = (row.partition("\t")[2] for row in rows), []
    for band in range(1, bands + 1):
        sentences = list(first_words(texts, BAND_WORDS))
        # Or each file of the store would hold sentences of one kind.
        random.Random(band).shuffle(sentences)
        paths.append(written(f"doubtful-{band}", sentences.copy))
    return paths
