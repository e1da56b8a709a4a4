"""Measure the surface of a character's head and trunk on its meshes, as Blender evaluates them."""

from collections.abc import Collection, Mapping

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ...motion.body import Body
from ...motion.recording import moved
from ...motion.signer import is_signer
from ...motion.skull import skull_of
from ...motion.surface import Hull, Surface, hull_directions
from ...motion.vector import Array, dot, length, unit
from ...support.caches import Recent
from .mannequin import Mannequin, mannequin
from .parts import carrying_bone, holders_in, shown, with_helpers
from .rest_pose import sliders_of, stable
from .shape_keys import ShapeKeys
from .shaping import checksum, is_only_skinned, morphs_of, shaping_of
from .targets import Target, numbers_of

_HEAD = ("head", "leftEye", "rightEye")
_TRUNK = (
    "hips",
    "spine",
    "chest",
    "upperChest",
    "neck",
    "leftShoulder",
    "rightShoulder",
    "leftUpperLeg",
    "rightUpperLeg",
)
_FINE = 100_000  # faces, beyond which subdividing a mesh no longer changes its shape

_measured: Recent[Surface | None] = Recent(16)


def surface_of(
    armature: bpy.types.Object, body: Body, values: Mapping[Target, float], signing: Collection[str]
) -> Surface | None:
    """The surface at rest with these values set, if it has to be measured and can be.

    It is measured again only when something that shapes it has changed.
    """
    keys = ShapeKeys(armature)
    meshes = [
        thing
        for thing in shown(keys.all_meshes)
        if thing.modifiers or thing.find_armature() or carrying_bone(armature, thing)
    ]
    if not meshes:
        return None
    things = with_helpers([armature, *meshes])
    morphs = morphs_of(things, keys.expressive)
    values = {**morphs, **sliders_of(things, signing), **values}
    sums = {thing: checksum(thing) for thing in things[1:]}
    if (
        not values
        and all(is_only_skinned(thing, armature) for thing in things[1:])
        and is_signer(body.skeleton, list(sums.values()))
    ):
        return None
    # In the body's own axes the surface is the same wherever the character stands or faces.
    bones = body.to_own(body.skeleton.rest().world().positions[0]).round(4) + 0.0
    key = (
        (bones.tobytes(), tuple(body.roles.items()), stable(values), tuple(sums.values())),
        tuple(shaping_of(thing, armature, morphs) for thing in things[1:]),
    )
    return _measured.get(key, lambda: measure_surface(things, meshes, body, values))


def measure_surface(
    things: list[bpy.types.Object],
    meshes: list[bpy.types.Object],
    body: Body,
    values: Mapping[Target, float],
) -> Surface | None:
    """Measure the surface, or return None if the meshes do not cover a head and a trunk.

    `things` is the armature, followed by all the objects that shape the meshes.
    """
    armature = things[0]
    triangles: dict[int, list[Array]] = {1: [], 2: []}
    with mannequin(things, with_meshes=True) as copy:
        _make_neutral(copy, things)
        copy.set(values)
        part_of = _parts_by_bone(copy.evaluated(armature), body)
        for thing in meshes:
            hung = part_of.get(carrying_bone(armature, thing) or "")
            corners, parts = _triangles(copy.evaluated(thing), part_of, hung, body)
            corners = body.to_own(corners)
            for part, found in triangles.items():
                found.append(corners[(parts == part).any(axis=1)])
    if not all(sum(map(len, found)) > 8 for found in triangles.values()):
        return None
    head, trunk = (np.concatenate(found) for found in triangles.values())
    joint, eye = body.to_own(body.positions(body.skeleton.rest(), ["head", "leftEye"]))[0, :, 2]
    head_centre, height = skull_of(head, joint, body.size, eye if "leftEye" in body.roles else None)
    hips = body.home[2] - body.collar[2]
    band = trunk[np.abs(trunk[..., 2] - 0.4 * hips) < 0.15 * -hips]
    depth = (band if len(band) else trunk.reshape(-1, 3))[:, 1]
    trunk_centre = np.array([0, (depth.min() + depth.max()) / 2, 0.45 * hips])
    return Surface(
        _hull(head, head_centre, height * np.array([0.35, 0.45, 0.5])),
        _hull(
            trunk, trunk_centre, np.array([body.half_shoulders, np.ptp(depth) / 2, -0.65 * hips])
        ),
        body.half_shoulders,
        body.size,
    )


def _make_neutral(copy: Mannequin, things: list[bpy.types.Object]) -> None:
    """Take away the expression, and subdivide as a render does."""
    expressive = ShapeKeys(things[0]).expressive
    for key in (holder for holder in holders_in(things) if isinstance(holder, bpy.types.Key)):
        for block in copy.copies[key].key_blocks[1:]:
            block.value = 0
            block.mute |= block.name in expressive.get(key, ())
    for thing in (copy.copies[thing] for thing in things if thing.type == "MESH"):
        thing.show_only_shape_key = False
        enough = int(np.log(max(_FINE / max(len(thing.data.polygons), 1), 1)) / np.log(4))
        for modifier in thing.modifiers:
            if modifier.type in ("SUBSURF", "MULTIRES"):
                modifier.levels = min(modifier.render_levels, enough)


def _part(role: str) -> int:
    """1 for the head, 2 for the trunk and 0 for the rest."""
    return (role in _HEAD) + 2 * (role in _TRUNK)


def _nearest_parts(points: Array, body: Body) -> Array:
    """For each point, the part whose bone is nearest."""
    roles = list(body.roles)
    starts, ends = (
        body.positions(body.skeleton.rest(), [role + end for role in roles])[0]
        for end in ("", ":end")
    )
    apart = []
    for start, bone in zip(starts, ends - starts, strict=True):
        along = np.clip(dot(points - start, bone) / max(float(dot(bone, bone)), 1e-12), 0, 1)
        apart.append(length(points - start - bone * along[:, None]))
    return np.array(list(map(_part, roles)))[np.argmin(apart, axis=0)]


def _parts_by_bone(armature: bpy.types.Object, body: Body) -> dict[str, int]:
    skeleton, roles = body.skeleton, {joint: role for role, joint in body.roles.items()}
    bones = armature.pose.bones
    # A bone outside the skeleton, such as a control rig's deforming bone, takes the part of the
    # body that is nearest to it.
    middles = (numbers_of(bones, "head", 3) + numbers_of(bones, "tail", 3)) / 2
    nearest = _nearest_parts(moved(np.array(armature.matrix_world), middles), body)
    parts = dict(zip(bones.keys(), nearest.tolist(), strict=True))
    for joint, name in enumerate(skeleton.names):
        above = (roles[each] for each in reversed(skeleton.lineage(joint)) if each in roles)
        parts[name] = _part(next(above, ""))
    return parts


def _triangles(
    thing: bpy.types.Object, part_of: dict[str, int], hung: int | None, body: Body
) -> tuple[Array, Array]:
    """An evaluated mesh's triangles in the world, and the part of the body that each corner is on.

    `hung` is the part of the bone that the whole mesh hangs on, if it does.
    """
    mesh = thing.data
    points = moved(np.array(thing.matrix_world), numbers_of(mesh.vertices, "co", 3))
    corners = numbers_of(mesh.loop_triangles, "vertices", 3, np.int32)
    groups = {
        group.index: part_of[group.name] for group in thing.vertex_groups if group.name in part_of
    }
    if groups:
        strongest = (
            max(
                (
                    (item.weight, groups[item.group])
                    for item in vertex.groups
                    if item.group in groups
                ),
                default=(0, 0),
            )[1]
            for vertex in mesh.vertices
        )
        parts = np.fromiter(strongest, int)
    elif hung is not None:
        parts = np.full(len(points), hung)
    else:  # It follows a cage, another mesh or the bones' envelopes, unless it is scenery.
        follows = thing.find_armature() or any(m.type.endswith("_DEFORM") for m in thing.modifiers)
        parts = _nearest_parts(points, body) * bool(follows)
    return points[corners], parts[corners]


def _hull(triangles: Array, centre: Array, extents: Array) -> Hull:
    """Cast rays inwards, so that each finds the outermost of skin, clothes and hair."""
    tree = BVHTree.FromPolygons(
        triangles.reshape(-1, 3).tolist(), np.arange(triangles.size // 3).reshape(-1, 3).tolist()
    )
    rays = hull_directions() * extents
    radii = np.full(rays.shape[:2], np.nan)
    farthest = 1.6
    starts, inwards, spans = (centre + farthest * rays).tolist(), unit(-rays).tolist(), length(rays)
    for row, column in np.ndindex(radii.shape):
        span = spans[row, column]
        distance = tree.ray_cast(
            starts[row][column], inwards[row][column], (farthest - 0.3) * span
        )[3]
        if distance is not None:
            radii[row, column] = farthest - distance / span
    holes = np.isnan(radii)  # at the neck and the armpits
    radii[holes] = 1.0
    for _ in range(60):
        padded = np.pad(radii, ((1, 1), (0, 0)), "edge")
        around = padded[2:] + padded[:-2] + np.roll(radii, 1, axis=1) + np.roll(radii, -1, axis=1)
        radii[holes] = around[holes] / 4
    return Hull(centre, extents, radii)
