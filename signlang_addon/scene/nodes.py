"""Following the links of a material or a world."""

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
