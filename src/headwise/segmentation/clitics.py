"""Split unseen tokens into a host and its clitics, such as `dámelo` into da, me and lo."""

import unicodedata
from collections.abc import Iterator, Mapping, Sequence
from typing import NamedTuple

from headwise.model.vocabulary import Clitics

LONGEST_TOKEN = 40
# What may stand between a host and a clitic, and belongs to neither.
JOINERS = "-'"
# A word's kind: its UPOS or "_", whether the treebank has it as a host, how often raw text has it,
# and with how many different tails.
UNKNOWN = "_ 0 0 0"


class Reading(NamedTuple):
    words: list[str]
    features: list[str]
    first_tail: str


class Rewriter:
    def __init__(self, clitics: Clitics, *, heeds_marks: bool = True) -> None:
        self._tails, self._weights = clitics.tails, clitics.weights
        self._marked = tuple(tail for tail in self._tails if heeds_marks and tail[0] in JOINERS)
        self._endings = tuple(self._tails)
        self._sizes: dict[str, set[int]] = {}
        for tail in self._tails:
            self._sizes.setdefault(tail[-1], set()).add(len(tail))
        self.kinds: dict[str, str] = {}
        for kind, words in clitics.hosts.items():
            self.kinds.update(dict.fromkeys(words.split(), kind))

    def words(self, key: str, capital: bool) -> list[str] | None:
        """Return the words of the best reading, unless the token is more likely one word."""
        if not key.endswith(self._endings):
            return None
        best, most = None, 0.0
        for words, features, _ in self.readings(key, capital, self.kinds):
            if (score := self.score(features)) > most:
                best, most = words, score
        return best

    def tag_of(self, host: str) -> str:
        return self.kinds.get(host, UNKNOWN).partition(" ")[0]

    def score(self, features: list[str]) -> float:
        return sum(filter(None, map(self._weights.get, features)))

    def readings(self, key: str, capital: bool, kinds: Mapping[str, str]) -> Iterator[Reading]:
        for host, change, tails in self.hosts(key):
            if key.endswith(self._marked) and self._ignores_mark(tails):
                continue
            kind = kinds.get(host, UNKNOWN)
            # Letters can be added to any stem, so there must be such a word.
            if kind is UNKNOWN and change[2] and not (change[0] or change[1]):
                continue
            if kind.partition(" ")[0] in self._tails[tails[0]]["tags"]:
                clitics = [word for tail in tails for word in self._tails[tail]["words"]]
                yield Reading(
                    [host, *clitics],
                    _features(host, kind, "/".join(change), tails, capital),
                    tails[0],
                )

    def _ignores_mark(self, tails: list[str]) -> bool:
        """In `Macron's`, the mark shows where the host ends, so `on` is no clitic."""
        ending = "".join(tails)
        return any(ending[: -len(tail)].isalpha() for tail in self._marked if ending.endswith(tail))

    def hosts(self, key: str, after: Sequence[str] = ()) -> list[tuple[str, list[str], list[str]]]:
        """Each way to take tails off the token: the host, the change to its stem, and the tails."""
        found = []
        for size in self._sizes.get(key[-1], ()) if len(key) <= LONGEST_TOKEN else ():
            tail = self._tails.get(key[-size:]) if size < len(key) else None
            if tail and tail["most"] > len(after):
                stem, tails = key[:-size], [key[-size:], *after]
                for change in tail["changes"] if stem[-1] not in JOINERS else ():
                    marks, cut, added = change
                    bare = without_marks(stem, marks) if marks and not stem.isascii() else stem
                    if (bare != stem or not marks) and bare.endswith(cut):
                        found.append((bare.removesuffix(cut) + added, change, tails))
                if tail["most"] > len(tails):
                    found += self.hosts(stem, tails)
        return found


def without_marks(word: str, marks: str) -> str:
    apart = unicodedata.normalize("NFD", word)
    for mark in marks:
        apart = apart.replace(mark, "")
    return unicodedata.normalize("NFC", apart)


def _features(host: str, kind: str, change: str, tails: list[str], capital: bool) -> list[str]:
    tag, is_host, frequency, variety = kind.split()
    tail, edged, seen = tails[0], "^" + host, tag != "_" or frequency != "0"
    return [
        "",
        "t" + tails[-1],
        f"n{len(tails)}{seen}",
        f"j{tail[0].isalpha()}",
        "c" + change,
        f"c{change} {tail}",
        f"s{change} {seen}",
        "u" + tag,
        f"u{tag} {tail}",
        "f" + frequency,
        "v" + variety,
        f"A{capital and not seen}",
        "h" + is_host,
        f"h{is_host} {change == '//'}",
        f"u{tag} {change}",
        f"1{host[-1:]} {change}",
        f"2{edged[-2:]} {change}",
        f"2{edged[-2:]} {tail}",
        f"2{edged[-2:]} {seen}",
        "3" + edged[-3:],
        "4" + edged[-4:],
    ]
