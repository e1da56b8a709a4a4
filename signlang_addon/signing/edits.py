"""What the composer needs to know of an animator's edits, so that its neighbours fit a corrected sign."""

from ..lexicon.perform import Performance
from ..motion.skeleton import Clip


class Edits:
    """The edits of a sentence that has none.

    `editing` has the subclass for one that has some. A segment is named by its item's index in the
    sentence, and by its part of that item.
    """

    def sign(self, index: int, part: str, sign: Performance, kept: bool = False) -> Performance:
        """A sign as it plays.

        With `kept`, it is wanted as the pose that a later point starts from, and corrections that
        run on into later segments are left out.
        """
        return sign

    def point(self, index: int, part: str, clip: Clip) -> Clip:
        return clip

    def setting(self, index: int, part: str, name: str) -> tuple[float, ...]:
        """A letter's `stretch` of its clip, a `length`, or a point's `aim 0` or `aim 1`."""
        return ()
