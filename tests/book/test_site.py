"""The built site, in a real browser and with no network."""

import re
import shutil
import tarfile
import zipfile
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import pandas as pd
import pytest
from helpers import assert_executed
from playwright.sync_api import expect, sync_playwright

import reprolib
from reprolib import address, paths
from reprolib.report.citation import cite
from reprolib.report.scoreboard import scoreboard

PAGES = paths.BOOK / "_build" / "html" / "chapters"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PHONE, DESKTOP = {"width": 375, "height": 800}, {"width": 1280, "height": 900}

PROSE = """() => {
  const text = document.querySelector("article").cloneNode(true);
  text.querySelectorAll("pre, code, script, .math, .sig").forEach(part => part.remove());
  return text.textContent;
}"""
# What is left of maths, a role or a number that was not rendered.
STRAY = r"\$|\\[a-z(]|\{[a-z:]+\}|\*\*|\bnan\b|np\.float|Warning:"

# What a reader cannot see whole, unless it is a table of numbers that says so.
CUT_OFF = """() => {
  const cut = part => part.checkVisibility() && part.scrollWidth > part.clientWidth + 1;
  const frames = ":is(.scrolls, .pst-scrollable-table-container, .cell_output .output)";
  const hidesWords = frame => !frame.matches(".more") || /Verdict/.test(frame.textContent);
  const edge = document.querySelector("article").getBoundingClientRect().right;
  const sticksOut = formula => formula.checkVisibility() && !formula.closest(".wide, table")
    && formula.getBoundingClientRect().right > edge + 1;
  const isBroken = name => name.getClientRects().length > 1 && !name.closest(".listed");
  return [
    ...[...document.querySelectorAll("article span.math mjx-math")].filter(sticksOut),
    ...[...document.querySelectorAll("article table.table code span.pre")].filter(isBroken),
    ...[...document.querySelectorAll("article div.math mjx-container")].filter(cut),
    ...[...document.querySelectorAll(`${frames}:has(table)`)].filter(cut).filter(hidesWords),
  ].map(part => part.textContent.slice(0, 60));
}"""
# Of each link against what lies behind it, as WCAG defines it.
CONTRASTS = """links => links.map(link => {
  const light = colour => colour.match(/[\\d.]+/g).slice(0, 3).map(c => c / 255)
    .map(c => c <= 0.04045 ? c / 12.92 : ((c + 0.055) / 1.055) ** 2.4)
    .reduce((sum, c, k) => sum + c * [0.2126, 0.7152, 0.0722][k], 0.05);
  let behind = link.querySelector("code") ?? link;
  const text = light(getComputedStyle(behind).color);
  while (getComputedStyle(behind).backgroundColor.endsWith(", 0)")) behind = behind.parentElement;
  const ratio = text / light(getComputedStyle(behind).backgroundColor);
  return Math.max(ratio, 1 / ratio);
})"""

pytestmark = pytest.mark.skipif(
    not (CHROMIUM and PAGES.exists()), reason="needs Chromium on the PATH, and `make book` first"
)


@pytest.fixture(scope="module")
def browser():
    # The other tests keep the cores busy.
    expect.set_options(timeout=30_000)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM, args=["--disable-gpu"])


@pytest.fixture(scope="module")
def tab(browser):
    """One for all tests, since a new one has to compile the theme's and MathJax's scripts."""
    return browser.new_page(offline=True, permissions=["clipboard-read", "clipboard-write"])


def blank(tab, size, theme):
    tab.goto("about:blank")
    tab.set_viewport_size(size)
    tab.emulate_media(color_scheme=theme)
    return tab


@pytest.fixture
def phone(tab):
    return blank(tab, PHONE, "light")


@pytest.fixture(params=[(PHONE, "light"), (PHONE, "dark"), (DESKTOP, "light"), (DESKTOP, "dark")])
def screen(tab, request):
    return blank(tab, *request.param)


@pytest.fixture
def events(phone):
    heard = {name: [] for name in ("request", "requestfailed", "pageerror")}
    listeners = {name: lambda event, name=name: heard[name].append(event) for name in heard}
    for each in listeners.items():
        phone.on(*each)
    yield heard
    for each in listeners.items():
        phone.remove_listener(*each)


def visit(page, name):
    page.goto(f"{PAGES.as_uri()}/{name}")
    page.evaluate("window.fitted")


@cache
def anchors(path):
    return set(re.findall(r' id="([^"]*)"', path.read_text(encoding="utf-8")))


def leads_somewhere(url):
    parts = urlsplit(url)
    path, anchor = Path(url2pathname(parts.path)), unquote(parts.fragment)
    return path.is_file() and (not anchor or anchor in anchors(path))


@pytest.mark.parametrize("path", sorted(PAGES.rglob("*.html")), ids=lambda path: path.stem)
def test_a_page_renders_offline_on_a_phone_and_a_desktop(phone, events, path):
    visit(phone, path.relative_to(PAGES).as_posix())
    assert {urlsplit(request.url).scheme for request in events["request"]} == {"file"}
    assert events["requestfailed"] == events["pageerror"] == []
    faults = ".math:not(:has(mjx-container)), mjx-merror, .stderr, .traceback, .problematic"
    assert phone.locator(faults).count() == 0
    assert phone.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)")
    assert re.findall(STRAY, phone.evaluate(PROSE)) == []
    links = phone.evaluate("[...document.links].map(link => link.href)")
    assert [url for url in links if url.startswith("file:") and not leads_somewhere(url)] == []
    phone.locator("article details:not(.cite)").evaluate_all(
        "all => all.forEach(d => d.open = true)"
    )
    for size in (PHONE, DESKTOP):
        phone.set_viewport_size(size)
        phone.evaluate("dispatchEvent(new Event('resize'))")
        assert phone.evaluate("document.documentElement.scrollWidth") <= size["width"]
        assert phone.evaluate(CUT_OFF) == []


@pytest.mark.parametrize("name", sorted(path.stem for path in paths.BOOK.glob("chapters/*.py")))
def test_a_chapter_offers_its_executed_notebook(name):
    page = (PAGES / f"{name}.html").read_text(encoding="utf-8")
    link = re.search(r'href="([^"]*_sources/[^"]*)"', page)[1]
    if link.endswith(".py"):
        pytest.skip("plain jupyter-book built this site, and offers the source")
    assert_executed(PAGES / link)


def test_the_scoreboard_filters_links_and_downloads(phone):
    claims, rows = scoreboard(), phone.locator(".scoreboard tbody tr:visible")
    phone.goto((PAGES / "scoreboard.html").as_uri() + "#gcn-cora")
    assert rows.evaluate_all("rows => rows.map(row => row.id)") == claims.id.tolist()
    assert "81.50" in phone.locator("tr:target").inner_text()
    phone.get_by_label("Paper", exact=True).select_option("LGCN")
    phone.get_by_label("Verdict", exact=True).select_option("worse")
    worse = claims.query("name == 'LGCN' and verdict == 'worse'")
    assert rows.count() == len(worse)
    phone.get_by_label("Words").fill("PubMed")
    on_pubmed = len(worse.query("dataset == 'pubmed'"))
    assert rows.count() == on_pubmed
    with phone.expect_download() as download:
        phone.get_by_text("Download all as CSV").click()
    downloaded = pd.read_csv(download.value.path())
    assert downloaded[["verdict", "direction"]].equals(claims[["verdict", "direction"]])
    assert downloaded.difference.tolist() == pytest.approx(claims.difference.tolist(), abs=1e-4)
    rows.first.get_by_role("link", name="LGCN, Table").click()
    phone.wait_for_url("**/lgcn.html")
    phone.go_back()
    expect(rows).to_have_count(on_pubmed)
    phone.reload()
    expect(rows).to_have_count(on_pubmed)


def test_the_scoreboard_finds_whole_words_sorts_and_shows_a_linked_row(phone):
    claims, rows = scoreboard(), phone.locator(".scoreboard tbody tr:visible")
    visit(phone, "scoreboard.html?words=lgcn+cora")
    found = claims.set_index("id").loc[rows.evaluate_all("rows => rows.map(row => row.id)")]
    assert (set(found.paper), set(found.dataset)) == ({"lgcn"}, {"cora"})
    visit(phone, "scoreboard.html?paper=LGCN#gcn-cora")
    expect(phone.locator("tr#gcn-cora")).to_be_in_viewport()
    phone.set_viewport_size(DESKTOP)
    for extreme in (claims.difference.idxmin(), claims.difference.idxmax()):
        phone.get_by_role("button", name="Difference").click()
        assert rows.first.get_attribute("id") == claims.id[extreme]


def test_a_shared_filter_opens_at_the_table_and_takes_the_words_of_a_row(phone):
    claims, rows = scoreboard(), phone.locator(".scoreboard tbody tr:visible")
    visit(phone, "scoreboard.html?words=inconclusive")
    expect(rows.first).to_be_in_viewport()
    assert rows.count() == (claims.verdict == "inconclusive").sum()
    phone.get_by_label("Words").fill("tensorflow")
    assert rows.count() == claims.note.str.contains("TensorFlow").sum() > 0


def test_focus_stays_clear_of_the_scoreboards_heading(phone):
    phone.set_viewport_size(DESKTOP)
    visit(phone, "scoreboard.html#lgcn-cora")
    phone.locator("tr#lgcn-cora a").first.focus()
    for _ in range(6):
        phone.keyboard.press("Shift+Tab")
        phone.wait_for_timeout(150)
        heading, focused = (
            phone.locator(each).bounding_box() for each in (".scoreboard thead", ":focus")
        )
        assert focused["y"] >= heading["y"] + heading["height"]


def test_a_cell_of_the_leaderboard_can_be_linked_cited_and_downloaded(screen):
    visit(screen, "leaderboard.html#tuned-cora-gcn")
    row = screen.locator("tr#tuned-cora-gcn:target")
    expect(row).to_be_in_viewport()
    for button in ("the sentence", "the BibTeX", "them"):
        row.get_by_role("button", name=f"Copy {button}").click()
        assert screen.evaluate("navigator.clipboard.readText()") in cite("tuned-cora-gcn")
    row.get_by_role("button", name="Copy the link").click()
    assert screen.evaluate("navigator.clipboard.readText()").endswith(
        "leaderboard.html#tuned-cora-gcn"
    )
    assert list(pd.read_csv(PAGES.parent / "leaderboard.csv").id) == list(reprolib.leaderboard().id)


@pytest.mark.parametrize(
    ("query", "first"),
    [
        ("gcn-cora", "scoreboard.html#gcn-cora"),
        ("tuned-cora-gcn", "leaderboard.html#tuned-cora-gcn"),
        ("PATCHY-SAN", "patchy_san.html"),
        ("图卷积网络", "gcn.html"),
        ("图卷积神经网络", "gcn.html"),
    ],
)
def test_search_puts_the_thing_that_was_named_first(phone, query, first):
    phone.goto(f"{PAGES.parent.as_uri()}/search.html?q={query}")
    expect(phone.locator("ul.search a").first).to_have_attribute(
        "href", re.compile(f"^chapters/{first}")
    )


def test_a_slider_has_a_picture_where_no_script_runs(browser):
    with browser.new_context(java_script_enabled=False, offline=True) as context:
        (page := context.new_page()).goto((PAGES / "dcnn.html").as_uri())
        expect(page.locator(".graph-slider img")).to_be_visible()


def test_a_chapter_leads_to_a_row_that_can_be_read_and_cited(screen):
    visit(screen, "index.html")
    expect(screen.get_by_role("heading", name="What we found")).to_be_in_viewport()
    headline = screen.locator(".headlines tr", has=screen.get_by_role("link", name="LGCN"))
    assert headline.get_by_role("link", name="LGCN").get_attribute("href") == "lgcn.html"
    headline.get_by_role("link", name="worse").click()
    screen.wait_for_url("**/scoreboard.html#lgcn-cora")
    row = screen.locator("tr#lgcn-cora:target")
    expect(row).to_be_in_viewport()
    assert re.search(r"83\.30\s±\s1", row.inner_text())
    assert "Worse means that" in row.inner_text()
    if screen.viewport_size == DESKTOP:
        expect(screen.get_by_role("button", name="Verdict")).to_be_in_viewport()
    is_dark = screen.evaluate("matchMedia('(prefers-color-scheme: dark)').matches")
    expect(screen.locator("html")).to_have_attribute("data-theme", "dark" if is_dark else "light")
    assert min(row.locator("a").evaluate_all(CONTRASTS)) >= 4.5
    for part in ("sentence", "BibTeX"):
        row.get_by_role("button", name=f"Copy the {part}").click()
        copied = screen.evaluate("navigator.clipboard.readText()")
        assert len(copied) > 200
        assert copied in cite("lgcn-cora")
    another = screen.locator("tr#lgcn-pubmed")
    another.get_by_text("Cite", exact=True).click()
    expect(another.get_by_role("button", name="Copy the sentence")).to_be_visible()


def test_a_verdict_in_a_chapter_links_to_its_row():
    assert 'href="scoreboard.html#lgcn-cora"' in (PAGES / "lgcn.html").read_text(encoding="utf-8")


def test_a_figure_enlarges(screen):
    visit(screen, "index.html")
    screen.locator("article figure img").first.click()
    assert screen.locator("dialog.enlarged img").bounding_box()["width"] > 800
    screen.keyboard.press("Escape")
    expect(screen.locator("dialog.enlarged")).to_have_count(0)
    screen.locator("article figure img").first.press("Enter")
    screen.wait_for_timeout(200)
    assert screen.locator("dialog.enlarged").count() == 1
    hint = "getComputedStyle(document.querySelector('figcaption'), '::before').content"
    assert ("Tap" in screen.evaluate(hint)) == (screen.viewport_size == PHONE)


def test_the_map_leads_to_the_chapters(screen):
    visit(screen, "index.html")
    screen.locator("svg.lineage a", has_text="DGCN").click(no_wait_after=True)
    screen.wait_for_url("**/dgcn.html", wait_until="commit")


def test_the_site_ships_the_code():
    (wheel,) = PAGES.parent.glob("code/*.whl")
    assert "reprolib/methods/gcn.py" in zipfile.ZipFile(wheel).namelist()
    with tarfile.open(PAGES.parent / "code" / address.ARCHIVE) as archive:
        assert any(name.endswith("/Makefile") for name in archive.getnames())
    assert f"code/{wheel.name}" in (PAGES / "index.html").read_text(encoding="utf-8")


@pytest.mark.parametrize(
    ("query", "page"), [("neighbor", "gcn"), ("卷积", "gcn"), ("heterophily", "comparison")]
)
def test_search_takes_other_words(phone, query, page):
    phone.goto(f"{PAGES.parent.as_uri()}/search.html?q={query}")
    expect(phone.locator(f"ul.search a[href^='chapters/{page}.html']").first).to_be_attached()


def test_the_contents_drawer_closes_after_a_choice(phone):
    visit(phone, "gcn.html")
    phone.locator("button.secondary-toggle:visible").click()
    phone.get_by_role("dialog").get_by_role("link", name="Exercises").click()
    expect(phone.get_by_role("dialog")).to_have_count(0)
    expect(phone.get_by_role("heading", name="Exercises")).to_be_in_viewport()


def test_search_finds_a_chapter(phone):
    phone.set_viewport_size(DESKTOP)
    phone.goto((PAGES / "index.html").as_uri())
    phone.locator(".search-button__button:visible").first.click()
    phone.locator("input[type=search]:visible").fill("Clenshaw")
    phone.keyboard.press("Enter")
    phone.wait_for_url("**/search.html*")
    assert "What it costs" in phone.locator("ul.search a").first.inner_text()


def test_the_menu_opens_on_a_phone(phone):
    phone.goto((PAGES / "index.html").as_uri())
    phone.locator("button.primary-toggle:visible").click()
    phone.get_by_role("dialog").get_by_role("link", name="Notation").click()
    phone.wait_for_url("**/notation.html")
    assert "Notation" in phone.title()


def test_the_slider_spreads_the_walk(phone):
    phone.goto((PAGES / "dcnn.html").as_uri())
    reached = phone.locator(".graph-slider .mass:not([r='0'])")
    assert (reached.count(), phone.locator(".graph-slider img").count()) == (1, 0)
    phone.locator(".graph-slider input").fill("3")
    assert reached.count() > 5
    assert "3 steps" in phone.locator(".graph-slider output").inner_text()
    visit(phone, "notation.html")
    phone.go_back()
    assert (reached.count() == 1) == (phone.locator(".graph-slider input").input_value() == "0")


def test_the_slider_raises_the_degree(phone):
    phone.goto((PAGES / "chebnet.html").as_uri())
    phone.locator(".graph-slider input").fill("5")
    assert phone.locator(".graph-slider img:visible").count() == 1
    assert "K = 5:" in phone.locator(".graph-slider output:visible").inner_text()
