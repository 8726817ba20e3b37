"""What a second core gains, against what the machine can give. Rounds alternate the settings."""

import tempfile
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from statistics import median

from common import HEADWISE, measure, print_table, timed, write_text

import headwise

ROUNDS, WORDS = 3, 300_000


def main(folder):
    text = write_text(folder / "text", WORDS)

    def command(threads, output="output"):
        return measure(HEADWISE, "parse", text, "-o", folder / output, "--threads", threads).seconds

    def two_commands():
        with ThreadPoolExecutor(2) as pool:
            return sum(pool.map(command, [1, 1], "ab")) / 4

    def library():
        documents = headwise.load(threads=2).pipe(text.read_text(encoding="utf-8").split("\n\n"))
        return timed(headwise.write, documents, folder / "output")[0]

    settings = {
        "headwise parse --threads 2": lambda: command(2),
        "Parser.pipe with threads=2, already loaded": library,
        "Two separate commands with --threads 1": two_commands,
    }
    gains = {name: [] for name in settings}
    for _ in range(ROUNDS):
        one = command(1)
        for name, seconds in settings.items():
            gains[name].append(one / seconds())
    print_table(
        ["Setting", "× headwise parse --threads 1 (range)"],
        [[name, f"{median(g):.2f} ({min(g):.2f}–{max(g):.2f})"] for name, g in gains.items()],
    )


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
