"""Pictures as arrays, and the sRGB curve."""

from pathlib import Path

import bpy
import numpy as np
from numpy.typing import NDArray

from ...motion.vector import Array

Picture = NDArray[np.uint8]  # (height, width, 4): top row first, sRGB, with straight alpha
Colour = tuple[float, ...]  # linear


def linear(shown: Array) -> Array:
    return np.where(shown <= 0.04045, shown / 12.92, ((shown + 0.055) / 1.055) ** 2.4)


def srgb(light: Array) -> Array:
    return np.where(light <= 0.0031308, light * 12.92, 1.055 * light ** (1 / 2.4) - 0.055)


def image_pixels(image: bpy.types.Image) -> Array:
    pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels


def read_picture(path: Path) -> Picture:
    image = bpy.data.images.load(str(path))
    try:
        return (image_pixels(image)[::-1] * 255 + 0.5).astype(np.uint8)
    finally:
        bpy.data.images.remove(image)
