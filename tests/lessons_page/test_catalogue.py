"""Finding a lesson, and what the page says about it."""

from .course import ATTIC, MARKUP


def test_markup_shows_as_text(visit):
    visit.open("word", MARKUP)
    assert visit.texts("#glosses button") == visit.texts("#list [aria-current] b") == [MARKUP]
    assert visit.texts("h1") == visit.texts("#meaning") == [ATTIC]
    assert MARKUP in visit.texts("#topic option") and ATTIC in visit.texts("#details dd")
    assert visit.page.title() == f"{MARKUP} – {ATTIC}"
    visit.page.click("#details a")
    assert visit.shown(ATTIC).texts("#note") == [MARKUP]
    assert visit.page.locator("img, main b, footer b, #list b b").count() == 0


def test_the_page_says_what_no_signer_has_reviewed_and_gives_credit(visit):
    def review(kind, name):
        return visit.open(kind, name).page.inner_text("#review")

    assert (
        review("word", "A")
        == "No fluent signer has reviewed this sign. It may be wrong. An AI model made it."
    )
    assert review("word", "NAME") == "A fluent signer has reviewed this sign."
    assert review("word", "HOUSE").startswith("No review of this sign")
    assert review("sentence", "Whose?").endswith("Signs with no review: A, B, HOUSE.")
    assert visit.texts("#details dd")[-2:] == ["An archive", "CC0-1.0; CC-BY-4.0"]


def test_a_keyed_sign_is_described_for_the_signer_s_own_hand(visit):
    visit.follow("#word=MOTHER")
    tap = "back, ending up touching the chin"
    assert dict(zip(visit.texts("#aspects dt"), visit.texts("#aspects dd"), strict=True)) == {
        "Handshape": "left hand: all fingers straight, spread, thumb out",
        "Direction": "hand pointing up, palm facing right",
        "Place": "in front, level with the chin",
        "Movement": f"{tap}; then forwards; then {tap}",
    }
    assert visit.follow("#sentence=whose").page.is_hidden("#form")


def test_verbs_that_go_other_ways_have_other_glosses(visit):
    assert visit.open("sentence", "You give me a house.").texts("#glosses bdi")[-1] == "you-GIVE-me"
    assert visit.texts("#list small")[-2:] == [
        "MOTHER HOUSE me-GIVE-you",
        "MOTHER HOUSE you-GIVE-me",
    ]


def test_search_and_topics_find_words_and_sentences(visit):
    page = visit.open("word", "A").page
    for wanted, found in (
        ("House", ["HOUSE", "NAME"]),
        ("CAFE", ["HOUSE"]),
        ("なまえ", ["NAME"]),
        ("zebra", []),
        ("whose", ["Whose?"]),
    ):
        page.fill("#search", wanted)
        assert visit.texts("#list b") == found
    page.select_option("#topic", "alphabet")
    assert visit.texts("#list b") == ["A", "B", "J"]
    page.select_option("#topic", "")
    visit("location.hash = 'word=ZEBRA'")
    page.wait_for_selector("#status:has-text('not in these lessons')")
    assert visit("$('signer').style.opacity") == "0"


def test_a_search_finds_the_word_first_and_then_k_plays(visit):
    keys = visit.follow("#").page.keyboard
    assert visit.texts("#kind [aria-pressed=true]") == ["Sentences"]
    visit.page.focus("#name")
    keys.type("/mother")
    assert visit.texts("#list b") == ["MOTHER"]
    keys.press("Enter")
    visit.shown("MOTHER")
    keys.press("k")
    assert visit("player.playing") and visit.page.input_value("#search") == "mother"
    keys.press("k")
    visit.page.fill("#search", "")


def test_a_topic_is_found_by_its_name_in_the_page_s_language(visit):
    page = visit.open("word", "A").page
    visit("LABELS.topic_alphabet = 'Alfabet'")
    page.fill("#search", "alfabet")
    assert visit.texts("#list b") == ["A", "B", "J"]
    visit("LABELS.topic_alphabet = 'alphabet'")
    page.fill("#search", "")
