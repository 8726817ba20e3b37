"""A real `headwise serve` process on loopback, and a plain client for it."""

import json
import re
import subprocess
from contextlib import contextmanager
from http.client import HTTPConnection
from typing import NamedTuple
from urllib.parse import urlencode

from helpers import HEADWISE

HOSTILE = [
    *("<script>window.hit=1</script>", "<img/src/onerror=window.hit=1>", "&amp;", "&", "]]>"),
    *(r"\input{x}", "%", "%41", "[bold]", '"'),
]


class Answer(NamedTuple):
    status: int
    headers: object
    text: str

    @property
    def json(self):
        assert self.status == 200, self.text
        return json.loads(self.text)


class Server(NamedTuple):
    port: int
    process: subprocess.Popen

    @property
    def url(self):
        return f"http://127.0.0.1:{self.port}"

    def connect(self):
        return HTTPConnection("127.0.0.1", self.port, timeout=120)

    def ask(self, path, body=None, headers=None):
        connection = self.connect()
        connection.request("GET" if body is None else "POST", path, body, headers or {})
        return answer_of(connection)

    def post_json(self, path, content):
        return self.ask(path, json.dumps(content), {"Content-Type": "application/json"})

    def post_form(self, **parameters):
        return self.ask("/process", urlencode(parameters))

    def result(self, **parameters):
        return self.post_form(**parameters).json["result"]


def answer_of(connection):
    response = connection.getresponse()
    answer = Answer(response.status, response.headers, response.read().decode())
    connection.close()
    return answer


@contextmanager
def serving(*arguments):
    """Also checks that the server logs nothing, such as a traceback, after its first line."""
    command = [*HEADWISE, "serve", "--port=0", "--threads=1", *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            line = process.stderr.readline()
            match = re.fullmatch(r"Serving .* at http://127\.0\.0\.1:(\d+)\n", line)
            assert match, line
            yield Server(int(match[1]), process)
        finally:
            process.kill()
        log = process.stderr.read()
        assert not log, log
