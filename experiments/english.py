"""Rebuild the bundled English model, stage by stage, and print its scores.

    HEADWISE_DATA=... python experiments/english.py [base teacher student bundle scores]

Every stage keeps its output in HEADWISE_CACHE, and a run that was stopped goes on where it was.
"""

import sys
from pathlib import Path

import english_text
import word_vectors
from common import CACHE, blanked, data_folder, scores_on_test, show_training, treebank_file
from treebanks import trained_model

import headwise
from headwise.model.card import describe
from headwise.model.folder import BUNDLED, has_model, read_model, write_model

BASE, STUDENT = CACHE / "models" / "en_ewt-vectors", CACHE / "models" / "english"
# The base model's words are kept, and rare ones must not fade in the long schedule.
STUDENT_SETTINGS = {
    "weight_decay": 0.01,
    "distill.passes": 8,
    "distill.learning_rate": 0.003,
    "distill.words": 25_000,
    "distill.spellings": 16_000,
    "sentences.epochs": 15,
    "sentences.learning_rate": 0.004,
}
TRAIN = treebank_file("en_ewt", "train")
COMMON = {"dev": treebank_file("en_ewt", "dev"), "resume": True, "threads": 1}


def base():
    """`fast`, with word vectors counted from all the raw text."""
    if not has_model(BASE):
        vectors = CACHE / "vectors.txt"
        if not vectors.exists():
            word_vectors.main(vectors, *(data_folder() / "raw-text").glob("*.txt.xz"))
        headwise.train(TRAIN, output=BASE, vectors=vectors, **COMMON)
    return BASE


def teacher():
    return trained_model("en_ewt", "accurate")


def student():
    if not has_model(STUDENT):
        texts = list(english_text.sampled_files())
        teaching = {"teacher": teacher(), "store": CACHE / "english-store", "init": base()}
        headwise.distill(
            texts, gold=TRAIN, output=STUDENT, settings=STUDENT_SETTINGS, **teaching, **COMMON
        )
    return STUDENT


def bundle():
    model = read_model(student())
    card = Path(__file__).with_name("english-card.md").read_text(encoding="utf-8")
    write_model(model, card.format(description=describe(model)), BUNDLED / "en")


def scores():
    """No gold trees are at hand for other genres, so there the teacher's stand in for them."""
    models = {"base": base(), "student": student()}
    for name, model in models.items():
        for row in scores_on_test(model, "en_ewt"):
            print(f"{name}, {row}")
    texts = {
        genre: "\n\n".join(english_text.split(source)[1])
        for genre, source in english_text.HELD_OUT.items()
    }
    referee = headwise.load(teacher())
    dev = (blanked(sentence, False) for sentence in headwise.read(treebank_file("en_ewt", "dev")))
    references = {"EWT dev": list(referee.annotate(dev))}
    references |= {genre: referee.parse(text).sentences for genre, text in texts.items()}
    for genre, trees in references.items():
        for name, model in models.items():
            agreement = headwise.evaluate(trees, headwise.load(model).annotate(trees))
            print(f"{genre}, {name} against the teacher: las {agreement.las:.2f}")


if __name__ == "__main__":
    show_training()
    stages = {stage.__name__: stage for stage in (base, teacher, student, bundle, scores)}
    for name in sys.argv[1:] or stages:
        stages[name]()
