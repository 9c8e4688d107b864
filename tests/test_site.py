"""The built manual, in Chromium."""

import subprocess
import sys
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from threading import Thread

import pytest
from selenium.webdriver.support.wait import WebDriverWait

ROOT = Path(__file__).parents[1]
FOUND = {
    "leaderboard": "results/board.html",
    "--time-limit": "reference/commands.html#discover",
    "GGRQuotient-Hard-v0": "quotient.html#ggrquotient-hard-v0",
}


@pytest.fixture
def site(browser, tmp_path):
    pytest.importorskip("mkdocs")
    build = [sys.executable, "-m", "mkdocs", "build", "--quiet", "--site-dir", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True)
    serve = partial(SimpleHTTPRequestHandler, directory=tmp_path)
    with ThreadingHTTPServer(("127.0.0.1", 0), serve) as server:
        Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://127.0.0.1:{server.server_port}/"
        server.shutdown()


@pytest.mark.slow
def test_it_is_dark_on_request_finds_options_and_ids_and_fits_a_phone(browser, site):
    dark = {"features": [{"name": "prefers-color-scheme", "value": "dark"}]}
    browser.execute_cdp_cmd("Emulation.setEmulatedMedia", dark)
    browser.set_window_size(1300, 900)
    for query, place in FOUND.items():
        browser.get(f"{site}index.html?q={query}")
        assert browser.execute_script("return document.body.dataset.mdColorScheme") == "slate"
        script = "return [...document.querySelectorAll('.md-search-result__link')].map(a => a.href)"
        links = WebDriverWait(browser, 60).until(
            lambda _, script=script: browser.execute_script(script)
        )
        assert site + place in links[:4]
    overflows = (
        "return [...document.querySelectorAll('{}')].filter(e => e.scrollWidth > e.clientWidth)"
    )
    browser.set_window_size(1280, 900)
    for page, tables in ("board", ".md-typeset__scrollwrap"), ("interactive", ".side-by-side"):
        browser.get(f"{site}results/{page}.html")
        browser.execute_script("document.querySelectorAll('details').forEach(e => e.open = true)")
        assert browser.execute_script(overflows.format(tables)) == []
    browser.find_element("link text", "hint").click()
    assert "def best_hint" in browser.find_element("tag name", "article").text

    phone = {"width": 390, "height": 800, "deviceScaleFactor": 1, "mobile": True}
    browser.execute_cdp_cmd("Emulation.setDeviceMetricsOverride", phone)
    for page in ("index.html", "gallery.html", "results/board.html", "results/interactive.html"):
        browser.get(site + page)
        assert browser.execute_script("return document.documentElement.scrollWidth") == 390
    plain = browser.find_element("link text", "The plain board")
    assert plain.get_attribute("href") == f"{site}results/board.html"
    link = browser.find_element("link text", "how to submit")
    assert link.get_attribute("href") == f"{site}submitting.html"

    browser.get(site + "rule-search.html")
    cells = browser.find_elements("css selector", "td[data-label=Meaning]")
    assert 300 < min(cell.size["width"] for cell in cells) <= 390

    browser.get(site + "index.html")
    browser.execute_script("document.querySelector('[data-md-color-scheme=default]').click()")
    browser.get(site + "results/interactive.html")
    assert browser.execute_script("return document.documentElement.style.colorScheme") == "light"
