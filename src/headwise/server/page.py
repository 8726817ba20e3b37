"""What the web page asks for. These routes change with the page, so they are not documented."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np
from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from headwise.document import UNSET, Sentence
from headwise.errors import InputError
from headwise.formats.output import dumps
from headwise.formats.record import Schema
from headwise.inference.engine import Engine
from headwise.inference.parser import Parser
from headwise.inference.wanted import Wanted
from headwise.render.drawing import draw
from headwise.server.api import check_text, parse_text
from headwise.server.assets import asset
from headwise.server.limits import Workers
from headwise.server.models import Models
from headwise.server.udpipe_formats import read_input

LIKELIEST_HEADS = 5
# A browser holds every tree, and a person does not read more.
PAGE_CHARACTERS = 100_000


@dataclass
class Text(Schema):
    model: str
    text: str
    lines: bool


@dataclass
class Choices(Schema):
    model: str
    conllu: str
    # For the id of a word, the head that was chosen for it.
    heads: dict[int, int]


@dataclass
class Trees(Schema):
    conllu: str


def routes(models: Models, workers: Workers) -> APIRouter:
    router = APIRouter(include_in_schema=False)
    router.get("/static/{name}")(asset)

    @router.get("/")
    async def index() -> Response:
        return await asset("index.html")

    @router.get("/docs")
    async def docs() -> Response:
        return await asset("docs.html")

    @router.post("/page/trees")
    async def trees(request: Request, asked: Text) -> Response:
        engine = models.find(asked.model)
        return await workers.answer(request, lambda: JSONResponse(trees_of(engine, asked)))

    @router.post("/page/choose")
    async def choose(request: Request, asked: Choices) -> Response:
        engine = models.find(asked.model)
        return await workers.answer(request, lambda: JSONResponse(tree_around(engine, asked)))

    @router.post("/page/picture")
    async def picture(request: Request, asked: Trees) -> Response:
        return await workers.answer(request, lambda: JSONResponse({"svg": picture_of(asked)}))

    return router


def trees_of(engine: Engine, asked: Text) -> list[dict[str, object]]:
    if len(asked.text) > PAGE_CHARACTERS:
        raise InputError(
            f"the page takes {PAGE_CHARACTERS:,} characters, and this text has "
            f"{len(asked.text):,}; use headwise parse or the API"
        )
    batches = parse_text(engine, asked.text, Wanted(probabilities=True), lines=asked.lines)
    return [_tree(sentence) for batch in batches for sentence in batch.sentences()]


def tree_around(engine: Engine, asked: Choices) -> dict[str, object]:
    match list(_read(asked.conllu)):
        case [sentence]:
            for word in sentence.words:
                word.head, word.deprel = asked.heads.get(word.id), UNSET
            [parsed] = Parser(engine).annotate(
                [sentence], keep_tags=True, keep_arcs=True, probabilities=True
            )
            return _tree(parsed)
    raise InputError("conllu must hold one sentence")


def picture_of(asked: Trees) -> str:
    return draw(_read(asked.conllu)).svg


def _read(conllu: str) -> Iterator[Sentence]:
    check_text(conllu)
    return read_input(conllu, "conllu")


def _tree(sentence: Sentence) -> dict[str, object]:
    assert sentence.head_probabilities is not None
    rows = sentence.head_probabilities[1:]
    likeliest = np.argsort(-rows, axis=1)[:, :LIKELIEST_HEADS].tolist()
    words = [
        {
            "id": word.id,
            "form": word.form,
            "lemma": word.lemma,
            "upos": word.upos,
            "xpos": word.xpos,
            "feats": word.feats,
            "head": word.head,
            "deprel": word.deprel,
            "confidence": word.confidence,
            "labelConfidence": word.label_confidence,
            "candidates": [[head, float(row[head])] for head in heads if row[head] > 0],
        }
        for word, row, heads in zip(sentence.words, rows, likeliest, strict=True)
    ]
    return {
        "text": sentence.text,
        "confidence": sentence.confidence,
        "conllu": dumps(sentence),
        "words": words,
    }
