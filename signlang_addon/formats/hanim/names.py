"""What H-Anim calls things."""

from functools import cache

from ...support import resources

# A joint whose name ends so lies where the skin was modelled, and turns it to H-Anim's own pose.
BINDING = "_skin"
BAND, BANDS = "_band", 5  # a Transform named after a joint, BAND and a step, turns so far with it
ACTION = "_action"  # ends the name of a Displacer that is a movement


@cache
def names_by_role() -> dict[str, list[str]]:
    """The joint, its segment, and the joint's other names."""
    table = resources.table("hanim")
    return table["middle"] | {
        side + part: [f"{side[0]}_{name}" for name in names]
        for side in ("left", "right")
        for part, names in table["sided"].items()
    }
