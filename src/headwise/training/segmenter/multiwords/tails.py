"""The endings that stand for words, and how a stem changes before them."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from itertools import starmap
from typing import NamedTuple

from headwise.document import UNSET
from headwise.model.spelling import common_prefix_length
from headwise.model.vocabulary import Tail
from headwise.segmentation.clitics import JOINERS, without_marks
from headwise.training.segmenter.multiwords.evidence import WORD, Evidence
from headwise.training.segmenter.teacher import Words

MOST_TAILS = 3
# A shorter token may well be a stem and a word by chance.
TELLING_LENGTH = 7
# In a change, the first letter of the tail: `dallo` then teaches `dammi`.
DOUBLED = "="


class Analysis(NamedTuple):
    stem: str
    change: tuple[str, str, str]
    tails: list[tuple[str, Words]]


def _analyse(key: str, words: Words) -> Analysis | None:
    """The token as a stem, which a change turns into the first word, and tails for the others."""
    (host, *clitics), stem = words, key
    tails: list[tuple[str, Words]] = []
    while clitics and stem.endswith(clitics[-1]):
        rest = stem.removesuffix(clitics[-1]).rstrip(JOINERS)
        tails.insert(0, (stem[len(rest) :], (clitics.pop(),)))
        stem = rest
    marks = "".join(sorted(marks_of(stem) - marks_of(host)))
    shared = common_prefix_length(without_marks(stem, marks), host)
    if clitics:
        # They are not spelled out, as in `zum`.
        tails.insert(0, (stem[shared:], tuple(clitics)))
        stem = stem[:shared]
        marks = "".join(sorted(marks_of(stem) - marks_of(host)))
    cut = without_marks(stem, marks)[shared:]
    # A clitic between two hyphens is left to `infixes`.
    if not stem or not tails[0][0] or set(cut) & set(JOINERS) or tails[0][0].count("-") > 1:
        return None
    cut = DOUBLED if cut == tails[0][0][0] and not host[shared:] else cut
    return Analysis(stem, (marks, cut, host[shared:]), tails)


def marks_of(word: str) -> set[str]:
    return set(filter(unicodedata.combining, unicodedata.normalize("NFD", word)))


def without_foreign_additions(
    entries: Mapping[str, Words], first: Mapping[str, Words]
) -> dict[str, Words]:
    """Only the first treebank may add letters to a stem, which fits any word.

    A dialect's `velo` for `verlo` would otherwise make `ver` and `las` of `velas`.
    """

    def added(key: str, words: Words) -> str:
        analysis = _analyse(key, words) if len(words) > 1 else None
        return analysis.change[2] if analysis and not any(analysis.change[:2]) else ""

    allowed = {"", *starmap(added, first.items())}
    return {key: words for key, words in entries.items() if added(key, words) in allowed}


def learn_tails(
    entries: Mapping[str, Words], evidence: Evidence, guess: bool = True
) -> dict[str, Tail]:
    """Tails of one UPOS, joined in one way, share their hosts and changes.

    With `guess`, the raw text may add tails that no entry has.
    """
    analyses = {
        key: analysis
        for key, words in entries.items()
        if len(words) > 1 and all(map(WORD.fullmatch, (key, *words)))
        if (analysis := _analyse(key, words))
    }
    analyses = _without_slips(analyses)
    meanings: dict[str, Counter[Words]] = defaultdict(Counter)
    stems = defaultdict(set)
    for analysis in analyses.values():
        stems[analysis.tails[0][0]].add(analysis.stem)
        for tail, words in analysis.tails:
            meanings[tail][words] += 1
    words_of = {tail: counts.most_common(1)[0][0] for tail, counts in meanings.items()}
    groups = {tail: _group(tail, words[0], evidence) for tail, words in words_of.items()}
    for tail, like in sorted(_unseen_tails(stems, groups, entries, evidence) if guess else ()):
        words_of[tail], groups[tail] = (tail.lstrip(JOINERS),), groups[like]
    tags = defaultdict[str, set[str]](set)
    changes, most = defaultdict(set), Counter[str]()
    for key, analysis in analyses.items():
        host = entries[key][0]
        for group in (groups[tail] for tail, _ in analysis.tails):
            tags[group] |= {evidence.tag_of(host), evidence.tag_of(host, unless_only_in=key)}
            changes[group].add(analysis.change)
            most[group] = max(most[group], min(MOST_TAILS, len(analysis.tails)))
    return {
        tail: Tail(
            words=list(words_of[tail]),
            tags=sorted(tags[group]),
            most=most[group],
            changes=sorted(
                [part.replace(DOUBLED, tail[0]) for part in own] for own in changes[group]
            ),
        )
        for tail, group in groups.items()
    }


def _without_slips(analyses: dict[str, Analysis]) -> dict[str, Analysis]:
    """A tail that does not spell its words needs two tokens. One may be a typo, as `sà` is."""
    uses = Counter(tail for analysis in analyses.values() for tail in analysis.tails)
    return {
        key: analysis
        for key, analysis in analyses.items()
        if all(
            uses[tail, words] > 1 or tail.endswith("".join(words)) for tail, words in analysis.tails
        )
    }


def _group(tail: str, word: str, evidence: Evidence) -> str:
    return tail[0] * (tail[0] in JOINERS) + evidence.tag_of(word)


def _unseen_tails(
    stems: Mapping[str, set[str]],
    groups: Mapping[str, str],
    entries: Mapping[str, Words],
    evidence: Evidence,
) -> Iterator[tuple[str, str]]:
    """Words that raw text attaches to the treebank's stems, each with a tail that it resembles."""
    of_group = defaultdict[str, set[str]](set)
    example = {group: tail for tail, group in groups.items()}
    for tail, own in stems.items():
        of_group[groups[tail]] |= own
    known, followed = set[str]().union(*stems.values()), defaultdict(set)
    for group, own in of_group.items():
        if group[0] == "-":  # No hyphen follows a stem by chance, so any word of its kind counts.
            tags = Counter(evidence.tags[stem] for stem in sorted(own) if stem in evidence.tags)
            usual = max(tags, key=tags.__getitem__, default=None)
            own.update(word for word, tag in evidence.tags.items() if tag == usual)
    for token in evidence.raw:
        for size in range(1, len(token)):
            if token[:size] in known or (token[size] == "-" and token[:size] in evidence.tags):
                followed[token[size:]].add(token[:size])
    for tail, own in followed.items():
        word = tail.lstrip(JOINERS)
        if tail in groups or not word.isalpha():
            continue
        group, is_new = _group(tail, word, evidence), evidence.tag_of(word) == UNSET
        telling = [stem for stem in own & of_group[group] if len(stem + tail) >= TELLING_LENGTH]
        if len(telling) > 1 and not is_new:
            yield tail, example[group]
        elif is_new and word in evidence.raw and len(entries.get(word, ())) < 2:
            # A longer form of a clitic, as the Czech `byste` is of `by`.
            for like in (tail[:size] for size in range(2, len(tail))):
                if like in stems and 2 * len(own & stems[like]) > len(stems[like]):
                    yield tail, like
