"""Change a sentence of an armature: take in the animator's edits, compute, and only then write."""

from collections.abc import Iterator
from dataclasses import replace
from hashlib import blake2b
from itertools import count

import bpy

from ...language import notation
from ...language.retyping import matched, merged
from ...language.sentence import Pause, Sentence, Sign
from ...lexicon.entries import Lexicon
from ...signing.compose import composing
from ...signing.edits import Edits
from ...signing.timeline import Timeline
from ...signing.track import MAIN, SentenceEdits
from ...support.resources import lexicon_name
from ..rig.armature import Rig
from . import properties, strips
from .actions import bone_path, scene_fps
from .adoption import adopt
from .control_points import ControlPoints
from .own_actions import WithActions
from .place_objects import with_dragged_places
from .reworks import find_reworks, is_mirrored
from .sentence_writer import SentenceWriter
from .state import Span, State, decode, spans_of


class Revision:
    """One change to the active sentence. Until `commit`, nothing in the file is touched.

    Set `items`, `settings`, `start` or `points`, and commit.
    """

    def __init__(self, rig: Rig, lexicon: Lexicon, thorough: bool = False) -> None:
        armature, self.thorough = rig.object, thorough
        self.signer, self.rig = properties.stored(armature), rig
        strips.check_playable(self.rig)
        bpy.context.view_layer.update()  # so that changed Actions are noticed
        self.stored = stored = self.signer.sentence
        self.state = decode(stored.state) if stored else State()
        self._uids = count(self.signer.last_uid + 1)
        self.uid = stored.uid if stored else self.new_uid()
        self.settings = replace(self.state.settings, fps=scene_fps(self.rig.scene))
        self.settings = replace(
            self.settings, places=with_dragged_places(rig, self.settings.places)
        )

        self.all_strips = strips.read_strips(armature)
        self.adopted = adopt(self.state, self.all_strips, self.new_uid)
        self.items = dict(self.adopted.items)
        self.start = (stored.start if stored else self.rig.scene.frame_start) + self.adopted.moved
        known = {source.name: source.action for source in stored.actions} if stored else {}
        self.lexicon = WithActions(
            lexicon, self.rig, self.settings.fps, known | self.adopted.actions
        )

        self.others = [decode(other.state) for other in self.signer.sentences if other != stored]
        elsewhere = [span for other in self.others for span in other.spans]
        self.points = ControlPoints.decode(self.signer.control_points)
        if self.signer.layer:
            self.adopted.warnings += self.points.adopt(
                self.signer.layer,
                [*elsewhere, *self.state.spans],
                [*elsewhere, *self.adopted.spans],
            )
        self.points.follow_modes(rig)
        self.reworks = find_reworks(stored, self.state, self.adopted.strips, thorough)
        if thorough:
            self.adopted.warnings += self._notes_on_strips()
        self.edits: SentenceEdits = {}
        self.forgotten: list[bpy.types.Action] = []

    def new_uid(self) -> int:
        return next(self._uids)

    def place_of(self, uid: int) -> int:
        return list(self.items).index(uid)

    def forget_edits(self, owners: set[str], only_role_rotations: bool = False) -> None:
        """Drop the edits of these segments, as the animator has asked."""
        bones = [
            bone_path(self.rig.skeleton.names[joint]) for joint in self.rig.body.roles.values()
        ]
        paths = {f"{bone}.rotation_{mode}" for bone in bones for mode in ("quaternion", "euler")}
        self.points.take_out(owners, paths if only_role_rotations else None)
        self.forgotten += [
            self.reworks.pop(owner).action for owner in owners if owner in self.reworks
        ]

    def retype(self, text: str) -> None:
        """Make the sentence this text. Signs that are still there stay the same signs."""
        old = self.state.items
        same_lexicon = self.stored and self.stored.lexicon.location() == lexicon_name(
            self.lexicon.folder
        )
        typed = notation.parse(
            text, self.lexicon, old if same_lexicon else (), dict(self.settings.places)
        ).items
        if typed == old:
            return
        adopted, self.items = self.items, {}
        for item, place in zip(typed, matched(old, typed), strict=True):
            uid = self.new_uid() if place is None else self.state.uids[place]
            self.items[uid] = item if place is None else merged(old[place], item, adopted[uid])

    def _notes_on_strips(self) -> Iterator[str]:
        """Edits that stay as they are, but that the rest of the sentence cannot follow."""
        kinds = {span.owner: span.kind for span in self.state.spans}
        for found in self.adopted.strips:
            if found.strip.use_reverse:
                yield f"The strip '{found.strip.name}' is reversed, and its transitions do not follow that."
            if kinds.get(found.owner) == "point" and not strips.is_pristine(found.action):
                yield f"Transitions do not follow keys edited in '{found.strip.name}'. Use control points."

    def edits_digest(self, place: int, part: str) -> str:
        edits = self.edits[place, part]
        rework = edits.rework.clip.digest if edits.rework else ""
        return blake2b(f"{self.uid}{edits.corrections}{rework}".encode(), digest_size=8).hexdigest()

    def _forget_saved_edits(self) -> None:
        """Undo brings back edits that have been saved to the lexicon, where they would count twice."""
        uids = list(self.items)
        for place, part in list(self.edits):
            item = None if place is None else self.items[uids[place]]
            if isinstance(item, Sign) and part == MAIN:
                saved = self.lexicon.take(item.gloss, self.rig.body).saved_edits
                if saved and self.edits_digest(place, part) in saved:
                    self.forget_edits({f"{uids[place]}/{part}"}, only_role_rotations=True)
                    self.edits = self._edits()

    def _edits(self) -> SentenceEdits:
        places: dict[int, int | None] = {uid: place for place, uid in enumerate(self.items)} | {
            self.uid: None
        }
        corrections, edits = self.points.corrections(self.rig), {}
        under = replace(self.rig.body.stance, fps=self.settings.fps)
        for owner in {*corrections, *self.reworks}:
            uid, _, part = owner.partition("/")
            if uid and int(uid) in places:
                rework = (
                    self.reworks[owner].read(self.rig, under) if owner in self.reworks else None
                )
                edits[places[int(uid)], part] = Edits(tuple(corrections.get(owner, ())), rework)
        return edits

    def steps(self) -> Iterator[float]:
        """Compute the timeline, and yield the share that is done."""
        flipped = {
            uid
            for uid, item in self.items.items()
            if uid in self.state.by_uid
            and is_mirrored(item, self.settings)
            != is_mirrored(self.state.by_uid[uid], self.state.settings)
        }
        points = self.points
        if flipped:
            self.points = ControlPoints.decode(points.encode())
            self.points.mirror(
                self.rig, {o for o in points.owners() if int(o.partition("/")[0]) in flipped}
            )
        self.edits = self._edits()
        self._forget_saved_edits()
        self.final_points, self.points = self.points, points
        self.timeline: Timeline | None = None
        if not all(isinstance(item, Pause) for item in self.items.values()):
            sentence = Sentence(tuple(self.items.values()))
            self.timeline = yield from composing(
                sentence, self.lexicon, self.rig.body, self.settings, self.edits
            )

    def compute(self) -> Timeline | None:
        for _ in self.steps():
            pass
        return self.timeline

    def spans(self) -> tuple[Span, ...]:
        earlier = [
            other.spans[-1].end + 1 for other in self.others[: self.signer.active] if other.spans
        ]
        self.start = int(max([self.start, *earlier]))
        return (
            spans_of(self.timeline, tuple(self.items), self.uid, self.start)
            if self.timeline
            else ()
        )

    def commit(self) -> Timeline | None:
        self.compute()
        return self.write()

    def write(self) -> Timeline | None:
        """Put what was computed into the file. An empty sentence has no timeline."""
        return SentenceWriter(self).write()
