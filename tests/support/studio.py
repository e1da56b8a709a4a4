"""What a client sends to a studio: two minutes of video with sound, and its 30 subtitles."""

import numpy as np

from support import movies
from support.movies import ffmpeg
from support.programmes import clock

FPS, SECONDS, SIZE = 25, 120, (192, 108)
BEEPS = (0.8, 119.0)  # seconds; each comes with a flash
# Each cue's text, and the glosses that the translator returns for it. Both are model-made.
SCRIPT = (
    ("Hello!", "[happy=0.6: HELLO]"),
    ("My name is Anna.", "MY NAME fs-ANNA"),
    ("Nice to meet you.", "NICE MEET YOU"),
    ("I am Deaf.", "ME DEAF"),
    ("This is my house.", "MY HOUSE@left IX:HOUSE"),
    ("That is the school.", "SCHOOL@right IX:SCHOOL"),
    ("My mother is Deaf.", "MY MOTHER DEAF"),
    ("My father is hearing.", "MY FATHER HEARING"),
    ("My father wants to learn to sign,\nand my mother helps.", "FATHER WANT LEARN SIGN"),
    ("Are you Deaf?", "YOU DEAF"),
    ("What is your name?", "[whq: YOUR NAME WHAT]"),
    ("Where is your school?", "[whq: YOUR SCHOOL WHERE]"),
    ("It rained yesterday.", "YESTERDAY RAIN"),
    ("The house is nice.", "IX:HOUSE NICE"),
    ("Tomorrow I go to school.", "TOMORROW SCHOOL ME GO"),
    ("I want a book.", "BOOK ME WANT"),
    ("Please give me the book.", "BOOK you-GIVE-me PLEASE"),
    ("Thank you.", "THANK-YOU"),
    ("It is a good book.", "BOOK GOOD"),
    ("Do you understand?", "[q: YOU UNDERSTAND]"),
    ("Sorry, I don't know.", "SORRY ME [neg: NOT KNOW]"),
    ("Please help my father.", "PLEASE HELP MY FATHER"),
    ("Yes, I understand.", "YES ME UNDERSTAND"),
    ("Who is that?", "[whq: IX:far-right WHO]"),
    ("My mother knows.", "MOTHER KNOW"),
    ("Go to my house.", "MY HOUSE GO"),
    ("Meet my mother.", "MEET MY MOTHER"),
    ("You sign well.", "YOU SIGN GOOD"),
    ("We meet tomorrow.", "TOMORROW MEET"),
    ("Thank you!", "[happy=0.6: THANK-YOU]"),
)
TOO_SHORT = 21  # the index of the cue that no signer could meet
MOVED = 12  # and of one that is to start 12 frames later


def times_of(index):
    """Seconds. The gaps differ, and few times fall on a frame."""
    start = 1.5 + 3.9 * index + 0.137 * (index % 4)
    return start, start + (0.7 if index == TOO_SHORT else 2.0 + 0.4 * (index % 4))


def write_subtitles(path):
    cues = (
        f"{index + 1}\n{' --> '.join(map(clock, times_of(index)))}\n{text}\n\n"
        for index, (text, _) in enumerate(SCRIPT)
    )
    path.write_text("".join(cues), encoding="utf-8-sig", newline="\r\n")


def write_video(path):
    now = "+".join(f"between(t,{time - 0.001},{time + 0.19})" for time in BEEPS)
    picture = (
        f"smptehdbars={SIZE[0]}x{SIZE[1]}:r={FPS}:d={SECONDS},"
        f"drawbox=c=white:t=fill:enable='{now}',format=yuv420p"
    )
    sound = f"aevalsrc='({now})*0.5*sin(2*PI*1000*t)':s=48000:d={SECONDS}"
    ffmpeg("-f", "lavfi", "-i", picture, "-f", "lavfi", "-i", sound, path)


def check_delivery(path):
    """It has the programme's frames and sound, and the signer moves in every cue."""
    facts = movies.stream(path)
    assert (facts["width"], facts["height"], facts["r_frame_rate"]) == (*SIZE, f"{FPS}/1")
    data = ffmpeg("-i", path, "-an", "-f", "rawvideo", "-pix_fmt", "rgb24", "-")
    pictures = np.frombuffer(data, np.uint8).reshape(-1, *SIZE[::-1], 3)
    assert len(pictures) == FPS * SECONDS
    bright = pictures[:, 4, 4].min(axis=-1) > 200
    loud = np.flatnonzero(np.abs(movies.samples(path)).max(axis=1) > 0.1) / 48000
    for time in BEEPS:
        assert bright[round(time * FPS)] and not bright[round(time * FPS) - 1], time
        assert abs(loud[loud > time - 0.5][0] - time) < 1 / FPS, time
    signer = pictures[:, -55:-6, -55:-6]
    at_rest = movies.skin(signer[round(118.5 * FPS)].astype(int))
    for index in range(len(SCRIPT)):
        first_sign = signer[round(times_of(index)[0] * FPS) + 2 + 12 * (index == MOVED)]
        assert (movies.skin(first_sign.astype(int)) != at_rest).sum() > 15, index
