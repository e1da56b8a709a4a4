"""What the composer needs to know of an animator's edits, so that its neighbours fit a corrected sign."""

from ..lexicon.perform import Performance
from ..motion.skeleton import Clip


class Edits:
    """No edits at all. A segment is named by its item's index in the sentence, and its part of that."""

    def sign(self, index: int, part: str, sign: Performance, kept: bool = False) -> Performance:
        """A sign as it plays. A point that has `kept` its pose takes no correction that runs on."""
        return sign

    def point(self, index: int, part: str, clip: Clip) -> Clip:
        return clip

    def setting(self, index: int, part: str, name: str) -> tuple[float, ...]:
        """A letter's `stretch` of its clip, a `length`, or a point's `aim 0` or `aim 1`."""
        return ()
