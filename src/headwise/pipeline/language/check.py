"""Notices when a text is plainly not in the language of the model that parses it."""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property

from headwise.model.languages import LANGUAGES, UNKNOWN, Language, language_called
from headwise.model.vocabulary import Vocabulary
from headwise.pipeline.language.common_words import (
    SAMPLE_CHARACTERS,
    Profile,
    Sample,
    known_profile,
    words_in,
)

# A model that knows so many of a text's words was trained on its language, whatever it says.
WELL_KNOWN = 0.85
# After a document's start, only so much of each further block is read, which keeps it cheap.
BLOCK_CHARACTERS, LATER_CHARACTERS = SAMPLE_CHARACTERS, 1000


class ModelLanguage:
    """Tests single texts against a model's language."""

    def __init__(self, code: str, vocabulary: Vocabulary) -> None:
        self.language, self._vocabulary = language_called(code), vocabulary

    def fits_at_a_glance(self, text: str) -> bool:
        return not self.language.code or self._profile.fits_at_a_glance(text)

    def clearly_fits(self, sample: Sample) -> bool:
        """Nearly every text passes this test, before any other language is looked at."""
        return not self.language.code or self._profile.clearly_fits(sample)

    def other_language(self, sample: Sample) -> Language | None:
        if self.clearly_fits(sample):
            return None
        own = self._profile.fit(sample)
        fits = {code: p.fit(sample) for code, *_ in LANGUAGES if (p := known_profile(code))}
        best = max(fits, key=lambda code: fits[code].score)
        if fits[best].is_likely and fits[best].is_plainly_above(own):
            other = language_called(best)
        elif own.is_plainly_impossible:
            other = UNKNOWN
        else:
            return None
        return other if sample.share_in(self._words) < WELL_KNOWN else None

    @cached_property
    def _profile(self) -> Profile:
        return known_profile(self.language.code) or Profile.of(self._vocabulary)

    @cached_property
    def _words(self) -> set[str]:
        return set(words_in(" ".join(self._vocabulary.embedding.words)))


class LanguageCheck:
    """Judges texts in turn. Those that are too short to prove anything are judged together."""

    def __init__(self, expected: ModelLanguage) -> None:
        self._expected = expected
        # The recent texts, as long as the doubtful ones among them outnumber the others.
        self._pool, self._doubts, self._judged = "", 0, 0

    def add(self, text: str) -> Language | None:
        """Return the other language, once there is proof of one."""
        if not self._doubts and self._expected.fits_at_a_glance(text):
            return None
        sample = Sample(text)
        if not sample.words:
            return None
        fits_clearly = self._expected.clearly_fits(sample)
        self._doubts += -1 if fits_clearly else 1
        if self._doubts <= 0 or len(self._pool) > SAMPLE_CHARACTERS:
            self._pool, self._doubts, self._judged = "", int(not fits_clearly), 0
        if self._doubts:
            self._pool += f"{text}\n"
        if fits_clearly:
            return None
        other = self._expected.other_language(sample)
        # Judging it only after it has grown by a part keeps the time linear.
        if not other and self._doubts > 1 and len(self._pool) > 1.2 * self._judged:
            self._judged = len(self._pool)
            other = self._expected.other_language(Sample(self._pool))
        return other

    def add_documents(self, texts: Iterable[str]) -> Language | None:
        blocks = (
            text[start : start + (LATER_CHARACTERS if start else BLOCK_CHARACTERS)]
            for text in texts
            for start in range(0, len(text), BLOCK_CHARACTERS)
        )
        return next(filter(None, map(self.add, blocks)), None)


class Sampler:
    """Hands the first block of a document to `check`, and the start of each later block."""

    def __init__(self, check: Callable[[str, str | None], None], name: str | None) -> None:
        self._check, self._name = check, name
        self._block, self._limit = "", BLOCK_CHARACTERS

    def add(self, text: str) -> None:
        self._block += text
        self._take(len(self._block) - len(self._block) % BLOCK_CHARACTERS)

    def flush(self) -> None:
        self._take(len(self._block))

    def follow(self, pieces: Iterable[str | None]) -> Iterator[str | None]:
        """Pass the pieces on as they are. A pause cannot wait for a whole block."""
        for piece in pieces:
            if piece is None:
                self.flush()
            else:
                self.add(piece)
            yield piece
        self.flush()

    def _take(self, stop: int) -> None:
        for start in range(0, stop, BLOCK_CHARACTERS):
            self._check(self._block[start : start + self._limit], self._name)
            self._limit = LATER_CHARACTERS
        self._block = self._block[stop:]
