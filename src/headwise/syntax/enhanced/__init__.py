"""The enhanced graph of a basic tree, by universaldependencies.org/u/overview/enhanced-syntax.html.

The rules see relations, tags and features, never a particular word. They add no empty nodes.
"""

from collections.abc import Sequence

from headwise.syntax.enhanced.graph import SUBJECTS, Graph, in_voice, universal
from headwise.syntax.enhanced.markers import marked_label
from headwise.syntax.enhanced.relatives import link_relative_clauses

# A conjunct does not take these over from the first, since they name no role in the head.
_NOT_INHERITED = ("root", "conj", "parataxis", "list", "discourse", "dep", "punct", "orphan")
_COMPLEMENTS = ("obj", "iobj", "ccomp", "xcomp")


def enhanced_deps(
    forms: Sequence[str],
    lemmas: Sequence[str],
    upos: Sequence[str],
    feats: Sequence[str],
    heads: Sequence[int],
    deprels: Sequence[str],
) -> list[str]:
    """The DEPS column of one sentence. Each head is 0 or the id of one of its words."""
    graph = Graph(forms, lemmas, upos, feats, heads, deprels)
    for word in graph.top_down:
        if graph.relations[word] == "conj":
            _share_dependents(graph, word)
        elif graph.relations[word] == "xcomp":
            _add_controlled_subject(graph, word)
    for word in graph.top_down:
        graph.arcs[word][0] = graph.heads[word], marked_label(graph, word, graph.deprels[word])
        if graph.relations[word] == "conj":
            _inherit_heads(graph, word)
    link_relative_clauses(graph)
    return [
        "|".join([f"{head}:{label}" for head, label in sorted(set(arcs))])
        for arcs in graph.arcs[1:]
    ]


def _share_dependents(graph: Graph, conjunct: int) -> None:
    """A conjunct that lacks them gets the first one's subject, and complements that follow both."""
    first, feats = graph.heads[conjunct], graph.feats[conjunct]
    if not graph.dependents(conjunct, *SUBJECTS, "expl") and "Mood=Imp" not in feats:
        passive = graph.is_passive(conjunct)
        shows_voice = passive or "VerbForm=Fin" in feats or graph.having(conjunct, "aux", "cop")
        for subject, label in graph.dependents(first, *SUBJECTS):
            graph.add(conjunct, subject, in_voice(label, passive) if shows_voice else label)
    for word, label in graph.dependents(first, *_COMPLEMENTS):
        if word > conjunct and not graph.having(conjunct, universal(label)):
            graph.add(conjunct, word, label)


def _add_controlled_subject(graph: Graph, predicate: int) -> None:
    """The controller is the object of the higher verb, or else its subject."""
    if graph.having(predicate, *SUBJECTS):
        return
    head = graph.heads[predicate]
    objects = graph.dependents(head, "obj") or graph.dependents(head, "iobj")
    for word, label in objects or graph.dependents(head, *SUBJECTS):
        if ":outer" not in label:
            subject = "csubj:xsubj" if universal(label) == "csubj" else "nsubj:xsubj"
            graph.add(predicate, word, in_voice(subject, graph.is_passive(predicate)))


def _inherit_heads(graph: Graph, conjunct: int) -> None:
    """The label keeps the first conjunct's case marker, unless this one has its own."""
    first = graph.heads[conjunct]
    for head, label in graph.arcs[first]:
        if universal(label) not in _NOT_INHERITED and head != conjunct:
            if head == graph.heads[first] and graph.having(conjunct, "case", "mark"):
                label = marked_label(graph, conjunct, graph.deprels[first])
            graph.arcs[conjunct].append((head, label))
