"""A report in headless Chromium, and what every report must do there."""

import base64
import contextlib
import io
import re
import shutil
import unicodedata

import pytest
from PIL import Image
from playwright.sync_api import sync_playwright
from pypdf import PdfReader

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
PHONE, DESK = {"width": 360, "height": 740}, {"width": 1280, "height": 900}
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync"]


@contextlib.contextmanager
def opened(report, folder, **options):
    """A copy of the page alone in `folder`, which may load nothing else and raise no error."""
    if not CHROMIUM:
        pytest.skip("needs chromium")
    alone, problems = folder / "sent alone.html", []
    shutil.copy(report, alone)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=CHROMIUM, args=QUIET)
        page = browser.new_page(viewport=DESK, offline=True, **options)
        page.on("pageerror", problems.append)
        page.on("request", lambda request: problems.append(request.url))
        page.goto(alone.as_uri())
        yield page
    assert [each for each in problems if not str(each).startswith("data:")] == [alone.as_uri()]


def each(page, selector, expression):
    return page.eval_on_selector_all(selector, f"all => all.map(e => {expression})")


def check(page, results):
    """Links, downloads, a phone's screen and paper."""
    ids = each(page, "[id]", "e.id")
    assert len(ids) == len(set(ids))
    assert set(each(page, "a[href^='#']", "e.getAttribute('href').slice(1)")) <= set(ids)

    files = {(path.name, path.read_bytes()) for path in results.glob("[ft]*/**/*.*")}
    offered = each(page, "a[download]", "[e.download, e.href.split(',')[1]]")
    assert all((name, base64.b64decode(content)) in files for name, content in offered)
    assert sum(name.endswith(".pdf") for name, _ in offered) == page.locator("figure").count() > 0

    page.set_viewport_size(PHONE)
    page.wait_for_function("[...document.images].every(e => e.currentSrc.includes('image/webp'))")
    assert page.evaluate("document.documentElement.scrollWidth") <= PHONE["width"]
    for source, width in each(page, "img", "[e.currentSrc.split(',')[1], e.clientWidth]"):
        inches = Image.open(io.BytesIO(base64.b64decode(source))).width / 220
        assert 7 / 72 * width / inches > 9  # pixels of the smallest type, which has 7 points

    page.set_viewport_size(DESK)
    pages = PdfReader(io.BytesIO(page.pdf(format="A4"))).pages
    printed = _letters("".join(sheet.extract_text() for sheet in pages))
    wanted = each(page, "td, .claims p > code, .command code, .jobs small", "e.textContent")
    missing = [text for text in wanted if _letters(text) not in printed]
    assert not missing, missing


def _letters(text):
    return re.sub("[^0-9a-zA-Z]", "", unicodedata.normalize("NFKC", text))  # undoes ligatures
