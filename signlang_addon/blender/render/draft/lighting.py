"""A scene's lamps and world, as the numbers that the draft's shaders read."""

from typing import NamedTuple

import bpy
import numpy as np

from ....motion.vector import Array
from ..backdrop import BACKDROP
from ..nodes import surface_nodes
from ..pictures import linear
from .materials import coloured, shrunk_pixels

MOST_LAMPS = 8


class Sky(NamedTuple):
    light: Array  # that falls from all sides; linear
    colour: Array  # that the camera sees


def sky_of(world: bpy.types.World | None) -> Sky:
    """A world that is a picture counts as its mean colour."""
    if world is None:
        return Sky(np.zeros(3), np.zeros(3))
    colours = {}
    for node in reversed(surface_nodes(world)):
        if node.type == "BACKGROUND" and (paint := coloured(node.inputs["Color"])):
            colour = np.array(paint.colour) * node.inputs["Strength"].default_value
            if paint.image:
                shrink = max(paint.image.size[0] // 64, 1)
                colour *= linear(shrunk_pixels(paint.image, shrink)[..., :3]).mean(axis=(0, 1))
            colours[node.name == BACKDROP] = colour
    light = colours.get(False, np.array(world.color))
    return Sky(light, colours.get(True, light))


def lamp_rows(lamp: bpy.types.Light, matrix: Array) -> Array:
    """A `Lamp` of the shaders: place, colour, the way it shines, and its cone."""
    back = matrix[:3, 2] / np.linalg.norm(matrix[:3, 2])
    # What a white surface that faces it gives back: at any distance for a sun, else at a metre.
    spread = {"SUN": np.pi, "AREA": np.pi**2}.get(lamp.type, 4 * np.pi**2)
    colour = np.array(lamp.color) * lamp.energy * 2**lamp.exposure / spread
    if lamp.use_temperature:
        colour *= lamp.temperature_color
    edge, fade = -2.0, 1.0  # the cosine at which the light begins, and over how much it rises
    if lamp.type == "AREA":
        edge = 0.0
    elif lamp.type == "SPOT":
        edge = np.cos(lamp.spot_size / 2)
        fade = max((1 - edge) * lamp.spot_blend, 1e-3)
    place = (*back, 0) if lamp.type == "SUN" else matrix[:, 3]
    return np.array([place, (*colour, 0), (*back, 0), (edge, 1 / fade, 0, 0)])


def strongest(lamps: list[Array], subject: Array, camera: Array) -> Array:
    """The lamps that matter most at `subject`. With none, one at the camera brings out the form."""
    if not lamps:
        return np.array([[(*camera[:3, 2], 0), (0.3, 0.3, 0.3, 0), (0, 0, 1, 0), (-2, 1, 0, 0)]])
    rows = np.array(lamps)
    distances = np.square(rows[:, 0, :3] - rows[:, 0, 3:] * subject).sum(axis=1)
    return rows[np.argsort(-rows[:, 1].sum(axis=1) / np.maximum(distances, 1e-6))[:MOST_LAMPS]]
