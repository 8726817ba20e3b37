"""Tokens that are one word in some places and several in others, such as the French `des`."""

from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Iterator, Mapping, Sequence

import regex

from headwise.document import UNSET, Sentence
from headwise.segmentation.multiwords import BEFORE, neighbour_features, own_features, token_key
from headwise.training.segmenter.multiwords.evidence import WORD
from headwise.training.segmenter.multiwords.readings import commonest_split, tokens_of
from headwise.training.segmenter.multiwords.regression import Choice, fit
from headwise.training.segmenter.teacher import Occurrence, Readings, TeacherTokens, Words

PENALTY = 1.0
# How often the rarer reading must occur, and its share. Anything less may be a slip.
EXAMPLES, SHARE = 3, 0.02
MANY_EXAMPLES, SMALL_SHARE = 10, 0.002
# The neighbours must leave at most this share of the errors of the commoner reading.
MOST_ERRORS = 0.85
COMMON = 0.25
# The most weights that are stored for a token.
MOST_WEIGHTS = 4000
MOST_RAW_EXAMPLES, RAW_WEIGHT = 20_000, 0.3
# A feature of raw examples alone, which is never stored.
_RAW = "raw"
_TOKEN = regex.compile(r"\w+(?:-\w+)*'?|\S")


def ambiguous_tokens(readings: Readings) -> dict[str, Words]:
    """Each with its commonest split."""
    found = {}
    for key, counts in readings.items():
        rarer = min(counts[key,], counts.total() - counts[key,])
        share = SHARE if rarer < MANY_EXAMPLES else SMALL_SHARE
        if rarer >= max(EXAMPLES, share * counts.total()) and WORD.fullmatch(key):
            found[key] = commonest_split(counts)
    return {key: words for key, words in found.items() if len(words) > 1}


def learn_contexts(
    tokens: Mapping[str, Words],
    sentences: Sequence[Sentence],
    entries: Mapping[str, Words],
    paragraphs: Sequence[str],
    initial: Mapping[str, Mapping[str, float]],
    teacher: TeacherTokens | None,
) -> dict[str, dict[str, float]]:
    if not tokens:
        return {}
    choices, lexemes, contexts = _gold_choices(tokens, sentences), _lexemes(sentences), {}
    if teacher:
        for key, occurrences in teacher.occurrences(list(tokens)):
            own = choices[key] + list(map(_choice, occurrences))
            if key in initial or _context_helps(own):
                weights = fit(own, PENALTY, initial.get(key, {}))
                largest = sorted(weights, key=lambda name: -abs(weights[name]))[:MOST_WEIGHTS]
                contexts[key] = {name: weights[name] for name in largest}
        return contexts
    for key, split in tokens.items():
        # Raw text has no answers, but a word's other forms keep the company that it keeps:
        # `un` that of the article `des`, and `du` that of `de` and `les`.
        whole = [other for other, own in lexemes.items() if own == lexemes.get(key)]
        alike = {other: False for other in whole if entries.get(other) == (other,)}
        alike |= {other: True for other, own in entries.items() if own[1:] and own[0] == split[0]}
        alike.pop(key, None)
        raw = list(_raw_choices(alike, paragraphs)) if len(set(alike.values())) == 2 else []
        raw = raw[:: 1 + len(raw) // MOST_RAW_EXAMPLES]
        weights = fit(_evened(choices[key]) + raw, PENALTY, initial.get(key, {}))
        contexts[key] = {feature: weight for feature, weight in weights.items() if feature != _RAW}
    return contexts


def _context_helps(choices: list[Choice]) -> bool:
    """Whether the neighbours predict held-out choices, as they do not if one reading is a slip."""
    errors, splits = 0, sum(len(choice.right) for choice in choices)
    if (rarer := min(splits, len(choices) - splits)) < EXAMPLES:
        return False
    for half in (0, 1):
        weights = fit(choices[half::2], PENALTY, {})
        for [features], right, _ in choices[1 - half :: 2]:
            errors += (sum(weights.get(name, 0) for name in features) > 0) != bool(right)
    return errors < MOST_ERRORS * rarer


def _gold_choices(tokens: Container[str], sentences: Iterable[Sentence]) -> dict[str, list[Choice]]:
    choices = defaultdict(list)
    for sentence in sentences:
        forms = [token.form for token in sentence.tokens]
        for at, token in enumerate(sentence.tokens):
            if (key := token_key(token.form)) in tokens:
                before = forms[max(0, at - 2) : at][::-1]
                after, is_split = forms[at + 1 : at + 3], token.last > token.first
                choices[key].append(_choice(Occurrence(token.form, before, after, is_split)))
    return choices


def _choice(occurrence: Occurrence) -> Choice:
    form, before, after, is_split = occurrence
    return Choice([own_features(form, before) + neighbour_features(before, after)], [0] * is_split)


def _evened(choices: list[Choice]) -> list[Choice]:
    """Where both readings are common, the genre decides which is more so. They weigh the same."""
    counts = Counter(bool(choice.right) for choice in choices)
    if min(counts[False], counts[True]) < COMMON * len(choices):
        return choices
    return [each._replace(weight=len(choices) / 2 / counts[bool(each.right)]) for each in choices]


def _lexemes(sentences: Iterable[Sentence]) -> dict[str, tuple[str, str]]:
    """The usual lemma and UPOS of each token, where it is one word."""
    counts = Counter(
        (token_key(token.form), words[0].lemma, words[0].upos)
        for sentence in sentences
        for token, words in tokens_of(sentence)
        if len(words) == 1 and words[0].lemma != UNSET
    )
    return {key: (lemma, upos) for (key, lemma, upos), _ in reversed(counts.most_common())}


def _raw_choices(alike: Mapping[str, bool], paragraphs: Iterable[str]) -> Iterator[Choice]:
    """Only what comes before counts, since what follows agrees with the other form."""
    for paragraph in paragraphs:
        forms = _TOKEN.findall(paragraph.replace("’", "'"))
        for at, form in enumerate(forms):
            if (splits := alike.get(form.lower())) is not None:
                features = neighbour_features(forms[max(0, at - 2) : at][::-1], ())
                features = [_RAW, *(feature for feature in features if feature[0] == BEFORE)]
                yield Choice([features], [0] * splits, RAW_WEIGHT)
