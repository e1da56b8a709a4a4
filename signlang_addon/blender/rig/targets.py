"""Properties that can be keyed, and the values that they have apart from their animation."""

import re
from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...motion.vector import Array
from ...support.caches import Recent

_QUOTED = r'\["((?:[^"\\]|\\.)*)"\]'
_CUSTOM = re.compile(f"(.*){_QUOTED}")
_BONE = re.compile(rf"pose\.bones{_QUOTED}\.(location|scale|rotation_\w+)")

_Range = tuple[float, float] | None  # of a curve's keys; none if it is only mixed with others


class Target(NamedTuple):
    """A property that can be keyed, as an F-curve on its holder names it."""

    holder: bpy.types.ID
    data_path: str
    index: int

    def read(self) -> float:
        value = self.holder.path_resolve(self.data_path)
        return float(value[self.index] if hasattr(value, "__len__") else value)

    def write(self, value: float) -> None:
        whole = self.holder.path_resolve(self.data_path)
        owner, name, custom = self._owner()
        if hasattr(whole, "__len__"):
            whole[self.index] = type(whole[self.index])(value)
        elif custom:
            owner[name] = type(whole)(value)
        else:
            setattr(owner, name, type(whole)(value))
        self.holder.update_tag()

    def _owner(self) -> tuple[Any, str, bool]:
        """What has the property, its name there, and whether it is a custom one."""
        if found := _CUSTOM.fullmatch(self.data_path):
            path, name = found[1], bpy.utils.unescape_identifier(found[2])
        else:
            path, _, name = self.data_path.rpartition(".")
        return self.holder.path_resolve(path) if path else self.holder, name, bool(found)

    @property
    def custom_settings(self) -> Any:
        """The default and the limits of a custom property, which can be updated; else nothing."""
        owner, name, custom = self._owner()
        return owner.id_properties_ui(name) if custom else None

    @property
    def default(self) -> float:
        """The value to which Blender adds a strip that has none beneath it."""
        if settings := self.custom_settings:
            value = settings.as_dict().get("default", 0)
        elif self.data_path.startswith("key_blocks["):
            value = 0
        else:
            owner, name, _ = self._owner()
            field = owner.bl_rna.properties[name]
            value = field.default_array if field.is_array else field.default
        return float(value[self.index] if hasattr(value, "__len__") else value)

    @property
    def limits(self) -> tuple[float, float]:
        """The least and the most that animation can set it to."""
        owner, name, _ = self._owner()
        if isinstance(owner, bpy.types.ShapeKey) and name == "value":
            return owner.slider_min, owner.slider_max
        limits = settings.as_dict() if (settings := self.custom_settings) else {}
        return limits.get("min", -np.inf), limits.get("max", np.inf)

    @property
    def bone_channel(self) -> tuple[str, str]:
        """The pose bone and the part of its transform that this is, or two empty names."""
        found = _BONE.fullmatch(self.data_path)
        return (bpy.utils.unescape_identifier(found[1]), found[2]) if found else ("", "")


def has(holder: bpy.types.ID, path: str) -> bool:
    try:
        return holder.path_resolve(path) is not None
    except ValueError:
        return False


def shape_key(key: bpy.types.Key, name: str) -> Target:
    return Target(key, f'key_blocks["{bpy.utils.escape_identifier(name)}"].value', 0)


def parts_of(owner: Any, name: str) -> list[Target]:
    """Each number of a vector property, such as a bone's location."""
    path = owner.path_from_id(name)
    return [Target(owner.id_data, path, index) for index in range(len(getattr(owner, name)))]


def rotation_of(owner: Any) -> list[Target]:
    """The numbers that turn a pose bone or an object, in the mode that it has."""
    mode = owner.rotation_mode
    return parts_of(owner, "rotation_euler" if len(mode) == 3 else f"rotation_{mode.lower()}")


def numbers_of(items: Any, name: str, width: int = 1, kind: type = np.float32) -> Array:
    """One property of all items of a collection, as (items, width)."""
    values: Array = np.empty((len(items), width), kind)
    items.foreach_get(name, values.ravel())
    return values


def matrices_of(items: Any, name: str) -> Array:
    return numbers_of(items, name, 16).reshape(-1, 4, 4).swapaxes(1, 2)


def resting(present: Mapping[Target, float]) -> dict[Target, float]:
    """The values that these properties have as part of the character, wherever the playhead is.

    One that is not animated has its present value. One that is has the nearest to its default that
    its keys reach, so a size that was keyed once counts, and a smile that comes and goes does not.
    """
    values = dict(present)
    for holder in {target.holder for target in present}:
        own = {target: value for target, value in present.items() if target.holder == holder}
        for target, keyed in key_ranges(holder, own).items():
            default = target.default
            values[target] = min(max(default, keyed[0]), keyed[1]) if keyed else default
    return values


_in_strips: Recent[dict[tuple[str, int], _Range]] = Recent(64)


def key_ranges(holder: bpy.types.ID, present: Mapping[Target, float]) -> dict[Target, _Range]:
    """For those of a holder's properties that are animated, what their keys span."""
    animation = holder.animation_data
    if not animation:
        return {}
    wanted = {(target.data_path, target.index): target for target in present}
    tracks = [track for track in animation.nla_tracks if not track.mute and track.strips]
    lists = [track.strips[:1] if _is_uniform(track) else track.strips for track in tracks]
    # A long passage has many strips, so the result is cached. The present values are part of the
    # key, so that an edit which changes them is noticed.
    found = _in_strips.get(
        (holder.session_uid, tuple(wanted), tuple(present.values()), tuple(map(len, lists))),
        lambda: _ranges(
            wanted, ((s.action, s.action_slot, s.blend_type) for own in lists for s in own)
        ),
    )
    active = [(animation.action, animation.action_slot, animation.action_blend_type)]
    return {wanted[channel]: keyed for channel, keyed in _ranges(wanted, active, found).items()}


def _is_uniform(track: bpy.types.NlaTrack) -> bool:
    """Whether it is a row of signs, which all key the same channels."""
    return track.name.startswith("SignLang") and track.strips[0].blend_type == "REPLACE"


def _ranges(
    channels: Iterable[tuple[str, int]],
    uses: Iterable[tuple[bpy.types.Action | None, Any, str]],
    earlier: Mapping[tuple[str, int], _Range] | None = None,
) -> dict[tuple[str, int], _Range]:
    found = dict(earlier or {})
    for action, slot, blend in uses:
        for bag in _bags(action, slot):
            for channel in channels:
                curve = bag.fcurves.find(channel[0], index=channel[1])
                if not curve or curve.mute or not curve.keyframe_points:
                    continue
                if blend == "REPLACE":
                    keys = numbers_of(curve.keyframe_points, "co", 2)[:, 1]
                    ends = (float(keys.min()), float(keys.max()), *(found.get(channel) or ()))
                    found[channel] = min(ends), max(ends)
                else:
                    found.setdefault(channel, None)
    return found


def _bags(action: bpy.types.Action | None, slot: Any) -> Iterator[bpy.types.ActionChannelbag]:
    for layer in action.layers if action and slot else ():
        yield from filter(None, (strip.channelbag(slot) for strip in layer.strips))
