"""Add SignLang to Blender, and take it out again."""

import atexit
from typing import Any

import bpy

from . import operators, panels
from .signlang_addon import cli
from .signlang_addon.blender.nla import properties
from .signlang_addon.support.caches import forget_all
from .signlang_addon.support.resources import table

_commands: list[object] = []


def _translations() -> dict[str, Any]:
    """Blender looks operators' names up apart from other text, so each is given for both."""
    return {
        locale: {(kind, text): own for text, own in texts.items() for kind in ("*", "Operator")}
        for locale, texts in table("translations").items()
    }


def register() -> None:
    if _commands:
        return
    properties.ensure_registered()
    operators.register()
    panels.register()
    bpy.app.translations.register(__package__, _translations())
    _commands.append(bpy.utils.register_cli_command("signlang", cli.main))  # type: ignore[func-returns-value]
    atexit.register(unregister)  # the bpy module of 4.5 hangs at exit while classes are registered


def unregister() -> None:
    atexit.unregister(unregister)
    if not _commands:
        return
    bpy.utils.unregister_cli_command(_commands.pop())
    bpy.app.translations.unregister(__package__)
    panels.unregister()
    operators.unregister()
    properties.unregister()
    forget_all()
