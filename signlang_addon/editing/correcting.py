"""The verbs that add and remove edits. Each takes a plan, for what plays, and gives a document."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..motion import quat
from ..motion.vector import Array, smoothstep
from ..support.errors import SignLangError
from .bones import AXIS_ANGLE, Bones, as_angles, as_turns
from .document import Document
from .edits import ANGLES, SCALE, SLIDE, TURN, Basis, Channel, Edit, Key, at_rest, by_channel
from .keys import adopted, in_frames, values_at
from .layout import NEAR, Extent, Layout
from .plan import Plan
from .rejoining import rejoined
from .shaping import keyed_for, under_layer

Pose = Mapping[str, tuple[Array, Array, Array]]  # each bone's location, quaternion and scale


def extent_at(document: Document, frame: float) -> Extent:
    extent = document.layout.at(frame)
    if extent.kind == "outside":
        raise SignLangError("Move the playhead into a sentence first.")
    return extent


def with_keys(
    document: Document,
    keys: Mapping[Channel, Sequence[Key]],
    basis_of: Callable[[Channel], Basis],
    layouts: tuple[Layout, Layout] | None = None,
    open_between: tuple[float, float] = (0, 0),
) -> Document:
    """The document after the layer's keys on these channels have become the given ones."""
    found, layouts = by_channel(document.edits), layouts or (document.layout, document.layout)
    for channel, own in keys.items():
        edits = found.get(channel, ())
        basis = edits[0].basis if edits else basis_of(channel)
        own = [key.widened(len(basis.rest)) for key in sorted(own, key=lambda key: key.time)]
        found[channel] = adopted(edits, own, channel, basis, layouts, open_between)
    return document.with_points(found)


def _shown(plan: Plan, channel: Channel) -> list[Key]:
    return in_frames(plan.keys.get(channel, ()), plan.document.layout)


def with_control_point(plan: Plan, bones: Bones, frame: float, pose: Pose) -> Document:
    """The document with keys in the layer that make these bones show the `pose` at a frame."""
    extent = extent_at(plan.document, frame)
    strip, at, keys = plan.strip(extent.owner), [round(frame - extent.start)], {}
    frame = extent.start + at[0]
    for bone, (location, turn, scale) in pose.items():
        rotation = bones.rotation(bone)
        if rotation.name == AXIS_ANGLE:
            raise SignLangError(
                f"The bone {bone} turns by axis and angle, which cannot be combined."
            )
        for name, value in ((rotation.name, turn), (SLIDE, location), (SCALE, scale)):
            channel = Channel("", bone, name)
            basis, values = bones.basis(channel), value[None]
            if bones.poses(channel):
                values = keyed_for(bones, strip, channel, at, values)
            elif channel.name == ANGLES:
                values = as_angles(values, basis.order)
            elif channel in strip.extras:
                under = strip.extras[channel][at]
                values = values / under if channel.name == SCALE else values - under
            row, shown = tuple(values[0].round(7).tolist()), _shown(plan, channel)
            if channel == rotation or shown or np.abs(values - basis.rest).max() > 1e-4:
                here = (key for key in shown if abs(key.time - frame) < 0.5 and key.kind == "own")
                styles = next((key.styles for key in here), ())
                keys[channel] = [key for key in shown if abs(key.time - frame) >= 0.5]
                keys[channel].append(Key(frame, row, "own", styles))
    return with_keys(plan.document, keys, bones.basis)


def running_on(
    plan: Plan, bones: Bones, first: float, last: float, only: Collection[str] = ()
) -> Document:
    """Let the corrections that show at one frame go on to another. `only` names their bones."""
    keys, basis = {}, {edit.channel: edit.basis for edit in plan.document.edits}
    for channel, laid in plan.keys.items():
        row = tuple(values_at(laid, [first], basis[channel])[0].tolist())
        if at_rest(row, basis[channel]) or (only and channel.bone not in only):
            continue
        shown = _shown(plan, channel)
        own = [k for k in shown if k.kind == "own" or not first - NEAR < k.time < last + NEAR]
        within = [key for key in own if first - NEAR < key.time < last + NEAR]
        latest = max(within, key=lambda key: key.time, default=Key(first, row))
        for key in (Key(first, row), latest._replace(time=last)):
            own += [key] * all(abs(other.time - key.time) > NEAR for other in within)
        keys[channel] = own
    if not keys:
        raise SignLangError("No correction shows at this frame. Add a control point first.")
    return with_keys(plan.document, keys, bones.basis, open_between=(first, last))


def holding(
    plan: Plan, bones: Bones, first: float, last: float, ease: float, turns: Mapping[str, Array]
) -> Document:
    """Hold these bones at the given turns between two frames.

    The hold fades in and out over `ease` frames.
    """
    layout, edits = plan.document.layout, []
    extent_at(plan.document, first)
    for extent in layout.between(first - ease - 1, last + ease + 1):
        if extent.kind == "outside":
            continue
        frames = extent.start + np.arange(extent.frames + 1)
        weight = smoothstep(frames, first - ease - NEAR, first)
        weight *= 1 - smoothstep(frames, last, last + ease + NEAR)
        if weight.max() < 1e-3:
            continue
        if not extent.leads:  # A gap is generated from the held signs, and needs only what is left.
            at_sign = np.array([layout.at(frames[end]).leads for end in (0, -1)])
            begins, ends = weight[[0, -1]] * at_sign
            given = np.minimum(np.linspace(begins, ends, len(frames)), 1 - 1e-6)
            weight = np.clip((weight - given) / (1 - given), 0, 1)
            weight[[0, -1]] *= ~at_sign
        for bone, turn in turns.items():
            channel, values = bones.rotation(bone), np.tile(turn, (len(frames), 1))
            if laid := plan.keys.get(channel):
                # The layer plays over the hold, so it is taken out of it.
                basis = bones.basis(channel)
                above = values_at(laid, frames, basis)
                if channel.name == TURN:
                    values = quat.mul(values, quat.inverse(as_turns(above, TURN)))
                else:
                    under = under_layer(bones, plan.strip(extent.owner), channel, basis.order)
                    angles = as_angles(values, basis.order, under + above) - above
                    values = as_turns(angles, ANGLES, basis.order)
            channel = channel._replace(name=TURN)
            rows = np.c_[quat.continuous(values), weight]
            edits.append(Edit.dense(extent, channel, bones.basis(channel), "hold", rows))
    return plan.document.with_edits(edits)


def with_settings(document: Document, settings: Iterable[Edit]) -> Document:
    """Settings replace those of the same name and owner."""
    new = {(edit.owner, edit.channel): edit for edit in settings}
    kept = (edit for edit in document.edits if (edit.owner, edit.channel) not in new)
    return replace(document, edits=(*kept, *new.values())) if new else document


def cleared(document: Document, bones: Bones, owners: Collection[str]) -> Document:
    edits = rejoined(document.edits, bones, document.layout, document.layout, cleared=owners)
    return replace(document, edits=tuple(edits))
