"""A static site of topics, words and sentences, with a signer in 3D.

It follows the lessons of Krivonos and Krak, whose paper is cited in `docs/methods.md`.
"""

from .building import Site, lessons

__all__ = ["Site", "lessons"]
