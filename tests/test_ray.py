"""`headwise corpus` and Ray Data, on a real local Ray."""

import glob
import gzip
import json
import lzma
import os
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from helpers import CLEAN, HEADWISE, INPUTS, prose, run

import headwise
from headwise.integrations.cluster import LOCAL, connected
from headwise.integrations.ray import ParseBatch


def files_in(folder):
    return sorted(str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file())


def test_a_corpus_gets_the_parses_of_the_parse_command(tmp_path):
    source, out = tmp_path / "in", tmp_path / "in" / "parsed"
    (source / "a").mkdir(parents=True)
    records = "".join(
        json.dumps({"body": t, "key": f"d {i}"}) + "\n" for i, t in enumerate(prose(3))
    )
    (source / "a" / "b.txt").write_text("\n\n".join(prose(60)), encoding="utf-8")
    (source / "a" / "c.v2.txt.xz").write_bytes(lzma.compress(b"Dogs bark."))
    (source / "records.jsonl.gz").write_bytes(gzip.compress(records.encode()))
    (source / "empty.txt").touch()
    (source / ".hidden").write_bytes(b"\xff")
    shutil.copy(CLEAN, source)
    shutil.copy(INPUTS / "refused" / "nine-columns.conllu", source / "bad.conllu")
    fields = ["--text-field", "body", "--id-field", "key"]

    result = run("corpus", source, "-o", out, *fields)
    assert result.returncode == 1
    assert "bad.conllu, line 17" in result.stderr
    targets = {"a/b.txt": "a/b", "a/c.v2.txt.xz": "a/c.v2", "clean.conllu": "clean"}
    targets |= {"empty.txt": "empty", "records.jsonl.gz": "records"}
    assert files_in(out) == [f"{name}.conllu" for name in targets.values()]
    for name, target in targets.items():
        expected = run("parse", source / name, *fields).stdout
        assert (out / f"{target}.conllu").read_text(encoding="utf-8") == expected
    assert expected.startswith("# newdoc id = d 0\n# newpar\n# sent_id = d_0-1\n")

    shutil.copy(CLEAN, source / "bad.conllu")
    (out / "clean.conllu").write_text("left alone")
    result = run("corpus", source, "-o", out, *fields)
    assert result.returncode == 0
    assert "1 parsed (19 words), 5 already done, 0 failed" in result.stderr
    assert (out / "clean.conllu").read_text() == "left alone"


def test_files_that_would_share_a_result_are_reported(tmp_path):
    for name in ("a.txt", "a.conllu"):
        (tmp_path / name).touch()
    result = run("corpus", tmp_path, "-o", tmp_path / "out")
    assert (result.returncode, "would share" in result.stderr) == (1, True)
    assert run("corpus", tmp_path, "-o", tmp_path).returncode == 2


def process_writing_in(folder):
    # Unlike Path.glob, this passes over a process that ends meanwhile.
    for descriptor in map(Path, glob.glob("/proc/[0-9]*/fd/*")):  # noqa: PTH207
        try:
            if descriptor.readlink().parent == folder and descriptor.stat().st_size:
                return int(descriptor.parts[2])
        except OSError:
            continue
    return None


@pytest.mark.skipif(not Path("/proc/self/fd").exists(), reason="finds the worker through /proc")
def test_a_killed_worker_loses_and_doubles_nothing(tmp_path):
    source, out = tmp_path / "in", tmp_path / "out"
    source.mkdir()
    for seed, size in enumerate([2000, 20, 20]):
        (source / f"{seed}.txt").write_text("\n\n".join(prose(size, seed)), encoding="utf-8")
    with subprocess.Popen([*HEADWISE, "corpus", source, "-o", out, "--workers", "1"]) as process:
        while not (worker := process_writing_in(out)):
            assert process.poll() is None, "it finished before a worker could be killed"
            time.sleep(0.05)
        os.kill(worker, signal.SIGKILL)
    assert process.returncode == 0
    assert files_in(out) == ["0.conllu", "1.conllu", "2.conllu"]
    for path in source.iterdir():
        assert (out / f"{path.stem}.conllu").read_text(encoding="utf-8") == run(
            "parse", path
        ).stdout


@pytest.fixture(scope="module")
def ray():
    before = dict(os.environ)
    with connected(LOCAL) as ray:
        yield ray
    os.environ.clear()
    os.environ.update(before)


def test_corpus_joins_a_running_cluster(ray, tmp_path):
    (tmp_path / "a.txt").write_text("Dogs bark.")
    address = ray.get_runtime_context().gcs_address
    result = run(
        "corpus", tmp_path, "-o", tmp_path / "out", "--ray-address", address, "--to", "tree"
    )
    assert result.returncode == 0, result.stderr
    assert (tmp_path / "out" / "a.tree").read_text(encoding="utf-8").startswith("# Dogs bark.\n")


def test_corpus_takes_the_options_for_probabilities(ray, tmp_path):
    source = tmp_path / "a.conllu"
    source.write_text(CLEAN.read_text(encoding="utf-8").replace("\t2\tnsubj", "\t_\t_"), "utf-8")
    options = ["--confidence", "--k-best", "2", "--keep-arcs"]
    address = ray.get_runtime_context().gcs_address
    run("corpus", tmp_path, "-o", tmp_path / "out", "--ray-address", address, *options)
    written = (tmp_path / "out" / "a.conllu").read_text(encoding="utf-8")
    assert "# tree_rank = 2" in written
    assert written == run("parse", source, *options).stdout


def test_map_batches(ray, exact_parser):
    texts = [*prose(12), None]
    rows = (
        ray.data.from_items([{"id": id, "text": text} for id, text in enumerate(texts)])
        .map_batches(
            ParseBatch,
            fn_constructor_kwargs={"precision": "float32"},
            compute=ray.data.ActorPoolStrategy(size=1),
            batch_size=5,
        )
        .take_all()
    )
    expected = [headwise.dumps(exact_parser.parse(text or "")) for text in texts]
    assert {row["id"]: row["conllu"] for row in rows} == dict(enumerate(expected))
