"""Turn a sentence into a timeline: signs on the body, points at them, and transitions between.

Each item in turn asks the tiers what the body is doing, and adds itself to the track: signs and
spelled words in `add_sign`, and points in `add_point`. That settles the times. `flow` then makes
the motion between the signs, and the face comes last.
"""

from collections.abc import Callable
from functools import partial

from ..language.loci import check_places
from ..language.notation import write_item
from ..language.sentence import Pause, Point, Sentence, Settings, Sign, Spelled
from ..lexicon.entries import Lexicon
from ..motion.body import Body
from ..support.errors import SignLangError
from ..support.progress import Steps, finished
from . import face, rhythm
from .add_point import add_point
from .add_sign import add_sign, add_spelled
from .beats import Ending
from .composition import Composition
from .edits import Edits
from .flow import flowing
from .head_markers import move_head
from .timeline import Timeline

# The tempos between which a sentence that is fitted to a time can still be read.
_SLOWEST, FASTEST = 0.5, 2.0
_HALVINGS = 7  # of that range, in the search for a tempo


def compose(
    sentence: Sentence,
    lexicon: Lexicon,
    body: Body,
    settings: Settings,
    edits: Edits | None = None,
) -> Timeline:
    """Compute the whole performance. Steps are cached, so a sentence that changed little is quick."""
    return finished(composing(sentence, lexicon, body, settings, edits or Edits()))


def composing(
    sentence: Sentence, lexicon: Lexicon, body: Body, settings: Settings, edits: Edits
) -> Steps[Timeline]:
    """As `compose`, yielding how many of the items are done."""
    check_places(settings.places)
    at_haste = partial(Composition, sentence, lexicon, body, settings, edits)
    haste = yield from haste_for(at_haste, settings)
    return timeline_of((yield from with_items(at_haste(haste))))


def timeline_of(work: Composition, ending: Ending | None = None) -> Timeline:
    """End a composition that has all its items, and add the face."""
    sentence, body, settings, tiers = work.sentence, work.body, work.settings, work.tiers
    frames = work.track.end + ending.breathing if ending else _frames(settings)
    work.track.close(ending)
    segments = flowing(work.track, sentence, frames)
    tiers.face.phases += face.phases(sentence, segments, settings)
    move_head(body, segments, tiers.face)
    layers = face.layers(body, sentence.items, segments, tiers.face, settings)
    return Timeline(
        body, settings.fps, segments, tiers, tuple(work.problems.values()), sentence, layers
    )


def with_items(work: Composition, pauses: range | None = None) -> Steps[Composition]:
    """Add the sentence's items in the order of signing, but only the `pauses` at these indices."""
    items = work.sentence.items
    for done, index in enumerate(rhythm.in_groups(items, work.settings.group)):
        item = items[index]
        try:
            if not isinstance(item, Pause):
                work.enter(index)
            if isinstance(item, Sign):
                add_sign(work, index, item)
            elif isinstance(item, Spelled):
                add_spelled(work, index, item)
            elif isinstance(item, Point):
                add_point(work, index, item)
            elif pauses is None or index in pauses:
                work.track.hold(index, item.seconds / work.tempo, pause=True)
        except SignLangError as error:
            raise SignLangError(f"Word {index + 1}, '{write_item(item)}': {error}") from error
        yield done, len(items)
    if not work.track.beats:
        raise SignLangError("The sentence has no signs.")
    return work


def _frames(settings: Settings) -> int:
    return round((settings.duration or 0) * settings.fps)


def haste_for(at_haste: Callable[[float], Composition], settings: Settings) -> Steps[float]:
    """The lowest factor on the tempo at which the sentence fits its duration.

    A hold at the end fills the time that is left.
    """
    if settings.duration is None:
        return 1.0

    def length(haste: float) -> Steps[int]:
        work = yield from with_items(at_haste(haste))
        return work.track.close()

    slow, fast, frames = _SLOWEST, FASTEST, _frames(settings)
    longest, shortest = (yield from length(slow)), (yield from length(fast))
    if not shortest <= frames <= longest:
        limits = f"{shortest / settings.fps:.1f} to {longest / settings.fps:.1f} s"
        raise SignLangError(
            f"The sentence cannot be read at {settings.duration:g} s. It can take from {limits}."
        )
    for _ in range(_HALVINGS):
        middle = (slow * fast) ** 0.5
        slow, fast = (slow, middle) if (yield from length(middle)) <= frames else (middle, fast)
    return fast
