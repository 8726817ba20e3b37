"""Names the language and the model for each segment of a stream, under `auto`."""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from headwise.document import Choice
from headwise.model.languages import LANGUAGES, UNKNOWN, Language, language_called
from headwise.model.registry import InstalledModel
from headwise.pipeline.language.common_words import (
    SAMPLE_CHARACTERS,
    Fit,
    Profile,
    Sample,
    known_profile,
)
from headwise.pipeline.language.ngrams import (
    NgramProfile,
    NgramScorer,
    costs_of_vocabulary,
    known_costs,
    scripts_of,
)
from headwise.pipeline.language.tracking import LanguageTracker, Observation

# A few words that would fit a language without a model a little better prove nothing.
WITHOUT_MODEL = -4.0
# The default model gets what could be any language, such as a lone name.
FOR_DEFAULT = 1.0
# It is called with a language that has no model, the choice made for it, and the document's name.
OnMissing = Callable[[Language, Choice, str | None], None]


class Candidates:
    """The languages that have a model, the first being the default, and the other known ones."""

    def __init__(self, models: Mapping[str, InstalledModel]) -> None:
        self.models = {code: model.name for code, model in models.items()}
        self.profiles: dict[str, Profile] = {}
        ngrams = []
        for code in dict.fromkeys([*models, *(language.code for language in LANGUAGES)]):
            if profile := known_profile(code):
                costs = known_costs()[code]
            else:
                vocabulary = models[code].read().vocabulary()
                profile, costs = (
                    Profile.of(vocabulary),
                    costs_of_vocabulary(vocabulary.embedding.words),
                )
            self.profiles[code] = profile
            ngrams.append(NgramProfile(costs, scripts_of(profile.commonest())))
        self.codes, self.scorer = [*self.profiles, UNKNOWN.code], NgramScorer(ngrams)
        self.preference = np.array(
            [0.0 if code in models else WITHOUT_MODEL for code in self.codes]
        )
        self.preference[0] += FOR_DEFAULT


class _Segment(NamedTuple):
    text: str
    change_cost: float | None
    document: str | None


class _Run(NamedTuple):
    """Consecutive segments of one document that are in one language."""

    code: str
    text: str
    size: int
    document: str | None


class LanguageRouter:
    """Serves one stream: `add` takes its segments, and `take` gives their choices in order."""

    def __init__(self, candidates: Candidates, on_missing: OnMissing | None = None) -> None:
        self._candidates, self._on_missing = candidates, on_missing
        self._tracker = LanguageTracker(candidates.preference)
        self._segments: list[_Segment] = []
        # One for each of the first segments. The others are scored together, by `take`.
        self._observations: list[Observation] = []
        self._last_run = _Run("", "", 0, None)

    def add(self, text: str, change_cost: float | None, document: str | None = None) -> None:
        """A cost of None starts a document, whose name is used in warnings."""
        self._segments.append(_Segment(text, change_cost, document))

    def take(self, count: int) -> list[Choice]:
        """Decides the first `count` segments that are waiting, in the light of all of them."""
        new = self._segments[len(self._observations) :]
        scores = self._candidates.scorer.score([segment.text for segment in new])
        self._observations += map(Observation, scores, [segment.change_cost for segment in new])
        runs = list(self._runs(self._tracker.decide(self._observations, count)))
        del self._segments[:count], self._observations[:count]
        texts = defaultdict(list)
        for run in runs:
            texts[run.code].append(run.text)
        pooled = {code: self._fit(code, Sample("\n".join(own))) for code, own in texts.items()}
        return [choice for run in runs for choice in [self._name(run, pooled[run.code])] * run.size]

    def _runs(self, languages: list[int]) -> Iterator[_Run]:
        starts = [
            at
            for at, language in enumerate(languages)
            if at == 0 or language != languages[at - 1] or self._segments[at].change_cost is None
        ]
        for start, stop in pairwise([*starts, len(languages)]):
            code, first = self._candidates.codes[languages[start]], self._segments[start]
            texts = [segment.text for segment in self._segments[start:stop]]
            if first.change_cost is not None and code == self._last_run.code:
                texts.insert(0, self._last_run.text[-SAMPLE_CHARACTERS // 2 :])
            self._last_run = _Run(code, " ".join(texts), stop - start, first.document)
            yield self._last_run

    def _fit(self, code: str, sample: Sample) -> Fit:
        return self._candidates.profiles.get(code, Profile([])).fit(sample)

    def _name(self, run: _Run, pooled: Fit) -> Choice:
        """The n-grams find the nearest language, and its common words tell if it is the one."""
        models, sample = self._candidates.models, Sample(run.text)
        fit = self._fit(run.code, sample)
        is_other = run.code == UNKNOWN.code or not (
            fit.is_likely or (fit.is_possible and pooled.is_possible)
        )
        is_certain = sample.words and not is_other and (fit.is_likely or not fit.is_doubtful)
        language = language_called(run.code) if is_certain else UNKNOWN
        # Without a model for the language or a relative of it, the default is as good as any.
        has_model = run.code in models and (fit.score > 0 or fit.is_possible)
        choice = Choice(language.code, models[run.code if has_model else next(iter(models))])
        if self._on_missing and sample.words and (is_other or run.code not in models):
            self._on_missing(language, choice, run.document)
        return choice
