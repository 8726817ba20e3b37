"""Rules for clitics, from the tokens that a treebank splits and those that it leaves whole."""

from bisect import bisect
from collections import ChainMap, Counter, defaultdict
from collections.abc import Mapping

from headwise.model.vocabulary import Clitics, Tail
from headwise.segmentation.clitics import UNKNOWN, Rewriter
from headwise.training.segmenter.multiwords.evidence import MOST_HOSTS, WORD, Evidence
from headwise.training.segmenter.multiwords.regression import Choice, fit
from headwise.training.segmenter.multiwords.tails import learn_tails
from headwise.training.segmenter.teacher import Words

PENALTY = 0.1
# Unseen tokens are split more often than those that a small treebank has.
SPLIT_WEIGHT = 2
FREQUENCIES, MOST_VARIETY = (1, 3, 30), 4
# With fewer hosts, the treebank's own words are enough.
OPEN_CLASS = 20
# A rule is not worth its time if it needs more tries than this for each token that it splits.
# Some clitics, such as the Italian `te`, only occur before another, so such a split counts more.
TRIES, FEWEST_TRIES, CHAIN_WEIGHT = 30, 100, 40


def learn_clitics(
    entries: Mapping[str, Words], evidence: Evidence, initial: Clitics | None
) -> Clitics | None:
    if not (tails := learn_tails(entries, evidence)):
        return initial
    tails = joined_tails(tails, initial.tails if initial else {})
    return fit_clitics(tails, entries, evidence, initial)


def fit_clitics(
    tails: dict[str, Tail],
    entries: Mapping[str, Words],
    evidence: Evidence,
    initial: Clitics | None,
) -> Clitics:
    """List the hosts for these tails, and weigh the features of a reading."""
    old = initial or Clitics({}, {}, {})
    entries = {key: words for key, words in entries.items() if WORD.fullmatch(key)}
    hosts = Counter(words[0] for words in entries.values() if len(words) > 1)
    by_kind = defaultdict(list)
    for word, kind in sorted((_kinds(tails, hosts, evidence) | Rewriter(old).kinds).items()):
        by_kind[kind].append(word)
    rules = Clitics(tails, {kind: " ".join(words) for kind, words in by_kind.items()}, {})
    choices = _choices(Rewriter(rules), entries, hosts, evidence)
    return rules._replace(weights=fit(choices, PENALTY, old.weights))


def pruned(clitics: Clitics, entries: Mapping[str, Words]) -> Clitics:
    """Stop trying a tail on a kind of host where it nearly always fails, such as `s` on nouns."""
    rewriter, scores = Rewriter(clitics), defaultdict(list)
    for key, right in entries.items():
        for words, _, tail in rewriter.readings(key, False, rewriter.kinds):
            tag = rewriter.tag_of(words[0])
            splits = tuple(words) == right
            scores[tail, tag].append(splits * (CHAIN_WEIGHT if len(words) > 2 else 1))
    useless = {pair for pair, own in scores.items() if len(own) > FEWEST_TRIES + TRIES * sum(own)}
    tails = {
        key: tail | {"tags": [tag for tag in tail["tags"] if (key, tag) not in useless]}
        for key, tail in clitics.tails.items()
    }
    return clitics._replace(tails={key: tail for key, tail in tails.items() if tail["tags"]})


def joined_tails(new: dict[str, Tail], old: dict[str, Tail]) -> dict[str, Tail]:
    return old | {key: _joined(tail, old.get(key, tail)) for key, tail in new.items()}


def _joined(new: Tail, old: Tail) -> Tail:
    return Tail(
        words=new["words"],
        tags=sorted({*new["tags"], *old["tags"]}),
        most=max(new["most"], old["most"]),
        changes=new["changes"] + [each for each in old["changes"] if each not in new["changes"]],
    )


def _kinds(tails: dict[str, Tail], hosts: Counter[str], evidence: Evidence) -> dict[str, str]:
    """Describe each word that resembles the treebank's hosts."""
    rewriter, taken = Rewriter(Clitics(tails, {}, {})), defaultdict(set)
    for token in evidence.raw:
        for host, _, own in rewriter.hosts(token):
            taken[host].add("".join(own))
    tags = set(map(evidence.tag_of, hosts))
    words = [word for word, tag in evidence.tags.items() if tag in tags]
    if len(hosts) > OPEN_CLASS:
        # Some hosts, such as the Italian `veder`, never stand alone.
        bound = Counter({host: len(own) for host, own in sorted(taken.items()) if len(own) > 2})
        likely = (evidence.raw + bound).most_common()
        words += [word for word, _ in likely if word not in evidence.tags][
            : max(MOST_HOSTS - len(words), MOST_HOSTS // 10)
        ]
    return {
        word: f"{evidence.tag_of(word)} {int(word in hosts)} "
        f"{bisect(FREQUENCIES, evidence.raw[word])} {min(len(taken[word]), MOST_VARIETY)}"
        for word in words
        if WORD.fullmatch(word)
    }


def _choices(
    rewriter: Rewriter, entries: Mapping[str, Words], hosts: Counter[str], evidence: Evidence
) -> list[Choice]:
    choices = []
    for key, words in entries.items():
        kinds: Mapping[str, str] = rewriter.kinds
        if len(words) > 1 and hosts[host := words[0]] == 1:
            # Hide what only this token says about its host, as if the token were unseen.
            of_raw = kinds.get(host, UNKNOWN).split(maxsplit=2)[2]
            kind = f"{evidence.tag_of(host, unless_only_in=key)} 0 {of_raw}"
            kinds = ChainMap({host: kind}, rewriter.kinds)
        readings = list(rewriter.readings(key, key not in evidence.lower, kinds))
        right = [at for at, reading in enumerate(readings) if tuple(reading.words) == words]
        if right or (readings and len(words) == 1):
            options = [reading.features for reading in readings]
            choices.append(Choice(options, right, SPLIT_WEIGHT if right else 1))
    return choices
