"""Real processes that are killed, interrupted or out of disk."""

import itertools
import os
import resource
import shutil
import signal
import subprocess
import time
from pathlib import Path

import pytest
from helpers import BRIEF, CLEAN, HEADWISE, as_options, prose, run

import headwise
from headwise.formats.writing import SCRATCH_FILES
from headwise.model.folder import read_model, write_model

SETTINGS = BRIEF | {"epochs": 6, "tokens.epochs": 4, "sentences.epochs": 4}


def stop_when(condition, number, *arguments):
    command = [*HEADWISE, *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        while not condition():
            assert process.poll() is None, process.stderr.read()
            time.sleep(0.001)
        process.send_signal(number)
        errors = process.communicate()[1]
    assert process.returncode in (-number, 128 + number)
    assert "Traceback" not in errors


def with_disk_of(size):
    return {"preexec_fn": lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (size, size))}


@pytest.mark.parametrize(
    ("number", "written"),
    [
        (signal.SIGKILL, 0),
        (signal.SIGKILL, 1),
        (signal.SIGKILL, 1_000_000),
        (signal.SIGINT, 1),
        (signal.SIGTERM, 1),
    ],
)
def test_a_stopped_parse_leaves_the_old_file(tmp_path, number, written):
    path, text = tmp_path / "a.txt", "\n\n".join(prose(20_000)).encode()
    path.write_bytes(text)

    def has_written():
        return any(file.stat().st_size >= written for file in tmp_path.glob(SCRATCH_FILES))

    stop_when(has_written, number, "parse", path, "-o", path, "--threads=2")
    assert path.read_bytes() == text
    if number != signal.SIGKILL:
        assert list(tmp_path.iterdir()) == [path]


@pytest.mark.parametrize("call", [["parse", CLEAN], ["show", CLEAN], ["report", CLEAN, CLEAN]])
def test_a_full_disk_leaves_the_old_file(tmp_path, call):
    path = tmp_path / "out.txt"
    path.write_text("old")
    result = run(*call, "-o", path, **with_disk_of(100))
    assert (result.returncode, result.stderr.splitlines()[-1]) == (
        1,
        f"headwise: {path}: File too large",
    )
    assert [(file, file.read_text()) for file in tmp_path.iterdir()] == [(path, "old")]


def test_killed_training_keeps_the_old_model_and_ends_with_the_right_one(
    toy, paper_model, tmp_path
):
    data, output = toy / "train.conllu", shutil.copytree(paper_model, tmp_path / "modèle [1]")
    old, checkpoints = read_model(output).files, output / "headwise-checkpoints"
    call = ["train", data, "-o", output, "--threads=1", "--resume", "--overwrite"]
    call += as_options(SETTINGS)
    assert "File too large" in run(*call, **with_disk_of(5000)).stderr
    assert read_model(output).files == old
    for stage, number in [
        ("parser", signal.SIGKILL),
        ("tokens", signal.SIGINT),
        ("sentences", signal.SIGKILL),
    ]:
        stop_when((checkpoints / f"{stage}.safetensors").exists, number, *call)
        assert read_model(output).files == old
    assert "parser: resumed after epoch 6" in run(*call).stderr
    unbroken = headwise.train(data, output=tmp_path / "unbroken", settings=SETTINGS, threads=1)
    assert read_model(output).files == read_model(unbroken).files
    assert sorted(os.listdir(output)) == sorted(os.listdir(unbroken))  # noqa: PTH208


def test_a_model_is_the_old_or_the_new_at_every_step_of_its_writing(
    fast_model, paper_model, tmp_path, monkeypatch
):
    """What a kill would leave is the folder as it stands before each change."""
    old, new = read_model(fast_model), read_model(paper_model)
    folder, numbers = shutil.copytree(fast_model, tmp_path / "model"), itertools.count()
    (folder / "notes.txt").write_text("mine")
    moments = []

    def photographed(change):
        def call(*arguments, **options):
            moments.append(shutil.copytree(folder, tmp_path / str(next(numbers))))
            return change(*arguments, **options)

        return call

    with monkeypatch.context() as patch:
        for name in ("replace", "rename", "unlink", "rmdir"):
            patch.setattr(Path, name, photographed(getattr(Path, name)))
        write_model(new, "card", folder)
    states = [[old.files, new.files].index(read_model(moment).files) for moment in moments]
    assert states == sorted(states)
    assert min(states.count(0), states.count(1)) > 5
    for moment in [*moments, folder]:
        write_model(new, "card", moment)
        names = {path.name for path in moment.iterdir()}
        assert names == {*new.files, "manifest.json", "README.md", "notes.txt"}
