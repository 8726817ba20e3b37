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
# If the child forks, its family's memory is sampled too, with shared pages counted once.
_LAUNCHER = r"""
import re, resource, subprocess, sys, threading, time
started, peaks = time.perf_counter(), []
child = subprocess.Popen(sys.argv[1:])
def sample():
    while True:
        time.sleep(1)
        try:
            forks = open(f"/proc/{child.pid}/task/{child.pid}/children").read().split()
            maps = "".join(open(f"/proc/{pid}/smaps_rollup").read() for pid in [child.pid, *forks])
        except OSError:
            continue
        peaks.append(sum(map(int, re.findall(r"\nPss: +(\d+)", maps))))
threading.Thread(target=sample, daemon=True).start()
status, seconds = child.wait(), time.perf_counter() - started
print(seconds, max([*peaks, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss]))
sys.exit(status)
"""


def measure(*command, environment=None):
    """Run a process to its end, for its wall time, its peak memory and its output. Linux only."""
    result = subprocess.run(
        [sys.executable, "-S", "-c", _LAUNCHER, *map(str, command)],
        env=os.environ | (environment or {}),
        stdout=subprocess.PIPE,
        encoding="utf-8",
        check=True,
    )
    output, _, usage = result.stdout.rstrip("\n").rpartition("\n")
    seconds, kibibytes = map(float, usage.split())
    return Usage(seconds, kibibytes * 1024 / 1e6, output)


def timed(function, *arguments):
    started = time.perf_counter()
    result = function(*arguments)
    return time.perf_counter() - started, result


def print_table(header, rows):
    for row in (header, ["---", *["--:"] * (len(header) - 1)], *rows):
        print("| " + " | ".join(row) + " |")
    print(flush=True)
