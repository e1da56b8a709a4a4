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
    (rig, bones, face), old = character, {extent.owner: extent for extent in line.extents}
    actions = {strip.owner: strip.action for strip in strips if strip.owner in old}
    for kinds in (("sign", "letter"), ("point",), ("transition", "hold")):
        plan = plan_of(document)
        document, items = (
            with_settings(document, _pinned_letters(line, plan, kinds)),
            dict(_pinned(line, plan, kinds)),
        )
        document = document.with_line(line := replace(line, items={**line.items, **items}))
        plan, found = plan_of(document), list[Edit]()
        layout = plan.document.layout
        for extent in (e for e in line.extents if e.kind in kinds and e.owner in actions):
            if extent.owner in layout and layout[extent.owner].frames == extent.frames:
                keyed, action = plan.strip(extent.owner), actions[extent.owner]
                made = values_of(
                    Channels.for_clips(rig, [keyed.clip], bones.body.roles.values()), keyed
                )
                changes = generated.present(action, extent.frames, made)
                found += strip_edits(changes, extent, extent.owner, bones, least=2e-4)
        document = replace(document, edits=(*document.edits, *found))
    staged = plan.staged.get(line.uid)
    curves = (
        face.curves(staged.timeline.face)[0]
        if staged and staged.timeline.frames == line.end - line.start + 1
        else {}
    )
    for layer, action in face_strips.actions_of(face_strips.read(face).get(line.uid, [])):
        if layer in curves:
            made = face_strips.by_holder_type(curves[layer]).get(action.slots[0].target_id_type, {})
            changes = generated.present(action, line.end - line.start, made)
            document = replace(
                document, edits=(*document.edits, *face_strips.edits(changes, layer, line))
            )
    return document.with_line(replace(line, format_1=False))


def _pinned_letters(line: Line, plan: Plan, kinds: tuple[str, ...]) -> Iterator[Edit]:
    layout = plan.document.layout
    for old in (e for e in line.extents if e.kind == "letter" in kinds and e.owner in layout):
        new = layout[old.owner]
        if old.frames != new.frames or abs(old.first - new.first) + abs(old.last - new.last) > 2e-3:
            yield setting(old.owner, "stretch", [old.first, old.last])
            yield length_of(line, old.owner, old.frames)


def _pinned(line: Line, plan: Plan, kinds: tuple[str, ...]) -> Iterator[tuple[int, Item]]:
    """Items whose sign, or whose transition, would now be found or generated at another length."""
    layout, fps = plan.document.layout, line.settings.fps
    for old in (
        e for e in line.extents if e.kind in kinds and e.owner in layout and e.uid in line.items
    ):
        item, new = line.items[old.uid], layout[old.owner]
        if isinstance(item, Sign) and old.owner.endswith(f"/{MAIN}"):
            if abs(old.first - new.first) + abs(old.last - new.last) > 2e-3:
                yield (
                    old.uid,
                    replace(item, clip_in=round(old.first, 4), clip_out=round(old.last, 4)),
                )
        elif old.owner.endswith(f"/to {MAIN}") and old.frames != new.frames:
            assert not isinstance(item, Pause)
            yield old.uid, replace(item, transition=round(old.frames / fps, 4))
