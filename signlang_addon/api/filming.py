"""What the sidebar asks before it films a scene."""

from typing import get_args

from ..blender.render.programme import scene_movie
from ..blender.render.video import Corner

__all__ = ["CORNERS", "scene_movie"]

CORNERS = get_args(Corner)
