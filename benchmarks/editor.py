"""How long EWT train takes to open in the editor, and a correction to be saved and drawn."""

import re
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from common import data_folder, print_table
from playwright.sync_api import sync_playwright

CORRECTIONS = 20
QUIET = ["--disable-background-networking", "--disable-component-update", "--no-proxy-server"]
# From the key that makes a correction, to the frame that draws it. The server answers once saved.
STOPWATCH = """() => {
  window.took = new Promise((resolve) => {
    let pressed;
    addEventListener("keydown", (key) => (pressed = key.timeStamp), { capture: true, once: true });
    const redrawn = new MutationObserver(() => {
      redrawn.disconnect();
      requestAnimationFrame(() => setTimeout(() => resolve(performance.now() - pressed)));
    });
    redrawn.observe(document.querySelector(".scroller"), { childList: true });
  });
}"""


def correction_ms(page):
    """Gives a word of the next sentence in the queue the model's second choice of head."""
    page.keyboard.press("n")
    page.wait_for_selector("#card[aria-busy=false]")
    for key in ("h", "ArrowDown"):
        page.keyboard.press(key)
    page.evaluate(STOPWATCH)
    page.keyboard.press("Enter")
    return page.evaluate("took")


def row(name, times):
    return [name, f"{statistics.median(times):.0f} ms", f"{max(times):.0f} ms"]


def measure(file, page):
    command = [sys.executable, "-m", "headwise", "edit", file, "--no-browser", "--port=0"]
    started = time.perf_counter()
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as editor:
        try:
            page.goto(re.search(r"http://\S+", editor.stderr.readline())[0])
            page.wait_for_selector(".word")
            yield [
                "From the command to the first tree",
                f"{time.perf_counter() - started:.2f} s",
                "",
            ]
            yield row("A correction, during the ranking", [correction_ms(page) for _ in range(5)])
            page.wait_for_selector("#page:not(:has-text('to rank'))", timeout=600_000)
            yield [
                "From the command to a ranked queue",
                f"{time.perf_counter() - started:.0f} s",
                "",
            ]
            yield row("A correction, afterwards", [correction_ms(page) for _ in range(CORRECTIONS)])
        finally:
            editor.terminate()


def main():
    source = data_folder() / "treebanks" / "en_ewt-train.conllu"
    with tempfile.TemporaryDirectory() as folder, sync_playwright() as playwright:
        file = shutil.copyfile(source, Path(folder) / source.name)
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=QUIET)
        print_table(["EWT train", "Median", "Slowest"], list(measure(file, browser.new_page())))
        assert file.read_text(encoding="utf-8").count("Corrected=head") == 5 + CORRECTIONS


if __name__ == "__main__":
    main()
