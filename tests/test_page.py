"""The web page in Chromium, against a real server."""

import itertools
import shutil
from xml.etree import ElementTree

import conllu
import networkx
import pytest
from helpers import prose
from playwright.sync_api import expect, sync_playwright
from servers import HOSTILE, serving

import headwise

# The browser may reach nothing but the server.
FLAGS = [
    *("--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync", "--no-proxy-server"),
    *("--disable-background-networking", "--disable-component-update"),
    "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1",
]
KIDS = "Kids love sweet candy."
# No model is sure of all its heads.
SALAD = "Of green the slowly and bank flies on like which run saw with to light after by."
expect.set_options(timeout=30_000)


@pytest.fixture(scope="module")
def browser():
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("chromium is not on PATH")
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=chromium, args=FLAGS)


@pytest.fixture(scope="module")
def server(browser, fast_model):
    with serving("-m", "en", "-m", f"toy={fast_model}") as server:
        yield server


@pytest.fixture
def page(browser, server):
    page, urls, errors = browser.new_page(), [], []
    page.on("request", lambda request: urls.append(request.url))
    page.on("pageerror", lambda error: errors.append(error))
    page.on("console", lambda log: "Content Security" in log.text and errors.append(log.text))
    page.goto(server.url)
    page.wait_for_selector(".word")
    yield page
    page.close()
    assert errors == []
    assert [url for url in urls if not url.removeprefix("blob:").startswith(server.url)] == []


def enter(page, text):
    page.get_by_label("Text").fill(text)
    page.get_by_label("Text").press("Control+Enter")
    expect(page.locator("#sentences")).to_have_attribute("aria-busy", "false")


def button(page, name):
    return page.get_by_role("button", name=name, exact=True)


def word(page, id):
    return page.locator(f'.word[data-id="{id}"]')


def attach(page, id, head):
    if word(page, id).get_attribute("aria-pressed") == "false":
        word(page, id).click()
    button(page, "Another word…").click()
    (word(page, head) if head else button(page, "Make it the root")).click()
    expect(button(page, "Undo this choice")).to_be_visible()


def download(page, name):
    with page.expect_download() as started:
        button(page, name).click()
    return started.value.path().read_text(encoding="utf-8")


def downloaded_heads(page):
    sentence = conllu.parse(download(page, "Download CoNLL-U"))[-1]
    heads = {word["id"]: word["head"] for word in sentence}
    graph = networkx.DiGraph((head, id) for id, head in heads.items())
    assert networkx.is_arborescence(graph)
    assert graph.out_degree(0) == 1
    return heads


def test_typing_shows_the_trees_and_downloads_have_them_all(page, parser):
    text = "\n\n".join(prose(12))
    document = parser.parse(text)
    page.get_by_label("Text").fill(text)
    expect(page.locator(".card")).to_have_count(25)
    assert download(page, "Download CoNLL-U") == headwise.dumps(document)
    assert download(page, "Download SVG").count("<text") == headwise.draw(document).svg.count(
        "<text"
    )
    button(page, "Show more sentences").click()
    words = [word for sentence in document.sentences for word in sentence.words]
    expect(page.locator(".form")).to_have_text([word.form for word in words])
    labels = [text.split()[0].rstrip("?") for text in page.locator(".label").all_text_contents()]
    assert labels == [word.deprel for word in words]


def test_doubtful_arcs_are_dashed_and_their_heads_are_listed(page, parser):
    enter(page, SALAD)
    [sentence] = parser.parse(SALAD, probabilities=True).sentences
    dashed = page.locator(".arc .line").evaluate_all(
        "lines => lines.filter(line => getComputedStyle(line).strokeDasharray != 'none')"
        ".map(line => Number(line.parentNode.dataset.id))"
    )
    assert sorted(dashed) == [word.id for word in sentence.words if word.confidence < 0.8] != []
    button(page, "Next doubt").click()
    chances = sentence.head_probabilities[min(dashed)]
    forms = ["the root", *(word.form for word in sentence.words)]
    for rank, head in enumerate(chances.argsort()[::-1][:2]):
        candidate = page.locator(".candidate").nth(rank)
        assert candidate.inner_text().startswith(forms[head])
        shown = int(candidate.locator("b").inner_text().strip("<>%"))
        assert shown == pytest.approx(100 * chances[head], abs=1)


def test_a_choice_is_parsed_around_and_can_be_undone(page):
    enter(page, KIDS)
    first = downloaded_heads(page)
    assert first[4] == 2
    attach(page, 2, 4)  # Its own dependent, so other words must move.
    assert downloaded_heads(page)[2] == 4
    assert page.locator(".word.moved").count() > 0

    enter(page, f"Dogs and {KIDS}")
    expect(page.locator(".chosen")).to_have_count(0)
    enter(page, f"Dogs bark. {KIDS}")
    expect(page.locator(".card")).to_have_count(2)
    assert downloaded_heads(page)[2] == 4
    page.get_by_label("Sentence 2").get_by_role("button", name="Undo choices").click()
    expect(page.locator(".chosen")).to_have_count(0)
    assert downloaded_heads(page) == first


def test_the_newest_choice_wins_a_conflict(page):
    enter(page, KIDS)
    for id, head in [(1, 0), (4, 0), (3, 2), (2, 1), (1, 3)]:
        attach(page, id, head)
    heads = downloaded_heads(page)
    assert (heads[4], heads[3], heads[1]) == (0, 2, 3)
    expect(page.locator(".word.chosen .form")).to_have_text(["Kids", "sweet", "candy"])


def test_the_keyboard_is_enough(page):
    def press(*keys):
        for key in keys:
            page.keyboard.press(key)

    enter(page, KIDS)
    for _ in range(12):
        if not page.locator(".word:focus").count():
            press("Tab")
    press("End", "ArrowLeft", "Enter")
    expect(page.get_by_role("heading", name="Head of candy")).to_be_visible()
    press("Home", *["ArrowRight"] * page.locator(".candidate").count())
    expect(button(page, "Another word…")).to_be_focused()
    press("Enter", "Home", "Enter")
    expect(page.locator(".candidate:focus bdi")).to_have_text("Kids")
    press("Escape")
    expect(word(page, 4)).to_be_focused()
    expect(page.locator(".panel")).to_be_hidden()
    assert downloaded_heads(page)[4] == 1


def test_no_label_covers_another_even_where_arcs_cross(page):
    enter(page, SALAD)
    attach(page, 2, 9)
    attach(page, 5, 14)
    boxes = page.locator(".label text, .form, .tag").evaluate_all(
        "parts => parts.map(part => part.getBoundingClientRect().toJSON())"
    )
    assert len(boxes) == 3 * 18
    for a, b in itertools.combinations(boxes, 2):
        beside = a["right"] <= b["left"] or b["right"] <= a["left"]
        assert beside or a["bottom"] <= b["top"] or b["bottom"] <= a["top"]


def test_a_long_sentence_fits_a_phone(page):
    page.set_viewport_size({"width": 360, "height": 640})
    page.reload()
    page.wait_for_selector(".word")
    page.get_by_label("One sentence a line").check()
    enter(page, " ".join([SALAD[:-1]] * 4) + " " + "long" * 40)
    word(page, 30).click()
    expect(word(page, 30)).to_be_in_viewport(ratio=0.99)
    expect(button(page, "Another word…")).to_be_in_viewport(ratio=0.99)
    for selector in ("html", ".scroller"):
        assert page.locator(selector).evaluate("box => box.scrollWidth <= box.clientWidth")


def test_hostile_words_stay_text(page, server):
    # The tokenizer would cut them up, so the page's request for the text gets them as words.
    marked = server.result(data=" ".join(HOSTILE), input="horizontal")
    tree = server.post_json("/page/choose", {"model": "en", "conllu": marked, "heads": {}}).json
    page.route("**/page/trees", lambda route: route.fulfill(json=[tree]))
    enter(page, " ".join(HOSTILE))
    attach(page, 1, 2)
    expect(page.locator(".form")).to_have_text(HOSTILE)
    expect(page.locator(".panel h3")).to_have_text(f"Head of {HOSTILE[0]}")
    assert page.locator("main script, main img").count() == 0
    assert page.evaluate("window.hit") is None
    picture = ElementTree.fromstring(download(page, "SVG"))
    assert set(HOSTILE) <= {element.text for element in picture.findall(".//{*}text")}
    [sentence] = conllu.parse(download(page, "Download CoNLL-U"))
    assert [word["form"] for word in sentence] == HOSTILE


def test_another_model_and_a_refusal(page):
    enter(page, "Der baban ruft zum kodan.")
    page.get_by_label("Model").select_option("toy")
    expect(page.locator(".form")).to_have_text(["Der", "baban", "ruft", "zu", "dem", "kodan", "."])
    enter(page, "x" * 10 + " " * 100_000)
    expect(page.locator("#problem")).to_contain_text("100,000 characters")
    enter(page, "")
    expect(page.locator("#problem")).to_be_empty()
    expect(page.locator(".card")).to_have_count(0)


def test_every_example_in_the_api_docs_works(page):
    page.get_by_role("link", name="API").click()
    for path in ("/parse", "/process", "/models", "/health"):
        page.get_by_label(path).get_by_role("button", name="Try it").click()
        expect(page.get_by_label(path).locator("pre")).to_contain_text("200 OK")
    expect(page.locator("#Word")).to_contain_text("The chance that the head is right.")
