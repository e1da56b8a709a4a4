"""Python that comes in a .blend file. A rig's Python is switched off before Blender can run it.

Blender trusts appended data as much as the open file, and would also trust it in any file that we
save.
"""

import ast
import math
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import bpy

from ..render.stage import discarding

_SWITCHED_OFF = "signlang_switched_off"  # marks a block whose Python we have switched off
_FUNCTIONS = {
    *(name for name in dir(math) if name[0] != "_"),
    *("abs", "bool", "float", "int", "max", "min", "round", "sum"),
    *("clamp", "frame", "lerp", "smoothstep"),
}
_ARITHMETIC = (
    *(ast.Expression, ast.Constant, ast.Name, ast.Load, ast.Call, ast.IfExp),
    *(ast.BinOp, ast.BoolOp, ast.UnaryOp, ast.Compare, ast.Subscript, ast.List, ast.Tuple),
    *(ast.operator, ast.boolop, ast.unaryop, ast.cmpop),
)


def _is_arithmetic(driver: bpy.types.Driver) -> bool:
    if driver.type != "SCRIPTED" or driver.is_simple_expression:
        return True
    known = _FUNCTIONS | {each.name for each in driver.variables if each.is_name_valid}
    try:
        parts = list(ast.walk(ast.parse(driver.expression.strip(), mode="eval")))
    except (SyntaxError, ValueError, MemoryError):
        return False
    names = {part.id for part in parts if isinstance(part, ast.Name)}
    return names <= known and all(isinstance(part, _ARITHMETIC) for part in parts)


def _drivers(block: bpy.types.ID) -> Iterator[bpy.types.FCurve]:
    for owner in (block, getattr(block, "node_tree", None)):
        if animation := getattr(owner, "animation_data", None):
            yield from (curve for curve in animation.drivers if not curve.mute)


def _programs(block: bpy.types.ID) -> list[bpy.types.FCurve]:
    return [curve for curve in _drivers(block) if not _is_arithmetic(curve.driver)]


def _has_code(block: bpy.types.ID) -> bool:
    return getattr(block, "use_module", False) or bool(_programs(block))


@contextmanager
def appending(path: Path) -> Iterator[tuple[Any, Any]]:
    """As `bpy.data.libraries.load`. Drivers that are only arithmetic go on working."""
    before = set(bpy.data.user_map())
    with bpy.data.libraries.load(str(path)) as lists:
        yield lists
    added = bpy.data.user_map().keys() - before
    if any(block.library and _has_code(block) for block in added):
        make_local(added)  # or the code would come back when the library is next read
        added = bpy.data.user_map().keys() - before
    for block in filter(_has_code, added):
        block[_SWITCHED_OFF] = True
        for curve in _programs(block):
            curve.mute = True
        if isinstance(block, bpy.types.Text):
            block.use_module = False


def make_local(blocks: Iterable[bpy.types.ID]) -> None:
    for block in list(blocks):
        if block.override_library:
            block.make_local(clear_liboverride=True)
        elif block.library and not isinstance(block, bpy.types.Key):  # which goes with its mesh
            local = block.make_local()
            local.use_fake_user = True  # a constraint's target, say, is otherwise not saved
            if local != block:
                block.user_remap(local)


def switched_off(path: Path) -> tuple[str, ...]:
    """A warning, if a rig's Python was switched off."""
    names = sorted(block.name for block in bpy.data.user_map() if _SWITCHED_OFF in block)
    warning = (
        f"{path}: its scripts and Python drivers are switched off, in {', '.join(names[:5])}. "
        "If you trust the file and it needs them, open it in Blender and use the sidebar."
    )
    return (warning,) * bool(names)


def are_running() -> bool:
    """Whether the open file has Python, and may run it. No setting says so, so a driver is tried."""
    if bpy.app.autoexec_fail or not any(map(_has_code, bpy.data.user_map())):
        return False
    with discarding():
        scene = bpy.data.scenes.new("SignLang")
        scene.driver_add("gravity", 0).driver.expression = "(1).real"
        scene.view_layers[0].update()
        return scene.evaluated_get(scene.view_layers[0].depsgraph).gravity[0] == 1
