"""Every change to an armature's sentences: read, change the document, plan, and only then write."""

from collections.abc import Callable
from dataclasses import replace

import bpy

from ...editing.document import Document, Line
from ...language.sentence import Sentence, Settings
from ...lexicon.entries import Lexicon
from ...signing.timeline import Timeline
from ...support.errors import SignLangError
from ...support.progress import Steps, finished
from ..rig.armature import Rig
from ..rig.face import Face
from . import sources, watch
from .applying import apply
from .properties import scene_lexicon
from .reading import Opener, Reading

Verb = Callable[[Reading], Document]
LongVerb = Callable[[Reading], Steps[Document]]


def tweaked(armature: bpy.types.Object) -> list[bpy.types.AnimData]:
    """The animation data of a character's body and face, where it is in tweak mode."""
    face = Face(armature).holders if bpy.context.scene.is_nla_tweakmode else ()
    every = (holder.animation_data for holder in (armature, *face))
    return [animation for animation in every if animation and animation.use_tweak_mode]


def read_anew(rig: Rig, open_lexicon: Opener, thorough: bool) -> Reading:
    """Read the armature in order to change it, which first ends tweak mode."""
    for animation in tweaked(rig.object):
        animation.use_tweak_mode = False
    return Reading(rig, open_lexicon, thorough)


def revising(
    rig: Rig, open_lexicon: Opener, verb: Verb | LongVerb, thorough: bool = False
) -> Steps[Timeline | None]:
    """Return the active sentence's new timeline, or None if it is empty. A refusal changes nothing."""
    reading = read_anew(rig, open_lexicon, thorough)
    changing = verb(reading)
    document = changing if isinstance(changing, Document) else (yield from changing)
    active = reading.line.uid
    plan = yield from reading.planning(document, {active, *(document.by_uid if thorough else ())})
    with watch.quietly():
        timelines = apply(reading, plan)
    if timelines is None:
        return (yield from revising(rig, open_lexicon, verb, True))
    return timelines.get(active)


def written_anew(
    rig: Rig, open_lexicon: Opener, sentence: Sentence, lexicon: Lexicon, settings: Settings
) -> Timeline:
    """Make the active sentence this one, with no edits, and its lexicon the scene's."""

    def verb(reading: Reading) -> Document:
        line = signed_from(reading, reading.line, lexicon)
        items = dict(enumerate(sentence.items, reading.next_uid))
        line = replace(line, items=items, spans=sentence.spans, settings=settings)
        return reading.document.with_line(line)

    timeline = finished(revising(rig, open_lexicon, verb))
    if timeline is None:
        raise SignLangError("The sentence has no signs.")
    scene_lexicon().point_at(lexicon)
    return timeline


def signed_from(reading: Reading, line: Line, lexicon: Lexicon | None) -> Line:
    """The line with another lexicon, if one is given."""
    if lexicon is None:
        return line
    before, source = sources.arguments(line.source), sources.source_of(lexicon)
    reading.lexicon(line, lexicon)
    return line if before == sources.arguments(source) else replace(line, source=source)
