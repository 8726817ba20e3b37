"""Learn the vocabulary of the multiword token expander."""

from collections import Counter
from collections.abc import Collection, Container, Iterable, Mapping, Sequence
from itertools import chain

from headwise.document import Sentence
from headwise.model.privacy import is_personal
from headwise.model.vocabulary import Clitics, MultiwordVocabulary
from headwise.segmentation.clitics import Rewriter
from headwise.segmentation.multiwords import BEFORE, VERBS
from headwise.training.corpus.conventions import has_several_languages
from headwise.training.segmenter.multiwords.clitics import (
    OPEN_CLASS,
    fit_clitics,
    joined_tails,
    learn_clitics,
    pruned,
)
from headwise.training.segmenter.multiwords.contexts import ambiguous_tokens, learn_contexts
from headwise.training.segmenter.multiwords.evidence import Evidence
from headwise.training.segmenter.multiwords.homographs import telling_determiners
from headwise.training.segmenter.multiwords.infixes import is_infixed, with_infixes
from headwise.training.segmenter.multiwords.readings import (
    agrees,
    commonest,
    commonest_split,
    count_readings,
    reconciled,
    several,
    spells,
    with_missed,
    with_teacher,
    with_whole,
)
from headwise.training.segmenter.multiwords.regression import SURE
from headwise.training.segmenter.multiwords.tails import learn_tails, without_foreign_additions
from headwise.training.segmenter.teacher import Readings, TeacherTokens, Words

LEAST_HOSTS = 10


def learn_multiwords(
    treebanks: Sequence[Sequence[Sentence]],
    paragraphs: Sequence[str],
    initial: MultiwordVocabulary,
    teacher: TeacherTokens | None,
    listed: Mapping[str, Collection[str]],
) -> MultiwordVocabulary:
    """Follow the first treebank's conventions. `initial` keeps what no treebank contradicts.

    `listed` has a lexicon's forms by UPOS.
    """
    gold = [sentence for treebank in treebanks for sentence in treebank]
    first, *others = map(count_readings, treebanks)
    readings = reconciled(first, others)
    entries = commonest(readings)
    # The rules of one language would split the words of another.
    if has_several_languages(treebanks) or not (
        several(entries) or initial.clitics or initial.contexts
    ):
        return MultiwordVocabulary(
            dictionary=_impersonal(several({**initial.dictionary, **entries}))
        )
    evidence = Evidence(gold, paragraphs, listed)
    if others:
        entries |= _respelled(entries, commonest(first), evidence)
        entries = without_foreign_additions(entries, commonest(first))
    clitics = learn_clitics(entries, evidence, initial.clitics)
    of_treebanks = set(entries)
    if teacher and agrees(teacher.readings, first):
        readings = {key: Counter([words]) for key, words in entries.items()} | first
        readings, clitics = _with_teacher(readings, clitics, teacher, evidence, initial.clitics)
        entries = commonest(readings)
    else:
        teacher = None
    ambiguous = {key: tuple(initial.dictionary[key]) for key in initial.contexts}
    ambiguous |= ambiguous_tokens(readings)
    contexts = learn_contexts(ambiguous, gold, entries, paragraphs, initial.contexts, teacher)
    dictionary = {key: words for key, words in initial.dictionary.items() if key not in entries}
    dictionary |= several(entries | {key: ambiguous[key] for key in contexts})
    nouns = [key for key in dictionary if key in listed.get("NOUN", ())]
    for key, determiners in telling_determiners(nouns, teacher) if teacher else ():
        contexts[key] = contexts.get(key, {"": 1}) | {BEFORE + word: -SURE for word in determiners}
    if clitics:
        # A treebank alone knows all of its own hosts, so it cannot judge the rules for others.
        clitics = with_infixes(pruned(clitics, entries) if teacher else clitics, entries, evidence)
        known = dict.fromkeys(k for k in chain(entries, *listed.values()) if k not in contexts)
        _keep_exceptions(dictionary, clitics, known, of_treebanks)
    return MultiwordVocabulary(
        dictionary=_impersonal(dictionary), clitics=clitics, contexts=contexts
    )


def _keep_exceptions(
    dictionary: dict[str, list[str]],
    clitics: Clitics,
    tokens: Iterable[str],
    of_treebanks: Container[str],
) -> None:
    """List a token of one word, or one of the teacher's, only if the rules get it wrong."""
    words_of = Rewriter(clitics).words
    for key in tokens:
        found = words_of(key, False), words_of(key, True)
        if key not in dictionary and any(found):
            # A teacher seldom sees a clitic inside its host.
            if key in of_treebanks or not is_infixed(key, tuple(found[0] or ())):
                dictionary[key] = [key]
        elif key not in of_treebanks and found == (dictionary.get(key, []),) * 2:
            del dictionary[key]


def _with_teacher(
    gold: Readings,
    clitics: Clitics | None,
    teacher: TeacherTokens,
    evidence: Evidence,
    initial: Clitics | None,
) -> tuple[Readings, Clitics | None]:
    """Split the teacher's tokens by the treebanks' rules, and then learn the rules from all."""
    trusted = _trusted(teacher, gold, evidence)
    if not clitics:
        return with_teacher(gold, trusted, None), None
    entries, theirs = commonest(gold), commonest(trusted)
    hosts = Counter(evidence.tag_of(words[0]) for words in several(entries).values())
    verbs = evidence.listed.get("VERB", ())
    # A token that the teacher should have split is no host, or `dámelo` is `dame` and `lo`.
    split = several(commonest(with_missed(trusted, teacher.tags, Rewriter(clitics), verbs)))
    whole = Counter({key: count for key, count in teacher.tags.items() if key[0] not in split})
    evidence.add_hosts(whole, {tag for tag in hosts if hosts[tag] > OPEN_CLASS})
    # A teacher's slip should not become a rule, so a new clitic needs several hosts.
    theirs = {k: words for k, words in theirs.items() if spells(words, k)}
    uses = Counter(word for words in theirs.values() for word in words[1:])
    theirs = {k: own for k, own in theirs.items() if all(uses[w] >= LEAST_HOSTS for w in own[1:])}
    tails = joined_tails(clitics.tails, learn_tails(theirs | entries, evidence, guess=False))
    rewriter = Rewriter(fit_clitics(tails, entries, evidence, initial))
    readings = with_teacher(
        gold, with_missed(trusted, teacher.tags, rewriter, verbs), rewriter, verbs
    )
    return readings, fit_clitics(tails, commonest(readings), evidence, initial)


def _trusted(teacher: TeacherTokens, gold: Readings, evidence: Evidence) -> Readings:
    """Leave out a teacher's splits of names and known words, such as `Fresno` and `vacant`.

    Its tokens may come from rules like ours. A verb with a clitic may be spelled like any word.
    """
    listed = (forms for upos, forms in evidence.listed.items() if upos not in VERBS)
    words = set(filter(str.isalpha, chain(teacher.names, *listed))).union(gold)
    words -= {key for key, counts in gold.items() if commonest_split(counts)}
    verbs = {word for word, tag in evidence.tags.items() if tag in VERBS}
    return with_whole(teacher.readings, words, verbs.union(evidence.listed.get("VERB", ())))


def _impersonal(dictionary: Mapping[str, list[str]]) -> dict[str, list[str]]:
    return {token: words for token, words in dictionary.items() if not is_personal(token)}


def _respelled(
    entries: Mapping[str, Words], first: Mapping[str, Words], evidence: Evidence
) -> dict[str, Words]:
    """The tokens of other treebanks, with their hosts as the first has them: `fazê` or `fazer`."""
    clitics = learn_clitics(first, evidence, None)
    if not clitics:
        return {}
    words_of = Rewriter(clitics).words
    found = {key: words_of(key, False) for key in several(entries) if key not in first}
    return {
        key: tuple(own) for key, own in found.items() if own and tuple(own[1:]) == entries[key][1:]
    }
