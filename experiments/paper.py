"""Repeat the paper's experiments, and write the tables and the plot of docs/paper.md.

    HEADWISE_DATA=... python experiments/paper.py [--no-training] [en_ewt zh_gsd ...]

It trains the models of treebanks.py that are missing, and goes on where it was stopped. Their
output stays in HEADWISE_CACHE, and the tables have a row for every model whose output is there.
"""

import argparse
import re
from functools import cache
from pathlib import Path

from common import CACHE, blanked, data_folder, show_training, treebank_file, with_interval
from treebanks import TREEBANKS, is_trained, trained_model

import headwise
from headwise.evaluation import plots
from headwise.evaluation.analysis import LAS, UAS, UEM
from headwise.evaluation.report import Comparison, gap_between
from headwise.formats.writing import open_output
from headwise.model.folder import MANIFEST

DOCS = Path(__file__).parent.parent / "docs"
LANGUAGES = dict(zip(TREEBANKS, ["English", "Chinese", "Czech", "German"], strict=True))
DECODERS = {"greedy": "Greedy", "eisner": "Eisner", "edmonds": "Chu-Liu-Edmonds"}
# The split and the decoder of each output.
RUNS = {
    "paper": [("dev", "greedy"), *(("test", decoder) for decoder in DECODERS)],
    "fast": [("dev", "greedy"), ("test", "auto")],
}
# Zhang, Cheng and Lapata (2017). Greedy dev output that is a tree, and a projective one:
PUBLISHED_TREES = {
    "en_ewt": (95.1, 86.6),
    "zh_gsd": (87.0, 73.1),
    "cs_cltt": (87.7, 65.5),
    "de_small": (96.7, 67.3),
}
# Test UAS, LAS and exact match, greedy and with the decoder that they chose for the language:
PUBLISHED_SCORES = {
    "en_ewt": {"greedy": (94.02, 91.84, 49.34), "eisner": (94.10, 91.90, 50.79)},
    "zh_gsd": {"greedy": (87.63, 85.94, 33.66), "eisner": (87.84, 86.15, 35.13)},
    "cs_cltt": {"greedy": (89.60, 81.70), "edmonds": (89.68, 81.72)},
    "de_small": {"greedy": (92.15, 89.58), "edmonds": (92.19, 89.60)},
}
PEERS = {"spacy": "spaCy", "udpipe1": "UDPipe 1"}


def output_file(treebank, recipe, split, decoder):
    return CACHE / "paper" / f"{treebank}-{split}.{recipe}-{decoder}.conllu"


def parse_with(treebank, recipe):
    model = trained_model(treebank, recipe)
    for split, decoder in RUNS[recipe]:
        output = output_file(treebank, recipe, split, decoder)
        if not output.exists() or output.stat().st_mtime < (model / MANIFEST).stat().st_mtime:
            gold = headwise.read(treebank_file(treebank, split))
            words = (blanked(sentence, keep_tags=recipe == "paper") for sentence in gold)
            headwise.write(headwise.load(model, threads=1, decoder=decoder).annotate(words), output)


def parsed_with(recipe):
    return [name for name in TREEBANKS if output_file(name, recipe, *RUNS[recipe][-1]).exists()]


@cache
def scored(treebank, file, name=""):
    """Without punctuation, as in the paper."""
    convention = "ptb" if treebank == "en_ewt" else "conllx"
    [system] = Comparison(treebank_file(treebank, "test"), {name: file}, convention).systems
    system.lengths = system.mistakes.by_sentence_length(equal=True)
    return system


def decoded(treebank, decoder):
    return scored(treebank, output_file(treebank, "paper", "test", decoder))


def fast_and_peer(treebank):
    name = "spacy" if treebank == "en_ewt" else "udpipe1"
    peer = data_folder() / "peer-output" / f"{treebank}-test.{name}.conllu"
    fast = output_file(treebank, "fast", "test", "auto")
    return scored(treebank, fast, "headwise fast"), scored(treebank, peer, PEERS[name])


def tree_shares(treebank, recipe=None):
    """How much of the greedy dev output, or of the gold, is a tree and a projective tree."""
    gold = treebank_file(treebank, "dev")
    system = output_file(treebank, recipe, "dev", "greedy") if recipe else gold
    scores = headwise.evaluate(gold, system)
    return scores.trees, scores.projective


def slashed(figures, digits=2):
    return " / ".join(f"{figure:.{digits}f}" for figure in figures)


def trees_table():
    yield "Language", "Published", "`paper`", "`fast`", "Gold trees"
    for name, language in LANGUAGES.items():
        ours = [
            slashed(tree_shares(name, recipe), 1) if name in parsed_with(recipe) else ""
            for recipe in RUNS
        ]
        gold = slashed(tree_shares(name), 1) if any(ours) else ""
        yield language, slashed(PUBLISHED_TREES[name], 1), *ours, gold


def decoders_table():
    yield "Language", "Decoder", "Published", "UAS", "LAS", "Exact", "UAS over greedy"
    for name, language in LANGUAGES.items():
        for decoder, title in DECODERS.items():
            ours = [""] * 4
            if name in parsed_with("paper"):
                system, greedy = decoded(name, decoder), decoded(name, "greedy")
                ours[:3] = (f"{value:.2f}" for value in system.values[[UAS, LAS, UEM]])
                if system is not greedy:
                    ours[3] = with_interval(gap_between(system, greedy).estimates[UAS])
            published = slashed(PUBLISHED_SCORES[name].get(decoder, ()))
            yield language * (decoder == "greedy"), title, published, *ours


def peers_table():
    yield "Language", "Peer", "The peer's scores", "`fast`", "Lead in LAS"
    for name in parsed_with("fast"):
        fast, peer = fast_and_peer(name)
        scores = (slashed(system.values[[UAS, LAS, UEM]]) for system in (peer, fast))
        lead = with_interval(gap_between(fast, peer).estimates[LAS])
        yield LANGUAGES[name], peer.name, *scores, lead


def findings(name):
    """For each finding that can be tested, its number and whether it holds."""
    if name in parsed_with("paper"):
        greedy, repaired = (decoded(name, decoder) for decoder in PUBLISHED_SCORES[name])
        gain = repaired.values - greedy.values
        yield 1, tree_shares(name, "paper")[0] >= min(PUBLISHED_TREES.values())[0]
        yield 2, abs(gain[UAS]) < 0.5
        yield 3, gain[UEM] > 0 and gap_between(repaired, greedy).p_values[UEM] < 0.05
    if name in parsed_with("fast"):
        fast, peer = fast_and_peer(name)
        gap = gap_between(fast, peer)
        yield 4, gap.estimates[LAS].value > 0 and gap.p_values[LAS] < 0.05
        longest = zip(fast.lengths[-3:], peer.lengths[-3:], strict=True)
        yield 5, all(ours.uas > theirs.uas for ours, theirs in longest)


def findings_table():
    yield "Finding", "Test", *LANGUAGES.values()
    verdicts = [dict(findings(name)) for name in TREEBANKS]
    tests = {
        "Greedy output is nearly always a tree": "At least as often as in the paper's worst case",
        "Repair hardly changes UAS": "By less than 0.5",
        "Repair raises exact match": "A gain with p < 0.05",
        "It beats a transition-based parser": "A lead in LAS with p < 0.05",
        "It does so on long sentences too": "A lead in UAS in each of the three longest bins",
    }
    words = {True: "Yes", False: "**No**", None: ""}
    for number, row in enumerate(tests.items(), 1):
        yield *row, *(words[verdict.get(number)] for verdict in verdicts)


def markdown(rows):
    head, *body = rows
    rules = [
        "--:" if any(re.match(r"[-+]?\d", cell) for cell in column) else "---"
        for _, *column in zip(head, *body, strict=True)
    ]
    lines = [f"| {' | '.join(row)} |\n" for row in (head, *body)]
    return "".join([lines[0], f"|{'|'.join(rules)}|\n", *lines[1:]])


def length_plot(names):
    columns = min(2, len(names))
    rows = -(-len(names) // columns)
    with plots.new_figure(5 * columns, 3.3 * rows) as figure:
        for number, name in enumerate(names, 1):
            systems = fast_and_peer(name)
            axes = figure.add_subplot(rows, columns, number, title=LANGUAGES[name], ylabel="UAS")
            ticks = [str(length.longest) for length in systems[0].lengths]
            plots.draw_lines(axes, ticks, [[bin.uas for bin in one.lengths] for one in systems])
            axes.set_xlabel("Words in the bin's longest sentence")
            axes.legend([system.name for system in systems])
        return plots.svg_of(figure)


def write_docs():
    page = (DOCS / "paper.md").read_text(encoding="utf-8")
    for table in (findings_table, trees_table, decoders_table, peers_table):
        start, end = f"<!-- {table.__name__} -->\n\n", "\n<!-- end -->"
        before, rest = page.split(start)
        page = before + start + markdown(table()) + rest[rest.index(end) :]
    with open_output(DOCS / "paper.md") as file:
        file.write(page)
    if names := parsed_with("fast"):
        with open_output(DOCS / "images" / "lengths.svg") as file:
            file.write(length_plot(names))


def main():
    command = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    command.add_argument("treebanks", nargs="*", help=f"default: {' '.join(TREEBANKS)}")
    command.add_argument("--no-training", action="store_true", help="use only finished models")
    arguments = command.parse_args()
    if unknown := set(arguments.treebanks) - set(TREEBANKS):
        command.error(f"{', '.join(sorted(unknown))}: choose from {', '.join(TREEBANKS)}")
    show_training()
    for treebank in arguments.treebanks or TREEBANKS:
        for recipe in RUNS:
            if is_trained(treebank, recipe) or not arguments.no_training:
                parse_with(treebank, recipe)
            else:
                print(f"{treebank}-{recipe} is not trained yet, and is left out")
    write_docs()


if __name__ == "__main__":
    main()
