"""From the file and the model that a person names, to a session."""

import logging
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, islice
from pathlib import Path

from headwise.document import Sentence, Word
from headwise.errors import InputError
from headwise.formats import CONLL_FORMATS
from headwise.formats.conll import COLUMNS, COLUMNS_COMMENT
from headwise.formats.files import uncompressed_name
from headwise.formats.misreading import refusing_conll
from headwise.formats.names import input_format
from headwise.formats.output import write
from headwise.inference.engine import Engine, EngineSettings
from headwise.inference.inputs import Inputs, InputSettings
from headwise.inference.wanted import PLAIN
from headwise.model.folder import DEFAULT_MODEL, read_model
from headwise.server.editor.assistant import Assistant
from headwise.server.editor.entries import Entry
from headwise.server.editor.session import Session
from headwise.server.editor.storage import Storage, unpacked

log = logging.getLogger(__name__)
NO_MODEL = "none"
SAMPLE_SENTENCES = 50
# Of a file's words. If the default model knows fewer, it is for another language.
LEAST_KNOWN = 0.75


def open_session(file: Path, model: str | None) -> Session:
    if not file.is_file():
        raise InputError(f"{file}: no such file" if not file.exists() else f"{file}: not a file")
    source = DEFAULT_MODEL if model in (None, NO_MODEL) else str(model)
    assistant = Assistant(Engine(read_model(source), EngineSettings(threads=1)))

    def helps(sample: Iterable[Sentence | None]) -> bool:
        if model:
            return model != NO_MODEL
        forms = (word.form for sentence in sample if sentence for word in sentence.words)
        return assistant.known_share(forms) >= LEAST_KNOWN

    path = treebank_for(file)
    if not path.exists():
        log.info("Parsing %s into %s", file, path)
        sentences = _parsed(file, assistant.engine)
        if not (sample := list(islice(sentences, SAMPLE_SENTENCES))):
            raise InputError(f"{file}: it has no words")
        sentences = chain(sample, sentences)
        write(sentences if helps(sample) else map(_unannotated, sentences), path)
    elif path != file:
        log.info("%s is there already, so the work goes on in it", path)
    storage = Storage(path)
    entries = list(map(Entry, storage.blocks[:SAMPLE_SENTENCES]))
    _check_columns(path, entries)
    if helps(entry.sentence for entry in entries):
        return Session(storage, assistant)
    if not model:
        log.info("The model %s does not know these words; name one with -m for its help", source)
    return Session(storage, None)


def treebank_for(file: Path) -> Path:
    if input_format(file) in CONLL_FORMATS:
        return file
    # Any other ending may be all that tells two texts apart, as in chapter.1 and chapter.2.
    plain = uncompressed_name(file)
    return plain.with_name(f"{plain.stem if plain.suffix.lower() == '.txt' else plain.name}.conllu")


def _parsed(file: Path, engine: Engine) -> Iterator[Sentence]:
    if input_format(file) == "text":
        # The reader would refuse the same, but advise options that only `parse` has.
        lines = unpacked(file, file.read_bytes()).decode().splitlines()
        list(refusing_conll(iter(lines), str(file), "end its name in .conllu"))
    for batch in Inputs([file], InputSettings()).parse(engine, PLAIN):
        yield from batch.sentences()


def _unannotated(sentence: Sentence) -> Sentence:
    return replace(sentence, words=[Word(w.id, w.form, misc=w.misc) for w in sentence.words])


def _check_columns(path: Path, entries: list[Entry]) -> None:
    if not entries:
        raise InputError(f"{path}: it has no sentences")
    named = COLUMNS_COMMENT.match(entries[0].lines[0])
    if named and tuple(named[1].split()) != COLUMNS:
        raise InputError(f"{path}, line 1: the editor takes only the ten columns of CoNLL-U")
