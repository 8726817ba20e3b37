"""Reading a pattern in the request syntax of Grew (grew.fr/doc/request)."""

import logging
import re
from collections.abc import Sequence
from dataclasses import replace
from functools import cache
from math import prod
from typing import Any

import regex
from lark import Lark, Token, Transformer, UnexpectedCharacters, UnexpectedToken, v_args

from headwise.errors import UsageError
from headwise.syntax.patterns import (
    ANY_WORD,
    COLUMNS,
    ENHANCED,
    Clauses,
    Edge,
    Pattern,
    Relation,
    Test,
)

log = logging.getLogger(__name__)
MOST_NODES, MOST_CLAUSES, MOST_REPEATS = 32, 256, 100_000

_GRAMMAR = r"""
start: item+
item: (PATTERN | WITHOUT) "{" (_clause | ";")* "}"
_clause: node | edge | order | comparison | constant

node: NAME "[" (_test ("," _test)* ","?)? "]"
_test: test | present | absent
test: WORD SIGN _values
present: WORD (SIGN STAR)?
absent: "!" WORD
_values: _value ("|" _value)*
_value: WORD | STRING | REGEX

edge: NAME _arrow (NAME | STAR) | STAR _arrow NAME
_arrow: "->" any_label | "-[" (labels | parts) "]->"
any_label:
labels: [NOT] _values
parts: _part ("," _part)*
_part: test | absent | any_part
any_part: WORD SIGN STAR -> present

order: NAME ORDER NAME
comparison: NAME "." WORD SIGN WORD "." WORD
constant: NAME "." test

PATTERN: "pattern"
WITHOUT: "without"
NAME: /[^\W\d]\w*/
WORD: /\w(?:[\w:@]|-(?![\[>]))*(?:\[[a-z]+\])?/
STRING: /"(?:[^"\\\n]|\\.)*"/
REGEX.2: /re"(?:[^"\\\n]|\\.)*"/
ORDER: "->>" | "<<" | ">>" | "<" | ">"
SIGN: "=" | "<>"
STAR: "*"
NOT: "^"
%ignore /[\s\ufeff\u200b]+|%[^\n]*/
"""
_TERMINALS = {
    "NAME": "a node's name",
    "WORD": "a key or value",
    "STRING": 'a "string"',
    "REGEX": 're"..."',
    "ORDER": "<, <<, ->>",
    "SIGN": "=, <>",
    "$END": "the end",
}
_BEYOND = "is Grew syntax that headwise does not support"
# What a fault is, if it lies in or right after one of these.
_KNOWN_FAULTS = {
    r"\bglobal(?=\s*\{)": f"global {{ }} {_BEYOND}",
    r"\bwith(?=\s*\{)": f"with {{ }} {_BEYOND}; put its clauses into pattern {{ }}",
    r"\b(?:commands|rule|package|strat)\b": f"rewriting (rule, commands) {_BEYOND}",
    r"\b(?:length|delta)\s*\(": f"a distance (length, delta) {_BEYOND}",
    r"\w+\s*:(?=\s*\w+\s*-)": f"a named edge {_BEYOND}",
    r"\w\$": f'a node with $ (non-injective) {_BEYOND}; a value with $ needs "quotes"',
    r"\]\s*\|\s*\[": f"a disjunction of nodes, [...]|[...], {_BEYOND}",
    r"><": f"a crossing of edges, ><, {_BEYOND}",
    r"[=>|\[]\s*/": f'a regular expression between slashes {_BEYOND}; write re"..."',
    r"\.\s*__id__\s*[<>]": f"__id__ {_BEYOND}; order the nodes with <<",
    r"\.\s*\w+\s*[<>](?!>)": f"a comparison of numbers {_BEYOND}",
    r"['‘’“”„«]": 'a string takes straight double quotes, as in "give"',
    r'"(?=[^"]*$)': "this string is not closed",
    r"!=|==": "write = for equal, and <> for different",
}
_SPECIAL_KEYS = ("textform", "wordform", "__id__", "__RAW_MISC__")


class _Fault(Exception):
    """A position in the pattern, and what is wrong there."""


def compile_pattern(text: str) -> Pattern:
    """Raises a UsageError that gives the position of a fault, and its cause."""
    try:
        pattern: Pattern = _parser().parse(text)  # type: ignore[assignment]
    except _Fault as fault:
        position, cause = fault.args
    except UnexpectedCharacters as error:
        position = error.pos_in_stream or 0
        cause = _cause(text, position, repr(error.char), error.allowed)
    except UnexpectedToken as error:
        ended = error.token.type == "$END"
        position = len(text.rstrip()) if ended else error.token.start_pos
        found = "the end" if ended else repr(error.token.value[:20])
        cause = _cause(text, position, found, error.accepts or error.expected)
    else:
        return pattern
    line, column = text.count("\n", 0, position) + 1, position - text.rfind("\n", 0, position)
    raise UsageError(f"the pattern, line {line}, column {column}: {cause}")


def key_of(name: str) -> str:
    """Grew writes the layered feature `Number[psor]` as `Number__psor`."""
    return re.sub(r"(?<=[^_])__([a-z]+)$", r"[\1]", name)


def warn_of_odd_key(key: str) -> None:
    if key not in COLUMNS and (key[0].islower() or key.lower() in COLUMNS):
        log.warning("%s is taken for a feature; the columns are %s", key, ", ".join(COLUMNS))


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", transformer=_Builder())


def _cause(text: str, position: int, found: str, expected: set[str]) -> str:
    for signature, cause in _KNOWN_FAULTS.items():
        if any(seen.start() <= position < seen.end() for seen in re.finditer(signature, text)):
            return cause
    if "PATTERN" in expected:
        return f"found {found}; clauses go inside pattern {{ ... }} or without {{ ... }}"
    names = {
        _TERMINALS.get(name) or _parser().get_terminal(name).pattern.value for name in expected
    }
    hint = '; a value with punctuation needs "quotes"' if {"WORD", "VBAR"} & expected else ""
    return f"found {found}, but expected {' or '.join(sorted(names))}{hint}"


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    """A method for each rule of the grammar. A clause becomes Clauses of its own."""

    def start(self, *items: tuple[Token, Sequence[Clauses]]) -> Pattern:
        wanted = _joined([part for word, parts in items if word == "pattern" for part in parts])
        unwanted = tuple(_joined(parts) for word, parts in items if word == "without")
        if not wanted.nodes:
            raise _Fault(0, "pattern { ... } must name a node, as in pattern { V [upos=VERB] }")
        if max(len(wanted.nodes | part.nodes) for part in (wanted, *unwanted)) > MOST_NODES:
            raise _Fault(0, f"it costs too much: it has over {MOST_NODES} nodes")
        if sum(1 + len(parts) for _, parts in items) > MOST_CLAUSES:
            raise _Fault(0, f"it costs too much: it has over {MOST_CLAUSES} clauses")
        return Pattern(wanted, unwanted)

    def item(self, word: Token, *parts: Clauses) -> tuple[Token, Sequence[Clauses]]:
        return word, parts

    def node(self, name: Token, *tests: Test) -> Clauses:
        return Clauses({str(name): [replace(test, key=_node_key(test.key)) for test in tests]})

    constant = node

    def test(self, key: Token, sign: Token, *values: Token) -> Test:
        return _test(key, values, negated=sign == "<>")

    def present(self, key: Token, sign: str = "=", star: str = "") -> Test:
        if sign != "=":
            raise _Fault(key.start_pos, f"write !{key} for a key that is not set")
        return Test(key, negated=True)

    def absent(self, key: Token) -> Test:
        return Test(key, frozenset([None]))

    def edge(self, head: Token, label: Edge, dependent: Token) -> Clauses:
        if head != ANY_WORD and any(
            test.choices == {"root"} for test in label.tests if not test.negated
        ):
            log.warning("the root's head is no word; write * -[root]-> %s", dependent)
        edge = label._replace(head=str(head), dependent=str(dependent))
        return Clauses({name: [] for name in edge[:2] if name != ANY_WORD}, [edge])

    def any_label(self) -> Edge:
        return Edge(ANY_WORD, ANY_WORD)

    def labels(self, negation: Token | None, *values: Token) -> Edge:
        test = _test("label", values, negated=bool(negation))
        written = [*test.choices, *(expression.pattern for expression in test.expressions)]
        graphs = {str(label).lstrip("^(").startswith(ENHANCED) for label in written}
        return Edge(ANY_WORD, ANY_WORD, (test,), False in graphs, True in graphs)

    def parts(self, *tests: Test) -> Edge:
        for test in tests:
            if test.key not in ("1", "2", "enhanced"):
                raise _Fault(_start(test.key), f"an edge has 1, 2 and enhanced, but no {test.key}")
        enhanced = any(test.key == "enhanced" and test.passing({"yes"}) for test in tests)
        tests = tuple(replace(test, key=str(test.key)) for test in tests)
        return Edge(ANY_WORD, ANY_WORD, tests, not enhanced, enhanced)

    def order(self, left: Token, operator: Token, right: Token) -> Clauses:
        relation = Relation(str(left), str(right), str(operator))
        if operator.startswith(">"):
            relation = Relation(str(right), str(left), operator.replace(">", "<"))
        return Clauses({str(left): [], str(right): []}, relations=[relation])

    def comparison(
        self, left: Token, left_key: Token, sign: Token, right: Token, right_key: Token
    ) -> Clauses:
        keys = _node_key(left_key), _node_key(right_key)
        relation = Relation(str(left), str(right), str(sign), keys)
        return Clauses({str(left): [], str(right): []}, relations=[relation])


def _joined(parts: Sequence[Clauses]) -> Clauses:
    whole = Clauses()
    for part in parts:
        for name, tests in part.nodes.items():
            whole.nodes.setdefault(name, []).extend(tests)
        whole.edges += part.edges
        whole.relations += part.relations
    return whole


def _start(token: str) -> int | None:
    return token.start_pos if isinstance(token, Token) else 0


def _node_key(token: str) -> str:
    if token in _SPECIAL_KEYS:
        raise _Fault(_start(token), f"{token} {_BEYOND}")
    warn_of_odd_key(token)
    return key_of(str(token))


def _test(key: str, values: Sequence[Token], negated: bool) -> Test:
    strings = [
        re.sub(r'\\(["\\])', r"\1", value[1:-1]) if value.type == "STRING" else str(value)
        for value in values
        if value.type != "REGEX"
    ]
    expressions = tuple(_expression(value) for value in values if value.type == "REGEX")
    return Test(key, frozenset(strings), expressions, negated)


def _expression(token: Token) -> regex.Pattern[str]:
    source = token[3:-1]
    if re.search(r"\\\||\\\(.*\\\)", source.replace("\\\\", "")):
        raise _Fault(
            token.start_pos,
            rf"a regular expression with \| or \( \) {_BEYOND}; write | and ( ) as in Python, "
            "or [|], [(] and [)] for the characters",
        )
    # Compiling unrolls each counted repeat, and no timeout covers that.
    counts = re.findall(r"\{([\d\s]+)", source.replace("\\\\", ""))
    if prod(max(float("0" + "".join(count.split())), 1) for count in counts) > MOST_REPEATS:
        raise _Fault(
            token.start_pos, f"it costs too much: its {{counts}} multiply to over {MOST_REPEATS:,}"
        )
    try:
        return regex.compile(source)
    except (regex.error, RecursionError, ValueError, KeyError) as error:
        position = (token.start_pos or 0) + 3 + (getattr(error, "pos", None) or 0)
        cause = getattr(error, "msg", error)
        raise _Fault(position, f"a bad regular expression: {cause}") from error
