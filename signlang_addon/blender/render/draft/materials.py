"""What a draft can show of a material: a colour, times a picture, times vertex colours."""

from dataclasses import dataclass, replace

import bpy
import numpy as np

from ....motion.vector import Array
from ...rig.figure import WIRE
from ..nodes import DEPTH, source, surface_nodes, upstream
from ..pictures import Colour, image_pixels, srgb

_COLOUR_INPUTS = ("Base Color", "Color", "Lit Color")  # the last is that of VRM's toon shader


@dataclass(frozen=True)
class Paint:
    colour: Colour = (0.8, 0.8, 0.8)  # linear; the default is that of a mesh with no material
    image: bpy.types.Image | None = None
    coordinates: bpy.types.Node | None = None  # what feeds the image's Vector
    attribute: str | None = None  # of vertex colours; empty for the mesh's default
    roughness: float = 0.5
    specular: float = 0.5
    glows: bool = False  # it shows its colour whatever the light
    opacity: float = 1.0
    cut_out: bool = False  # by the image's alpha
    one_sided: bool = False
    wired: bool = False
    plain: bool = False  # whether its nodes could not be followed, so that it has one colour

    def times(self, other: "Paint") -> "Paint":
        pictured = self if self.image else other
        return Paint(
            tuple(np.multiply(self.colour, other.colour)),
            pictured.image,
            pictured.coordinates,
            other.attribute if self.attribute is None else self.attribute,
        )


def paint_of(material: bpy.types.Material | None) -> Paint:
    if material is None:
        return Paint()
    nodes = surface_nodes(material)
    shown = Paint(tuple(material.diffuse_color[:3]), roughness=material.roughness)
    if not nodes:
        return shown
    shaders = [
        (node, node.inputs[name])
        for node in nodes
        for name in _COLOUR_INPUTS
        if name in node.inputs
        and node.type != "BSDF_TRANSPARENT"
        and node.name != WIRE
        and any(socket.type == "SHADER" for socket in node.outputs)
    ]
    if not shaders:
        return _first_picture(nodes) or replace(shown, plain=True)
    shader, socket = shaders[0]
    paint = coloured(socket) or replace(shown, plain=True)
    values = {each.name: each.default_value for each in shader.inputs if each.type == "VALUE"}
    masked = "Alpha" in shader.inputs and shader.inputs["Alpha"].is_linked
    return replace(
        paint,
        roughness=values.get("Roughness", 0.5),
        specular=values.get("Specular IOR Level", 0.0),
        one_sided=material.use_backface_culling,
        wired=any(node.name == WIRE for node in nodes),
        glows=shader.type == "EMISSION",
        opacity=(1.0 if masked else values.get("Alpha", 1.0))
        * (1 - values.get("Transmission Weight", shader.type == "BSDF_GLASS")),
        cut_out=bool(paint.image)
        and (masked or any(node.type == "BSDF_TRANSPARENT" for node in nodes)),
    )


def coloured(socket: bpy.types.NodeSocket, depth: int = DEPTH) -> Paint | None:
    node = source(socket)
    if node is None:
        return Paint(tuple(socket.default_value[:3])) if socket.type == "RGBA" else None
    if node.type == "RGB":
        return Paint(tuple(node.outputs[0].default_value[:3]))
    if node.type in ("VERTEX_COLOR", "ATTRIBUTE"):
        name = node.layer_name if node.type == "VERTEX_COLOR" else node.attribute_name
        return Paint((1, 1, 1), attribute=name)
    if node.type in ("MIX", "MIX_RGB") and node.blend_type == "MULTIPLY" and depth:
        factors = [coloured(each, depth - 1) for each in node.inputs if each.type == "RGBA"]
        if all(factors):
            return factors[0].times(factors[1])
    return _first_picture(upstream(node))


def _first_picture(nodes: list[bpy.types.Node]) -> Paint | None:
    for node in nodes:
        image = node.image if node.type in ("TEX_IMAGE", "TEX_ENVIRONMENT") else None
        if image and not image.colorspace_settings.is_data and image.size[0]:
            return Paint((1, 1, 1), image, source(node.inputs["Vector"]))
    return None


def shrunk_pixels(image: bpy.types.Image, shrink: int) -> Array:
    """An image at 1/`shrink` of its size, bottom row first, in sRGB with alpha."""
    in_memory_only = image.is_dirty
    if shrink > 1 and not in_memory_only:
        image.scale(*(max(side // shrink, 1) for side in image.size))
    pixels = image_pixels(image)
    if image.is_float:
        pixels[..., :3] = srgb(pixels[..., :3].clip(0))
    if not in_memory_only:
        image.buffers_free()  # it is read again, whole, if it is needed
    return pixels
