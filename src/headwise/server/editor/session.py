"""One file being edited: its sentences, its history, and the thread that ranks it."""

from dataclasses import replace
from itertools import count, islice
from threading import Event, Lock, Thread
from typing import NamedTuple

from headwise.errors import InputError
from headwise.server.api import check_text
from headwise.server.editor.assistant import Assistant, Options
from headwise.server.editor.draft import ACCEPTED, Draft
from headwise.server.editor.edits import Edit
from headwise.server.editor.entries import Entry, Inventory
from headwise.server.editor.queue import Place, Queue, priorities
from headwise.server.editor.reparsing import Moves, correct
from headwise.server.editor.storage import Conflict, Storage
from headwise.server.editor.views import View, fault_views, unreadable_view, view_of
from headwise.syntax.validation import Fault

# In sentences. A small file is ranked as it opens, and a large one between requests.
SMALL_FILE, SENTENCES_AT_ONCE = 300, 16


class Change(NamedTuple):
    start: int
    old: list[Entry]
    new: list[Entry]


class Session:
    def __init__(self, storage: Storage, assistant: Assistant | None) -> None:
        self._storage, self._assistant = storage, assistant
        self._lock, self._has_unranked = Lock(), Event()
        self._turns = count()
        self._load()
        Thread(target=self._rank_in_background, daemon=True).start()

    def state(self, place: Place) -> View:
        with self._lock:
            if self._storage.refresh():
                self._load()
            state = self._state(place, {})
        self._has_unranked.set()
        return state

    def edit(self, edit: Edit, place: Place, revision: str) -> View:
        """If it returns, the change is in the file."""
        with self._lock:
            if revision != self._storage.revision:
                raise Conflict("another tab or program has changed the file")
            if edit.action in ("undo", "redo"):
                return self._state(replace(place, index=self._go_back(edit.action)), {})
            if place.index is None or not 0 <= place.index < len(self._entries):
                raise InputError("the file has no such sentence")
            moves = self._correct(place.index, edit)
            if edit.action == "check" and self._entries[place.index].is_faulty:
                notice = "Checked, but it has faults."
                return self._state(replace(place, step=0), {}) | {"notice": notice}
            return self._state(place, moves)

    def checked(self) -> str:
        with self._lock:
            return "".join("\n".join(e.lines) + "\n\n" for e in self._entries if e.is_checked)

    def _load(self) -> None:
        self._entries = list(map(Entry, self._storage.blocks))
        self._inventory = Inventory(self._assistant)
        self._undo: list[Change] = []
        self._redo: list[Change] = []
        first = self._entries[
            : SMALL_FILE if len(self._entries) <= SMALL_FILE else SENTENCES_AT_ONCE
        ]
        self._rank(first, priorities(first, self._assistant))

    def _correct(self, index: int, edit: Edit) -> Moves:
        old = self._entries[index : index + 1 + (edit.action == "join_sentence")]
        moves: Moves = {}
        if edit.action == "source":
            check_text(text := edit.value)
        elif all(entry.sentence for entry in old):
            drafts = [Draft.of(entry.sentence) for entry in old if entry.sentence]
            ids = {entry.id or "" for entry in self._entries}
            drafts, moves = correct(drafts, edit, self._assistant, ids)
            text = "".join(draft.conllu() for draft in drafts)
        else:
            raise InputError("the sentence cannot be read; put it right in its source first")
        blocks = self._storage.blocks_for(text, index, index + len(old))
        if blocks != [entry.block for entry in old]:
            change = Change(index, old, list(map(Entry, blocks)))
            self._save(change)
            self._undo.append(change)
            self._redo.clear()
        return moves

    def _go_back(self, action: str) -> int:
        source, target = (self._undo, self._redo)[:: 1 if action == "undo" else -1]
        if not source:
            raise InputError(f"there is nothing to {action}")
        index, old, new = source[-1]
        self._save(inverse := Change(index, new, old))
        source.pop()
        target.append(inverse)
        return index

    def _save(self, change: Change) -> None:
        index, old, new = change
        if len(old) == len(self._entries) and not new:
            raise InputError("the file would be empty")
        self._storage.replace(index, index + len(old), [entry.block for entry in new])
        self._entries[index : index + len(old)] = new
        self._inventory.count((entry for entry in old if entry.priority), -1)
        priority = old[0].priority if old else None
        for entry in new:
            entry.priority = entry.priority or priority or (False, 0.0)
            entry.turn = old[0].turn if old else entry.turn
            entry.is_faulty, entry.was_edited = bool(entry.faults()), True
        self._inventory.count(new, 1)

    def _state(self, place: Place, moves: Moves) -> View:
        entries = self._entries
        if not entries:
            raise InputError("the file has no sentences")
        queue = Queue(entries, place)
        index = queue.find(place.index, place.step)
        page = queue.page(index)
        if page["unranked"] and (place.index is None or place.step > 0):
            entries[index].turn = min(entries[index].turn, next(self._turns))
        stays = (place.step and index == place.index) or (place.index is None and not queue)
        neighbours = (
            entries[at].text if 0 <= at < len(entries) else "" for at in (index - 1, index + 1)
        )
        return {
            "name": self._storage.path.name,
            "path": str(self._storage.path.resolve()),
            "model": self._assistant and self._assistant.name,
            "revision": self._storage.revision,
            "index": index,
            "line": self._storage.line_of(index),
            "sentence": self._view(entries[index], moves if index == place.index else {}),
            "context": list(neighbours),
            "queue": page,
            "known": self._inventory.known(),
            "canUndo": bool(self._undo),
            "canRedo": bool(self._redo),
            "notice": "No other sentence is left in this queue." if stays else "",
        }

    def _view(self, entry: Entry, moves: Moves) -> View:
        conllu, faults = "\n".join(entry.lines), entry.faults()
        if entry.id and (twins := sum(other.id == entry.id for other in self._entries)) > 1:
            faults.append(Fault(1, f"{twins} sentences have the sent_id {entry.id!r}"))
        view = unreadable_view(conllu)
        if sentence := entry.sentence:
            blank: list[Options] = [{} for _ in sentence.words]
            options = self._assistant.options(sentence) if self._assistant else blank
            for word, own in zip(sentence.words, options, strict=True):
                self._inventory.extend(own, word.form)
            view = view_of(sentence, options, moves, ACCEPTED)
        return view | {"conllu": conllu, "faults": fault_views(faults, view["words"])}

    def _rank(self, entries: list[Entry], found: list[tuple[bool, float]]) -> None:
        for entry, priority in zip(entries, found, strict=True):
            if entry.priority is None:
                entry.priority, entry.is_faulty = priority, priority[0]
                self._inventory.count([entry], 1)

    def _rank_in_background(self) -> None:
        while self._has_unranked.wait():
            self._has_unranked.clear()
            entries = self._entries
            unranked = (entry for entry in list(entries) if entry.priority is None)
            while entries is self._entries and (some := list(islice(unranked, SENTENCES_AT_ONCE))):
                found = priorities(some, self._assistant)
                # Waiting here also leaves the processor to a request.
                with self._lock:
                    self._rank(some, found)
