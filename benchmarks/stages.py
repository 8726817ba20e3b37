"""Where the time goes, from raw text to CoNLL-U on one thread.

stages.py [MODEL]
"""

import sys
import time
from collections import Counter

from common import fresh_paragraphs, print_table, timed

import headwise
from headwise.inference import annotator, sessions, tagger
from headwise.model.features import Featurizer
from headwise.tokenization import segmenter

STAGES = {
    "Tokenizer: characters and tokens": (segmenter.Segmenter, "_tokenize"),
    "Tokenizer: token network": (sessions.OnnxNetwork, "end_tokens"),
    "Tokenizer: sentence network": (segmenter.Segmenter, "_end_odds"),
    "Features": (Featurizer, "of_forms"),
    "Encoder, with its head and tag scores": (sessions.OnnxNetwork, "encode"),
    "Greedy heads and tree checks": (annotator.Annotator, "_choose_heads"),
    "Repair": (annotator, "decode"),
    "Labels": (annotator.Annotator, "_choose_labels"),
    "Tags and lemmas": (tagger.Tagger, "tag"),
    "Objects": (segmenter.Segmenter, "segment"),
    "Writing": (headwise, "dumps"),
}
own_seconds = Counter()


def clock(name, owner, attribute):
    """Count a function's time, less that of the clocked functions that it calls."""
    function = getattr(owner, attribute)

    def clocked(*arguments):
        started, before = time.perf_counter(), own_seconds.total()
        result = function(*arguments)
        own_seconds[name] += time.perf_counter() - started - (own_seconds.total() - before)
        return result

    setattr(owner, attribute, clocked)


def count_words(parser, paragraphs):
    words = 0
    for document in parser.pipe(paragraphs):
        headwise.dumps(document)
        words += sum(len(sentence.words) for sentence in document.sentences)
    return words


def main(model="en"):
    for name, target in STAGES.items():
        clock(name, *target)
    seconds, words = timed(count_words, headwise.load(model, threads=1), fresh_paragraphs(150_000))
    shares = {name: own_seconds[name] for name in STAGES}
    shares |= {"The rest": seconds - own_seconds.total(), "Total": seconds}
    print_table(
        ["Stage", "µs a word", "Share"],
        [
            [name, f"{1e6 * part / words:.1f}", f"{part / seconds:.0%}"]
            for name, part in shares.items()
        ],
    )


if __name__ == "__main__":
    main(*sys.argv[1:])
