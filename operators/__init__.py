"""Operators: each gathers its input, calls the API and reports."""

from types import ModuleType

import bpy

from . import (
    bones,
    browser,
    capture,
    editor,
    exports,
    face,
    following,
    getting,
    lexicon,
    output,
    playhead,
    posing,
    preferences,
    problems,
    programme,
    revisions,
    sentence,
    signer,
    takes,
    transcribing,
)


def classes_in(*modules: ModuleType) -> list[type]:
    """What these modules define for Blender, in the order of definition."""
    return [
        value
        for module in modules
        for name, value in vars(module).items()
        if name.startswith("SIGNLANG_") and value.__module__ == module.__name__
    ]


_register, _unregister = bpy.utils.register_classes_factory(
    classes_in(
        preferences,
        signer,
        bones,
        lexicon,
        sentence,
        programme,
        posing,
        revisions,
        problems,
        face,
        output,
        capture,
        getting,
        transcribing,
    )
)


def register() -> None:
    browser.register()
    editor.register()
    takes.register()
    following.register()
    playhead.register()
    _register()
    exports.register()
    revisions.register()


def unregister() -> None:
    revisions.unregister()
    exports.unregister()
    _unregister()
    playhead.unregister()
    following.unregister()
    takes.unregister()
    editor.unregister()
    browser.unregister()
