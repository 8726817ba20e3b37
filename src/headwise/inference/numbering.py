"""Ids for the sentences that we made. They are given last, since a worker sees only its window."""

from collections import defaultdict
from itertools import count

from headwise.batch import Batch, Opening
from headwise.formats.escaping import printable


class Numbering:
    def __init__(self) -> None:
        self._numbers, self._prefix = count(1), ""
        self._unopened: str | None = None

    def open(self, document: Opening) -> None:
        self._unopened = document.id
        if document.prefix is not None:
            # A sent_id has no spaces.
            self._numbers, self._prefix = count(1), "_".join(printable(document.prefix).split())

    def __call__(self, batch: Batch) -> Batch:
        """The same Batch, with `# sent_id` before each `# text`, which is the last comment."""
        openings = defaultdict(list)
        for at, opening in batch.openings:
            openings[at].append(opening)
        for at, comments in enumerate(batch.comments):
            for opening in openings.pop(at, ()):
                self.open(opening)
            comments.insert(-1, f"# sent_id = {self._prefix}{next(self._numbers)}")
            if self._unopened is not None:
                comments.insert(0, f"# newdoc id = {printable(self._unopened)}".rstrip())
                self._unopened = None
        for opening in openings.pop(len(batch), ()):
            self.open(opening)
        return batch
