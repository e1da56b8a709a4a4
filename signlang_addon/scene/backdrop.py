"""What the camera sees behind the signer, apart from the light that the world gives."""

import bpy

from .pictures import Colour

BACKDROP = "SignLang Backdrop"  # the node that holds the colour


def world_nodes(world: bpy.types.World) -> bpy.types.Nodes:
    if bpy.app.version < (5, 0) and not world.use_nodes:
        world.use_nodes = True
        world.node_tree.nodes["Background"].inputs["Color"].default_value = (*world.color, 1)
    return world.node_tree.nodes


def show_colour(scene: bpy.types.Scene, colour: Colour) -> None:
    """Only the camera sees it, so a green screen does not turn the skin green."""
    world = scene.world
    nodes, links = world_nodes(world), world.node_tree.links
    if BACKDROP not in nodes:
        output = world.node_tree.get_output_node("ALL") or nodes.new("ShaderNodeOutputWorld")
        backdrop, mix, ray = (
            nodes.new(f"ShaderNode{kind}") for kind in ("Background", "MixShader", "LightPath")
        )
        backdrop.name = BACKDROP
        for place, node in enumerate((ray, backdrop, mix)):
            node.location = output.location.x + 200 * (place - 3), output.location.y + 400
        for link in output.inputs["Surface"].links:
            links.new(link.from_socket, mix.inputs[1])
        links.new(ray.outputs["Is Camera Ray"], mix.inputs[0])
        links.new(backdrop.outputs[0], mix.inputs[2])
        links.new(mix.outputs[0], output.inputs["Surface"])
    nodes[BACKDROP].inputs["Color"].default_value = (*colour, 1)
    world.color = colour  # which is what Workbench shows
