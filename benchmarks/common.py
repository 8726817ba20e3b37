"""What the benchmarks share: text that does not repeat, and measured processes."""

import lzma
import os
import random
import subprocess
import sys
import time
from functools import cache
from pathlib import Path
from typing import NamedTuple

CACHE = Path(os.environ.get("HEADWISE_CACHE", Path.home() / ".cache" / "headwise"))
HEADWISE = Path(sys.executable).with_name("headwise")
ONE_THREAD = dict.fromkeys(["OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "BLIS_NUM_THREADS"], "1")


def data_folder():
    if "HEADWISE_DATA" not in os.environ:
        sys.exit("set HEADWISE_DATA to the folder with treebanks/ and raw-text/")
    return Path(os.environ["HEADWISE_DATA"])


@cache
def _shuffled_paragraphs():
    paragraphs = {}
    for path in sorted((data_folder() / "raw-text").glob("*.txt.xz")):
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            paragraphs.update(dict.fromkeys(filter(None, map(str.strip, lines))))
    return iter(random.Random(1).sample(list(paragraphs), len(paragraphs)))


def fresh_paragraphs(words):
    """Paragraphs of every genre that no earlier call gave, with this many words between spaces."""
    paragraphs = []
    while words > 0:
        paragraphs.append(next(_shuffled_paragraphs()))
        words -= len(paragraphs[-1].split())
    return paragraphs


def write_text(path, words):
    path.write_text("\n\n".join(fresh_paragraphs(words)), encoding="utf-8")
    return path


class Usage(NamedTuple):
    seconds: float
    megabytes: float
    output: str


# A child's peak memory starts from its parent's, so a small process stands between us and it.
_LAUNCHER = """
import resource, subprocess, sys, time
started = time.perf_counter()
subprocess.run(sys.argv[1:], check=True)
print(time.perf_counter() - started, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)
"""


def measure(*command, environment=None):
    """Run a process to its end, for its wall time, its peak resident memory and its output."""
    result = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)],
        env=os.environ | (environment or {}),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    output, _, usage = result.stdout.rstrip("\n").rpartition("\n")
    seconds, peak = map(float, usage.split())
    return Usage(seconds, peak * (1 if sys.platform == "darwin" else 1024) / 1e6, output)


def timed(function, *arguments):
    started = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - started, result


def print_table(header, rows):
    for row in (header, ["---", *["--:"] * (len(header) - 1)], *rows):
        print("| " + " | ".join(row) + " |")
    print(flush=True)
