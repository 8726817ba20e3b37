"""One parser in a fresh process, for compare.py. spaCy runs this in its own environment.

    one_system.py SYSTEM MODEL [TEXT SENTENCES]

Without the files, it parses one sentence and ends: a cold start.
"""

import json
import statistics
import sys
import time
from pathlib import Path


def load_headwise(model):
    import headwise

    parser = headwise.load(model, threads=1)

    def count_words(texts):
        return sum(len(s.words) for document in parser.pipe(texts) for s in document.sentences)

    return parser.parse, count_words


def load_spacy(model):
    import spacy

    nlp = spacy.load(model, exclude=["ner"])
    return nlp, lambda texts: sum(map(len, nlp.pipe(texts)))


def load_udpipe(model):
    from ufal.udpipe import Model, Pipeline

    loaded = Model.load(model)
    pipeline = Pipeline(loaded, "tokenize", Pipeline.DEFAULT, Pipeline.DEFAULT, "conllu")
    pipeline.model = loaded  # The pipeline does not keep its model alive.

    def count_words(texts):
        lines = (line for text in texts for line in pipeline.process(text).split("\n"))
        return sum(line.partition("\t")[0].isdigit() for line in lines)

    return pipeline.process, count_words


def main(system, model, text=None, sentences=None):
    loaders = {"headwise": load_headwise, "spaCy": load_spacy, "UDPipe 1": load_udpipe}
    parse, count_words = loaders[system](model)
    parse("Kids love candy.")
    if text is None:
        return
    paragraphs = Path(text).read_text(encoding="utf-8").split("\n\n")
    started = time.perf_counter()
    words = count_words(paragraphs)
    seconds = time.perf_counter() - started
    latencies = []
    for sentence in Path(sentences).read_text(encoding="utf-8").split("\n"):
        started = time.perf_counter()
        parse(sentence)
        latencies.append(time.perf_counter() - started)
    print(json.dumps({"words": words, "seconds": seconds, "latency": statistics.median(latencies)}))


if __name__ == "__main__":
    main(*sys.argv[1:])
