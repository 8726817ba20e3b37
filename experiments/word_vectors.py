"""Count-based English word vectors for the bundled model, in GloVe's text format.

    python experiments/word_vectors.py vectors.txt TEXT.xz...

A word is described by the neighbours at each of the four nearest positions. Keeping the positions
apart groups words by their syntax rather than by their topic. The counts become positive pointwise
mutual information, and a truncated SVD shortens the rows.
"""

import lzma
import re
import sys
from collections import Counter

import numpy as np
import torch

from headwise.formats.files import open_output

WORDS = 32_000
CONTEXT_WORDS = 3_000
OFFSETS = (-2, -1, 1, 2)
DIMENSIONS = 96
# Close to the words of the English Web Treebank, which splits off clitics and hyphens.
WORD = re.compile(r"\w+(?=n't\b)|n't\b|'(?:s|m|d|re|ve|ll)\b|\d+(?:[.,:]\d+)+|\w+|\.\.\.|--|\S")
PLAIN = str.maketrans("‘’“”–—123456789", "''\"\"--000000000")


def read_words(paths):
    words = []
    for path in paths:
        with lzma.open(path, "rt", encoding="utf-8") as lines:
            for line in lines:
                words += WORD.findall(line.lower().translate(PLAIN))
                words.append("\n")
    return words


def positive_pmi(ranks):
    """A sparse matrix: words by (position, neighbour)."""
    cells = []
    for position, offset in enumerate(OFFSETS):
        neighbours = np.roll(ranks, -offset)
        known = (ranks < WORDS) & (neighbours < CONTEXT_WORDS)
        cells.append((ranks * len(OFFSETS) + position)[known] * CONTEXT_WORDS + neighbours[known])
    cells, counts = np.unique(np.concatenate(cells), return_counts=True)
    rows, columns = np.divmod(cells, len(OFFSETS) * CONTEXT_WORDS)
    smoothed = np.bincount(columns, counts) ** 0.75
    pmi = np.log(counts / np.bincount(rows, counts)[rows] / (smoothed / smoothed.sum())[columns])
    keep = pmi > 0
    values = pmi[keep] * np.log1p(counts[keep])
    values /= np.sqrt(np.bincount(rows[keep], values**2))[rows[keep]]
    return torch.sparse_coo_tensor(
        np.stack([rows[keep], columns[keep]]),
        values,
        (WORDS, len(OFFSETS) * CONTEXT_WORDS),
        dtype=torch.float32,
        check_invariants=True,
    )


def main(output, *paths):
    torch.manual_seed(1)
    words = read_words(sorted(paths))
    by_frequency = [word for word, _ in Counter(words).most_common()]
    rank = {word: index for index, word in enumerate(by_frequency)}
    matrix = positive_pmi(np.array([rank[word] for word in words]))
    left, weights, _ = torch.svd_lowrank(matrix, q=2 * DIMENSIONS, niter=4)
    vectors = torch.nn.functional.normalize((left * weights.sqrt())[:, :DIMENSIONS])
    with open_output(output) as file:
        for word, vector in zip(by_frequency, vectors.tolist(), strict=False):
            if word != "\n":
                print(word, *(f"{value:.4f}" for value in vector), file=file)


if __name__ == "__main__":
    main(*sys.argv[1:])
