"""Lemmas that have a verb's particle in them, as the Dutch `op_richten` does."""

from bisect import bisect
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator
from functools import cached_property

from headwise.batch import Batch
from headwise.model.lemmas import PARTICLE

LEAST_VERBS = 3


class SeparableVerbs:
    """`joiner` stands between a particle and its verb, and `verbs` are the lemmas that exist."""

    def __init__(self, joiner: str, verbs: Collection[str]) -> None:
        self._joiner, self._verbs = joiner, verbs

    def respelled(self, lemma: str) -> str:
        """Return `af_wijzen` for `afwijzen`, as which some sources spell it."""
        return self._by_plain_spelling.get(lemma, lemma)

    def splits(self, form: str) -> Iterator[tuple[str, str]]:
        """Each way to read the form as a particle and the rest, such as `om_` and `gehakt`."""
        for particle in filter(form.startswith, self._particles):
            if rest := form.removeprefix(particle):
                yield particle + self._joiner, rest

    def join_particles(self, batch: Batch, given: list[str]) -> None:
        """Put each separated particle into its verb's lemma, unless that is the `given` one."""
        particles = defaultdict(list)
        for at, verb in batch.arcs(PARTICLE):
            particles[verb].append(at)
        for verb, (at, *others) in particles.items():
            lemma, prefix = batch.lemmas[verb], batch.forms[at].lower() + self._joiner
            if others or lemma == given[verb] or lemma.startswith(prefix):
                continue
            # The parts of an idiom have this relation too, and are not in the lemma.
            fits = prefix + lemma in self._verbs or batch.upos[at] in ("ADP", "ADV")
            if fits and not _has_dependents(batch, at):
                batch.lemmas[verb] = prefix + lemma

    @cached_property
    def _by_plain_spelling(self) -> dict[str, str]:
        joined = sorted(verb for verb in self._verbs if self._joiner and self._joiner in verb)
        return {verb.replace(self._joiner, ""): verb for verb in joined}

    @cached_property
    def _particles(self) -> list[str]:
        """Those that several verbs have, the longest first."""
        counts = Counter(verb.split(self._joiner)[0] for verb in self._by_plain_spelling.values())
        common = [particle for particle, count in counts.items() if count >= LEAST_VERBS]
        return sorted(common, key=len, reverse=True)


def _has_dependents(batch: Batch, at: int) -> bool:
    after = bisect(batch.bounds, at)
    return batch.ids[at] in batch.heads[batch.bounds[after - 1] : batch.bounds[after]]
