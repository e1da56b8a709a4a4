"""A sentence's glosses as SubRip or WebVTT subtitles."""

import html
import re
from itertools import zip_longest
from pathlib import Path

from ..language.notation import label
from ..signing.timeline import Timeline


def write(path: Path, timeline: Timeline) -> None:
    """Each gloss stays until the next sign or pause begins, so that a short sign's can be read."""
    web, signed = path.suffix.lower() == ".vtt", timeline.utterances()
    resting = {segment.start for segment in timeline.segments if segment.item is None}
    cues: list[str] = []
    for utterance, following in zip_longest(signed, signed[1:]):
        if text := " ".join(label(utterance.item).split()):
            goes_on = following and utterance.end not in resting
            frames = utterance.start, following.start if goes_on else utterance.end
            times = " --> ".join(
                _time(frame / timeline.fps, "." if web else ",") for frame in frames
            )
            cues.append(f"{len(cues) + 1}\n{times}\n{_escaped(text, web)}\n\n")
    path.write_text("WEBVTT\n\n" * web + "".join(cues), encoding="utf-8", newline="\n")


def _time(seconds: float, mark: str) -> str:
    whole, thousandths = divmod(round(seconds * 1000), 1000)
    return f"{whole // 3600:02}:{whole // 60 % 60:02}:{whole % 60:02}{mark}{thousandths:03}"


def _escaped(text: str, web: bool) -> str:
    # SubRip has no escapes. An invisible joiner keeps players from reading tags in a gloss.
    return (
        html.escape(text, quote=False) if web else re.sub(r"[<{\\]|--(?=>)", "\\g<0>\u2060", text)
    )
