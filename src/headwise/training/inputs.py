"""Everything that a run learns from, read and checked before any training."""

import logging
from dataclasses import dataclass
from itertools import chain, groupby
from typing import Any

from headwise.document import Sentence
from headwise.formats.word_lists import read_lexicon
from headwise.model.storage import Model
from headwise.training.corpus.agreement import correct_agreement, open_bare_verbs
from headwise.training.corpus.dataset import Dataset
from headwise.training.corpus.lexicon import Lexicon
from headwise.training.corpus.teacher import add_parses
from headwise.training.corpus.texts import RawText, sample_paragraphs
from headwise.training.corpus.treebank import Treebank, learn_particle_joiner, read_checked
from headwise.training.job import Job, OnStep
from headwise.training.output import CHECKPOINTS

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Inputs:
    treebank: Treebank
    # The treebank's training sentences, and then any of a teacher's.
    dataset: Dataset
    # Raw text, or the text of the teacher's parses.
    paragraphs: list[str]
    lexicon: Lexicon
    # The trees that confidences are fitted on.
    calibration: list[Sentence]
    # For the manifest: each file's role, name, size and checksum.
    sources: list[dict[str, Any]]
    # The model to fine-tune, or else one of another language to take first weights from.
    initial: Model | None
    source_model: Model | None


def read_inputs(
    job: Job, treebank: Treebank, initial: Model | None, source_model: Model | None, on_step: OnStep
) -> Inputs:
    rows = [] if job.lexicon is None else list(read_lexicon(job.lexicon, job.encoding))
    batches = () if job.calibration is None else read_checked(job.calibration, job.encoding)
    calibration = [sentence for batch in batches for sentence in batch.sentences()] or treebank.dev
    joiner = learn_particle_joiner(treebank.parts()[0])
    if joiner is None and initial:
        joiner = initial.vocabulary().lemmatizer.particle_joiner
    folder = job.folder / CHECKPOINTS
    dataset = Dataset(joiner, folder if job.is_student else None)
    for number, sentences in groupby(treebank.train, treebank.id_of):
        dataset.add_gold(list(sentences), number)
    if job.is_student:
        sources = add_parses(dataset, job, folder, on_step)
        correct_agreement(dataset)
        open_bare_verbs(dataset)
        characters = sum(map(len, dataset.teacher_paragraphs()))
        paragraphs = sample_paragraphs(dataset.teacher_paragraphs(), characters)
    else:
        texts = [RawText(path, job.encoding, job.line_paragraphs) for path in job.texts]
        sources, characters = [text.source() for text in texts], sum(t.characters for t in texts)
        paragraphs = sample_paragraphs(chain(*(text.paragraphs() for text in texts)), characters)
    lexicon = Lexicon(rows, dataset)
    if job.is_student:
        dataset.entries[:] = map(lexicon.corrected, dataset.entries)
    sources = treebank.sources + sources
    return Inputs(
        treebank, dataset, paragraphs, lexicon, calibration, sources, initial, source_model
    )
