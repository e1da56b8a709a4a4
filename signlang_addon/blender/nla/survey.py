"""An armature's strips as they are now, sorted by sentence, and the keys that were changed in them."""

from collections.abc import Iterable, Iterator

import bpy

from ...editing.arranging import Lying
from ...editing.bones import Bones
from ...editing.document import Document, Line
from ...editing.edits import Edit
from ...editing.layout import Extent
from ...support.errors import SignLangError
from ..rig.armature import Rig
from ..rig.face import Face
from . import face_strips, generated, watch
from .actions import Channels, bone_path
from .generated import OWNER, RECORD, Change
from .layer import is_layer
from .strips import Strip, read_strips, strip_edits


class Survey:
    """An armature's strips, sorted by sentence.

    Unless it is `thorough`, it reads the keys only of those Actions that Blender has reported as
    changed.
    """

    def __init__(self, rig: Rig, bones: Bones, face: Face, built: Document, thorough: bool) -> None:
        self._rig, self._bones, self._thorough = rig, bones, thorough
        self.strips: dict[int, list[Strip]] = {}  # by the id of their sentence, as are the next two
        self.tracks: dict[int, bpy.types.NlaTrack] = {}
        self.faces = face_strips.read(face)
        self.actions: dict[str, bpy.types.Action] = {}  # by owner
        self.pushed_down: list[Strip] = []  # those of the layer
        self.changed: set[bpy.types.Action] = set()  # whose keys differ from their record
        self.seen: set[int] = set()  # the session ids of the Actions that were looked into
        self.shaped: set[int] = set()  # those with eased keys or modifiers, which are always read
        owners = {e.owner: (line.uid, e) for line in built.lines for e in line.extents}
        foreign, old_layer = [], rig.object.signlang.layer
        for found in read_strips(rig.object):
            if found.owner in owners:
                self.strips.setdefault(owners[found.owner][0], []).append(found)
                self.actions[found.owner] = found.action
            elif any(inner.action and OWNER in inner.action for inner in found.strip.strips):
                raise SignLangError(
                    f"The meta strip '{found.strip.name}' hides signs. Use Strip > Remove Meta."
                )
            elif found.action and (is_layer(found.action) or found.action == old_layer):
                self.pushed_down.append(found)
            elif not (found.action and face_strips.is_face(found.strip, found.action)):
                foreign.append(found._replace(owner=None))
        for uid, own in self.strips.items():
            # The sentence's track is where its transitions are; a dragged sign may have jumped off it.
            home = [s.track for s in own if not owners[s.owner][1].leads] or [s.track for s in own]
            self.tracks[uid] = home[0] if home[0] is home[-1] else max(home, key=home.count)
            own += [found for found in foreign if found.track is self.tracks[uid]]

    def lying(self, line: Line) -> list[tuple[Strip, Lying]]:
        """A sentence's strips as they lie now.

        Actions that the animator has put on its track are among them, but Blender's own transition
        strips are not.
        """
        pairs = []
        for found in self.strips.get(line.uid, ()):
            if found.owner:
                pairs.append((found, Lying(found.owner, *found[4:])))
            elif found.action:
                first, last = (frame - found.action.frame_range[0] for frame in found[6:])
                pairs.append((found, Lying(found.action.name, *found[4:6], first, last, True)))
            elif found.strip.type != "TRANSITION":
                raise SignLangError(
                    f"The strip '{found.strip.name}' has no Action. Move it off the sentence's track."
                )
        return pairs

    @property
    def has_room(self) -> bool:
        """Whether transitions are still as `make_room` has cut them."""
        every = (found for own in self.strips.values() for found in own if found.owner)
        return any(found.end - found.start == 1 != found.action_end for found in every)

    def hand_over(self, line: Line, found: Strip, owner: str) -> None:
        """Give a duplicated strip to a new owner, and mark it as needing an Action of its own."""
        own = self.strips[line.uid]
        own[own.index(found)] = found._replace(owner=owner)
        self.changed.add(found.action)

    def differs(
        self, action: bpy.types.Action, frames: int, every: bool = False, start: int = 0
    ) -> list[Change]:
        """Compare an Action with its record, note the outcome, and return the channels that differ."""
        self.seen.add(action.session_uid)
        recorded = RECORD in action
        found = generated.changes(action, frames, self._paths, every, start) if recorded else []
        if found or not recorded:
            self.changed.add(action)
        if any(one.shaped for one in found):
            self.shaped.add(action.session_uid)
        return found

    def unchanged(self) -> set[int]:
        """The session ids of the Actions that were looked into, and are as they were written."""
        return self.seen - {action.session_uid for action in self.changed}

    def _paths(self) -> Iterable[tuple[str, int]]:
        every = tuple(self._bones.joints.values())
        for bone, name, count in Channels(self._rig, every, every).paths:
            yield from ((f"{bone_path(bone)}.{name}", index) for index in range(count))

    def _suspect(self, action: bpy.types.Action) -> bool:
        return self._thorough or action.session_uid not in watch.untouched

    def strip_edits(self, found: Strip, extent: Extent, owner: str) -> Iterable[Edit]:
        backwards = found.strip.use_reverse
        if not (backwards or self._suspect(found.action)):
            return ()
        changes = self.differs(found.action, extent.frames, every=backwards)
        changes = [one._replace(now=one.now[::-1]) for one in changes] if backwards else changes
        return strip_edits(changes, extent._replace(owner=owner), self._bones)

    def face_edits(self, line: Line) -> Iterator[Edit]:
        for layer, action in face_strips.actions_of(self.faces.get(line.uid, ())):
            if line.extents and self._suspect(action):
                changes = self.differs(action, line.end - line.start)
                yield from face_strips.edits(changes, layer, line)

    def slid(self, line: Line) -> dict[str, int]:
        """For each face layer that has been dragged, the frame at which it begins now."""
        starts = ((s.layer, round(s.strip.frame_start)) for s in self.faces.get(line.uid, ()))
        return {layer: at for layer, at in starts if at != line.start + line.slid.get(layer, 0)}

    def baked_edits(self, action: bpy.types.Action, built: Document) -> Iterator[Edit]:
        first = built.frames.start
        changes = self.differs(action, len(built.frames) - 1, start=first)
        for extent in (extent for line in built.lines for extent in line.extents):
            yield from strip_edits((c.within(extent, first) for c in changes), extent, self._bones)
