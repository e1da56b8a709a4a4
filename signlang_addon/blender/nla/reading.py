"""Read an armature's document, with all that the animator has done in Blender since it was stored."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from itertools import count

import bpy

from ...editing.arranging import Lying, arranged
from ...editing.bones import Bones
from ...editing.correcting import with_settings
from ...editing.document import Document, Line
from ...editing.edits import Edit, Key, by_channel
from ...editing.keys import adopted
from ...editing.layout import Extent, Layout, layout_of
from ...editing.plan import Plan, planning
from ...lexicon.entries import Lexicon
from ...support.errors import SignLangError
from ...support.progress import Steps, finished
from ..rig.armature import Rig
from ..rig.face import Face
from . import face_strips, format_1, generated, layer, own_actions, resting, sources, strips, watch
from .actions import Channels, bone_path, scene_fps
from .generated import RECORD
from .place_objects import dragged_places
from .properties import Stored, scene_lexicon
from .strips import Strip
from .upgrading import inherited

Opener = Callable[[str, float | None, str | None], Lexicon]
_POSED = 20  # new edits, of which a bake makes more and a slip of the blend mode none


class Reading:
    """An armature as it is now. `built` is its stored document, and `document` has the changes since.

    Only a `thorough` reading looks into the Actions that Blender has not reported as changed.
    """

    def __init__(self, rig: Rig, open_lexicon: Opener, thorough: bool = False) -> None:
        self.rig, self.stored = rig, Stored(rig.object)
        self._open, self._thorough = open_lexicon, thorough
        strips.check_playable(rig)
        self.built = self.document = self.stored.document
        bpy.context.view_layer.update()  # Blender now reports the Actions that have changed.
        self.bones = Bones(rig, {bone.name: bone.rotation_mode for bone in rig.object.pose.bones})
        self.face, self._dragged = Face(rig.object), dragged_places(rig)
        self.face_strips = face_strips.read(self.face)
        self.strips: dict[int, list[Strip]] = {}  # by the id of their sentence, as are the tracks
        self.tracks: dict[int, bpy.types.NlaTrack] = {}
        self.actions_by_owner: dict[str, bpy.types.Action] = {}
        self.changed: set[bpy.types.Action] = set()  # Actions whose keys differ from their record
        self.seen: set[int] = set()  # the session ids of the Actions that were looked into
        self.shaped: set[int] = set()  # those with eased keys or modifiers, which are always read
        self.again: set[int] = set()  # the ids of sentences whose strips are not as written
        self.cleared: set[str] = set()  # the owners whose edits the verb takes away
        self.warnings: list[str] = []
        self.layer = self.stored.layer
        self.actions = format_1.own_actions(rig.object) | own_actions.held_by(self.layer)
        self.lexicons: dict[int, own_actions.WithActions] = {}
        self.curves = layer.channels(self.layer) if self.layer else {}
        self.keys = {channel: layer.keys_in(curves) for channel, curves in self.curves.items()}
        self._find_strips()
        if any(line.format_1 for line in self.built.lines):
            self._inherit()
        self._uids = count(self.document.last_uid + 1)
        lying = tuple((line.uid, tuple(self._read_line(line))) for line in self.document.lines)
        self._read_active_action(layout_of(lying))

    @property
    def line(self) -> Line:
        """The sentence that is being edited, or else a new one."""
        lines = self.document.lines
        line = (
            lines[min(self.stored.active, len(lines) - 1)]
            if lines
            else self.document.new_line(self.rig.scene.frame_start)
        )
        return line if line.items else replace(line, source=scene_lexicon().source)

    def lexicon(self, line: Line, given: Lexicon | None = None) -> own_actions.WithActions:
        if given is not None or line.uid not in self.lexicons:
            known = {gloss: self.actions[gloss] for gloss in line.actions if gloss in self.actions}
            opened = given if given is not None else self._open(*sources.arguments(line.source))
            self.lexicons[line.uid] = own_actions.WithActions(opened, self.rig, self.bones, known)
        return self.lexicons[line.uid]

    def places(self, line: Line) -> dict[str, tuple[float, float, float]]:
        return dict(line.settings.places) | self._dragged

    def planning(self, document: Document, again: Collection[int] = ()) -> Steps[Plan]:
        """Plan a document for this armature, at the scene's rate and with its dragged places."""
        fps = scene_fps(self.rig.scene)
        for line in document.lines:
            moved = tuple(self.places(line).items())
            if (line.settings.fps, line.settings.places) != (fps, moved) and (
                line.uid in again or self._opens(line)
            ):
                document = document.with_line(
                    replace(line, settings=replace(line.settings, fps=fps, places=moved))
                )
        return planning(document, self.built, self.bones, self.lexicon, {*again, *self.again})

    def _opens(self, line: Line) -> bool:
        """A sentence whose lexicon is missing stays as it is, and does not hold up the others."""
        try:
            return not line.items or self.lexicon(line) is not None
        except SignLangError:
            return False

    def plan(self, document: Document, again: Collection[int] = ()) -> Plan:
        return finished(self.planning(document, again))

    def playing(self, uids: Collection[int]) -> Plan:
        """The plan of these sentences as they are, which the last change has mostly made already."""
        plan, bones = watch.known(self.rig.object).plan or (None, None)
        known = plan and plan.document is self.document and bones == self.bones and not self.again
        return plan if known and plan.staged.keys() >= set(uids) else self.plan(self.document, uids)

    def _find_strips(self) -> None:
        lines = {
            extent.owner: (line.uid, extent) for line in self.built.lines for extent in line.extents
        }
        self.pushed_down, foreign = list[Strip](), []
        for found in strips.read_strips(self.rig.object):
            if found.owner in lines:
                self.strips.setdefault(lines[found.owner][0], []).append(found)
                self.actions_by_owner[found.owner] = found.action
            elif found.action is None and any(
                inner.action and generated.OWNER in inner.action for inner in found.strip.strips
            ):
                raise SignLangError(
                    f"The meta strip '{found.strip.name}' hides signs. Use Strip > Remove Meta."
                )
            elif found.action and (found.action == self.layer or layer.is_layer(found.action)):
                self.pushed_down.append(found)
            elif not (found.action and face_strips.is_face(found.strip, found.action)):
                foreign.append(found._replace(owner=None))
        for uid, own in self.strips.items():
            # The sentence's track is where its transitions are; a dragged sign may have jumped off it.
            home = [s.track for s in own if not lines[s.owner][1].leads] or [s.track for s in own]
            self.tracks[uid] = home[0] if home[0] is home[-1] else max(home, key=home.count)
            own += [found for found in foreign if found.track is self.tracks[uid]]

    def _inherit(self) -> None:
        edits = tuple(
            replace(e, basis=self.bones.basis(e.channel))
            if not e.basis.role and e.kind == "points" and self.bones.poses(e.channel)
            else e
            for e in self.document.edits
        )
        self.document = self._with_layer(replace(self.document, edits=edits), self.document.layout)
        self.built, character = replace(self.document, modes=""), (self.rig, self.bones, self.face)
        for line in (line for line in self.built.lines if line.format_1):
            # If its lexicon is missing, only its own changes must report that.
            with suppress(SignLangError):
                self.document = inherited(
                    self.document,
                    line,
                    self.strips.get(line.uid, []),
                    character,
                    lambda document, uid=line.uid: finished(
                        planning(document, document, self.bones, self.lexicon, {uid})
                    ),
                )
                self.again.add(line.uid)

    def differs(
        self, action: bpy.types.Action, frames: int, every: bool = False
    ) -> list[generated.Change]:
        self.seen.add(action.session_uid)
        found = generated.changes(action, frames, self._paths, every) if RECORD in action else []
        self.changed |= {action} if found or RECORD not in action else set()
        self.shaped |= {action.session_uid} if any(one.shaped for one in found) else set()
        return found

    def _paths(self) -> Iterable[tuple[str, int]]:
        every = tuple(self.bones.joints.values())
        return (
            (f"{bone_path(bone)}.{name}", i)
            for bone, name, n in Channels(self.rig, every, every).paths
            for i in range(n)
        )

    def _suspect(self, action: bpy.types.Action) -> bool:
        return self._thorough or action.session_uid not in watch.untouched

    def _read_line(self, line: Line) -> Iterable[Extent]:
        """Take in what was done to a sentence's strips, and return its extents as they lie."""
        own, written = (
            self.strips.get(line.uid, []),
            {extent.owner: extent for extent in line.extents},
        )
        for found in own:
            if found.action is None and found.strip.type != "TRANSITION":
                raise SignLangError(
                    f"The strip '{found.strip.name}' has no Action. Move it off the sentence's track."
                )
        own = [found for found in own if found.action]
        lying = [
            Lying(found.owner, *found[4:]) if found.owner else self._foreign(found) for found in own
        ]
        extents, owners, new, lengths = (
            line.extents,
            [one.owner for one in lying],
            line,
            list[Edit](),
        )
        if len(lying) != len(written) or not all(
            not one.foreign and one.lies_at(written[one.owner]) for one in lying
        ):
            self.again.add(line.uid)
            if any(one.foreign or written[one.owner].leads for one in lying):
                new, extents, owners, lengths = arranged(line, lying, self._uids)
        edits, stored = list[Edit](), self.document.edits
        for found, owner in zip(own, owners, strict=True):
            if found.owner and owner != found.owner:  # A duplicate takes its edits along.
                self.changed.add(found.action)
                edits += [
                    replace(edit, owner=owner) for edit in stored if edit.owner == found.owner
                ]
                self.strips[line.uid][self.strips[line.uid].index(found)] = found._replace(
                    owner=owner
                )
            backwards = found.owner and found.strip.use_reverse
            if found.owner and (backwards or self._suspect(found.action)):
                changes = self.differs(found.action, written[found.owner].frames, bool(backwards))
                changes = (
                    [one._replace(now=one.now[::-1]) for one in changes] if backwards else changes
                )
                edits += strips.strip_edits(changes, written[found.owner], owner, self.bones)
        faces = self.face_strips.get(line.uid, []) if line.extents else []
        for name, action in face_strips.actions_of(faces):
            if self._suspect(action):
                edits += face_strips.edits(self.differs(action, line.end - line.start), name, line)
        slid = {
            f.layer: round(f.strip.frame_start) - line.start
            for f in faces
            if f.strip.frame_start - line.start != line.slid.get(f.layer, 0)
        }
        if slid:  # A face strip that was dragged together with the signs has not slid against them.
            new = replace(
                new,
                slid={
                    **line.slid,
                    **{name: by - (new.start - line.start) for name, by in slid.items()},
                },
            )
        edits = [edit for edit in edits if edit.keys or edit not in stored]
        if edits or lengths or new is not line:
            self.again.add(line.uid)
            self.document = with_settings(
                replace(self.document, edits=(*stored, *edits)).with_line(new), lengths
            )
        return extents

    def _foreign(self, found: Strip) -> Lying:
        """An Action that the animator put on the sentence's track becomes a sign."""
        begins = found.action.frame_range[0]
        self.actions[found.action.name] = found.action
        return Lying(
            found.action.name,
            found.start,
            found.end,
            found.action_start - begins,
            found.action_end - begins,
            True,
        )

    def _read_active_action(self, present: Layout) -> None:
        """Take in the layer's keys, and those that were changed in a bake."""
        animation, document = (
            self.rig.object.animation_data,
            self._with_layer(self.document, present),
        )
        active = animation.action if animation else None
        if (
            layer.is_layer(active)
            and animation.action_blend_type == "REPLACE"
            and len(document.edits) > len(self.document.edits) + _POSED
        ):
            self.layer, self.curves, self.keys = None, {}, {}  # It holds whole poses now.
            return
        if active and layer.BAKED in active and RECORD in active:
            frames = self.built.frames
            changes = generated.changes(active, len(frames) - 1, self._paths, start=frames.start)
            for extent in (extent for line in self.built.lines for extent in line.extents):
                own = slice(extent.start - frames.start, extent.end - frames.start + 1)
                parts = (
                    generated.Change(c.path, c.before[own], c.now[own], False) for c in changes
                )
                document = replace(
                    document,
                    edits=(
                        *document.edits,
                        *strips.strip_edits(parts, extent, extent.owner, self.bones),
                    ),
                )
        self.document = document

    def _with_layer(self, document: Document, present: Layout) -> Document:
        if self.layer is None:  # It was deleted, and is made again from the document.
            return document
        found, known = by_channel(document.edits), watch.known(self.rig.object)
        layouts, before = (self.built.layout, present), dict(found)
        for channel in {**found, **{channel: None for channel, keys in self.keys.items() if keys}}:
            keys, edits = self.keys.get(channel, ()), found.get(channel, [])
            if edits:
                basis = edits[0].basis
            else:
                holder = layer.holder_of(self.layer, self.rig.object, channel)
                standing = known.standing.get(holder.name, {}) if holder else {}
                basis = self.bones.basis(
                    channel, resting.rest_of(holder, channel, len(keys[0].values), standing)
                )
            found[channel] = adopted(
                edits, _widened(keys, len(basis.rest)), channel, basis, layouts
            )
        if found == before:
            return document
        others = (edit for edit in document.edits if edit.kind != "points")
        return replace(document, edits=(*others, *(edit for own in found.values() for edit in own)))


def _widened(keys: tuple[Key, ...], width: int) -> tuple[Key, ...]:
    """With a place for each of the channel's curves, also those that it has lost or never had."""
    if not keys or len(keys[0].values) == width:
        return keys
    return tuple(
        key._replace(
            values=(*key.values, *[None] * width)[:width],
            styles=(*key.styles, *key.styles[-1:] * width)[:width],
        )
        for key in keys
    )
