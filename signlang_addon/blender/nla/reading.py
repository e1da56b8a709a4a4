"""Read an armature's document, with all that the animator has done in Blender since it was stored."""

from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from dataclasses import replace
from functools import partial
from itertools import count
from math import dist, inf

import bpy

from ...editing.arranging import Arranged, arranged
from ...editing.bones import Bones
from ...editing.correcting import with_keys, with_settings
from ...editing.document import Document, Line
from ...editing.edits import Basis, Channel, by_channel
from ...editing.layout import Extent, Layout, layout_of
from ...editing.plan import Plan, planning
from ...lexicon.entries import Lexicon
from ...support.errors import SignLangError
from ...support.progress import Steps, finished
from ..rig.armature import Rig
from ..rig.face import Face
from . import format_1, layer, own_actions, resting, sources, strips, watch
from .actions import scene_fps
from .generated import RECORD
from .place_objects import dragged_places
from .properties import Stored, scene_lexicon
from .survey import Survey
from .upgrading import inherited

Opener = Callable[[str, float | None, str | None], Lexicon]
# A layer that is set to Replace and has gained more edits than this was overwritten by Bake Action.
# An animator who only changes the blend mode by mistake adds none.
_POSED = 20


def modes_of(rig: Rig) -> dict[str, str]:
    return {bone.name: bone.rotation_mode for bone in rig.object.pose.bones}


class Reading:
    """An armature as it is now. `built` is its stored document, and `document` has the changes since."""

    def __init__(self, rig: Rig, open_lexicon: Opener, thorough: bool = False) -> None:
        self.rig, self.stored = rig, Stored(rig.object)
        self.open_lexicon = open_lexicon
        strips.check_playable(rig)
        self.built = self.document = self.stored.document
        bpy.context.view_layer.update()  # Blender now reports the Actions that have changed.
        self.bones = Bones(rig, modes_of(rig))
        self.face, self.dragged = Face(rig.object), dragged_places(rig)
        self.survey = Survey(rig, self.bones, self.face, self.built, thorough)
        self.again: set[int] = set()  # the ids of sentences whose strips are not as written
        self.cleared: set[str] = set()  # the owners whose edits the verb takes away
        self.warnings: list[str] = []
        self.layer = self.stored.layer
        self.actions = format_1.own_actions(rig.object) | own_actions.held_by(self.layer)
        self.lexicons: dict[int, own_actions.WithActions] = {}
        self.curves = layer.channels(self.layer) if self.layer else {}
        self.keys = {channel: layer.keys_in(curves) for channel, curves in self.curves.items()}
        if any(line.format_1 for line in self.built.lines):
            self._inherit()
        self._uids = count(self.document.last_uid + 1)
        lying = [(line.uid, tuple(self._read_if_possible(line))) for line in self.document.lines]
        self._read_active_action(layout_of(tuple(lying)))

    @property
    def line(self) -> Line:
        """The sentence that is being edited, or else a new one."""
        lines = self.document.lines or (self.document.new_line(self.rig.scene.frame_start),)
        line = lines[min(self.stored.active, len(lines) - 1)]
        return line if line.items else replace(line, source=scene_lexicon().source)

    @property
    def next_uid(self) -> int:
        return max(self.document.last_uid, self.line.uid) + 1

    def lexicon(self, line: Line, given: Lexicon | None = None) -> own_actions.WithActions:
        if given is not None or line.uid not in self.lexicons:
            known = {gloss: self.actions[gloss] for gloss in line.actions if gloss in self.actions}
            opened = (
                given if given is not None else self.open_lexicon(*sources.arguments(line.source))
            )
            self.lexicons[line.uid] = own_actions.WithActions(opened, self.rig, self.bones, known)
        return self.lexicons[line.uid]

    def places(self, line: Line) -> dict[str, tuple[float, float, float]]:
        return dict(line.settings.places) | self.dragged

    @property
    def has_moved_places(self) -> bool:
        built = dict(self.line.settings.places)
        return any(
            dist(at, built.get(name, (inf,) * 3)) > 1e-3 for name, at in self.dragged.items()
        )

    def planning(
        self, document: Document, again: Collection[int] = (), bones: Bones | None = None
    ) -> Steps[Plan]:
        """Plan a document for this armature, at the scene's rate and with its dragged places."""
        fps = scene_fps(self.rig.scene)
        for line in document.lines:
            moved = tuple(self.places(line).items())
            differs = (line.settings.fps, line.settings.places) != (fps, moved)
            if differs and (line.uid in again or self._opens(line)):
                settings = replace(line.settings, fps=fps, places=moved)
                document = document.with_line(replace(line, settings=settings))
        return planning(
            document, self.built, bones or self.bones, self.lexicon, {*again, *self.again}
        )

    def _opens(self, line: Line) -> bool:
        """Whether a sentence's lexicon opens. If not, the sentence is left as it is."""
        try:
            return not line.items or self.lexicon(line) is not None
        except SignLangError:
            return False

    def plan(self, document: Document, again: Collection[int] = ()) -> Plan:
        return finished(self.planning(document, again))

    def playing(self, uids: Collection[int]) -> Plan:
        """The plan of these sentences as they are now.

        The last change's plan is reused if it has them.
        """
        plan, bones = watch.known(self.rig.object).plan or (None, None)
        known = plan and plan.document is self.document and bones == self.bones and not self.again
        self.again.update(uids)
        return plan if known and plan.staged.keys() >= set(uids) else self.plan(self.document)

    def _inherit(self) -> None:
        """Bring sentences of format 1 into the document, with the edits that their strips hold."""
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
                strips_of_line = self.survey.strips.get(line.uid, [])
                plan = partial(self._plan_alone, line.uid)
                self.document = inherited(self.document, line, strips_of_line, character, plan)
                self.again.add(line.uid)

    def _plan_alone(self, uid: int, document: Document) -> Plan:
        return finished(planning(document, document, self.bones, self.lexicon, {uid}))

    def _read_if_possible(self, line: Line) -> Iterable[Extent]:
        """As `_read_line`, but changes to a sentence whose lexicon is missing stay in its strips."""
        before, extents = self.document, self._read_line(line)
        if line.uid in self.again and line.uid != self.line.uid and not self._opens(line):
            self.document = before
            self.again.remove(line.uid)
            return line.extents
        return extents

    def _read_line(self, line: Line) -> Iterable[Extent]:
        """Take in what was done to a sentence's strips, and return its extents as they lie."""
        survey, written = self.survey, {extent.owner: extent for extent in line.extents}
        pairs, stored = survey.lying(line), self.document.edits
        lying = [one for _, one in pairs]
        now = Arranged(line, list(line.extents), [one.owner for one in lying], [])
        moved = any(one.foreign or not one.lies_at(written[one.owner]) for one in lying)
        if moved or len(lying) != len(written):
            self.again.add(line.uid)
            if any(one.foreign or written[one.owner].leads for one in lying):
                now = arranged(line, lying, self._uids)
        edits = list(survey.face_edits(line))
        for (found, one), owner in zip(pairs, now.owners, strict=True):
            if one.foreign:
                self.actions[one.owner] = found.action
                continue
            if owner != one.owner:  # A duplicate takes its edits along.
                survey.hand_over(line, found, owner)
                edits += [replace(edit, owner=owner) for edit in stored if edit.owner == one.owner]
            edits += survey.strip_edits(found, written[one.owner], owner)
        new, edits = now.line, [edit for edit in edits if edit.keys or edit not in stored]
        if slid := {layer: start - new.start for layer, start in survey.slid(line).items()}:
            new = replace(new, slid={**line.slid, **slid})
        if edits or now.lengths or new is not line:
            self.again.add(line.uid)
            document = self.document.with_edits(edits).with_line(new)
            self.document = with_settings(document, now.lengths)
        return now.extents

    def _read_active_action(self, present: Layout) -> None:
        """Take in the layer's keys, and those that were changed in a bake."""
        animation = self.rig.object.animation_data
        document = self._with_layer(self.document, present)
        active = animation.action if animation else None
        posed = len(document.edits) > len(self.document.edits) + _POSED
        if posed and layer.is_layer(active) and animation.action_blend_type == "REPLACE":
            self.layer, self.curves, self.keys = None, {}, {}  # It holds whole poses now.
            return
        if active and layer.BAKED in active and RECORD in active:
            document = document.with_edits(self.survey.baked_edits(active, self.built))
        self.document = document

    def _with_layer(self, document: Document, present: Layout) -> Document:
        if self.layer is None:  # It was deleted, and is made again from the document.
            return document
        channels = (*by_channel(document.edits), *(c for c, keys in self.keys.items() if keys))
        holders = layer.bags(self.layer)  # The edits of another character's shape keys lie dormant.
        keys = {c: self.keys.get(c, ()) for c in channels if c.holder in holders}
        return with_keys(document, keys, self._new_basis, (self.built.layout, present))

    def _new_basis(self, channel: Channel) -> Basis:
        holder = layer.holder_of(self.layer, self.rig.object, channel)
        standing = watch.known(self.rig.object).standing.get(holder.name, {}) if holder else {}
        rest = resting.rest_of(holder, channel, len(self.keys[channel][0].values), standing)
        return self.bones.basis(channel, rest)
