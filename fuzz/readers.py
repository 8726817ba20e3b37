"""Fuzz one reader with atheris. Anything but a HeadwiseError is a finding.

    python fuzz/readers.py conll|text|vectors|recipe|manifest [libFuzzer's flags]

It runs for five minutes, and saves an input that fails in the working folder.
"""

import logging
import shutil
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["headwise"]):
    import headwise
    from headwise.formats.output import OUTPUT_FORMATS, OutputSettings, format_batches
    from headwise.formats.vectors import read_vectors
    from headwise.inference.calibration import Calibration
    from headwise.inference.inputs import INPUT_FORMATS, Inputs, InputSettings
    from headwise.inference.wanted import PLAIN
    from headwise.model.card import model_card
    from headwise.model.folder import MANIFEST, read_model
    from headwise.training.data.treebank import load_treebank
    from headwise.training.recipes import load_recipe

ROOT = Path(__file__).parent.parent
INPUTS, MODEL = ROOT / "tests" / "inputs", ROOT / "tests" / "stored" / "format-1" / "fast"
ENGINE = headwise.load(MODEL, threads=1)._engine


def parse(path, format):
    inputs = Inputs([path], InputSettings(format=format, skip_errors=True, dehyphenate=True))
    for text in format_batches(inputs.parse(ENGINE, PLAIN), OutputSettings(offsets=True)):
        text.encode()


def conll(path):
    for format in ("conllu", "conllx"):
        sentences = list(headwise.read(path, format=format))
        for output in set(OUTPUT_FORMATS) - {"parquet"}:
            headwise.dumps(sentences, output).encode()
    headwise.evaluate(sentences, sentences)
    load_treebank([path], None, None, None)


def text(path):
    formats = [None, *INPUT_FORMATS]
    parse(path, formats[path.stat().st_size % len(formats)])


def vectors(path):
    list(read_vectors(path))


def recipe(path):
    load_recipe(path, {})


def manifest(path):
    model = read_model(path.parent)
    model_card(model).encode()
    Calibration.of(model)
    load_recipe(None, {}, model)


SEEDS = {
    conll: [*INPUTS.rglob("*.conllu")],
    text: [ROOT / "examples" / "paragraph.txt", INPUTS / "clean.conllu", MODEL / "README.md"],
    vectors: [*INPUTS.glob("vectors/*")],
    recipe: [*ROOT.glob("src/headwise/training/recipes/*.toml")],
    manifest: [MODEL / MANIFEST],
}


def main(name, *flags):
    [reader] = [reader for reader in SEEDS if reader.__name__ == name]
    logging.disable()
    scratch = Path(tempfile.mkdtemp(prefix="headwise-fuzz-"))
    path, seeds = shutil.copytree(MODEL, scratch / "model") / MANIFEST, scratch / "seeds"
    seeds.mkdir()
    for seed in SEEDS[reader]:
        shutil.copy(seed, seeds)

    def attempt(data):
        path.write_bytes(data)
        with suppress(headwise.HeadwiseError):
            reader(path)

    atheris.Setup([sys.argv[0], "-max_total_time=300", "-timeout=20", *flags, str(seeds)], attempt)
    atheris.Fuzz()


if __name__ == "__main__":
    main(*sys.argv[1:])
