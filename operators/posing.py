"""Operators that correct what is signed."""

from collections.abc import Sequence

import bpy
from bpy.app.translations import pgettext_iface, pgettext_rpt
from bpy.props import (
    BoolProperty,
    EnumProperty,
    FloatProperty,
    FloatVectorProperty,
    IntProperty,
    StringProperty,
)
from bpy_extras.view3d_utils import region_2d_to_location_3d
from mathutils import Vector

from ..signlang_addon import api
from ..signlang_addon.api.terms import SignLangError, Timeline, handshape_names
from . import browser
from .base import SentenceVerb, SignerVerb, active_armature, bench, own_actions, scene_lexicon

SIDES = [("right", "Right", "The signer's right hand"), ("left", "Left", "The signer's left hand")]


class SIGNLANG_OT_apply_handshape(SignerVerb, bpy.types.Operator):
    """Give a hand a shape from the library, and select its fingers, ready to be keyed"""

    bl_idname = "signlang.apply_handshape"
    bl_label = "Apply Handshape"
    bl_property = "shape"

    shape: EnumProperty(name="Handshape", items=[(name, name, "") for name in handshape_names()])
    side: EnumProperty(name="Hand", items=SIDES)

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        context.window_manager.invoke_search_popup(self)
        return {"CANCELLED"}

    def run(self, context: bpy.types.Context) -> None:
        api.apply_handshape(active_armature(context), self.shape, self.side)


class SIGNLANG_OT_add_control_point(SentenceVerb, bpy.types.Operator):
    """Key the selected bones' pose at this frame. The correction fades to the next control points"""

    bl_idname = "signlang.add_control_point"
    bl_label = "Add Control Point"

    def run(self, context: bpy.types.Context) -> Timeline | None:
        return bench(context).add_control_point()


class _Dragging(SentenceVerb):
    """Started by a click, it follows the mouse until the next click, and then runs with that offset."""

    offset: FloatVectorProperty(
        name="Move", subtype="TRANSLATION", unit="LENGTH", options={"SKIP_SAVE"}
    )

    def grip(self, context: bpy.types.Context) -> Sequence[float]:
        """The position in the world that is dragged."""
        raise NotImplementedError

    def show(self, context: bpy.types.Context, offset: tuple[float, float, float]) -> None:
        """Pose the armature as it would be, without keys."""
        raise NotImplementedError

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if not context.area or context.area.type != "VIEW_3D":
            return self.execute(context)
        try:
            self._restore = bench(context).pose_keeper()  # Finding the grip may pose the armature.
            self._depth = Vector(self.grip(context))
        except SignLangError as error:
            return self.refuse(error)
        self._from = self._under_mouse(context, event)
        context.window_manager.modal_handler_add(self)
        context.workspace.status_text_set(
            pgettext_iface("Move the mouse. Click to confirm, Escape to cancel.")
        )
        return {"RUNNING_MODAL"}

    def _under_mouse(self, context: bpy.types.Context, event: bpy.types.Event) -> Vector:
        region = next(region for region in context.area.regions if region.type == "WINDOW")
        mouse = (event.mouse_x - region.x, event.mouse_y - region.y)
        return region_2d_to_location_3d(region, context.space_data.region_3d, mouse, self._depth)

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        confirmed = event.type in ("LEFTMOUSE", "RET") and event.value == "PRESS"
        if event.type == "MOUSEMOVE":
            self.offset = self._under_mouse(context, event) - self._from
            self._restore()
            self.show(context, tuple(self.offset))
        elif confirmed or event.type in ("ESC", "RIGHTMOUSE"):
            self._restore()
            context.workspace.status_text_set(None)
            return self.execute(context) if confirmed else {"CANCELLED"}
        return {"RUNNING_MODAL"}


class SIGNLANG_OT_move_hand(_Dragging, bpy.types.Operator):
    """Drag the hand with the mouse, and click to make that a control point. The arm follows by IK"""

    bl_idname = "signlang.move_hand"
    bl_label = "Move Hand"

    side: EnumProperty(name="Hand", items=SIDES)

    def grip(self, context: bpy.types.Context) -> Sequence[float]:
        return bench(context).wrist(self.side)

    def show(self, context: bpy.types.Context, offset: tuple[float, float, float]) -> None:
        bench(context).pose_hand(self.side, offset)

    def run(self, context: bpy.types.Context) -> Timeline | None:
        return bench(context).move_hand(self.side, tuple(self.offset))


class SIGNLANG_OT_move_point(_Dragging, bpy.types.Operator):
    """Drag the point at the playhead to land elsewhere. Its place stays where it is for all else"""

    bl_idname = "signlang.move_point"
    bl_label = "Move Point"

    target: IntProperty(name="Target", description="0, or 1 for the second of two", min=0, max=1)

    def grip(self, context: bpy.types.Context) -> Sequence[float]:
        return bench(context).pose_point(_at_playhead(context), (0, 0, 0), self.target)

    def show(self, context: bpy.types.Context, offset: tuple[float, float, float]) -> None:
        bench(context).pose_point(_at_playhead(context), offset, self.target)

    def run(self, context: bpy.types.Context) -> Timeline | None:
        return bench(context).move_point(_at_playhead(context), tuple(self.offset), self.target)


def _at_playhead(context: bpy.types.Context) -> int:
    """These operators act on what is in view, whichever row was chosen before."""
    return bench(context).choose(context.scene.frame_current_final)


class _Until(SentenceVerb):
    """An operator on the frames from the playhead to a later one, which it asks for."""

    last: IntProperty(name="Until Frame", options={"SKIP_SAVE"})

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self.last = self.until(context)
        return context.window_manager.invoke_props_dialog(self)

    def until(self, context: bpy.types.Context) -> int:
        """The frame that is given, or else the end of the next sign or point to end."""
        if self.properties.is_property_set("last"):
            return self.last
        frame, extents = context.scene.frame_current, bench(context).stored.document.layout.extents
        ends = [round(extent.end) for extent in extents if extent.leads and extent.end > frame]
        return ends[: self.signs][-1] if ends else frame


class SIGNLANG_OT_hold_pose(_Until, bpy.types.Operator):
    """Keep a handshape or the selected bones as they are now until a later frame, whatever is signed"""

    bl_idname = "signlang.hold_pose"
    bl_label = "Hold"
    signs = 1

    part: EnumProperty(
        name="Part",
        items=[
            ("right", "Right Handshape", ""),
            ("left", "Left Handshape", ""),
            ("selected", "Selected Bones", ""),
        ],
    )
    ease: FloatProperty(
        name="Ease", description="Seconds of easing in and out", default=0.15, min=0, max=5
    )

    def run(self, context: bpy.types.Context) -> Timeline | None:
        hand = None if self.part == "selected" else self.part
        return bench(context).hold_pose(
            context.scene.frame_current, self.until(context), hand=hand, ease=self.ease
        )


class SIGNLANG_OT_run_on(_Until, bpy.types.Operator):
    """Let the corrections at the playhead go on across the following signs"""

    bl_idname = "signlang.run_on"
    bl_label = "Run On"
    signs = 2

    selected: BoolProperty(name="Only Selected Bones")

    def run(self, context: bpy.types.Context) -> Timeline | None:
        bones = [bone.name for bone in context.selected_pose_bones or ()] if self.selected else []
        if self.selected and not bones:
            raise SignLangError("Select the bones first.")
        return bench(context).run_on(self.until(context), bones)


class SIGNLANG_OT_save_corrections(SentenceVerb, bpy.types.Operator):
    """Move the corrections of the sign at the playhead to the lexicon, for every use of it"""

    bl_idname = "signlang.save_corrections"
    bl_label = "Save to Lexicon"

    def run(self, context: bpy.types.Context) -> Timeline | None:
        return bench(context).save_corrections(_at_playhead(context))


class SIGNLANG_OT_clear_edits(SentenceVerb, bpy.types.Operator):
    """Remove all edits of the sign or point at the playhead"""

    bl_idname = "signlang.clear_edits"
    bl_label = "Clear"

    def run(self, context: bpy.types.Context) -> Timeline | None:
        return bench(context).clear_edits(_at_playhead(context))


class SIGNLANG_OT_save_action(SignerVerb, bpy.types.Operator):
    """Add an Action that was keyed on this armature to the lexicon, as a new sign"""

    bl_idname = "signlang.save_action"
    bl_label = "Action to Lexicon"
    bl_property = "gloss"

    action: StringProperty(name="Action", search=own_actions)
    gloss: StringProperty(
        name="Gloss", description="Empty takes the Action's name", options={"SKIP_SAVE"}
    )

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        workbench, animation = bench(context), active_armature(context).animation_data
        if animation and animation.action and animation.action != workbench.stored.layer:
            self.action = animation.action.name
        return context.window_manager.invoke_props_dialog(self)

    def run(self, context: bpy.types.Context) -> None:
        if self.action not in bpy.data.actions:
            raise SignLangError(f"There is no Action '{self.action}'.")
        gloss = self.gloss or "-".join(self.action.upper().split())
        gloss = bench(context).save_action(
            bpy.data.actions[self.action], gloss, scene_lexicon(context)
        )
        browser.refresh(context)
        self.report({"INFO"}, pgettext_rpt("Added the sign {}.").format(gloss))
