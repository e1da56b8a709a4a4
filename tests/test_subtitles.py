"""Subtitle files as people save them, and times as people type them."""

import random

import pytest

from signlang import SignLangError
from signlang.signlang_addon.formats import subtitle_cues
from signlang.signlang_addon.support.timecodes import seconds_of, timecode

CLEAN = (
    "1\n00:00:01,000 --> 00:00:02,500\nHello\nyou\n\n2\n00:01:03,040 --> 00:01:04,000\nI am\n25\n"
)
CUES = [(1.0, 2.5, "Hello you"), (63.04, 64.0, "I am 25")]
WEB = """WEBVTT - A title
Kind: captions

STYLE
::cue { color: lime }

opening
00:01.000 --> 00:02.500 align:start position:10%
<c.loud>Hello</c><00:00:01.500> <00:00:01.900><i>you</i>

NOTE Ask the client
about 2 things

0:01:03.040 --> 01:04.000
I&nbsp;am <ruby>25<rt>twenty-five</rt></ruby>
"""


@pytest.fixture
def read(tmp_path):
    def run(content, as_text=True, name="a.srt", encoding=None):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return subtitle_cues.read(tmp_path / name, as_text, encoding)

    return run


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        WEB,
        CLEAN.encode("utf-8-sig"),
        CLEAN.encode("utf-16"),
        *(CLEAN.replace("\n", end) for end in ("\r\n", "\r", "\r\r\n", " \n", "\n\n")),
        CLEAN.replace("\n\n", "\n"),
        CLEAN.replace("\n\n2", "\n\n\ufeff2"),
        CLEAN.replace(",", ".").replace(" --> ", "-->"),
        CLEAN.replace("-->", "–>").replace(",500", ",5"),
        CLEAN.replace("Hello", r'{\an8}<font color="#ff0000"><b>Hello</b></font>'),
        CLEAN.replace("500", "500 X1:40 X2:600 Y1:20 Y2:50"),
        CLEAN.replace("Hello", "[door slams] ♪ Hello (LAUGHS)"),
        CLEAN.replace("1\n", "").replace("2\n", ""),
        "\n".join(reversed((CLEAN + "\n").replace("you\n\n", "you\n|").split("|"))),
        "3\n00:00:00,000 --> 00:00:00,000\n\n4\n00:00:00,200 --> 00:00:00,900\n(sighs)\n\n" + CLEAN,
    ],
)
def test_a_file_reads_the_same_however_it_was_saved(read, content):
    rows, failures, _ = read(content)
    assert ([(*row.cue[:2], row.text) for row in rows], failures) == (CUES, [])


@pytest.mark.parametrize(
    ("lines", "speaker"),
    [
        ("- Hello\n- Who are\nyou?", ""),
        (">> ANNA: Hello\n>> BEN: Who are you?", "ANNA, BEN"),
        ("<v.loud Anna>Hello</v>\n<v Ben>Who are you?", "Anna, Ben"),
    ],
)
def test_two_speakers_are_parted_and_their_names_are_not_signed(read, lines, speaker):
    (row,) = read(f"1\n00:00:01,000 --> 00:00:02,000\n{lines}").rows
    assert (row.text, row.cue.speaker) == ("Hello. Who are you?", speaker)


def test_the_notation_is_not_taken_for_tags_or_sounds(read):
    glosses = "[q: HOUSE(ndomarm=<hold>) IX:left] B(hold=0.2) 1 < 2"
    assert (
        read(f"1\n00:00:01,000 --> 00:00:02,000\n<i>{glosses}</i>", False).rows[0].glosses
        == glosses
    )


@pytest.mark.parametrize(
    ("times", "cause"),
    [
        ("00:00:05 --> 00:00:06\n", "cannot be read as its times"),
        ("00:00:05:12 --> 00:00:06:00\n", "cannot be read as its times"),
        ("-00:00:05,000 --> 00:00:06,000\n", "cannot be read as its times"),
        ("00:00:05,000 --> 00:00:04,000\n", "is not after its start"),
        ("10:00:05,000 --> 10:00:06,000\n", "limit of 2 hours"),
        ("", "has no times"),
        ("00:00:05,000 --> 00:00:06,000\n" + "<" * 6000, "limit of 5,000 characters"),
    ],
)
def test_a_damaged_cue_is_named_and_leaves_its_neighbours_whole(read, times, cause):
    rows, (failure,), _ = read(CLEAN.replace("\n\n2", f"\n\n7\n{times}Lost\n\n2"))
    assert [(*row.cue[:2], row.text) for row in rows] == CUES
    assert failure.startswith("Cue 7, in line ") and cause in failure


def test_a_code_page_is_asked_for_and_a_file_without_cues_is_refused(read):
    western = CLEAN.replace("Hello", "Grüße").encode("cp1252")
    with pytest.raises(SignLangError, match="cp1252"):
        read(western)
    assert read(western, encoding="cp1252").rows[0].text == "Grüße you"
    with pytest.raises(SignLangError, match=r"a\.srt: there is nothing to sign"):
        read("Just a transcript.")


def test_damage_anywhere_is_never_a_crash(read):
    chance = random.Random(1)
    for _ in range(300):
        text = list(chance.choice((CLEAN, WEB)))
        for _ in range(4):
            text[chance.randrange(len(text))] = chance.choice(["", "\n", "\n\n", *"0:,.<>{}-&\\²"])
        try:
            assert all(row.cue.start < row.cue.end for row in read("".join(text)).rows)
        except SignLangError as error:
            assert "a.srt" in str(error)


def test_timecode_is_the_studio_s():
    assert [timecode(n, 29.97) for n in (1799, 1800, 17982)] == [
        "00:00:59;29",
        "00:01:00;02",
        "00:10:00;00",
    ]
    assert seconds_of("00:10:00:00", 29.97, 1) * 29.97 == pytest.approx(18000)
    for time in ("00:01:02:12", "1:02.48", "00:01:02,480", "62,48 s", "1563", 1563):
        assert seconds_of(time, 25, 1) == pytest.approx(62.48)
    chance = random.Random(2)
    for fps in (23.976, 25, 29.97, 30000 / 1001, 59.94, 60):
        for frame in chance.sample(range(200_000), 200):
            assert round(seconds_of(timecode(frame, fps), fps, 1) * fps) == frame
    for time in ("2.5", "00:00:01:25", "1:75", "soon", "0"):
        with pytest.raises(SignLangError, match=time):
            seconds_of(time, 25, 1)


@pytest.mark.parametrize("hour", ["01", "10"])
def test_times_are_counted_from_the_hour_at_which_a_programme_begins(read, hour):
    title = "0\n00:00:00,000 --> 00:00:00,320\nEpisode 4\n\n"
    content = CLEAN.replace("\n00:", f"\n{hour}:").replace("> 00:", f"> {hour}:")
    for rows, failures, warnings in (read(content), read(title + content)):
        assert [(*row.cue[:2], row.text) for row in rows] == CUES and not failures
        assert f"from {hour}:00:00" in warnings[0]


def test_times_that_lie_within_a_long_programme_stay(read, tmp_path):
    assert read("01:20:00,000 --> 01:20:01,000\nHello").rows[0].cue.start == 4800
    assert read("01:00:05,000 --> 01:00:06,000\nHello").rows[0].cue.start == 5
    assert subtitle_cues.read(tmp_path / "a.srt", True, length=5400).rows[0].cue.start == 3605


def test_rolling_captions_are_signed_once_and_a_word_that_is_said_again_stays(read):
    def said(*texts):
        cues = (f"00:0{n}.000 --> 00:0{n + 1}.000\n{text}\n" for n, text in enumerate(texts))
        return [(row.cue.start, row.text) for row in read("\n".join(cues), name="a.vtt").rows]

    rolling = " \nI<00:00:00.500><c> see</c>", "I see\n ", "I see\nyou", "you\n ", "you\nnow"
    assert said(*rolling) == [(0, "I see"), (2, "you"), (4, "now")]
    assert said("No", "No", "No") == [(0, "No"), (1, "No"), (2, "No")]


def test_aegisub_s_and_youtube_s_own_formats_are_read(read):
    events = r"""[Events]
Format: Layer, Start, End, Style, Name, MarginL, MarginR, MarginV, Effect, Text
Dialogue: 0,0:00:01.00,0:00:02.50,Default,Anna,0,0,0,,{\i1\pos(1,2)}Hello\Nyou
Comment: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,Ask the client
Dialogue: 0,0:00:03.00,0:00:04.00,Default,,0,0,0,,{\p1}m 0 0 l 9 9
Dialogue: 0,0:01:03.04,0:01:04.00,Default,,0,0,0,,I am\h25
Dialogue: 0,soon
"""
    plain = "0:00:01.000,0:00:02.500\nHello\nyou\n\n0:01:03.040,0:01:04.000\nI am\n25\n"
    styled = read(events, name="a.ass")
    for rows, *_ in (styled, read(plain, name="a.sbv")):
        assert [(*row.cue[:2], row.text) for row in rows] == CUES
    assert styled.rows[0].cue.speaker == "Anna" and "in line 7" in styled.failures[0]
