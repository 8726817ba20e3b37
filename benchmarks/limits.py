"""The largest inputs through `headwise parse`, with 2 GB of address space. Linux only."""

import gzip
import json
import tempfile
from pathlib import Path

from common import HEADWISE, fresh_paragraphs, measure, print_table

CAPPED = ["prlimit", f"--as={2 * 10**9}"]
# Prints the last message or the number of output lines, since a refusal is a result too.
REPORTING = ["sh", "-c", '"$@" -o "$0" 2>&1 | tail -1 | cut -d: -f3- | grep . || wc -l < "$0"']
MEGABYTE = 10**6
ROW = "1\tGo\t_\t_\t_\t_\t_\t_\t_\t_\n"


def cases():
    """A title, a file name, a text, how often the file repeats it, and options."""
    prose = " ".join(fresh_paragraphs(100_000))
    longest = " ".join(prose.split()[:2000])
    for decoder in ("edmonds", "eisner"):
        options = ["--from=tokens", f"--decoder={decoder}"]
        yield f"2,000 words, `{decoder}`", "a.txt", longest, 1, options
    yield "Text without a sentence end", "a.txt", "item , ", 20_000, []
    padded = prose[:2000].ljust(MEGABYTE // 10)
    yield "A 100 MB line of text, 2% of it words", "a.txt", padded, 1000, []
    yield "A 100 MB line, as tokens", "a.txt", "a " * (MEGABYTE // 2), 100, ["--from=tokens"]
    yield "A 100 MB line, as CoNLL-U", "a.conllu", "a" * MEGABYTE, 100, []
    yield "A JSON record of 100,000 words", "a.jsonl", json.dumps({"text": prose}), 1, []
    yield "gzip of 3 GB of text, nearly all spaces", "a.txt.gz", "Go.".ljust(MEGABYTE), 3000, []
    yield "gzip of 3 GB of comments", "a.conllu.gz", "# a\n" * (MEGABYTE // 4), 3000, []
    huge = f"# {'a' * MEGABYTE}\n{ROW}\n"
    yield "gzip of 3 GB of huge sentences", "a.conllu.gz", huge, 3000, ["--to=conllx"]


def main(folder):
    rows = []
    for title, name, text, repeats, options in cases():
        content = gzip.compress(text.encode()) if name.endswith(".gz") else text.encode()
        (folder / name).write_bytes(content * repeats)
        command = [*CAPPED, HEADWISE, "parse", folder / name, *options]
        usage = measure(*REPORTING, folder / "output", *command)
        result = f"{usage.output} lines" if usage.output.isdigit() else usage.output.strip()
        rows.append([title, f"{usage.seconds:.1f} s", f"{usage.megabytes:.0f} MB", result])
        (folder / "output").unlink(missing_ok=True)
    print_table(["Input", "Time", "Largest process", "Result"], rows)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as name:
        main(Path(name))
