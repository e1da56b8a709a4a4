"""Operators that pose the hands."""

import bpy
from bpy.app.translations import pgettext_iface
from bpy.props import EnumProperty, FloatVectorProperty
from bpy_extras.view3d_utils import region_2d_to_location_3d
from mathutils import Vector

from ..signlang_addon import api
from ..signlang_addon.blender.rig import posing
from ..signlang_addon.blender.rig.armature import Rig
from ..signlang_addon.motion.handshapes import handshape_names
from ..signlang_addon.signing.timeline import Timeline
from ..signlang_addon.support.errors import SignLangError
from .base import SentenceVerb, SignerVerb, active_armature, bench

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


class SIGNLANG_OT_move_hand(SentenceVerb, bpy.types.Operator):
    """Drag the hand with the mouse, and click to make that a control point. The arm follows by IK"""

    bl_idname = "signlang.move_hand"
    bl_label = "Move Hand"

    side: EnumProperty(name="Hand", items=SIDES)
    offset: FloatVectorProperty(
        name="Move", subtype="TRANSLATION", unit="LENGTH", options={"SKIP_SAVE"}
    )

    def run(self, context: bpy.types.Context) -> Timeline | None:
        return bench(context).move_hand(self.side, tuple(self.offset))

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if not context.area or context.area.type != "VIEW_3D":
            return self.execute(context)
        try:
            self._rig = rig = Rig.of(active_armature(context))
            self._wrist = rig.body.places(posing.present_pose(rig), [f"{self.side}Hand"])[0, 0]
        except SignLangError as error:
            return self.refuse(error)
        self._before, self._grip = posing.transforms(rig), self._under_mouse(context, event)
        context.window_manager.modal_handler_add(self)
        context.workspace.status_text_set(
            pgettext_iface("Move the mouse. Click to confirm, Escape to cancel.")
        )
        return {"RUNNING_MODAL"}

    def _under_mouse(self, context: bpy.types.Context, event: bpy.types.Event) -> Vector:
        region = next(region for region in context.area.regions if region.type == "WINDOW")
        mouse = (event.mouse_x - region.x, event.mouse_y - region.y)
        return region_2d_to_location_3d(
            region, context.space_data.region_3d, mouse, Vector(self._wrist)
        )

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        confirmed = event.type in ("LEFTMOUSE", "RET") and event.value == "PRESS"
        if event.type == "MOUSEMOVE":
            self.offset = self._under_mouse(context, event) - self._grip
            posing.restore_transforms(self._rig, self._before)
            posing.set_pose(
                self._rig, *bench(context).with_hand_moved(self.side, tuple(self.offset))
            )
        elif confirmed or event.type in ("ESC", "RIGHTMOUSE"):
            posing.restore_transforms(self._rig, self._before)
            context.workspace.status_text_set(None)
            return self.execute(context) if confirmed else {"CANCELLED"}
        return {"RUNNING_MODAL"}


class SIGNLANG_OT_save_corrections(SentenceVerb, bpy.types.Operator):
    """Move the chosen sign's corrections to the lexicon, for every use. The recording is not changed"""

    bl_idname = "signlang.save_corrections"
    bl_label = "Save to Lexicon"

    def run(self, context: bpy.types.Context) -> Timeline | None:
        return bench(context).save_corrections(active_armature(context).signlang_editor.row)


class SIGNLANG_OT_clear_edits(SentenceVerb, bpy.types.Operator):
    """Remove the chosen row's control points and edited keys"""

    bl_idname = "signlang.clear_edits"
    bl_label = "Clear"

    def run(self, context: bpy.types.Context) -> Timeline | None:
        return bench(context).clear_edits(active_armature(context).signlang_editor.row)
