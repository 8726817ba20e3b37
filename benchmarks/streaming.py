"""Peak memory of the commands that read trees, on EWT test and on ten times that. Linux only."""

import tempfile
from pathlib import Path

from common import HEADWISE, data_folder, measure, print_table

GOLD, SYSTEM = "treebanks/en_ewt-test.conllu", "peer-output/en_ewt-test.spacy.conllu"


def commands(gold, system, folder):
    yield "`evaluate`", ["evaluate", gold, system]
    yield "`report`", ["report", gold, system, "-o", folder / "report.html"]
    for format in ("svg", "html", "latex"):
        yield f"`show --to {format}`", ["show", gold, "--to", format, "-o", folder / "picture"]
    yield "`validate`", ["validate", gold]


def main(folder):
    rows = {}
    for repeats in (1, 10):
        gold, system = folder / "gold.conllu", folder / "system.conllu"
        for file, source in (gold, GOLD), (system, SYSTEM):
            text = (data_folder() / source).read_bytes()
            copies = (text.replace(b"sent_id = ", b"sent_id = %d-" % n) for n in range(repeats))
            file.write_bytes(b"".join(copies))
        for title, arguments in commands(gold, system, folder):
            usage = measure(HEADWISE, *arguments)
            rows.setdefault(title, [title]).append(
                f"{usage.seconds:.1f} s, {usage.megabytes:.0f} MB"
            )
    print_table(["Command", "EWT test", "Ten times that"], rows.values())


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
