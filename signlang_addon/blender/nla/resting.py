"""What a property is when no edit moves it."""

from contextlib import suppress

import bpy

from ...editing.edits import AT_REST, Channel
from ..rig.targets import Target
from .actions import curves_of
from .curves import path_of

# What Blender raises when a property or its holder no longer exists.
_GONE = (ValueError, TypeError, KeyError, AttributeError)


def standing_values(holder: bpy.types.ID) -> dict[str, float]:
    """The present values of a holder's shape keys or custom properties, by data path."""
    if isinstance(holder, bpy.types.Key):
        return {key.path_from_id("value"): key.value for key in holder.key_blocks if key.value}
    return {
        path_of(Channel("", bone, f'["{bpy.utils.escape_identifier(name)}"]')): value
        for bone, owner in (("", holder), *holder.pose.bones.items())
        for name, value in owner.items()
        if isinstance(value, int | float)
    }


def rest_of(
    holder: bpy.types.ID, channel: Channel, width: int, standing: dict[str, float]
) -> tuple[float, ...]:
    """The layer's value that changes nothing.

    Blender combines a key with the strips by its difference from the property's default. A property
    that no strip keys has the value of the key itself, so that must be the one it was `standing` at.
    """
    if channel.name in AT_REST:
        return AT_REST[channel.name]
    with suppress(*_GONE):
        path, tracks = path_of(channel), holder.animation_data.nla_tracks
        below = (
            s.action for track in tracks for s in track.strips[:1] if s.blend_type != "COMBINE"
        )
        if path in standing and all(c.data_path != path for own in below for c in curves_of(own)):
            return (float(standing[path]),)
        return tuple(Target(holder, path, index).default for index in range(width))
    return (0.0,) * width


def relax(holder: bpy.types.ID, path: str, rest: tuple[float, ...]) -> None:
    """Set a property that is no longer keyed to its `rest`, or it would stay as it was last shown."""
    with suppress(*_GONE):
        for index, value in enumerate(rest):
            if (target := Target(holder, path, index)).read() != value:
                target.write(value)
