"""The add-on's preferences: lexicon folders that are at hand in every file."""

import bpy
from bpy.props import CollectionProperty, IntProperty, StringProperty

_ADD_ON = __package__.rpartition(".")[0]


class SIGNLANG_PG_folder(bpy.types.PropertyGroup):
    path: StringProperty(name="Folder", subtype="DIR_PATH")


class SIGNLANG_AP_preferences(bpy.types.AddonPreferences):
    bl_idname = _ADD_ON

    folders: CollectionProperty(type=SIGNLANG_PG_folder)
    python: StringProperty(
        name="Python with MediaPipe",
        description="In place of the video tools: a Python from 3.9 to 3.12 that has mediapipe 0.10.21",
        subtype="FILE_PATH",
    )

    def draw(self, context: bpy.types.Context) -> None:
        self.layout.prop(self, "python")
        self.layout.label(text="Lexicon folders that the Sign tab offers in every file")
        for index, folder in enumerate(self.folders):
            row = self.layout.row(align=True)
            row.prop(folder, "path", text="")
            row.operator("signlang.keep_folder", text="", icon="X").remove = index
        self.layout.operator("signlang.keep_folder", icon="ADD")


def kept_folders(context: bpy.types.Context) -> list[str]:
    add_on = context.preferences.addons.get(_ADD_ON)
    return [folder.path for folder in add_on.preferences.folders if folder.path] if add_on else []


def video_python(context: bpy.types.Context) -> str | None:
    add_on = context.preferences.addons.get(_ADD_ON)
    return bpy.path.abspath(add_on.preferences.python) or None if add_on else None


class SIGNLANG_OT_keep_folder(bpy.types.Operator):
    """Add a lexicon folder to the list, or remove one"""

    bl_idname = "signlang.keep_folder"
    bl_label = "Add Folder"
    bl_options = {"INTERNAL"}

    remove: IntProperty(default=-1, options={"SKIP_SAVE"})

    def execute(self, context: bpy.types.Context) -> set[str]:
        folders = context.preferences.addons[_ADD_ON].preferences.folders
        if self.remove < 0:
            folders.add()
        else:
            folders.remove(self.remove)
        context.preferences.is_dirty = True
        return {"FINISHED"}
