"""Measure every ready model, and rewrite the README's table of languages.

    HEADWISE_DATA=... python benchmarks/languages.py

Scores are from the raw text of each test set. Speed is on one thread, over the same news in every
language, with a freshly loaded model; the models take turns, and each has its median.
"""

import lzma
import re
from pathlib import Path
from statistics import median

from common import data_folder, timed

import headwise
from headwise.model.storage import BUNDLED, read_model
from headwise.training.corpus.treebank import raw_text

ROOT = Path(__file__).parent.parent
ROUNDS = 5
# LAS from raw text, as published for UDPipe 1 on UD 2.5, Stanza 1.5.1 on 2.12 and UDPipe 2 on 2.17.
TEST_SETS = {
    "en_ewt": ("English EWT", 77.0, 86.8, 89.9),
    "zh_gsd": ("Chinese GSD", 57.8, 70.0, 69.5),
    "zh_gsdsimp": ("Chinese GSDSimp", 58.7, 70.7, 69.5),
    "cs_cac": ("Czech CAC", 82.8, 88.7, 95.0),
    "nl_alpino": ("Dutch Alpino", 78.2, 88.7, 92.3),
    "fr_gsd": ("French GSD", 84.3, 91.3, 91.2),
    "de_gsd": ("German GSD", 72.7, 81.8, 84.4),
    "it_markit": ("Italian MarkIT", None, 80.6, 84.8),
    "ja_gsd": ("Japanese GSD", 73.7, 89.3, 87.3),
    "pt_bosque": ("Portuguese Bosque", 81.9, 87.8, 89.8),
    "ru_gsd": ("Russian GSD", 77.4, 85.9, 89.1),
    "es_gsd": ("Spanish GSD", 82.0, 89.6, 90.3),
}
METRICS = ("words", "sentences", "upos", "ufeats", "lemmas", "las")
HEADER = (
    "| Test set | `-m` | MB | Words | Sentences | UPOS | Features | Lemmas | LAS | Words/s "
    "| UDPipe 1 | Stanza | UDPipe 2 |\n|---|---|" + "--:|" * 11 + "\n"
)


def ready_models():
    packages = sorted((ROOT / "models").glob("*/headwise_*"))
    return {"en": BUNDLED / "en"} | {folder.parent.name: folder for folder in packages}


def gold_of(treebank):
    folder = data_folder() / "treebanks"
    [path] = folder.glob(
        f"**/{treebank}-test.conllu.xz" if treebank != "en_ewt" else "en_ewt-test*"
    )
    return list(headwise.read(path))


def news_of(language):
    folder = data_folder() / "raw-text" / language.removeprefix("en")
    with lzma.open(folder / "ntrex.txt.xz", "rt", encoding="utf-8") as file:
        return "\n".join(file.readlines()[:1900])


def speed_of(folder, text):
    seconds, document = timed(headwise.load(folder, threads=1).parse, text)
    return sum(map(len, document.sentences)) / seconds


def speeds_of(models):
    rounds = [
        {language: speed_of(folder, news_of(language)) for language, folder in models.items()}
        for _ in range(ROUNDS)
    ]
    for language in models:
        share = median(speeds[language] / speeds["en"] for speeds in rounds)
        print(f"{language}: {share:.0%} of English's words a second")
    return {language: median(speeds[language] for speeds in rounds) for language in models}


def rows_of(models, speeds):
    for treebank, (name, *peers) in TEST_SETS.items():
        if folder := models.get(language := treebank.partition("_")[0]):
            gold = gold_of(treebank)
            scores = headwise.evaluate(gold, headwise.load(folder).parse(raw_text(gold)))
            cells = [name, f"`{language}`"]
            cells.append(f"{sum(map(len, read_model(folder).files.values())) / 1e6:.1f}")
            cells += [f"{getattr(scores, metric):.1f}" for metric in METRICS]
            cells.append(f"{round(speeds[language], -2):,.0f}")
            cells += [f"{las:.1f}" if las else "" for las in peers]
            yield f"| {' | '.join(cells)} |\n"


def main():
    models, readme = ready_models(), ROOT / "README.md"
    table = HEADER + "".join(rows_of(models, speeds_of(models)))
    print(table)
    place = re.compile(r"(?<=<!-- languages -->\n\n).*?(?=\n<!-- end -->)", re.DOTALL)
    readme.write_text(place.sub(table, readme.read_text(encoding="utf-8")), encoding="utf-8")


if __name__ == "__main__":
    main()
