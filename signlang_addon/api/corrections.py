"""The verbs that correct what is signed, on top of those that change the sentence."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ..blender.nla import own_actions
from ..blender.nla.actions import scene_fps
from ..blender.nla.playing import as_played
from ..blender.nla.reading import Reading
from ..blender.nla.revising import Verb
from ..blender.rig import posing
from ..editing import correcting, saving
from ..editing.arranging import length_of, setting
from ..editing.document import Document
from ..editing.edits import at_rest
from ..editing.layout import uid_of
from ..language.sentence import MAX_SECONDS, Point, Sign, check_range
from ..lexicon.entries import Lexicon
from ..library import changes, sign_files
from ..library.folder import check_writable
from ..library.opening import opened
from ..motion import quat
from ..motion.arm import with_wrist_at
from ..motion.hand import hand_roles
from ..motion.roles import Side, arm_roles
from ..motion.vector import Array
from ..signing.timeline import Timeline
from ..signing.track import MAIN
from ..support.errors import SignLangError
from ..support.files import FilePath
from .programmes import ProgrammeEditor
from .revisions import Reviser

Offset = tuple[float, float, float]  # metres in the world


class Workbench(ProgrammeEditor, Reviser):
    """All verbs on one armature's sentences."""

    def _correct(
        self, first: float, last: float, verb: Callable[..., Document], *arguments: Any
    ) -> Timeline | None:
        """Correct what plays between two frames, with one of the verbs of `correcting`."""
        if self.previewed[0]:
            raise SignLangError("End the preview first.")
        self.choose(first)
        lines = self.stored.document.lines
        uids = [line.uid for line in lines if line.start <= last and first <= line.end]
        with self._in_view():
            return self._revise(lambda now: verb(now.playing(uids), now.bones, first, *arguments))

    def _pose(self, bones: Sequence[str] | None) -> correcting.Pose:
        pose = posing.bone_values(self.armature, bones)
        if not pose:
            raise SignLangError("Select the bones first.")
        return pose

    def add_control_point(self, bones: list[str] | None = None) -> Timeline | None:
        """Key the present pose of these bones, or of the selected ones, at the present frame."""
        pose, frame = self._pose(bones), self.scene.frame_current_final
        return self._correct(frame, frame, correcting.with_control_point, pose)

    def wrist(self, side: Side) -> Array:
        rig = self.rig
        return rig.body.positions(posing.present_pose(rig), [f"{side}Hand"])[0, 0]

    def pose_hand(self, side: Side, offset: Offset) -> list[str]:
        """Move a hand in the world by IK, without keys. Return the bones that this turns."""
        rig = self.rig
        for bone, name, value in rig.switches:
            switched = abs(posing.switch_of(rig, bone, name) - value) > 0.5
            if switched and bone.endswith(side[0].upper()):
                raise SignLangError(
                    f"{name} of {bone} is switched over here. Move the rig's own control."
                )
        joints, wrist = rig.body.joints(arm_roles(side)), self.wrist(side)[None] + offset
        posing.set_pose(rig, with_wrist_at(rig.body, posing.present_pose(rig), side, wrist), joints)
        return [rig.skeleton.names[joint] for joint in joints]

    def move_hand(self, side: Side, offset: Offset) -> Timeline | None:
        """Move a hand at the present frame, keeping the way it faces, as a control point."""
        self.choose(self.scene.frame_current_final)
        restore = self.pose_keeper()
        try:
            return self.add_control_point(self.pose_hand(side, offset))
        except SignLangError:
            restore()
            raise

    def hold_pose(
        self,
        first: int,
        last: int,
        bones: list[str] | None = None,
        hand: Side | None = None,
        ease: float = 0.15,
    ) -> Timeline | None:
        """Keep bones as they are posed now from one frame to another, whatever is signed beneath.

        They are the named ones, a `hand`'s fingers, or else the selected ones. `ease` is in seconds.
        """
        check_range("The ease", ease, 0, MAX_SECONDS)
        check_range("The last frame", last, first, float("inf"))
        rig = self.rig
        if hand:
            bones = [rig.skeleton.names[joint] for joint in rig.body.joints(hand_roles(hand))]
        pose, frames = self._pose(bones), ease * scene_fps(rig.scene)
        turns = {bone: own[1] for bone, own in pose.items() if bone in rig.skeleton.names}
        timeline = self._correct(first, last + frames, correcting.holding, last, frames, turns)
        rig.scene.frame_set(rig.scene.frame_current)
        return timeline

    def run_on(self, last: int, bones: Sequence[str] = ()) -> Timeline | None:
        """Let the corrections at the present frame, or those of some bones, go on to a later frame."""
        frame = self.scene.frame_current
        check_range("The last frame", last, frame + 1, float("inf"))
        return self._correct(frame, frame, correcting.running_on, last, bones)

    def move_point(self, index: int, offset: Offset, target: int = 0) -> Timeline | None:
        """Let one point land elsewhere. The place that it points at stays where it is."""
        with self._in_view():
            timeline = self._revise(self._aiming(index, offset, target))
        self.scene.frame_set(self.scene.frame_current)
        return timeline

    def pose_point(self, index: int, offset: Offset, target: int = 0) -> Array:
        """Show the last pose that `move_point` would give, without keys. Return where it lands."""
        verb, reading = self._aiming(index, offset, target), self._read()
        plan, at = reading.plan(verb(reading), {self.line.uid}), self._now(reading, index)
        segments = plan.timeline(self.line.uid).segments
        point = next(s for s in segments if s.kind == "point" and s.item == at)
        posing.show_pose(reading.rig, point.clip[-1:])
        return point.targets[min(target, len(point.targets) - 1)][1]

    def _aiming(self, index: int, offset: Offset, target: int) -> Verb:
        owner, name, item = f"{self.uid(index)}/{MAIN}", f"aim {target}", self.items[index]
        if not isinstance(item, Point) or not 0 <= target < max(len(item.targets), 1):
            raise SignLangError("Choose a point in the sentence.")

        def verb(reading: Reading) -> Document:
            body, edits = reading.bones.body, reading.document.edits
            shift = quat.rotate(quat.inverse(body.facing), np.array(offset)) / body.size
            shift[0] *= -1 if reading.line.settings.hand == "left" else 1
            before = (e.keys[0].values for e in edits if (e.owner, e.channel.name) == (owner, name))
            aim = setting(owner, name, (shift + next(before, 0)).tolist())
            return correcting.with_settings(reading.document, [aim])

        return verb

    def retime_letter(self, index: int, letter: int, seconds: float) -> Timeline | None:
        """Give one letter of a spelled word another length. Letters count from 0."""
        check_range("The length", seconds, 0, MAX_SECONDS)
        letters = self.letters_of(index)
        if not 0 <= letter < len(letters):
            raise SignLangError(f"Item {index + 1} has no letter {letter + 1}.")
        length = length_of(self.line, letters[letter].owner, seconds * self.line.settings.fps)
        return self._revise(lambda reading: correcting.with_settings(reading.document, [length]))

    def clear_edits(self, index: int) -> Timeline | None:
        """Take away all edits of an item, with those of the transition that leads to it."""
        line = self.line
        uids = {self.uid(index), *[line.uid] * (index == len(line.uids) - 1)}

        def verb(reading: Reading) -> Document:
            everyone = [e.owner for e in reading.document.edits] + [e.owner for e in line.extents]
            reading.cleared = {owner for owner in everyone if uid_of(owner) in uids}
            return correcting.cleared(reading.document, reading.bones, reading.cleared)

        return self._revise(verb, thorough=True)

    def save_corrections(self, index: int) -> Timeline | None:
        """Move the edits of a sign's bones to the lexicon, for every later use."""
        owner, sign = f"{self.uid(index)}/{MAIN}", self.items[index]
        if not isinstance(sign, Sign):
            raise SignLangError("Choose a sign in the sentence.")
        lexicon = self.lexicon
        check_writable(lexicon.folder)
        if sign.gloss in self.line.actions:
            raise SignLangError(f"{sign.gloss} is an Action. Save it as a sign first.")
        self.refresh()

        def verb(reading: Reading) -> Document:
            plan, bones = reading.plan(reading.document, {reading.line.uid}), reading.bones
            document = plan.document
            line = document.by_uid[reading.line.uid]
            segments = as_played(reading, plan, line, effects=False).segments
            segment = segments[line.extents.index(document.layout[owner])]
            left_handed = lexicon.take(sign.gloss, bones.body).left_handed
            corrections = saving.as_corrections(segment, left_handed)
            if not corrections:
                raise SignLangError(f"{sign.gloss} has no corrections to save.")
            file = sign_files.corrections_of(lexicon[sign.gloss])
            sign_files.add_corrections(
                file, corrections, saving.digest_of(document.edits, owner, bones)
            )
            saved = tuple(edit for edit in document.edits if saving.can_be_saved(edit, bones))
            left = [edit for edit in document.edits if not saving.can_be_saved(edit, bones)]
            own = (edit for edit in left if edit.owner == owner)
            moving = (e.channel for e in own if not all(at_rest(k.values, e.basis) for k in e.keys))
            if names := ", ".join(dict.fromkeys(c.bone or c.name for c in moving)):
                reading.warnings.append(
                    f"A lexicon holds only the body's motion. The edits of {names} stay with this use."
                )
            rest = correcting.cleared(replace(document, edits=saved), bones, {owner})
            return rest.with_edits(left)

        return self._revise(verb, thorough=True)

    def save_action(
        self, action: Any, gloss: str, lexicon: Lexicon | FilePath | None = None
    ) -> str:
        """Add an Action that was keyed on this armature to a lexicon, and return the new sign's gloss."""
        lexicon, reading = self.lexicon if lexicon is None else opened(lexicon), self._read()
        take = own_actions.take_of(action, reading.rig, reading.bones)
        return changes.add_take(
            lexicon.folder, gloss, take, (0, take.clip.duration), lexicon.reader.encoding
        )
