"""Scores on dev, whose trees may be partial."""

from collections.abc import Iterable, Sequence

from headwise.document import UNSET, Sentence
from headwise.evaluation.alignment import Analysis, Node
from headwise.evaluation.scores import Judge, Scores, scores_of
from headwise.formats.conll import without_tree
from headwise.inference.annotator import Annotator, batches_of
from headwise.inference.network import Network
from headwise.model.vocabulary import Vocabulary


class _PartialJudge(Judge):
    def is_scored(self, node: Node) -> bool:
        return self.gold_of.get(node, node).word.head is not None

    def same_arc(self, gold: Node, system: Node) -> bool:
        if gold.word.deprel == UNSET:
            return self.same_head(gold, system)
        return super().same_arc(gold, system)


def score_dev(gold: Sequence[Sentence], parsed: Iterable[Sentence]) -> Scores:
    sides = Analysis(gold, "the dev data"), Analysis(parsed, "its parse")
    return scores_of(_PartialJudge(*sides, "conll18"))


def score_network(network: Network, vocabulary: Vocabulary, gold: Sequence[Sentence]) -> Scores:
    """Scores from gold words, through the same Annotator that `headwise parse` uses."""
    parsed = [without_tree(sentence) for sentence in gold]
    annotator = Annotator(network, vocabulary, "edmonds")
    for batch in batches_of(parsed):
        annotator.annotate(batch)
    return score_dev(gold, parsed)
