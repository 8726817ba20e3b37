"""One self-contained page that compares systems with the gold trees and with each other."""

from base64 import b64encode
from collections.abc import Sequence
from importlib.metadata import version
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from headwise.document import Sentence, place
from headwise.evaluation import plots, resampling
from headwise.evaluation.alignment import Node
from headwise.evaluation.analysis import ARC_LENGTHS, SHORT_SENTENCE, Mistakes
from headwise.evaluation.scores import Judge, judges, scores_of
from headwise.formats.escaping import printable
from headwise.formats.files import StrPath, uncompressed_name
from headwise.render.svg import Picture, format_aligned

CONFUSIONS, WORST_SENTENCES = 10, 5


class Estimate(NamedTuple):
    value: float
    low: float
    high: float


class Gap(NamedTuple):
    """How far the first system is ahead of the second, in each score."""

    first: "System"
    second: "System"
    estimates: list[Estimate]
    p_values: list[float]


class Example(NamedTuple):
    sentence: Sentence
    place: str
    las: float
    gold_tree: Markup
    system_trees: list[Markup]


class System:
    """All that the page says of one file."""

    def __init__(self, judge: Judge, name: str, index: int) -> None:
        self.name, self.source = name, judge.system.name
        self.colour, self.marker = plots.key_of(index)
        self.scores, self.mistakes = scores_of(judge), Mistakes(judge)
        self.values = resampling.percentages(self.mistakes.counts.sum(axis=0))
        self.samples = resampling.bootstrap(self.mistakes.counts)
        self.estimates = _estimates(self.values, self.samples)
        self.lengths = self.mistakes.by_sentence_length()
        self.arc_lengths = self.mistakes.by_arc_length()
        self.relations = self.mistakes.by_relation()
        self.projectivity = self.mistakes.by_projectivity()
        self.confusions = self.mistakes.confusions()
        self.worst = [
            _example(self.mistakes, *sentence)
            for sentence in self.mistakes.worst_sentences()[:WORST_SENTENCES]
        ]


def format_report(
    gold: StrPath, files: Sequence[StrPath], convention: str, encoding: str | None = None
) -> str:
    judged = judges(gold, files, convention, encoding)
    names = _short_names([judge.system.name for judge in judged])
    systems = [System(judge, names[index], index) for index, judge in enumerate(judged)]
    reference, first = judged[0].gold, systems[0]
    relations = {name for system in systems for name in system.relations}
    ranking = sorted(systems, key=lambda system: -system.scores.las)
    arc_lengths = list(ARC_LENGTHS.values())
    return _template().render(
        gold=reference,
        gold_scores=scores_of(Judge(reference, reference, convention)),
        title=_short_names([reference.name])[0],
        scored=sum(map(judged[0].is_scored, reference.nodes)),
        convention=convention,
        systems=systems,
        gaps=[gap_between(*pair) for pair in combinations(ranking, 2)],
        relations=sorted(relations, key=lambda name: (-first.relations[name].gold, name)),
        arc_lengths=arc_lengths,
        length_plot=_plot(
            [length.name for length in first.lengths],
            [[length.uas for length in system.lengths] for system in systems],
            "Words in the sentence",
            "UAS",
        ),
        arc_plot=_plot(
            arc_lengths,
            [[system.arc_lengths[name].recall for name in arc_lengths] for system in systems],
            "Distance from the word to its gold head",
            "Right heads (%)",
        ),
        confusions=CONFUSIONS,
        short_sentence=SHORT_SENTENCE,
        samples=resampling.SAMPLES,
        seed=resampling.SEED,
        version=version("headwise"),
    )


def gap_between(first: System, second: System) -> Gap:
    estimates = _estimates(first.values - second.values, first.samples - second.samples)
    p_values = resampling.p_values(first.mistakes.counts, second.mistakes.counts)
    return Gap(first, second, estimates, p_values.tolist())


def _template() -> Template:
    def shown(value: object) -> object:
        return (
            printable(value) if isinstance(value, str) and not isinstance(value, Markup) else value
        )

    return Environment(
        loader=PackageLoader("headwise.evaluation", "."),
        autoescape=True,
        finalize=shown,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    ).get_template("report.html")


def _short_names(sources: Sequence[str]) -> list[str]:
    """The files' names, with as little of their folders and endings as tells them apart."""
    paths = list(map(Path, sources))
    for names in (
        [uncompressed_name(path).stem for path in paths],
        [path.name for path in paths],
        [str(Path(*path.parts[-2:])) for path in paths],
        list(sources),
    ):
        if len(set(names)) == len(names):
            return names
    return [f"{source} ({number})" for number, source in enumerate(sources, 1)]


def _estimates(values: resampling.Floats, samples: resampling.Floats) -> list[Estimate]:
    return list(map(Estimate, values, *resampling.interval(samples)))


def _example(mistakes: Mistakes, index: int, las: float) -> Example:
    gold = mistakes.gold[index]

    def picture(nodes: list[Node]) -> Picture:
        scored = list(filter(mistakes.judge.is_scored, nodes))
        return Picture(
            nodes[0].sentence,
            marked_arcs={node.word.id for node in scored if node not in mistakes.right_heads},
            marked_labels={node.word.id for node in scored if node not in mistakes.right_arcs},
        )

    pictures = [picture(nodes) for nodes in (gold, *mistakes.system_sentences(index))]
    gold_tree, *system_trees = map(Markup, format_aligned(pictures))
    return Example(gold[0].sentence, place(gold[0].sentence), las, gold_tree, system_trees)


def _plot(ticks: list[str], lines: Sequence[Sequence[float | None]], across: str, up: str) -> str:
    """A data URL, which keeps the plot's ids and styles out of the page."""
    with plots.new_figure(8, 3.2) as figure:
        plots.draw_lines(figure.add_subplot(xlabel=across, ylabel=up), ticks, lines)
        return "data:image/svg+xml;base64," + b64encode(plots.svg_of(figure).encode()).decode()
