"""Clicking buttons and typing in fields. They are found by moving the mouse over them."""

import inspect
import re
from pathlib import Path

import bpy

from . import screen
from .screen import VIEW

SIDEBAR = (VIEW, "UI")
_spots = {}  # where each button was last seen, by what it does
_copies = []
_PAGES = {
    "time": "speed hold transition automatic letter clip_in clip_out target finger",
    "space": "place origin size turn repeat show_places",
    "face": "face mouth",
    "correct": "move_hand apply_handshape add_control_point hold_pose run_on clear_edits "
    "save_corrections save_action move_point",
    "style": "liveliness",
}
# Pixels, for the buttons that are small or lie off the usual lines.
_FROM_THE_RIGHT = {
    "dismiss": 50,
    "retype": 70,
    "call_panel": 50,
    "refresh": 160,
    "remove_sentence": 92,
    "view": 150,
    "next_problem": 95,
    "render_video": 95,
    "pin": 165,
}
_MENU = ("load_video", "import_subtitles", "export_script", "import_script", "move_to_character")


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
        return (
            re.sub(r"_\d$", "", found).endswith(name)
            or f".{name}(" in found
            or (name[-1] == ")" and f".{name[:-1]}" in found)
        )

    page = next((own for own in _PAGES if _short(name) in _PAGES[own].split()), "")
    if page and where == SIDEBAR:
        yield from turn_to(page)
    own, scale = screen.region(*where), bpy.context.preferences.system.ui_scale
    own.tag_redraw()
    yield
    known = [spot for found, spot in _spots.items() if fits(found)][::-1]
    across = [own.width * share for share in (0.7, 0.3, 0.5)]
    if _short(name) in _FROM_THE_RIGHT:
        across = [own.width - _FROM_THE_RIGHT[_short(name)] * scale]
    grid = [
        (own.x + x, own.y + own.height - 18 * scale * (line + 0.5))
        for x in across
        for line in range(int(own.height / (18 * scale)))
    ]
    if known:  # It has most likely moved up or down a little.
        grid.sort(key=lambda spot: (spot[0] != known[0][0], abs(spot[1] - known[0][1])))
    elif page and (tabs := _spots.get("signlang.page")):
        grid.sort(key=lambda spot: (spot[1] > tabs[1], abs(spot[1] - tabs[1])))
    for spot in (*known, *grid):
        yield from screen.move_to(*spot)
        yield from screen.move_by(1, 0)  # The first move only leaves the button before.
        found = _hovered(where)
        _spots.pop(found, None)
        _spots[found] = spot
        if fits(found):
            return
    raise AssertionError(f"There is no '{name}' to click on, or it is locked.")


def _short(name):
    return name.rpartition(".")[2].partition("(")[0]


def turn_to(page):
    """Click on the tab of one of the pages beneath the sentence's rows."""
    fields, own = bpy.context.window_manager.signlang, screen.region(*SIDEBAR)
    if page != fields.page:
        yield from hover("signlang.page")
        scale, share = bpy.context.preferences.system.ui_scale, (list(_PAGES).index(page) + 0.5) / 5
        x = own.x + 16 * scale + share * (own.width - 56 * scale)
        yield from screen.move_to(x, screen.mouse["y"])
        yield from screen.move_by(1, 0)
        yield from screen.keys("LEFTMOUSE")
        assert fields.page == page, fields.page


def click(name, then=""):
    """Click a button of the sidebar, and perhaps answer its dialog with keys."""
    yield from hover(name)
    yield from screen.keys(f"LEFTMOUSE {then}")


def fill(name, value, where=SIDEBAR):
    yield from hover(name if where != SIDEBAR or "." in name else f"signlang_editor.{name}", where)
    yield from screen.keys("LEFTMOUSE ctrl+A")
    yield from screen.write(str(value))
    yield from screen.keys("RET")


def programme_menu(name):
    """Choose an entry of the menu that stands beside the Programme panel's minus."""
    yield from hover("remove_sentence")
    yield from screen.move_by(21, 0)
    yield from screen.move_by(1, 0)
    yield from screen.keys(f"LEFTMOUSE {_MENU.index(name) + 1}")


def choose_file(name):
    """Answer the file browser, and wait until the work is done."""
    yield from [0.25] * 4
    dialog = bpy.context.window_manager.windows[-1]
    browser = dialog.screen.areas[0]
    folder, _, file = name.rpartition("/")
    Path(folder).mkdir(exist_ok=True)
    browser.spaces[0].params.directory = bytes(Path(folder).resolve())
    if file:
        browser.spaces[0].params.filename = file
    yield from [0.25] * 4
    with bpy.context.temp_override(window=dialog, area=browser):
        bpy.ops.file.execute()
    yield from [0.25] * 2
    yield from screen.finished()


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
