"""One training job from start to end: check, train each stage, export, score, write."""

import hashlib
import json
import logging
import math
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from importlib.metadata import version
from pathlib import Path

import torch

from headwise.errors import UsageError
from headwise.model.card import model_card
from headwise.model.folder import FORMAT_VERSION, Manifest, write_model
from headwise.training.boundary_stages import train_boundaries
from headwise.training.fast_stages import train_fast
from headwise.training.finish import finish
from headwise.training.job import Job, OnStep
from headwise.training.loop import Trainer
from headwise.training.networks.layers import ParserNetwork
from headwise.training.output import checkpoint_folder, is_finished
from headwise.training.paper_stages import train_paper
from headwise.training.recipes import PaperRecipe, Recipe, load_recipe
from headwise.training.treebank import Treebank, count_words, load_treebank
from headwise.training.vocabularies import Pretrained, build_vocabulary

log = logging.getLogger(__name__)
# A stage trains on this many words for each dev word that it scores.
TRAINING_PER_SCORING = 4


def run(job: Job, on_step: OnStep, started: float) -> None:
    recipe, device = load_recipe(job.recipe, job.settings), _device(job.device)
    if is_finished(job):
        log.info("%s is already finished", job.output)
        return
    column = recipe.tag_column if isinstance(recipe, PaperRecipe) else None
    treebank = load_treebank(job.train, job.dev, job.encoding, column)
    vocabulary, pretrained = build_vocabulary(treebank.train, recipe, job.vectors)
    train_words, dev_words = count_words(treebank.train), count_words(treebank.dev)
    log.info("%s words to train on, %s for dev", f"{train_words:,}", f"{dev_words:,}")
    if not column and all(token.space_after for s in treebank.train for token in s.tokens):
        log.info("no token has SpaceAfter=No, so the tokenizer will only split at spaces")
    trainer = Trainer(
        folder=checkpoint_folder(job),
        fingerprint=_fingerprint(job, recipe, treebank, pretrained),
        seed=job.seed,
        device=device,
        deadline=started + _training_seconds(job, recipe, dev_words),
        epochs_per_score=math.ceil(TRAINING_PER_SCORING * dev_words / train_words),
        on_step=on_step,
    )
    with _torch_settings(job.threads, device):
        parser: ParserNetwork
        if isinstance(recipe, PaperRecipe):
            parser, boundaries = train_paper(trainer, recipe, treebank, vocabulary, pretrained), {}
        else:
            parser = train_fast(trainer, recipe, treebank, vocabulary, pretrained)
            boundaries = train_boundaries(trainer, recipe, treebank, vocabulary, parser)
        manifest = Manifest(
            format_version=FORMAT_VERSION,
            headwise_version=version("headwise"),
            decoder="edmonds",
            recipe=recipe.model_dump(),
            training={
                "seed": job.seed,
                "vectors": job.vectors and Path(job.vectors).name,
                "stages": trainer.history,
            },
            data=treebank.sources,
            dev_scores={},
            files={},
        )
        model = finish(job, manifest, treebank, vocabulary, parser, boundaries)
    write_model(model, model_card(model), job.output)
    shutil.rmtree(trainer.folder)
    log.info("the model is in %s", job.output)


def _device(name: str) -> torch.device:
    kind, _, index = name.partition(":")
    if name != "cpu" and (kind != "cuda" or not (index or "0").isdecimal()):
        raise UsageError(f"--device is {name!r}; choose cpu, cuda or cuda:N")
    if kind == "cuda" and int(index or 0) >= torch.cuda.device_count():
        raise UsageError(f"--device {name}: PyTorch finds no such GPU; use cpu, or a CUDA build")
    return torch.device(name)


def _fingerprint(
    job: Job, recipe: Recipe, treebank: Treebank, pretrained: Pretrained | None
) -> str:
    data = [(source["role"], source["sha256"]) for source in treebank.sources]
    digest = hashlib.sha256(
        json.dumps([job.seed, recipe.model_dump(), data], sort_keys=True).encode()
    )
    if pretrained:
        digest.update(pretrained.table.tobytes())
    return digest.hexdigest()


def _training_seconds(job: Job, recipe: Recipe, dev_words: int) -> float:
    """The time limit, less an estimate for the last dev scores and the export."""
    if job.max_minutes is None:
        return math.inf
    finishing = 3 + dev_words / (800 if isinstance(recipe, PaperRecipe) else 2000)
    return max(60 * job.max_minutes - finishing, 30 * job.max_minutes)


@contextmanager
def _torch_settings(threads: int | None, device: torch.device) -> Iterator[None]:
    """Leave the caller's random state and thread count as they were."""
    before = torch.get_num_threads()
    with torch.random.fork_rng([device] if device.type == "cuda" else []):
        torch.set_num_threads(threads or before)
        # Saturated LSTM gates make denormal gradients, which are many times slower.
        torch.set_flush_denormal(True)
        try:
            yield
        finally:
            torch.set_flush_denormal(False)
            torch.set_num_threads(before)
