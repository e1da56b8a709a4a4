"""The layer: one Action that Blender combines with the strips, and whose keys are the control points.

It is the active Action of the armature, and of each set of shape keys through a slot of its own. So
the I key and auto-key store a pose as its difference from the generated motion.
"""

from collections.abc import Collection, Iterable, Sequence
from typing import Any

import bpy
import numpy as np

from ...editing.edits import AT_REST, BEZIER, Channel, Key, Style, unless_plain
from ...support.caches import remembered
from .actions import channelbag_of, curves_of
from .curves import Curves, by_path, channel_at, new_curve, numbers, path_of, unsampled
from .generated import RECORD

BAKED = "signlang_baked"  # marks an Action that stands for the sentences, and is kept in the file
_LAYER = "signlang_edits"  # marks the layer
_TRACK = "SignLang edits"
_GENERATED = 5  # Blender's number for the key type Generated, which marks our keys
_SET_BY_HAND = (0, 3)  # its numbers for the handle types Free and Aligned
_ENUMS, _FLOATS = Style._fields[:5], Style._fields[5:8]
_POINTS = ("co", "handle_left", "handle_right")
_SELECTION = ("select_control_point", "select_left_handle", "select_right_handle")


def bags(layer: bpy.types.Action) -> dict[str, bpy.types.ActionChannelbag]:
    """The layer's curves, by the name of their holder.

    Blender may add slots for materials and the like, which are left out.
    """
    slots = [slot for slot in layer.slots[1:] if slot.target_id_type == "KEY"]
    return {"": channelbag_of(layer)} | {s.name_display: channelbag_of(layer, s) for s in slots}


def holder_of(
    layer: bpy.types.Action, armature: bpy.types.Object, channel: Channel
) -> bpy.types.ID | None:
    slots = (slot for slot in layer.slots[1:] if slot.name_display == channel.holder)
    return next((user for s in slots for user in s.users()), None) if channel.holder else armature


def channels(layer: bpy.types.Action) -> dict[Channel, dict[int, bpy.types.FCurve]]:
    """The layer's curves that pose the character, by channel.

    Keys that move the whole object are left out, so they stay at their frames when sentences move.
    """
    return {
        channel_at(path, holder): unsampled(curves)
        for holder, bag in bags(layer).items()
        for path, curves in by_path(bag.fcurves).items()
        if path.startswith(("pose.bones[", "[", "key_blocks["))
    }


def keys_in(curves: Curves) -> tuple[Key, ...]:
    """A key for each frame in which one of the curves has one. Generated keys are read as stops."""
    rows = []
    for index, curve in curves.items():
        if len(curve.keyframe_points):
            columns = [numbers(curve, name, 2) for name in _POINTS]
            columns += [numbers(curve, name, kind=np.int32) for name in _ENUMS]
            columns += [numbers(curve, name) for name in _FLOATS]
            rows.append((index, np.hstack(columns, dtype=np.float32).tobytes()))
    return _keys(tuple(rows), max(curves) + 1) if rows else ()


@remembered(1024)
def _keys(rows: tuple[tuple[int, bytes], ...], width: int) -> tuple[Key, ...]:
    columns: dict[float, tuple[float, list[Any], list[Style], list[bool]]] = {}
    for index, row in rows:
        for x, y, *rest in np.frombuffer(row, np.float32).reshape(-1, 14).tolist():
            kind, easing, type_, left, right = map(int, rest[4:9])
            handles = [
                (rest[at] - (x, y)[at % 2]) * (kind_ in _SET_BY_HAND)
                for at, kind_ in enumerate((left, left, right, right))
            ]
            back, swing, period = rest[9:] if kind > BEZIER else (0.0, 0.0, 0.0)
            easing *= kind > BEZIER
            _, values, styles, ours = columns.setdefault(
                round(x, 2), (x, [None] * width, [Style()] * width, [])
            )
            values[index] = y
            styles[index] = Style(
                kind, easing, type_ % _GENERATED, left, right, back, swing, period, tuple(handles)
            )
            ours.append(type_ == _GENERATED)
    return tuple(
        Key(x, tuple(values), "stop" if all(ours) else "own", unless_plain(styles))
        for _, (x, values, styles, ours) in sorted(columns.items())
    )


def write(
    layer: bpy.types.Action,
    channel: Channel,
    curves: dict[int, bpy.types.FCurve],
    keys: Sequence[Key],
    rest: tuple[float, ...],
) -> None:
    """Give a channel's curves these keys.

    The curves stay, with their modifiers, even if no key does.
    """
    bag = bags(layer).get(channel.holder)
    width = max(len(keys[0].values) if keys else 0, max(curves, default=-1) + 1)
    for index in range(width if bag else 0):
        own = [key for key in keys if index < len(key.values) and key.values[index] is not None]
        if not own and index not in curves:
            continue
        curve = curves[index] = curves.get(index) or new_curve(bag, path_of(channel), index)
        # On a curve with no key, modifiers would be added to zero, and not to the value at rest.
        own = own or [Key(0, rest, "stop")] * bool(curve.modifiers)
        points, styles = curve.keyframe_points, [key.style(index) for key in own]
        if len(points) != len(own):
            chosen = [{key.co.x for key in points if getattr(key, name)} for name in _SELECTION]
            points.clear()
            points.add(len(own))
            for name, frames in zip(_SELECTION, chosen, strict=True):
                points.foreach_set(name, [key.time in frames for key in own])
        for name in (*_ENUMS, *_FLOATS):
            points.foreach_set(name, [getattr(style, name) for style in styles])
        types = [key.style(index).type if key.kind == "own" else _GENERATED for key in own]
        points.foreach_set("type", types)
        at = np.array([(key.time, key.values[index]) for key in own], np.float32).reshape(-1, 2)
        handles = np.array([style.handles for style in styles], np.float32).reshape(-1, 4)
        for name, offsets in zip(_POINTS, (0, handles[:, :2], handles[:, 2:]), strict=True):
            points.foreach_set(name, (at + offsets).ravel())
        curve.update()
    layer.update_tag()


def offer(
    layer: bpy.types.Action,
    wanted: Iterable[Channel],
    present: dict[Channel, dict[int, bpy.types.FCurve]],
) -> None:
    """Give these channels empty curves, since Blender 5 auto-keys only a channel that has one."""
    bag = channelbag_of(layer)
    for channel in wanted:
        for index in range(len(AT_REST.get(channel.name, ()))):
            if index not in present.get(channel, ()):
                present.setdefault(channel, {})[index] = new_curve(bag, path_of(channel), index)


def is_layer(action: bpy.types.Action | None) -> bool:
    """A copy of the layer is one too, such as Blender gives to a duplicate of the character."""
    return action is not None and _LAYER in action


def own_layer(armature: bpy.types.Object, found: bpy.types.Action | None) -> bpy.types.Action:
    """Make the layer that was `found` the armature's alone, or give it a new one."""
    layer, before = found, armature.signlang_layer
    others = [thing.signlang_layer for thing in bpy.data.objects if thing != armature]
    if layer is None:
        layer = bpy.data.actions.new(f"{armature.name} edits")
        layer.slots.new("OBJECT", armature.name)
    elif layer.library or layer in others:
        layer = layer.copy()
    if before and before != layer and before not in others:
        before.use_fake_user = True  # The animator has gone on with another version of it.
    if before != layer or not is_layer(layer):
        armature.signlang_layer, layer[_LAYER] = layer, True
    return layer


def give_up(layer: bpy.types.Action) -> None:
    """Keep a layer as an ordinary Action, after Blender's Bake Action has filled it with whole poses."""
    layer.pop(_LAYER, None)
    layer.name, layer[BAKED], layer.use_fake_user = f"{layer.name} baked", True, True


def activate(holder: bpy.types.ID, layer: bpy.types.Action, frames: range) -> None:
    """Let the layer play on a holder: as its active Action or, while another is that, as a strip."""
    animation = holder.animation_data or holder.animation_data_create()
    free = animation.action is None or is_layer(animation.action) or BAKED in animation.action
    used = animation.last_slot_identifier if free else ""
    for track in list(animation.nla_tracks):  # Pushed down, the layer would count twice.
        for strip in {s for s in (*track.strips[:1], *track.strips[-1:]) if is_layer(s.action)}:
            used = strip.last_slot_identifier
            track.strips.remove(strip)
            if not track.strips:
                animation.nla_tracks.remove(track)
    slot = layer.slots[0] if holder.id_type == "OBJECT" else layer.slots.get(used)
    if free:
        slot = slot or layer.slots.get(f"KE{holder.name}") or layer.slots.new("KEY", holder.name)
        if animation.action != layer or animation.action_slot != slot:
            animation.action = layer
            animation.action_slot = slot
        if animation.action_blend_type != "COMBINE":
            animation.action_blend_type, animation.action_extrapolation = "COMBINE", "HOLD"
    elif slot:
        track = animation.nla_tracks.new()
        strip = track.strips.new(_TRACK, frames.start, layer)
        strip.action_slot, strip.use_sync_length, track.name = slot, False, _TRACK
        strip.action_frame_start = strip.frame_start_raw = min(layer.frame_range[0], frames.start)
        strip.action_frame_end = strip.frame_end_raw = max(layer.frame_range[1], frames.stop)
        strip.blend_type, strip.extrapolation = "COMBINE", "HOLD"


def step_aside(
    armature: bpy.types.Object, signs: Collection[bpy.types.Action], first: bool, bones: set[str]
) -> list[str]:
    """Move an active Action that would hide the sentences. Any other stays, as on any rig.

    One that was there before the `first` sentence goes beneath it. `bones` are those that we key.
    """
    animation = armature.animation_data or armature.animation_data_create()
    action = animation.action
    if action is None or is_layer(action):
        return []
    keyed = {channel_at(curve.data_path).bone for curve in curves_of(action) if not curve.is_empty}
    hidden = keyed & bones if animation.action_blend_type == "REPLACE" else set()
    if action in signs or BAKED in action or not keyed:
        animation.action = None
        kept = f"The sentences play again. The baked Action '{action.name}' is kept in the file."
        # Keys that were changed in a bake of ours have just become edits, and must not do so twice.
        return [kept] * (BAKED in action and not action.pop(RECORD, None))
    if not first and 2 * len(hidden) < len(bones):
        names = ", ".join(sorted(hidden)[:4])
        warning = f"The active Action '{action.name}' plays in place of the signing on {names}."
        return [warning] if hidden else []
    track = animation.nla_tracks.new()
    strip = track.strips.new(action.name, int(action.frame_range[0]), action)
    strip.action_slot, strip.blend_type = animation.action_slot, animation.action_blend_type
    strip.extrapolation, strip.use_sync_length = animation.action_extrapolation, True
    track.name, track.mute, animation.action = action.name, not first, None
    return [
        f"The active Action '{action.name}' was pushed down to a {'muted ' * track.mute}track of its own."
    ]


def keep_blending(armature: bpy.types.Object) -> None:
    """Set the blend mode to Combine when the layer becomes active, and to Replace for another Action.

    Blender keeps one blend mode on the armature, whichever Action is active.
    """
    animation = armature.animation_data
    if animation and armature.signlang_layer and not animation.use_tweak_mode:
        combining = is_layer(animation.action)
        if combining != armature.signlang_combining:
            armature.signlang_combining = combining
            animation.action_blend_type = "COMBINE" if combining else "REPLACE"
