"""Make the motion of a sentence whose times are settled.

The signs come first. The trunk and the head are made to take part in them, an arm that placing has
pushed into the body is moved out, and a resting hand begins to rise or goes on sinking. The holds
and the transitions then join the finished signs.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

from ..language.sentence import Sentence
from ..motion.body import Body
from ..motion.skeleton import Clip, joined
from ..motion.soundness import clear_of_the_thighs, sound
from ..support.caches import remembered
from . import overlap
from .beats import Beat, Wait, Way
from .liveliness import enliven
from .role_shift import between_turns
from .stillness import waiting
from .timeline import Kind, Segment
from .track import Track
from .transitions import settling, transition

HOLD, LEAD_OUT = "hold", "out"


@remembered(1024)
def _held(clip: Clip, frames: int) -> Clip:
    return clip.repeated(frames + 1)


@remembered(1024)
def ending_in(clip: Clip, after: Clip) -> Clip:
    """The clip with its last pose replaced by the first of the clip `after` it."""
    return joined([clip[:-1], after[:1]])


@contextmanager
def _beneath_corrections(body: Body, beats: Sequence[Beat]) -> Iterator[None]:
    """Take the saved corrections off the written signs, and afterwards put them on top again.

    They were made on the finished motion, so only there do they give the pose that was saved.
    """
    signs = ((beat, beat.segment.performance) for beat in beats)
    saved = {beat: sign.corrected for beat, sign in signs if sign and sign.corrected}
    moved = {beat for beat, own in saved.items() if beat.segment.base is not own.after}
    for beat, own in saved.items():
        beat.generate(own.removed_from(beat.segment.base))
    yield
    for beat, own in saved.items():
        clip = own.applied_to(beat.segment.base)
        beat.generate(sound(body, clip) if beat in moved else clip)


def flowing(track: Track, sentence: Sentence, frames: int = 0) -> tuple[Segment, ...]:
    """The segments of a closed track, which rests at the end until it has so many frames."""
    body, settings, beats = track.body, track.settings, track.beats
    amount = settings.liveliness
    with _beneath_corrections(body, beats):
        nodding = enliven(body, beats, sentence, amount) if amount else {}
        for beat in beats:
            if beat.recording is not beat.segment.base:
                aimed = tuple(side for side, _ in beat.segment.targets)
                beat.generate(sound(body, beat.segment.base, beat.recording, aimed))
        lifts = {}
        if overlap.is_on(settings):
            entered, rate = track.entrance and track.entrance.pose, settings.fps / track.tempo
            lifts = overlap.overlapped(body, beats, track.tiers, rate, entered)
    segments: list[Segment] = []

    def add(kind: Kind, clip: Clip, item: int | None, part: str) -> Clip:
        segments.append(Segment(kind, clip, clip, segments[-1].end if segments else 0, item, part))
        return clip

    pose = track.rests[0]
    for wait in track.opening:
        pose = add("hold", _at_rest(track, pose, wait.frames), wait.item, HOLD)
    for beat in beats:
        segment = beat.segment
        if beat.way.frames:
            add(
                "transition",
                _way(track, pose, segment.clip, beat.way),
                segment.item,
                f"to {segment.part}",
            )
        elif segments and (last := segments[-1]).leads:
            # Two signs with no transition share a frame, which shows the later one.
            last.base = ending_in(last.base, segment.base)
        segments.append(segment)
        pose = segment.clip
        for wait in beat.waits:
            pose = _wait(track, pose, beat, wait, nodding.get(beat, 0) * (wait is beat.waits[0]))
            if beat in lifts and wait is beat.waits[-1]:
                pose = overlap.lifted(body, pose, lifts[beat])
            add("hold", pose, wait.item, HOLD)
    if track.way_out.frames:
        pose = add("transition", _way(track, pose, track.rests[-1], track.way_out), None, LEAD_OUT)
    if frames > track.end:
        add("hold", _at_rest(track, pose, frames - track.end), None, HOLD)
        track.tiers.hold(frames)
    return tuple(segments)


def _way(track: Track, before: Clip, after: Clip, way: Way) -> Clip:
    body, settings = track.body, track.settings
    seconds = way.frames / settings.fps
    clip = transition(body, before, after, settings.transition, seconds, 1.0, way.looks)
    if settings.transition == "natural" and (before in track.rests or after in track.rests):
        clip = clear_of_the_thighs(body, clip)
    return between_turns(way.again, clip) if way.again else clip


def _wait(track: Track, pose: Clip, beat: Beat, wait: Wait, nodded: float) -> Clip:
    settings = track.settings
    settles = wait.pause and settings.transition == "natural"
    still = (settling if settles else _held)(pose, wait.frames)
    if not settings.liveliness:
        return still
    pointing = beat.segment.kind == "point"
    return waiting(
        track.body, still, beat.acting, pointing, wait.pause, nodded, settings.liveliness
    )


def _at_rest(track: Track, pose: Clip, frames: int) -> Clip:
    still, amount = _held(pose, frames), track.settings.liveliness
    return waiting(track.body, still, (), False, False, 0, amount) if amount else still
