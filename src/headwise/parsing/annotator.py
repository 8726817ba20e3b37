"""Fills a Batch's columns: heads and relations, tags and lemmas, and confidences."""

import numpy as np

from headwise.batch import Batch
from headwise.document import UNSET
from headwise.model.manifest import Calibration
from headwise.parsing.calibration import HeadProbabilities, Softmax, tree_log_probabilities
from headwise.parsing.network import Floats
from headwise.parsing.options import PLAIN, ParseOptions
from headwise.parsing.ranking import best_trees
from headwise.parsing.selection import HeadSelector, ScoredTrees, matrix_of
from headwise.parsing.tagger import TagColumns, Tagger


class Annotator:
    def __init__(self, selector: HeadSelector, calibration: Calibration | None = None) -> None:
        self.selector, self.calibration = selector, calibration or Calibration()
        self.tagger = Tagger(selector.network, selector.vocabulary)
        self._labels = np.array(selector.vocabulary.parser.labels, dtype=object)

    def annotate(self, batch: Batch, options: ParseOptions = PLAIN) -> None:
        """The columns of words are replaced and never changed, so others may share them."""
        tags = TagColumns.of(batch)
        heads, labels = np.zeros((2, len(batch.forms)), np.int64)
        probabilities = np.zeros((2, len(batch.forms)), np.float32)
        needs_confidences = options.confidences or options.probabilities or options.k_best
        for trees in self.selector.select(batch, keep_arcs=options.keep_arcs):
            heads[trees.words], labels[trees.words] = trees.heads, trees.labels
            self.tagger.tag(tags, trees, keep=options.keep_tags)
            if needs_confidences:
                probabilities[:, trees.words] = self._add_confidences(batch, trees, options)
        deprels = self._labels[labels]
        if options.keep_arcs:
            given = np.array(batch.deprels, dtype=object)
            kept = given != UNSET
            deprels[kept], probabilities[1, kept] = given[kept], 1
        given_lemmas = batch.lemmas if options.keep_tags else [UNSET] * len(batch.forms)
        tags.put(batch)
        batch.heads, batch.deprels = heads.tolist(), deprels.tolist()
        if separable := self.tagger.lemmatizer.separable_verbs:
            separable.join_particles(batch, given_lemmas)
        if needs_confidences:
            batch.confidences, batch.label_confidences = (row.tolist() for row in probabilities)

    def _add_confidences(
        self, batch: Batch, trees: ScoredTrees, options: ParseOptions
    ) -> tuple[Floats, Floats]:
        """Fill in the sentences' confidences, and return those of the heads and the labels."""
        calibration = self.calibration
        of_heads = HeadProbabilities(trees.head_scores, trees.heads, calibration)
        probabilities = np.exp(of_heads.log_of_chosen)
        of_trees = np.exp(
            tree_log_probabilities(
                of_heads.log_of_chosen, trees.starts, calibration.sentence_temperature
            )
        )
        # Not even rounding may put a tree above its weakest arc.
        of_trees = np.minimum(of_trees, np.minimum.reduceat(probabilities, trees.starts))
        for index, confidence in zip(trees.sentences, of_trees.tolist(), strict=True):
            batch.tree_confidences[index] = confidence
        if options.probabilities:
            table = of_heads.whole()
            for index, span in zip(trees.sentences, trees.spans(), strict=True):
                batch.head_probabilities[index] = matrix_of(table, span)
        if options.k_best:
            given = batch.deprels if options.keep_arcs else [UNSET] * len(batch.forms)
            found = best_trees(self.selector, calibration, trees, options.k_best, given)
            for index, best in zip(trees.sentences, found, strict=True):
                batch.trees[index] = best
        of_labels = Softmax(trees.label_scores, calibration.label_temperature)
        return probabilities, np.exp(of_labels.log(trees.labels))
