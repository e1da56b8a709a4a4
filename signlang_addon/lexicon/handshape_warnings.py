"""Say which signs lose their handshapes, and whether the rig or the clip is to blame."""

from collections.abc import Iterator

from ..motion.body import signer_body
from ..motion.hand import digits_missed, shape_of
from ..motion.roles import digit_roles, other
from ..motion.take import Take
from .entries import Lexicon
from .perform import Performance, perform


def handshape_warnings(
    lexicon: Lexicon, gloss: str, take: Take, sign: Performance
) -> Iterator[str]:
    body = sign.body
    for side in sign.hands:
        if not body.has_fingers(side):
            yield f"The rig's {side} hand has no fingers, so it shows no handshapes."
        elif not take.body.has_fingers(other(side) if sign.mirror != take.left_handed else side):
            yield f"The clip of {gloss} has no fingers, so it shows no handshape."
        elif not body.roles.keys() >= set(digit_roles(side)):
            # What the sign should look like is seen on a body that has all of its fingers.
            whole, entry = signer_body(), lexicon[gloss]
            meant = perform(
                entry, lexicon.take(gloss, whole), whole, sign.clip.fps, mirror=sign.mirror
            )
            stand_ins = body.finger_stand_ins(side)
            for digit in digits_missed(body, side, shape_of(whole, meant.clip, side)):
                lack = f"{gloss} may be misread: the rig's {side} hand has no {digit.lower()}"
                if digit in stand_ins:
                    yield f"{lack} finger, so its {stand_ins[digit].lower()} finger stands in."
                else:
                    yield f"{lack}."
