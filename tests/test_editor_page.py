"""`headwise edit` as a person meets it, in Chromium and in Firefox. The file is what counts."""

import json
import resource
import uuid
from http.client import HTTPConnection
from urllib.parse import urlsplit

import pytest
from browsers import ChromiumTab, FirefoxTab, chromium, firefox, serious_violations
from editing import BROKEN, DOGS, GAPPING, KIDS, conllu_of, editing
from servers import HOSTILE

import headwise
from headwise.syntax.validation import check_file

BANK = KIDS + DOGS + GAPPING


@pytest.fixture(scope="module", params=["chromium", "firefox"])
def new_tab(request, tmp_path_factory):
    if request.param == "chromium":
        with chromium() as browser:
            context = browser.new_context()
            yield lambda: ChromiumTab(context)
    else:
        with firefox(tmp_path_factory.mktemp("profile")) as browser:
            yield lambda: FirefoxTab(browser)


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    (file := tmp_path_factory.mktemp("editor") / "bank.conllu").write_text(BANK)
    with editing(file) as editor:
        yield file, editor


@pytest.fixture
def file(served):
    served[0].write_text(BANK)
    return served[0]


@pytest.fixture(scope="module")
def tabs(new_tab):
    """Two for all the tests, since each costs a process."""
    return new_tab(), new_tab()


@pytest.fixture
def open_tab(tabs, served, file):
    unused = iter(tabs)

    def open_tab(url=served[1].url):
        tab = next(unused)
        # A new query, or the browser would not load the page again.
        tab.goto(f"{url}?{uuid.uuid4()}#sentence=1&order=file")
        settle(tab)
        return tab

    yield open_tab
    assert [tab.errors for tab in tabs] == [[], []]


def settle(tab):
    tab.wait("document.querySelector('#card')?.ariaBusy === 'false'")


def do(tab, *keys, typing=None):
    tab.press(*keys)
    if typing:
        tab.press(*typing, "Enter")
    settle(tab)


def word(id):
    return f'.word[data-id="{id}"]'


def column(file, name, at=0):
    return [getattr(word, name) for word in list(headwise.read(file))[at].words]


def test_every_field_can_be_set_by_keyboard_and_undone(open_tab, file):
    tab = open_tab()
    do(tab, "Home", "ArrowRight", "ArrowRight", "h", typing="ki")
    do(tab, "r", typing="acl:r")
    do(tab, "t", typing="verb")
    do(tab, "x", typing="VBN")
    do(tab, "f", typing="Tense=Past|Aspect=Perf")
    do(tab, "f", typing="+pass")
    do(tab, "l", typing="sweeten")
    do(tab, "i", typing="Gloss=nice")
    do(tab, "w", typing="sweetened")
    marks = "Gloss=nice|Corrected=head,deprel,lemma,upos,xpos,feats"
    row = f"3 sweetened sweeten VERB VBN Aspect=Perf|Tense=Past|Voice=Pass 1 acl:relcl _ {marks}"
    edited = BANK.replace(KIDS.splitlines()[4], row.replace(" ", "\t"))
    edited = edited.replace("love sweet", "love sweetened")
    assert file.read_text() == edited
    tab.reload()
    settle(tab)
    assert tab.texts(".word .form")[2] == "sweetened"
    for key, result in (("Control+z", BANK), ("Control+Shift+z", edited)):
        for _ in range(9):
            do(tab, key)
        assert file.read_text() == result


def test_words_tokens_and_sentences_split_and_join(open_tab, file):
    file.write_text(KIDS + DOGS)
    tab = open_tab()
    do(tab, "Shift+J")
    assert len(column(file, "form")) == 13
    do(tab, "Home", *["ArrowRight"] * 5, "Shift+S")
    do(tab, "n")
    do(tab, "End", *["ArrowLeft"] * 3, "s", "Home", *["ArrowRight"] * 4, typing=" ")
    assert column(file, "form", 1)[4:6] == ["bath", "tubs"]
    do(tab, "g")
    assert tab.texts(".multiword") == ["can't", "bathtubs"]
    do(tab, "Home", "ArrowRight", "u")
    do(tab, "j")
    do(tab, "m", typing="can not")
    assert " ".join(column(file, "form", 1)) == "Dogs can not stand bath tubs , sadly ."
    assert [s.text for s in headwise.read(file)] == [s.text for s in headwise.loads(KIDS + DOGS)]
    assert list(check_file(file)) == []


def test_the_mouse_is_enough(open_tab, file):
    tab = open_tab()
    tab.click(word(2), onto=word(4))
    settle(tab)
    assert (column(file, "head")[1], column(file, "head")[3]) == (4, 0)
    assert "candy Head love → the root" in tab.texts(".moves")[0]
    tab.click(word(5))
    tab.click('[data-key="h"]')
    tab.click(word(1))
    settle(tab)
    tab.click('[aria-label="UPOS"] [aria-pressed="false"]')
    settle(tab)
    assert (column(file, "head")[4], column(file, "misc")[4]) == (1, "Corrected=head,upos")
    assert column(file, "upos")[4] != "PUNCT"


def test_the_queue_its_filter_and_the_faults(open_tab, file):
    file.write_text(KIDS + DOGS.replace("\tADV", "\tAVD") + BROKEN)
    tab = open_tab()
    assert tab.texts("#counts") == ["0 checked, 3 left, 2 with faults"]
    do(tab, "c")
    assert "did you mean 'ADV'" in tab.texts(".faults")[0]
    tab.click(".faults button:last-child")
    settle(tab)
    do(tab, "n")
    do(tab, "o", "Control+End", "Home", "Delete", "2", "End")
    do(tab, "Control+Enter")
    assert file.read_text().endswith("\n2\tno\n\n")
    do(tab, "/", typing="pattern { V -[obj")
    assert "line 1" in tab.texts("#refusal")[0]
    do(tab, typing="]-> O; V [upos=VERB]; V -[aux]-> A }")
    assert tab.texts("#items bdi") == ["Dogs can't stand bathtubs, sadly."]
    assert tab.texts("#where")[0].startswith("Sentence 2")
    assert tab.texts("#counts") == ["1 checked, 2 left, 1 with faults"]
    assert file.read_text().startswith(KIDS.replace("\n1\t", "\n# checked = yes\n1\t"))


def test_quick_corrections_all_arrive(open_tab, file):
    tab = open_tab()
    tab.evaluate(
        "const quick = fetch; const gate = new Promise((open) => (window.release = open));"
        "window.fetch = (...asked) => gate.then(() => quick(...asked)); 0"
    )
    tab.press("Home", "h", "4", "Enter", "End", "h", "3", "Enter")
    assert (tab.texts("#saved"), file.read_text()) == (["Saving…"], BANK)
    tab.evaluate("release(); 0")
    settle(tab)
    assert column(file, "head")[::4] == [4, 3]


def test_a_second_tab_gets_a_conflict(open_tab, file):
    first, second = open_tab(), open_tab()
    do(first, "Home", "l", typing="one")
    do(second, "Home", "l", typing="two")
    assert "Not saved (1 change): another tab" in second.texts("#reason")[0]
    assert column(file, "lemma")[0] == "one"
    second.click("#discard")
    settle(second)
    do(second, "End", "l", typing="two")
    assert column(file, "lemma")[::4] == ["one", "two"]


def test_a_change_outlasts_a_full_disk_and_a_killed_server(open_tab, tmp_path):
    (file := tmp_path / "own.conllu").write_text(BANK)
    with editing(file, "-m", "none") as editor:
        tab = open_tab(editor.url)
        limits = resource.prlimit(editor.process.pid, resource.RLIMIT_FSIZE)
        resource.prlimit(editor.process.pid, resource.RLIMIT_FSIZE, (len(BANK) // 2, limits[1]))
        do(tab, "Home", "l", typing="one")
        assert (tab.texts("#saved"), file.read_text()) == (["Not saved"], BANK)
        resource.prlimit(editor.process.pid, resource.RLIMIT_FSIZE, limits)
        tab.wait("document.querySelector('#saved').textContent === 'Saved'")
        editor.process.kill()
        editor.process.wait()
        do(tab, "ArrowRight", "l", typing="two")
        do(tab, "ArrowRight", "l", typing="three")
        assert "Not saved (2 changes)" in tab.texts("#reason")[0]
    assert column(file, "lemma")[:3] == ["one", "love", "sweet"]
    with editing(file, "-m", "none", port=editor.port) as editor:
        assert open_tab(editor.url).texts("#saved") == ["Saved"]
    assert column(file, "lemma")[:3] == ["one", "two", "three"]
    assert file.read_text().endswith(DOGS + GAPPING)


def test_words_stay_text_and_nothing_is_inaccessible(open_tab, file):
    rows = (f"{id} {form} {form} {form} _ _ {id - 1} dep _ _" for id, form in enumerate(HOSTILE, 1))
    file.write_text(conllu_of(HOSTILE[1], " ".join(HOSTILE), "\n".join(rows)) + KIDS)
    tab = open_tab()
    assert tab.texts(".word .form") == HOSTILE
    assert serious_violations(tab.evaluate) == []
    tab.press("v", "v", "r")
    assert serious_violations(tab.evaluate) == []
    tab.press("Escape", "v", "o")
    assert serious_violations(tab.evaluate) == []
    assert (
        tab.evaluate("[window.hit, document.querySelector('main img, main script')]") == [None] * 2
    )


def test_only_its_own_page_gets_in(served, file):
    editor = served[1]
    secret = urlsplit(editor.url).path

    def ask(path, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", editor.port, timeout=60)
        headers["Content-Type"] = "application/json"
        connection.request("POST" if body else "GET", path, body and json.dumps(body), headers)
        with connection.getresponse() as response:
            return response.status, response.read()

    revision = json.loads(ask(f"{secret}state", {"place": {}})[1])["revision"]
    edit = {"place": {"index": 0}, "edit": {"action": "check"}, "revision": revision}
    for path, headers in [
        ("/edit", {}),
        (f"{secret[:-2]}/edit", {}),
        (f"{secret}edit", {"Host": f"other.test:{editor.port}"}),
        (f"{secret}edit", {"Origin": "http://127.0.0.1:1"}),
        (f"{secret}edit", {"Origin": "null"}),
    ]:
        assert ask(path, edit, **headers)[0] == 403
    assert ask("/")[0] == 403
    assert ask(f"{secret}static/..%2Fassets.py")[0] == 404
    assert ask(f"{secret}edit", edit | {"path": "other.conllu"})[0] == 400
    assert file.read_text() == BANK
    assert ask(f"{secret}edit", edit, Origin=f"http://127.0.0.1:{editor.port}")[0] == 200
    assert file.read_text() != BANK
