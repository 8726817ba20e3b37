"""From a network's scores to probabilities that can be taken at their word."""

from dataclasses import dataclass, fields

import numpy as np
from numpy.typing import NDArray

from headwise.errors import ModelError
from headwise.inference.network import Floats
from headwise.model.folder import MANIFEST, Model

COLDEST, HOTTEST = 0.01, 100


@dataclass(frozen=True, kw_only=True)
class Calibration:
    """What scores are divided by before a softmax (Guo and others 2017). No parse depends on it."""

    head_temperature: float = 1.0
    label_temperature: float = 1.0
    # Wrong heads come in groups, so the product of the words' confidences would be too low.
    # The weakest arc's confidence caps the result.
    sentence_temperature: float = 1.0

    @classmethod
    def of(cls, model: Model) -> "Calibration":
        names = [entry.name for entry in fields(cls)]
        damaged = f"{model.name}: the calibration in {MANIFEST} is damaged"
        for name, value in model.manifest.calibration.items():
            if name not in names:
                raise ModelError(f"{damaged}: {name!r} is none of {', '.join(names)}")
            if type(value) not in (int, float) or not COLDEST <= value <= HOTTEST:
                raise ModelError(
                    f"{damaged}: {name} is {value!r}, not a number from {COLDEST} to {HOTTEST}"
                )
        return cls(**model.manifest.calibration)


UNCALIBRATED = Calibration()


class Softmax:
    """Along rows that each have 0 as their highest score. Most callers need one cell of a row."""

    def __init__(self, scores: Floats, temperature: float) -> None:
        self._scores, self._scale = scores, np.float32(1 / temperature)
        weights = scores * self._scale
        # On short rows, einsum adds several times as fast as `sum`.
        self._log_totals: Floats = np.log(np.einsum("rc->r", np.exp(weights, out=weights)))

    def log(self, rows: NDArray[np.int64], columns: NDArray[np.int64]) -> Floats:
        logs: Floats = self._scores[rows, columns] * self._scale - self._log_totals[rows]
        return logs

    def of_best(self) -> Floats:
        return np.exp(-self._log_totals)

    def whole(self) -> Floats:
        return np.exp(self._scores * self._scale - self._log_totals[:, None])
