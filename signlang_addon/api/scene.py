"""The verbs that put characters, clips and sentences in the open scene."""

from pathlib import Path
from typing import TYPE_CHECKING

from ..language.sentence import Settings
from ..lexicon.entries import Lexicon
from ..library.opening import clip_reader
from ..motion.roles import Side
from ..signing.timeline import Timeline
from ..support.files import FilePath
from .making import whole_clip

if TYPE_CHECKING:
    import bpy

    from .corrections import Workbench


def add_signer() -> "bpy.types.Object":
    """Add the bundled signer to the scene, and make its armature active."""
    from ..blender.rig import characters

    return characters.add_signer().object


def import_clip(
    clip: FilePath,
    armature: "bpy.types.Object | None" = None,
    clip_fps: float | None = None,
    encoding: str | None = None,
) -> tuple["bpy.types.Object", list[str]]:
    """Make every frame of a clip the Action of an armature, or of a new one. Return it and warnings."""
    from ..blender.nla.actions import play_clip
    from ..blender.rig.armature import Rig, create_armature

    path = Path(clip)
    reader = clip_reader(clip_fps, encoding)
    if armature is None:
        read = reader.source(path)
        rig, motion, warnings = (
            create_armature(read.clip.skeleton, path.stem),
            read.clip,
            read.warnings,
        )
    else:
        rig = Rig.of(armature)
        motion, warnings = whole_clip(reader.take(path, rig.body), rig.body, path)
    play_clip(rig, motion, path.stem)
    return rig.object, list(warnings)


def workbench(armature: "bpy.types.Object") -> "Workbench":
    """The verbs that edit this armature's sentences."""
    from .corrections import Workbench

    return Workbench(armature)


def build_sentence(
    armature: "bpy.types.Object",
    sentence: str,
    lexicon: Lexicon | FilePath | None = None,
    settings: Settings | None = None,
) -> Timeline | None:
    """Replace the armature's active sentence with this one, as NLA strips at the scene's rate."""
    return workbench(armature).build(sentence, lexicon, settings)


def apply_handshape(armature: "bpy.types.Object", shape: str, side: Side = "right") -> None:
    """Pose a hand with a handshape of the library, and select its bones. Nothing is keyed."""
    from ..blender.rig import posing
    from ..blender.rig.armature import Rig

    posing.apply_handshape(Rig.of(armature), shape, side)
