"""Put edits on generated motion: what each strip holds, and what then plays under the layer."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b
from itertools import groupby, pairwise

import numpy as np

from ..lexicon.perform import Performance
from ..motion import quat
from ..motion.skeleton import Clip, joined
from ..motion.vector import Array
from ..signing.edits import Edits
from ..signing.flow import ending_in
from ..signing.timeline import Segment
from ..support.caches import remembered
from .bones import Bones, as_angles, as_turns, combined
from .edits import ANGLES, TURN, Basis, Channel, Edit, Key, at_rest
from .keys import Laid, values_at
from .layout import NEAR, Extent, Layout


@dataclass(frozen=True, eq=False)
class Keyed:
    """What a strip holds."""

    clip: Clip
    extras: Mapping[Channel, Array] = field(default_factory=dict)  # what no clip has a place for
    edited: bool = False  # whether the animator has changed its keys
    held: bool = False  # whether a pose is held in it, which may end at a seam with no easing

    @cached_property
    def digest(self) -> str:
        extras = b"".join(repr(c).encode() + own.tobytes() for c, own in self.extras.items())
        return self.clip.digest + (blake2b(extras, digest_size=6).hexdigest() if extras else "")


_plain = remembered(8192)(Keyed)


@remembered(2048)
def in_strip(bones: Bones, clip: Clip, edits: tuple[Edit, ...], first: float, last: float) -> Keyed:
    """What a strip holds: the generated clip, with the holds and the keys that were changed in it."""
    times = np.linspace(first, last, len(clip))
    own, extras = dict[Channel, Array](), dict[Channel, Array]()
    for edit in (edit for edit in edits if edit.kind in ("strip", "hold") and edit.keys):
        channel, values = edit.channel, edit.at(times)
        if not bones.poses(channel) and edit.kind == "hold":
            continue  # This character lacks the bone.
        if not bones.poses(channel):
            under = extras.get(channel, np.array(edit.basis.rest))
            extras[channel] = combined(channel.name, under, values)
            continue
        under = own[channel] if channel in own else bones.values(clip, channel)
        if edit.kind == "hold":
            own[channel] = quat.slerp(under, as_turns(values[:, :4], TURN), values[:, 4])
        else:
            own[channel] = combined(channel.name, under, values)
    return Keyed(
        bones.posed(clip, own),
        extras,
        *(any(e.kind == kind for e in edits) for kind in ("strip", "hold")),
    )


def under_layer(bones: Bones, keyed: Keyed, channel: Channel, order: str) -> Array:
    """The values that a strip has on a channel, before the layer is combined with them."""
    if channel in keyed.extras:
        return keyed.extras[channel]
    return bones.values(keyed.clip, channel, order)


def keyed_for(
    bones: Bones, keyed: Keyed, channel: Channel, frames: Sequence[int], pose: Array
) -> Array:
    """The values that the layer needs in these frames of a strip to show a quaternion or a location."""
    order = bones.basis(channel).order
    under = under_layer(bones, keyed, channel, order)[frames]
    if channel.name == TURN:
        return quat.positive(quat.relative(under, pose))
    return (as_angles(pose, order, under) if channel.name == ANGLES else pose) - under


def layered(bones: Bones, keyed: Keyed, layer: Iterable[tuple[Channel, str, Array]]) -> Keyed:
    """A strip with values on top, each with its channel and the order of its Euler angles."""
    own, angles = {}, {}
    for channel, order, change in layer:
        values = combined(channel.name, under_layer(bones, keyed, channel, order), change)
        if channel.name == ANGLES:  # The layer adds to these very angles, and not to their twins.
            angles[channel] = values
            channel, values = channel._replace(name=TURN), as_turns(values, ANGLES, order)
        own[channel] = values
    return Keyed(bones.posed(keyed.clip, own), angles)


@remembered(2048)
def playing(bones: Bones, keyed: Keyed, edits: tuple[Edit, ...], first: float, last: float) -> Clip:
    """What a strip shows once the layer's control points are combined with it."""
    times = np.linspace(first, last, len(keyed.clip))
    points = ((e.channel, e.basis.order, e.at(times)) for e in edits if e.kind == "points")
    return layered(bones, keyed, points).clip


def _edited(bones: Bones, clip: Clip, edits: tuple[Edit, ...], *ends: float) -> Clip:
    return playing(bones, in_strip(bones, clip, edits, *ends), edits, *ends)


@remembered(2048)
def _edited_sign(bones: Bones, sign: Performance, edits: tuple[Edit, ...]) -> Performance:
    return replace(sign, clip=_edited(bones, sign.clip, edits, *sign.times[[0, -1]].tolist()))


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
        return _edited(self.bones, clip, edits, 0, 1) if edits else clip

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
    strips = [_plain(segment.base) for segment in segments]
    clips = [segment.clip for segment in segments]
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
            shape(index, Keyed(ending_in(segments[index].base, strips[index + 1].clip)))
        elif edits[index]:
            shape(index, strips[index])
    for leads, run in groupby(range(len(extents)), key=lambda index: extents[index].leads):
        gap = list(run)
        first, last = gap[0], gap[-1]
        if leads or not any(edits[max(first - 1, 0) : last + 2]):
            continue
        before = clips[first - 1] if first and edits[first - 1] else None
        after = clips[last + 1] if any(edits[last + 1 : last + 2]) else None
        seams = [extents[first].start] * (first > 0)
        seams += [extents[last].end] * (last + 1 < len(extents))
        points = (edit for index in gap for edit in edits[index] if edit.kind == "points")
        bases = {edit.channel: edit.basis for edit in points if not edit.closed}
        reach = extents[first].start, extents[last].end
        carried = {c: _carried(keys[c], basis, seams, *reach) for c, basis in bases.items()}
        for index in gap:
            ends = before if index == first else None, after if index == last else None
            base, start = _meeting(segments[index].base, *ends), extents[index].start
            shares = tuple(
                Edit("", c, bases[c], "strip", tuple(Key(at - start, row) for at, row in knots))
                for c, knots in carried.items()
                if knots
            )
            if edits[index] or shares or base is not segments[index].base:
                shape(index, _without(bones, base, shares))
    return strips, seamed(strips, clips)


def seamed(strips: Sequence[Keyed], clips: Sequence[Clip]) -> list[Clip]:
    """Blender shows the earlier of two strips in the frame that they share, even if it was edited there."""
    apart = (first.edited or first.held or second.held for first, second in pairwise(strips))
    later = zip(apart, pairwise(clips), strict=True)
    return [clips[0], *(_beginning_in(b, a) if differ else b for differ, (a, b) in later)]


def _carried(
    keys: list[Laid], basis: Basis, seams: list[float], start: float, end: float
) -> list[tuple[float, tuple[float, ...]]]:
    """The part of the layer in a gap that comes from the signs around it, as frames with their values.

    A gap is generated from those signs as they are corrected, so it has that part already.
    """
    values = list(map(tuple, values_at(keys, seams, basis).round(7).tolist()))
    if all(at_rest(row, basis) for row in values):
        return []
    stops = (one.frame for one in keys if one.key.kind == "stop")
    knots = {frame: basis.rest for frame in stops if start - NEAR < frame < end + NEAR}
    knots |= zip(seams, values, strict=True)
    return sorted(knots.items())


@remembered(1024)
def _without(bones: Bones, clip: Clip, shares: tuple[Edit, ...]) -> Keyed:
    """The clip with the layer's `shares` taken out, so that it plays unchanged under the layer."""
    layer = []
    for share in shares:
        values = share.at(np.arange(len(clip)))
        values = quat.inverse(values) if share.channel.name == TURN else -values
        layer.append((share.channel, share.basis.order, values))
    return layered(bones, Keyed(clip), layer)


@remembered(1024)
def _with_angles(bones: Bones, keyed: Keyed, model: Keyed) -> Keyed:
    """The strip with Euler angles on the `model`'s channels, chosen to lie nearest to the model's."""
    extras = dict(keyed.extras)
    for channel, near in model.extras.items():
        turns = bones.values(keyed.clip, channel._replace(name=TURN))
        extras[channel] = as_angles(turns, bones.basis(channel).order, near)
    return replace(keyed, extras=extras)


@remembered(1024)
def _meeting(clip: Clip, before: Clip | None, after: Clip | None) -> Clip:
    """A gap's clip, bent so that its ends meet the clips before and after it.

    A headshake is applied before a sign's edits, but after them in a gap that is generated from
    that sign, so the two poses can differ at the seam.
    """
    for beside, end in ((before, 0), (after, -1)):
        if beside is None:
            continue
        miss = quat.positive(quat.relative(clip.rotations[end], beside.rotations[-1 - end]))
        if quat.angle(miss).max() > 1e-4:
            share = np.linspace(1 + end, -end, len(clip))[:, None]
            turns = quat.mul(clip.rotations, quat.slerp(quat.IDENTITY, miss, share))
            clip = replace(clip, rotations=turns)
    return clip


@remembered(1024)
def _beginning_in(clip: Clip, before: Clip) -> Clip:
    return joined([before[-1:], clip[1:]])
