"""Where a system goes wrong: by sentence, by length, by relation and by kind of arc."""

from bisect import bisect_right
from collections import Counter, defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from headwise.evaluation.alignment import Analysis, Node
from headwise.evaluation.resampling import Floats, percentages
from headwise.evaluation.scores import Judge

# The scores that are counted sentence by sentence.
UAS, LAS, UEM, LEM = range(4)
LENGTH_BINS = 10
# Each range of arc lengths, by the length at which it begins.
ARC_LENGTHS = {0: "root", 1: "1", 2: "2", 3: "3", 4: "4–6", 7: "7–9", 10: "10+"}
# Below this, one wrong head can make a sentence the worst of all.
SHORT_SENTENCE = 10


@dataclass
class Tally:
    """The words of one kind on each side, and how many of them are right."""

    gold: int = 0
    recalled: int = 0
    system: int = 0
    correct: int = 0

    @property
    def recall(self) -> float | None:
        return _share(self.recalled, self.gold)

    @property
    def precision(self) -> float | None:
        return _share(self.correct, self.system)


# A kind that neither side has is an empty Tally.
Tallies = defaultdict[str, Tally]


class LengthBin(NamedTuple):
    shortest: int
    longest: int
    sentences: int
    uas: float | None

    @property
    def name(self) -> str:
        return (
            f"{self.shortest}–{self.longest}" if self.longest > self.shortest else f"{self.longest}"
        )


class Mistakes:
    def __init__(self, judge: Judge) -> None:
        self.judge = judge
        self.gold = list(judge.gold.sentences.values())
        self.right_heads = judge.right_words(judge.same_head)
        self.right_arcs = judge.right_words(judge.same_arc)
        self.counts = self._counts()

    def _counts(self) -> Floats:
        """The hits and the total of UAS, LAS, UEM and LEM in each gold sentence."""
        judge = self.judge
        # F1 counts the words of both sides. A system's word belongs where its text begins.
        starts = [start for start, _ in judge.gold.sentences]
        words = [list(filter(judge.is_scored, nodes)) for nodes in self.gold]
        for node in filter(judge.is_scored, judge.system.nodes):
            words[bisect_right(starts, judge.gold_of.get(node, node).start) - 1].append(node)
        attached = [
            [(len(right.intersection(nodes)), len(nodes)) for nodes in words]
            for right in (self.right_heads, self.right_arcs)
        ]
        exact = [
            [(match, 1) for match in judge.exact_matches(test)]
            for test in (judge.same_head, judge.same_arc)
        ]
        return np.stack(attached + exact, axis=1).astype(np.float64)

    def by_sentence_length(self) -> list[LengthBin]:
        """UAS in bins of equally many sentences. Those of one length may fill several."""
        lengths = list(map(len, self.gold))
        bins = np.array_split(np.argsort(lengths, kind="stable"), min(LENGTH_BINS, len(lengths)))
        sums = [self.counts[rows, UAS].sum(axis=0) for rows in bins]
        return [
            LengthBin(lengths[rows[0]], lengths[rows[-1]], len(rows), _share(*both))
            for rows, both in zip(bins, sums, strict=True)
        ]

    def by_arc_length(self) -> Tallies:
        return self._tallies(_arc_length, self.right_heads)

    def by_relation(self) -> Tallies:
        return self._tallies(self.judge.label, self.right_arcs)

    def by_projectivity(self) -> Tallies:
        found = {*_non_projective(self.judge.gold), *_non_projective(self.judge.system)}

        def kind(node: Node) -> str | None:
            if node.word.head is None:
                return None
            return "non-projective" if node in found else "projective"

        return self._tallies(kind, self.right_heads)

    def _tallies(self, kind: Callable[[Node], str | None], right: set[Node]) -> Tallies:
        tallies: Tallies = defaultdict(Tally)
        for node in filter(self.judge.is_scored, self.judge.gold.nodes):
            if name := kind(node):
                tallies[name].gold += 1
                tallies[name].recalled += node in right
        for node in filter(self.judge.is_scored, self.judge.system.nodes):
            if name := kind(node):
                tallies[name].system += 1
                tallies[name].correct += node in right
        return tallies

    def confusions(self) -> Counter[tuple[str, str]]:
        """The gold label and the system's, wherever only the label is wrong."""
        return Counter(
            (self.judge.label(gold), self.judge.label(system))
            for system, gold in self.judge.gold_of.items()
            if gold in self.right_heads and gold not in self.right_arcs
        )

    def worst_sentences(self) -> list[tuple[int, float]]:
        """The index and LAS of each gold sentence with a mistake: lowest first, short ones last."""
        counts = self.counts[:, LAS]
        las, wrong = percentages(counts), counts[:, 1] - counts[:, 0]
        order = sorted(
            np.flatnonzero(wrong).tolist(),
            key=lambda at: (len(self.gold[at]) < SHORT_SENTENCE, las[at], -wrong[at]),
        )
        return [(index, las[index]) for index in order]

    def system_sentences(self, index: int) -> list[list[Node]]:
        """The system's sentences that share text with a gold one."""
        first, last = self.gold[index][0], self.gold[index][-1]
        return [
            nodes
            for (start, end), nodes in self.judge.system.sentences.items()
            if start < last.end and end > first.start
        ]


def _share(part: float, whole: float) -> float | None:
    return 100 * part / whole if whole else None


def _arc_length(node: Node) -> str | None:
    head = node.word.head
    if head is None:
        return None
    # A word that is its own head is not a root.
    length = max(1, abs(head - node.word.id)) if head else 0
    return ARC_LENGTHS[max(start for start in ARC_LENGTHS if start <= length)]


def _non_projective(analysis: Analysis) -> Iterator[Node]:
    """The words whose arcs pass over a word that does not descend from their head."""
    for nodes in analysis.sentences.values():
        for head in nodes:
            below = _descendants(head)
            for node in head.children:
                left, right = sorted((head.word.id, node.word.id))
                if not below.issuperset(nodes[left : right - 1]):
                    yield node


def _descendants(head: Node) -> set[Node]:
    found, waiting = set(), list(head.children)
    while waiting:
        node = waiting.pop()
        if node not in found:  # A system's arcs may form a cycle.
            found.add(node)
            waiting += node.children
    return found
