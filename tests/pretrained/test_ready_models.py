"""The packages in models/, installed as a user would, and judged by the official tools."""

import gzip
import lzma
import os
import re
import subprocess
import sys
from itertools import chain
from statistics import mean

import pytest
from helpers import BIN, ROOT, assert_at_least, official_scores, ready_model, run, shared_file

import headwise
from headwise.model.languages import PACKAGED
from headwise.model.storage import BUNDLED
from headwise.training.corpus.treebank import raw_text

LANGUAGES = sorted(path.parent.name for path in (ROOT / "models").glob("*/pyproject.toml"))
METRICS = ("words", "ufeats", "lemmas", "las")
FLOORS = {
    "cs_cac": (99.67, 90.11, 97.46, 88.52),
    "de_gsd": (99.51, 90.76, 97.50, 83.88),
    "es_gsd": (99.48, 95.51, 97.62, 87.45),
    "fr_gsd": (99.06, 96.82, 97.65, 89.97),
    "it_markit": (99.57, 94.59, 88.19, 84.79),
    "ja_gsd": (98.62, 98.60, 97.76, 91.00),
    "nl_alpino": (99.60, 97.22, 94.21, 89.57),
    "pt_bosque": (99.52, 96.47, 98.15, 89.11),
    "ru_gsd": (98.87, 91.61, 95.66, 86.68),
    "zh_gsd": (96.92, 95.61, 96.72, 79.84),
    "zh_gsdsimp": (96.94, 96.34, 96.84, 79.92),
}
ADDRESS = re.compile(r"\w@[\w-]+\.\w|://[\w-]+\.\w|www\.\w+\.\w|\+?[1-9]\d{2}[ -]\d{3}[ -]\d{3}")


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    """A folder of their own, since the other tests expect English alone."""
    folder, projects = tmp_path_factory.mktemp("site"), [ROOT / "models" / n for n in LANGUAGES]
    command = [sys.executable, "-m", "pip", "install", "--no-build-isolation", "--target", folder]
    # They require the core, which is here already and must not be fetched from an index.
    command += ["--no-deps"]
    subprocess.run([*command, *projects], check=True, capture_output=True)
    return folder


@pytest.fixture(scope="module")
def installed(site):
    path = os.pathsep.join([str(site), os.environ.get("PYTHONPATH", "")])
    return {"env": os.environ | {"PYTHONPATH": path}, "cwd": site}


def addresses_in(files):
    texts = [path.read_text(encoding="utf-8") for path in files if path.suffix == ".json"]
    texts += [gzip.decompress(path.read_bytes()).decode() for path in files if path.suffix == ".gz"]
    return ADDRESS.findall("".join(texts))


def test_every_package_has_a_floor():
    assert {treebank.partition("_")[0] for treebank in FLOORS} == set(LANGUAGES) == set(PACKAGED)


@pytest.mark.parametrize("language", LANGUAGES)
def test_a_package_is_small_and_holds_no_address(site, language):
    files = [path for path in site.glob(f"headwise_{language}*/*") if path.is_file()]
    assert 1e6 < sum(path.stat().st_size for path in files) <= 7e6
    assert addresses_in(files) == []


def test_the_english_model_is_small_and_holds_no_address():
    files = list((BUNDLED / "en").iterdir())
    assert 1e6 < sum(path.stat().st_size for path in files) <= 8e6
    assert addresses_in(files) == []


@pytest.mark.parametrize(("treebank", "floors"), FLOORS.items())
def test_from_raw_text(installed, tmp_path, treebank, floors):
    language, gold, out = treebank.partition("_")[0], tmp_path / "gold.conllu", tmp_path / "out"
    packed = shared_file("treebanks", language, f"{treebank}-test.conllu.xz")
    gold.write_bytes(lzma.decompress(packed.read_bytes()))
    text = raw_text(list(headwise.read(gold)))
    result = run("parse", "-m", language, "-o", out, input=text, **installed)
    assert (result.returncode, result.stderr) == (0, "")
    assert_at_least(official_scores(gold, out), **dict(zip(METRICS, floors, strict=True)))
    command = [BIN / "udvalidate", "--lang", language, "--level", "2", out]
    result = subprocess.run(command, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr


# Chinese verbs do not inflect.
@pytest.mark.parametrize("treebank", [name for name in FLOORS if not name.startswith("zh")])
def test_verbs_have_their_lemmas(treebank):
    language = treebank.partition("_")[0]
    gold = list(headwise.read(shared_file("treebanks", language, f"{treebank}-test.conllu.xz")))
    parser = headwise.load(ready_model(language), threads=1)
    found = parser.parse_tokens([[word.form for word in sentence] for sentence in gold])
    pairs = zip(chain(*gold), chain(*found), strict=True)
    share = mean(word.lemma == own.lemma for word, own in pairs if word.upos == "VERB")
    # A Dutch lemma needs the right tree for its particle, and Spanish GSD has many non-words.
    assert share >= {"nl": 0.945, "es": 0.94}.get(language, 0.95)
