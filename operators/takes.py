"""What the Capture panel holds: its settings, the file that is followed, and the last take's result.

None of it is saved in the .blend. The timer runs only while a file is followed.
"""

from collections.abc import Callable
from pathlib import Path

import bpy
from bpy.app.handlers import persistent
from bpy.props import BoolProperty, FloatProperty, PointerProperty, StringProperty

from ..signlang_addon import api
from ..signlang_addon.api.capturing import Captured, filed
from ..signlang_addon.api.recordings import LiveTake, RawTake
from ..signlang_addon.api.terms import SignLangError
from .base import redraw
from .preferences import video_python

_TICK = 1 / 60


class SIGNLANG_PG_capture(bpy.types.PropertyGroup):
    gloss: StringProperty(name="Gloss", description="The name of the new sign")
    folder: StringProperty(
        name="Save In",
        description="A folder for your own signs, since a demo lexicon or a zip cannot be changed",
        subtype="DIR_PATH",
    )
    stance: StringProperty(
        name="Stance",
        description="Sensor records of the arms hanging. Without them, the take's beginning is used",
        subtype="FILE_PATH",
    )
    arm: FloatProperty(
        name="Arm (cm)",
        description="The performer's, from the shoulder to the wrist. 0 takes the signer's",
        min=0,
        max=100,
    )
    rate: FloatProperty(
        name="Rate", description="Records or frames a second. 0 takes the file's, or else 15", min=0
    )
    mirrored: BoolProperty(name="Mirrored", description="The recording is a mirror image")

    def setup(self, context: bpy.types.Context) -> api.Setup:
        return api.Setup(
            bpy.path.abspath(self.stance) or None,
            self.arm / 100 or None,
            self.mirrored,
            self.rate or None,
            context.scene.signlang.encoding or None,
            video_python(context),
        )


class Studio:
    live: LiveTake | None = None
    problem = ""
    broken = False  # nothing more is read, but what was recorded can still be saved
    last: Captured | None = None
    destination: tuple[Path, str] | None = None  # the folder and gloss that the take began with
    _armature = 0  # its session_uid, which outlasts an undo
    _restore: Callable[[], None] | None = None  # the pose that it had before


def _armature() -> bpy.types.Object | None:
    return next((t for t in bpy.context.scene.objects if t.session_uid == Studio._armature), None)


def follow(live: LiveTake, armature: bpy.types.Object) -> None:
    workbench = api.workbench(armature)
    live.read_on()
    leave()
    Studio.live, Studio._armature = live, armature.session_uid
    Studio._restore = workbench.pose_keeper(switch=True)
    show()
    bpy.app.timers.register(_tick, persistent=True)


def leave() -> None:
    if bpy.app.timers.is_registered(_tick):
        bpy.app.timers.unregister(_tick)
    if Studio.live:
        Studio._restore()
    Studio.live, Studio.problem, Studio.broken = None, "", False


def catch_up() -> bool:
    """Read the records that have come, and say whether anything changed."""
    try:
        return not Studio.broken and Studio.live.read_on()
    except SignLangError as error:
        Studio.problem, Studio.broken = str(error), True
        return True


def show() -> None:
    """Pose the signer as in the latest record. Nothing is keyed."""
    armature = _armature()
    if not Studio.broken and not len(Studio.live.log):
        Studio.problem = Studio.live.passed_over
    if Studio.broken or not len(Studio.live.log) or not armature or armature.mode == "EDIT":
        return
    try:
        api.workbench(armature).show_pose(Studio.live.pose)
        Studio.problem = ""
    except SignLangError as error:
        Studio.problem = str(error)


def _tick() -> float:
    if catch_up():
        show()
        redraw("VIEW_3D")
    return _TICK


def recording() -> RawTake:
    """All that has come since Record."""
    live = Studio.live
    return live.recording(*[live.broken_off(Studio.problem)] * Studio.broken)


@persistent
def _before_loading(*_: object) -> None:
    """A take that is being recorded cannot be made again, so it is added as Stop would add it."""
    Studio.last = None
    if Studio.live and Studio.live.start is not None:
        catch_up()
        try:
            if Studio.live.recorded:
                Studio.last = filed(recording(), *Studio.destination)[1]
        except SignLangError as error:  # the take goes on, for Stop to save it elsewhere
            Studio.problem = str(error)
            return
    leave()


def register() -> None:
    bpy.utils.register_class(SIGNLANG_PG_capture)
    bpy.types.WindowManager.signlang_capture = PointerProperty(type=SIGNLANG_PG_capture)
    bpy.app.handlers.load_pre.append(_before_loading)


def unregister() -> None:
    _before_loading()
    leave()
    if _before_loading in bpy.app.handlers.load_pre:
        bpy.app.handlers.load_pre.remove(_before_loading)
    del bpy.types.WindowManager.signlang_capture
    bpy.utils.unregister_class(SIGNLANG_PG_capture)
