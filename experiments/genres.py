"""What fine-tuning gains: a model that has seen no e-mail, given 200 sentences of it.

HEADWISE_DATA=... python experiments/genres.py [email answers newsgroup reviews weblog]
"""

import random
import sys

from common import CACHE, blanked, show_training, treebank_file, with_interval

import headwise
from headwise.evaluation.analysis import LAS
from headwise.evaluation.report import Comparison, gap_between

SENTENCES = 200
# Only the parser is scored.
SHORT_SCHEDULE = {"epochs": 10, "tokens.epochs": 1, "sentences.epochs": 1}


def split_by_genre(split, genre):
    sentences = list(headwise.read(treebank_file("en_ewt", split)))
    return (
        [sentence for sentence in sentences if sentence.sent_id.startswith(genre) == wanted]
        for wanted in (True, False)
    )


def compare(genre):
    folder = CACHE / "genres" / genre
    (train, other_train), (dev, other_dev) = (split_by_genre(s, genre) for s in ("train", "dev"))
    sample = random.Random(1).sample(train, SENTENCES)
    for name, sentences in {"train": other_train, "dev": other_dev, "sample": sample}.items():
        headwise.write(sentences, folder / f"{name}.conllu")
    options = {"resume": True, "threads": 1}
    before = headwise.train(
        folder / "train.conllu",
        dev=folder / "dev.conllu",
        output=folder / "without",
        settings=SHORT_SCHEDULE,
        **options,
    )
    # The genre's dev sentences choose nothing: a tenth of the sample is held out for that.
    after = headwise.train(folder / "sample.conllu", init=before, output=folder / "with", **options)
    sampled = {sentence.sent_id for sentence in sample}
    unseen = {
        f"{genre}, dev": dev,
        f"{genre}, test": next(split_by_genre("test", genre)),
        f"{genre}, the rest of train": [s for s in train if s.sent_id not in sampled],
        "the other genres, dev": other_dev,
    }
    for name, gold in unseen.items():
        words = [blanked(sentence, keep_tags=False) for sentence in gold]
        parses = {str(model): headwise.load(model).annotate(words) for model in (before, after)}
        old, new = Comparison(gold, parses, "conll18").systems
        gain = with_interval(gap_between(new, old).estimates[LAS])
        print(f"LAS on {name}: {old.values[LAS]:.2f}, then {new.values[LAS]:.2f}; {gain}")


if __name__ == "__main__":
    show_training()
    for genre in sys.argv[1:] or ["email"]:
        compare(genre)
