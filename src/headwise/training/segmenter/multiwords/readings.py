"""The words that each token stands for. Where treebanks differ, the first is followed."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping

from headwise.document import UNSET, Sentence, Token, Word
from headwise.segmentation.clitics import Rewriter
from headwise.segmentation.multiwords import MOST_WORDS, token_key
from headwise.training.segmenter.teacher import Readings, Words

LEAST_AGREEMENT = 0.7
# A token that a teacher leaves whole counts once. It misses far more splits than it invents.
GOLD_WEIGHT, SPLIT_WEIGHT = 5, 4


def tokens_of(sentence: Sentence) -> Iterator[tuple[Token, list[Word]]]:
    return ((token, sentence.words[token.first - 1 : token.last]) for token in sentence.tokens)


def count_readings(sentences: Iterable[Sentence]) -> Readings:
    readings: Readings = defaultdict(Counter)
    for sentence in sentences:
        for token, words in tokens_of(sentence):
            key, parts = token_key(token.form), tuple(token_key(word.form) for word in words)
            readings[key][(key,) if key.isalpha() and _is_misspelt_noun(words) else parts] += 1
    return dict(readings)


def _is_misspelt_noun(words: list[Word]) -> bool:
    """`travelers` may be a slip for `traveler's`, but elsewhere it is a word."""
    return words[0].upos in ("NOUN", "PROPN") and "Typo=Yes" in words[-1].feats


def commonest(readings: Readings) -> dict[str, Words]:
    return {key: counts.most_common(1)[0][0] for key, counts in readings.items()}


def several(entries: Mapping[str, Iterable[str]]) -> dict[str, list[str]]:
    lists = {key: list(words) for key, words in entries.items()}
    return {key: words for key, words in lists.items() if 1 < len(words) <= MOST_WORDS}


def reconciled(first: Readings, others: Iterable[Readings]) -> Readings:
    """Another treebank adds the tokens that the first lacks, unless it splits them in its own way.

    It does so if, of the tokens that both have and that either splits with that last word, the two
    split more differently than alike.
    """
    own, added = commonest(first), defaultdict[str, Counter[Words]](Counter)
    for readings in others:
        theirs, agreement = commonest(readings), Counter[str]()
        for key in own.keys() & theirs.keys():
            for last in {words[-1] for words in (own[key], theirs[key]) if len(words) > 1}:
                agreement[last] += 1 if own[key][1:] == theirs[key][1:] else -1
        for key, words in theirs.items():
            if key not in own and (len(words) == 1 or agreement[words[-1]] >= 0):
                added[key] += readings[key]
    return first | added


def agrees(teacher: Readings, first: Readings) -> bool:
    """Whether a teacher splits the tokens that the treebank splits, and no others."""
    ours, theirs = commonest(first), commonest(teacher)
    pairs = [(len(ours[key]) > 1, len(theirs[key]) > 1) for key in ours.keys() & theirs.keys()]
    return sum(map(all, pairs)) > LEAST_AGREEMENT * sum(map(any, pairs))


def with_teacher(
    gold: Readings, teacher: Readings, rewriter: Rewriter | None, verbs: Container[str] = ()
) -> Readings:
    """Add a teacher's choices to split. The words inside come from the treebanks where they can."""
    readings = {
        key: Counter({words: GOLD_WEIGHT * count for words, count in counts.items()})
        for key, counts in gold.items()
    }
    for key, counts in teacher.items():
        own = readings.get(key, Counter())
        split, given = commonest_split(counts), commonest_split(own)
        # What a treebank has once may be a slip, as `veder` and `li` for `vederlo` is.
        if given and own[given] == GOLD_WEIGHT and given[-1:] != split[-1:] and spells(split, key):
            del own[given]
        if words := split and (commonest_split(own) or _words_inside(key, split, rewriter, verbs)):
            own[words] += SPLIT_WEIGHT * (counts.total() - counts[key,])
        if counts[key,]:
            own[key,] += counts[key,]
        if own:
            readings[key] = own
    return readings


def with_missed(
    readings: Readings, tags: Counter[tuple[str, str]], rewriter: Rewriter, verbs: Container[str]
) -> Readings:
    """A verb of the teacher's that no lexicon lists is split, if a listed verb is then its host.

    If the teacher seems to miss a clitic in more tokens than it finds it in, the lexicon rather
    lacks an inflection. A list of lemmas would otherwise make `make` and `s` of `makes`.
    """
    missed: dict[str, Words] = {}
    for key, upos in tags:
        if upos == "VERB" and key not in verbs and key in readings:
            found = (tuple(each.words) for each in rewriter.readings(key, False, rewriter.kinds))
            if words := next((own for own in found if own[0] in verbs and spells(own, key)), ()):
                missed[key] = words
    balance = Counter(words[-1] for words in map(commonest_split, readings.values()) if words)
    balance.subtract(words[-1] for words in missed.values())
    readings = dict(readings)
    for key, words in missed.items():
        if balance[words[-1]] >= 0:
            count = tags[key, "VERB"]
            readings[key] = readings[key] + Counter({words: count}) - Counter({(key,): count})
    return readings


def with_whole(readings: Readings, words: Container[str], hosts: Container[str]) -> Readings:
    """Undo the splits of these words, unless one of the hosts is the first part."""
    return readings | {
        key: Counter({(key,): counts.total()})
        for key, counts in readings.items()
        if key in words and (split := commonest_split(counts)) and split[0] not in hosts
    }


def _words_inside(
    key: str, of_teacher: Words, rewriter: Rewriter | None, verbs: Container[str]
) -> Words:
    """Take the rules' best reading, or the teacher's words if the rules have none."""
    # No rule makes up a fused function word, as in `kdyby`, so the teacher has it from a treebank.
    host = rewriter.tag_of(of_teacher[0]) if rewriter else UNSET
    if host in ("ADP", "SCONJ", "PRON") and not spells(of_teacher, key):
        return of_teacher
    if not (rewriter and (readings := list(rewriter.readings(key, False, rewriter.kinds)))):
        return of_teacher if spells(of_teacher, key) else ()
    readings = [each for each in readings if each.words[-1] == of_teacher[-1]] or readings
    # Only the last word of a token is ever fused with the one before it.
    readings = [each for each in readings if "".join(each.words[1:-1]) in key]
    known = [e for e in readings if rewriter.tag_of(e.words[0]) != UNSET or e.words[0] in verbs]
    spelled = [each for each in readings if spells(tuple(each.words), key) and key not in verbs]
    # An unknown host that ends like a clitic, such as `dirte` in `dirtelo`, nearly always has one.
    most = max((len(each.words) for each in spelled), default=0)
    likely = known or [each for each in spelled if len(each.words) == most]
    return tuple(max(likely, key=lambda e: rewriter.score(e.features)).words) if likely else ()


def spells(words: Words, key: str) -> bool:
    """Whether the words have the letters of the token, whatever their accents."""
    return _letters("".join(words)) == _letters(key)


def commonest_split(counts: Counter[Words]) -> Words:
    return next((words for words, _ in counts.most_common() if len(words) > 1), ())


def _letters(text: str) -> list[str]:
    return list(filter(str.isalpha, unicodedata.normalize("NFD", text)))
