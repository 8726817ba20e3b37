"""`evaluate` and `report`."""

import json
from dataclasses import asdict
from typing import Annotated

from typer import Option

from headwise.cli import options
from headwise.evaluation import scores

METRIC_NAMES = {"ufeats": "UFeats", "uem": "Exact (U)", "lem": "Exact (L)"}


def evaluate(
    gold: str,
    system: str,
    convention: options.Convention = "conll18",
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    encoding: options.Encoding = None,
) -> None:
    """Score a parser's output against gold trees."""
    result = asdict(scores.evaluate(gold, system, convention=convention, encoding=encoding))
    if as_json:
        print(json.dumps(result))
        return
    for name, value in result.items():
        title = METRIC_NAMES.get(name) or (name.upper() if len(name) <= 4 else name.capitalize())
        print(f"{title:<11}{value:6.2f}")
