"""A log-linear choice among a few options, one of which is to do nothing."""

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import torch

STEPS = 60
# Smaller weights are not worth storing.
SLIGHT = 0.02
# A weight that outweighs all fitted ones.
SURE = 50.0


class Choice(NamedTuple):
    # The features of each option but that of doing nothing, which scores 0.
    options: list[list[str]]
    # The right options. If there is none, doing nothing is right.
    right: list[int]
    weight: float = 1


def fit(choices: Sequence[Choice], penalty: float, prior: Mapping[str, float]) -> dict[str, float]:
    """Fit a weight for each feature, with a penalty on its distance from that in `prior`."""
    ids = {feature: id for id, feature in enumerate(prior)}
    width = 1 + max((len(choice.options) for choice in choices), default=0)
    features, cells, allowed, right = (list[int]() for _ in range(4))
    for row, choice in enumerate(choices):
        first = row * width
        allowed += range(first, first + 1 + len(choice.options))
        right += [first + 1 + option for option in choice.right] or [first]
        for cell, option in enumerate(choice.options, first + 1):
            features += [ids.setdefault(feature, len(ids)) for feature in option]
            cells += [cell] * len(option)
    if not features:
        return dict(prior)
    start = torch.zeros(len(ids), dtype=torch.float64)
    start[: len(prior)] = torch.tensor(list(prior.values()))
    weights = start.clone().requires_grad_()
    feature_ids, cell_ids = torch.tensor(features), torch.tensor(cells)
    counts = torch.tensor([choice.weight for choice in choices])
    masks = torch.full((2, len(choices) * width), -torch.inf)
    masks[0, allowed] = masks[1, right] = 0
    optimizer = torch.optim.LBFGS(
        [weights], max_iter=STEPS, history_size=10, line_search_fn="strong_wolfe"
    )

    def loss() -> torch.Tensor:
        optimizer.zero_grad()
        scores = start.new_zeros(masks.shape[1])
        scores = scores.index_add(0, cell_ids, weights.index_select(0, feature_ids))
        of_all, of_right = (scores + masks).view(2, -1, width).logsumexp(2)
        total: torch.Tensor = (counts * (of_all - of_right)).sum()
        total = total + penalty * (weights - start).square().sum()
        total.backward()
        return total

    optimizer.step(loss)
    found = zip(ids, weights.tolist(), strict=True)
    return {feature: round(weight, 2) for feature, weight in found if abs(weight) >= SLIGHT}
