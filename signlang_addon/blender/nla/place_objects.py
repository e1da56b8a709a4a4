"""Named places as objects that the animator can drag."""

import bpy
import numpy as np

from ...language.loci import USUAL_PLACES, Places, check_places
from ...signing.space import named_locus
from ..rig.armature import Rig

PLACE, _SHOWN_AT = "signlang_place", "signlang_shown_at"  # its name, and where we put it


def objects_of(armature: bpy.types.Object) -> dict[str, bpy.types.Object]:
    return {child[PLACE]: child for child in armature.children if PLACE in child}


def dragged_places(rig: Rig) -> dict[str, tuple[float, float, float]]:
    """The places that have objects, as those lie now. A usual one counts once it is moved."""
    found = {}
    for name, thing in objects_of(rig.object).items():
        stayed = np.allclose(thing.location[:], thing.get(_SHOWN_AT, np.inf), atol=1e-5)
        if name not in USUAL_PLACES or not stayed:
            position = rig.body.to_own(np.array(thing.matrix_world.translation)) / rig.body.size
            found[name] = tuple(position.round(4).tolist())
    return found


def show_places(rig: Rig, places: Places, mirror: bool, new: str = "") -> None:
    """Give every place an object. A `new` one starts ahead of the signer, ready to be dragged."""
    if new:
        places = tuple(({new: (0.0, -0.4, 0.0)} | dict(places)).items())
        check_places(places)
    present = objects_of(rig.object)
    for name in {**USUAL_PLACES, **dict(places)}.keys() - present.keys():
        thing = bpy.data.objects.new(name, None)
        thing.empty_display_type = "SPHERE"
        thing.empty_display_size = 0.025 * rig.body.size / rig.scale
        thing.show_in_front = True  # The overlay names it, in letters that can be read.
        thing.parent, thing[PLACE] = rig.object, name
        position = named_locus(rig.body, places, mirror, name).position
        thing.location = (np.linalg.inv(np.array(rig.object.matrix_world)) @ [*position, 1])[:3]
        thing[_SHOWN_AT] = thing.location[:]
        # A linked character's collections take no new object.
        own = (c for c in rig.object.users_collection if not (c.library or c.override_library))
        next(own, rig.scene.collection).objects.link(thing)
