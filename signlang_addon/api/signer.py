"""The verbs on an armature that change no sentence: its maps, its places, previews and videos."""

from collections.abc import Callable, Mapping
from functools import partial
from pathlib import Path

import bpy

from ..blender.nla import baking, own_actions, place_objects, preview, sources, strips
from ..blender.nla.properties import Stored, scene_lexicon
from ..blender.render import cameras, encoding, render, stage
from ..blender.render.overview import show_signer
from ..blender.render.video import Video
from ..blender.rig import posing
from ..blender.rig.armature import Rig, store_bone_map, stored_bone_map
from ..blender.rig.face import Face
from ..editing.document import Line
from ..editing.layout import Extent
from ..formats import bone_map_json
from ..jobs.cue_states import unfinished
from ..language import notation
from ..language.expressions import all_names
from ..language.loci import PLACE_NAMES
from ..language.sentence import Item, Sign
from ..lexicon.entries import Lexicon
from ..lexicon.perform import in_out
from ..library.guard import check_outputs
from ..library.opening import open_lexicon
from ..motion.body import Body
from ..motion.bone_map import mapped_roles
from ..motion.roles import ROLES, Side
from ..motion.skeleton import Clip
from ..motion.vector import Array
from ..support.caches import Scope, remembered
from ..support.errors import SignLangError
from ..support.files import FilePath
from ..support.progress import Steps, finished


class Signer:
    """An armature with its sentences, of which one is active. Items count from 0."""

    def __init__(self, armature: bpy.types.Object) -> None:
        self.armature, self.stored = armature, Stored(armature)

    @property
    def scene(self) -> bpy.types.Scene:
        assert bpy.context.scene is not None
        return bpy.context.scene

    @property
    def rig(self) -> Rig:
        return Rig.of(self.armature)

    @property
    def line(self) -> Line:
        """The active sentence as it was last built, which may be empty."""
        return self.stored.line or self.stored.document.new_line(self.scene.frame_start)

    @property
    def items(self) -> tuple[Item, ...]:
        return self.line.sentence.items

    @property
    def text(self) -> str:
        return _written(self.line)

    @property
    def lexicon(self) -> Lexicon:
        """The one that the sentence was built from, or else the scene's."""
        return open_lexicon(
            *sources.arguments(self.line.source if self.items else scene_lexicon().source)
        )

    @property
    def previewed(self) -> tuple[str, int]:
        """The gloss that is being previewed, if any, and its index in the sentence or else -1."""
        return preview.shown(self.armature)

    def uid(self, index: int) -> int:
        if not 0 <= index < len(self.items):
            raise SignLangError(f"The sentence has no item {index + 1}.")
        return self.line.uids[index]

    def extent_of(self, index: int) -> Extent | None:
        """Where an item is signed."""
        prefix = f"{self.uid(index)}/"
        own = [extent for extent in self.line.extents if extent.owner.startswith(prefix)]
        return next((extent for extent in own if extent.leads), own[0] if own else None)

    def letters_of(self, index: int) -> list[Extent]:
        return [e for e in self.line.extents if e.kind == "letter" and e.uid == self.uid(index)]

    def letter_at(self, frame: float) -> tuple[int, int, float] | None:
        """The index of the word that is spelled at a frame, that of its letter, and the letter's seconds."""
        extent, line = self.stored.document.layout.at(frame), self.line
        if extent.kind != "letter" or extent.uid not in line.items:
            return None
        index = line.uids.index(extent.uid)
        return index, self.letters_of(index).index(extent), extent.frames / line.settings.fps

    def item_at(self, frame: float) -> tuple[int, int] | None:
        """The indices of the sentence and of the item that play at a frame, with their transitions."""
        document = self.stored.document
        extent = document.layout.at(frame)
        for number, line in enumerate(document.lines) if extent.kind != "outside" else ():
            if extent.uid == line.uid or extent.uid in line.items:
                uid = extent.uid if extent.uid in line.items else line.uids[-1]
                return number, line.uids.index(uid)
        return None

    def choose(self, frame: float) -> int:
        """Make what plays at a frame the active sentence and the chosen row, and return that row."""
        found = self.item_at(frame)
        if found is None:
            raise SignLangError("Move the playhead into a sentence first.")
        if found != (self.stored.active, self.stored.row):
            self.stored.active, self.stored.row = found
        return found[1]

    def reader(self) -> notation.WordReader:
        """A reader of the notation that knows this sentence's lexicon and places."""
        places = (*dict(self.line.settings.places), *place_objects.dragged_places(self.rig))
        return notation.WordReader(self.lexicon, (*PLACE_NAMES, *places))

    def preview(self, gloss: str, lexicon: Lexicon, index: int | None = None) -> None:
        """Play a sign's whole clip, with markers at the lexicon's in and out points or one use's."""
        rig, use = self.rig, None if index is None else self.items[index]
        strips.check_playable(rig)
        take = lexicon.take(gloss, rig.body)
        stretch = (use.clip_in, use.clip_out) if isinstance(use, Sign) else (None, None)
        preview.show(rig, lexicon[gloss].gloss, take, in_out(lexicon[gloss], take, *stretch), index)

    def end_preview(self) -> None:
        preview.end(self.scene, self.armature)

    def clip_time(self, frame: float) -> float | None:
        """Seconds of the clip that plays at a frame: of the previewed one, or else of a sign."""
        extent = self.stored.document.layout.at(frame)
        if self.previewed[0]:
            return preview.seconds_at(self.scene, self.armature, frame)
        return extent.time_at(frame) if extent.kind == "sign" else None

    def face_map(self) -> dict[str, dict[str, float]]:
        """The shape keys that make each expression on this character."""
        face = Face(self.armature)
        return {name: face.map.keys_for(name) for name in all_names()}

    def own_actions(self) -> list[str]:
        """The names of the Actions that the animator could use as signs."""
        return [action.name for action in own_actions.in_file()]

    def shape_keys(self) -> list[str]:
        return sorted(set(Face(self.armature).names))

    def look_at(self, viewport: bpy.types.SpaceView3D, hand: Side | None = None) -> None:
        show_signer(viewport, self.rig, hand)

    def pose_keeper(self, switch: bool = False) -> Callable[[], None]:
        """A function that puts the bones back as they are. Until then a control rig may `switch` to FK."""
        rig = self.rig
        shown = posing.transforms(rig)
        switches = posing.switched(rig, rig.switches if switch else ())
        return partial(_restore, self.armature.session_uid, shown, switches)

    def show_pose(self, pose_on: Callable[[Body], Clip]) -> None:
        """Pose the whole body, without keys."""
        rig = self.rig
        posing.show_pose(rig, pose_on(rig.body))

    def show_places(self, new: str = "") -> None:
        """Show the named places as objects, and perhaps add one. The next change follows them."""
        settings = self.line.settings
        place_objects.show_places(self.rig, settings.places, settings.hand == "left", new)

    def bone_map(self) -> dict[str, str]:
        """The bone of each body role that has one, as found and corrected."""
        rig = self.rig
        found = mapped_roles(rig.skeleton, rig.bones, self.armature.name)
        roles = dict(rig.bones) | {role: rig.skeleton.names[joint] for role, joint in found.items()}
        return {role: roles[role] for role in ROLES if roles.get(role)}

    def correct_bone_map(self, corrections: Mapping[str, str] | None) -> None:
        """Give roles other bones, or none with an empty name. None forgets all corrections."""
        own = {} if corrections is None else stored_bone_map(self.armature) | dict(corrections)
        store_bone_map(self.armature, own)

    def load_bone_map(self, path: Path) -> None:
        store_bone_map(self.armature, dict(bone_map_json.read(path)))

    def _frames(self) -> range:
        if not self.stored.document.frames:
            raise SignLangError("Build a sentence first.")
        return self.stored.document.frames

    def baking(self) -> Steps[bpy.types.Action]:
        return baking.bake(self.rig, self._frames())

    def bake(self) -> bpy.types.Action:
        """All sentences with their corrections as the active Action, until they are next changed."""
        return finished(self.baking())

    def set_stage(self, quality: str = "draft", size: tuple[int, int] = (1280, 720)) -> None:
        """Add a camera, lights and a plain background, and set the scene to render a video."""
        rig, frames = self.rig, self._frames()
        rig.scene.frame_end = frames[-1]
        stage.set_size(rig.scene, size)
        points = cameras.landmarks(rig.body, posing.played_poses(rig, frames))
        cameras.add_camera(rig.scene, rig.body, points)
        stage.add_lights(rig.scene, rig.body, rig.body.facing)
        stage.add_world(rig.scene)
        render.set_quality(rig.scene, quality)
        encoding.set_format(rig.scene, ".mp4")

    def rendering(
        self, path: FilePath, video: Video | None = None, frames: range | None = None
    ) -> Steps[list[str]]:
        from ..blender.render.child import film_copy, frames_to_film

        video, origin = video or Video(), self.stored.document.origin
        if video.over or not frames:
            signed = self._frames()
            first = min(origin(signed.start), signed.start)
            frames = frames_to_film(self.rig.scene, range(first, signed.stop), video)
        check_outputs([Path(path)], video.inputs)
        self.end_preview()
        steps = film_copy(self.rig, frames, Path(path), video, origin(self.rig.scene.frame_start))
        return _after(unfinished(self.stored.document.lines), steps)

    def render_video(
        self, path: FilePath, video: Video | None = None, frames: range | None = None
    ) -> list[str]:
        """Film the scene's range, or these frames, and return warnings. The scene is not changed."""
        return finished(self.rendering(path, video, frames))


def _after(warnings: list[str], steps: Steps[list[str]]) -> Steps[list[str]]:
    return warnings + (yield from steps)


def _restore(uid: int, shown: Array, switches: posing.Switches) -> None:
    for armature in (thing for thing in bpy.data.objects if thing.session_uid == uid):
        if armature.pose and len(armature.pose.bones) == len(shown):
            posing.restore_transforms(rig := Rig.of(armature), shown)
            posing.switched(rig, switches)


@remembered(16, Scope.SENTENCE)
def _written(line: Line) -> str:
    return notation.write(line.sentence)
