"""Count-based English word vectors for the bundled model, in GloVe's text format.

    python experiments/word_vectors.py vectors.txt TEXT.xz...

A word is described by the neighbours at each of the four nearest positions. Keeping the positions
apart groups words by their syntax rather than by their topic. The counts become positive pointwise
mutual information, and a truncated SVD shortens the rows. One more number says how often the word
has a capital.
"""

import lzma
import re
import sys
from collections import Counter

import numpy as np
import torch

from headwise.formats.writing import open_output

WORDS = 32_000
FREQUENT_WORDS, ENDINGS = 3_000, 200
CONTEXTS = FREQUENT_WORDS + ENDINGS
OFFSETS = (-2, -1, 1, 2)
DIMENSIONS = 95
# Close to the words of the English Web Treebank, which splits off clitics and hyphens.
WORD = re.compile(
    r"\w+(?=n't\b)|n't\b|'(?:s|m|d|re|ve|ll)\b|\d+(?:[.,:]\d+)+|\w+|\.\.\.|--|\S", re.I
)
PLAIN = str.maketrans("‘’“”–—123456789", "''\"\"--000000000")


def read_words(paths):
    words = []
    for path in paths:
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            for line in lines:
                words += WORD.findall(line.translate(PLAIN))
                words.append("\n")
    return words


def ranks_of(items):
    """The distinct items from the commonest down, and each item's place among them."""
    by_frequency = [item for item, _ in Counter(items).most_common()]
    rank = {item: index for index, item in enumerate(by_frequency)}
    return by_frequency, np.array([rank[item] for item in items])


def positive_pmi(ranks, contexts):
    """A sparse matrix: words by (position, neighbour)."""
    cells = []
    for position, offset in enumerate(OFFSETS):
        rows = ranks * len(OFFSETS) + position
        cells.append((rows * CONTEXTS + np.roll(contexts, -offset))[ranks < WORDS])
    cells, counts = np.unique(np.concatenate(cells), return_counts=True)
    rows, columns = np.divmod(cells, len(OFFSETS) * CONTEXTS)
    smoothed = np.bincount(columns, counts) ** 0.75
    pmi = np.log(counts / np.bincount(rows, counts)[rows] / (smoothed / smoothed.sum())[columns])
    keep = pmi > 0
    values = pmi[keep] * np.log1p(counts[keep])
    values /= np.sqrt(np.bincount(rows[keep], values**2))[rows[keep]]
    return torch.sparse_coo_tensor(
        np.stack([rows[keep], columns[keep]]),
        values,
        (WORDS, len(OFFSETS) * CONTEXTS),
        dtype=torch.float32,
        check_invariants=True,
    )


def capital_shares(words, ranks):
    """How often each word has a capital right after a lower-case word, as names do."""
    telling = np.roll([word.islower() for word in words], 1)
    capital = telling & [word[0].isupper() for word in words]
    return (np.bincount(ranks, capital) + 0.5) / (np.bincount(ranks, telling) + 1)


def main(output, *paths):
    torch.manual_seed(1)
    words = read_words(sorted(paths))
    by_frequency, ranks = ranks_of([word.lower() for word in words])
    # A rarer neighbour counts by its ending, or as a name.
    contexts, rare = ranks.copy(), np.flatnonzero(ranks >= FREQUENT_WORDS)
    _, endings = ranks_of(["Name" if words[i][0].isupper() else words[i][-2:] for i in rare])
    contexts[rare] = FREQUENT_WORDS + endings.clip(max=ENDINGS - 1)
    left, weights, _ = torch.svd_lowrank(positive_pmi(ranks, contexts), q=2 * DIMENSIONS, niter=4)
    vectors = torch.nn.functional.normalize((left * weights.sqrt())[:, :DIMENSIONS]).numpy()
    vectors = np.column_stack([vectors, capital_shares(words, ranks)[:WORDS] - 0.5])
    with open_output(output) as file:
        for word, vector in zip(by_frequency, vectors.tolist(), strict=False):
            if word != "\n":
                print(word, *(f"{value:.4f}" for value in vector), file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
