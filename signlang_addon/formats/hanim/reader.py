"""The first humanoid of a scene as a character. Segments become a skin that does not bend."""

import re
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np

from ...motion import quat
from ...motion.character import Character, Morph, Patch, SkinnedMesh
from ...motion.recording import Y_UP, composed, moved
from ...motion.skeleton import Skeleton
from ...motion.vector import Array, unit
from ...support.errors import SignLangError
from . import shapes
from .names import ACTION, BAND, BANDS, BINDING, names_by_role
from .nodes import Node

MAX_JOINTS, MAX_POINTS, MAX_MORPHS, MAX_VISITS = 2000, 5_000_000, 500, 100_000
_PLACED = ("Transform", "Humanoid", "Joint", "Site")
_GROUPS = (*_PLACED, "Segment", "Scene", "head", "Group", "StaticGroup", "Anchor", "Collision")
_LISTS = ("joints", "segments", "sites", "viewpoints", "proxy")  # of nodes that stand elsewhere
_UNSEEN = re.compile(
    "Sensor|Light|Interpolator|Info|Viewpoint|Displacer|Normal|Coord|Metadata|ROUTE"
)
_BAND = re.compile(f"(.+){BAND}([1-{BANDS - 1}])")
_NO_SURFACES = ("IndexedLineSet", "LineSet", "PointSet", "Text", "Appearance")


def character_in(root: Node, path: Path) -> Character:
    reader = _FigureReader()
    try:
        with np.errstate(all="ignore"):  # what overflows is refused at the end
            reader.walk(root, Y_UP.T, -1)
            return reader.character(str(path))
    except SignLangError as error:
        raise SignLangError(f"{path}: {error}") from error


def _rotation(values: Array) -> Array:
    return quat.from_vector(unit(values[:3]) * values[3])


def _at_rest(joint: Node, is_root: bool) -> Node:
    """A joint without the pose in which the file was saved.

    H-Anim models a figure with every joint unturned at its centre. A joint with no centre is put
    where it belongs by its translation and its rotation, and so keeps them.
    """
    if not joint.vector("center", 0, 0, 0).any() or joint.label.endswith(BINDING):
        return joint
    pose = ("rotation", "translation") if is_root else ("rotation",)
    fields = {name: value for name, value in joint.fields.items() if name not in pose}
    return Node(joint.kind, joint.name, fields)


def _matrix(node: Node) -> Array:
    centre, zero = node.vector("center", 0, 0, 0), np.zeros(3)
    turn, axes = (
        _rotation(node.vector(name, 0, 0, 1, 0)) for name in ("rotation", "scaleOrientation")
    )
    return (
        composed(node.vector("translation", 0, 0, 0) + centre, turn)
        @ composed(zero, axes, node.vector("scale", 1, 1, 1))
        @ composed(quat.rotate(quat.inverse(axes), -centre), quat.inverse(axes))
    )


@dataclass
class _FoundJoint:
    name: str
    parent: int
    head: Array
    tip: Array | None = None


@dataclass
class _FigureReader:
    joints: list[_FoundJoint] = field(default_factory=list)
    points: list[Array] = field(default_factory=list)
    patches: list[Patch] = field(default_factory=list)
    weights: list[tuple[int, Array, Array]] = field(default_factory=list)  # a joint's, of points
    morphs: list[Morph] = field(default_factory=list)
    left_out: dict[str, None] = field(default_factory=dict)
    humanoid: Node | None = None
    skin: Node | None = None  # its coordinates, which are the first of `points`
    unposed: Array = field(default_factory=lambda: np.zeros((0, 3)))  # those, as they are written
    bindings: dict[Node, Array] = field(default_factory=dict)
    space: Array = field(default_factory=lambda: np.eye(4))  # the humanoid's
    starts: dict[tuple[Node, bytes], int] = field(default_factory=dict)  # in `points`
    seen: dict[Node, int] = field(default_factory=dict)  # joints
    bands: list[tuple[str, float, int]] = field(default_factory=list)  # each with one of `weights`
    unit: float = 1.0
    visits: int = 0
    count: int = 0  # of points
    # Counts points and corners. Nodes that are used again can multiply them without bound.
    work: int = 0

    def spend(self, amount: int) -> None:
        self.work += amount
        if self.work > 4 * MAX_POINTS:
            raise SignLangError(f"the figure has more than the limit of {MAX_POINTS:,} points.")

    def walk(self, node: Node, matrix: Array, joint: int, inside: bool = False) -> None:
        self.visits += 1 + len(node.children)
        if self.visits > MAX_VISITS:
            raise SignLangError(f"the figure has more than the limit of {MAX_VISITS:,} parts.")
        if node in self.seen:
            return
        children = [child for where, child in node.children if where not in _LISTS]
        if node.kind == "Joint" and not self.bindings:
            matrix = matrix @ _matrix(_at_rest(node, joint < 0))
        elif node.kind in _PLACED:
            matrix = matrix @ _matrix(node)
        if node.kind == "Humanoid" and self.humanoid:
            self.left_out["all humanoids but the first"] = None
            return
        if node.kind == "Humanoid":
            self.begin(node, matrix)
        elif node.kind == "Joint":
            joint = self.seen[node] = self.add_joint(node, matrix, joint)
        elif node.kind == "Site" and joint >= 0 and node.label.endswith("_tip"):
            self.joints[joint].tip = moved(matrix, node.vector("center", 0, 0, 0))
        elif node.kind == "unit":
            self.set_unit(node)
        elif node.kind in ("Switch", "LOD"):
            choice = int(node.vector("whichChoice", -1)[0]) if node.kind == "Switch" else 0
            children = children[choice : choice + 1] if choice >= 0 else []
        elif node.kind not in _GROUPS:
            if inside and node.kind == "Shape":
                self.add_shape(node, matrix, joint)
            elif inside and not _UNSEEN.search(node.kind):
                self.left_out[f"{node.kind[:40]} nodes"] = None
            return
        for child in children:
            before = len(self.weights)
            self.walk(child, matrix, joint, inside or node.kind in ("Humanoid", "Joint"))
            if child.kind == "Shape" and (band := _BAND.fullmatch(node.name)):
                share = int(band[2]) / BANDS
                self.bands += [(band[1], share, own) for own in range(before, len(self.weights))]
        own = node.first(*shapes.COORDINATES)
        if own and node.kind == "Segment" and (own, matrix.tobytes()) in self.starts:
            self.add_morphs(
                node, matrix, self.starts[own, matrix.tobytes()], len(own.numbers("point", 3))
            )

    def set_unit(self, node: Node) -> None:
        (factor,), category = node.vector("conversionFactor", 1), node.fields.get("category")
        if category == "angle" and factor != 1:
            raise SignLangError("its angles must be in radians.")
        self.unit = factor if category == "length" else self.unit

    def begin(self, humanoid: Node, matrix: Array) -> None:
        self.humanoid, self.space = humanoid, matrix
        self.skin = None if self.points else humanoid.first(*shapes.COORDINATES)
        if self.skin:
            self.unposed = self.skin.numbers("point", 3)
            self.add_points(moved(matrix, self.unposed))
        listed = [node for where, node in humanoid.children if where == "joints"]
        positions, scales = (
            humanoid.numbers(f"jointBinding{name}", 3) for name in ("Positions", "Scales")
        )
        turns = humanoid.numbers("jointBindingRotations", 4)
        for index, node in enumerate(listed[: max(len(positions), len(turns), len(scales))]):
            self.bindings[node] = composed(
                positions[index] if index < len(positions) else np.zeros(3),
                _rotation(turns[index]) if index < len(turns) else quat.IDENTITY,
                scales[index] if index < len(scales) else 1.0,
            )

    def add_points(self, points: Array) -> int:
        """Add points to the skin, and return the index of the first."""
        self.spend(len(points))
        self.points.append(points)
        self.count += len(points)
        return self.count - len(points)

    def add_joint(self, node: Node, matrix: Array, parent: int) -> int:
        name, joint = node.label.removeprefix("hanim_") or "joint", len(self.joints)
        if joint == MAX_JOINTS:
            raise SignLangError(f"the figure has more than the limit of {MAX_JOINTS:,} joints.")
        binds = name.endswith(BINDING) and parent >= 0 and self.skin
        posed, matrix = matrix, self.space if binds else matrix
        head, name = (
            moved(matrix, node.vector("center", 0, 0, 0)),
            name.removesuffix(BINDING) if binds else name,
        )
        if binds and name == self.joints[parent].name:
            joint, own = parent, self.joints[parent]
            own.head = head
            own.tip = None if own.tip is None else moved(matrix @ np.linalg.pinv(posed), own.tip)
        else:
            self.joints.append(_FoundJoint(name, parent, head))
        indices, weights = self.indexed(
            node, "skinCoordIndex", "skinCoordWeight", 1, len(self.unposed)
        )
        if len(indices):  # the skin goes where its joints rest
            bound, points = matrix @ self.bindings.get(node, np.eye(4)), self.unposed[indices]
            np.add.at(
                self.points[0],
                indices,
                weights * (moved(bound, points) - moved(self.space, points)),
            )
            self.weights.append((joint, indices, weights[:, 0]))
        if self.skin:
            self.add_morphs(node, matrix, 0, len(self.unposed))
        return joint

    def indexed(
        self, node: Node, index: str, value: str, width: int, points: int
    ) -> tuple[Array, Array]:
        """A node's point indices, which must be below `points`, and a value for each of them."""
        indices, values = node.numbers(index)[:, 0].astype(int), node.numbers(value, width)
        indices, values = (
            indices[: len(values) * bool(points)],
            values[: len(indices) * bool(points)],
        )
        if indices.max(initial=-1) >= points:
            raise SignLangError(
                f"{index} of '{node.label}' has point {indices.max()}, and there are only {points}."
            )
        self.spend(len(indices))
        return indices[indices >= 0], values[indices >= 0]

    def add_morphs(self, holder: Node, matrix: Array, start: int, points: int) -> None:
        for node in (child for _, child in holder.children if child.kind == "Displacer"):
            indices, offsets = self.indexed(node, "coordIndex", "displacements", 3, points)
            name = node.label.removesuffix(ACTION)
            morph = Morph("", name, indices + start, offsets @ matrix[:3, :3].T)
            self.morphs += [morph] * bool(len(indices))

    def add_shape(self, shape: Node, matrix: Array, joint: int) -> None:
        geometry = shape.first(*shapes.MESHES, *shapes.SOLIDS, "Extrusion")
        if geometry is None:
            kinds = (child.kind for _, child in shape.children if child.kind not in _NO_SURFACES)
            self.left_out |= {
                f"{kind[:40]} nodes": None for kind in kinds if "Metadata" not in kind
            }
            return
        source, uvs, colours = geometry.first(*shapes.COORDINATES) or geometry, None, None
        if geometry.kind in shapes.SOLIDS:
            points, triangles = shapes.solid(geometry)
        elif geometry.kind == "Extrusion":
            self.spend(shapes.extrusion_size(geometry))
            points, triangles = shapes.extrusion(geometry)
        else:
            points = source.numbers("point", 3)
            triangles, uvs, colours = shapes.mesh(geometry, len(points))
        self.spend(triangles.size + sum(map(len, geometry.fields.values())) // 10)
        key, start = (source, matrix.tobytes()), 0
        if source is not self.skin:
            if key not in self.starts:
                first = self.starts[key] = self.add_points(moved(matrix, points))
                self.weights.append(
                    (max(joint, 0), first + np.arange(len(points)), np.ones(len(points)))
                )
            start = self.starts[key]
        order = slice(None, None, -1 if np.linalg.det(matrix) < 0 else 1)
        uvs, colours = (None if each is None else each[:, order] for each in (uvs, colours))
        patch, outside = shapes.patch(shape, triangles[:, order] + start, uvs, colours)
        self.patches += [patch] * bool(len(triangles))
        if outside:
            self.left_out[f"the picture {outside}"] = None

    def character(self, name: str) -> Character:
        if not self.joints:
            raise SignLangError("it has no H-Anim joints. Other files that it names are not read.")
        names: dict[str, None] = {}
        for index, joint in enumerate(self.joints):
            short = joint.name.encode()[:55].decode(errors="ignore")  # as Blender can hold it
            names[f"{short}.{index}" if short in names else short] = None
        listed, parents = list(names), np.array([joint.parent for joint in self.joints])
        heads = np.array([joint.head for joint in self.joints]) * self.unit
        tips = np.array([j.head if j.tip is None else j.tip for j in self.joints]) * self.unit
        points = np.concatenate([np.zeros((0, 3)), *self.points]) * self.unit
        morphs = [morph._replace(offsets=morph.offsets * self.unit) for morph in self.morphs]
        if not all((np.abs(part) < 1e5).all() for part in (heads, tips, points)):
            raise SignLangError("the figure is more than 100 km from the origin.")
        if len({morph.name for morph in morphs}) > MAX_MORPHS:
            raise SignLangError(f"the figure has more than the limit of {MAX_MORPHS} Displacers.")
        offsets = heads - np.where(parents[:, None] < 0, 0.0, heads[parents])
        skeleton = Skeleton(
            tuple(listed), tuple(parents.tolist()), offsets, tips - heads, (True,) * len(heads)
        )
        defined = {node.name: joint for node, joint in self.seen.items()}
        for joint_name, share, index in (band for band in self.bands if band[0] in defined):
            parent, indices, whole = self.weights[index]
            self.weights[index] = parent, indices, whole * (1 - share)
            self.weights.append((defined[joint_name], indices, whole * share))
        by_joint: dict[str, list[list[Array]]] = {}
        for index, *own in self.weights:
            by_joint.setdefault(listed[index], []).append(own)
        weights = {
            bone: tuple(map(np.concatenate, zip(*own, strict=True)))
            for bone, own in by_joint.items()
        }
        # Which of its many vertebrae plays which role depends on which of them a figure has.
        bones = {
            role: found
            for role, (joint, _, *others) in names_by_role().items()
            if role not in ("hips", "spine", "chest", "upperChest")
            and (found := next((own for own in (joint, *others) if own in names), None))
        }
        left_out = ", ".join(list(self.left_out)[:8])
        warnings = (f"{name}: the figure was read without {left_out}.",) * bool(left_out)
        return Character(
            skeleton,
            tuple(bones.items()),
            SkinnedMesh(points, self.patches, weights, morphs),
            warnings,
        )
