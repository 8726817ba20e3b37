"""The sum over trees, the loss that is made of it, and the models that it trains."""

from dataclasses import replace
from functools import cache
from itertools import product

import networkx
import numpy as np
import pytest
import torch
from helpers import TINY, TINY_PAPER, assert_trees

import headwise
from headwise.decoding.partition import partition
from headwise.model.storage import read_model
from headwise.model.vocabulary import Vocabulary
from headwise.parsing.engine import Engine, EngineSettings
from headwise.pipeline.parser import Parser
from headwise.training.corpus.dataset import Dataset
from headwise.training.parser.examples import Examples
from headwise.training.parser.loss import tree_loss


@cache
def all_trees(size):
    """With any number of children of the root."""
    return [
        heads
        for heads in product(range(size + 1), repeat=size)
        if networkx.is_arborescence(networkx.MultiDiGraph(zip(heads, range(1, 9), strict=False)))
    ]


def enumerated_loss(scores, given):
    trees = [t for t in all_trees(len(given)) if t.count(0) == 1 or given.count(0) > 1]
    fitting = [t for t in trees if all(g in (None, h) for g, h in zip(given, t, strict=True))]
    every, gold = (
        scores[torch.arange(1, len(given) + 1), torch.tensor(some)].sum(1).logsumexp(0)
        for some in (trees, fitting)
    )
    return every - gold


def batch_of(trees):
    sentences = [
        headwise.Sentence(
            [headwise.Word(id, "a", head=head, deprel="dep") for id, head in enumerate(heads, 1)]
        )
        for heads in trees
    ]
    return Examples(Dataset().add_gold(sentences), Vocabulary(), torch.nn.Linear(1, 1)).batch(
        range(len(trees))
    )


@pytest.mark.parametrize("spread", [0, 1, 10, 30, 1000])
def test_the_loss_and_its_gradient_agree_with_enumeration(spread):
    whole = [[0], [2, 0], [3, 4, 0, 3]]
    partial = [[None], [None, 0, None, 2], [4, None, None, None], [None, None, None]]
    several_roots = [[0, 0], [2, 0, 2, 0], [0, None, 0, None]]
    trees = whole + partial + several_roots
    batch, random = batch_of(trees), np.random.default_rng(spread)
    for _ in range(10):
        arcs = torch.tensor(spread * random.normal(size=(len(trees), 5, 5)), requires_grad=True)
        loss, expected = tree_loss(batch, arcs), sum(map(enumerated_loss, arcs, trees))
        assert loss.item() == pytest.approx(expected.item(), rel=1e-6)
        gradients = (torch.autograd.grad(value, arcs)[0] for value in (loss, expected))
        torch.testing.assert_close(*gradients, atol=1e-6, rtol=0)


@pytest.mark.parametrize("lead", [0, 5, 10, 14, 16, 20, 40, 800])
def test_cycles_that_outweigh_every_tree_cost_no_digits(lead):
    random = np.random.default_rng(lead)
    scores = 2 * random.normal(size=(41, 41))
    for word in range(1, 40, 8):
        scores[[word, word + 1], [word + 1, word]] += lead
    np.testing.assert_allclose(partition(scores).marginals, headwise.marginals(scores), atol=1e-6)


def test_scores_that_have_diverged_give_a_gradient_that_says_so():
    arcs = torch.full((1, 3, 3), torch.inf, requires_grad=True)
    tree_loss(batch_of([[2, 0]]), arcs).backward()
    assert arcs.grad.isnan().all()


@pytest.mark.parametrize("keep_arcs", [False, True])
def test_a_model_of_whole_trees_gives_marginals_as_its_probabilities(keep_arcs):
    model = read_model("en")

    def probabilities(loss):
        manifest = replace(model.manifest, calibration={}, recipe={"loss": loss})
        parser = Parser._of(Engine(replace(model, manifest=manifest), EngineSettings(threads=1)))
        forms = ["Saw", "cut", "like", "run", "went", "is", "of"]
        words = [headwise.Word(id, form) for id, form in enumerate(forms, 1)]
        words[3].head = 5
        [parsed] = parser.annotate(
            [headwise.Sentence(words)], keep_arcs=keep_arcs, probabilities=True
        )
        return parsed.head_probabilities[1:]

    own, marginals = probabilities("heads"), probabilities("tree")
    with np.errstate(divide="ignore"):
        expected = headwise.marginals(np.log(np.vstack([own[:1], own])))[1:]
    np.testing.assert_allclose(marginals, expected, atol=1e-4)
    assert np.abs(marginals - own).max() > 0.01


# From small weights, the additive scorer long ranks the heads alike for all of a toy's words.
@pytest.mark.parametrize(
    ("recipe", "settings"),
    [
        ("fast", TINY | {"segmenter": False, "epochs": 6}),
        ("paper", TINY_PAPER | {"initial_range": 0.5, "epochs": 6, "labeller.epochs": 1}),
    ],
)
def test_a_model_of_whole_trees_parses_and_knows_its_doubts(toy, tmp_path, recipe, settings):
    settings = settings | {"loss": "tree"}
    files = {"dev": toy / "dev.conllu", "output": tmp_path}
    headwise.train(toy / "train.conllu", **files, recipe=recipe, settings=settings, threads=1)
    gold = list(headwise.read(toy / "test.conllu"))
    for decoder in ("greedy", "edmonds", "eisner"):
        parsed = list(headwise.load(tmp_path, decoder=decoder, threads=1).annotate(gold))
        assert_trees(parsed)
        assert headwise.evaluate(gold, parsed).uas > 98
        assert np.mean([word.confidence for one in parsed for word in one.words]) > 0.98
    brief = {"epochs": 1, "labeller.epochs" if recipe == "paper" else "sentences.epochs": 1}
    tuned = headwise.train(
        toy / "dev.conllu", output=tmp_path / "tuned", init=tmp_path, settings=brief, threads=1
    )
    assert read_model(tuned).manifest.recipe["loss"] == "tree"
