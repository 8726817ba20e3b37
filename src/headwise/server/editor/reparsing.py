"""An edit, and what the parser makes of it. It changes only values that are its own."""

from collections.abc import Container, Sequence
from typing import NamedTuple

from headwise.document import UNSET, Word
from headwise.errors import InputError
from headwise.server.editor.assistant import Assistant
from headwise.server.editor.draft import ARC, FIELDS, ROOT, TAGS, Draft, Row, id_of
from headwise.server.editor.edits import Edit, carry_out

Cell = tuple[Row, str]
Values = dict[Cell, Row | str]
# For a word's id, the old value of each field that changed in the wake of an edit.
Moves = dict[int, dict[str, str]]
# What a change of one field may carry along in the same word.
_FOLLOWERS = {"head": ["deprel"], "upos": ["xpos", "feats", "lemma"], "xpos": ["feats", "lemma"]}


class Correction(NamedTuple):
    drafts: list[Draft]
    # Of the first draft.
    moves: Moves


def correct(
    drafts: list[Draft],
    edit: Edit,
    assistant: Assistant | None,
    taken_ids: Container[str] = (),
    *,
    parser_made: bool = False,
) -> Correction:
    """The drafts are used up. With `parser_made`, no person has had a hand in them elsewhere."""
    if not 0 < edit.word <= len(drafts[0].words):
        raise InputError(f"the sentence has no word {edit.word}")
    if edit.action == "parse" and drafts[0].is_checked:
        raise InputError("the sentence is checked; uncheck it first")
    word = drafts[0].words[edit.word - 1]
    before = {(row, name): getattr(row, name) for row, name in _cells(drafts, FIELDS)}
    free: set[Cell] = set()
    if assistant and edit.action not in ("check", "uncheck", "accept"):
        fields = _fields_in_use(drafts, assistant)
        for draft in drafts:
            free |= _parsers_own(draft, assistant, edit, word, parser_made)
        if edit.action == "release":
            free |= {(word, name) for name in word.corrected}
            free |= {(word, name) for mine in word.corrected for name in _FOLLOWERS.get(mine, ())}
    else:
        assistant, fields = None, []
    drafts, renewed, displaced = carry_out(edit, drafts, word, taken_ids)
    free |= {(row, name) for row in renewed for name in TAGS}
    free |= {(row, name) for row in displaced for name in ARC}
    for draft in drafts:
        if assistant and not draft.is_checked:
            _reparse(draft, assistant, free | _blanks(draft, before), fields)
        _carry_enhanced_arcs(draft, before)
    return Correction(drafts, _moves(drafts[0], before, (word, edit.field), edit.action))


def _cells(drafts: list[Draft], fields: Sequence[str]) -> list[Cell]:
    return [(row, name) for draft in drafts for row in draft.words for name in fields]


def _unset_by_people(draft: Draft, fields: list[str]) -> set[Cell]:
    return {(row, name) for row, name in _cells([draft], fields) if name not in row.corrected}


def _fields_in_use(drafts: list[Draft], assistant: Assistant) -> list[str]:
    """A treebank without lemmas or XPOS gets none."""
    tagged = [row for draft in drafts for row in draft.words if row.upos != UNSET]
    blank = [name for name in ("lemma", "xpos") if {getattr(r, name) for r in tagged} == {UNSET}]
    return [name for name in assistant.fields if name not in blank]


def _parsers_own(
    draft: Draft, assistant: Assistant, edit: Edit, word: Row, parser_made: bool
) -> set[Cell]:
    """A file does not say who wrote a value, but the model knows what it would have written."""
    if draft.is_checked:
        return set()
    cells = _unset_by_people(draft, assistant.fields)
    if parser_made or edit.action == "parse":
        return cells
    guesses = _guesses(draft, assistant, cells)
    agreed = {(row, name) for (row, name), value in guesses.items() if getattr(row, name) == value}
    if agreed == cells:
        return cells
    followers = _FOLLOWERS.get(edit.field, ()) if edit.action == "set" else ()
    return agreed & {(word, name) for name in followers}


def _blanks(draft: Draft, before: Values) -> set[Cell]:
    """In most columns `_` is a value, so only a word that has no annotation yet gets tags."""
    cells: set[Cell] = set()
    for row in draft.words:
        if all(before.get((row, name), UNSET) == UNSET for name in ("head", "upos")):
            cells |= {(row, name) for name in TAGS if getattr(row, name) == UNSET}
        cells |= {(row, name) for name in ARC if getattr(row, name) == UNSET}
    return cells


def _reparse(draft: Draft, assistant: Assistant, free: set[Cell], fields: list[str]) -> None:
    cells = free & _unset_by_people(draft, fields)
    for (row, name), value in _guesses(draft, assistant, cells).items():
        setattr(row, name, value)


def _guesses(draft: Draft, assistant: Assistant, cells: set[Cell]) -> Values:
    """What the model puts in these cells, given all the others."""
    rows, ids, words = draft.words, draft.ids(), []
    for id, row in enumerate(rows, 1):
        word = Word(id, row.form)
        for name in ("deprel", *TAGS):
            setattr(word, name, UNSET if (row, name) in cells else getattr(row, name))
        if (row, "head") not in cells and row.head != UNSET:
            word.head = int(id_of(row.head, ids))
        words.append(word)
    guesses: Values = {}
    for row, word in zip(rows, assistant.complete(words), strict=False):
        guesses |= {(row, name): getattr(word, name) for name in FIELDS}
        guesses[row, "head"] = rows[word.head - 1] if word.head else ROOT
    return {cell: value for cell, value in guesses.items() if cell in cells}


def _carry_enhanced_arcs(draft: Draft, before: Values) -> None:
    """In DEPS, the copy of a basic arc follows it. The arcs that only DEPS has stay."""
    if not any(row.deps for row in draft.nodes):
        return
    for row in draft.words:
        head, relation = (before.get((row, name), UNSET) for name in ARC)
        if (head, relation) == (row.head, row.deprel) and (row.deps or draft.is_checked):
            continue
        arcs = [arc for arc in row.deps if arc[0] == head]
        copies = [arc for arc in arcs if f"{arc[1]}:".startswith(f"{relation}:")] or arcs[:1]
        row.deps = [arc for arc in row.deps if arc not in copies]
        if (copies or not row.deps) and UNSET not in (row.head, row.deprel):
            # A subtype of its own, such as obl:with, holds while the relation does.
            same = copies and relation == row.deprel
            row.deps.append((row.head, copies[0][1] if same else row.deprel))


def _moves(draft: Draft, before: Values, edited: Cell, action: str) -> Moves:
    ids, moves = draft.ids(), dict[int, dict[str, str]]()
    for cell in _cells([draft], FIELDS):
        row, name = cell
        if before.get(cell, UNSET) != getattr(row, name) and (action, cell) != ("set", edited):
            moves.setdefault(int(ids[row]), {})[name] = id_of(before.get(cell, UNSET), ids)
    return moves
