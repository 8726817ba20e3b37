"""What a user installs, in a clean environment outside the checkout."""

import os
import subprocess
import sys
import tomllib
import zipfile

from helpers import CLEAN, ROOT
from packaging.requirements import Requirement


def lowest_versions():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())["project"]
    for requirement in map(Requirement, project["dependencies"]):
        [floor] = [bound.version for bound in requirement.specifier if bound.operator == ">="]
        yield f"{requirement.name}=={floor}"


def test_the_wheel_works_with_no_extra_and_the_lowest_dependencies(tmp_path):
    def call(*command, **options):
        options |= {"cwd": tmp_path, "env": os.environ | {"PYTHONPATH": ""}}
        return subprocess.run(command, capture_output=True, text=True, **options)

    call(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, check=True)
    [wheel] = tmp_path.glob("headwise-*-py3-none-any.whl")
    data = ["py.typed", "server/static/index.html", "evaluation/report.html", "render/trees.typ"]
    assert {f"headwise/{name}" for name in data} < set(zipfile.ZipFile(wheel).namelist())
    call(sys.executable, "-m", "venv", "clean", check=True)
    call("clean/bin/pip", "install", wheel, *lowest_versions(), check=True)
    assert call("clean/bin/python", "-c", "import torch").returncode == 1

    parsed = call("clean/bin/headwise", "parse", input="Kids love candy.")
    assert "\n2\tlove\tlove\tVERB\t" in parsed.stdout
    pattern = "pattern { V -[obj]-> O }"
    found = call(
        "clean/bin/headwise", "search", pattern, "--by", "O.form", input="Kids love candy."
    )
    assert (found.stdout, found.stderr) == ("1\tcandy\n", "")
    assert "--enhanced" in call("clean/bin/headwise", "parse", "--help").stdout
    wrong = call("clean/bin/headwise", "parse", "--to", "nothing")
    assert (wrong.returncode, len(wrong.stderr.splitlines())) == (2, 1)
    for extra, command in [
        ("train", ["train", CLEAN, "-o", "out"]),
        ("ray", ["corpus", CLEAN.parent / "vectors", "-o", "out"]),
        ("report", ["report", CLEAN, CLEAN, "-o", "out"]),
        ("serve", ["serve", "--port", "0"]),
        ("hub", ["info", "hf://owner/name"]),
    ]:
        result = call("clean/bin/headwise", *command)
        [line] = result.stderr.splitlines()
        assert (result.returncode, f"headwise[{extra}]" in line) == (1, True)
