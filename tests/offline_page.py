from contextlib import contextmanager

from browsers import chromium


@contextmanager
def open_page(html):
    """A page in Chromium, which must load nothing else and open no dialog."""
    with chromium() as browser:
        page = browser.new_page(offline=True)
        events = []
        page.on("request", lambda request: events.append(request.url))
        page.on("dialog", lambda dialog: (events.append(dialog.message), dialog.dismiss()))
        page.set_content(html)
        yield page
        assert events == []
