"""What `/process` of the UDPipe REST protocol does with its parameters."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import tee

from headwise.document import Sentence
from headwise.errors import InputError, check_choice
from headwise.inference.engine import Engine
from headwise.inference.parser import Parser
from headwise.server.api import parse_text
from headwise.server.models import Models, steps_of
from headwise.server.spacing import mark_tokens
from headwise.server.udpipe_formats import INPUTS, OUTPUTS, as_document, read_input, write_output

# Each step, with the options that it takes.
STEPS = {"tokenizer": ("presegmented", "ranges", "normalized_spaces"), "tagger": (), "parser": ()}
PARAMETERS = {
    "data": "The text to process, in UTF-8. Required.",
    "model": "An id from /models, or its beginning up to a hyphen.",
    "tokenizer": f"Reads raw text, whatever input says. Options: {'; '.join(STEPS['tokenizer'])}.",
    "tagger": "Predicts lemmas, tags and features. It may be empty.",
    "parser": "Predicts heads and relations. It may be empty.",
    "input": "conllu (the default), horizontal or vertical.",
    "output": "conllu (the default), horizontal[=paragraphs], vertical[=paragraphs] "
    "or plaintext[=normalized_spaces].",
}
ACKNOWLEDGEMENTS = [
    'headwise, after Zhang, Cheng and Lapata, "Dependency Parsing as Head Selection", EACL 2017'
]


def process(models: Models, parameters: Mapping[str, str]) -> dict[str, object]:
    for name in parameters:
        if name not in PARAMETERS:
            raise InputError(f"no parameter is called {name[:60]!r}; use {', '.join(PARAMETERS)}")
    if "data" not in parameters:
        raise InputError("the parameter data is missing")
    data, engine = parameters["data"], models.find(parameters.get("model"))
    steps = {
        step: _options(step, parameters[step], known)
        for step, known in STEPS.items()
        if step in parameters
    }
    for step in steps:
        if step not in steps_of(engine):
            raise InputError(f"{engine.model.name} has no {step}; send it CoNLL-U with tags")
    output, output_options = _format("output", parameters, OUTPUTS)

    if "tokenizer" in steps:
        sentences = _tokenize(engine, data, steps["tokenizer"])
    else:
        sentences = read_input(data, _format("input", parameters, INPUTS)[0])
    if "tagger" in steps or "parser" in steps:
        sentences = _annotate(engine, sentences, tag="tagger" in steps, parse="parser" in steps)
    result = "".join(write_output(sentences, output, output_options))
    return {"model": engine.model.name, "acknowledgements": ACKNOWLEDGEMENTS, "result": result}


def _format(
    parameter: str, parameters: Mapping[str, str], formats: Mapping[str, Sequence[str]]
) -> tuple[str, set[str]]:
    name, _, options = (parameters.get(parameter) or "conllu").partition("=")
    check_choice(parameter, name, tuple(formats))
    return name, _options(f"the {parameter} {name}", options, formats[name])


def _options(owner: str, given: str, known: Sequence[str]) -> set[str]:
    """UDPipe ignores the value of an option that is a switch, as all of ours are."""
    names = [option.partition("=")[0].strip() for option in given.split(";") if option.strip()]
    for name in names:
        if name not in known:
            raise InputError(f"{owner} has no option {name!r}; it has {', '.join(known) or 'none'}")
    return set(names)


def _tokenize(engine: Engine, text: str, options: set[str]) -> Iterator[Sentence]:
    sentences = as_document(parse_text(engine, text, None, lines="presegmented" in options))
    spaces, ranges = "normalized_spaces" not in options, "ranges" in options
    return mark_tokens(sentences, text, spaces=spaces, ranges=ranges)


def _annotate(
    engine: Engine, sentences: Iterable[Sentence], *, tag: bool, parse: bool
) -> Iterator[Sentence]:
    """One pass predicts everything, so the columns of a step that is off are put back."""
    originals, again = tee(sentences)
    annotated = Parser(engine).annotate(again, keep_tags=not tag)
    for given, sentence in zip(originals, annotated, strict=True):
        if not (tag and parse):
            _copy_tags(*((sentence, given) if tag else (given, sentence)))
        yield sentence if parse else given


def _copy_tags(source: Sentence, target: Sentence) -> None:
    for tagged, word in zip(source.words, target.words, strict=True):
        word.lemma, word.feats = tagged.lemma, tagged.feats
        word.upos, word.xpos = tagged.upos, tagged.xpos
