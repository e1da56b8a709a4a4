"""The verbs for a client's revisions: another character, another take, and a sign at another time."""

from dataclasses import replace
from functools import partial
from pathlib import Path

import bpy

from ..blender.nla import sources, strips
from ..blender.nla.properties import Stored
from ..blender.nla.reading import Reading
from ..blender.nla.recasting import Recasting
from ..blender.nla.revising import read_anew
from ..blender.rig.armature import Rig, activate
from ..editing import arranging, correcting, retaking
from ..editing.document import Document, Line
from ..lexicon.entries import Lexicon
from ..lexicon.perform import in_out
from ..library.opening import open_lexicon
from ..library.retaking import Retake
from ..signing.timeline import Timeline
from ..support.errors import SignLangError
from ..support.files import FilePath
from ..support.progress import Steps, finished
from .editor import Editor


class Reviser(Editor):
    def moving_to(self, armature: bpy.types.Object) -> Steps[list[str]]:
        if armature == self.armature:
            raise SignLangError("Choose another character.")
        if armature.name not in self.scene.objects:
            raise SignLangError(f"'{armature.name}' is not in this scene.")
        self._frames()
        reading = read_anew(self._placed_rig(), open_lexicon, thorough=True)
        warnings = yield from Recasting(reading, Rig.of(armature)).steps()
        self._revise(lambda now: replace(now.document, lines=(), edits=()))
        if armature.visible_get():
            activate(armature)
        return warnings

    def move_to(self, armature: bpy.types.Object) -> list[str]:
        """Move all sentences, with their cues, places and edits, to a character that has none.

        That one becomes active. Return warnings.
        """
        return finished(self.moving_to(armature))

    def replace_take(
        self, gloss: str, clip: FilePath, keep_points: bool = False, keep_corrections: bool = True
    ) -> list[str]:
        """Give a sign of the sentence's lexicon another recording, for all who sign it in the scene.

        The in and out points and the corrections are the lexicon's and each use's. Return warnings.
        """
        return replace_in_scene(self.lexicon, gloss, clip, keep_points, keep_corrections)

    def slide(self, index: int, frames: int) -> Timeline | None:
        """Move an item in time, between its neighbours. The transitions around it give way."""
        uid = self.uid(index)

        def verb(reading: Reading) -> Document:
            self._now(reading, index)
            document = reading.playing([reading.line.uid]).document
            return document.with_line(
                arranging.slid(document.by_uid[reading.line.uid], uid, frames)
            )

        with self._in_view():
            return self._revise(verb)

    def make_room(self) -> bool:
        """Draw the transitions back from the selected strips, so that Blender can move and scale those.

        Say whether there were any. `follow` then takes in what was done, and restores them.
        """
        return not self.is_tweaked() and strips.make_room(
            self.armature, self.stored.document.layout
        )


def replace_in_scene(
    lexicon: Lexicon, gloss: str, clip: FilePath, keep_points: bool, keep_corrections: bool
) -> list[str]:
    """As `replace_take`, and for all who sign from the lexicon in the open scene. Return warnings."""
    retake = Retake(lexicon, gloss, Path(clip), keep_points, keep_corrections)
    signers = _signing_from(lexicon)
    for signer in signers:
        if not retake.mends:
            signer.refresh()  # Changes that have not been read yet were made to the old take.
        for line in _signed_from(signer.stored.document, lexicon) if keep_points else ():
            for use in retaking.uses(line, gloss).values():
                in_out(retake.entry, retake.take, use.clip_in, use.clip_out)
    retake.put()
    for signer in signers:
        signer._revise(partial(_retaken, lexicon, gloss, keep_points, keep_corrections))
    return list(retake.take.warnings)


def sign_from_copy(lexicon: Lexicon, copy: Lexicon) -> None:
    """Make the scene's sentences that use a lexicon use its copy. They play as they did."""
    for signer in _signing_from(lexicon):
        document = signer.stored.document
        for line in _signed_from(document, lexicon):
            source = line.source._replace(folder=sources.source_of(copy).folder, relative="")
            document = document.with_line(replace(line, source=source))
        signer.stored.document = document


def _signing_from(lexicon: Lexicon) -> list[Reviser]:
    assert bpy.context.scene is not None
    armatures = (o for o in bpy.context.scene.objects if o.type == "ARMATURE" and not o.library)
    signers = [Reviser(armature) for armature in armatures if Stored(armature).readable]
    return [own for own in signers if _signed_from(own.stored.document, lexicon)]


def _signed_from(document: Document, lexicon: Lexicon) -> list[Line]:
    folder = sources.source_of(lexicon).folder
    return [
        line
        for line in document.lines
        if line.items and sources.arguments(line.source)[0] == folder
    ]


def _retaken(
    lexicon: Lexicon, gloss: str, keep_points: bool, keep_corrections: bool, reading: Reading
) -> Document:
    document, lines = reading.document, _signed_from(reading.document, lexicon)
    for line in () if keep_points else lines:
        document = document.with_line(retaking.without_points(line, gloss))
    reading.again.update(line.uid for line in lines)
    plan = reading.plan(replace(document, edits=()))
    ours = {extent.owner for line in lines for extent in line.extents}
    owners = retaking.owners_of(plan, gloss) & ours
    if not keep_corrections:
        reading.cleared = owners
        return correcting.cleared(document, reading.bones, owners)
    return retaking.retimed(document, plan, owners)
