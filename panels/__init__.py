"""The Sign and Lexicon tabs of the viewport's sidebar, and the overlays. Drawing only."""

import bpy

from ..operators import classes_in
from . import capture, getting, lexicon, maps, output, overlay, programme, ribbon, sentence, signer

_register, _unregister = bpy.utils.register_classes_factory(
    classes_in(signer, maps, programme, sentence, output, lexicon, getting, capture)
)


def register() -> None:
    _register()
    overlay.register()
    ribbon.register()


def unregister() -> None:
    ribbon.unregister()
    overlay.unregister()
    _unregister()
