"""Accuracy against speed on English: a table, and the plot of docs/explanation/results.md.

The models are those that experiments/treebanks.py and paper_runs.py leave in HEADWISE_CACHE.
"""

import json
import sys
import tempfile
from pathlib import Path
from statistics import median

from common import CACHE, ONE_THREAD, data_folder, measure, print_table, timed, write_text
from compare import ONE_SYSTEM, spacy_python, udpipe_model

import headwise
from headwise.evaluation import plots
from headwise.training.corpus.treebank import paragraphs_of

ROUNDS, WORDS = 3, 10_000
PLOT = Path(__file__).parent.parent / "docs" / "images" / "tradeoff.svg"
MODELS = {
    "accurate": CACHE / "models" / "en_ewt-accurate",
    "bundled": "en",
    "fast": CACHE / "models" / "en_ewt-fast",
    "paper, given gold tags": CACHE / "models" / "en_ewt-paper-1",
}
# LAS from gold words and from raw text. The page names each source and its release of EWT.
PUBLISHED = {"UDPipe 1": (81.1, 77.0), "UDPipe 2": (92.4, 89.9), "Stanza": (None, 86.8)}


def accuracies():
    test = list(headwise.read(data_folder() / "treebanks" / "en_ewt-test.conllu"))
    text = "\n\n".join(" ".join(s.text for s in paragraph) for paragraph in paragraphs_of(test))
    scores = {}
    for name, model in MODELS.items():
        parser = headwise.load(model)
        raw = None if "paper" in name else headwise.evaluate(test, parser.parse(text)).las
        scores[name] = headwise.evaluate(test, parser.annotate(test)).las, raw
    spacy = data_folder() / "peer-output" / "en_ewt-test.spacy.conllu"
    return scores | {"spaCy": (headwise.evaluate(test, spacy).las, None)} | PUBLISHED


def speeds_of_a_round(folder):
    text, sentence = write_text(folder / "text", WORDS), folder / "sentence"
    sentence.write_text("Kids love candy.")
    tagged = headwise.load().parse(text.read_text(encoding="utf-8"))
    commands = {name: (sys.executable, ONE_SYSTEM, "headwise", MODELS[name]) for name in MODELS}
    commands["spaCy"] = spacy_python(), ONE_SYSTEM, "spaCy", "en_core_web_sm"
    commands["UDPipe 1"] = sys.executable, ONE_SYSTEM, "UDPipe 1", udpipe_model()
    words = sum(len(sentence.words) for sentence in tagged.sentences)
    for name, command in commands.items():
        if "paper" in name:
            seconds, _ = timed(list, headwise.load(MODELS[name], threads=1).annotate(tagged))
        else:
            usage = measure(*command, text, sentence, environment=ONE_THREAD)
            seconds = json.loads(usage.output)["seconds"]
        yield name, words / seconds


def plot(scores, speeds):
    with plots.new_figure(7, 3.8) as figure:
        axes = figure.add_subplot(xscale="log", xlim=(500, 80_000), ylim=(80, 95))
        axes.set(xlabel="Words a second on one core", ylabel="LAS on EWT test, from gold words")
        axes.set_xticks(ticks := [1000, 3000, 10_000, 30_000], [f"{tick:,}" for tick in ticks])
        for name, speed in speeds.items():
            point, is_peer = (speed, scores[name][0]), name not in MODELS
            axes.plot(*point, "os"[is_peer], color=plots.COLOURS[is_peer])
            axes.annotate(name, point, (0, 7), textcoords="offset points", ha="center")
        line = PUBLISHED["UDPipe 2"][0]
        axes.axhline(line, color=plots.COLOURS[1], linestyle=":")
        axes.text(75_000, line + 0.2, "UDPipe 2, not timed", ha="right")
        PLOT.write_text(plots.svg_of(figure), encoding="utf-8")


def main():
    with tempfile.TemporaryDirectory() as folder:
        rounds = [dict(speeds_of_a_round(Path(folder))) for _ in range(ROUNDS)]
    scores, speeds = accuracies(), {name: median(r[name] for r in rounds) for name in rounds[0]}
    print_table(
        ["Parser", "LAS, gold words", "LAS, raw text", "Words/s"],
        [
            [
                name,
                *(f"{score:.1f}" if score else "" for score in pair),
                f"{speeds[name]:,.0f}" if name in speeds else "",
            ]
            for name, pair in scores.items()
        ],
    )
    plot(scores, speeds)


if __name__ == "__main__":
    main()
