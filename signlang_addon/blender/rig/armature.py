"""Blender armatures as skeletons, and skeletons as armatures."""

import json
from collections.abc import Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from functools import cached_property
from hashlib import blake2b

import bpy
import numpy as np

from ...motion.body import Body
from ...motion.bone_map import BoneMap, mapped_roles
from ...motion.skeleton import Clip, Skeleton
from ...motion.surface import Surface
from ...motion.vector import Array, Z, length
from ...support.caches import Recent, remembered
from ...support.errors import SignLangError
from .bone_frames import BoneFrames, measured
from .control_rigs import Controls, Switches, controls_of
from .joint_kinds import JointKinds, joint_kinds
from .maps import store_map, stored_map
from .responses import switching_off
from .rest_pose import (
    RestPose,
    build_of,
    constraints_on,
    driven_channels,
    evaluated_rest,
    unevenness,
)
from .surface import surface_of
from .targets import Target, numbers_of, parts_of, resting, rotation_of

_BONE_MAP = "signlang_bones"
_STRETCH = 0.01  # metres by which a limb may grow at the very most, as it turns
_posed: Recent[tuple[Skeleton, BoneFrames]] = Recent(16)


@dataclass(frozen=True, eq=False)
class Rig:
    """An armature object's rest pose, in world space, with what it takes to key it."""

    object: bpy.types.Object
    skeleton: Skeleton
    frames: BoneFrames
    scale: float  # of the object
    bones: BoneMap = ()  # roles that are given, not found
    switches: Switches = ()  # of a control rig
    known_body: Body | None = None  # if the armature was made for it
    build: Mapping[Target, float] = field(default_factory=dict)  # scaled bones and a moved root
    rest: RestPose | None = None  # if it is not that of Edit mode

    @classmethod
    def of(cls, armature: bpy.types.Object) -> "Rig":
        if armature.type != "ARMATURE" or not armature.data.bones:
            raise SignLangError(f"'{armature.name}' is no armature with bones.")
        if not is_evenly_scaled(armature):
            raise SignLangError(
                f"The armature '{armature.name}' is mirrored or scaled unevenly. "
                "Use Object > Apply > Scale on it."
            )
        plain = cls.as_edited(armature)
        build = build_of(armature, plain.roots)
        driven = {bone for bone, _ in driven_channels(armature)}
        if not build and driven.isdisjoint(plain.skeleton.names):
            return plain
        rest = evaluated_rest(armature, build | plain.held, plain.signing_bones)
        skeleton, frames = _posed.get(
            (plain.skeleton, plain.digest, rest.matrices.tobytes(), rest.own.tobytes()),
            lambda: measured(armature, _parents(plain.skeleton), rest),
        )
        return replace(plain, skeleton=skeleton, frames=frames, build=build, rest=rest)

    @classmethod
    def as_edited(cls, armature: bpy.types.Object) -> "Rig":
        """The bones as Edit mode has them. Nothing is refused."""
        # Blender lists parents first.
        controls = controls_of(armature) or Controls(
            {b.name: b.parent.name if b.parent else "" for b in armature.data.bones}, (), ()
        )
        scale = float(length(np.array(armature.matrix_world)[:3, :3].T).mean())
        given = tuple((dict(controls.roles) | stored_bone_map(armature)).items())
        return cls(armature, *measured(armature, controls.parents), scale, given, controls.switches)

    @property
    def scene(self) -> bpy.types.Scene:
        return bpy.context.scene

    @property
    def axes(self) -> Array:
        """Each bone's own axes at rest, in the world, as (joints, 4)."""
        return self.frames.axes

    @cached_property
    def digest(self) -> str:
        """Equal for rigs on which a clip gets the same keys."""
        numbers = b"".join((part.astype(float).round(6) + 0.0).tobytes() for part in self.frames)
        held = [(target.data_path, value) for target, value in self.held.items()]
        return blake2b(numbers + repr(held).encode(), digest_size=6).hexdigest()

    @cached_property
    def body(self) -> Body:
        if self.known_body:
            return self.known_body
        bare = _bare_body(self.skeleton, self.bones, self.object.name)
        surface = surface_of(self.object, bare, {**self.build, **self.held}, self.signing_bones)
        return _with_surface(bare, surface) if surface else bare

    @cached_property
    def _kinds(self) -> JointKinds:
        return joint_kinds(self.skeleton, self.bones)

    @property
    def signing_bones(self) -> frozenset[str]:
        """The bones with a role in the body, and those between them."""
        return self._kinds.signing

    @property
    def roots(self) -> list[str]:
        """The bones that carry the whole character, which signs leave alone."""
        if not self.switches:
            return self._kinds.above
        tops = (bone.name for bone in self.object.data.bones if not bone.parent)
        return [name for name in tops if name not in self.skeleton.names]

    @cached_property
    def held(self) -> dict[Target, float]:
        """Properties of the armature that a sign's keys must hold at these values, to be obeyed.

        They are a control rig's switches, and the influence of constraints on the upper body.
        """
        armature, escaped = self.object, bpy.utils.escape_identifier
        values = {
            Target(armature, f'pose.bones["{escaped(bone)}"]["{escaped(name)}"]', 0): value
            for bone, name, value in self.switches
        }
        for constraint in () if self.switches else constraints_on(armature, self._kinds.upper):
            influence = Target(armature, constraint.path_from_id("influence"), 0)
            values |= switching_off(influence)
        return values

    def with_followers(self, joints: Iterable[int]) -> set[int]:
        """These joints, and those whose own rotation must change for them to turn along."""
        found = set(joints)
        hinges = np.flatnonzero(self.frames.hinged).tolist()
        return found | {j for j in hinges if not found.isdisjoint(self.skeleton.lineage(j))}

    def joints_to_key(
        self, turning: Iterable[int], sliding: Iterable[int]
    ) -> tuple[set[int], set[int]]:
        """The joints whose rotations, and whose locations, need keys when a clip moves these.

        Bones of the body that the user left posed are included, so that the keys overrule that
        pose.
        """
        self.check_obedient()
        bones, names = self.object.pose.bones, self.skeleton.names
        shifted = np.flatnonzero(np.abs(numbers_of(bones, "location", 3)).max(axis=1) > 1e-6)
        left = {
            target: target.read()
            for bone in (bones[index] for index in shifted.tolist())
            if bone.name in self.signing_bones and not bone.bone.use_connect
            for target in parts_of(bone, "location")
        }
        displaced = {
            names.index(t.bone_channel[0]) for t, v in resting(left).items() if abs(v) > 1e-6
        }
        return self.with_followers({*turning, *self._kinds.between}), {*sliding, *displaced}

    def overruled(self) -> list[tuple[str, str]]:
        """The bones of the arms and hands whose keys a driver would overrule, each with the property."""
        return sorted(
            (bone, name)
            for bone, name in driven_channels(self.object)
            if bone in self._kinds.telling
            and name == rotation_of(self.object.pose.bones[bone])[0].bone_channel[1]
        )

    def check_obedient(self) -> None:
        """Refuse a rig that no keys could bring into the poses that are meant."""
        name = self.object.name
        for bone, _ in self.overruled():
            raise SignLangError(
                f"A driver turns the bone '{bone}' of '{name}', so keys cannot. Mute the driver."
            )
        if self.rest is None:
            return
        heads = self.skeleton.rest().world().positions[0]
        for joint, bone in enumerate(map(self.object.data.bones.get, self.skeleton.names)):
            if bone.name in self._kinds.upper and (share := unevenness(bone, self.rest.matrices)):
                carried = [joint, *self.skeleton.descendants(joint)]
                ends = heads[carried] + self.skeleton.tails[carried]
                if share * length(ends - heads[joint]).max() > _STRETCH * self.body.size:
                    raise SignLangError(
                        f"The bone '{bone.name}' of '{name}' inherits an uneven scale, so it would "
                        "stretch as it turns. Set Inherit Scale to Aligned or None on it and on "
                        "the bones that it carries."
                    )

    def bone_rotations(self, clip: Clip, joints: list[int]) -> Array:
        """The rotations of these pose bones, each in its own axes."""
        return self.frames.rotations(clip, joints)

    def bone_locations(self, clip: Clip, joints: list[int]) -> Array:
        return self.frames.locations(self.skeleton, clip, joints)

    def clip_from_bones(self, rotations: Array, locations: Array, fps: float = 30.0) -> Clip:
        """The inverse of `bone_rotations` and `bone_locations`, for all joints."""
        return self.frames.clip(self.skeleton, rotations, locations, fps)


def is_evenly_scaled(armature: bpy.types.Object) -> bool:
    placement = np.array(armature.matrix_world)[:3, :3]
    scales = length(placement.T)
    return bool(np.linalg.det(placement) > 0 and np.ptp(scales) <= 0.01 * scales.max())


def _parents(skeleton: Skeleton) -> dict[str, str]:
    names = (*skeleton.names, "")
    return {name: names[parent] for name, parent in zip(names, skeleton.parents, strict=False)}


def stored_bone_map(armature: bpy.types.Object) -> dict[str, str]:
    return json.loads(stored_map(armature, _BONE_MAP))


def store_bone_map(armature: bpy.types.Object, corrections: Mapping[str, str]) -> None:
    """Keep corrections to the bone map on the armature, if they can be right."""
    rig = Rig.as_edited(armature)
    given = {
        role: bone for role, bone in rig.bones if role not in stored_bone_map(armature)
    } | dict(corrections)
    mapped_roles(rig.skeleton, tuple(given.items()), f"The armature '{armature.name}'")
    store_map(armature, _BONE_MAP, dict(corrections))


@remembered(16)
def _bare_body(skeleton: Skeleton, bones: BoneMap, name: str) -> Body:
    return Body.of(skeleton.rest(), f"The armature '{name}'", bones)


@remembered(16)
def _with_surface(body: Body, surface: Surface) -> Body:
    return replace(body, measured=surface)


@contextmanager
def editing(armature: bpy.types.Object) -> Iterator[bpy.types.ArmatureEditBones]:
    """Put a new armature in Edit mode, and leave it active in Object mode."""
    assert isinstance(armature.data, bpy.types.Armature)
    activate(armature)
    bpy.ops.object.mode_set(mode="EDIT")
    try:
        yield armature.data.edit_bones
    finally:
        bpy.ops.object.mode_set(mode="OBJECT")


def activate(chosen: bpy.types.Object) -> None:
    """Make an object the active and only selected one."""
    layer = bpy.context.view_layer
    if layer.objects.active and layer.objects.active.mode != "OBJECT":
        bpy.ops.object.mode_set(mode="OBJECT")
    for selected in list(layer.objects.selected):
        selected.select_set(False)
    chosen.select_set(True)
    layer.objects.active = chosen


def create_armature(skeleton: Skeleton, name: str) -> Rig:
    """Add an armature with this rest pose. The rig's skeleton is the given one."""
    armature = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.collection.objects.link(armature)
    heads, tails = skeleton.rest().world().positions[0], _tails(skeleton)
    with editing(armature) as edit_bones:
        bones = [edit_bones.new(bone_name) for bone_name in skeleton.names]
        for bone, head, tail, parent in zip(
            bones, heads.tolist(), (heads + tails).tolist(), skeleton.parents, strict=True
        ):
            bone.head, bone.tail = head, tail
            bone.parent = bones[parent] if parent >= 0 else None
        names = [bone.name for bone in bones]  # Blender shortens long names
    made = Rig.as_edited(armature)
    order = [made.skeleton.names.index(bone_name) for bone_name in names]
    kept = Skeleton(
        tuple(names), skeleton.parents, skeleton.offsets, skeleton.tails, skeleton.movable
    )
    return Rig(armature, kept, BoneFrames(*(part[order] for part in made.frames)), made.scale)


def _tails(skeleton: Skeleton) -> Array:
    """A visible bone for every joint: to its children, or on from its parent."""
    tails = skeleton.tails.copy()
    for joint, parent in enumerate(skeleton.parents):
        if children := list(skeleton.children[joint]):
            tails[joint] = skeleton.offsets[children].mean(axis=0)
        if length(tails[joint]) < 1e-4:  # Blender deletes a bone of no length
            tails[joint] = 0.4 * tails[parent] if parent >= 0 else 0.1 * Z
        if length(tails[joint]) < 1e-4:
            tails[joint] = 0.01 * Z
    return tails
