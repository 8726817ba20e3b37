"""Rebuild the bundled English model, and print its test scores.

    HEADWISE_DATA=... python experiments/english.py

Every stage keeps its output in HEADWISE_CACHE, and a run that was stopped goes on where it was.
"""

import shutil
from pathlib import Path

import word_vectors
from common import CACHE, data_folder, scores_on_test, show_training, treebank_file

import headwise
from headwise.model.card import describe
from headwise.model.folder import BUNDLED, CARD, MANIFEST, read_model


def main():
    show_training()
    vectors = CACHE / "vectors.txt"
    if not vectors.exists():
        word_vectors.main(vectors, *(data_folder() / "raw-text").glob("*.txt.xz"))
    trained = headwise.train(
        treebank_file("en_ewt", "train"),
        dev=treebank_file("en_ewt", "dev"),
        output=CACHE / "models" / "english",
        vectors=vectors,
        resume=True,
        threads=1,
    )
    model, bundled = read_model(trained), BUNDLED / "en"
    bundled.mkdir(exist_ok=True)
    for name in (*model.files, MANIFEST):
        shutil.copyfile(trained / name, bundled / name)
    card = Path(__file__).with_name("english-card.md").read_text(encoding="utf-8")
    (bundled / CARD).write_text(card.format(description=describe(model)), encoding="utf-8")
    print(*scores_on_test("en", "en_ewt"), sep="\n")


if __name__ == "__main__":
    main()
