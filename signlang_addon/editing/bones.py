"""A rig's channels as arrays, and edits fitted to its bones."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Protocol

import numpy as np

from ..motion import quat
from ..motion.body import Body
from ..motion.roles import OPPOSITE_SLOT, ROLES, SLOT
from ..motion.skeleton import Clip, Skeleton
from ..motion.vector import Array, X, unit
from .edits import ANGLES, AT_REST, SCALE, SLIDE, TURN, Basis, Channel, Edit, Key

AXIS_ANGLE = "rotation_axis_angle"
ROTATIONS = (TURN, ANGLES, AXIS_ANGLE)
UNKEYED = AT_REST | {AXIS_ANGLE: (0.0, 0.0, 1.0, 0.0)}


class Keyable(Protocol):
    """What converts between clips and the values of pose bones."""

    @property
    def body(self) -> Body: ...
    @property
    def skeleton(self) -> Skeleton: ...
    @property
    def axes(self) -> Array: ...
    @property
    def digest(self) -> str: ...
    @property
    def roots(self) -> list[str]: ...
    @property
    def scale(self) -> float: ...
    def bone_rotations(self, clip: Clip, joints: list[int]) -> Array: ...
    def bone_locations(self, clip: Clip, joints: list[int]) -> Array: ...
    def clip_from_bones(self, rotations: Array, locations: Array, fps: float) -> Clip: ...


class Bones:
    """A rig's bones with their body roles.

    `modes` holds the rotation mode of every bone, also of those outside the skeleton.
    """

    def __init__(self, rig: Keyable, modes: Mapping[str, str]) -> None:
        self.rig, self.body, self.modes = rig, rig.body, modes
        self.joints = {name: joint for joint, name in enumerate(rig.skeleton.names)}
        self.named = {role: rig.skeleton.names[joint] for role, joint in self.body.roles.items()}
        self._roles = {name: role for role, name in self.named.items()}
        self._roots = set(rig.roots)
        self._identity = (self.body, rig.digest, tuple(modes.values()))
        self._hash, self._bases = hash(self._identity), dict[Channel, Basis]()

    def __hash__(self) -> int:
        return self._hash

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Bones) and self._identity == other._identity

    def rotation(self, bone: str) -> Channel:
        """The channel that turns a bone in the mode that it has now."""
        return Channel("", bone, rotation_in(self.modes[bone]))

    def order(self, bone: str) -> str:
        """The order of a bone's Euler angles, which is XYZ if it turns in another mode."""
        mode = self.modes.get(bone, "")
        return mode if len(mode) == 3 else "XYZ"

    def poses(self, channel: Channel) -> bool:
        """Whether this channel is part of a clip's pose.

        A root bone's channels are not, since a root moves the signer together with the signing
        space.
        """
        return (
            not channel.holder
            and channel.bone in self.joints
            and channel.bone not in self._roots
            and channel.name in (TURN, ANGLES, SLIDE)
        )

    def basis(self, channel: Channel, rest: tuple[float, ...] = ()) -> Basis:
        if channel.holder or channel.name not in AT_REST:
            return Basis(rest, confined=not channel.name.startswith("constraints["))
        if channel not in self._bases:
            role = self._roles.get(channel.bone, "")
            order = self.order(channel.bone) if channel.name == ANGLES else ""
            axes = np.zeros(0)
            if role:
                own = self.rig.axes[self.joints[channel.bone]]
                axes = quat.positive(quat.relative(self.body.anatomy.frames[SLOT[role]], own))
            size = round(self.body.size / self.rig.scale, 4) if channel.name == SLIDE else 1.0
            turn, confined = tuple(axes.round(5).tolist()), channel.bone not in self._roots
            self._bases[channel] = Basis(AT_REST[channel.name], role, turn, order, size, confined)
        return self._bases[channel]

    def values(self, clip: Clip, channel: Channel, order: str = "") -> Array:
        """What a strip of this clip holds on a channel, which must be one for which `poses` is true."""
        joint = [self.joints[channel.bone]]
        if channel.name == SLIDE:
            return self.rig.bone_locations(clip, joint)[:, 0]
        turns = self.rig.bone_rotations(clip, joint)[:, 0]
        return as_angles(turns, order) if channel.name == ANGLES else quat.continuous(turns)

    def posed(self, clip: Clip, values: Mapping[Channel, Array]) -> Clip:
        """The clip with other quaternions and locations on some bones."""
        if not values:
            return clip
        every = list(self.joints.values())
        turns, slides = self.rig.bone_rotations(clip, every), self.rig.bone_locations(clip, every)
        for channel, own in values.items():
            (slides if channel.name == SLIDE else turns)[:, self.joints[channel.bone]] = own
        return self.rig.clip_from_bones(turns, slides, clip.fps)

    def fitted(self, edit: Edit, mirror: bool = False) -> Edit:
        """The edit on the bone that has its role here, or on the other side's, in that bone's axes."""
        old, role = edit.basis, edit.basis.role
        if mirror and role:
            role = ROLES[OPPOSITE_SLOT[SLOT[role]]]
        if role not in self.named:
            return edit
        channel = edit.channel._replace(bone=self.named[role])
        basis = self.basis(channel)._replace(order=old.order)
        if not mirror and (channel, basis) == (edit.channel, old):
            return edit
        return mapped(edit, channel, basis, mirror)


def mapped(edit: Edit, channel: Channel, basis: Basis, mirror: bool = False) -> Edit:
    """The edit on a channel with other axes."""
    old = edit.basis
    across = np.diag([-1.0 if mirror else 1.0, 1, 1]) @ quat.to_matrix(unit(np.array(old.axes)))
    across = quat.to_matrix(unit(np.array(basis.axes))).T @ across
    across = across.round() if np.abs(across - across.round()).max() < 1e-3 else across
    if channel.name == SLIDE:
        across = across * basis.size / old.size
    elif channel.name == SCALE:
        across = np.abs(across).round() if edit.kind == "points" else across**2
    elif mirror:  # A mirror reverses the sense of a turn.
        across = -across
    return replace(edit, channel=channel, basis=basis, keys=_mapped(edit, across))


def rotation_in(mode: str) -> str:
    return {"QUATERNION": TURN, "AXIS_ANGLE": AXIS_ANGLE}.get(mode, ANGLES)


def _mapped(edit: Edit, across: Array) -> tuple[Key, ...]:
    """The keys with their X, Y and Z in other axes.

    Each new curve takes its interpolation and handles from the old curve that counts most in it.
    """
    if not edit.keys:
        return ()
    values = edit.rows
    matrix, first, order = np.eye(values.shape[1]), edit.channel.name == TURN, edit.basis.order
    matrix[first : first + 3, first : first + 3] = across
    if order and np.count_nonzero(across - np.diag(across.diagonal())):
        turns = as_turns(values, ANGLES, order)
        values = as_angles(np.c_[turns[:, :1], turns[:, 1:] @ across.T], order)
    else:
        values = values @ matrix.T
    likest, keys = np.abs(matrix).argmax(axis=1).tolist(), []
    mixed = np.count_nonzero(matrix) > len(matrix)
    for key, row in zip(edit.keys, values.round(7).tolist(), strict=True):
        styles = [key.styles[source] for source in likest] if key.styles else []
        for curve, style in enumerate(styles):
            below, above = (matrix[curve] @ [own.handles[1::2] for own in key.styles]).tolist()
            styles[curve] = style._replace(
                handles=(style.handles[0], below, style.handles[2], above)
            )
        keyed = (mixed or key.values[source] is not None for source in likest)
        own = tuple(value if has else None for value, has in zip(row, keyed, strict=True))
        keys.append(Key(key.time, own, key.kind, tuple(styles)))
    return tuple(keys)


def as_turns(values: Array, name: str, order: str = "") -> Array:
    """The quaternions of a rotation channel's values."""
    if name == ANGLES:  # Blender names the innermost axis first.
        return quat.from_euler(values[..., ["XYZ".index(a) for a in order[::-1]]], order[::-1])
    if name == AXIS_ANGLE:
        return quat.about(unit(values[..., 1:] + 1e-9 * X), values[..., 0])
    return unit(values + 1e-9 * quat.IDENTITY)


def as_angles(turns: Array, order: str, near: Array | None = None) -> Array:
    """Euler angles for X, Y and Z. A rotation has two sets of them, and `near` picks one."""
    angles = quat.to_euler_curves(turns, order[::-1])[..., [order[::-1].index(a) for a in "XYZ"]]
    if near is None:
        return angles
    twin = angles * [-1 if axis == order[1] else 1 for axis in "XYZ"] + np.pi
    steps = (np.array([angles, twin]) - near + np.pi) % (2 * np.pi) - np.pi
    own, twins = np.abs(steps).sum(axis=-1, keepdims=True)
    return near + np.where(twins < own, steps[1], steps[0])


def combined(name: str, under: Array, change: Array) -> Array:
    """As Blender's Combine does it: quaternions follow one another, and other values add up."""
    return (
        quat.mul(as_turns(under, TURN), as_turns(change, TURN)) if name == TURN else under + change
    )


def difference(name: str, order: str, before: Array, now: Array) -> tuple[str, Array]:
    """What turns one set of values into another, and its channel. A turn is always a quaternion."""
    if name not in ROTATIONS:
        return name, now - before
    turns = quat.relative(as_turns(before, name, order), as_turns(now, name, order))
    return TURN, quat.continuous(quat.positive(turns))


def amount(name: str, change: Array) -> float:
    """The largest number in a `difference`."""
    return float(np.abs(change[..., 1:] if name == TURN else change).max())
