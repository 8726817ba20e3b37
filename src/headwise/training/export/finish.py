"""From trained networks to a model that is ready to write."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import asdict, replace

from headwise.document import Sentence
from headwise.errors import InputError
from headwise.evaluation.scores import Scores
from headwise.inference.engine import Engine, EngineSettings
from headwise.inference.parser import Parser
from headwise.model.folder import (
    Model,
    checksum,
)
from headwise.training.data.treebank import raw_text
from headwise.training.export.calibration import fit_calibration
from headwise.training.export.graphs import check_export, export_graphs
from headwise.training.job import Job
from headwise.training.networks.boundaries import BoundaryNetwork
from headwise.training.networks.layers import ParserNetwork
from headwise.training.stages.dev_scores import score_dev, score_network

log = logging.getLogger(__name__)


def finish(
    job: Job,
    draft: Model,
    dev: Sequence[Sentence],
    parser: ParserNetwork,
    boundaries: Mapping[str, BoundaryNetwork],
) -> Model:
    """Export, check the export, choose the decoder, calibrate, and record the dev scores."""
    manifest, vocabulary = draft.manifest, draft.vocabulary()
    scores = {"gold words, PyTorch": score_network(parser, vocabulary, dev)}
    # On the CPU, since a GPU's lower precision would fail the check.
    for network in (parser, *boundaries.values()):
        network.cpu()
    files = export_graphs(parser, boundaries) | draft.files
    manifest = replace(manifest, files={name: checksum(files[name]) for name in sorted(files)})
    model = Model(draft.name, manifest, files)
    check_export(model, parser, boundaries, dev)

    engines = {
        name: Engine(model, EngineSettings(threads=job.threads, decoder=name))
        for name in ("edmonds", "eisner")
    }
    parsers = {name: Parser(engine) for name, engine in engines.items()}
    by_decoder = {name: score_dev(dev, parser.annotate(dev)) for name, parser in parsers.items()}
    decoder = max(by_decoder, key=lambda name: by_decoder[name].las)
    scores |= {f"gold words, int8, {name}": result for name, result in by_decoder.items()}
    if boundaries:
        try:
            scores[f"raw text, int8, {decoder}"] = score_dev(
                dev, parsers[decoder].parse(raw_text(dev)).sentences
            )
        except InputError as error:  # Control characters in forms do not survive as raw text.
            log.info("no scores from raw text, since %s", error)
    for setting, result in scores.items():
        log.info("dev, %s: UAS %.2f, LAS %.2f", setting, result.uas, result.las)
    dev_scores = {setting: _rounded(result) for setting, result in scores.items()}
    calibration = asdict(fit_calibration(engines[decoder].selector, dev))
    manifest = replace(manifest, decoder=decoder, dev_scores=dev_scores, calibration=calibration)
    return replace(model, manifest=manifest)


def _rounded(scores: Scores) -> dict[str, float]:
    # Dev is parsed without enhanced arcs.
    return {name: round(value, 2) for name, value in asdict(scores).items() if name != "elas"}
