"""A static site of topics, words and sentences, with a signer in 3D (Krivonos and Krak)."""

from .building import Site, lessons

__all__ = ["Site", "lessons"]
