"""Times as people type and read them: timecode, clock time and frame numbers."""

import re

from .errors import SignLangError

_TIMECODE = re.compile(r"(\d{1,2})[:;](\d\d?)[:;](\d\d?)([:;])(\d{1,3})")
_CLOCK = re.compile(r"(?:(\d{1,2}):)?(\d{1,4}):(\d\d?(?:[.,]\d{1,9})?)")
_SECONDS = re.compile(r"(\d{1,9}(?:[.,]\d{1,9})?) ?s")
_FRAME = re.compile(r"-?\d{1,9}")


def _dropped(fps: float) -> int:
    """How many numbers drop-frame timecode skips in nine minutes of ten."""
    whole = round(fps)
    return whole // 15 if whole % 30 == 0 and abs(fps * 1.001 - whole) < 0.005 else 0


def timecode(frames: int, fps: float) -> str:
    """The timecode of a count of frames. At 29.97 and 59.94 it is drop-frame, to match the clock."""
    whole, dropped, count = round(fps), _dropped(fps), abs(frames)
    if dropped:
        tens, rest = divmod(count, 600 * whole - 9 * dropped)
        count += dropped * (9 * tens + max(rest - dropped, 0) // (60 * whole - dropped))
    seconds, frame = divmod(count, whole)
    clock = f"{seconds // 3600:02}:{seconds // 60 % 60:02}:{seconds % 60:02}"
    return f"{'-' * (frames < 0)}{clock}{';' if dropped else ':'}{frame:02}"


def seconds_of(time: str | float, fps: float, origin: int) -> float:
    """Seconds from time 0, which is at the frame `origin`. A bare whole number is a frame."""
    text = time.strip() if isinstance(time, str) else f"{time:.10g}"
    if _FRAME.fullmatch(text):
        if int(text) < origin:
            raise SignLangError(f"Frame {text} lies before time 0, which is frame {origin}.")
        return (int(text) - origin) / fps
    if found := _SECONDS.fullmatch(text):
        return float(found[1].replace(",", "."))
    if found := _CLOCK.fullmatch(text):
        hours, minutes, seconds = (float(n.replace(",", ".")) for n in found.groups("0"))
        if seconds < 60 and (minutes < 60 or not found[1]):
            return 3600 * hours + 60 * minutes + seconds
    if found := _TIMECODE.fullmatch(text):
        hour, minute, second, frame = (int(found[group]) for group in (1, 2, 3, 5))
        if frame >= round(fps):
            raise SignLangError(f"'{text}' has frame {frame}, but the rate is {fps:g} a second.")
        if max(minute, second) < 60:
            minute += 60 * hour
            skipped = _dropped(fps) * (found[4] == ";") * (minute - minute // 10)
            return ((60 * minute + second) * round(fps) + frame - skipped) / fps
    raise SignLangError(
        f"'{text[:40]}' is not a time. Write timecode as in 00:01:02:12, clock time as in 1:02.5, "
        "seconds as in 62.5s, or a frame's number."
    )
