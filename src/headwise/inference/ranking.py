"""The K best trees of a sentence, as K sentences."""

import math
import re
from dataclasses import replace

from headwise.document import Sentence, comment_key

_OPENS = re.compile(r"new(doc|par)\b|global\.")


def ranked(sentence: Sentence, number: int) -> list[Sentence]:
    """A copy for each tree that was found. `number` stands in for a missing `sent_id`."""
    name, comments = sentence.sent_id or number, sentence.comments
    keys = list(map(comment_key, comments))
    if "sent_id" not in keys:
        at = keys.index("text") if "text" in keys else len(keys)
        comments = [*comments[:at], "# sent_id =", *comments[at:]]
    trees = []
    for rank, (score, changes) in enumerate(sentence._trees, 1):
        changed = {word.id: word for word in changes}
        tree = replace(
            sentence,
            words=[replace(changed.get(word.id, word)) for word in sentence.words],
            comments=[
                f"# sent_id = {name}-k{rank}" if comment_key(comment) == "sent_id" else comment
                for comment in comments
                if rank == 1 or not _OPENS.match(comment_key(comment))
            ],
            confidence=math.exp(score),
            rank=rank,
            score=score,
            _trees=(),
        )
        trees.append(tree)
    return trees
