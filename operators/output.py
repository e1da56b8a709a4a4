"""Operators that show a sentence, or hand it on."""

from dataclasses import replace
from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, StringProperty

from ..signlang_addon.api.filming import CORNERS, scene_movie
from ..signlang_addon.api.terms import TRANSPARENT, VIDEO_SUFFIXES, Steps, Video
from .base import LongVerb, SentenceVerb, SignerVerb, bench
from .posing import SIDES


class SIGNLANG_OT_view(SignerVerb, bpy.types.Operator):
    """Look at the signer from the front, or follow a hand from close by"""

    bl_idname = "signlang.view"
    bl_label = "View"
    bl_options = {"REGISTER"}

    part: EnumProperty(name="Part", items=[("body", "Signer", "From the waist up"), *SIDES])

    @classmethod
    def obstacle(cls, context: bpy.types.Context, armature: bpy.types.Object) -> str | None:
        return None if context.area and context.area.type == "VIEW_3D" else "Use it in a viewport"

    def run(self, context: bpy.types.Context) -> None:
        bench(context).look_at(context.space_data, None if self.part == "body" else self.part)


class SIGNLANG_OT_show_places(SignerVerb, bpy.types.Operator):
    """Show the named places as objects. Drag one, and the signing follows"""

    bl_idname = "signlang.show_places"
    bl_label = "Show Places"

    new: StringProperty(name="New Place", description="A name in lower case", options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        return (
            context.window_manager.invoke_props_dialog(self) if self.new else self.execute(context)
        )

    def run(self, context: bpy.types.Context) -> None:
        bench(context).show_places(self.new.strip())


class SIGNLANG_OT_bake(SentenceVerb, LongVerb, bpy.types.Operator):
    """Make one Action of all sentences and their corrections. Refresh goes back to the sentences"""

    bl_idname = "signlang.bake"
    bl_label = "Bake to One Action"

    def steps(self, context: bpy.types.Context) -> Steps[None]:
        baked = yield from bench(context).baking()
        self.report(
            {"INFO"},
            bpy.app.translations.pgettext_rpt("Baked to the Action '{}'.").format(baked.name),
        )


class SIGNLANG_OT_set_stage(SentenceVerb, bpy.types.Operator):
    """Add a camera, lights and a plain background, and set the scene up to render a video"""

    bl_idname = "signlang.set_stage"
    bl_label = "Set Up Video"

    quality: EnumProperty(
        name="Quality", items=[("draft", "Draft", "Workbench"), ("final", "Final", "Cycles")]
    )

    def run(self, context: bpy.types.Context) -> None:
        bench(context).set_stage(self.quality)


class SIGNLANG_OT_render_video(SentenceVerb, LongVerb, bpy.types.Operator):
    """Make a video of the sentences, with the scene's camera and lights if it has its own"""

    bl_idname = "signlang.render_video"
    bl_label = "Render Video"
    bl_options = {"REGISTER"}
    _suffix = ""  # the format when the file browser last looked; empty if it was not opened

    filepath: StringProperty(subtype="FILE_PATH", options={"SKIP_SAVE"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    suffix: EnumProperty(
        name="Format",
        items=[
            (".mp4", "MP4", "H.264"),
            (".webm", "WebM", "VP9, which can be transparent"),
            (".mov", "ProRes 4444", "For editing; it can be transparent"),
            (".png", "PNG Frames", "Numbered pictures, which can be transparent"),
            (".gif", "GIF", "A loop in 255 colours"),
        ],
    )
    quality: EnumProperty(
        name="Quality",
        items=[("draft", "Draft", "Fast"), ("final", "Final", "Cycles, or the scene's own engine")],
    )
    view: EnumProperty(
        name="View",
        items=[
            ("auto", "Scene Camera", "Or from the front, if no camera has been placed"),
            ("front", "Front", ""),
            ("side", "Side", ""),
            ("hands", "Hands", "Follow the hands that are raised"),
            ("right-hand", "Right Hand", ""),
            ("left-hand", "Left Hand", ""),
        ],
    )
    display: EnumProperty(
        name="Display",
        items=[(name, name.title(), "") for name in ("solid", "skeleton", "wireframe")],
    )
    background: EnumProperty(
        name="Background",
        items=[("scene", "Scene", ""), ("colour", "Colour", ""), (TRANSPARENT, "Transparent", "")],
    )
    colour: FloatVectorProperty(
        name="Colour", subtype="COLOR_GAMMA", min=0, max=1, default=(0.44, 0.54, 0.64)
    )
    glosses: BoolProperty(name="Glosses", description="Burn the glosses into the picture")
    whole_scene: BoolProperty(
        name="Whole Scene",
        description="Film all of the scene's range, also if it is still Blender's 1 to 250",
    )
    review: BoolProperty(name="Review Copy", description="Burn in the timecode and the glosses")
    # These paths have no button to browse with, since one file browser cannot open another.
    over: StringProperty(
        name="Over Video",
        description="The path of a programme. The video takes its size, rate, length and sound",
    )
    over_strip: BoolProperty(
        name="Over Scene's Video",
        description="Lay the signer over the movie that is in the scene's sequencer",
    )
    corner: EnumProperty(
        name="Corner", items=[(name, name.replace("-", " ").title(), "") for name in CORNERS]
    )
    signer_size: FloatProperty(
        name="Signer Size",
        description="The signer's height, of the programme's shorter side",
        subtype="PERCENTAGE",
        min=10,
        max=100,
        default=Video.signer_size,
        precision=0,
    )
    beside: BoolProperty(
        name="Beside", description="Make the programme smaller, so that the signer hides none of it"
    )
    sound: StringProperty(
        name="Sound",
        description="The path of a file to use in place of the scene's or the programme's sound",
    )

    def draw(self, context: bpy.types.Context) -> None:
        layout = self.layout
        layout.use_property_split, layout.use_property_decorate = True, False
        for name in ("suffix", "quality", "view", "display", "background"):
            layout.prop(self, name)
        if self.background == "colour":
            layout.prop(self, "colour")
        for name in ("glosses", "review", "whole_scene", "sound", "over"):
            layout.prop(self, name)
        if not self.over and scene_movie(context.scene):
            layout.prop(self, "over_strip")
        for name in ("corner", "signer_size", "beside") if self._programme(context) else ():
            layout.prop(self, name)

    def _programme(self, context: bpy.types.Context) -> str:
        strip = scene_movie(context.scene) if self.over_strip else None
        return bpy.path.abspath(self.over or (strip.filepath if strip else ""))

    def check(self, context: bpy.types.Context) -> bool:
        """In the file browser, keep the name's suffix and the format in step."""
        before = self.filepath
        typed = Path(before).suffix.lower()
        if typed in VIDEO_SUFFIXES and self.suffix == self._suffix:
            self.suffix = typed
        elif bpy.path.basename(before):
            self.filepath = before[: -len(typed) if typed in VIDEO_SUFFIXES else None] + self.suffix
        self._suffix = self.suffix
        return self.filepath != before

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self.filepath:
            return LongVerb.invoke(self, context, event)
        self._suffix = self.suffix
        self.filepath = str(Path(bpy.data.filepath or "sentence").with_suffix(self.suffix))
        context.window_manager.fileselect_add(self)
        return {"RUNNING_MODAL"}

    def execute(self, context: bpy.types.Context) -> set[str]:
        if self._suffix:
            return LongVerb.invoke(self, context, None)
        return LongVerb.execute(self, context)

    def cancel(self, context: bpy.types.Context) -> None:
        if hasattr(self, "_steps"):  # closing the file browser cancels too
            LongVerb.cancel(self, context)

    def steps(self, context: bpy.types.Context) -> Steps[None]:
        scene, workbench = context.scene, bench(context)
        width, height = (
            2 * round(side * scene.render.resolution_percentage / 200)
            for side in (scene.render.resolution_x, scene.render.resolution_y)
        )
        colour = bytes(round(255 * part) for part in self.colour).hex()
        background = {"scene": "", "colour": colour}.get(self.background, TRANSPARENT)
        video = Video(
            self.quality,
            (width, height),
            self.view,
            self.display,
            background,
            self.glosses,
            sound=bpy.path.abspath(self.sound) or None,
            review=self.review,
        )
        if over := self._programme(context):
            placing = {name: getattr(self, name) for name in ("corner", "signer_size", "beside")}
            video = replace(video, over=over, **placing)
        frames = range(scene.frame_start, scene.frame_end + 1) if self.whole_scene else None
        path = bpy.path.abspath(self.filepath)
        self.warn((yield from workbench.rendering(path, video, frames)))
        self.report({"INFO"}, bpy.app.translations.pgettext_rpt("Wrote {}.").format(path))
