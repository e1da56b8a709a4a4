"""The Sign tab of the viewport's sidebar, and the overlays. Drawing only."""

import bpy

from ..operators import classes_in
from . import bones, capture, correct, face, getting, lexicon, overlay, sentence, signer, text

_register, _unregister = bpy.utils.register_classes_factory(
    classes_in(signer, bones, lexicon, getting, text, sentence, face, correct, capture)
)


def register() -> None:
    _register()
    overlay.register()


def unregister() -> None:
    overlay.unregister()
    _unregister()
