"""Stand-ins for a character's looks: a jointed figure, its bones, or its wires."""

import bpy
import numpy as np

from ...motion import quat
from ...motion.body import Body
from ...motion.roles import FINGERS, SIDES, SLOT, digit_roles
from ...motion.vector import Array, Z, length
from ..render.nodes import mix_in, nodes_of
from .armature import Rig
from .parts import all_meshes

WIRE = "SignLang Wire"  # the node that colours a material's edges
WIRE_COLOUR = (0.01, 0.25, 0.33)  # which shows on skin and on dark cloth

# Colours, by a part of the role's name. The first that fits is taken.
_SKIN = (0.69, 0.42, 0.28)
_FIGURE = dict.fromkeys(("Hand", "head", "neck", *FINGERS), _SKIN) | {"": (0.03, 0.04, 0.07)}
# Okabe and Ito's colours, which colour-blind viewers can tell apart too.
_BONES = {
    "Thumb": (0.67, 0.11, 0.0),
    "Index": (0.87, 0.78, 0.05),
    "Middle": (0.0, 0.34, 0.17),
    "Ring": (0.6, 0.19, 0.39),
    "Little": (0.09, 0.46, 0.81),
    "Hand": (0.8, 0.8, 0.8),
    "Arm": (0.45, 0.45, 0.45),
    "": (0.1, 0.1, 0.11),
}


def _material(name: str, colour: tuple[float, ...]) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    material.diffuse_color = (*colour, 1)
    nodes_of(material)["Principled BSDF"].inputs["Base Color"].default_value = (*colour, 1)
    return material


def show_wireframe(rig: Rig) -> None:
    """Draw the character's edges over it."""
    meshes = meshes_of(rig)
    for thing in meshes:
        if not thing.material_slots:
            thing.data.materials.append(_material("Clay", (0.8, 0.8, 0.8)))
    for material in {slot.material for thing in meshes for slot in thing.material_slots} - {None}:
        nodes = nodes_of(material)
        edges, ink = nodes.new("ShaderNodeWireframe"), nodes.new("ShaderNodeEmission")
        edges.use_pixel_size, edges.inputs["Size"].default_value = True, 0.6
        ink.name, ink.inputs["Color"].default_value = WIRE, (*WIRE_COLOUR, 1)
        mix_in(material, edges.outputs[0], ink)


def meshes_of(rig: Rig) -> list[bpy.types.Object]:
    """Those that show the character."""
    return [t for t in _parts(rig) if t.type == "MESH" and t.data.polygons and not t.hide_render]


def _parts(rig: Rig) -> set[bpy.types.Object]:
    return {*all_meshes(rig.object), *rig.object.children_recursive}


def show_skeleton(rig: Rig) -> None:
    """Show the bones in place of the character, each finger in a colour of its own."""
    body = rig.body  # which is measured on the meshes
    for thing in _parts(rig):
        thing.hide_render |= thing.type not in ("CAMERA", "LIGHT")
    add_figure(rig, body, thin=True)


def add_figure(rig: Rig, body: Body, thin: bool = False) -> None:
    """Give a bare skeleton a jointed figure, so that it can be rendered."""
    skeleton = rig.skeleton
    heads = skeleton.rest().world().positions[0]
    ball, faces = _ball()
    mesh_points, mesh_faces = [], []
    roles: list[str] = []
    limbs = [(role, *_limb(body, role, heads, thin)) for role in body.roles]
    for side in SIDES:  # palms, from the wrist to each digit
        for wrist in body.joints([f"{side}Hand"]):
            bases, radius = body.joints(digit_roles(side)[::3]), 0.004 if thin else 0.013
            limbs += [(f"{side}Hand", heads[b] - heads[wrist], radius * body.size) for b in bases]
    for role, reach, radius in limbs:
        if radius:
            # A capsule: a ball whose upper half is moved to the bone's end.
            points = ball * radius + (ball[:, 2:] > 0) * Z * length(reach)
            mesh_faces += (faces + len(ball) * len(roles)).tolist()
            mesh_points += (
                heads[body.roles[role]] + quat.rotate(quat.between(Z, reach + 1e-9 * Z), points)
            ).tolist()
            roles.append(role)
    mesh = bpy.data.meshes.new("Figure")
    mesh.from_pydata(mesh_points, [], mesh_faces, shade_flat=False)
    scheme = _BONES if thin else _FIGURE
    colours = [next(scheme[part] for part in scheme if part in role) for role in roles]
    used = list(dict.fromkeys(colours))
    for colour in used:
        mesh.materials.append(_material("Figure", colour))
    mesh.polygons.foreach_set("material_index", np.repeat([*map(used.index, colours)], len(faces)))
    figure = bpy.data.objects.new("Figure", mesh)
    for index, role in enumerate(roles):
        name = skeleton.names[body.roles[role]]
        rig.object.data.bones[name].use_deform = True  # a control rig's are not
        group = figure.vertex_groups.get(name) or figure.vertex_groups.new(name=name)
        group.add(list(range(index * len(ball), (index + 1) * len(ball))), 1.0, "REPLACE")
    figure.parent, figure.matrix_parent_inverse = rig.object, rig.object.matrix_world.inverted()
    figure.modifiers.new("Armature", "ARMATURE").object = rig.object
    bpy.context.collection.objects.link(figure)


_RADII = {
    "Eye": 0, "Palm": 0,
    "Thumb": 0.009, "Proximal": 0.008, "Intermediate": 0.0075, "Distal": 0.007, "Hand": 0.014,
    "LowerArm": 0.028, "Arm": 0.037, "Shoulder": 0.04, "Leg": 0.055, "Foot": 0.04, "Toes": 0.03,
    "neck": 0.04, "head": 0.085,
}  # fmt: skip


def _limb(body: Body, role: str, heads: Array, thin: bool) -> tuple[Array, float]:
    """A bone's extent at rest, and its thickness."""
    radius = next((size for part, size in _RADII.items() if part in role), 0.095)
    if thin:
        radius = 0.06 if role == "head" else min(0.65 * radius, 0.005 if "Hand" in role else 0.012)
    radius *= body.size
    reach = body.anatomy.reaches[SLOT[role]]
    if not reach.any():
        up = quat.rotate(body.anatomy.frames[SLOT[role]], Z)
        rise = [
            (heads[j] - heads[body.roles[role]]) @ up
            for j in body.skeleton.children[body.roles[role]]
        ]
        reach = up * (
            0.06 * body.size if role == "head" else max([0.0, *rise]) - (role == body.top) * radius
        )
    return reach, radius


def _ball(rings: int = 8, around: int = 14) -> tuple[Array, Array]:
    tilt, turn = np.meshgrid(
        np.linspace(0.01, np.pi - 0.01, rings),
        np.arange(around) * 2 * np.pi / around,
        indexing="ij",
    )
    points = np.stack(
        [np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), np.cos(tilt)], axis=-1
    )
    grid = np.arange(rings * around).reshape(rings, around)
    beside = np.roll(grid, -1, axis=1)
    return points.reshape(-1, 3), np.stack(
        [grid[:-1], grid[1:], beside[1:], beside[:-1]], axis=-1
    ).reshape(-1, 4)
