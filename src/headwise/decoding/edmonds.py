"""The best single-root tree, crossing arcs allowed (Chu and Liu 1965; Edmonds 1967).

This is the quadratic, path-growing form (Tarjan 1977). One child of the root comes for free:
rank trees first by how few root arcs they have, and a node takes the root only when nothing else
can head it. So the words contract into one node, which then takes its best root arc.
"""

import numpy as np
from numpy.typing import NDArray


def edmonds(scores: NDArray[np.float64]) -> list[int] | None:
    """The heads, or None if every tree has a forbidden arc. Overwrites `scores`."""
    size = len(scores)
    # Rows are nodes: words, and cycles, each of which reuses the row of a member. Columns stay
    # words, and `entries[row, head]` is the word inside the node at which that arc arrives.
    entries = np.repeat(np.arange(size, dtype=np.int32)[:, None], size, axis=1)
    row_of_word = np.arange(size)
    node_of_row = list(range(size))
    columns = np.arange(size)
    parents: dict[int, int] = {}
    arcs: dict[int, tuple[int, int]] = {}
    nodes = size
    rooted = False
    finished: set[int] = set()

    for start in range(1, size):
        path = [int(row_of_word[start])]
        while path[-1] not in finished:
            row = path[-1]
            head = int(scores[row, 1:].argmax()) + 1
            if scores[row, head] == -np.inf:
                if rooted or scores[row, 0] == -np.inf:
                    return None
                head, rooted = 0, True
            arcs[node_of_row[row]] = (int(entries[row, head]), head)
            if head == 0:
                break
            scores[row] -= scores[row, head]
            head_row = int(row_of_word[head])
            if head_row not in path:
                path.append(head_row)
                continue
            cycle = path[path.index(head_row) :]
            del path[len(path) - len(cycle) + 1 :]
            best = np.array(cycle)[scores[cycle].argmax(axis=0)]
            scores[head_row], entries[head_row] = scores[best, columns], entries[best, columns]
            for member in cycle:
                parents[node_of_row[member]] = nodes
                row_of_word[row_of_word == member] = head_row
            scores[head_row, row_of_word == head_row] = -np.inf
            node_of_row[head_row], nodes = nodes, nodes + 1
        finished.update(path)
    return _expand(arcs, parents, size)


def _expand(arcs: dict[int, tuple[int, int]], parents: dict[int, int], size: int) -> list[int]:
    """Outermost first, a node's arc displaces those of the nodes inside it that it enters."""
    heads = [0] * size
    displaced = set()
    for node in sorted(arcs, reverse=True):
        if node not in displaced:
            inner, head = arcs[node]
            heads[inner] = head
            while inner != node:
                displaced.add(inner)
                inner = parents[inner]
    return heads[1:]
