"""Attachment scores and the other CoNLL 2018 metrics, in three conventions."""

import os
import unicodedata
from collections.abc import Callable, Collection, Iterable
from dataclasses import dataclass

from headwise.decoding.trees import is_projective_tree, is_tree
from headwise.document import UNSET, Document, Sentence, Word, place
from headwise.errors import InputError, check_choice
from headwise.evaluation.alignment import Analysis, Node, Span, align
from headwise.formats import read
from headwise.formats.files import StrPath, source_name

PTB_PUNCTUATION = frozenset(["``", "''", ".", ",", ":", "PU"])
# Whether a gold word is left out of the attachment scores.
CONVENTIONS: dict[str, Callable[[Word], bool]] = {
    "conll18": lambda word: False,
    "ptb": lambda word: word.xpos in PTB_PUNCTUATION,
    "conllx": lambda word: all(unicodedata.category(c).startswith("P") for c in word.form),
}
# The shared task's definitions, for CLAS, MLAS, BLEX and UFeats.
FUNCTION_RELATIONS = frozenset(["aux", "case", "cc", "clf", "cop", "det", "mark"])
CONTENT_RELATIONS = frozenset(
    "acl advcl advmod amod appos ccomp compound conj csubj dep discourse dislocated expl fixed "  # noqa: SIM905
    "flat goeswith iobj list nmod nsubj nummod obj obl orphan parataxis reparandum root vocative "
    "xcomp".split()
)
UNIVERSAL_FEATURES = frozenset(
    "Abbr Animacy Aspect Case Definite Degree Evident Foreign Gender Mood NumType Number Person "  # noqa: SIM905
    "Polarity Polite Poss PronType Reflex Tense VerbForm Voice".split()
)

Treebank = StrPath | Document | Iterable[Sentence]
Test = Callable[[Node, Node], bool]


@dataclass(frozen=True, kw_only=True)
class Scores:
    """Percentages from 0 to 100; F1 where the two sides differ in their words."""

    tokens: float
    sentences: float
    words: float
    upos: float
    xpos: float
    ufeats: float
    lemmas: float
    uas: float
    las: float
    clas: float
    mlas: float
    blex: float
    uem: float
    lem: float
    trees: float
    projective: float


def evaluate(
    gold: Treebank, system: Treebank, *, convention: str = "conll18", encoding: str | None = None
) -> Scores:
    """Score `system` against `gold`. Each is a file, a Document or sentences."""
    [judge] = judges(gold, [system], convention, encoding)
    return scores_of(judge)


def judges(
    gold: Treebank, systems: Iterable[Treebank], convention: str, encoding: str | None = None
) -> list["Judge"]:
    check_choice("convention", convention, tuple(CONVENTIONS))
    reference = _analysis(gold, "gold", encoding)
    _check_gold(reference)
    return [Judge(reference, _analysis(ours, "system", encoding), convention) for ours in systems]


def scores_of(judge: "Judge") -> Scores:
    reference, ours = judge.gold, judge.system
    trees = [
        [-1 if node.word.head is None else node.word.head for node in nodes]
        for nodes in ours.sentences.values()
    ]
    return Scores(
        tokens=_span_f1(reference.tokens, ours.tokens),
        sentences=_span_f1(reference.sentences, ours.sentences),
        words=judge.f1(),
        upos=judge.f1(lambda g, s: g.word.upos == s.word.upos),
        xpos=judge.f1(lambda g, s: g.word.xpos == s.word.xpos),
        ufeats=judge.f1(_same_features),
        lemmas=judge.f1(_same_lemma),
        uas=judge.f1(judge.same_head, among=judge.is_scored),
        las=judge.f1(judge.same_arc, among=judge.is_scored),
        clas=judge.f1(judge.same_arc, among=judge.is_content),
        mlas=judge.f1(judge.same_arc, judge.same_morphology, among=judge.is_content),
        blex=judge.f1(judge.same_arc, _same_lemma, among=judge.is_content),
        uem=100 * sum(judge.exact_matches(judge.same_head)) / len(reference.sentences),
        lem=100 * sum(judge.exact_matches(judge.same_arc)) / len(reference.sentences),
        trees=100 * sum(map(is_tree, trees)) / len(trees),
        projective=100 * sum(map(is_projective_tree, trees)) / len(trees),
    )


def _analysis(treebank: Treebank, role: str, encoding: str | None) -> Analysis:
    if isinstance(treebank, str | os.PathLike):
        return Analysis(read(treebank, encoding=encoding), source_name(treebank))
    sentences = treebank.sentences if isinstance(treebank, Document) else treebank
    return Analysis(sentences, f"the {role} data")


def _check_gold(gold: Analysis) -> None:
    headless = [node for node in gold.nodes if node.word.head is None]
    if len(headless) == len(gold.nodes):
        raise InputError(f"{gold.name}: the gold file has no trees; it comes first in the call")
    if headless:
        where = place(headless[0].sentence, headless[0].word.id)
        raise InputError(f"{where}: HEAD is _, but every gold word needs a head")


class Judge:
    """One system's words beside the gold ones, and what a convention takes for right."""

    def __init__(self, gold: Analysis, system: Analysis, convention: str) -> None:
        self.gold, self.system = gold, system
        self.gold_of = align(gold, system)
        self.left_out = CONVENTIONS[convention]
        self.whole_labels = convention != "conll18"

    def f1(self, *tests: Test, among: Callable[[Node], bool] = lambda node: True) -> float:
        correct = sum(
            among(gold) and all(test(gold, system) for test in tests)
            for system, gold in self.gold_of.items()
        )
        return _f1(correct, sum(map(among, self.gold.nodes)) + sum(map(among, self.system.nodes)))

    def right_words(self, test: Test) -> set[Node]:
        """The scored words, of both sides, that pass the test."""
        return {
            node
            for system, gold in self.gold_of.items()
            if self.is_scored(gold) and test(gold, system)
            for node in (gold, system)
        }

    def exact_matches(self, test: Test) -> list[bool]:
        """For each gold sentence, whether the system has it too, with every scored word right."""
        right = self.right_words(test)
        return [
            span in self.system.sentences
            and all(node in right for node in nodes if self.is_scored(node))
            for span, nodes in self.gold.sentences.items()
        ]

    def label(self, node: Node) -> str:
        return node.word.deprel if self.whole_labels else _relation(node)

    def is_scored(self, node: Node) -> bool:
        return not self.left_out(self.gold_of.get(node, node).word)

    def is_content(self, node: Node) -> bool:
        return _relation(node) in CONTENT_RELATIONS and self.is_scored(node)

    def same_head(self, gold: Node, system: Node) -> bool:
        if gold.parent is None or system.parent is None:
            return gold.word.head == system.word.head
        return self.gold_of.get(system.parent) is gold.parent

    def same_arc(self, gold: Node, system: Node) -> bool:
        return self.same_head(gold, system) and self.label(gold) == self.label(system)

    def same_morphology(self, gold: Node, system: Node) -> bool:
        """The word and the function words that it governs agree in their tags."""
        theirs, ours = (
            [node, *(child for child in node.children if _relation(child) in FUNCTION_RELATIONS)]
            for node in (gold, system)
        )
        return len(theirs) == len(ours) and all(
            self.gold_of.get(s) is g
            and (_relation(g), g.word.upos) == (_relation(s), s.word.upos)
            and _same_features(g, s)
            for g, s in zip(theirs, ours, strict=True)
        )


def _relation(node: Node) -> str:
    return node.word.deprel.partition(":")[0]


def _same_lemma(gold: Node, system: Node) -> bool:
    return gold.word.lemma in (UNSET, system.word.lemma)


def _same_features(gold: Node, system: Node) -> bool:
    def universal(feats: str) -> list[str]:
        return sorted(f for f in feats.split("|") if f.partition("=")[0] in UNIVERSAL_FEATURES)

    theirs, ours = gold.word.feats, system.word.feats
    return theirs == ours or universal(theirs) == universal(ours)


def _span_f1(gold: Collection[Span], system: Collection[Span]) -> float:
    return _f1(sum(span in gold for span in system), len(gold) + len(system))


def _f1(correct: int, both_totals: int) -> float:
    return 200 * correct / both_totals if both_totals else 0.0
