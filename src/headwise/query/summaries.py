"""The reports that need no pattern: each clause, and the statistics of each document or group."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, pairwise
from typing import NamedTuple, cast

from headwise.batch import Batch
from headwise.document import UNSET, comment_value
from headwise.errors import UsageError
from headwise.formats.conll.ids import opens_document
from headwise.query.patterns import DOC_ID, META, is_sentence_key
from headwise.query.reports import warn_of_unset_keys
from headwise.query.tables import Output, Row, Table
from headwise.query.trees import Trees
from headwise.syntax.clauses import ClauseIndexes, find_clauses
from headwise.syntax.phrase_text import PhraseSpeller
from headwise.syntax.phrases import Span
from headwise.syntax.statistics import Measures, TextStatistics, Totals, lexical_words

ROLES = ("agent", "patient", "recipient")
_ROLE_COLUMNS = {"lemma": str, "id": int, "start": int, "end": int}
CLAUSE_COLUMNS: dict[str, type] = {
    DOC_ID: str,
    "sent_id": str,
    "id": int,
    **dict.fromkeys(["predicate", "lemma", *ROLES], str),
    "passive": bool,
    "negated": bool,
    "reported_by": int,
    "start": int,
    "end": int,
    **{f"{role}.{key}": kind for role in ROLES for key, kind in _ROLE_COLUMNS.items()},
    "text": str,
}
_MEASURES: dict[str, type] = dict.fromkeys(Measures._fields, float) | {
    "sentences": int,
    "words": int,
}


class ClauseTable:
    """A row for each clause."""

    pattern = None

    def part(self, trees: Trees) -> list[Row]:
        batch, rows = trees.whole(), list[Row]()
        for at, language in enumerate(trees.languages):
            if at not in trees.faulty and (clauses := find_clauses(*trees.columns(at), language)):
                rows += _clause_rows(batch, at, clauses)
        return rows

    def write(self, parts: Iterable[list[Row]], output: Output) -> None:
        output.write_table(Table(CLAUSE_COLUMNS, parts, meta_at=2))


def _clause_rows(batch: Batch, at: int, clauses: Sequence[ClauseIndexes]) -> Iterator[Row]:
    span, origin, comments = (
        slice(*batch.bounds[at : at + 2]),
        batch.origins[at],
        batch.comments[at],
    )
    forms, lemmas = batch.forms[span], batch.lemmas[span]
    starts, ends = batch.starts[span], batch.ends[span]
    speller = PhraseSpeller(forms, batch.misc[span], batch.multiwords[at])
    sent_id = comment_value(comments, "sent_id")
    text = comment_value(comments, "text") or speller.text(Span(0, len(forms), 0))

    def details(role: Span | None) -> tuple[str | int | None, ...]:
        if role is None:
            return (None,) * len(_ROLE_COLUMNS)
        lemma = None if lemmas[role.head] == UNSET else lemmas[role.head]
        return lemma, role.head + 1, starts[speller.start(role)], ends[role.stop - 1]

    for clause in clauses:
        words = sorted([clause.predicate, *clause.particles])
        roles, reporter = (clause.agent, clause.patient, clause.recipient), clause.reported_by
        cells = [origin.doc_id, sent_id, clause.predicate + 1]
        cells += " ".join([forms[word] for word in words]), clause.lemma
        cells += [speller.text(role) if role else None for role in roles]
        cells += clause.passive, clause.negated
        cells.append(None if reporter is None else clauses[reporter].predicate + 1)
        cells += starts[words[0]], ends[words[-1]]
        yield origin.meta, [*cells, *chain.from_iterable(map(details, roles)), text]


class _Run(NamedTuple):
    """Neighbouring sentences of one document that have the same values of the keys."""

    values: tuple[str | None, ...]
    source: str
    meta: Mapping[str, str] | None
    opens_document: bool
    totals: Totals
    words: list[str]


class StatisticsTable:
    """A row for each document, or for each combination of values of `keys`."""

    pattern = None

    def __init__(self, keys: Sequence[str]) -> None:
        for key in keys:
            if not is_sentence_key(key):
                raise UsageError(f"--by {key}: write {META}KEY or {DOC_ID}, as in {META}outlet")
        self._by = list(dict.fromkeys(keys))
        self._keys = self._by or [DOC_ID]

    def part(self, trees: Trees) -> list[_Run]:
        if not (b := trees.batch):
            return []
        groups, opens = trees.groups(self._keys), list(map(opens_document, b.comments))
        starts = [at for at in range(len(b)) if not at or opens[at] or groups[at] != groups[at - 1]]
        source = trees.select([0]).origins[0].source
        forms, runs = cast(list[str], trees.values("form")), []
        for first, stop in pairwise([*starts, len(b)]):
            totals = Totals.sum([_totals(trees, at) for at in range(first, stop)])
            span = slice(trees.bounds[first], trees.bounds[stop])
            words = lexical_words(forms[span], b.upos[span], b.deprels[span])
            _, meta = trees.documents[first]
            runs.append(_Run(groups[first], source, meta, opens[first], totals, words))
        return runs

    def write(self, parts: Iterable[list[_Run]], output: Output) -> None:
        rows = self._groups(parts) if self._by else self._documents(parts)
        output.write_table(Table(dict.fromkeys(self._keys, str) | _MEASURES, rows, meta_at=1))

    def _groups(self, parts: Iterable[list[_Run]]) -> Iterator[list[Row]]:
        groups = defaultdict[tuple[str | None, ...], TextStatistics](TextStatistics)
        for run in chain.from_iterable(parts):
            groups[run.values].add(run.totals, run.words)
        warn_of_unset_keys(self._keys, groups)
        yield [(None, (*values, *text.measures())) for values, text in groups.items()]

    def _documents(self, parts: Iterable[list[_Run]]) -> Iterator[list[Row]]:
        """Yield each document's row once the next one has begun."""
        first, text = None, TextStatistics()
        for runs in parts:
            rows: list[Row] = []
            for run in runs:
                if first and (run.opens_document or run[:2] != first[:2]):
                    rows.append((first.meta, (*first.values, *text.measures())))
                    first, text = None, TextStatistics()
                first = first or run
                text.add(run.totals, run.words)
            yield rows
        if first:
            yield [(first.meta, (*first.values, *text.measures()))]


def _totals(trees: Trees, sentence: int) -> Totals:
    if sentence in trees.faulty:
        return Totals(1, trees.bounds[sentence + 1] - trees.bounds[sentence])
    columns = trees.columns(sentence)
    clauses = find_clauses(*columns, trees.languages[sentence])
    return Totals.of_tree(*columns[-2:], [clause.passive for clause in clauses])
