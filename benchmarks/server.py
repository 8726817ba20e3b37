"""Many clients at once against `headwise serve` on loopback, with every answer checked.

Each request is a paragraph, sent in turn to /process and to /parse. No paragraph comes twice
until --words are used up. The answers are compared afterwards with the library's own parse.
Other arguments go to the server, as in `--queue 8`. Linux only.
"""

import argparse
import itertools
import json
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from http.client import HTTPConnection, HTTPException
from pathlib import Path
from typing import NamedTuple
from urllib.parse import urlencode

import numpy as np
from common import HEADWISE, fresh_paragraphs, print_table

import headwise

PERIODS = 6
PAUSE_AFTER_REFUSAL = 0.05
COLUMNS = ("form", "start", "end", "head", "deprel", "upos")


class Exchange(NamedTuple):
    route: str
    text: str
    status: int | str
    answer: bytes
    ended: float
    seconds: float


def client(port, requests, deadline):
    connection, exchanges = HTTPConnection("127.0.0.1", port, timeout=60), []
    while (started := time.perf_counter()) < deadline:
        route, text = next(requests)
        if route == "/parse":
            body, headers = json.dumps({"text": text}), {"Content-Type": "application/json"}
        else:
            steps = {"tokenizer": "normalized_spaces", "tagger": "", "parser": ""}
            body, headers = urlencode(steps | {"data": text}), {}
        try:
            connection.request("POST", route, body, headers)
            response = connection.getresponse()
            status, answer = response.status, response.read()
        except (OSError, HTTPException) as error:
            status, answer = type(error).__name__, b""
            connection.close()
        ended = time.perf_counter()
        exchanges.append(Exchange(route, text, status, answer, ended, ended - started))
        if status != 200:
            time.sleep(PAUSE_AFTER_REFUSAL)
    return exchanges


def megabytes(process):
    status = Path(f"/proc/{process.pid}/status").read_text()
    return int(re.search(r"VmRSS:\s+(\d+)", status)[1]) * 1024 / 1e6


def load_server(arguments, server_arguments, requests):
    """The exchanges, the time at which they began, and the memory then and after each period."""
    command = [HEADWISE, "serve", "--port=0", f"--model={arguments.model}", *server_arguments]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as server:
        try:
            if not (line := server.stderr.readline()).startswith("Serving"):
                sys.exit(line + server.stderr.read())
            port = int(line.rpartition(":")[2])
            client(port, requests, time.perf_counter() + 0.1)
            memory, started = [megabytes(server)], time.perf_counter()
            with ThreadPoolExecutor(arguments.clients) as pool:
                clients = [
                    pool.submit(client, port, requests, started + arguments.seconds)
                    for _ in range(arguments.clients)
                ]
                for _ in range(PERIODS):
                    time.sleep(arguments.seconds / PERIODS)
                    memory.append(megabytes(server))
        finally:
            server.kill()
        sys.stderr.write(server.stderr.read())
    return [exchange for done in clients for exchange in done.result()], started, memory


def check(exchange, parser):
    """How many words the text has, and whether the answer is the library's."""
    document, answer = parser.parse(exchange.text), json.loads(exchange.answer)
    words = [word for sentence in document.sentences for word in sentence.words]
    if exchange.route == "/process":
        return len(words), answer["result"].removeprefix("# newdoc\n") == headwise.dumps(document)
    given = [[word[name] for name in COLUMNS] for s in answer["sentences"] for word in s["words"]]
    return len(words), given == [[getattr(word, name) for name in COLUMNS] for word in words]


def row(name, exchanges, words, seconds, memory):
    served = [exchange for exchange in exchanges if exchange.status == 200]
    latencies = np.percentile([exchange.seconds for exchange in served] or np.nan, [50, 95, 99])
    return [
        name,
        f"{len(served) / seconds:,.0f}",
        f"{sum(words[exchange] for exchange in served) / seconds:,.0f}",
        *(f"{1000 * latency:,.0f}" for latency in latencies),
        f"{sum(exchange.status == 503 for exchange in exchanges):,}",
        f"{memory:.0f}",
    ]


def main():
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--clients", type=int, default=32)
    options.add_argument("--seconds", type=float, default=60)
    options.add_argument("--words", type=int, default=1_500_000)
    options.add_argument("--model", default="en")
    arguments, server_arguments = options.parse_known_args()
    routes = itertools.cycle(["/process", "/parse"])
    requests = itertools.cycle(list(zip(routes, fresh_paragraphs(arguments.words), strict=False)))
    exchanges, started, memory = load_server(arguments, server_arguments, requests)

    parser = headwise.load(arguments.model, threads=1)
    checked = [(e, *check(e, parser)) for e in exchanges if e.status == 200]
    words = {exchange: count for exchange, count, _ in checked}
    wrong = sum(not right for _, _, right in checked)
    errors = [exchange.status for exchange in exchanges if exchange.status not in (200, 503)]

    period, rows = arguments.seconds / PERIODS, []
    for index in range(PERIODS):
        within = [e for e in exchanges if (e.ended - started) // period == index]
        name = f"{index * period:g} to {(index + 1) * period:g} s"
        rows.append(row(name, within, words, period, memory[index + 1]))
    elapsed = max(exchange.ended for exchange in exchanges) - started
    rows.append(row("All", exchanges, words, elapsed, max(memory)))
    latencies = ["Median ms", "95% ms", "99% ms"]
    print_table(["Period", "Requests/s", "Words/s", *latencies, "503s", "Memory MB"], rows)
    print(
        f"{arguments.clients} clients; {memory[0]:.0f} MB before them. {len(checked):,} answers "
        f"to {len({exchange.text for exchange in words}):,} different paragraphs: {wrong} wrong. "
        f"Errors other than 503: {len(errors)}",
        *set(errors),
    )
    sys.exit(bool(wrong or errors or not checked))


if __name__ == "__main__":
    main()
