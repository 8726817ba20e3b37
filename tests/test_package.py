"""What a user installs, in a clean environment outside the checkout."""

import subprocess
import sys
import zipfile

from helpers import CLEAN, ROOT


def test_the_wheel_parses_without_any_extra(tmp_path):
    def call(*command, **options):
        return subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, **options)

    call(sys.executable, "-m", "build", "--outdir", tmp_path, ROOT, check=True)
    [wheel] = tmp_path.glob("headwise-*-py3-none-any.whl")
    data = ["py.typed", "server/static/index.html", "evaluation/report.html"]
    assert {f"headwise/{name}" for name in data} < set(zipfile.ZipFile(wheel).namelist())
    call(sys.executable, "-m", "venv", "clean", check=True)
    call("clean/bin/pip", "install", "-c", ROOT / "requirements-dev.txt", wheel, check=True)
    assert call("clean/bin/python", "-c", "import torch").returncode == 1

    parsed = call("clean/bin/headwise", "parse", input="Kids love candy.")
    assert "\n2\tlove\tlove\tVERB\t" in parsed.stdout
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
