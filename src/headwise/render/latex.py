"""Trees for LaTeX's tikz-dependency package."""

from headwise.document import Sentence
from headwise.render.layout import arc_levels, dependents, printable

_ESCAPES = str.maketrans(
    {
        **{special: "\\" + special for special in "#$%_{}"},
        # The package takes over \& to separate the words.
        "&": r"\symbol{38}",
        "\\": r"\textbackslash{}",
        "~": r"\textasciitilde{}",
        "^": r"\textasciicircum{}",
        "<": r"\textless{}",
        ">": r"\textgreater{}",
        "|": r"\textbar{}",
    }
)


def format_latex(sentence: Sentence) -> str:
    arcs = dependents(sentence)
    heights = arc_levels(arcs)
    forms = r" \& ".join(_escaped(word.form) for word in sentence.words)
    lines = [
        r"\begin{dependency}",
        r"  \begin{deptext}[column sep=1.5em]",
        rf"    {forms} \\",
        r"  \end{deptext}",
    ]
    for word in sentence.words:
        if word.head == 0:
            top = 3 * (max(heights, default=0) + 1)
            lines.append(rf"  \deproot[edge height={top}ex]{{{word.id}}}{_escaped(word.deprel)}")
    for (head, word), height in zip(arcs, heights, strict=True):
        ends = f"{{{head}}}{{{word.id}}}"
        lines.append(rf"  \depedge[edge height={3 * height}ex]{ends}{_escaped(word.deprel)}")
    return "\n".join([*lines, r"\end{dependency}"]) + "\n\n"


def _escaped(text: str) -> str:
    return "{" + printable(text).translate(_ESCAPES) + "}"
