"""Links to lessons survive messages, slips, corrections and the browser's cache."""

import os
import re

from signlang.signlang_addon.lessons import lessons
from support.lessons import Visit, serving, three


def test_a_copied_link_survives_a_message_and_links_of_format_1_still_open(visit):
    page, gift = visit.page, "I give my mother a house."
    page.context.grant_permissions(["clipboard-read", "clipboard-write"])

    def copied(button):
        visit("$('toast').replaceChildren()")
        page.click(button)
        page.wait_for_selector("#toast:has-text('copied')")
        return visit("navigator.clipboard.readText()")

    visit.open("sentence", gift)
    assert copied("#copy") == page.url.partition("#")[0] + "#sentence=i-give-my-mother-a-house"
    page.select_option("#topic", "people")
    topic = copied("#copy-topic")
    page.select_option("#topic", "")
    assert visit.follow(topic).texts("#list b") == ["FATHER", "MOTHER", "NAME", "PARENT"]
    assert visit.texts("#name") == ["FATHER"]
    page.select_option("#topic", "")
    for address, name in (
        ("#sentence=i-give-my-mother-a-house).", gift),
        ("#sentence=I+give+my+mother+a+house.", gift),
        ("#sentence=I+give+my+mother+a+house", gift),
        ("#sentence=I+give+my+mohter+a+house", gift),
        ("#sentence=Whose%3F", "Whose?"),
        ("#sentence=I+sold+a+house", ""),
        ("#word=mother", "MOTHER"),
        ("#word=MOTHER.", "MOTHER"),
        ("#word=Mum&from=mail", "MOTHER"),
        ("#word=BROTHER", ""),
        ("#topic=Places", "HOUSE"),
        ("#word=%E0%A4%", ""),
    ):
        assert visit.follow(address).texts("#name") == [name], address
    page.select_option("#topic", "")
    assert visit("addressOf('word', 'A.B_C*-')") == "#word=A%2EB%5FC%2A%2D"


def test_a_link_opens_the_corrected_sentence_of_the_new_site_and_not_the_cached_one(
    browser, own_signs, tmp_path
):
    site, table = tmp_path / "site", tmp_path / "week.csv"
    for name in ("NAGOYA", "DREAM", "STILL"):
        (own_signs / f"{name}.bvh").unlink()

    def write(text, topic, **more):
        table.write_text(f"text,sentence,topic\nNaha,NAHA\n{text},RAIN,{topic}\n")
        lessons(site, own_signs, table, own_signs / "RAIN.bvh", offline=three(), **more)

    write("It rians.", "wether")
    os.utime(site / "index.html", (0, 0))  # a browser keeps an old file for long
    with serving(site) as address:
        visit = Visit(browser, address + "#sentence=it-rians", routed=False).shown("It rians.")
        visit.page.goto("about:blank")
        write("Rain is falling.", "weather", language="ar")
        visit.page.goto(address + "#sentence=it-rians")
        visit.page.wait_for_selector("html[lang=ar]")
        visit.shown("Rain is falling.")
        assert visit.follow("#topic=wether").texts("#list b") == ["Rain is falling."]

        # The new site is in Arabic, and so it runs from right to left.
        assert visit.box("catalogue")["left"] > visit.box("signer")["right"]
        assert visit("document.documentElement.scrollWidth <= innerWidth")
        assert "نموذج ذكاء اصطناعي" in visit.texts("footer > p")[-1]
        for address in ("#sentence=naha", "#practice"):
            shown = visit.follow(address).page.inner_text("main") + visit.page.inner_text("header")
            assert not re.search("[a-z]{2}", shown.replace("Naha", ""))
