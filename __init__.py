"""SignLang: signed sentences from a library of sign-language clips.

The public API is that of `signlang_addon/api/`. It is imported on first use, so that importing
this package loads neither Blender nor numpy.
"""

from importlib import import_module
from typing import Any


def __getattr__(name: str) -> Any:
    if not name.startswith("_") and name not in (
        "bl_info",
        "operators",
        "panels",
        "signlang_addon",
    ):
        api = import_module(".signlang_addon.api", __name__)
        if name in api.PUBLIC:
            return getattr(api, name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return [*globals(), *import_module(".signlang_addon.api", __name__).PUBLIC]


def register() -> None:
    """Enable the operators, the sidebar and `blender --command signlang`."""
    import_module(".registration", __name__).register()


def unregister() -> None:
    import_module(".registration", __name__).unregister()
