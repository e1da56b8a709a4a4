"""Clicking buttons and typing in fields. They are found by moving the mouse over them."""

import inspect

import bpy

from . import screen
from .screen import VIEW

SIDEBAR = (VIEW, "UI")
_spots = {}  # where each button was last seen, by what it does
_copies = []


def _hovered(where):
    """The path of the field under the mouse, or the button's command."""
    with screen.inside(*where):
        if bpy.context.property:
            return bpy.context.property[1]
        if bpy.ops.ui.copy_python_command_button.poll():
            bpy.ops.ui.copy_python_command_button()
            return bpy.context.window_manager.clipboard
    return ""


def hover(name, where=SIDEBAR):
    """Put the mouse on a field whose path ends with `name`, or a button whose command has it."""

    def fits(found):
        return found.endswith(name) or f".{name}(" in found

    own, row = screen.region(*where), 18 * bpy.context.preferences.system.ui_scale
    own.tag_redraw()
    yield
    known = [spot for found, spot in _spots.items() if fits(found)]
    grid = [
        (own.x + own.width * share, own.y + own.height - row * (line + 0.5))
        for share in (0.7, 0.3, 0.5)
        for line in range(int(own.height / row))
    ]
    for spot in (*known, *sorted(grid, key=lambda s: abs(s[1] - known[0][1]) if known else 0)):
        yield from screen.move_to(*spot)
        yield from screen.move_by(1, 0)  # The first move only leaves the button before.
        found = _hovered(where)
        _spots[found] = spot
        if fits(found):
            return
    raise AssertionError(f"There is no '{name}' to click on, or it is locked.")


def click(name, then=""):
    """Click a button of the sidebar, and perhaps answer its dialog with keys."""
    yield from hover(name)
    yield from screen.keys(f"LEFTMOUSE {then}")


def fill(name, value, where=SIDEBAR):
    yield from hover(name if where != SIDEBAR else f"signlang_editor.{name}", where)
    yield from screen.keys("LEFTMOUSE ctrl+A")
    yield from screen.write(str(value))
    yield from screen.keys("RET")


def scroll(notches):
    sidebar = screen.region(*SIDEBAR)
    yield from screen.move_to(sidebar.x + 12, sidebar.y + sidebar.height // 2)
    yield from screen.keys(f"WHEEL{'DOWN' if notches > 0 else 'UP'}MOUSE " * abs(notches))


def show_tab(name):
    with screen.inside(VIEW):  # Blender crashes if no window is in the context.
        screen.area(VIEW).spaces[0].show_region_ui = True
    screen.area(VIEW).tag_redraw()
    yield from [0.1] * 3
    screen.region(*SIDEBAR).active_panel_category = name
    screen.area(VIEW).tag_redraw()
    yield


def open_only(*names):
    """Blender has no call that opens a panel, so open copies are registered in a tab of their own."""
    while _copies:
        bpy.utils.unregister_class(_copies.pop())
    for name in names:
        panel = getattr(bpy.types, f"SIGNLANG_PT_{name}")
        own = {key: value for key, value in vars(panel).items() if inspect.isfunction(value)}
        own |= {"bl_label": panel.bl_label, "bl_category": "Open"}
        _copies.append(type(f"OPEN_PT_{name}", panel.__bases__, own))
        bpy.utils.register_class(_copies[-1])
    yield from show_tab("Open")
