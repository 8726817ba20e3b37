"""Train the models of the paper's experiments, and store what they make of the test sets.

    HEADWISE_DATA=... python experiments/paper_runs.py [--list] [cs-paper-1 de_small-tree-2 ...]

The runs go in order of importance, each on one thread. Start the command once for each free core:
the copies share the queue, and go on where any was stopped. Models stay in HEADWISE_CACHE.
"""

import argparse
import logging
import re
import sys
import time
from contextlib import contextmanager, suppress
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
from common import CACHE, blanked, data_folder, show_training, treebank_file
from filelock import FileLock, Timeout
from paper_outputs import GIVEN, SEEDS, counts_of, store, stored_file

import headwise
from headwise.decoding import ALGORITHMS
from headwise.model.storage import MANIFEST, read_model
from headwise.parsing.engine import Engine, EngineSettings
from headwise.pipeline.parser import Parser
from headwise.training.api import start
from headwise.training.job import Job

MODELS, LOGS = CACHE / "models", CACHE / "paper"
# `cs` is all the Czech training files, tested on CAC. They include the test set of `cs_cltt`, so
# the peer, which was tested on that, is compared with models of `cs_cltt` alone.
TREEBANKS = ("cs", "de_small", "zh_gsd", "en_ewt")
WITH_PEERS = ("cs_cltt", *TREEBANKS[1:])
# No stage stops early: the Czech dev set is too small to tell when, and both losses get the same
# updates. The best weights on dev are kept.
FULL = {"patience": 100, "sgd_epochs": 2, "labeller.epochs": 6}
NARROW = FULL | {
    "word_size": 96,
    "hidden_size": 96,
    "scorer_size": 96,
    "learning_rate": 0.003,
    "sgd_epochs": 0,
    "labeller.hidden_size": 192,
}
# Each one's recipe and settings.
NETWORKS = {
    "paper": ("paper", FULL),
    "narrow": ("paper", NARROW),
    "tree": ("paper", NARROW | {"loss": "tree"}),
    "fast": ("fast", {"segmenter": False}),
}
# As many as about three hours on one core allow for the whole queue.
NARROW_EPOCHS = {"en_ewt": 6, "zh_gsd": 10, "cs": 18, "cs_cltt": 50, "de_small": 20}
EPOCHS = {
    "paper": {"en_ewt": 6, "zh_gsd": 12, "cs": "auto", "de_small": "auto"},
    "narrow": NARROW_EPOCHS,
    "tree": NARROW_EPOCHS,
    "fast": {"en_ewt": 6, "zh_gsd": 10, "cs_cltt": 40, "de_small": 25},
}
# For the `paper` recipe. The tag sizes are the authors'.
BY_TREEBANK = {
    "en_ewt": {"sgd_epochs": 0, "labeller.epochs": 3},
    "zh_gsd": {"tag_size": 50},
    "cs": {"tag_size": 40},
    "cs_cltt": {"tag_size": 40, "labeller.epochs": 20},
    "de_small": {"tag_size": 40},
}


class Run(NamedTuple):
    treebank: str
    network: str
    seed: int = 1

    def __str__(self):
        return "-".join(map(str, self))

    def recipe(self):
        """Its name, and the settings that differ from it."""
        name, settings = NETWORKS[self.network]
        own = BY_TREEBANK[self.treebank] if name == "paper" else {}
        return name, settings | own | {"epochs": EPOCHS[self.network][self.treebank]}

    def is_done(self):
        """Stored outputs come with a clone, so they count only if they are of our own model."""
        model, outputs = MODELS / str(self) / MANIFEST, stored_file(*self)
        return (
            model.exists() and outputs.exists() and model.stat().st_mtime < outputs.stat().st_mtime
        )


def both_losses(seed):
    return [Run(name, network, seed) for name in TREEBANKS for network in ("narrow", "tree")]


QUEUE = [
    Run("cs", "paper"),
    *both_losses(SEEDS[0]),
    *(Run(name, "fast") for name in WITH_PEERS),
    Run("de_small", "paper"),
    *(run for seed in SEEDS[1:] for run in both_losses(seed)),
    Run("zh_gsd", "paper"),
    Run("en_ewt", "paper"),
    Run("cs_cltt", "narrow"),
]


def files_of(treebank):
    """Those to train on, the dev file and the test file."""
    if treebank == "cs":
        # The same split as that of the ready model.
        sys.path.append(str(Path(__file__).parents[1] / "models"))
        from data import gold_files, treebank_rows

        with FileLock(LOGS / "cs.lock"):
            return *gold_files("cs", LOGS / "cs"), treebank_rows("cs", "test")[0]["path"]
    train, dev, test = (treebank_file(treebank, split) for split in ("train", "dev", "test"))
    return [train], dev, test


class Progress(logging.Handler):
    """Each update's CPU time and each dev score, in a file that outlasts an interruption."""

    def __init__(self, run):
        super().__init__()
        self.path, self._clock = LOGS / f"{run}.tsv", None

    @contextmanager
    def listening(self):
        with self.path.open("a", buffering=1) as self._file:
            logging.getLogger("headwise").addHandler(self)
            try:
                yield self._on_step
            finally:
                logging.getLogger("headwise").removeHandler(self)

    def _on_step(self, stage, progress):
        # The time before a process's first update is that of reading the data.
        before, self._clock = self._clock or np.nan, time.process_time()
        if stage == "heads-adam":
            print("seconds", progress, self._clock - before, sep="\t", file=self._file)

    def emit(self, record):
        if found := re.match(r"heads-adam: epoch (\d+).* UAS ([\d.]+)", record.getMessage()):
            print("dev", *found.groups(), sep="\t", file=self._file)

    def arrays(self):
        """What a resumed run did twice counts once."""
        series = {"seconds": {}, "dev": {}}
        for name, when, value in map(str.split, self.path.read_text().splitlines()):
            series[name][when] = float(value)
        return {name: np.float16(list(values.values())) for name, values in series.items()}


def parsed(model, sentences, decoder, **recipe):
    """Without the constraints on relations, which would add a repair of our own to the paper's."""
    manifest = replace(model.manifest, constraints={}, recipe=model.manifest.recipe | recipe)
    engine = Engine(replace(model, manifest=manifest), EngineSettings(threads=1, decoder=decoder))
    reads_tags = manifest.recipe["network"] == "paper"
    return list(
        Parser._of(engine).annotate(blanked(sentence, reads_tags) for sentence in sentences)
    )


def outputs_of(model, gold, peers):
    if model.manifest.recipe["network"] == "fast":
        yield "auto", parsed(model, gold, "auto")
        return
    # From the network's own scores, so that both losses are decoded alike.
    for decoder in ALGORITHMS:
        yield decoder, parsed(model, gold, decoder, loss="heads")
    if model.manifest.recipe["loss"] == "tree":
        yield "greedy marginals", parsed(model, gold, "greedy")
    for peer, sentences in peers.items():
        yield f"tags of {peer}", parsed(model, sentences, "auto")


def complete(run):
    train, dev, test = files_of(run.treebank)
    recipe, settings = run.recipe()
    job = Job(
        train=train,
        dev=dev,
        output=MODELS / str(run),
        recipe=recipe,
        settings=settings,
        seed=run.seed,
        resume=True,
        threads=1,
    )
    progress = Progress(run)
    with progress.listening() as on_step:
        model = read_model(start(job, on_step))
    gold = list(headwise.read(test))
    peer_files = sorted((data_folder() / "peer-output").glob(f"{run.treebank}-test.*.conllu"))
    peers = {path.suffixes[-2][1:]: list(headwise.read(path)) for path in peer_files}

    def counted(outputs):
        convention = "ptb" if run.treebank == "en_ewt" else "conllx"
        return {name: counts_of(gold, sentences, convention) for name, sentences in outputs}

    given = counted([("gold", gold), *((f"peer {name}", one) for name, one in peers.items())])
    lengths = np.uint16([len(sentence.words) for sentence in gold])
    store(stored_file(run.treebank, GIVEN), given | {"lengths": lengths})
    store(stored_file(*run), counted(outputs_of(model, gold, peers)) | progress.arrays())


def main():
    command = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    command.add_argument("runs", nargs="*", help="default: all")
    command.add_argument("--list", action="store_true", help="only show the queue")
    arguments, known = command.parse_args(), {str(run): run for run in QUEUE}
    if unknown := set(arguments.runs) - set(known):
        command.error(f"{', '.join(sorted(unknown))}: --list shows the runs that there are")
    show_training()
    LOGS.mkdir(parents=True, exist_ok=True)
    for run in map(known.get, arguments.runs or known):
        if arguments.list:
            print(run, "done" if run.is_done() else "to do")
            continue
        # Another copy has the run in hand if it holds the lock, which ends with its process.
        with suppress(Timeout), FileLock(LOGS / f"{run}.lock", timeout=0):
            if not run.is_done():
                started = time.process_time()
                print(f"{run}: starting", flush=True)
                complete(run)
                print(f"{run}: done in {time.process_time() - started:.0f} s of CPU", flush=True)


if __name__ == "__main__":
    main()
