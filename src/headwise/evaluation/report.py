"""One self-contained page that compares systems with the gold trees and with each other."""

from base64 import b64encode
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from itertools import combinations
from pathlib import Path
from typing import NamedTuple

from jinja2 import Environment, PackageLoader, StrictUndefined, Template
from markupsafe import Markup

from headwise.document import place
from headwise.evaluation import plots, resampling
from headwise.evaluation.analysis import ARC_LENGTHS, SHORT_SENTENCE, Blunder, Mistakes
from headwise.evaluation.scores import Scores, Totals, judges, shares_of, tree_shares
from headwise.evaluation.stretches import Treebank
from headwise.formats.escaping import printable
from headwise.formats.files import StrPath, source_name, uncompressed_name
from headwise.render.svg import format_aligned

CONFUSIONS = 10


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


class System:
    """All that the page says of one file."""

    def __init__(self, name: str, index: int, scores: Scores, mistakes: Mistakes) -> None:
        self.name, self.scores, self.mistakes = name, scores, mistakes
        self.colour, self.marker = plots.key_of(index)
        self.values = resampling.percentages(mistakes.counts.sum(axis=0))
        self.samples = resampling.bootstrap(mistakes.counts)
        self.estimates = _estimates(self.values, self.samples)
        self.lengths = mistakes.by_sentence_length()


class Comparison:
    """Systems against the gold trees, from one reading of them all."""

    def __init__(
        self,
        gold: Treebank,
        systems: Mapping[str, Treebank],
        convention: str,
        encoding: str | None = None,
    ) -> None:
        self.sentences = self.words = self.scored_words = 0
        shapes, sums = Totals(), [(Totals(), Mistakes()) for _ in systems]
        for stretch in judges(gold, list(systems.values()), convention, encoding):
            reference = stretch[0].gold
            self.sentences += len(reference.sentences)
            self.words += len(reference.nodes)
            self.scored_words += sum(map(stretch[0].is_scored, reference.nodes))
            shapes.add(tree_shares(reference))
            for judge, (totals, mistakes) in zip(stretch, sums, strict=True):
                totals.add(shares_of(judge))
                mistakes.add(judge)
        self.gold_shapes = shapes.percentages()
        self.systems = [
            System(name, index, Scores(**totals.percentages()), mistakes)
            for index, (name, (totals, mistakes)) in enumerate(zip(systems, sums, strict=True))
        ]


def format_report(
    gold: StrPath, files: Sequence[StrPath], convention: str, encoding: str | None = None
) -> str:
    source, sources = source_name(gold), list(map(source_name, files))
    names = _short_names(sources)
    comparison = Comparison(gold, dict(zip(names, files, strict=True)), convention, encoding)
    systems, first = comparison.systems, comparison.systems[0]
    relations = {name for system in systems for name in system.mistakes.relations}
    ranking = sorted(systems, key=lambda system: -system.scores.las)
    arc_lengths = list(ARC_LENGTHS.values())
    return _template().render(
        comparison=comparison,
        title=_short_names([source])[0],
        # The page is for passing on, and folders tell of its maker.
        files=[Path(name).name for name in (source, *sources)],
        place=lambda sentence: place(sentence).replace(source, Path(source).name, 1),
        trees=_trees,
        convention=convention,
        systems=systems,
        gaps=[gap_between(*pair) for pair in combinations(ranking, 2)],
        relations=sorted(relations, key=lambda name: (-first.mistakes.relations[name].gold, name)),
        arc_lengths=arc_lengths,
        length_plot=_plot(
            [length.name for length in first.lengths],
            [[length.uas for length in system.lengths] for system in systems],
            "Words in the gold sentence",
            "UAS",
        ),
        arc_plot=_plot(
            arc_lengths,
            [[one.mistakes.arc_lengths[name].recall for name in arc_lengths] for one in systems],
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
        *(
            [str(Path(*path.parts[-depth:])) for path in paths]
            for depth in range(2, max(len(path.parts) for path in paths) + 1)
        ),
    ):
        if len(set(names)) == len(names):
            return names
    return [f"{path.name} ({number})" for number, path in enumerate(paths, 1)]


def _estimates(values: resampling.Floats, samples: resampling.Floats) -> list[Estimate]:
    return list(map(Estimate, values, *resampling.interval(samples)))


def _trees(blunder: Blunder) -> list[Markup]:
    return list(map(Markup, format_aligned([blunder.gold, *blunder.system])))


def _plot(ticks: list[str], lines: Sequence[Sequence[float | None]], across: str, up: str) -> str:
    """A data URL, which keeps the plot's ids and styles out of the page."""
    with plots.new_figure(8, 3.2) as figure:
        plots.draw_lines(figure.add_subplot(xlabel=across, ylabel=up), ticks, lines)
        return "data:image/svg+xml;base64," + b64encode(plots.svg_of(figure).encode()).decode()
