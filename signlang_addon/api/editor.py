"""The verbs on an armature's sentences in the open Blender file. Part of the API's layer."""

from collections.abc import Iterator, Mapping
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from ..blender.nla import baking, keying, place_objects, preview, properties, strips
from ..blender.nla.built import stored_spans
from ..blender.nla.sentences import Revision
from ..blender.nla.state import Span, State, decode, span_at
from ..blender.render import cameras, encoding, render, stage
from ..blender.render.video import Video
from ..blender.rig import posing
from ..blender.rig.armature import Rig, store_bone_map, stored_bone_map
from ..blender.rig.face import Face
from ..blender.rig.shape_keys import store_face_map
from ..formats import bone_map_json, corrections_json
from ..language import notation
from ..language.expressions import all_names
from ..language.loci import PLACE_NAMES
from ..language.sentence import Sentence, Settings, Sign
from ..language.translation import Draft
from ..lexicon.entries import Lexicon
from ..lexicon.perform import in_out
from ..library.folder import check_writable
from ..library.opening import open_lexicon
from ..motion.arm import with_wrist_at
from ..motion.bone_map import mapped_roles
from ..motion.roles import ROLES, Side, arm_roles
from ..motion.skeleton import Clip
from ..signing.edits import as_role_corrections
from ..signing.timeline import Timeline
from ..support.caches import remembered
from ..support.errors import SignLangError
from ..support.files import FilePath

if TYPE_CHECKING:
    import bpy


class Workbench:
    """Edits the active sentence of one armature. Each change rebuilds the strips that it affects.

    A change returns the new timeline, or None if the sentence is now empty. Places count from 0.
    """

    def __init__(self, armature: "bpy.types.Object") -> None:
        self.armature, self.signer = armature, properties.stored(armature)

    @property
    def state(self) -> State:
        return decode(self.signer.sentence.state) if self.signer.sentence else State()

    @property
    def text(self) -> str:
        return _written(self.state)

    @property
    def lexicon(self) -> Lexicon:
        """The one that the sentence was built from, or else the scene's."""
        stored = self.signer.sentence.lexicon if self.state.items else properties.scene_lexicon()
        return open_lexicon(*stored.arguments())

    def revision(
        self, text: str | None = None, lexicon: Lexicon | None = None, thorough: bool = False
    ) -> Revision:
        revision = Revision(Rig.of(self.armature), lexicon or self.lexicon, thorough)
        if text is not None:
            revision.retype(text)
        return revision

    def build(
        self, text: str, lexicon: Lexicon | None = None, settings: Settings | None = None
    ) -> Timeline | None:
        """Replace the sentence. Signs that are still there keep their edits."""
        revision = self.revision(lexicon=lexicon)
        if settings:
            places = tuple((dict(revision.settings.places) | dict(settings.places)).items())
            revision.settings = replace(settings, fps=revision.settings.fps, places=places)
        revision.retype(text)
        return revision.commit()

    def refresh_steps(self) -> Iterator[float]:
        """As `refresh`, yielding the share that is done. Each sentence is written when it is whole."""
        active, count = self.signer.active, len(self.signer.sentences)
        self.refreshed = None
        try:
            for index in range(count):
                self.signer.active = index
                revision = self.revision(thorough=True)
                yield from ((index + share) / count for share in revision.steps())
                timeline = revision.write()
                self.refreshed = timeline if index == active else self.refreshed
        finally:
            self.signer.active = active

    def refresh(self) -> Timeline | None:
        """Take in all changes to strips, keys and clips in every sentence, and refit the rest."""
        for _ in self.refresh_steps():
            pass
        return self.refreshed

    def follow_keys(self) -> None:
        """Confine keys that were just inserted or moved, and leave bones that are posed as they are."""
        rig = Rig.of(self.armature)
        shown, revision = posing.transforms(rig), self.revision()
        if revision.points.encode() != self.signer.control_points:
            revision.commit()
            posing.restore_transforms(rig, shown)

    def configure(self, **settings: Any) -> Timeline | None:
        revision = self.revision()
        revision.settings = replace(revision.settings, **settings)
        return revision.commit()

    def _uid(self, place: int) -> int:
        if not 0 <= place < len(self.state.uids):
            raise SignLangError(f"The sentence has no item {place + 1}.")
        return self.state.uids[place]

    def insert(self, place: int, text: str, lexicon: Lexicon | None = None) -> Timeline | None:
        """Insert signs, points or pauses, written in the notation, before the item at `place`."""
        revision = self.revision(lexicon=lexicon)
        items = list(revision.items.items())
        at = (
            list(revision.items).index(self._uid(place))
            if place < len(self.state.uids)
            else len(items)
        )
        items[at:at] = [
            (revision.new_uid(), item)
            for item in notation.parse(
                text, revision.lexicon, (), dict(revision.settings.places)
            ).items
        ]
        revision.items = dict(items)
        return revision.commit()

    def remove(self, place: int) -> Timeline | None:
        revision = self.revision()
        del revision.items[self._uid(place)]
        return revision.commit()

    def move(self, place: int, to: int) -> Timeline | None:
        revision, uid = self.revision(), self._uid(place)
        order = [other for other in revision.items if other != uid]
        order.insert(max(to, 0), uid)
        revision.items = {uid: revision.items[uid] for uid in order}
        return revision.commit()

    def change(self, place: int, **options: Any) -> Timeline | None:
        """Set an item's options, such as `speed`, `hold`, `hand`, `clip_in` or a point's `targets`."""
        revision, uid = self.revision(), self._uid(place)
        revision.items[uid] = replace(revision.items[uid], **options)
        return revision.commit()

    def move_sentence(self, start: int) -> Timeline | None:
        revision = self.revision()
        revision.start = start
        return revision.commit()

    def new_sentence(self) -> None:
        """Add an empty sentence after the last one, and make it active."""
        self.signer.active = len(self.signer.sentences)
        ends = [span.end + 1 for span in stored_spans(self.signer)]
        sentence = self.sentence_or_new()
        sentence.start = int(max([sentence.start, *ends]))

    def remove_sentence(self) -> list[str]:
        revision = Revision(Rig.of(self.armature), open_lexicon())
        revision.items = {}
        revision.commit()
        warnings = [problem.name for problem in self.signer.sentence.problems]
        self.signer.sentences.remove(self.signer.active)
        self.signer.active = max(self.signer.active - 1, 0)
        return warnings

    def span_of(self, place: int) -> Span | None:
        """Where the item at this place is signed."""
        own = self._spans_of(place)
        return next((span for span in own if span.leads), own[0] if own else None)

    def _spans_of(self, place: int) -> list[Span]:
        uid = self._uid(place)
        return [span for span in self.state.spans if span.uid == uid]

    def sign_at(self, frame: float) -> tuple[int, float] | None:
        """The place of the sign that plays at a frame, and the time in its clip."""
        span = span_at(self.state.spans, frame)
        return (
            (self.state.uids.index(span.uid), span.time_at(frame))
            if span and span.kind == "sign"
            else None
        )

    def sentence_or_new(self) -> Any:
        """What is stored of the active sentence, which may be empty."""
        if self.signer.sentence is None:
            sentence = self.signer.sentences.add()
            self.signer.last_uid += 1
            sentence.uid, sentence.start = self.signer.last_uid, properties.first_frame()
        return self.signer.sentence

    def timeline(self) -> Timeline | None:
        """The sentence as it would be built now. Nothing is written."""
        return self.revision().compute()

    def add_control_point(self, bones: list[str] | None = None) -> Timeline | None:
        """Key the present pose of these bones, or of the selected ones, at the present frame."""
        rig = Rig.of(self.armature)
        pose, shown = posing.present_pose(rig), posing.transforms(rig)
        joints = posing.selected_joints(rig) if bones is None else rig.joints_named(bones)
        if not joints:
            raise SignLangError("Select the bones to key.")
        timeline = self._keyed(rig, pose, joints)
        posing.restore_transforms(rig, shown)  # other bones may be posed and waiting for their key
        return timeline

    def _keyed(self, rig: Rig, pose: Clip, joints: list[int]) -> Timeline | None:
        frame = rig.scene.frame_current_final
        for index, stored in enumerate(self.signer.sentences):
            if span_at(decode(stored.state).spans, frame):
                self.signer.active = index
        revision = self.revision()
        keying.add_control_point(revision, pose, joints, frame)
        return revision.commit()

    def with_hand_moved(
        self, side: Side, offset: tuple[float, float, float]
    ) -> tuple[Clip, list[int]]:
        """The present pose with a hand moved in the world by IK, and the joints that this turns."""
        rig = Rig.of(self.armature)
        pose = posing.present_pose(rig)
        wrist = rig.body.places(pose, [f"{side}Hand"])[:, 0]
        return with_wrist_at(rig.body, pose, side, wrist + np.array(offset)), rig.body.joints(
            arm_roles(side)
        )

    def move_hand(self, side: Side, offset: tuple[float, float, float]) -> Timeline | None:
        """Move a hand at the present frame, keeping the way it faces, as a control point."""
        return self._keyed(Rig.of(self.armature), *self.with_hand_moved(side, offset))

    def _sign_at(self, revision: Revision, place: int) -> tuple[Sign, Span]:
        item, span = revision.items[self._uid(place)], self.span_of(place)
        if not isinstance(item, Sign) or span is None:
            raise SignLangError("Choose a sign in the sentence.")
        return item, span

    def clear_edits(self, place: int) -> Timeline | None:
        """Take away an item's control points, and go back from edited keys to the recording."""
        revision = self.revision()
        revision.forget_edits({span.owner for span in self._spans_of(place)})
        return revision.commit()

    def save_corrections(self, place: int) -> Timeline | None:
        """Move a sign's control points and edited keys to the lexicon, for every later use."""
        revision = self.revision(thorough=True)
        sign, span = self._sign_at(revision, place)
        lexicon, timeline = self.lexicon, revision.compute()
        assert timeline is not None
        check_writable(lexicon.folder)
        entry, at = lexicon[sign.gloss], revision.place_of(span.uid)
        segment = next(s for s in timeline.segments if s.item == at and s.part == span.part)
        corrections = as_role_corrections(segment.unedited, segment.performance)
        if not corrections:
            raise SignLangError(f"{sign.gloss} has no corrections to save.")
        digest = revision.edits_digest(revision.place_of(span.uid), span.part)
        corrections_json.append(
            corrections_json.path_for(entry.path, entry.gloss), corrections, digest
        )
        revision.forget_edits({span.owner}, only_role_rotations=True)
        return revision.commit()

    def preview(self, gloss: str, lexicon: Lexicon, place: int | None = None) -> None:
        """Play a sign's whole clip, with markers at the lexicon's in and out points or one use's."""
        rig = Rig.of(self.armature)
        strips.check_playable(rig)
        take, use = (
            lexicon.take(gloss, rig.body),
            None if place is None else self.state.items[place],
        )
        stretch = (use.clip_in, use.clip_out) if isinstance(use, Sign) else (None, None)
        preview.show(rig, lexicon[gloss].gloss, take, in_out(lexicon[gloss], take, *stretch), place)

    def propose(self, text: str, draft: Draft) -> None:
        """Keep a draft as typed text, to be read and edited. Nothing is built."""
        sentence = self.sentence_or_new()
        sentence.text, sentence.draft, sentence.refusal = text, draft.notation, ""
        sentence.account.clear()
        for word in draft.account:
            sentence.account.add().name = "\t".join((word.text, word.how, word.result))

    def face_map(self) -> dict[str, dict[str, float]]:
        """The shape keys that make each expression on this character."""
        face = Face(self.armature)
        return {name: face.map.keys_for(name) for name in all_names()}

    def correct_face_map(
        self, expression: str, keys: Mapping[str, float] | None
    ) -> Timeline | None:
        """Make an expression of other shape keys. None goes back to those that are found."""
        corrections = {
            name: own for name, own in Face(self.armature).corrections.items() if name != expression
        }
        store_face_map(
            self.armature, corrections | ({} if keys is None else {expression: dict(keys)})
        )
        return self.refresh()

    def reader(self) -> notation.Reader:
        """For the names of places and targets."""
        revision = self.revision()
        return notation.Reader(revision.lexicon, (*PLACE_NAMES, *dict(revision.settings.places)))

    def show_places(self, new: str = "") -> None:
        """Show the named places as objects, and perhaps add one. The next change follows them."""
        settings = self.state.settings
        place_objects.show_places(
            Rig.of(self.armature), settings.places, settings.hand == "left", new
        )

    def bone_map(self) -> dict[str, str]:
        """The bone of each body role that has one, as found and corrected."""
        rig = Rig.of(self.armature)
        roles = dict(rig.bones) | {
            r: rig.skeleton.names[j]
            for r, j in mapped_roles(rig.skeleton, rig.bones, self.armature.name).items()
        }
        return {role: roles[role] for role in ROLES if roles.get(role)}

    def correct_bone_map(self, corrections: Mapping[str, str] | None) -> None:
        """Give roles other bones, or none with an empty name. None forgets all corrections."""
        store_bone_map(
            self.armature,
            {} if corrections is None else stored_bone_map(self.armature) | dict(corrections),
        )

    def load_bone_map(self, path: Path) -> None:
        store_bone_map(self.armature, dict(bone_map_json.read(path)))

    def bake_steps(self) -> Iterator[float]:
        """As `bake`, yielding the share that is done."""
        self.baked = yield from baking.bake(Rig.of(self.armature), self._frames())

    def bake(self) -> "bpy.types.Action":
        """All sentences with their corrections as the active Action, until they are next changed."""
        for _ in self.bake_steps():
            pass
        return self.baked

    def _frames(self) -> range:
        """From the beginning of the first sentence to the end of the last."""
        spans = stored_spans(self.signer)
        if not spans:
            raise SignLangError("Build a sentence first.")
        return range(int(min(s.start for s in spans)), int(max(s.end for s in spans)) + 1)

    def set_stage(self, quality: str = "draft", size: tuple[int, int] = (1280, 720)) -> None:
        """Add a camera, lights and a plain background, and set the scene to render a video."""
        timeline, scene = self.timeline(), Rig.of(self.armature).scene
        if timeline is None:
            raise SignLangError("Build a sentence first.")
        scene.frame_end = self._frames()[-1]
        stage.set_size(scene, size)
        cameras.add_camera(scene, timeline.body, timeline.clip())
        stage.add_lights(scene, timeline.body, timeline.body.facing)
        stage.add_world(scene)
        render.set_quality(scene, quality)
        encoding.set_format(scene, ".mp4")

    def render_steps(
        self, path: FilePath, video: Video | None = None, frames: range | None = None
    ) -> Iterator[float]:
        """As `render_video`, yielding the share that is done."""
        from ..blender.render.child import film_copy

        rig, frames = Rig.of(self.armature), frames or self._frames()
        preview.end(rig.scene, self.armature)
        self.warnings = yield from film_copy(rig, frames, Path(path), video or Video())

    def render_video(
        self, path: FilePath, video: Video | None = None, frames: range | None = None
    ) -> list[str]:
        """Film all sentences, or these frames, and return warnings. The scene is not changed."""
        for _ in self.render_steps(path, video, frames):
            pass
        return self.warnings


@remembered(16)
def _written(state: State) -> str:
    return notation.write(Sentence(state.items))
