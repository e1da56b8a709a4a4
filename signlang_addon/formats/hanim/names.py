"""What H-Anim calls things."""

from functools import cache

from ...support import resources

# A joint whose name ends so lies where the skin was modelled, and turns it to H-Anim's own pose.
BINDING = "_skin"
# Between a joint's name and a step, BAND names a Transform that turns by step / BANDS of the joint.
BAND, BANDS = "_band", 5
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
