"""Every way in and out, on one sentence and on a large text, with one thread.

    ways.py [--words N] [--rounds N] [NAME...]

Each way runs in a new process, so the time for one sentence is a cold start. The last column
compares the further time for the large text with that of plain `headwise parse`. The ways take
turns, and each has its best round, since a busy host only ever adds time. With names, only the ways
whose title has one of them are timed. writers.py tells small differences apart better.
"""

import argparse
import html
import json
import subprocess
import sys
import tempfile
from collections import defaultdict, deque
from http.client import HTTPConnection
from itertools import islice
from pathlib import Path

from common import HEADWISE, ONE_THREAD, fresh_paragraphs, measure, print_table

import headwise

PLAIN = "`parse`"
PATTERN = "pattern { V -[obj]-> O }"
WRITERS = ("conllup", "conllx", "jsonl", "csv", "tsv", "parquet", "tree", "vertical")
PARAGRAPHS_A_REQUEST = 100


def write_inputs(folder, paragraphs):
    """Save the text in each format that `parse` reads. Return their files, and its words."""
    import docx
    import pandas
    import pysubs2

    folder.mkdir()
    headwise.write(
        (s for document in headwise.load().pipe(paragraphs) for s in document), folder / "in.conllu"
    )
    sentences = [(s.text, [word.form for word in s]) for s in headwise.read(folder / "in.conllu")]
    marked = "".join(f"<p>{html.escape(paragraph)}</p>\n" for paragraph in paragraphs)
    tei = '<TEI xmlns="http://www.tei-c.org/ns/1.0"><text><body>{}</body></text></TEI>'
    texts = {
        "text": "\n\n".join(paragraphs),
        "lines": "\n".join(text for text, _ in sentences),
        "markdown": "\n\n".join(paragraphs),
        "html": marked,
        "tei": tei.format(marked),
        "tokens": "\n".join(" ".join(forms) for _, forms in sentences),
        "vertical": "\n\n".join("\n".join(map(html.escape, forms)) for _, forms in sentences),
    }
    for format, text in texts.items():
        (folder / f"in.{format}").write_text(text + "\n", encoding="utf-8")
    table = pandas.DataFrame({"text": paragraphs})
    table.to_csv(folder / "in.csv", index=False)
    table.to_csv(folder / "in.tsv", sep="\t", index=False)
    table.to_json(folder / "in.jsonl", orient="records", lines=True)
    table.to_parquet(folder / "in.parquet")
    document, subtitles = docx.Document(), pysubs2.SSAFile()
    # Adding a paragraph at the end searches the whole document, and one before another does not.
    last = document.add_paragraph()
    for paragraph in paragraphs:
        last.insert_paragraph_before(paragraph)
    document.save(folder / "in.docx")
    for at, (text, _) in enumerate(sentences):
        subtitles.append(pysubs2.SSAEvent(start=1000 * at, end=1000 * at + 900, text=text))
    for format in ("srt", "vtt"):
        subtitles.save(folder / f"in.{format}")
    files = {path.suffix[1:]: path for path in sorted(folder.glob("in.*"))}
    return files, sum(len(forms) for _, forms in sentences)


def ways(files):
    text, trees = files["text"], files["conllu"]
    options = ["--threads=1", "-o", text.with_name("out")]
    parse = [HEADWISE, "parse", *options, "--from"]
    yield PLAIN, [*parse, "text", text]
    for format, path in files.items():
        if format != "text":
            yield f"`--from {format}`", [*parse, format, path]
    for flags in (
        *(f"--to {format}" for format in WRITERS),
        "--enhanced",
        "--confidence",
        "-m auto",
    ):
        yield f"`{flags}`", [*parse, "text", text, *flags.split()]
    yield "`search` in text", [HEADWISE, "search", PATTERN, "--from", "text", text, *options]
    for command in (["search", PATTERN], ["clauses"], ["stats"]):
        yield f"`{command[0]}` in CoNLL-U", [HEADWISE, *command, trees, *options]
    for front in FRONTS:
        yield front, [sys.executable, __file__, "--run", front, text]


def library(paragraphs):
    deque(headwise.load(threads=1).pipe(paragraphs), 0)


def spacy_pipeline(paragraphs):
    from headwise.integrations.spacy import load

    deque(load("en", threads=1).pipe(paragraphs), 0)


def server(paragraphs):
    command = [HEADWISE, "serve", "--port=0", "--threads=1"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            connection = HTTPConnection("127.0.0.1", int(process.stderr.readline().split(":")[-1]))
            remaining = iter(paragraphs)
            while texts := list(islice(remaining, PARAGRAPHS_A_REQUEST)):
                body, headers = json.dumps({"texts": texts}), {"Content-Type": "application/json"}
                connection.request("POST", "/parse", body, headers)
                response = connection.getresponse()
                assert response.status == 200, response.read()
                response.read()
        finally:
            process.terminate()


FRONTS = {"`Parser.pipe`": library, "spaCy's pipeline": spacy_pipeline, "The server": server}


def main(folder, words, rounds, names):
    small, _ = write_inputs(folder / "small", ["The mayor opened a new bridge on Friday."])
    # A text has about 1.18 of our words for each one between spaces.
    large, count = write_inputs(folder / "large", fresh_paragraphs(round(words / 1.18)))
    starts, usages = defaultdict(list), defaultdict(list)
    for _ in range(rounds):
        for (title, short), (_, long) in zip(ways(small), ways(large), strict=True):
            if title == PLAIN or not names or any(name in title for name in names):
                starts[title].append(measure(*short, environment=ONE_THREAD).seconds)
                usages[title].append(measure(*long, environment=ONE_THREAD))
                print(title, f"{usages[title][-1].seconds:.1f} s", file=sys.stderr)
    rows, plain = [], min(usages[PLAIN]).seconds - min(starts[PLAIN])
    for title in usages:
        start, usage = min(starts[title]), min(usages[title])
        cells = f"{start:.2f} s", f"{usage.seconds:.1f} s", f"{usage.megabytes:.0f} MB"
        rows.append([title, *cells, f"{(usage.seconds - start) / plain:.2f}"])
    print_table(["Way", "One sentence", f"{count:,} words", "Memory", "× `parse`"], rows)


if __name__ == "__main__":
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("names", nargs="*")
    arguments.add_argument("--words", type=int, default=1_000_000)
    arguments.add_argument("--rounds", type=int, default=3)
    arguments.add_argument("--run", nargs=2, help=argparse.SUPPRESS)
    given = arguments.parse_args()
    if given.run:
        FRONTS[given.run[0]](Path(given.run[1]).read_text(encoding="utf-8").split("\n\n"))
    else:
        with tempfile.TemporaryDirectory() as name:
            main(Path(name), given.words, given.rounds, given.names)
