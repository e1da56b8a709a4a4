"""Measure the surface of a character's head and trunk on its meshes."""

import bpy
import numpy as np
from mathutils.bvhtree import BVHTree

from ...motion.body import Body
from ...motion.surface import Hull, Surface, hull_directions
from ...motion.vector import Array, dot, length, unit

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


def skinned_meshes(armature: bpy.types.Object) -> list[bpy.types.Object]:
    return [
        thing
        for thing in bpy.context.scene.objects
        if thing.type == "MESH" and not thing.hide_render and thing.find_armature() == armature
    ]


def measure_surface(armature: bpy.types.Object, body: Body) -> Surface | None:
    """The surface at rest, if the armature has meshes that cover a head and a trunk."""
    part_of = _parts_by_bone(armature, body)
    triangles: dict[int, list[Array]] = {1: [], 2: []}
    for mesh in skinned_meshes(armature):
        corners, parts = _triangles(mesh, part_of)
        corners = body.to_own(corners)
        for part, found in triangles.items():
            found.append(corners[(parts == part).any(axis=1)])
    if not all(sum(map(len, found)) > 8 for found in triangles.values()):
        return None
    head, trunk = (np.concatenate(found) for found in triangles.values())
    # The face fixes the head's centre, since hair can be of any length.
    points = head.reshape(-1, 3)
    front = points[points[:, 1] < points[:, 1].min() + 0.07 * body.size]
    chin, crown = front[:, 2].min(), points[:, 2].max()
    height = crown - chin
    head_centre = np.array([0, front[:, 1].min() + 0.46 * height, (chin + crown) / 2])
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


def _parts_by_bone(armature: bpy.types.Object, body: Body) -> dict[str, int]:
    """1 for the head's bones, 2 for the trunk's and 0 for the rest."""
    skeleton, roles = body.skeleton, {joint: role for role, joint in body.roles.items()}
    heads = skeleton.rest().world().positions[0][list(roles)]
    bones = skeleton.tails[list(roles)]
    parts = {}
    for bone in armature.data.bones:
        if bone.name in skeleton.names:  # by the nearest role above it
            lineage = skeleton.lineage(skeleton.names.index(bone.name))
            role = next((roles[joint] for joint in reversed(lineage) if joint in roles), "")
        else:  # it follows a control: by the nearest
            middle = (
                np.array(armature.matrix_world @ ((bone.head_local + bone.tail_local) / 2)) - heads
            )
            along = np.clip(dot(middle, bones) / dot(bones, bones), 0, 1)
            role = list(roles.values())[int(np.argmin(length(middle - bones * along[:, None])))]
        parts[bone.name] = (role in _HEAD) + 2 * (role in _TRUNK)
    return parts


def _triangles(thing: bpy.types.Object, part_of: dict[str, int]) -> tuple[Array, Array]:
    """A mesh's triangles in the world, and the part of the body that each corner is on."""
    mesh, placement = thing.data, np.array(thing.matrix_world)
    points, corners = (
        np.empty(3 * len(mesh.vertices), np.float32),
        np.empty(3 * len(mesh.loop_triangles), np.int32),
    )
    mesh.vertices.foreach_get("co", points)
    mesh.loop_triangles.foreach_get("vertices", corners)
    groups = {
        group.index: part_of[group.name] for group in thing.vertex_groups if group.name in part_of
    }
    parts = [
        max(
            ((item.weight, groups[item.group]) for item in vertex.groups if item.group in groups),
            default=(0, 0),
        )[1]
        for vertex in mesh.vertices
    ]
    world = points.reshape(-1, 3) @ placement[:3, :3].T + placement[:3, 3]
    return world[corners.reshape(-1, 3)], np.array(parts, dtype=int)[corners.reshape(-1, 3)]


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
