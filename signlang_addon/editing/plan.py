"""From a document to all that is to be written. Nothing here reads or changes Blender's data."""

from collections.abc import Callable, Collection, Iterator, Mapping
from dataclasses import dataclass, replace
from functools import partial
from typing import NamedTuple
from zlib import crc32

from ..language.notation import label
from ..language.sentence import Sign
from ..lexicon.entries import Lexicon
from ..signing.timeline import Timeline
from ..support.progress import Steps
from .bones import AXIS_ANGLE, Bones, as_angles, as_turns, combined
from .document import Document, Line
from .edits import ANGLES, TURN, Channel, Edit, by_channel
from .keys import Laid, gathered, keys_by_owner, showing, through
from .layout import Layout, uid_of
from .rejoining import rejoined
from .saving import without_saved
from .scheduling import laying_out
from .shaping import Keyed, LineEdits, keyed_for, shaped, under_layer

_ROUNDS = 4  # the most times that the lines are composed in one plan
Owned = dict[str, tuple[Edit, ...]]


class Staged(NamedTuple):
    """A sentence that has been composed, with its edits."""

    timeline: Timeline
    strips: list[Keyed]  # for each segment


@dataclass(frozen=True, eq=False)
class Plan:
    document: Document
    anew: Collection[int]  # the ids of the lines to write anew; the others only move
    staged: Mapping[int, Staged]  # those of them that have signs
    keys: Mapping[Channel, list[Laid]]  # of the layer
    owned: Owned  # the edits that shape each segment
    warnings: tuple[str, ...]

    def strip(self, owner: str) -> Keyed:
        line = next(line for line in self.document.lines if uid_of(owner) in (line.uid, *line.uids))
        return self.staged[line.uid].strips[line.extents.index(self.document.layout[owner])]

    def timeline(self, uid: int) -> Timeline:
        return self.staged[uid].timeline


def planning(
    document: Document,
    built: Document,
    bones: Bones,
    lexicon_of: Callable[[Line], Lexicon],
    again: Collection[int] = (),
) -> Steps[Plan]:
    """Plan the lines that differ from what is `built`, and those whose ids are in `again`.

    Edits change a sentence's timing, and its timing decides how far a correction that runs on reaches
    into each sign. So the lines are composed until the two agree, which they mostly do at once.
    """
    modes = f"{crc32(repr(bones.modes).encode()):08x}"
    stale = {*again, *_changed_lines(document, built, modes)}
    edits = [bones.fitted(edit) for edit in document.edits]
    flipped = _flipped(document) if edits else ()
    for line in (line for line in document.lines if edits and line.items and line.uid in stale):
        edits = without_saved(edits, line, lexicon_of(line), bones)
    timelines: dict[int, Timeline | None] = {}
    laid_out, used = document, _owned(built.edits, built.layout, bones)
    for rounds in range(_ROUNDS + 1):
        layout = laid_out.layout
        fitted = rejoined(edits, bones, document.layout, layout, lambda o: uid_of(o) in flipped)
        fitted = [edit for edit in fitted if uid_of(edit.owner) in document.uids]
        owned = _owned(fitted, layout, bones)
        differing = {owner for owner in {*owned, *used} if owned.get(owner) != used.get(owner)}
        touched = set(map(uid_of, differing))
        # The composer reads the edits of signs and points, and never those of the gaps between them.
        read = {uid_of(owner) for owner in differing if owner not in layout or layout[owner].leads}
        stale |= {line.uid for line in document.lines if touched & {line.uid, *line.uids}}
        due = stale - timelines.keys()
        waiting = {line.uid for line in document.lines if line.uid in due or read & {*line.uids}}
        if rounds == _ROUNDS or (rounds and not waiting):
            break
        lines, composed = yield from laying_out(
            laid_out.lines, waiting, bones.body, lexicon_of, partial(LineEdits, bones, owned=owned)
        )
        laid_out, used, timelines = Document(lines), owned, timelines | composed
    keys = {channel: showing(own, layout) for channel, own in by_channel(fitted).items()}
    staged = {}
    for line in laid_out.lines:
        if timeline := timelines.get(line.uid):
            strips, clips = shaped(bones, timeline.segments, line.extents, owned, keys, layout)
            staged[line.uid] = Staged(timeline.with_clips(clips), strips)
    planned = Document(laid_out.lines, tuple(fitted), document.last_uid, built.revision + 1, modes)
    plan = Plan(planned, timelines.keys(), staged, keys, owned, tuple(_notes(document, built)))
    if (converted := planned.with_points(_in_present_modes(plan, bones))) is planned:
        return plan
    final = yield from planning(converted, built, bones, lexicon_of, plan.anew)
    return replace(final, warnings=plan.warnings)


def _changed_lines(document: Document, built: Document, modes: str) -> Iterator[int]:
    before = {line.uid: _inputs(line) for line in built.lines}
    for line in document.lines:
        rekeyed = line.items and modes != built.modes and not line.format_1
        if rekeyed or _inputs(line) != before.get(line.uid):
            yield line.uid


def _flipped(document: Document) -> set[int]:
    """The items that have changed hands since they were laid out."""
    extents = ((line, extent) for line in document.lines for extent in line.extents)
    return {e.uid for line, e in extents if e.mirror != line.mirrors(e.uid)} & document.uids


def _inputs(line: Line) -> object:
    """Everything that a line's strips are made from, except its edits and its clips."""
    own = tuple(line.items.items()), line.spans, line.settings, line.source[2:], line.slid
    return own if line.items else None


def _notes(document: Document, built: Document) -> Iterator[str]:
    for index, line in enumerate(document.lines):
        if line.cue.start is not None and line.extents and line.start != line.extents[0].start:
            yield f"{line.cue.title(index)} is pinned, so it keeps its start. Pin it anew to move it."
    gone = {uid_of(edit.owner) for edit in document.edits} - document.uids
    items = (item for line in built.lines for uid, item in line.items.items() if uid in gone)
    if names := [label(item) or "a pause" for item in items]:
        yield f"The edits of {', '.join(names[:8])} were removed too. Undo brings them back."
    lines = document.by_uid
    for old in (old for old in built.lines if old.uid in lines):
        was, now = old.source.folder, lines[old.uid].source.folder
        if was != now and any(isinstance(old.items.get(uid), Sign) for uid in lines[old.uid].items):
            yield f"The signs that were from the lexicon {was} are now from {now}."


def _owned(edits: Collection[Edit], layout: Layout, bones: Bones) -> Owned:
    """By owner, the edits that change its strip or the pose that its neighbours are fitted to."""
    shaping = [edit for edit in edits if edit.kind != "points"]
    for channel, own in by_channel(edits).items():
        shaping += through(own, layout) if bones.poses(channel) else ()
    found: dict[str, list[Edit]] = {}
    for edit in shaping:
        found.setdefault(edit.owner, []).append(edit)
    return {owner: tuple(own) for owner, own in found.items()}


def _in_present_modes(plan: Plan, bones: Bones) -> dict[Channel, list[Edit]]:
    """The layer's edits, each in the rotation mode that its bone has now. Each key keeps its pose."""
    layout, found = plan.document.layout, by_channel(plan.document.edits)
    for channel in [c for c in found if c.name in (TURN, ANGLES) and bones.poses(c)]:
        new, old = bones.rotation(channel.bone), found[channel][0].basis
        basis = bones.basis(new)
        if (new, basis.order) == (channel, old.order) or new.name == AXIS_ANGLE:
            continue
        edits, keys = found.pop(channel), keys_by_owner(found.get(new, ()))
        for edit in edits:
            for key, change in zip(edit.keys, edit.rows[:, None], strict=True):
                frame = None if key.kind == "stop" else layout.frame(edit.owner, key.time)
                if frame is not None and layout[edit.owner].kind != "outside":
                    strip, at = plan.strip(edit.owner), [round(frame - layout[edit.owner].start)]
                    under = under_layer(bones, strip, channel, old.order)[at]
                    pose = as_turns(combined(channel.name, under, change), channel.name, old.order)
                    row = keyed_for(bones, strip, new, at, pose)[0]
                else:
                    turn = as_turns(change, channel.name, old.order)
                    row = (as_angles(turn, basis.order) if new.name == ANGLES else turn)[0]
                keys.insert(0, (edit.owner, key.converted(row.tolist())))
        found[new] = gathered(keys, new, basis)
    return found
