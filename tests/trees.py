from headwise import Sentence, Word


def tree(words):
    """A sentence from `form/head/deprel`, then `/upos` and `/feats` where they matter."""
    rows = [[*word.split("/"), "_", "_"][:5] for word in words.split()]
    return Sentence(
        [
            Word(id, form, form.lower(), upos, "_", feats, int(head), deprel)
            for id, (form, head, deprel, upos, feats) in enumerate(rows, 1)
        ]
    )
