"""How an armature stands when no sign moves it, and what else acts on its bones.

Scaled bones and a moved root are part of the character, so Blender is asked where they put the rest.
"""

from collections.abc import Collection, Iterator, Mapping
from typing import NamedTuple

import bpy
import numpy as np

from ...motion.vector import Array
from ...support.caches import Recent
from .drivers import all_controls, driver_of, drivers_of
from .mannequin import mannequin
from .parts import holders_in, with_helpers
from .targets import Target, matrices_of, numbers_of, parts_of, resting, rotation_of

_SHEARING = ("FULL", "FIX_SHEAR")  # ways to inherit scale that keep it in the parent's axes


class RestPose(NamedTuple):
    """For all bones, in the order of `Armature.bones`, as (bones, 4, 4)."""

    matrices: Array  # in the armature's space
    own: Array  # each pose bone's own transform


def stable(values: Mapping[Target, float]) -> tuple[tuple[int, str, int, float], ...]:
    """Values as a key for a cache, which holds nothing that undo could free."""
    return tuple(
        (target.holder.session_uid, target.data_path, target.index, round(value, 5))
        for target, value in values.items()
    )


def build_of(armature: bpy.types.Object, roots: Collection[str]) -> dict[Target, float]:
    """The bones' scales and the roots' transforms, where they are part of the character."""
    bones = armature.pose.bones
    scaled = np.abs(numbers_of(bones, "scale", 3) - 1).max(axis=1) > 1e-5
    targets = [t for i in np.flatnonzero(scaled).tolist() for t in parts_of(bones[i], "scale")]
    for root in (bones[name] for name in roots):
        if not root.matrix_basis.is_identity:
            targets += parts_of(root, "location") + rotation_of(root)
    values = resting({target: target.read() for target in targets if not driver_of(target)})
    return {target: value for target, value in values.items() if abs(value - target.default) > 1e-5}


def sliders_of(things: list[bpy.types.Object], signing: Collection[str]) -> dict[Target, float]:
    """The resting values of the controls that drive anything on these objects, except signing
    bones.
    """
    present = {}
    for control in all_controls(holders_in(things)):
        try:
            present[control] = control.read()
        except ValueError:  # it has been deleted or renamed
            continue
    free = {t: value for t, value in present.items() if not _is_signed(t, things[0], signing)}
    return free | resting({target: value for target, value in free.items() if value})


def _is_signed(target: Target, armature: bpy.types.Object, signing: Collection[str]) -> bool:
    on_bone = target.data_path.startswith("pose.") and target.holder == armature
    return on_bone and target.bone_channel[0] in signing


def driven_channels(armature: bpy.types.Object) -> set[tuple[str, str]]:
    """The bones whose transforms have drivers, each with the property."""
    paths = {curve.data_path for curve in drivers_of(armature) if not curve.mute}
    return {Target(armature, path, 0).bone_channel for path in paths} - {("", "")}


_evaluated: Recent[RestPose] = Recent(16)


def evaluated_rest(
    armature: bpy.types.Object, values: Mapping[Target, float], signing: Collection[str]
) -> RestPose:
    """Where Blender puts the bones with these values set, and the others at rest."""
    things, bones = with_helpers([armature]), armature.data.bones
    values = {**sliders_of(things, signing), **values}

    def evaluate() -> RestPose:
        with mannequin(things) as copy:
            copy.set(values)
            posed = copy.evaluated(armature).pose.bones
            order = list(map(posed.find, bones.keys()))
            names = ("matrix", "matrix_basis")
            return RestPose(*(matrices_of(posed, name)[order].astype(float) for name in names))

    flags = tuple(
        (bone.use_inherit_rotation, bone.inherit_scale, bone.use_local_location) for bone in bones
    )
    edited = matrices_of(bones, "matrix_local").tobytes()
    return _evaluated.get((armature.session_uid, edited, flags, stable(values)), evaluate)


def unevenness(bone: bpy.types.Bone, matrices: Array) -> float:
    """The share by which a bone's length changes as it turns, under a parent that is scaled unevenly."""
    if bone.parent is None or bone.inherit_scale not in _SHEARING:
        return 0.0
    above = matrices[bone.id_data.bones.find(bone.parent.name)][:3, :3]
    sizes = np.linalg.svd(above, compute_uv=False)
    return float(np.ptp(sizes) / max(sizes.mean(), 1e-9))


def constraints_on(
    armature: bpy.types.Object, names: Collection[str]
) -> Iterator[bpy.types.Constraint]:
    """Those that move these bones, with any chain of inverse kinematics that takes one in."""
    for bone in armature.pose.bones:
        for constraint in bone.constraints:
            chain = [bone]
            if hasattr(constraint, "chain_count"):
                chain = [bone, *bone.parent_recursive][: constraint.chain_count or None]
            if not constraint.mute and any(link.name in names for link in chain):
                yield constraint
