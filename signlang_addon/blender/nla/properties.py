"""What SignLang stores in a .blend file. `docs/architecture.md` describes the format."""

import atexit
import os
from dataclasses import replace
from typing import Any

import bpy
from bpy.app.handlers import persistent
from bpy.props import BoolProperty, IntProperty, PointerProperty, StringProperty

from ...editing.document import Document, Line
from ...formats import document_json
from ...support.caches import Recent
from ...support.errors import SignLangError
from .. import lifetime
from . import format_1, watch
from .findings import Findings
from .layer import is_layer
from .sources import SIGNLANG_PG_lexicon, related

# These are registered on the object itself, since a library override keeps neither custom
# properties nor property groups.
_OF_AN_ARMATURE: dict[str, tuple[Any, dict[str, Any]]] = {
    "signlang_document": (StringProperty, {}),
    "signlang_layer": (PointerProperty, {"type": bpy.types.Action}),
    "signlang_combining": (BoolProperty, {}),
    "signlang_maps": (StringProperty, {}),
    "signlang_active": (IntProperty, {}),
    "signlang_row": (IntProperty, {}),
    "signlang_refusal": (StringProperty, {}),
    "signlang_dismissed": (StringProperty, {}),
    "signlang_findings": (StringProperty, {}),
}
# The layer keeps a copy of the document, since a library override loses its own copy in a Blender
# where SignLang is not enabled.
_SPARE = "signlang_document"
_decoded: Recent[Document] = Recent(16)


class Stored:
    """An armature's stored properties, with their types."""

    def __init__(self, armature: bpy.types.Object) -> None:
        ensure_registered()
        self._on: Any = armature

    @property
    def _text(self) -> str:
        text, animation = self._on.signlang_document, self._on.animation_data
        if not text and animation and animation.action and self._on.override_library:
            return animation.action.get(_SPARE, "")
        return text

    @property
    def document(self) -> Document:
        text = self._text
        if not text:
            return format_1.document_of(self._on)
        return _decoded.get(text, lambda: document_json.decode(text, self._on.name))

    @document.setter
    def document(self, document: Document) -> None:
        layer, text = self.layer, document_json.encode(document)
        _decoded.get(text, lambda: document)
        if self._on.signlang_document != text:
            self._on.signlang_active = self.active
            self._on.signlang_document = text
        if layer and self._on.override_library:
            layer[_SPARE] = text

    @property
    def readable(self) -> bool:
        """Whether the document can be read, which it cannot if a newer SignLang has written it."""
        try:
            return self.document is not None
        except SignLangError:
            return False

    @property
    def layer(self) -> bpy.types.Action | None:
        active = self._on.animation_data and self._on.animation_data.action
        return active if is_layer(active) else self._on.signlang_layer or self._on.signlang.layer

    @property
    def active(self) -> int:
        """The index of the sentence that is being edited."""
        return self._on.signlang_active if self._on.signlang_document else self._on.signlang.active

    @active.setter
    def active(self, index: int) -> None:
        if not self._on.signlang_document:  # It is still where format 1 had it.
            self.document = self.document
        self._on.signlang_active = index

    @property
    def line(self) -> Line | None:
        lines = self.document.lines
        return lines[min(self.active, len(lines) - 1)] if lines else None

    @property
    def row(self) -> int:
        """The index of the item that is chosen in the sidebar."""
        line = self.line
        return max(min(self._on.signlang_row, len(line.items) - 1), 0) if line else 0

    @row.setter
    def row(self, index: int) -> None:
        self._on.signlang_row = index

    @property
    def refusal(self) -> str:
        """Why the last change in the sidebar was not made."""
        return self._on.signlang_refusal

    @refusal.setter
    def refusal(self, text: str) -> None:
        if text != self.refusal:
            self._on.signlang_refusal = text


def scene_lexicon() -> SIGNLANG_PG_lexicon:
    ensure_registered()
    return bpy.context.scene.signlang


def relate_lexicons(scenes: list[bpy.types.Scene], saved: str) -> None:
    """Note where each lexicon is from the file that is being saved, and what the checks found."""
    for scene in scenes:
        scene.signlang.source = related(scene.signlang.source, saved)
        for thing in scene.objects:
            if thing.type != "ARMATURE" or thing.library or not (stored := Stored(thing)).readable:
                continue
            Findings(thing).save(stored.document)
            old = stored.document.lines
            lines = tuple(replace(line, source=related(line.source, saved)) for line in old)
            if [line.source for line in lines] != [line.source for line in old]:
                stored.document = replace(stored.document, lines=lines)


@persistent
def _before_saving(path: str = "") -> None:
    if path:
        relate_lexicons([scene for scene in bpy.data.scenes if not scene.library], os.fspath(path))


_HANDLERS = (("save_pre", _before_saving), *watch.HANDLERS)
_register_classes, _unregister_classes = bpy.utils.register_classes_factory(
    (SIGNLANG_PG_lexicon, *format_1.CLASSES)
)


def ensure_registered() -> None:
    """Register the properties, unless this or another copy of SignLang has done so."""
    if hasattr(bpy.types.Object, "signlang_document"):
        return
    _register_classes()
    for name, (kind, options) in _OF_AN_ARMATURE.items():
        field = kind(options={"HIDDEN"}, override={"LIBRARY_OVERRIDABLE"}, **options)
        setattr(bpy.types.Object, name, field)
    bpy.types.Scene.signlang = PointerProperty(type=SIGNLANG_PG_lexicon)
    bpy.types.Object.signlang = PointerProperty(type=format_1.CLASSES[-1])
    for event, handler in _HANDLERS:
        getattr(bpy.app.handlers, event).append(handler)
    lifetime.watch()
    atexit.register(unregister)  # The bpy module of 4.5 hangs at exit while classes are registered.


def unregister() -> None:
    atexit.unregister(unregister)
    if SIGNLANG_PG_lexicon.is_registered:
        watch.forget()
        lifetime.stop_watching()
        for event, handler in _HANDLERS:
            if handler in getattr(bpy.app.handlers, event):
                getattr(bpy.app.handlers, event).remove(handler)
        for name in ("signlang", *_OF_AN_ARMATURE):
            delattr(bpy.types.Object, name)
        del bpy.types.Scene.signlang
        _unregister_classes()
