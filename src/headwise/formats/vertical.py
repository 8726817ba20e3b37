"""Writes the vertical format of CWB and Sketch Engine: a word a line, between tags."""

import re
from collections.abc import Iterable, Iterator
from html import escape

from headwise.batch import Batch
from headwise.document import UNSET, Origin, comment_key, comment_value
from headwise.formats.conll.ids import opens_document
from headwise.formats.metadata import one_line
from headwise.syntax import has_space

_NOT_IN_NAME = re.compile(r"[^\w-]|^(?=[\d-])")


def format_vertical(batches: Iterable[Batch]) -> Iterator[str]:
    """The columns are the form, lemma, UPOS, XPOS, features, id, head and relation."""
    document = None
    for batch in batches:
        rows, lines = _rows(batch), []
        for span, comments, origin in zip(
            batch.spans(), batch.comments, batch.origins, strict=True
        ):
            if document != (origin.doc_id, origin.meta) or opens_document(comments):
                lines += ["</p>", "</doc>"] * bool(document) + [_doc_tag(origin), "<p>"]
                document = origin.doc_id, origin.meta
            elif any(comment_key(line) in ("newpar", "newpar id") for line in comments):
                lines += ["</p>", "<p>"]
            id = comment_value(comments, "sent_id")
            lines += [_tag("s", {"id": id} if id else {}), *rows[span], "</s>"]
        yield "\n".join([*lines, ""])
    yield "</p>\n</doc>\n" * bool(document)


def _rows(batch: Batch) -> list[str]:
    """Return each word's line, with the tags of its token."""
    heads = [UNSET if head is None else head for head in batch.heads]
    columns = batch.forms, batch.lemmas, batch.upos, batch.xpos, batch.feats, batch.ids, heads
    text = "\n".join(map("\t".join(["{}"] * 8).format, *columns, batch.deprels))
    # Doubled quotes would be read back as a spreadsheet's quoting.
    rows = escape(text, quote=False).replace('""', "&quot;&quot;").split("\n")
    miscs = batch.misc.copy()
    for start, tokens in zip(batch.bounds, batch.multiwords, strict=False):
        for token in tokens:
            first, last = start + token.first - 1, start + token.last - 1
            rows[first] = f"{_tag('mwt', {'form': token.form})}\n{rows[first]}"
            rows[last] += "\n</mwt>"
            miscs[last] = token.misc
    for at, misc in enumerate(miscs):
        if not has_space(misc):
            rows[at] += "\n<g/>"
    return rows


def _doc_tag(origin: Origin) -> str:
    attributes = {"id": origin.doc_id or ""}
    for key, value in (origin.meta or {}).items():
        name = _NOT_IN_NAME.sub("_", key)
        while name in attributes:
            name += "_"
        attributes[name] = value
    if origin.doc_id is None:
        del attributes["id"]
    return _tag("doc", attributes)


def _tag(name: str, attributes: dict[str, str]) -> str:
    values = (escape(one_line(v), quote=False).replace('"', "&quot;") for v in attributes.values())
    return "".join([f"<{name}", *map(' {}="{}"'.format, attributes, values), ">"])
