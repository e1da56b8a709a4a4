"""The nodes of a recorded humanoid: its joints, what moves them, and its shapes.

The standard joints have H-Anim's own neutral pose, so their animation fits any H-Anim figure.
"""

import base64
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from ...motion import quat
from ...motion.body import Body
from ...motion.character import Morph, Patch
from ...motion.recording import (
    Y_UP,
    Recording,
    composed,
    decomposed,
    moved,
    seen_from,
    telling_frames,
)
from ...motion.roles import FINGERS, PARENT, ROLES, SIDES, arm_roles, finger_roles, sided
from ...motion.vector import Array, X, Y, Z, length, unit
from .names import ACTION, names_by_role
from .nodes import Node, Route


def _axis_angle(rotations: Array) -> Array:
    vectors = quat.to_vector(quat.positive(rotations))
    angles = length(vectors)[..., None]
    return np.concatenate([np.where(angles > 1e-6, unit(vectors), Z), angles], axis=-1)


def _to_neutral(body: Body, heads: dict[str, Array]) -> dict[str, Array]:
    """What takes each role's bone from rest to H-Anim's pose: arms down, palms to the thighs."""
    pose = body.stance
    for side in SIDES:
        roles = [*arm_roles(side), *(r for f in FINGERS[1:] for r in finger_roles(side, f))]
        down = quat.mul(body.facing, sided(side, quat.about(Y, np.pi / 2)))
        pose = body.with_bones(pose, roles, np.tile(down, (1, len(roles), 1)))
    turns, positions = (part[0] for part in pose.world())
    return {
        role: composed(positions[joint] - quat.rotate(turns[joint], heads[role]), turns[joint])
        for role, joint in body.roles.items()
    }


@dataclass
class Figure:
    """Works in the humanoid's own space: it stands at the origin, with Y up, and faces +Z."""

    body: Body
    recording: Recording
    joints: dict[str, Node] = field(default_factory=dict)  # by their names
    segments: dict[str, Node] = field(default_factory=dict)  # by role
    sites: list[Node] = field(default_factory=list)
    movers: list[Node] = field(default_factory=list)
    routes: list[Route] = field(default_factory=list)
    textures: dict[bytes, Node] = field(default_factory=dict)

    def __post_init__(self) -> None:
        body, recording = self.body, self.recording
        self.stand = composed(body.home * (X + Y), body.facing)
        self.inward = Y_UP @ np.linalg.inv(self.stand)
        self.bones = {r: recording.bones.index(bone) for r, bone in body.bone_names().items()}
        heads = {role: recording.rest[bone, :3, 3] for role, bone in self.bones.items()}
        self.neutral = {role: self.own(move) for role, move in _to_neutral(body, heads).items()}
        self.last = max(len(recording) - 1, 1)
        self.clock = Node(
            "TimeSensor", "Clock", {"cycleInterval": self.last / recording.fps, "loop": True}
        )

    def own(self, move: Array) -> Array:
        return self.inward @ move @ np.linalg.inv(self.inward)

    def above(self, role: str) -> str:
        """The nearest role that carries it, of those that the body has."""
        parent = PARENT[role]
        return self.above(parent) if parent and parent not in self.bones else parent

    def frame(self, bone: int) -> Array:
        """A bone's position and axes at rest."""
        translation, rotation, _ = decomposed(self.inward @ self.recording.rest[bone : bone + 1])
        return composed(translation[0], rotation[0])

    def motion(self, role: str) -> Array:
        """Of a standard joint, from the neutral pose."""
        return self.own(self.recording.moves[:, self.bones[role]]) @ np.linalg.inv(
            self.neutral[role]
        )

    def animate(
        self, kind: str, values: Array, target: Node, name: str, step: float = 1e-5
    ) -> Node:
        frames = telling_frames(values, step)
        keys = _axis_angle(values[frames]) if kind == "Orientation" else values[frames]
        mover = Node(f"{kind}Interpolator", f"{target.name}_{name}")
        mover.fields = {"key": frames / self.last, "keyValue": keys}
        self.movers.append(mover)
        self.routes += [
            Route(self.clock, "fraction_changed", mover, "set_fraction"),
            Route(mover, "value_changed", target, f"set_{name}"),
        ]
        return mover

    def joint(self, name: str, above: str, frame: Array, usual: Array, motion: Array) -> Node:
        """A joint that lies at `frame`, is moved by `usual` in the neutral pose, and then by `motion`."""
        node = self.joints[name] = Node("Joint", f"hanim_{name}", {"name": name})
        local = seen_from(self.motion(above), motion) if above else motion
        translation, rotation, scale = decomposed(np.concatenate([usual[None], local]) @ frame)
        axes, centre = quat.from_matrix(frame[:3, :3]), frame[:3, 3]
        rotation = quat.continuous(quat.mul(rotation, quat.inverse(axes)))
        node.fields["center"] = list(centre)
        if np.abs(usual - np.eye(4)).max() > 1e-5:
            node.fields["translation"] = list(translation[0] - centre)
            node.fields["rotation"] = list(_axis_angle(rotation[0]))
        if np.ptp(rotation, axis=0).max() > 1e-5:
            self.animate("Orientation", rotation[1:], node, "rotation")
        if np.ptp(translation, axis=0).max() > 2e-5:
            self.animate("Position", translation[1:] - centre, node, "translation")
        if np.ptp(scale, axis=0).max() > 1e-4:
            node.fields["scaleOrientation"] = list(_axis_angle(axes))
            self.animate("Position", scale[1:], node, "scale")
        if above:
            self.joints[names_by_role()[above][0]].add("children", node)
        return node

    def humanoid(self, skinned: bool) -> Node:
        segments, sites = self.segments, self.sites
        for role in (role for role in ROLES if role in self.bones):
            above, (name, segment, *_) = self.above(role), names_by_role()[role]
            frame = self.neutral[role] @ self.frame(self.bones[role])
            segments[role] = Node("Segment", f"hanim_{segment}", {"name": segment})
            self.joint(name, above, frame, np.eye(4), self.motion(role)).add(
                "children", segments[role]
            )
            if role.endswith("Distal"):
                reach = self.body.anatomy.reaches[ROLES.index(role)]
                tip = self.recording.rest[self.bones[role], :3, 3] + reach
                fields = {
                    "name": f"{segment}_tip",
                    "translation": list(moved(self.neutral[role] @ self.inward, tip)),
                }
                sites.append(Node("Site", f"hanim_{segment}_tip", fields))
                segments[role].add("children", sites[-1])
        translation, rotation, _ = decomposed((Y_UP @ self.stand @ Y_UP.T)[None])
        humanoid = Node("Humanoid", "hanim_Signer", {"name": "Signer"})
        humanoid.fields |= {"version": "2.0" if skinned else "1.1"}
        humanoid.fields |= {
            "translation": list(translation[0]),
            "rotation": list(_axis_angle(rotation[0])),
        }
        humanoid.add("skeleton" if skinned else "humanoidBody", next(iter(self.joints.values())))
        return humanoid

    def carrier(self, bone: int) -> str:
        """The role that a bone hangs from, or else, as on a control rig, that it moves most like."""
        skeleton, recording = self.body.skeleton, self.recording
        roles = {joint: role for role, joint in self.body.roles.items()}
        if recording.bones[bone] in skeleton.names:
            lineage = skeleton.lineage(skeleton.names.index(recording.bones[bone]))
            return next((roles[joint] for joint in reversed(lineage) if joint in roles), "hips")
        some, others = recording.moves[:: 1 + len(recording) // 50], list(self.bones.values())
        unlike = np.abs(some[:, others] - some[:, bone, None]).mean(axis=(0, 2, 3))
        middles = recording.rest[:, :3, 3] + 0.01 * unit(recording.rest[:, :3, 1])
        return list(self.bones)[int(np.argmin(unlike + length(middles[others] - middles[bone])))]

    def merged(self, morphs: list[Morph]) -> list[Morph]:
        """Shape keys of several meshes that have one name and move as one are one Displacer."""
        alike: dict[tuple[str, bytes], list[Morph]] = {}
        for morph in morphs:
            weights = self.recording.face[morph.mesh][morph.name]
            alike.setdefault((morph.name, weights.tobytes()), []).append(morph)
        return [
            group[0]._replace(
                indices=np.concatenate([morph.indices for morph in group]),
                offsets=np.concatenate([morph.offsets for morph in group]),
            )
            for group in alike.values()
        ]

    def displace(self, holder: Node, morph: Morph) -> Node:
        """Add a Displacer, and return what moves it."""
        fields = {
            "name": morph.name + ACTION,
            "coordIndex": morph.indices,
            "displacements": morph.offsets,
        }
        displacer = Node("Displacer", f"Face{len(self.movers)}", fields)
        holder.add("displacers", displacer)
        return self.animate(
            "Scalar", self.recording.face[morph.mesh][morph.name], displacer, "weight"
        )

    def shape(self, patch: Patch, coordinates: Node, normals: Node | None = None) -> Node:
        material = {"diffuseColor": list(patch.colour)}
        look = Node("Appearance").add("material", Node("Material", "", material))
        fields: dict[str, Any] = {"solid": False, "creaseAngle": 1.5}
        faces = Node("IndexedFaceSet", "", fields | {"coordIndex": _closed(patch.triangles)})
        faces.add("coord", coordinates).add("normal", normals)
        if patch.picture and patch.uvs is not None:
            uvs, corners = np.unique(patch.uvs.reshape(-1, 2).round(5), axis=0, return_inverse=True)
            faces.fields["texCoordIndex"] = _closed(corners.reshape(-1, 3))
            faces.add("texCoord", Node("TextureCoordinate", "", {"point": uvs}))
            look.add("texture", self.texture(patch.picture))
        if patch.colours is not None:
            colours, corners = np.unique(
                patch.colours.reshape(-1, 3).round(3), axis=0, return_inverse=True
            )
            faces.fields["colorIndex"] = _closed(corners.reshape(-1, 3))
            faces.add("color", Node("Color", "", {"color": colours}))
        return Node("Shape").add("appearance", look).add("geometry", faces)

    def texture(self, picture: bytes) -> Node:
        if picture not in self.textures:
            kind = "png" if picture.startswith(b"\x89PNG") else "jpeg"
            # view3dscene takes pictures whose addresses begin alike for one and the same.
            url = f"data:image/{kind};charset=p{len(self.textures)};base64,"
            url += base64.b64encode(picture).decode()
            self.textures[picture] = Node(
                "ImageTexture", f"Picture{len(self.textures)}", {"url": (url,)}
            )
        return self.textures[picture]


def _closed(triangles: Array) -> Array:
    return np.pad(triangles, ((0, 0), (0, 1)), constant_values=-1)
