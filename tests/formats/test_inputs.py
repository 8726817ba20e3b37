"""Files as people have them, in every command that reads such a file."""

import json
import os
import shutil

import pytest
from helpers import BRIEF, CLEAN, INPUTS, as_options, read_string, run

import headwise
from headwise.batch import Batch
from headwise.formats.conll import reader as conll_reader
from headwise.formats.conll.scanner import MOST_WARNINGS
from headwise.formats.files import LINE_CHARACTERS
from headwise.formats.output import OutputSettings
from headwise.integrations.corpus import Corpus
from headwise.model.storage import read_model
from headwise.parsing.options import ParseOptions
from headwise.pipeline.flow import parse_sentences
from headwise.pipeline.inputs import InputSettings

TEXT = CLEAN.read_text(encoding="utf-8")
QUICK = [*as_options(BRIEF | {"epochs": 1}), "--threads=1"]
SAME = [
    *((path, []) for path in sorted((INPUTS / "same").iterdir())),
    (INPUTS / "refused" / "utf16.conllu", ["--encoding=utf-16"]),
    (INPUTS / "refused" / "latin1.conllu", ["--encoding=latin-1"]),
]
REFUSED = {
    "nine-columns": "line 17: 9 columns where 10 are expected",
    "blank-line-missing": "line 12: IDs start again; a blank line is missing",
    "title-line": "line 1: neither a word line nor a # comment",
    "range-as-date": "line 5: '03-Feb' is no ID",
    "utf16": "line 1: not UTF-8 text; name the file's encoding with --encoding",
    "latin1": "line 3: not UTF-8 text; name the file's encoding with --encoding, such as cp1252",
}


def row(id, form, head="_"):
    return f"{id}\t{form}\t_\t_\t_\t_\t{head}\t_\t_\t_\n"


def parse_as_corpus(parser, source, folder, **reading):
    """What a Ray worker does with the file."""
    (folder / "in").mkdir()
    shutil.copy(source, folder / "in")
    corpus = Corpus(
        folder / "in",
        folder / "parsed",
        InputSettings(**reading),
        OutputSettings(),
        ParseOptions(confidences=False),
    )
    [task] = corpus.plan().tasks
    return corpus.parse(parser._picker, task), task.target


@pytest.mark.parametrize(("path", "options"), SAME, ids=[path.name for path, _ in SAME])
def test_a_saved_file_gives_what_the_clean_one_gives(command, parser, tmp_path, path, options):
    for name, *rest in (["parse"], ["show", "--to=svg"]):
        result = command(name, path, *rest, *options)
        assert (result.stdout, result.stderr) == (command(name, CLEAN, *rest).stdout, "")
    other = path if options else CLEAN
    for files in [(path, other), (other, path)]:
        scores = json.loads(command("evaluate", *files, "--json", *options).stdout)
        assert set(scores.values()) == {100}
    assert command("report", path, other, "-o", tmp_path / "r.html", *options).returncode == 0
    encoding = options[0].partition("=")[2] if options else None
    _, target = parse_as_corpus(parser, path, tmp_path, encoding=encoding)
    assert target.read_text(encoding="utf-8") == command("parse", CLEAN).stdout


def test_a_saved_file_trains_the_same_model(command, tmp_path):
    def trained(path, options):
        command("train", path, "-o", tmp_path, "--overwrite", *options, *QUICK)
        model = read_model(tmp_path)
        assert model.manifest.data[0]["name"] == path.name
        return model.files

    expected = trained(CLEAN, [])
    assert [path.name for path, options in SAME if trained(path, options) != expected] == []


@pytest.mark.parametrize(("name", "message"), REFUSED.items(), ids=REFUSED)
def test_a_bad_file_is_refused_in_one_line(command, parser, tmp_path, name, message):
    path, out = INPUTS / "refused" / f"{name}.conllu", ["-o", tmp_path / "out"]
    for call in [
        ["parse", path, *out],
        ["show", path, *out],
        ["evaluate", path, CLEAN],
        ["evaluate", CLEAN, path],
        ["report", CLEAN, path, *out],
        ["train", path, *out],
        ["train", CLEAN, "--dev", path, *out],
        ["distill", "unread.txt", "--teacher=en", "--gold", path, *out],
    ]:
        result = command(*call)
        [line] = result.stderr.splitlines()
        assert (result.returncode, line.startswith(f"headwise: {path}, {message}")) == (1, True)
    assert list(tmp_path.iterdir()) == []
    assert f"{name}.conllu, {message}" in parse_as_corpus(parser, path, tmp_path)[0].error


def test_bad_vectors_are_refused_before_training(command, tmp_path):
    vectors = INPUTS / "vectors" / "short-row.txt"
    result = command("train", CLEAN, "-o", tmp_path / "m", "--vectors", vectors)
    assert (result.returncode, "short-row.txt, line 2" in result.stderr) == (1, True)
    assert not (tmp_path / "m").exists()


@pytest.mark.parametrize("separator", ["\t", "  "])
def test_conllu_that_arrives_as_text(command, tmp_path, separator):
    path = tmp_path / "a.txt"
    path.write_text(TEXT.replace("\t", separator), encoding="utf-8")
    piped = run("parse", input=path.read_text(encoding="utf-8"))
    for result in (piped, command("parse", path)):
        assert (result.returncode, result.stdout) == (1, "")
        assert "line 4: this looks like CoNLL-U, not plain text; add --from" in result.stderr
    assert command("parse", path, "--from=text").returncode == 0
    result = command("distill", path, "--teacher=en", "--gold", CLEAN, "-o", tmp_path / "m")
    assert "line 4: this looks like CoNLL-U, not plain text; a treebank" in result.stderr


@pytest.mark.parametrize("text", ["1 2 3 4 5 6 7 8 9 10", "\t".join("1234567890"), "1\tMix it."])
def test_numbered_text_is_still_text(command, tmp_path, text):
    (tmp_path / "a.txt").write_text(text)
    assert "# text = 1 " in command("parse", tmp_path / "a.txt").stdout


@pytest.mark.parametrize(
    ("text", "rows", "warning"),
    [
        (
            '"# text = Say ""no"""',
            ["Say", '""""', "no", '""""'],
            'line 3: the form \'""""\' differs',
        ),
        ("# text = It is 1/2", ["It", "is", "02-Jan"], "line 4: the form '02-Jan' differs"),
        ("# text = Agent 007", ["Agent", "7"], "line 3: the form '7' differs"),
        ("# text = Pay 2.50", ["Pay", "2.5"], "line 3: # text goes on after this form"),
    ],
)
def test_forms_that_a_spreadsheet_changed(command, parser, tmp_path, text, rows, warning):
    path = tmp_path / "a.conllu"
    path.write_text(f"{text}\n" + "".join(row(id, form, id - 1) for id, form in enumerate(rows, 1)))
    for call in (["parse", path], ["show", path], ["evaluate", path, path]):
        result = command(*call)
        assert result.returncode == 0
        assert result.stderr.startswith(f"headwise: {path}, {warning}")
    [reported] = parse_as_corpus(parser, path, tmp_path)[0].warnings
    assert warning in reported


def test_a_changed_multiword_token_has_its_own_line_and_warnings_are_capped(tmp_path, caplog):
    read_string(TEXT.replace("\tcan't\t", '\t"can\'t"\t') * 30, tmp_path)
    assert "line 5 (sent_id s1)" in caplog.messages[0]
    assert len(caplog.messages) == MOST_WARNINGS + 1
    assert "30 sentences" in caplog.messages[-1]


def test_quoted_comments_and_attributes_are_restored(tmp_path):
    saved = '"# text = ""Who"""\n1\t"Who"\t_\t_\t_\t"PronType=Int,Rel"\t0\t_\t_\t"Gloss=a,b"\n'
    clean = '# text = "Who"\n1\t"Who"\t_\t_\t_\tPronType=Int,Rel\t0\t_\t_\tGloss=a,b\n\n'
    assert headwise.dumps(read_string(saved, tmp_path)) == clean


def test_tokens_leave_out_what_text_leaves_out(tmp_path):
    typed = "\x1b[01;31m\x1b[KDog\x1b[m\x1b[Ks\u00a0bark\x00\u200b.\r\n\x1a"
    [sentence] = read_string(typed, tmp_path, format="tokens")
    assert [word.form for word in sentence.words] == ["Dogs", "bark", "."]


def test_a_paper_model_says_that_it_needs_tags(command, paper_model, tmp_path):
    (tmp_path / "a.conllu").write_text(row(1, "Der"))
    for options in ([], ["--from=tokens"], ["--from=text"]):
        result = command("parse", tmp_path / "a.conllu", "-m", paper_model, *options)
        assert (result.returncode, "tags" in result.stderr) == (1, True)


BAD_SENTENCES = {
    "columns": row(1, "a") + "2\tb\n" + row(3, "c"),
    "open-range": row("1-2", "ab") + row(1, "a"),
    "too-many-words": "".join(row(id, "a") for id in range(1, 2002)),
    "long-line": row(1, "a") + row(2, "b" * LINE_CHARACTERS),
    "cycle": row(1, "a", 2) + row(2, "b", 1),
    "crossing": row(1, "a", 3) + row(2, "b", 4) + row(3, "c") + row(4, "d"),
}


@pytest.mark.parametrize("bad", BAD_SENTENCES.values(), ids=BAD_SENTENCES)
def test_skip_errors_names_and_counts_what_it_leaves_out(command, tmp_path, bad):
    path = tmp_path / "a.conllu"
    path.write_text("\n".join([row(1, "One"), bad, row(1, "Two"), bad]))
    call = ["parse", path, "--keep-arcs", "--decoder=eisner", "--to=conllx"]
    assert command(*call).returncode == 1
    result = command(*call, "--skip-errors")
    assert [line.split("\t")[1] for line in result.stdout.splitlines() if line] == ["One", "Two"]
    *named, total = result.stderr.splitlines()
    assert [line.startswith(f"headwise: skipped {path}, line ") for line in named] == [True, True]
    assert (result.returncode, total) == (0, "headwise: skipped 2 bad sentences")


@pytest.mark.parametrize(
    ("format", "lines"),
    [
        ("jsonl", ['{"text": "One"}', "{", '{"text": "Two"}']),
        ("tokens", ["One", "a " * 2001, "Two"]),
    ],
)
def test_skip_errors_in_a_pipe(format, lines):
    result = run("parse", "--from", format, "--skip-errors", input="\n".join(lines))
    assert (result.stdout.count("# text"), result.returncode) == (2, 0)
    assert result.stderr.startswith("headwise: skipped <stdin>, line 2")


def test_skip_errors_in_a_corpus_and_never_in_place(command, parser, tmp_path):
    path = shutil.copy(INPUTS / "refused" / "nine-columns.conllu", tmp_path)
    outcome, target = parse_as_corpus(parser, path, tmp_path, skip_errors=True)
    assert (outcome.skipped, len(list(headwise.read(target)))) == (1, 2)
    assert "line 17" in outcome.warnings[0]
    assert command("parse", path, "-o", path, "--skip-errors").returncode == 2


def test_a_record_without_a_text_suggests_skipping(command, tmp_path):
    (tmp_path / "a.jsonl").write_text('{"text": null}')
    assert "--skip-errors" in command("parse", tmp_path / "a.jsonl").stderr


@pytest.mark.parametrize("end", ["", "\n", "\r\n"])
def test_the_limit_on_a_line_does_not_count_its_end(end):
    longest = "a" * LINE_CHARACTERS
    assert headwise.loads(longest + end, "tokens").sentences[0].text == longest
    with pytest.raises(headwise.InputError, match="line 1: longer than"):
        headwise.loads(longest + "a" + end, "tokens")


def test_a_sentence_that_never_ends_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(conll_reader, "SENTENCE_CHARACTERS", 1000)
    for endless in ("# comment\n", row("0.1", "x")):
        with pytest.raises(headwise.HeadwiseError, match=r"line \d+: the sentence has over"):
            read_string(endless * 200, tmp_path)


def test_huge_sentences_make_small_windows(parser, tmp_path):
    sentences = read_string(f"# {'x' * 1_000_000}\n{row(1, 'Go')}\n" * 40, tmp_path)
    given = (Batch.of_sentences([sentence]) for sentence in sentences)
    assert max(map(len, parse_sentences(parser._picker, given, ParseOptions()))) <= 10


def test_a_long_record_comes_in_several_windows_with_its_ids_in_order(command, tmp_path):
    records = [{"text": ("Go home." + " " * 5000 + "\n\n") * 20}, {"text": "Stay."}]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, records)))
    output = command("parse", tmp_path / "a.jsonl", "--threads=1").stdout
    ids = [sentence.sent_id for sentence in read_string(output, tmp_path)]
    assert (ids, output.count("# newdoc")) == ([*(f"1-{n}" for n in range(1, 21)), "2-1"], 2)


def test_odd_names_in_an_ascii_locale(tmp_path):
    folder = tmp_path / os.fsdecode("Zoë's [data] 100% *".encode() + b"\xe9")
    folder.mkdir()
    data, model = shutil.copy(CLEAN, folder / "č.conllu"), folder / "mödel"
    environment = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}

    def call(*arguments):
        result = run(*arguments, env=environment)
        assert result.returncode == 0, result.stderr
        return result.stdout

    call("train", data, "-o", model, *QUICK)
    assert "č.conllu" in call("info", model)
    assert "Zoë" in call("parse", data, data, "-m", model, "--from=text")
    call("report", data, data, "-o", folder / "report.html")
