"""Parsing inside Ray Data. `ParseBatch` is public."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from headwise.batch import Batch
from headwise.formats.files import StrPath
from headwise.formats.output import writer_for
from headwise.inference.parser import load
from headwise.model.folder import DEFAULT_MODEL

__all__ = ["ParseBatch"]


class ParseBatch:
    """For `Dataset.map_batches`: adds a column, named after `format`, with each text's parse.

    A row without a text gets an empty string. `options` are those of `headwise.load`.
    """

    def __init__(
        self,
        model: StrPath = DEFAULT_MODEL,
        *,
        text_field: str = "text",
        format: str = "conllu",
        **options: Any,
    ) -> None:
        # Ray runs one copy for each core.
        self._parser = load(model, **{"threads": 1, **options})
        self._text_field, self._format, self._writer = text_field, format, writer_for(format)

    def __call__(self, batch: Mapping[str, Any]) -> dict[str, Any]:
        texts = ("" if text is None else text for text in batch[self._text_field])
        parses = [
            self._writer(Batch.of_sentences(doc.sentences)) for doc in self._parser.pipe(texts)
        ]
        return {**batch, self._format: np.array(parses, dtype=object)}
