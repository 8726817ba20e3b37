"""A dependency parser in which each word picks its head. Only the names here are public."""

from headwise.decoding import decode, marginals
from headwise.document import Document, Sentence, Token, Word
from headwise.errors import HeadwiseError
from headwise.evaluation.scores import Scores, evaluate
from headwise.formats import read
from headwise.inference.parser import Parser, load
from headwise.render.output import draw, dumps, write
from headwise.training.job import train

__all__ = [
    "Document",
    "HeadwiseError",
    "Parser",
    "Scores",
    "Sentence",
    "Token",
    "Word",
    "decode",
    "draw",
    "dumps",
    "evaluate",
    "load",
    "marginals",
    "read",
    "train",
    "write",
]
