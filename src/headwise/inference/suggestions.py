"""What else the model would say of each word, for a person who corrects a sentence."""

from collections import defaultdict
from collections.abc import Iterable

from headwise.batch import Batch
from headwise.document import UNSET
from headwise.inference.calibration import Softmax
from headwise.inference.engine import Engine
from headwise.inference.network import Floats
from headwise.model.vocabulary import TAG_COLUMNS

MOST_VALUES = 8
# Of the many tags and lemma rules, the rest have next to no chance.
MOST_CLASSES = 30
# For `deprel`, `upos`, `xpos`, `feats` and `lemma`: values with their chances, likeliest first.
Suggestions = dict[str, list[tuple[str, float]]]


def suggest(engine: Engine, one: Batch) -> list[Suggestions]:
    """For a sentence whose arcs are checked. The relations are those for the heads that it has."""
    [trees] = engine.selector.select(one, keep_arcs=True)
    encoding, vocabulary = trees.encoding, engine.vocabulary
    labels = Softmax(trees.label_scores, engine.annotator.calibration.label_temperature).whole()
    found = []
    for row, cell in enumerate(trees.layout.cells()):
        own = {"deprel": _summed((vocabulary.labels[i], p) for i, p in _likeliest(labels[row]))}
        if encoding.tags is not None:
            tags = _likeliest(_chances(encoding.tags[cell]))
            for at, column in enumerate(TAG_COLUMNS):
                own[column] = _summed((vocabulary.tags[i][at], p) for i, p in tags)
        if encoding.lemma_rules is not None:
            form, rules = one.forms[row], _likeliest(_chances(encoding.lemma_rules[cell]))
            own["lemma"] = _summed((vocabulary.lemma_rules[i].apply(form), p) for i, p in rules)
        found.append({key: values for key, values in own.items() if dict(values).keys() != {UNSET}})
    return found


def _chances(scores: Floats) -> Floats:
    chances: Floats = Softmax(scores[None] - scores.max(), 1).whole()[0]
    return chances


def _likeliest(chances: Floats) -> list[tuple[int, float]]:
    best = (-chances).argsort()[:MOST_CLASSES].tolist()
    return [(index, float(chances[index])) for index in best if chances[index] > 0]


def _summed(chances: Iterable[tuple[str | None, float]]) -> list[tuple[str, float]]:
    totals: dict[str, float] = defaultdict(float)
    for value, chance in chances:
        if value:
            totals[value] += chance
    return sorted(totals.items(), key=lambda pair: -pair[1])[:MOST_VALUES]
