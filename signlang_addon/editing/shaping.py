"""Put edits on generated motion: what each strip holds, and what then plays under the layer."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from itertools import groupby

import numpy as np

from ..lexicon.perform import Performance
from ..motion import quat
from ..motion.skeleton import Clip, joined
from ..motion.vector import Array
from ..signing.edits import Edits
from ..signing.timeline import Segment
from ..support.caches import remembered
from .bones import Bones, as_angles, as_turns, combined
from .edits import ANGLES, TURN, Channel, Edit, at_rest
from .keys import Laid, values_at
from .layout import NEAR, Extent, Layout

Values = Mapping[Channel, Array]


@dataclass(frozen=True, eq=False)
class Keyed:
    """What a strip holds."""

    clip: Clip
    extras: Values = field(default_factory=dict)  # channels that a clip has no place for
    edited: bool = False  # whether the animator has changed its keys

    @cached_property
    def digest(self) -> str:
        extras = b"".join(repr(c).encode() + own.tobytes() for c, own in self.extras.items())
        return self.clip.digest + (blake2b(extras, digest_size=6).hexdigest() if extras else "")


_plain = remembered(8192)(Keyed)


def times_of(extent: Extent) -> Array:
    return np.linspace(extent.first, extent.last, extent.frames + 1)


@remembered(2048)
def in_strip(bones: Bones, clip: Clip, edits: tuple[Edit, ...], first: float, last: float) -> Keyed:
    times, own, extras = (
        np.linspace(first, last, len(clip)),
        dict[Channel, Array](),
        dict[Channel, Array](),
    )
    for edit in (edit for edit in edits if edit.kind in ("strip", "hold") and edit.keys):
        channel, values = edit.channel, edit.at(times)
        if not bones.poses(channel):
            extras[channel] = combined(
                channel.name, extras.get(channel, np.array(edit.basis.rest)), values
            )
            continue
        under = own[channel] if channel in own else bones.values(clip, channel)
        if edit.kind == "hold":
            own[channel] = quat.slerp(under, as_turns(values[:, :4], TURN), values[:, 4])
        else:
            own[channel] = combined(channel.name, under, values)
    return Keyed(bones.posed(clip, own), extras, any(edit.kind == "strip" for edit in edits))


def under_layer(bones: Bones, keyed: Keyed, channel: Channel, order: str) -> Array:
    return (
        keyed.extras[channel]
        if channel in keyed.extras
        else bones.values(keyed.clip, channel, order)
    )


def keyed_for(
    bones: Bones, keyed: Keyed, channel: Channel, frames: Sequence[int], pose: Array
) -> Array:
    """The values that the layer needs in these frames of a strip to show a quaternion or a location."""
    order = bones.basis(channel).order
    under = under_layer(bones, keyed, channel, order)[frames]
    if channel.name == TURN:
        return quat.positive(quat.relative(under, pose))
    return (as_angles(pose, order, under) if channel.name == ANGLES else pose) - under


def layered(bones: Bones, keyed: Keyed, layer: Values, orders: Mapping[Channel, str]) -> Clip:
    """A strip with the layer's values on top."""
    own = {}
    for channel, change in layer.items():
        values = combined(channel.name, under_layer(bones, keyed, channel, orders[channel]), change)
        if channel.name == ANGLES:
            channel, values = channel._replace(name=TURN), as_turns(values, ANGLES, orders[channel])
        own[channel] = values
    return bones.posed(keyed.clip, own)


@remembered(2048)
def playing(bones: Bones, keyed: Keyed, edits: tuple[Edit, ...], first: float, last: float) -> Clip:
    times, points = (
        np.linspace(first, last, len(keyed.clip)),
        [e for e in edits if e.kind == "points"],
    )
    orders = {edit.channel: edit.basis.order for edit in points}
    return layered(bones, keyed, {edit.channel: edit.at(times) for edit in points}, orders)


@remembered(2048)
def _edited_sign(bones: Bones, sign: Performance, edits: tuple[Edit, ...]) -> Performance:
    ends = float(sign.times[0]), float(sign.times[-1])
    return replace(
        sign, clip=playing(bones, in_strip(bones, sign.clip, edits, *ends), edits, *ends)
    )


@dataclass
class LineEdits(Edits):
    """A sentence's edits, as the composer asks for them."""

    bones: Bones
    uids: Sequence[int]
    owned: Mapping[str, tuple[Edit, ...]]

    def _of(self, index: int, part: str) -> tuple[Edit, ...]:
        return self.owned.get(f"{self.uids[index]}/{part}", ()) if self.owned else ()

    def sign(self, index: int, part: str, sign: Performance, kept: bool = False) -> Performance:
        edits = tuple(edit for edit in self._of(index, part) if not (kept and edit.runs_on))
        return _edited_sign(self.bones, sign, edits) if edits else sign

    def point(self, index: int, part: str, clip: Clip) -> Clip:
        edits = self._of(index, part)
        return (
            playing(self.bones, in_strip(self.bones, clip, edits, 0, 1), edits, 0, 1)
            if edits
            else clip
        )

    def setting(self, index: int, part: str, name: str) -> tuple[float, ...]:
        own = (e for e in self._of(index, part) if e.kind == "setting" and e.channel.name == name)
        return next((edit.keys[0].values for edit in own), ())


def shaped(
    bones: Bones,
    segments: Sequence[Segment],
    extents: Sequence[Extent],
    owned: Mapping[str, tuple[Edit, ...]],
    keys: Mapping[Channel, list[Laid]],
    layout: Layout,
) -> tuple[list[Keyed], list[Clip]]:
    """For each segment of a sentence, what its strip holds and what plays."""
    strips, clips = (
        [_plain(segment.base) for segment in segments],
        [segment.clip for segment in segments],
    )
    edits = [owned.get(extent.owner, ()) for extent in extents]

    def shape(index: int, keyed: Keyed) -> None:
        ends = extents[index][4:6]
        own = in_strip(bones, keyed.clip, edits[index], *ends)
        strips[index] = _with_angles(bones, own, keyed) if keyed.extras else own
        clips[index] = playing(bones, strips[index], edits[index], *ends)

    if not any(edits):
        return strips, clips
    for index in reversed([index for index, extent in enumerate(extents) if extent.leads]):
        # With no transition between two signs, Blender shows the earlier strip in the frame they share.
        if index + 1 < len(extents) and extents[index + 1].leads and edits[index + 1]:
            shape(index, Keyed(_ending_in(segments[index].base, strips[index + 1].clip)))
        elif edits[index]:
            shape(index, strips[index])
    for leads, run in groupby(range(len(extents)), key=lambda index: extents[index].leads):
        gap = list(run)
        first, last = gap[0], gap[-1]
        if leads or not any(edits[max(first - 1, 0) : last + 2]):
            continue
        before = clips[first - 1] if first and edits[first - 1] else None
        after = clips[last + 1] if any(edits[last + 1 : last + 2]) else None
        seams = [extents[first].start] * (first > 0) + [extents[last].end] * (
            last + 1 < len(extents)
        )
        carried = {
            edit.channel: edit
            for index in gap
            for edit in edits[index]
            if edit.kind == "points" and not edit.closed
        }
        for index in gap:
            base = _meeting(
                segments[index].base,
                before if index == first else None,
                after if index == last else None,
            )
            shares = tuple(
                share
                for edit in carried.values()
                if (
                    share := _carried(
                        edit, keys[edit.channel], seams, extents[first : last + 1], extents[index]
                    )
                )
            )
            if edits[index] or shares or base is not segments[index].base:
                shape(index, _without(bones, base, shares))
    return strips, seamed(strips, clips)


def seamed(strips: Sequence[Keyed], clips: Sequence[Clip]) -> list[Clip]:
    """Blender shows the earlier of two strips in the frame that they share, even if it was edited there."""
    later = zip(strips, clips, clips[1:], strict=False)
    return [
        clips[0],
        *(_beginning_in(clip, before) if strip.edited else clip for strip, before, clip in later),
    ]


def _carried(
    edit: Edit, keys: list[Laid], seams: list[float], gap: Sequence[Extent], extent: Extent
) -> Edit | None:
    """The part of the layer in a gap that comes from the signs around it.

    A gap is generated from those signs as they are corrected, so it has that part already.
    """
    basis, values = edit.basis, values_at(keys, seams, edit.basis)
    if all(at_rest(row, basis) for row in values.tolist()):
        return None
    stops = (
        one
        for one in keys
        if one.key.kind == "stop" and gap[0].start - NEAR < one.frame < gap[-1].end + NEAR
    )
    knots = {one.frame: np.array(basis.rest) for one in stops} | dict(
        zip(seams, values, strict=True)
    )
    at, frames = sorted(knots), np.linspace(extent.start, extent.end, extent.frames + 1)
    curves = [np.interp(frames, at, curve) for curve in np.array([knots[frame] for frame in at]).T]
    return Edit.dense(
        "", edit.channel, basis, "strip", frames - extent.start, np.stack(curves, axis=1)
    )


@remembered(1024)
def _without(bones: Bones, clip: Clip, shares: tuple[Edit, ...]) -> Keyed:
    own, angles = {}, {}
    for share in shares:
        channel, order = share.channel, share.basis.order
        values = share.at(np.arange(len(clip)))
        values = quat.inverse(values) if channel.name == TURN else -values
        values = combined(channel.name, bones.values(clip, channel, order), values)
        if channel.name == ANGLES:  # The layer adds to these very angles, and not to their twins.
            angles[channel] = values
            channel, values = channel._replace(name=TURN), as_turns(values, ANGLES, order)
        own[channel] = values
    return Keyed(bones.posed(clip, own), angles)


@remembered(1024)
def _with_angles(bones: Bones, keyed: Keyed, model: Keyed) -> Keyed:
    angles = {
        channel: as_angles(
            bones.values(keyed.clip, channel._replace(name=TURN)), bones.basis(channel).order, near
        )
        for channel, near in model.extras.items()
    }
    return replace(keyed, extras={**keyed.extras, **angles})


@remembered(1024)
def _meeting(clip: Clip, before: Clip | None, after: Clip | None) -> Clip:
    """A headshake lies under a sign's edits and over a gap's, which can part them at the seam."""
    for beside, end in ((before, 0), (after, -1)):
        if beside is None:
            continue
        miss = quat.positive(quat.relative(clip.rotations[end], beside.rotations[-1 - end]))
        if quat.angle(miss).max() > 1e-4:
            share = np.linspace(1 + end, -end, len(clip))[:, None]
            clip = replace(
                clip, rotations=quat.mul(clip.rotations, quat.slerp(quat.IDENTITY, miss, share))
            )
    return clip


@remembered(1024)
def _ending_in(clip: Clip, after: Clip) -> Clip:
    return joined([clip[:-1], after[:1]])


@remembered(1024)
def _beginning_in(clip: Clip, before: Clip) -> Clip:
    return joined([before[-1:], clip[1:]])
