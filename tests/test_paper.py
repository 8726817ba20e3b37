"""experiments/paper.py, in a copy of the project whose Czech treebank is the toy one."""

import os
import shutil
import subprocess
import sys

from helpers import ROOT

import headwise


def test_the_tables_are_written_from_the_finished_models(toy, fast_model, paper_model, tmp_path):
    for folder in ("experiments", "docs"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    for recipe, model in [("fast", fast_model), ("paper", paper_model)]:
        shutil.copytree(model, tmp_path / "models" / f"cs_cltt-{recipe}")
    for split in ("dev", "test"):
        gold = list(headwise.read(toy / f"{split}.conllu"))
        headwise.write(gold, tmp_path / "treebanks" / f"cs_cltt-{split}.conllu")
    headwise.write(gold, tmp_path / "peer-output" / "cs_cltt-test.udpipe1.conllu")

    def page_after(*arguments):
        folders = dict.fromkeys(["HEADWISE_DATA", "HEADWISE_CACHE"], str(tmp_path))
        command = [sys.executable, tmp_path / "experiments" / "paper.py", *arguments]
        subprocess.run(command, env=os.environ | folders, check=True)
        return (tmp_path / "docs" / "paper.md").read_text(encoding="utf-8")

    page = page_after("cs_cltt")
    output = headwise.load(paper_model, threads=1, decoder="edmonds").annotate(gold)
    scores = headwise.evaluate(gold, output, convention="conllx")
    assert f"| 89.68 / 81.72 | {scores.uas:.2f} | {scores.las:.2f} | {scores.uem:.2f} |" in page
    assert "| Czech | UDPipe 1 | 100.00 / 100.00 / 100.00 |" in page
    assert "| A lead in LAS with p < 0.05 |  |  | **No** |  |" in page
    assert "headwise fast" in (tmp_path / "docs" / "images" / "lengths.svg").read_text("utf-8")

    def files():
        return {file: file.stat().st_mtime_ns for file in tmp_path.glob("[mp]*/*")}

    before = files()
    assert page_after("--no-training") == page
    assert files() == before
