"""The window's editors, and the mouse and the keyboard, whose events go through Blender's keymaps."""

import shutil

import bpy
from bpy_extras.view3d_utils import location_3d_to_region_2d

from signlang.operators import following, playhead

VIEW, NLA, DOPE, GRAPH = "VIEW_3D", "NLA_EDITOR", "DOPESHEET_EDITOR", "GRAPH_EDITOR"
_DIGITS = ("ZERO", "ONE", "TWO", "THREE", "FOUR", "FIVE", "SIX", "SEVEN", "EIGHT", "NINE")
_KEYS = {".": "PERIOD", "-": "MINUS", **dict(zip("0123456789", _DIGITS, strict=True))}
_TIMERS = (following._follow, playhead.follow, playhead._show)
mouse = {"x": 0, "y": 0}


def window():
    return bpy.context.window_manager.windows[0]


def area(kind):
    return next(found for found in window().screen.areas if found.type == kind)


def region(kind, part="WINDOW"):
    return next(found for found in area(kind).regions if found.type == part)


def inside(kind, part="WINDOW"):
    return bpy.context.temp_override(window=window(), area=area(kind), region=region(kind, part))


def move_to(x, y):
    mouse.update(x=int(x), y=int(y))
    window().event_simulate("MOUSEMOVE", "NOTHING", **mouse)
    yield


def move_by(x, y):
    yield from move_to(mouse["x"] + x, mouse["y"] + y)


def _stroke(key, text="", **held):
    window().event_simulate(key, "PRESS", **mouse, **held, **({"unicode": text} if text else {}))
    window().event_simulate(key, "RELEASE", **mouse)


def write(text):
    for letter in text:
        _stroke(_KEYS.get(letter, letter.upper() if letter.isalpha() else "SPACE"), letter)
    yield


def keys(strokes):
    """Press keys where the mouse is, such as "ctrl+Z" or "R X 20 RET", and wait for what follows."""
    for stroke in strokes.split():
        *held, key = stroke.split("+")
        if key[-1].isdigit():
            yield from write(key)
        else:
            _stroke(key, **dict.fromkeys(held, True))
        yield
        yield
    yield from settled()


def keys_in(kind, strokes):
    own = region(kind)
    yield from move_to(own.x + own.width * 0.3, own.y + own.height * 0.2)
    yield from move_by(2, 2)
    yield from keys(strokes)


def settled():
    """Wait until the sentence has followed the keys, unless it has to wait for the animator."""
    for _ in range(200):
        yield
        running = [operator.bl_idname for operator in window().modal_operators]
        working = any(name.endswith(("build_sentence", "refresh")) for name in running)
        waiting = running or bpy.context.scene.is_nla_tweakmode or following.is_playing()
        if not working and (waiting or not any(map(bpy.app.timers.is_registered, _TIMERS))):
            return
        yield 0.05
    raise AssertionError("SignLang does not come to rest.")


def finished():
    """Wait for work that shows its progress."""
    while window().modal_operators:
        yield 0.25
    yield from settled()


def click_on(position):
    """Click in the viewport on a position in the world."""
    own = region(VIEW)
    spot = location_3d_to_region_2d(own, own.data, position)
    yield from move_to(own.x + spot.x, own.y + spot.y)
    yield from keys("LEFTMOUSE")


def picture(name):
    """Xvfb keeps the screen in a file in the walk's folder."""
    viewports = [own.spaces[0] for own in window().screen.areas if own.type == VIEW]
    hiding = [space for space in viewports if not space.show_object_viewport_mesh]
    for space in hiding:
        space.show_object_viewport_mesh = True
    for own in window().screen.areas:
        own.tag_redraw()
    yield from [0.25] * 4
    shutil.copy("Xvfb_screen0", f"{name}.xwd")
    for space in hiding:
        space.show_object_viewport_mesh = False
