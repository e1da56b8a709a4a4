"""What the page loads from a disk or a server, and what it says when a file does not come."""

import pytest

from signlang.signlang_addon.lessons import lessons
from support.lessons import Visit, serving, three


@pytest.fixture(scope="module")
def served(lexicon, signs, tmp_path_factory):
    """A site on a web server, with a bare skeleton as its rig and the library at its address."""
    folder = tmp_path_factory.mktemp("served")
    lessons(folder, lexicon, rig=signs / "RAIN.bvh")
    with serving(folder) as address:
        yield address


def from_three(path):
    return (three() / path).read_bytes()


def test_from_a_disk_the_character_loads_once_and_nothing_comes_from_outside(visit):
    visit.open("word", "A").open("word", "B")
    assert all(address.startswith(("file:", "blob:", "data:")) for address in visit.requests)
    assert sum("/character-" in address for address in visit.requests) == 1


def test_on_a_phone_a_finger_turns_the_signer_and_signs_load_on_demand(browser, served):
    phone = {"viewport": {"width": 360, "height": 740}, "is_mobile": True, "has_touch": True}
    visit = Visit(browser, served + "#word=NAME", from_three, **phone).shown("NAME")
    assert sum("/word-" in address or "/sentence-" in address for address in visit.requests) == 1
    assert visit("document.documentElement.scrollWidth") == 360
    boxes = visit("""[...document.querySelectorAll("button, select, #list a")]
        .map((node) => node.getBoundingClientRect().toJSON()).filter((box) => box.width)""")
    assert all(min(box["width"], box["height"]) >= 44 and box["right"] <= 360 for box in boxes)
    assert visit("$('focus').getBoundingClientRect().bottom") < 740

    visit.swipe((200, 300), (150, 300), (100, 300))
    assert visit("player.stage.placing")[0] > 30
    touch = visit.page.context.new_cdp_session(visit.page)
    for kind, apart in (("Start", 20), ("Move", 40), ("Move", 80), ("End", 0)):
        fingers = [{"x": 180, "y": 330 + way * apart, "id": way + 1} for way in (-1, 1) if apart]
        touch.send("Input.dispatchTouchEvent", {"type": f"touch{kind}", "touchPoints": fingers})
    assert visit("player.stage.placing")[2] < 1.5
    visit.page.tap("#list a:has-text('café')")
    assert visit.shown("HOUSE")("$('signer').getBoundingClientRect().top") > 0
    assert not visit.errors


def test_a_lesson_plays_by_itself_and_a_missing_file_shows_no_other_sign(browser, served):
    visit = Visit(browser, served + "#word=A", from_three, reduced_motion="no-preference")
    visit.shown("A").page.wait_for_selector("#glosses [aria-current=true]")
    visit.page.route("**/word-*", lambda route: route.fulfill(status=404))
    visit.page.click("#next")
    visit.page.wait_for_selector("#status:has-text('could not be loaded')")
    assert (visit.texts("#name"), visit("$('signer').style.opacity")) == (["B"], "0")


@pytest.mark.parametrize("library", [None, lambda path: b"window.changed = true;"])
def test_a_library_that_is_missing_or_changed_is_not_run_and_the_page_says_so(
    browser, served, library
):
    visit = Visit(browser, served, library)
    visit.page.wait_for_selector("#status:has-text('--offline')")
    assert visit("window.changed") is None


def test_a_download_that_hangs_and_a_missing_folder_are_named(browser, served, tmp_path):
    visit = Visit(browser, "about:blank")
    visit.page.clock.install()
    visit.page.add_init_script("window.fetch = () => (window.asked = new Promise(() => {}))")
    visit.page.goto(served)
    visit.page.wait_for_function("window.asked !== undefined")
    visit.page.clock.fast_forward(11_000)
    assert "comes from the internet, and has not arrived" in visit.page.inner_text("#status")
    assert visit.texts("#status button") == ["Try again"]

    (tmp_path / "index.html").write_bytes(visit.page.request.get(served).body())
    visit.page.goto((tmp_path / "index.html").as_uri())
    assert "“lesson-files” is missing" in visit.page.inner_text("body")
    assert "Loading" not in visit.page.inner_text("body")
