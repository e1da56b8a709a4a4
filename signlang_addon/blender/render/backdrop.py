"""What the camera sees behind the signer, apart from the light that the world gives."""

import bpy

from .nodes import mix_in, nodes_of
from .pictures import Colour

BACKDROP = "SignLang Backdrop"  # the node that holds the colour


def show_colour(scene: bpy.types.Scene, colour: Colour) -> None:
    """Only the camera sees it, so a green screen does not turn the skin green."""
    nodes = nodes_of(scene.world)
    if BACKDROP not in nodes:
        nodes.new("ShaderNodeBackground").name = BACKDROP
        ray = nodes.new("ShaderNodeLightPath")
        mix_in(scene.world, ray.outputs["Is Camera Ray"], nodes[BACKDROP])
    nodes[BACKDROP].inputs["Color"].default_value = (*colour, 1)
    scene.world.color = colour  # which is what Workbench shows
