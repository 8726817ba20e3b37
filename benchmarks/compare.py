"""headwise against spaCy and UDPipe 1, from raw text to full annotation on one thread.

Each round has its own text, and runs each system in turn in a new process, so no cache is warm.
"""

import argparse
import json
import shutil
import subprocess
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import median

from common import (
    CACHE,
    ONE_THREAD,
    data_folder,
    fresh_paragraphs,
    measure,
    print_table,
    write_text,
)

import headwise

ONE_SYSTEM = Path(__file__).with_name("one_system.py")
UDPIPE_TRAINING_SENTENCES = 1500


def spacy_python():
    prefix = CACHE / "spacy"
    if not prefix.exists():
        if not shutil.which("micromamba"):
            sys.exit("install micromamba, or name a Python with en_core_web_sm in --spacy-python")
        packages = ["python=3.11", "spacy=3.8", "spacy-model-en_core_web_sm", "click"]
        create = ["micromamba", "create", "-qy", "-p", prefix, "-c", "conda-forge"]
        subprocess.run([*create, *packages], check=True)
    return prefix / "bin" / "python"


def udpipe_model():
    """The default network sizes, trained briefly: its speed does not depend on the weights."""
    from ufal import udpipe

    path = CACHE / "english.udpipe"
    if not path.exists():
        gold = list(headwise.read(data_folder() / "treebanks" / "en_ewt-train.conllu"))
        reader, sentences = udpipe.InputFormat.newConlluInputFormat(), udpipe.Sentences()
        reader.setText(headwise.dumps(gold[:: len(gold) // UDPIPE_TRAINING_SENTENCES]))
        while reader.nextSentence(sentence := udpipe.Sentence()):
            sentences.push_back(sentence)
        options = ("epochs=2", "iterations=2", "iterations=1")
        model = udpipe.Trainer.train("morphodita_parsito", sentences, udpipe.Sentences(), *options)
        CACHE.mkdir(parents=True, exist_ok=True)
        path.write_bytes(model)
    return path


def twenty_word_sentences(parser):
    documents = parser.pipe(fresh_paragraphs(40_000))
    return [s.text for document in documents for s in document.sentences if len(s.words) == 20]


def main():
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--model", default="en")
    arguments.add_argument("--rounds", type=int, default=5)
    arguments.add_argument("--words", type=int, default=40_000, help="between spaces, each round")
    arguments.add_argument("--spacy-python")
    arguments.add_argument("--no-udpipe", action="store_true", help="it must first be trained")
    options = arguments.parse_args()
    systems = {
        "headwise": (sys.executable, options.model),
        "spaCy": (options.spacy_python or spacy_python(), "en_core_web_sm"),
    }
    if not options.no_udpipe:
        systems["UDPipe 1"] = (sys.executable, udpipe_model())
    parser, results = headwise.load(options.model), defaultdict(lambda: defaultdict(list))
    with tempfile.TemporaryDirectory() as folder:
        for number in range(1, options.rounds + 1):
            text, sentences = write_text(Path(folder, "text"), options.words), Path(folder, "short")
            sentences.write_text("\n".join(twenty_word_sentences(parser)), encoding="utf-8")
            runs = {}
            for name, (python, model) in systems.items():
                command = (python, ONE_SYSTEM, name, model)
                usage = measure(*command, text, sentences, environment=ONE_THREAD)
                runs[name] = json.loads(usage.output)
                results[name]["cold"].append(measure(*command, environment=ONE_THREAD).seconds)
                results[name]["memory"].append(usage.megabytes)
            for name, run in runs.items():
                # One count of words for all, so that finer tokens earn nothing.
                results[name]["speed"].append(runs["headwise"]["words"] / run["seconds"])
                results[name]["ratio"].append(runs["spaCy"]["seconds"] / run["seconds"])
                results[name]["latency"].append(run["latency"] * 1000)
            speeds = ", ".join(f"{name} {results[name]['speed'][-1]:,.0f}" for name in systems)
            print(f"round {number}, words/s: {speeds}", file=sys.stderr)
    print_table(
        ["Median", "Words/s", "× spaCy (range)", "Cold start", "20 words", "Peak memory"],
        [
            [
                name,
                f"{median(result['speed']):,.0f}",
                "{:.2f} ({:.2f}–{:.2f})".format(*(f(result["ratio"]) for f in (median, min, max))),
                f"{median(result['cold']):.2f} s",
                f"{median(result['latency']):.1f} ms",
                f"{median(result['memory']):.0f} MB",
            ]
            for name, result in results.items()
        ],
    )


if __name__ == "__main__":
    main()
