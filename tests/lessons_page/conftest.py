"""One browser, one site and one tab serve all of this package's tests.

They end with the package, since Playwright keeps an event loop running in this thread until then.
"""

import csv
import shutil

import pytest

from signlang.signlang_addon.lessons import lessons
from signlang.signlang_addon.support.lexicon_names import lexicon_folder
from support.lessons import Visit, chromium, three

from .course import ATTIC, MARKUP, SENTENCES, SETTINGS, WORDS


@pytest.fixture(scope="package")
def browser():
    three()
    with chromium() as started:
        yield started


@pytest.fixture(scope="package")
def lexicon(tmp_path_factory):
    folder = tmp_path_factory.mktemp("lexicon")
    for gloss in ("A", "B", "J", "NAME", "HOUSE", "MOTHER", "FATHER", "GIVE"):
        shutil.copy(lexicon_folder("demo-asl") / f"{gloss}.sign", folder)
    for name, rows in (("lexicon.csv", WORDS), ("sentences.csv", SENTENCES)):
        with (folder / name).open("w", encoding="utf-8", newline="") as file:
            csv.writer(file).writerows(rows)
    return folder


@pytest.fixture(scope="package")
def stick(browser, lexicon, tmp_path_factory):
    """The site, opened from a disk with no internet."""
    folder = tmp_path_factory.mktemp("stick") / "Class 1 #é"
    site = lessons(folder, lexicon, settings=SETTINGS, title=ATTIC, credit=MARKUP, offline=three())
    assert not site.failures
    return Visit(browser, site.page.as_uri(), has_touch=True).shown("Whose?")


@pytest.fixture
def visit(stick):
    yield stick
    stick.page.set_viewport_size({"width": 820, "height": 560})
    assert not stick.errors


@pytest.fixture(autouse=True)
def _close_other_tabs(browser, stick):
    yield
    for context in browser.contexts:
        if context is not stick.page.context:
            context.close()
