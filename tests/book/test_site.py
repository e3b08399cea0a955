"""The built site, in a real browser and with no network."""

import re
import shutil
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit
from urllib.request import url2pathname

import nbformat
import pandas as pd
import pytest

from reprolib import paths
from reprolib.protocol.scoreboard import scoreboard

PAGES = paths.BOOK / "_build" / "html" / "chapters"
CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PHONE, DESKTOP = {"width": 390, "height": 800}, {"width": 1400, "height": 900}

PROSE = """() => {
  const text = document.querySelector("article").cloneNode(true);
  text.querySelectorAll("pre, code, script, .math, .sig").forEach(part => part.remove());
  return text.textContent;
}"""
# What is left of maths, a role or a number that was not rendered.
STRAY = r"\$|\\[a-z(]|\{[a-z:]+\}|\*\*|\bnan\b|np\.float|Warning:"

pytestmark = pytest.mark.skipif(
    not (CHROMIUM and PAGES.exists()), reason="needs Chromium on the PATH, and `make book` first"
)


@pytest.fixture(scope="module")
def browser():
    with pytest.importorskip("playwright.sync_api").sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=CHROMIUM)


@pytest.fixture
def phone(browser):
    with browser.new_context(viewport=PHONE, offline=True) as context:
        yield context.new_page()


@cache
def anchors(path):
    return set(re.findall(r' id="([^"]*)"', path.read_text(encoding="utf-8")))


def leads_somewhere(url):
    parts = urlsplit(url)
    path, anchor = Path(url2pathname(parts.path)), unquote(parts.fragment)
    return path.is_file() and (not anchor or anchor in anchors(path))


@pytest.mark.parametrize("path", sorted(PAGES.rglob("*.html")), ids=lambda path: path.stem)
def test_a_page_renders_offline_on_a_phone_and_a_desktop(phone, path):
    requests, errors = [], []
    phone.on("request", lambda request: requests.append(request.url))
    phone.on("requestfailed", lambda request: errors.append(request.url))
    phone.on("pageerror", lambda error: errors.append(error.message))
    phone.goto(path.as_uri())
    phone.evaluate("window.MathJax?.startup?.promise")
    assert [url for url in requests if url.startswith("http")] == []
    # The theme declares this constant twice on every page.
    assert [error for error in errors if "THEBE_JS_URL" not in error] == []
    faults = ".math:not(:has(mjx-container)), mjx-merror, .stderr, .traceback, .problematic"
    assert phone.locator(faults).count() == 0
    assert phone.evaluate("[...document.images].every(image => image.naturalWidth && image.alt)")
    assert re.findall(STRAY, phone.evaluate(PROSE)) == []
    links = phone.evaluate("[...document.links].map(link => link.href)")
    assert [url for url in links if url.startswith("file:") and not leads_somewhere(url)] == []
    for size in (PHONE, DESKTOP):
        phone.set_viewport_size(size)
        assert phone.evaluate("document.documentElement.scrollWidth") <= size["width"]


@pytest.mark.parametrize("name", sorted(path.stem for path in paths.BOOK.glob("chapters/*.py")))
def test_a_chapter_offers_its_executed_notebook(name):
    page = (PAGES / f"{name}.html").read_text(encoding="utf-8")
    link = re.search(r'href="([^"]*_sources/[^"]*)"', page)[1]
    if link.endswith(".py"):
        pytest.skip("plain jupyter-book built this site, and offers the source")
    code = [cell for cell in nbformat.read(PAGES / link, 4).cells if cell.cell_type == "code"]
    assert all(cell.execution_count for cell in code)
    assert any(cell.outputs for cell in code)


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
    assert rows.count() == (worse.dataset == "pubmed").sum()
    with phone.expect_download() as download:
        phone.get_by_text("Download all as CSV").click()
    assert pd.read_csv(download.value.path()).verdict.tolist() == claims.verdict.tolist()
    rows.first.get_by_role("link", name="LGCN, Table").click()
    phone.wait_for_url("**/lgcn.html")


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
    assert reached.count() == 1
    phone.locator(".graph-slider input").fill("3")
    assert reached.count() > 5
    assert "3 steps" in phone.locator(".graph-slider output").inner_text()


def test_the_slider_raises_the_degree(phone):
    phone.goto((PAGES / "chebnet.html").as_uri())
    phone.locator(".graph-slider input").fill("5")
    assert phone.locator(".graph-slider img:visible").count() == 1
    assert "K = 5:" in phone.locator(".graph-slider output:visible").inner_text()
