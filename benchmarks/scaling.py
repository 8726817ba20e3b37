"""The `headwise parse` command as files and sentences grow. Times include its start."""

import tempfile
from pathlib import Path
from statistics import median

from common import HEADWISE, fresh_paragraphs, measure, print_table, write_text

import headwise

# Words between spaces for each word that the parser finds.
SPACED = 0.855


def main(folder):
    def parse(path, *options, rounds=1):
        output = folder / "output.conllu"
        usages = [measure(HEADWISE, "parse", path, "-o", output, *options) for _ in range(rounds)]
        words = sum(len(sentence.words) for sentence in headwise.read(output))
        seconds = median(usage.seconds for usage in usages)
        memory = max(usage.megabytes for usage in usages)
        return [f"{words:,}", f"{seconds:.2f} s", f"{words / seconds:,.0f}", f"{memory:.0f} MB"]

    (folder / "one").write_text("Kids love candy.")
    small = write_text(folder / "small", 100_000 * SPACED)
    large = write_text(folder / "large", 1_000_000 * SPACED)
    rows = [["One sentence", *parse(folder / "one", rounds=7)]]
    for threads in (1, 2):
        for name, path in [("Small", small), ("Large", large)]:
            rows.append(
                [
                    f"{name} file, --threads {threads}",
                    *parse(path, "--threads", threads, rounds=3 if path == small else 1),
                ]
            )
    words = " ".join(fresh_paragraphs(2000)).split()[:2000]
    (folder / "long").write_text(" ".join(words), encoding="utf-8")
    for decoder in ("edmonds", "eisner"):
        options = ("--from", "tokens", "--decoder", decoder)
        rows.append([f"Longest sentence, {decoder}", *parse(folder / "long", *options)])
    print_table(["Input", "Words", "Time", "Words/s", "Peak memory"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
