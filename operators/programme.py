"""Operators on a programme: its video and subtitles in, pins, and the script out and in."""

from contextlib import suppress
from pathlib import Path

import bpy
from bpy.props import BoolProperty, EnumProperty, StringProperty
from bpy_extras.io_utils import ExportHelper, ImportHelper

from ..signlang_addon.api.programmes import ImportReport
from ..signlang_addon.api.terms import Steps, Timeline
from .base import LongVerb, SignerVerb, bench, scene_lexicon

TIMES = "timecode such as 00:01:02:12, seconds such as 62.5s, or a frame. Empty is not pinned"
_MOST_REPORTS = 20


class _Importing(SignerVerb, LongVerb, ImportHelper):
    """It asks for a file, and then works in steps."""

    encoding: StringProperty(
        name="Encoding", description="Of a file that is not Unicode, such as cp1252"
    )

    def importing(self, context: bpy.types.Context, path: str) -> Steps[ImportReport]:
        raise NotImplementedError

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self._asked = True
        return ImportHelper.invoke(self, context, event)

    def execute(self, context: bpy.types.Context) -> set[str]:
        if getattr(self, "_asked", False) and context.window:
            return LongVerb.invoke(self, context, None)
        return super().execute(context)

    def steps(self, context: bpy.types.Context) -> Steps[None]:
        report = yield from self.importing(context, bpy.path.abspath(self.filepath))
        self.warn((*report.warnings[:_MOST_REPORTS], *report.failures[:_MOST_REPORTS]))
        if report.failures:
            text = bpy.app.translations.pgettext_rpt("Cues that are not signed: {}.")
            self.warn([text.format(len(report.failures))])


class SIGNLANG_OT_load_video(SignerVerb, ImportHelper, bpy.types.Operator):
    """Show the programme's video beside the signer, and give the scene its sound, rate and length"""

    bl_idname = "signlang.load_video"
    bl_label = "Load Video"

    filter_movie: BoolProperty(default=True, options={"HIDDEN"})
    filter_folder: BoolProperty(default=True, options={"HIDDEN"})

    def run(self, context: bpy.types.Context) -> None:
        self.warn(bench(context).load_video(bpy.path.abspath(self.filepath)))
        for area in context.screen.areas if context.screen else ():
            if area.type == "DOPESHEET_EDITOR":  # The Timeline then shows the whole programme.
                region = next(own for own in area.regions if own.type == "WINDOW")
                with context.temp_override(area=area, region=region), suppress(RuntimeError):
                    bpy.ops.anim.scene_range_frame()


class SIGNLANG_OT_import_subtitles(_Importing, bpy.types.Operator):
    """Make a pinned sentence of each cue of an SRT or a WebVTT file. Known cues keep their edits"""

    bl_idname = "signlang.import_subtitles"
    bl_label = "Import Subtitles"

    filter_glob: StringProperty(default="*.srt;*.vtt;*.ass;*.ssa;*.sbv", options={"HIDDEN"})
    text: BoolProperty(
        name="Ordinary Text",
        description="Draft glosses from the cues. Off, the cues are glosses already",
        default=True,
    )

    def importing(self, context: bpy.types.Context, path: str) -> Steps[ImportReport]:
        lexicon, encoding = scene_lexicon(context), self.encoding or None
        return bench(context).importing_subtitles(path, lexicon, self.text, encoding=encoding)


class SIGNLANG_OT_import_script(_Importing, bpy.types.Operator):
    """Take in what a translator has changed in the script. Signs that stay keep their edits"""

    bl_idname = "signlang.import_script"
    bl_label = "Import Script"

    filter_glob: StringProperty(default="*.xlsx;*.csv", options={"HIDDEN"})

    def importing(self, context: bpy.types.Context, path: str) -> Steps[ImportReport]:
        return bench(context).importing_script(path, scene_lexicon(context), self.encoding or None)


class SIGNLANG_OT_export_script(SignerVerb, ExportHelper, bpy.types.Operator):
    """Write the times, texts, glosses and problems as a spreadsheet for a translator"""

    bl_idname = "signlang.export_script"
    bl_label = "Export Script"
    bl_options = {"REGISTER"}

    filename_ext = ".xlsx"
    filter_glob: StringProperty(default="*.xlsx;*.csv", options={"HIDDEN"})

    @classmethod
    def obstacle(cls, context: bpy.types.Context, armature: bpy.types.Object) -> str | None:
        return None if bench(context).stored.document.lines else "Build a sentence first"

    def check(self, context: bpy.types.Context) -> bool:
        """A .csv that is typed is kept."""
        return Path(self.filepath).suffix.lower() != ".csv" and ExportHelper.check(self, context)

    def run(self, context: bpy.types.Context) -> None:
        path = bpy.path.abspath(self.filepath)
        bench(context).export_script(path)
        self.report({"INFO"}, bpy.app.translations.pgettext_rpt("Wrote {}.").format(path))


class SIGNLANG_OT_pin(SignerVerb, bpy.types.Operator):
    """Start the sentence's first sign at one time, and end its last by another"""

    bl_idname = "signlang.pin"
    bl_label = "Pin"

    start: StringProperty(name="Start", description=f"As {TIMES}", options={"SKIP_SAVE"})
    end: StringProperty(name="End By", description=f"As {TIMES}", options={"SKIP_SAVE"})
    playhead: EnumProperty(
        items=[(name, name.title(), "") for name in ("NONE", "START", "END")],
        options={"HIDDEN", "SKIP_SAVE"},
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if self.playhead != "NONE" or any(map(self.properties.is_property_set, ("start", "end"))):
            return self.execute(context)
        self.start, self.end = bench(context).pins()
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: bpy.types.Context) -> Timeline | None:
        """A time that is not given stays as it is."""
        workbench = bench(context)
        times = dict(zip(("start", "end"), workbench.pins(), strict=True))
        times |= {
            name: getattr(self, name) for name in times if self.properties.is_property_set(name)
        }
        if self.playhead != "NONE":
            times[self.playhead.lower()] = context.scene.frame_current
        return workbench.pin(**times)


class SIGNLANG_OT_pin_to_markers(SignerVerb, bpy.types.Operator):
    """Start a sentence at each marker. One that is named "end" ends the sentence before it"""

    bl_idname = "signlang.pin_to_markers"
    bl_label = "Pin to Markers"

    selected: BoolProperty(
        name="Only Selected",
        description="Take the selected markers, for the sentences from the active one on",
    )

    def run(self, context: bpy.types.Context) -> None:
        count = bench(context).pin_to_markers(self.selected)
        self.report(
            {"INFO"}, bpy.app.translations.pgettext_rpt("Sentences pinned: {}.").format(count)
        )
