"""File > Export and File > Import."""

from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy_extras.io_utils import ImportHelper

from ..signlang_addon import api
from ..signlang_addon.api.exporting import HANIM_SUFFIXES, MMS_SUFFIX, SentenceFile, Timeline
from .base import SignerVerb, Verb, active_armature, glob_of, scene_lexicon

_FORMATS = [
    (".glb", "glTF (.glb)", "The character and its motion, with the face"),
    (".fbx", "FBX (.fbx)", "The character and its motion, with the face"),
    (".x3d", "H-Anim as X3D (.x3d)", "A skinned humanoid and its motion, with the face"),
    (".wrl", "H-Anim as VRML97 (.wrl)", "A humanoid of rigid segments and its motion"),
    (".bvh", "BVH (.bvh)", "The skeleton and its motion"),
    (".srt", "SubRip (.srt)", "The glosses as subtitles"),
    (".vtt", "WebVTT (.vtt)", "The glosses as subtitles"),
    (".eaf", "ELAN (.eaf)", "Tiers for the glosses, each hand, the face and the mouth"),
    (MMS_SUFFIX, "MMS (.mms.csv)", "A table of signs and their times"),
    (".json", "Timeline (.json)", "What is signed when"),
]


def _suffix_of(name: str) -> str:
    return next((suffix for suffix, _, _ in _FORMATS if name.lower().endswith(suffix)), "")


class SIGNLANG_OT_export(SignerVerb, bpy.types.Operator):
    """Write the signer's sentences as the scene plays them, in another program's format"""

    bl_idname = "signlang.export"
    bl_label = "Export Signing"
    bl_options = {"REGISTER"}

    filepath: StringProperty(subtype="FILE_PATH", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    format: EnumProperty(name="Format", items=_FORMATS, options={"HIDDEN"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.filepath = self.filepath or str(Path(bpy.data.filepath or "signing").with_suffix(""))
        self.filepath = self.filepath.removesuffix(_suffix_of(self.filepath)) + self.format
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def check(self, context: bpy.types.Context) -> bool:
        """A suffix that is typed picks the format. The browser must see the whole name, to warn."""
        incomplete = bool(Path(self.filepath).name) and not _suffix_of(self.filepath)
        self.filepath += self.format * incomplete
        return incomplete

    def run(self, context: bpy.types.Context) -> None:
        path = bpy.path.abspath(self.filepath)
        path += self.format * (not Path(path).suffix)
        self.warn(api.export(active_armature(context), path))
        self.report({"INFO"}, bpy.app.translations.pgettext_rpt("Wrote {}.").format(path))


class SIGNLANG_OT_import_sentence(SignerVerb, ImportHelper, bpy.types.Operator):
    """Sign an ELAN or an MMS file with the scene's lexicon, after the signer's other sentences"""

    bl_idname = "signlang.import_sentence"
    bl_label = "Import Sentence"

    filter_glob: StringProperty(default="*.eaf;*.csv", options={"HIDDEN"})
    tier: StringProperty(
        name="Tier",
        description="ELAN's tier of the glosses, if several have annotations",
        options={"SKIP_SAVE"},
    )
    other_tier: StringProperty(
        name="Other Hand", description="The tier of the other hand, if any", options={"SKIP_SAVE"}
    )
    timed: BoolProperty(
        name="Keep Times", description="Fit signs to the file's times", default=True
    )

    def run(self, context: bpy.types.Context) -> Timeline | None:
        tiers = [tier for tier in (self.tier, self.other_tier) if tier]
        file = SentenceFile(bpy.path.abspath(self.filepath), tiers, self.timed)
        return api.import_sentence(active_armature(context), file, scene_lexicon(context))


class SIGNLANG_OT_import_hanim(Verb, ImportHelper, bpy.types.Operator):
    """Add an H-Anim character, ready to sign"""

    bl_idname = "signlang.import_hanim"
    bl_label = "Import H-Anim Character"

    filter_glob: StringProperty(default=glob_of(HANIM_SUFFIXES), options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> None:
        self.warn(api.add_hanim(bpy.path.abspath(self.filepath))[1])


class SIGNLANG_MT_export(bpy.types.Menu):
    bl_label = "Signing"

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.operator_enum("signlang.export", "format")


def _draw_export(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.menu("SIGNLANG_MT_export")


def _draw_import(menu: bpy.types.Menu, context: bpy.types.Context) -> None:
    menu.layout.operator("signlang.import_sentence", text="Signed Sentence (.eaf/.mms.csv)")
    menu.layout.operator("signlang.import_hanim", text="H-Anim Character (.x3d/.wrl)")


_register, _unregister = bpy.utils.register_classes_factory(
    (SIGNLANG_OT_export, SIGNLANG_OT_import_sentence, SIGNLANG_OT_import_hanim, SIGNLANG_MT_export)
)


def register() -> None:
    _register()
    bpy.types.TOPBAR_MT_file_export.append(_draw_export)
    bpy.types.TOPBAR_MT_file_import.append(_draw_import)


def unregister() -> None:
    bpy.types.TOPBAR_MT_file_import.remove(_draw_import)
    bpy.types.TOPBAR_MT_file_export.remove(_draw_export)
    _unregister()
