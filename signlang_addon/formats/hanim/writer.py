"""A recorded character as an H-Anim scene."""

import re

import numpy as np

from ...motion import quat
from ...motion.body import Body
from ...motion.character import SkinnedMesh
from ...motion.recording import Y_UP, Recording, moved
from ...motion.vector import Y
from .figure import Figure
from .names import BINDING, names_by_role
from .nodes import Node, Scene
from .segments import add_segments

_SKY = (0.44, 0.54, 0.64)
_FILL_LIGHTS = np.array([[0.9, 0.1, -0.4], [-0.9, 0.1, -0.4]])  # the viewer's own is ahead


def scene_of(
    title: str, body: Body, skin: SkinnedMesh, recording: Recording, skinned: bool
) -> Scene:
    figure = Figure(body, recording)
    humanoid, turn = figure.humanoid(skinned), figure.inward[:3, :3].T
    skin = skin._replace(
        points=moved(figure.inward, skin.points),
        morphs=[m._replace(offsets=m.offsets @ turn) for m in figure.merged(skin.morphs)],
    )
    if skinned:
        _add_skin(figure, humanoid, skin)
    else:
        add_segments(figure, skin)
    humanoid.add("joints", *figure.joints.values()).add("segments", *figure.segments.values())
    humanoid.add("sites", *figure.sites)
    view = body.heart + body.size * quat.rotate(body.facing, -1.75 * Y)
    stage = [
        Node("WorldInfo", "", {"title": title}),
        Node("Background", "", {"skyColor": np.array([_SKY])}),
        Node("NavigationInfo", "", {"type": ("EXAMINE", "ANY"), "avatarSize": np.array([0.05])}),
        *(
            Node("DirectionalLight", "", {"intensity": 0.25, "direction": list(moved(Y_UP, way))})
            for way in quat.rotate(body.facing, _FILL_LIGHTS)
        ),
        Node(
            "Viewpoint",
            "",
            {"description": "Signer", "fieldOfView": 0.6, "position": list(moved(Y_UP, view))}
            | {"orientation": humanoid.fields["rotation"]}
            | ({"centerOfRotation": list(moved(Y_UP, body.heart))} if skinned else {}),
        ),
    ]
    return Scene([*stage, humanoid, figure.clock, *figure.movers], figure.routes)


def _add_skin(figure: Figure, humanoid: Node, skin: SkinnedMesh) -> None:
    """Add the skin. One that was modelled in another pose hangs on extra joints, to bend as it did."""
    holders = {}
    for bone, name in enumerate(figure.recording.bones):
        if name not in skin.weights and bone not in figure.bones.values():
            continue
        role = figure.carrier(bone)
        standard = figure.bones[role] == bone
        own = names_by_role()[role][0] if standard else _identifier(name, figure.joints)
        if standard and np.abs(figure.neutral[role] - np.eye(4)).max() < 1e-5:
            holders[name] = figure.joints[own]
        else:
            motion = figure.own(figure.recording.moves[:, bone])
            holders[name] = figure.joint(
                own + BINDING, role, figure.frame(bone), figure.neutral[role], motion
            )
    for name, (indices, weights) in skin.weights.items():
        holders[name].fields |= {"skinCoordIndex": indices, "skinCoordWeight": weights}
    coordinates = Node("Coordinate", "SkinPoints", {"point": skin.points})
    humanoid.add("skinCoord", coordinates)
    humanoid.add("skin", *(figure.shape(patch, coordinates) for patch in skin.patches))
    head = names_by_role()["head" if "head" in figure.bones else "hips"][0]
    for morph in skin.morphs:
        figure.displace(figure.joints[head], morph)


def _identifier(bone: str, taken: dict[str, Node]) -> str:
    """A name for a joint that is not H-Anim's."""
    name = re.sub(r"\W", "_", bone, flags=re.ASCII)
    while name in taken or name + BINDING in taken:
        name += "_"
    return name
