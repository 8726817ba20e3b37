"""Words and numbers with made-up marks, of which a small or spoken treebank has too few."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import pairwise
from random import Random
from string import digits

import regex

from headwise.document import Sentence
from headwise.model.spelling import plain
from headwise.training.segmenter.gold import GoldToken, Paragraph, gold_tokens

# Examples for each word of the treebank, and at most.
SHARE, FEWEST, MOST = 0.1, 3000, 4000
NUMBERS, INITIALS, COMPOUNDS = 0.35, 0.1, 0.15
# A shorter part of a compound that stays whole might be a clitic.
SHORTEST_PART = 4
# A mark that so many tokens start or end with, as in the Italian `dell'`, is left to the treebank.
ATTACHED = 3
OPENING, CLOSING, FINAL = '""\'([', '""\')]', ",,.:;?!"
UNITS, WITH_UNIT = "%%%€", 0.15
# Between digits. Where the treebank has none of a kind, the first stay inside the token.
JOINING, PARTING = "..,,:", "/-"
# Between digits, between initials as in `d.h.`, or between words.
_INNER = regex.compile(
    r"(?<=\d)[.,:/-](?=\d)|(?<=\b\p{L})\.(?=\p{L}\b)|(?<=\p{L}{2})[/-](?=\p{L}{2})"
)
INITIAL = "a."
# The tie may have a letter of its own, as in `a-t-il`. Only the commonest pronouns are ever tied.
_TIED, PRONOUNS = regex.compile(r"(-(?:\p{L}-)?)(\p{L}+)"), 30


def marked_words(paragraphs: Sequence[Paragraph]) -> list[Paragraph]:
    tokens = [token for paragraph in paragraphs for token in paragraph]
    forms = [plain(token.form) for token in tokens if any(map(str.isalnum, token.form))]
    firsts, lasts = Counter(form[0] for form in forms), Counter(form[-1] for form in forms)
    opening = [mark for mark in OPENING if firsts[mark] < ATTACHED]
    closing = [mark for mark in CLOSING if lasts[mark] < ATTACHED]
    final = [mark for mark in FINAL if mark == "." or lasts[mark] < ATTACHED]
    # Some treebanks make three tokens of it.
    final += ["..."] * any(plain(token.form) == "..." for token in tokens)
    units = [unit for unit in UNITS if lasts[unit] < ATTACHED]
    words = [token for token in tokens if token.form.isalpha()]
    parts = [word.form for word in words if len(word.form) >= SHORTEST_PART]
    random, examples, cuts = Random(0), [], _cuts(tokens)
    for _ in range(min(MOST, max(FEWEST, int(SHARE * len(words))), len(words) // 2)):
        if (draw := random.random()) < NUMBERS:
            core = _number(cuts, random)
            if units and random.random() < WITH_UNIT:
                core.append(_token(random.choice(units)))
        elif draw < NUMBERS + INITIALS:
            letters = [word.form[0] for word in random.choices(words, k=random.choice((2, 2, 3)))]
            core = [*_joined(letters, ".", cuts[INITIAL] > 0), _token(".")]
        elif draw < NUMBERS + INITIALS + COMPOUNDS and parts:
            mark = random.choice("---/")
            is_cut = cuts["a" + mark] > -(mark == "/")
            last = random.choice(words).form if is_cut else random.choice(parts)
            core = _joined([random.choice(parts), last], mark, is_cut)
        else:
            core = [random.choice(words)._replace(space_after=False)]
        before = random.sample(opening, min(len(opening), random.choice((0, 0, 1))))
        after = [random.choice(each) for each in (final, closing) if each and random.random() < 0.6]
        if after and after[0] in ",.:;" and random.random() < 0.6:
            after.reverse()
        after = [mark for mark in after if mark != core[-1].form]
        examples.append([*map(_token, before), *core, *map(_token, after)])
    return examples


def hyphened_pronouns(sentences: Sequence[Sentence]) -> list[Paragraph]:
    """If some pronouns keep the hyphen that ties them to a verb, as in `dit-il`, then all do."""
    words = [word for sentence in sentences for word in sentence.words]
    verbs = [word.form for word in words if word.upos in ("VERB", "AUX") and word.form.isalpha()]
    forms = Counter(plain(word.form).lower() for word in words if word.upos == "PRON")
    tied = [match for form in forms if (match := _TIED.fullmatch(form))]
    if len(tied) < ATTACHED or not verbs:
        return []
    ties = [match[1] for match in tied]
    pronouns = [match[2] for match in tied]
    pronouns += [form for form, _ in forms.most_common(PRONOUNS) if form.isalpha()]
    names = [word.form for word in words if word.upos == "PROPN" and word.form.isalpha()] or verbs
    cut_off = {*pronouns, *(word.form[1:] for word in words if word.form[0] == "-")}
    others = [w.form for w in words if w.form.isalpha() and w.form.lower() not in cut_off]
    random, examples = Random(0), []
    for _ in range(min(FEWEST // 2, len(verbs))):
        verb = random.choice(verbs)
        pieces = [verb.capitalize() if random.random() < 0.2 else verb]
        pieces += [random.choice(ties) + random.choice(pronouns), *random.choice(["", "", *FINAL])]
        if (draw := random.random()) < COMPOUNDS:  # As in `Aix-en-Provence`.
            pieces = [f"{random.choice(names)}-{random.choice(pronouns)}-{random.choice(names)}"]
        elif draw < 3 * COMPOUNDS and others:  # As in `sud-est`: no other word is cut off.
            pieces = ["-".join(random.choices(others, k=2))]
        examples.append(list(map(_token, pieces)))
    return examples


def cut_alike(first: Sequence[Sentence], others: Iterable[Sentence]) -> list[Sentence]:
    """Keep the other treebanks' sentences that treat inner marks as the first treebank does."""
    habits = _cuts([token for sentence in first for token in gold_tokens(sentence)])
    # Initials are made up by this habit, however little evidence it has.
    habits[INITIAL] = ATTACHED if habits[INITIAL] > 0 else -ATTACHED
    return [
        sentence
        for sentence in others
        if not any(
            count * habits[kind] < 0 and abs(habits[kind]) >= ATTACHED
            for kind, count in _cuts(gold_tokens(sentence)).items()
        )
    ]


def _cuts(tokens: Sequence[GoldToken]) -> Counter[str]:
    """For each inner mark, how much more often the treebank cuts at it than not.

    Between letters, its key has an `a` before it.
    """

    def kinds(text: str) -> list[str]:
        found = _INNER.finditer(text)
        return ["a" * text[mark.end()].isalpha() + mark[0] for mark in found]

    cuts = Counter(
        kind
        for left, mark, right in zip(tokens, tokens[1:], tokens[2:], strict=False)
        if len(mark.form) == 1 and not left.space_after
        # A hyphen that is cut off its word tells the same, whatever follows it.
        if mark.form == "-" or not mark.space_after
        for kind in kinds(left.form[-2:] + plain(mark.form) + right.form[:2])
    )
    # The stop may stay with the first letter, as in `т.` and `е.`.
    cuts.update(
        kind
        for left, right in pairwise(tokens)
        if left.form[1:] == "." and not left.space_after
        for kind in kinds(left.form + right.form[:2])
        if kind == INITIAL
    )
    forms = (plain(token.form) for token in tokens if not token.form.isalnum())
    cuts.subtract(kind for form in forms for kind in kinds(form))
    return cuts


def _number(cuts: Counter[str], random: Random) -> Paragraph:
    mark = random.choice(["", "", "", *JOINING, *PARTING])
    parts = ["".join(random.choices(digits, k=random.randint(1, 3))) for _ in range(2)]
    return _joined(parts, mark, bool(mark) and cuts[mark] > -(mark in PARTING))


def _joined(parts: Sequence[str], mark: str, is_cut: bool) -> Paragraph:
    forms = [form for part in parts for form in (mark, part)][1:]
    return list(map(_token, forms if is_cut else ["".join(forms)]))


def _token(form: str) -> GoldToken:
    return GoldToken(form, [form], space_after=False, ends_sentence=False)
