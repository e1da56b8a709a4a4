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
from .composition import Composition
from .edits import Edits
from .flow import flowing
from .timeline import Timeline

_READABLE = (0.5, 2.0)  # the slowest and the fastest that a sentence is made, to fit a duration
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
    haste, frames = 1.0, round((settings.duration or 0) * settings.fps)
    if settings.duration is not None:
        haste = yield from _haste_to_fit(at_haste, frames, settings)
    work = yield from _with_items(at_haste(haste))
    work.track.close()
    segments, tiers = flowing(work.track, sentence, frames), work.tiers
    tiers.face.phases += face.phases(sentence, segments, settings)
    face.move_head(body, segments, tiers.face)
    layers = face.layers(body, sentence.items, segments, tiers.face, settings)
    return Timeline(
        body, settings.fps, segments, tiers, tuple(work.problems.values()), sentence, layers
    )


def _with_items(work: Composition) -> Steps[Composition]:
    """Add all the sentence's items, in the order of signing."""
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
            else:
                work.track.hold(index, item.seconds / work.tempo, pause=True)
        except SignLangError as error:
            raise SignLangError(f"Word {index + 1}, '{write_item(item)}': {error}") from error
        yield done, len(items)
    if not work.track.stops:
        raise SignLangError("The sentence has no signs.")
    return work


def _haste_to_fit(
    at_haste: Callable[[float], Composition], frames: int, settings: Settings
) -> Steps[float]:
    """The least haste at which the sentence is not too long. A last hold makes up what is left."""

    def length(haste: float) -> Steps[int]:
        work = yield from _with_items(at_haste(haste))
        return work.track.close()

    slow, fast = _READABLE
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
