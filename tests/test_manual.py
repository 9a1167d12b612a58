"""The manual as MkDocs builds it inside the site."""

import os
import re
import shutil
import subprocess
import sys
from html import unescape
from urllib.parse import urldefrag

import mkdocs
import pytest
from conftest import ROOT
from linkstone._cli import app
from playwright.sync_api import sync_playwright
from typer.main import get_group

CHROMIUM = os.environ.get("CHROMIUM") or shutil.which("chromium") or shutil.which("chrome")


@pytest.fixture(scope="module")
def manual(tmp_path_factory):
    site = tmp_path_factory.mktemp("site")
    shutil.copy(ROOT / "web" / "page" / "index.html", site)
    (site / "course").mkdir()
    build = [sys.executable, "-m", mkdocs.__name__, "build", "--site-dir", site / "manual"]
    subprocess.run(build, cwd=ROOT, check=True)
    return site / "manual"


def pages(manual):
    return [page for page in sorted(manual.glob("*.html")) if page.name != "404.html"]


def test_every_page_leads_back_to_the_front_page_and_the_course(manual):
    front_page = manual.parent / "index.html"
    assert 'id="course"' in front_page.read_text(encoding="utf-8")
    for page in pages(manual):
        links = re.findall(r'href="([^"]*)">(?:Front page|Course)<', page.read_text("utf-8"))
        targets = [((manual / file).resolve(), anchor) for file, anchor in map(urldefrag, links)]
        assert targets == [(front_page, ""), (front_page, "course")], page.name


def test_the_reference_has_every_command_and_the_errors(manual):
    text = unescape((manual / "reference.html").read_text(encoding="utf-8"))
    for command in get_group(app).commands:
        assert f"Usage: linkstone {command} " in text
    for error in "LinkstoneError", "InputError", "InputTypeError":
        assert f'id="linkstone.{error}"' in text


@pytest.mark.skipif(
    not CHROMIUM, reason="no browser: put chromium on PATH, or its path in CHROMIUM"
)
def test_no_page_needs_another_host_or_lacks_a_picture(manual):
    outside = []

    def refuse(route):
        outside.append(route.request.url)
        route.abort()

    with sync_playwright() as playwright:
        offline = "--host-resolver-rules=MAP * ~NOTFOUND"
        browser = playwright.chromium.launch(
            executable_path=CHROMIUM, args=["--disable-gpu", offline]
        )
        tab = browser.new_page()
        tab.context.route(re.compile("^https?:"), refuse)
        for page in pages(manual):
            tab.goto(page.as_uri(), wait_until="networkidle", timeout=120_000)
            broken = "[...document.images].filter(each => !each.naturalWidth).map(each => each.src)"
            assert (outside, tab.evaluate(broken)) == ([], []), page.name
