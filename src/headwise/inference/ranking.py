"""The K best trees of a sentence: found as changes to the best, and written as K sentences."""

import math
import re
from collections.abc import Sequence

import numpy as np

from headwise.batch import Arc, Batch, Tree
from headwise.decoding import runners_up
from headwise.document import UNSET, comment_key, comment_value
from headwise.inference.calibration import Calibration, HeadChances, Softmax
from headwise.inference.enhancing import enhance
from headwise.inference.selection import HeadSelector, ScoredTrees, matrix_of

_OPENS = re.compile(r"new(doc|par)\b|global\.")
# A row of some ScoredTrees, and another head for it.
_Change = tuple[int, int]


def best_trees(
    selector: HeadSelector,
    calibration: Calibration,
    trees: ScoredTrees,
    count: int,
    kept_labels: Sequence[str],
) -> list[list[Tree]]:
    """For each sentence. An arc that several trees have is labelled once."""
    of_heads = HeadChances(trees.head_scores, trees.heads, calibration)
    found: list[list[tuple[float, list[_Change]]]] = []
    for span, decoder in zip(trees.spans(), trees.decoders, strict=True):
        rows, best = np.arange(span.start, span.stop), trees.heads[span]
        others = runners_up(matrix_of(trees.head_scores, span), best.tolist(), count - 1, decoder)
        each = np.array([best, *others])
        logs = of_heads.log(rows, each).ravel()
        scores = calibration.of_trees(logs, np.arange(0, len(logs), len(rows)))
        # Calibration must not make a later tree look better.
        scores = np.minimum.accumulate(scores)
        changes = [list(zip(rows[h != best], h[h != best], strict=True)) for h in each]
        found.append(list(zip(scores.tolist(), changes, strict=True)))
    distinct = list(dict.fromkeys(c for own in found for _, changes in own for c in changes))
    arcs = _arcs(selector, calibration, of_heads, trees, distinct, kept_labels) if distinct else {}
    return [[Tree(score, [arcs[c] for c in changes]) for score, changes in own] for own in found]


def _arcs(
    selector: HeadSelector,
    calibration: Calibration,
    of_heads: HeadChances,
    trees: ScoredTrees,
    changes: list[_Change],
    kept_labels: Sequence[str],
) -> dict[_Change, Arc]:
    rows, heads = np.array(changes).T
    positions = trees.layout.positions
    scores, labels = selector.label_some(trees, rows, heads)
    chances = np.exp(of_heads.log(rows, heads))
    label_chances = np.exp(Softmax(scores, calibration.label_temperature).log(labels))
    arcs = {}
    for at, (row, head) in enumerate(changes):
        label, chance = kept_labels[trees.words[row]], 1.0
        if label == UNSET:
            label, chance = selector.vocabulary.labels[labels[at]], float(label_chances[at])
        arcs[row, head] = Arc(int(positions[row]) - 1, int(head), label, float(chances[at]), chance)
    return arcs


def ranked(batch: Batch, index: int, number: int) -> Batch:
    """A copy of one sentence for each of its trees. `number` stands in for a missing `sent_id`."""
    comments = batch.comments[index]
    name, keys = comment_value(comments, "sent_id") or number, list(map(comment_key, comments))
    if "sent_id" not in keys:
        at = keys.index("text") if "text" in keys else len(keys)
        comments = [*comments[:at], "# sent_id =", *comments[at:]]
    copies = []
    for rank, (score, changes) in enumerate(batch.trees[index], 1):
        one = batch.only(index)
        for word, head, deprel, chance, label_chance in changes:
            one.heads[word], one.deprels[word] = head, deprel
            one.confidences[word], one.label_confidences[word] = chance, label_chance
        one.comments[0] = [
            f"# sent_id = {name}-k{rank}" if comment_key(comment) == "sent_id" else comment
            for comment in comments
            if rank == 1 or not _OPENS.match(comment_key(comment))
        ]
        confidence = min(math.exp(score), *filter(None, one.confidences), 1.0)
        one.ranks, one.scores, one.tree_confidences = [rank], [score], [confidence]
        one.trees = [()]
        if changes and one.deps[0] != UNSET:
            enhance(one)
        copies.append(one)
    return Batch.join(copies)
