"""Find the edits inside strips of format 1, which have no record of what was generated.

The sentence is generated again and compared with its strips: first the signs, then the points
at them, and last the gaps between. Every difference is kept as an edit, so
the sentence plays as it was saved, also where this release would sign it otherwise.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import replace

from ...editing.arranging import length_of, setting
from ...editing.bones import Bones
from ...editing.correcting import with_settings
from ...editing.document import Document, Line
from ...editing.edits import Edit
from ...editing.layout import Extent
from ...editing.plan import Plan
from ...language.sentence import Item, Pause, Sign
from ...signing.track import MAIN
from ..rig.armature import Rig
from ..rig.face import Face
from . import face_strips, generated
from .actions import Channels
from .strips import Strip, strip_edits, values_of


def inherited(
    document: Document,
    line: Line,
    strips: Sequence[Strip],
    character: tuple[Rig, Bones, Face],
    plan_of: Callable[[Document], Plan],
) -> Document:
    """The document with this line's edits, and with the options that keep its timing as it was."""
    rig, bones, face = character
    actions = {strip.owner: strip.action for strip in strips if strip.owner}
    for kinds in (("sign", "letter"), ("point",), ("transition", "hold")):
        plan = plan_of(document)
        line = replace(line, items={**line.items, **dict(_pinned(line, plan, kinds))})
        document = with_settings(document, _pinned_letters(line, plan, kinds)).with_line(line)
        plan = plan_of(document)
        for old, new in _beside(line, plan, kinds):
            if old.owner in actions and old.frames == new.frames:
                keyed = plan.strip(old.owner)
                channels = Channels.for_clips(rig, [keyed.clip], bones.body.roles.values())
                made = values_of(channels, keyed)
                changes = generated.present(actions[old.owner], old.frames, made)
                document = document.with_edits(strip_edits(changes, old, bones, least=2e-4))
    staged, frames = plan.staged.get(line.uid), line.end - line.start
    fits = staged and staged.timeline.frames == frames + 1
    curves = face.curves(staged.timeline.face)[0] if fits else {}
    for layer, action in face_strips.actions_of(face_strips.read(face).get(line.uid, [])):
        if layer in curves:
            made = face_strips.by_holder_type(curves[layer]).get(action.slots[0].target_id_type, {})
            changes = generated.present(action, frames, made)
            document = document.with_edits(face_strips.edits(changes, layer, line))
    return document.with_line(replace(line, format_1=False))


def _beside(line: Line, plan: Plan, kinds: tuple[str, ...]) -> list[tuple[Extent, Extent]]:
    """Segments of these kinds as they were saved, and as they would be generated now."""
    layout = plan.document.layout
    return [(e, layout[e.owner]) for e in line.extents if e.kind in kinds and e.owner in layout]


def _trimmed(old: Extent, new: Extent) -> bool:
    return abs(old.first - new.first) + abs(old.last - new.last) > 2e-3


def _pinned_letters(line: Line, plan: Plan, kinds: tuple[str, ...]) -> Iterator[Edit]:
    for old, new in _beside(line, plan, kinds):
        if old.kind == "letter" and (old.frames != new.frames or _trimmed(old, new)):
            yield setting(old.owner, "stretch", [old.first, old.last])
            yield length_of(line, old.owner, old.frames)


def _pinned(line: Line, plan: Plan, kinds: tuple[str, ...]) -> Iterator[tuple[int, Item]]:
    """Items whose sign, or whose transition, would now be found or generated at another length."""
    for old, new in _beside(line, plan, kinds):
        item, first, last = line.items.get(old.uid), round(old.first, 4), round(old.last, 4)
        if isinstance(item, Sign) and old.owner.endswith(f"/{MAIN}") and _trimmed(old, new):
            yield old.uid, replace(item, clip_in=first, clip_out=last)
        elif item and old.owner.endswith(f"/to {MAIN}") and old.frames != new.frames:
            assert not isinstance(item, Pause)
            yield old.uid, replace(item, transition=round(old.frames / line.settings.fps, 4))
