"""Relative clauses: the antecedent takes its role in the clause, and the pronoun is its `ref`."""

from headwise.document import UNSET
from headwise.syntax.enhanced.graph import SUBJECTS, Graph, in_voice

_RELATIVE_CLAUSES = ("acl:relcl", "advcl:relcl")
# The role of a noun in place of a relative adverb or determiner.
_AS_NOUN = {"advmod": "obl", "det": "nmod", "det:poss": "nmod:poss"}


def link_relative_clauses(graph: Graph) -> None:
    for first in graph.top_down:
        is_marked = graph.deprels[first] in _RELATIVE_CLAUSES
        if not (is_marked or graph.deprels[first] == "acl") or not graph.heads[first]:
            continue
        noun = graph.heads[first]
        # A clause that follows several conjuncts is about all of them.
        nouns = [noun, *(word for word in graph.having(noun, "conj") if word < first)]
        for clause in [first, *graph.having(first, "conj")]:
            if pronoun := _relative_word(graph, clause, is_marked):
                _refer(
                    graph, pronoun, clause, nouns, about_a_clause=graph.relations[first] == "advcl"
                )
            elif clause == first and graph.deprels[first] == "acl:relcl" and _has_features(graph):
                head, label = _gap(graph, clause, noun)
                for word in nouns:
                    graph.add(head, word, label)


def _has_features(graph: Graph) -> bool:
    """Without them, a clause that has a relative pronoun would seem to have none."""
    return any(feats != UNSET for feats in graph.feats)


def _relative_word(graph: Graph, clause: int, is_marked: bool) -> int:
    """The nearest one that belongs to no other clause, or 0."""
    words = [clause]
    for word in words:
        types = graph.feature(word, "PronType")
        # Taggers and treebanks often call a relative word interrogative.
        fits = "Rel" in types or (is_marked and "Int" in types and graph.heads[word] == clause)
        if fits and all(graph.deprels[c] not in _RELATIVE_CLAUSES for c in graph.children[word]):
            return word
        words += [
            child
            for child in graph.children[word]
            if graph.relations[child] not in ("acl", "parataxis")
            and graph.deprels[child] not in _RELATIVE_CLAUSES
            and not (word == clause and graph.relations[child] == "conj")
        ]
    return 0


def _refer(graph: Graph, pronoun: int, clause: int, nouns: list[int], about_a_clause: bool) -> None:
    if pronoun == clause:  # The pronoun is the predicate: `chairman, which he still is`.
        for subject in graph.having(clause, *SUBJECTS):
            graph.arcs[subject][0] = nouns[0], graph.deprels[subject]
        graph.arcs[pronoun].append((nouns[0], "ref"))
        return
    (head, _), *others = graph.arcs[pronoun]
    for above, label in [(head, graph.deprels[pronoun]), *others]:
        if about_a_clause:
            label = label.replace("nsubj", "csubj")
        for noun in nouns:
            graph.add(above, noun, _AS_NOUN.get(label, label))
    graph.arcs[pronoun] = [(nouns[0], "ref")]


def _gap(graph: Graph, clause: int, noun: int) -> tuple[int, str]:
    """The head and the label of the role that a clause without a relative word leaves open."""
    if not graph.having(clause, *SUBJECTS, "expl"):
        return clause, in_voice("nsubj", graph.is_passive(clause))
    if graph.upos[noun] == "ADV":
        return clause, "advmod"
    verb = clause
    while not graph.having(verb, "obj") and (
        inner := [
            word for word in graph.having(verb, "xcomp", "ccomp") if graph.upos[word] == "VERB"
        ]
    ):
        verb = inner[0]
    if any(graph.upos[word] == "ADP" for word in graph.having(verb, "obl")):
        return verb, "obl"  # A stranded adposition: `the house we live in`.
    if graph.upos[verb] == "VERB" and not graph.having(verb, "obj") and not graph.is_passive(verb):
        return verb, "obj"
    return clause, "obl"
