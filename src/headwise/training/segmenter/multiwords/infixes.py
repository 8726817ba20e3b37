"""Clitics inside their host, as in the Portuguese `dir-se-ia`, which is diria and se."""

from collections.abc import Mapping

from headwise.document import UNSET
from headwise.model.vocabulary import Clitics, Tail
from headwise.training.segmenter.multiwords.evidence import Evidence
from headwise.training.segmenter.multiwords.regression import SURE
from headwise.training.segmenter.multiwords.tails import marks_of
from headwise.training.segmenter.teacher import Words


def is_infixed(key: str, words: Words) -> bool:
    parts = key.split("-")
    return len(parts) == len(words) + 1 == 3 and parts[1] == words[1]


def with_infixes(clitics: Clitics, entries: Mapping[str, Words], evidence: Evidence) -> Clitics:
    """Let any clitic stand before any ending that these entries or the raw text put after one."""
    examples = {key: words[0] for key, words in entries.items() if is_infixed(key, words)}
    found = [key.split("-") for key, host in examples.items() if host.endswith(key.split("-")[2])]
    # All stems end in one letter. An accent on the stem may stand for it, as in `fá-lo-ia`.
    links = {examples["-".join(parts)].removesuffix(parts[2])[-1:] for parts in found}
    if len(links) != 1:
        return clitics
    [link], kinds = links, {evidence.tag_of(clitic) for _, clitic, _ in found}
    inner = {
        key[1:] for key in clitics.tails if key[0] == "-" and evidence.tag_of(key[1:]) in kinds
    }
    inner.update(clitic for _, clitic, _ in found)
    tokens = (token.split("-") for token in evidence.raw if token.count("-") == 2)
    hosts = {word for words in clitics.hosts.values() for word in words.split()}
    found += [p for p in tokens if p[1] in inner and p[0].endswith(link) and p[0] in hosts]
    accents = {mark for key, own in entries.items() if own[1:] for mark in _last_accent(key)}
    tags = sorted({UNSET, *(kind.partition(" ")[0] for kind in clitics.hosts)})
    tails = {
        f"-{clitic}-{ending}": Tail(
            words=[clitic],
            tags=tags,
            most=1,
            changes=[["", link, link + ending], *([a, "", link + ending] for a in sorted(accents))],
        )
        for clitic in sorted(inner)
        for ending in sorted({parts[2] for parts in found} - inner)
    }
    weights = {"t" + tail: SURE for tail in tails}
    return clitics._replace(tails=clitics.tails | tails, weights=clitics.weights | weights)


def _last_accent(key: str) -> set[str]:
    stem, hyphen, _ = key.partition("-")
    return marks_of(stem[-1:]) if hyphen else set()
