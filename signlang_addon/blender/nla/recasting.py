"""Move a document to another character, with its places, its modifiers and its own Actions."""

from collections.abc import Iterator
from dataclasses import replace
from functools import cached_property

import bpy
import numpy as np

from ...editing.bones import ROTATIONS, Bones
from ...editing.document import Document
from ...editing.edits import AT_REST, SLIDE, TURN, Channel, Edit, Key, at_rest
from ...editing.recasting import on_root, recast
from ...motion import quat
from ...motion.retarget import performed
from ...support.errors import SignLangError
from ...support.progress import Steps
from ..rig.armature import Rig
from ..rig.face import Face
from ..rig.targets import has, shape_key
from . import layer, modifiers, own_actions, place_objects, watch
from .actions import action_of, curves_of
from .curves import is_muted, path_of
from .properties import Stored
from .reading import Reading, modes_of
from .revising import revising


class Recasting:
    """Moves the document of the character that was `read` to another rig."""

    def __init__(self, read: Reading, rig: Rig) -> None:
        self.read, self.rig, self.face = read, rig, Face(rig.object)
        self.old, self.new = read.bones, Bones(rig, modes_of(rig))

    def steps(self) -> Steps[list[str]]:
        """Give the other character the sentences, and return warnings. A refusal changes nothing."""
        read, stored = self.read, Stored(self.rig.object)
        if any(line.items or line.text or line.draft for line in stored.document.lines):
            raise SignLangError(
                f"'{self.rig.object.name}' has sentences of its own. Remove them first."
            )
        # Euler angles add up to another turn in other axes, and quaternions do not.
        bones = Bones(
            read.rig, {**self.old.modes, **dict.fromkeys(self.old.named.values(), "QUATERNION")}
        )
        plan = yield from read.planning(read.document, read.document.by_uid, bones)
        plain = yield from read.planning(
            replace(read.document, edits=()), read.document.by_uid, self.new
        )
        edits = list(map(self._on_root, recast(plan, plain, bones, self.new, self._counterparts)))
        document = replace(plan.document, edits=tuple(edits))
        made = dict(self._own_signs(document))

        def verb(reading: Reading) -> Document:
            reading.actions |= made
            reading.dragged = {}
            return document

        try:
            yield from revising(self.rig, read.open_lexicon, verb, thorough=True)
        finally:
            bpy.data.batch_remove([action for action in made.values() if not action.users])
        stored.active, stored.row = read.stored.active, read.stored.row
        self._take_places(stored.document)
        self._take_modifiers(stored.document)
        return list(self._warnings(stored.document))

    def _counterparts(self, channel: Channel) -> list[Channel]:
        """The new character's channels for one that has no body role.

        A shape key goes to the keys of the same name or meaning, and a bone's property to the
        matching bone.
        """
        if not channel.name.startswith("key_blocks["):
            twin = channel._replace(bone=self._twins.get(channel.bone, channel.bone))
            return [twin] if channel.name not in AT_REST and self._has(twin) else []
        keys = list(self.face.keys)
        labels = self.face.map.named(name := self._key_names.get(channel.name, ""))
        found = (
            shape_key(keys[index], own)
            for label in labels or (self.face.map.recorded(name) if name else ())
            for index, own in self.face.lookup.blocks[label]
        )
        in_layer = channel.holder not in self._face_layers
        return list(
            {
                Channel(t.holder.name if in_layer else channel.holder, "", t.data_path): 0
                for t in found
            }
        )

    @cached_property
    def _face_layers(self) -> set[str]:
        return {edit.channel.holder for edit in self.read.document.edits if edit.kind == "face"}

    @cached_property
    def _key_names(self) -> dict[str, str]:
        """The names of the old character's shape keys, by data path."""
        blocks = (block for key in self.read.face.keys for block in key.key_blocks)
        return {block.path_from_id("value"): block.name for block in blocks}

    @cached_property
    def _twins(self) -> dict[str, str]:
        """The new character's bone for each of the old one's that has a body role, and for its root."""
        twins = {
            self.old.named[role]: self.new.named[role]
            for role in self.old.named.keys() & self.new.named
        }
        return twins | dict(zip(self.old.rig.roots[:1], self.new.rig.roots, strict=False))

    def _has(self, channel: Channel) -> bool:
        holders = self.face.holders if channel.holder else [self.rig.object]
        return any(has(holder, path_of(channel)) for holder in holders)

    def _on_root(self, edit: Edit) -> Edit:
        bone = edit.channel.bone
        if (
            edit.basis.role
            or bone not in self._twins
            or bone not in self.old.rig.roots
            or edit.channel.name not in AT_REST
        ):
            return edit
        axes = []
        for rig, name in ((self.read.rig, bone), (self.rig, self._twins[bone])):
            turn = (
                rig.object.matrix_world @ rig.object.data.bones[name].matrix_local
            ).to_quaternion()
            axes.append(tuple(quat.relative(rig.body.facing, np.array(turn)).tolist()))
        return on_root(edit, axes, self._twins[bone], self.new)

    def _own_signs(self, document: Document) -> Iterator[tuple[str, bpy.types.Action]]:
        """An Action that serves as a sign was keyed for the old bones, so it is retargeted."""
        glosses = {gloss for line in document.lines for gloss in line.actions}
        for gloss in glosses & self.read.actions.keys():
            take = own_actions.take_of(self.read.actions[gloss], self.read.rig, self.old)
            seconds = np.arange(len(take.clip)) / take.clip.fps
            clip = performed(take, seconds, take.clip.fps, self.rig.body).clip
            name = f"{gloss} {self.rig.object.name}"
            yield gloss, action_of(self.rig, clip, name, np.arange(len(clip)))

    def _take_places(self, document: Document) -> None:
        things = [*map(place_objects.objects_of, (self.read.rig.object, self.rig.object))]
        bpy.data.batch_remove(
            [thing for own in things for thing in own.values() if not thing.library]
        )
        if any(things):
            settings = document.by_uid[self.read.line.uid].settings
            place_objects.show_places(self.rig, settings.places, settings.hand == "left")

    def _take_modifiers(self, document: Document) -> None:
        action = self.rig.object.signlang_layer
        curves = layer.channels(action)
        for channel, own in self.read.curves.items():
            for index, curve in own.items():
                if not (curve.modifiers or is_muted(curve)):
                    continue
                for twin, at, factor in self._curves_for(channel, index):
                    if other := curves.get(twin, {}).get(at):
                        other.mute = is_muted(curve)
                        for modifier in curve.modifiers:
                            copy = modifiers.copied(
                                modifier, other, self.new.basis(twin, (0,) * 4).rest[at]
                            )
                            modifiers.retime(copy, self.read.built.layout, document.layout)
                            if copy.type == "NOISE":
                                copy.strength *= factor
                        watch.known(self.rig.object).timelines.clear()

    def _curves_for(self, channel: Channel, index: int) -> list[tuple[Channel, int, float]]:
        """The new character's curves that best match an old one.

        Each comes as its channel, its index, and the factor from the old curve's numbers to its
        own.
        """
        if channel.name not in AT_REST:
            return [(twin, index, 1) for twin in self._counterparts(channel)]
        slide, axis = channel._replace(name=SLIDE), index - (channel.name == TURN)
        step = Edit("", slide, self.old.basis(slide), "points", (Key(0, tuple(np.eye(3)[axis])),))
        step = self._on_root(self.new.fitted(step))
        row, twin = np.abs(step.rows[0]), step.channel._replace(name=channel.name)
        if channel.name not in ROTATIONS or twin.bone not in self.new.modes:
            return [(twin, int(row.argmax()), row.max() if channel.name == SLIDE else 1)]
        twin = self.new.rotation(twin.bone)
        if axis < 0:
            return [(twin, 0, 1)] * (twin.name == TURN)
        # A part of a quaternion is half of a small angle.
        halves = (channel.name == TURN) - (twin.name == TURN)
        return [(twin, int(row.argmax()) + (twin.name == TURN), 2.0**halves)]

    def _warnings(self, document: Document) -> Iterator[str]:
        name = self.rig.object.name
        moving = (e for e in document.edits if not all(at_rest(k.values, e.basis) for k in e.keys))
        # A held handshape has been fitted to a hand that has no bones in its palm.
        moving = (e for e in moving if not (e.kind == "hold" and e.basis.role.endswith("Palm")))
        channels = dict.fromkeys(edit.channel for edit in moving if edit.kind != "setting")
        lost = (
            c.bone.strip("()") or self._key_names.get(c.name, c.name)
            for c in channels
            if not self._has(c)
        )
        if names := list(dict.fromkeys(lost)):
            yield f"The edits of {', '.join(names[:8])} are kept, but '{name}' cannot show them."
        for action in self.read.survey.actions.values():
            if action.session_uid in self.read.survey.shaped and any(
                c.modifiers for c in curves_of(action)
            ):
                action.use_fake_user = True
                yield f"The modifiers in the strip '{action.name}' stay in its old Action, which is kept."
        yield from dict.fromkeys(
            problem.message for line in document.lines for problem in line.problems
        )
