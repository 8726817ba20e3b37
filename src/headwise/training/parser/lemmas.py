"""The lemmatizer's rules and dictionaries, from a dataset, a lexicon and raw text."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Mapping, Sequence
from functools import lru_cache
from operator import attrgetter

import regex

from headwise.document import UNSET
from headwise.model.lemmas import LemmaRule, keys_of
from headwise.model.privacy import is_personal
from headwise.model.spelling import plain, without_stress
from headwise.model.vocabulary import LemmatizerVocabulary, Paradigm
from headwise.parsing.lemmatizer import IN_TEXT, without_separator
from headwise.training.corpus.conventions import OPEN
from headwise.training.corpus.dataset import Dataset, Entry, Source

MOST_RULES = 400
# A habit holds for this share of the distinct words that it could, and for at least so many.
HABIT_SHARE, HABIT_WORDS = 0.85, 20
# A rule is tried on a tag's unknown words if this share of its known ones follow it.
RULE_SHARE = 0.002
# A word that the text has only once may be a slip.
TEXT_OCCURRENCES, MOST_TEXT_WORDS = 2, 60_000
# Only such words are stored, so that none is an address or a number.
WORD = regex.compile(r"(?=.{1,40}$)[\p{L}\p{M}]+(?:[_'-][\p{L}\p{M}]+)*")
_TEXT_WORD = regex.compile(r"(?<![\w@/.])[\p{L}\p{M}]{2,40}(?![\w@/]|\.\w)")
_rule_between = lru_cache(1_000_000)(LemmaRule.between)


def has_lemma(entry: Entry) -> bool:
    """Whether there is a lemma to learn. A number's lemma is never the number spelled out."""
    form, lemma = entry[:2]
    is_spelled_out = entry.upos == "NUM" and form.isdecimal() and lemma.isalpha()
    return not (lemma == UNSET or is_spelled_out or is_personal(form) or is_personal(lemma))


def rule_of(entry: Entry) -> LemmaRule | None:
    return _rule_between(without_stress(entry.form), entry.lemma) if has_lemma(entry) else None


def learn_rules(entries: Sequence[Entry]) -> list[LemmaRule]:
    """The rules that several words follow. The dictionary has the irregular ones."""
    rules = {entry[:2]: rule_of(entry) for entry in entries if has_lemma(entry)}
    counts = Counter(filter(None, rules.values()))
    common = [rule for rule, count in counts.most_common(MOST_RULES) if count > 2]
    return list(dict.fromkeys([LemmaRule(casing="lower"), LemmaRule(), *common])) if rules else []


def learn_lemmatizer(
    dataset: Dataset,
    listed: Mapping[str, set[str]],
    paragraphs: Iterable[str],
    earlier: LemmatizerVocabulary,
) -> LemmatizerVocabulary:
    """`listed` has a lexicon's lemmas by UPOS. The rules of an `earlier` model keep their ids."""
    pairs = zip(dataset.entries, dataset.counts, strict=True)
    counts = Counter({entry: count for entry, count in pairs if has_lemma(entry)})
    # Beside a teacher, which follows the first treebank, the others need not override the rules.
    is_student = dataset.gold_sentences < len(dataset.lengths)
    last = Source.FIRST_TREEBANK if is_student else Source.OTHER_TREEBANK
    gold = Counter({entry: count for entry, count in counts.items() if entry.source <= last})
    rules = list(dict.fromkeys(earlier.rules + learn_rules(list(counts))))
    if not rules:
        return LemmatizerVocabulary()
    paradigms = _paradigms(counts, rules)
    if "VERB" in listed:
        paradigms["VERB"] = Paradigm(_rules_of_verbs(counts, rules))
    for key, old in earlier.paradigms.items():
        new_rules = paradigms.get(key, old).rules
        paradigms[key] = old._replace(rules=list(dict.fromkeys(old.rules + new_rules)))
    marks = [e for e in gold if e.source == Source.FIRST_TREEBANK and e.upos == "PUNCT"]
    return LemmatizerVocabulary(
        rules=rules,
        dictionary=_without_personal_data(earlier.dictionary) | learn_dictionary(gold),
        paradigms=paradigms,
        attested=_attested(counts, listed, paragraphs, earlier.attested),
        exceptions=earlier.exceptions,
        particle_joiner=dataset.particle_joiner,
        keeps_typography=not any(e.form != plain(e.form) == e.lemma for e in marks),
    )


def learn_dictionary(entries: Counter[Entry]) -> dict[str, str]:
    """The commonest lemma for each key, unless a more general key already gives it."""
    counts: dict[tuple[str, ...], Counter[str]] = defaultdict(Counter)
    for entry, count in entries.items():
        keys = keys_of(without_stress(entry.form), entry.upos, entry.xpos)
        # No word is ever tagged with an open column.
        for level in range(2 * (entry.xpos == OPEN), len(keys)):
            counts[keys[level:]][entry.lemma] += count
    commonest = {keys: lemmas.most_common(1)[0][0] for keys, lemmas in counts.items()}
    return {keys[0]: lemma for keys, lemma in commonest.items() if commonest.get(keys[1:]) != lemma}


def _without_personal_data(dictionary: Mapping[str, str]) -> dict[str, str]:
    return {
        key: lemma
        for key, lemma in dictionary.items()
        if not (is_personal(key.partition("\t")[0]) or is_personal(lemma))
    }


def _attested(
    entries: Counter[Entry],
    listed: Mapping[str, set[str]],
    paragraphs: Iterable[str],
    earlier: Mapping[str, str],
) -> dict[str, str]:
    attested = defaultdict(set, {upos: set(lemmas.split()) for upos, lemmas in earlier.items()})
    for entry, count in entries.items():
        lemma = plain(entry.lemma).lower()
        # A teacher invents lemmas, but no text has an invented one as a word.
        is_in_text = count >= TEXT_OCCURRENCES and lemma == entry.form.lower()
        if entry.source != Source.TEACHER or (is_in_text and entry.upos not in (*listed, "PROPN")):
            attested[entry.upos].add(lemma)
    for upos, lemmas in listed.items():
        attested[upos] |= lemmas
    attested[IN_TEXT] |= set(_text_words(paragraphs)).difference(*attested.values())
    return {
        upos: " ".join(sorted(filter(WORD.fullmatch, lemmas)))
        for upos, lemmas in sorted(attested.items())
    }


def _text_words(paragraphs: Iterable[str]) -> list[str]:
    counts: Counter[str] = Counter()
    for paragraph in paragraphs:
        counts.update(_TEXT_WORD.findall(paragraph))
    common = counts.most_common(MOST_TEXT_WORDS)
    return [plain(word).lower() for word, count in common if count >= TEXT_OCCURRENCES]


def _paradigms(entries: Iterable[Entry], rules: Sequence[LemmaRule]) -> dict[str, Paradigm]:
    by_tag: dict[str, dict[tuple[str, str], Entry]] = defaultdict(dict)
    for entry in sorted(entries, key=attrgetter("source")):
        if OPEN not in entry.tag:
            by_tag["\t".join(entry.tag)].setdefault((entry.form, entry.lemma), entry)
    ids: dict[LemmaRule | None, int] = {rule: id for id, rule in enumerate(rules)}
    return {key: _paradigm(own, ids) for key, own in by_tag.items()}


def _rules_of_verbs(entries: Iterable[Entry], rules: Sequence[LemmaRule]) -> list[int]:
    """Those that replace the longest endings come first, as they seldom fit by chance."""
    used = {rule_of(entry) for entry in entries if entry.upos == "VERB"}
    ids = [id for id, rule in enumerate(rules) if rule in used and rule.old_suffix]
    return sorted(ids, key=lambda id: -len(rules[id].old_suffix))


def _paradigm(pairs: dict[tuple[str, str], Entry], ids: dict[LemmaRule | None, int]) -> Paradigm:
    """From a tag's distinct forms with their lemmas."""
    counts = Counter(map(rule_of, pairs.values())).most_common()
    # A teacher seldom has the edit rule that takes a separator out of a number.
    gold = [pair for pair, entry in pairs.items() if entry.source != Source.TEACHER]
    marks = sorted({mark for form, _ in gold for mark in form if not mark.isalnum()})
    return Paradigm(
        rules=[ids[rule] for rule, n in counts if rule in ids and n >= RULE_SHARE * len(pairs)],
        uninflected=_is_habit([form.lower() == lemma.lower() for form, lemma in pairs]),
        keeps_capitals=_is_habit([not lemma.islower() for form, lemma in pairs if form.istitle()]),
        separators="".join(mark for mark in marks if _is_habit(_leaves_out(mark, gold))),
    )


def _leaves_out(mark: str, pairs: Iterable[tuple[str, str]]) -> list[bool]:
    return [
        bare == lemma
        for form, lemma in pairs
        if mark in form and (bare := without_separator(form, mark)) != form
    ]


def _is_habit(cases: list[bool]) -> bool:
    return sum(cases) >= max(HABIT_WORDS, HABIT_SHARE * len(cases))
