import shutil
from contextlib import contextmanager

import pytest


@contextmanager
def open_page(html):
    """A page in Chromium, which must load nothing else and open no dialog."""
    from playwright.sync_api import sync_playwright

    if not (chromium := shutil.which("chromium")):
        pytest.skip("chromium is not installed")
    with sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=chromium).new_page(offline=True)
        events = []
        page.on("request", lambda request: events.append(request.url))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.set_content(html)
        yield page
        assert events == []
