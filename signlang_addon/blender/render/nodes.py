"""Following and adding to the nodes of a material or a world."""

import bpy

DEPTH = 12  # of nodes that are followed


def source(socket: bpy.types.NodeSocket) -> bpy.types.Node | None:
    return next((link.from_node for link in socket.links if not link.is_muted), None)


def upstream(node: bpy.types.Node | None) -> list[bpy.types.Node]:
    """A node and those that feed it, nearest first."""
    found = [node] if node else []
    level = found
    for _ in range(DEPTH):
        feeding = (source(socket) for each in level for socket in each.inputs if socket.is_linked)
        level = [each for each in dict.fromkeys(feeding) if each and each not in found]
        found = found + level
    return found


def surface_nodes(owner: bpy.types.Material | bpy.types.World) -> list[bpy.types.Node]:
    in_use = bpy.app.version >= (5, 0) or owner.use_nodes
    output = owner.node_tree.get_output_node("ALL") if in_use and owner.node_tree else None
    return upstream(source(output.inputs["Surface"])) if output else []


def nodes_of(owner: bpy.types.Material | bpy.types.World) -> bpy.types.Nodes:
    """Blender 4.5 has materials and worlds without nodes. They are given some of the same colour."""
    if bpy.app.version < (5, 0) and not owner.use_nodes:
        colour = (
            (*owner.color[:], 1) if isinstance(owner, bpy.types.World) else owner.diffuse_color[:]
        )
        owner.use_nodes = True
        for shader in surface_nodes(owner)[:1]:
            shader.inputs[0].default_value = colour
    return owner.node_tree.nodes


def mix_in(
    owner: bpy.types.Material | bpy.types.World, mask: bpy.types.NodeSocket, shader: bpy.types.Node
) -> None:
    """Show a shader in place of the surface, where a mask says so."""
    tree = owner.node_tree
    kind = "World" if isinstance(owner, bpy.types.World) else "Material"
    output = tree.get_output_node("ALL") or tree.nodes.new(f"ShaderNodeOutput{kind}")
    mix = tree.nodes.new("ShaderNodeMixShader")
    for place, node in enumerate((mask.node, shader, mix)):
        node.location = output.location.x + 200 * (place - 3), output.location.y + 400
    for link in output.inputs["Surface"].links:
        tree.links.new(link.from_socket, mix.inputs[1])
    tree.links.new(mask, mix.inputs[0])
    tree.links.new(shader.outputs[0], mix.inputs[2])
    tree.links.new(mix.outputs[0], output.inputs["Surface"])
