"""Play many timelines on one character, one after another, and record each."""

from dataclasses import replace

import bmesh
import bpy

from ...motion.recording import Recording
from ...signing.timeline import Timeline
from ..nla import face_strips
from ..nla.actions import play_clip
from ..rig.armature import Rig
from ..rig.face import Face
from .exporting import meshes_of, record
from .reckoning import Reckoner


class Rehearsal:
    """Records timelines on a character.

    It deletes the meshes' vertices, so it is only for a scene that is thrown away afterwards.
    """

    def __init__(self, rig: Rig) -> None:
        self.rig = rig
        # Shape keys and their drivers need a mesh, but one vertex is evaluated far more quickly.
        for thing in meshes_of(rig.object):
            assert isinstance(thing.data, bpy.types.Mesh)
            mesh = bmesh.new()
            mesh.from_mesh(thing.data)
            bmesh.ops.delete(mesh, geom=mesh.verts[1:])
            mesh.to_mesh(thing.data)
            mesh.free()
        self.face = Face(rig.object)
        self.reckoner = Reckoner.of(rig, self.face)

    def record(self, timeline: Timeline) -> tuple[Recording, list[str]]:
        """What the character does, with its constraints and drivers, and any warnings."""
        return self.reckoner.record(timeline) if self.reckoner else self.played(timeline)

    def with_other_face(self, recording: Recording, timeline: Timeline) -> Recording:
        """The recording of a timeline that differs from this recording's only in its face."""
        if self.reckoner:
            return replace(recording, face=self.reckoner.shape_keys(timeline)[0])
        return self.played(timeline)[0]  # The face may move bones, such as the jaw.

    def played(self, timeline: Timeline) -> tuple[Recording, list[str]]:
        start = self.rig.scene.frame_start
        action = play_clip(self.rig, timeline.clip(), "Rehearsal")
        warnings = face_strips.play(self.face, timeline.face, start)
        recording = record(self.rig, range(start, start + timeline.frames))
        bpy.data.actions.remove(action)
        return recording, warnings
