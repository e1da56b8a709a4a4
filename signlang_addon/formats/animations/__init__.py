"""Read the animations of an FBX, glTF or VRM animation file as clips, without Blender.

An importer builds meshes, materials and Actions, of which a sign needs none. Only the nodes and
their curves are read here, and they give the skeleton and the motion that Blender would import.
"""

from .reader import read
from .tree import Animation

__all__ = ["Animation", "read"]
