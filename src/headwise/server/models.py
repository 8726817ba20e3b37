"""The models named at start, which are the only ones that a request can choose."""

import os
import re
from collections.abc import Iterable
from dataclasses import replace
from pathlib import Path

from headwise.errors import InputError, UsageError
from headwise.inference.engine import Engine, EngineSettings
from headwise.model.folder import read_model

_NAMED = re.compile(r"([\w.-]+)=(.+)")


class Models:
    """Loaded from arguments of the form MODEL or ID=MODEL. The first is the default."""

    def __init__(self, arguments: Iterable[str], settings: EngineSettings) -> None:
        self.engines: dict[str, Engine] = {}
        for argument in arguments:
            named = _NAMED.fullmatch(argument)
            # Not `resolve`: a link's own name is the one that was meant.
            last_part = Path(os.path.abspath(argument)).name  # noqa: PTH100
            id, source = named.groups() if named else (last_part, argument)
            if id in self.engines:
                raise UsageError(f"two models are called {id}; rename one with -m ID={source}")
            # Messages quote the name, and clients have no business with the server's paths.
            self.engines[id] = Engine(replace(read_model(source), name=id), settings)
        self.default = next(iter(self.engines))

    def find(self, id: str | None) -> Engine:
        """As in UDPipe, `czech` also finds `czech-pdt`."""
        if engine := self.engines.get(id or self.default):
            return engine
        for name, engine in self.engines.items():
            if name.startswith(f"{id}-"):
                return engine
        raise InputError(f"no model is called {id!r}; choose from {', '.join(self.engines)}")


def steps_of(engine: Engine) -> list[str]:
    reads_tags = engine.vocabulary.input_column
    return ["parser"] if reads_tags else ["tokenizer", "tagger", "parser"]
