"""What a treebank, a lexicon and raw text tell of lemmas."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

import regex

from headwise.document import Sentence, Word
from headwise.model.lemma_evidence import IN_TEXT, LemmaEvidence, tag_key
from headwise.model.lemmas import LemmaRule, words_with_own_lemmas
from headwise.model.spelling import plain

# A tag is uninflected if this share of its distinct words, and at least so many, are their lemma.
UNINFLECTED_SHARE, UNINFLECTED_WORDS = 0.9, 20
# A word that the text has only once may be a slip.
TEXT_OCCURRENCES, MOST_TEXT_WORDS = 2, 60_000
_LETTERS = regex.compile(r"[\p{L}\p{M}]{1,40}")
# Not the parts of an address or a handle.
_TEXT_WORD = regex.compile(r"(?<![\w@/.])[\p{L}\p{M}]{2,40}(?![\w@/]|\.\w)")


def learn_evidence(
    sentences: Sequence[Sentence],
    rules: Sequence[LemmaRule],
    lexicon: Iterable[tuple[str, str, str]],
    paragraphs: Iterable[str],
    earlier: LemmaEvidence,
) -> LemmaEvidence:
    """`earlier` is that of the model that training starts from, whose rules keep their ids."""
    words = [word for sentence in sentences for word in words_with_own_lemmas(sentence)]
    attested = defaultdict(
        set, {upos: set(all_.split()) for upos, all_ in earlier.attested.items()}
    )
    inflected = defaultdict(dict, {upos: dict(own) for upos, own in earlier.inflected.items()})
    for word in words:
        attested[word.upos].add(plain(word.lemma).lower())
    for form, lemma, upos in lexicon:
        form, lemma = plain(form).lower(), plain(lemma).lower()
        if _LETTERS.fullmatch(form) and _LETTERS.fullmatch(lemma):
            attested[upos].add(lemma)
            if form != lemma:
                inflected[upos].setdefault(form, lemma)
    attested[IN_TEXT].update(_text_words(paragraphs))
    of_tags, uninflected = _rules_of_tags(words, rules)
    for key, ids in earlier.rules.items():
        of_tags[key] = list(dict.fromkeys(ids + of_tags.get(key, [])))
    return LemmaEvidence(
        rules=of_tags,
        uninflected=sorted({*earlier.uninflected, *(uninflected - earlier.rules.keys())}),
        attested={
            upos: " ".join(sorted(filter(_LETTERS.fullmatch, lemmas)))
            for upos, lemmas in sorted(attested.items())
        },
        inflected=dict(inflected),
    )


def _text_words(paragraphs: Iterable[str]) -> list[str]:
    counts: Counter[str] = Counter()
    for paragraph in paragraphs:
        counts.update(_TEXT_WORD.findall(paragraph))
    common = counts.most_common(MOST_TEXT_WORDS)
    return [plain(word).lower() for word, count in common if count >= TEXT_OCCURRENCES]


def _rules_of_tags(
    words: Sequence[Word], rules: Sequence[LemmaRule]
) -> tuple[dict[str, list[int]], set[str]]:
    ids = {rule: id for id, rule in enumerate(rules)}
    counts: dict[str, Counter[LemmaRule | None]] = defaultdict(Counter)
    for form, lemma, key in dict.fromkeys(
        (word.form, word.lemma, tag_key((word.upos, word.xpos, word.feats))) for word in words
    ):
        counts[key][LemmaRule.between(form, lemma)] += 1
    uninflected = set()
    for key, own in counts.items():
        same = sum(count for rule, count in own.items() if rule and not rule.edits)
        if same >= max(UNINFLECTED_WORDS, UNINFLECTED_SHARE * own.total()):
            uninflected.add(key)
    of_tags = {
        key: [ids[rule] for rule, _ in own.most_common() if rule is not None and rule in ids]
        for key, own in counts.items()
    }
    return of_tags, uninflected
