"""Draft pictures: a scene's meshes drawn straight into a buffer, fast enough without a GPU."""

from .painter import Painter

__all__ = ["Painter"]
