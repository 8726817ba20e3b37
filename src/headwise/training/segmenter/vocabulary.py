"""Learn the vocabularies of the tokenizer, the multiword expander and the sentence splitter."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import chain

import numpy as np
import regex

from headwise.document import Sentence, spell
from headwise.model.privacy import is_personal
from headwise.model.spelling import plain
from headwise.model.subwords import Subwords
from headwise.model.vocabulary import SentenceVocabulary, TokenizerVocabulary, Vocabulary
from headwise.segmentation.characters import GRAMS, TOKEN_END, chunks_of, read_characters
from headwise.segmentation.chunks import ENDING, ChunkRules
from headwise.segmentation.clitics import Rewriter
from headwise.segmentation.numbers import SPACED_NUMBER
from headwise.segmentation.reader import ENDS_SENTENCE
from headwise.segmentation.sentence_features import WORD, SentenceFeaturizer
from headwise.segmentation.token_features import match_features
from headwise.training.segmenter.corpus import Corpus
from headwise.training.segmenter.gold import (
    LabelledText,
    doubtful_pieces,
    labelled_text,
    sentences_of,
)
from headwise.training.segmenter.items import sentence_sequences
from headwise.training.segmenter.multiwords import learn_multiwords

MOST_WORDS, MOST_OTHER_FEATURES, COMMON_WORDS = 9000, 3000, 1500
# Without spaces, marks end nearly all sentences, and the dictionary needs the room.
MOST_UNSPACED_WORDS, MOST_UNSPACED_FEATURES = 2000, 1000
MOST_STARTERS = 1000
# Anything rarer is left out, and so teaches the network what the unseen looks like.
CHUNK_OCCURRENCES, GRAM_OCCURRENCES = 4, 2
MOST_GRAMS, MOST_UNSPACED_GRAMS = 11_000, 100_000
# Beside a dictionary, only these: the character, the pair across the boundary, and the classes.
DICTIONARY_KINDS, MOST_DICTIONARY_GRAMS = [0, 3, 6, 7], 32_000
# So many pieces of text are read at once.
BLOCK = 10_000
# Reading only near punctuation and starters must find this share of the sentence ends.
FOUND_ENDS = 0.95
# Beside raw text, a word's repeats in the treebank count so many times more.
GOLD_WEIGHT = 10
# A rule stands in for the network if the treebank has it this often, and so seldom breaks it.
EXAMPLES, EXCEPTIONS = 3, 0.03
_WORD_IN_MARKS = regex.compile(r"(?<!\S)([^\w\s]*+)(\p{L}++)([^\w\s]*+)(?!\S)")
_TYPOGRAPHY = [chr(code) for code in chain(range(0xA0, 0xC0), range(0x2010, 0x2040))]
# Their plain spelling is an apostrophe, which may belong to a word, but they are none.
_ONLY_QUOTES = "‚‘‛‹›"


def with_segmenter(
    vocabulary: Vocabulary, corpus: Corpus, initial: Vocabulary | None, subwords: Subwords | None
) -> Vocabulary:
    """`initial` keeps its features, and each of its rules that the treebank does not break."""
    old = initial or Vocabulary()
    multiwords = learn_multiwords(
        corpus.treebanks, corpus.raw, old.multiwords, corpus.teacher, corpus.listed
    )
    if multiwords.clitics:
        for text in {corpus.gold, corpus.leading}:
            text.leave_to(Rewriter(multiwords.clitics))
    sentences = old.sentences if initial else _sentence_vocabulary(corpus)
    # A network that has learned without a dictionary, or reads subwords, has no place for one.
    learned = None if initial or subwords else corpus.dictionary
    tokenizer = replace(
        _chunk_rules(corpus, old.tokenizer),
        common_words=[name[1:] for name in sentences.features[:COMMON_WORDS] if name[0] == WORD],
        dictionary=learned.groups() if learned else old.tokenizer.dictionary,
        subwords=subwords,
        variants=corpus.variants,
    )
    texts = [*map(labelled_text, corpus.gold.as_given()), *corpus.made_up_tokens]
    texts += corpus.dictionary.texts if corpus.dictionary else ()
    pieces = [piece for piece, _ in doubtful_pieces(texts, ChunkRules(tokenizer))]
    grams = sorted({*old.tokenizer.grams, *learn_grams(pieces, tokenizer, corpus.is_unspaced)})
    tokenizer = replace(tokenizer, grams=grams)
    return replace(vocabulary, tokenizer=tokenizer, multiwords=multiwords, sentences=sentences)


def learn_grams(
    pieces: Sequence[str], vocabulary: TokenizerVocabulary, is_unspaced: bool = False
) -> list[int]:
    """Return the sorted hashes of the n-grams that recur in the text, or would in capitals."""
    whole, grams = frozenset(vocabulary.whole_chunks), set(match_features(vocabulary.dictionary))
    kinds, most = list(range(GRAMS)), MOST_UNSPACED_GRAMS if is_unspaced else MOST_GRAMS
    if vocabulary.dictionary:
        kinds, most = DICTIONARY_KINDS, MOST_DICTIONARY_GRAMS
    for texts in [pieces] if is_unspaced else [pieces, list(map(str.upper, pieces))]:
        blocks = (texts[start : start + BLOCK] for start in range(0, len(pieces) + 1, BLOCK))
        hashes = [read_characters(own, whole).grams[:, kinds] for own in blocks]
        distinct, counts = np.unique(np.concatenate(hashes), return_counts=True)
        commonest = np.argsort(-counts, kind="stable")[:most]
        grams.update(distinct[commonest][counts[commonest] >= GRAM_OCCURRENCES].tolist())
    return sorted(grams - {0})


def _whole_chunks(sentences: Iterable[Sentence], known: Iterable[str]) -> list[str]:
    whole = Counter(dict.fromkeys(known, CHUNK_OCCURRENCES))
    split = set()
    for sentence in sentences:
        text, words = "", 0
        for token in sentence.tokens:
            text, words = text + token.form, words + token.last - token.first + 1
            if token.space_after or token.last == len(sentence.words):
                if words == 1:
                    whole.update(chunks_of(text))
                else:
                    split.update(chunks_of(text))
                text, words = "", 0
    return sorted(
        chunk for chunk, count in whole.items() if count >= CHUNK_OCCURRENCES and chunk not in split
    )


def _chunk_rules(corpus: Corpus, old: TokenizerVocabulary) -> TokenizerVocabulary:
    words, marks = _evidence(list(map(labelled_text, corpus.gold.as_given())))
    endings = Counter((word[-ENDING:], whole) for word, whole in words)
    # Without spaces, a run of letters that ends like a word is seldom one word.
    whole_endings = [] if corpus.is_unspaced else _rules(endings, old.whole_endings)
    split = {word for word, whole in words if not whole and words[word, False] > words[word, True]}
    loose = _rules(marks, old.loose_marks)
    loose += [mark for mark in _TYPOGRAPHY if mark not in loose and set(plain(mark)) <= set(loose)]
    loose += [mark for mark in _ONLY_QUOTES if mark not in loose and '"' in loose]
    chunks = _whole_chunks(corpus.sentences, old.whole_chunks)
    # A rule would cut the mark off any known word, so the `a` of a token `a)` must not be one.
    tied = {c[:-1] for c in chunks if c[-1] in loose and c[-1] != "." and c[:-1].isalpha()}
    return TokenizerVocabulary(
        whole_chunks=[chunk for chunk in chunks if chunk not in tied and not is_personal(chunk)],
        whole_endings=whole_endings,
        split_words=sorted(
            word for word in split.union(tied, old.split_words) if word[-ENDING:] in whole_endings
        ),
        loose_marks="".join(loose),
        spaced_numbers=_keeps_numbers_whole(corpus.treebanks[0], old.spaced_numbers),
    )


def _keeps_numbers_whole(sentences: Sequence[Sentence], default: bool) -> bool:
    whole = sum(len(SPACED_NUMBER.findall(word.form)) for one in sentences for word in one)
    written = sum(len(SPACED_NUMBER.findall(spell(one.tokens))) for one in sentences)
    return 2 * whole > written if written >= EXAMPLES else default


Evidence = Counter[tuple[str, bool]]


def _evidence(texts: Sequence[LabelledText]) -> tuple[Evidence, Evidence]:
    """Count whether each word of letters stays whole, and each mark beside one is cut off."""
    words, marks = Evidence(), Evidence()
    for text, labels in texts:
        for match in _WORD_IN_MARKS.finditer(text):
            start, end = match.span(2)
            words[match[2].lower(), not labels[start + 1 : end].any()] += 1
            for mark, offset in ((match[1][-1:], start), (match[3][:1], end)):
                if mark and len(match[2]) > 2:
                    marks[plain(mark)[0], labels[offset] == TOKEN_END] += 1
    return words, marks


def _rules(evidence: Evidence, known: Iterable[str]) -> list[str]:
    found = {key for (key, holds), count in evidence.items() if holds and count >= EXAMPLES}
    return sorted(
        key for key in {*found, *known} if evidence[key, False] <= EXCEPTIONS * evidence[key, True]
    )


def _sentence_vocabulary(corpus: Corpus) -> SentenceVocabulary:
    uses, starters = corpus.usage.word_uses(), corpus.usage.starters()[:MOST_STARTERS]
    wide = SentenceVocabulary(features=_features(corpus, uses), word_uses=uses)
    narrow = replace(wide, starters=starters)
    paragraphs = [
        [*chain(*sentences_of(each))] for each in corpus.leading.varied(np.random.default_rng(0))
    ]
    of_narrow, of_wide = (
        np.count_nonzero(
            sentence_sequences(paragraphs, SentenceFeaturizer(own)).labels == ENDS_SENTENCE
        )
        for own in (narrow, wide)
    )
    return narrow if of_narrow >= FOUND_ENDS * of_wide else wide


def _features(corpus: Corpus, word_uses: dict[str, str]) -> list[str]:
    """List the sentence network's features: the words by frequency, and then the others."""
    varied = corpus.varied_gold(word_uses, np.random.default_rng(0))
    forms = Counter(form for paragraph in varied for form, _, _ in paragraph)
    if corpus.raw:
        forms = Counter({form: count + GOLD_WEIGHT * (count - 1) for form, count in forms.items()})
        forms.update(dict(corpus.usage.counts.most_common(8 * MOST_WORDS)))
    featurizer = SentenceFeaturizer(SentenceVocabulary(word_uses=word_uses))
    words, others = Counter[str](), Counter[str]()
    for form, count in forms.items():
        if not is_personal(form):
            word, *rest = featurizer.names_of(form)
            words[word] += count
            for feature in rest:
                others[feature] += count
    most = (
        (MOST_UNSPACED_WORDS, MOST_UNSPACED_FEATURES)
        if corpus.is_unspaced
        else (MOST_WORDS, MOST_OTHER_FEATURES)
    )
    return [*chain(*map(_recurring, (words, others), most))] or [WORD]


def _recurring(counts: Counter[str], most: int) -> Iterator[str]:
    return (feature for feature, count in counts.most_common(most) if count >= EXAMPLES)
