"""Cut a skin into rigid pieces, since VRML97 cannot bend one."""

import numpy as np

from ...motion import quat
from ...motion.character import SkinnedMesh
from ...motion.recording import composed, decomposed, moved, seen_from
from ...motion.vector import Array, cross, unit
from .figure import Figure
from .names import BAND, BANDS, names_by_role
from .nodes import Node, Route

_SLIGHT = np.radians(20)  # A joint that turns less than this needs no bands.


def add_segments(figure: Figure, skin: SkinnedMesh) -> None:
    """Where skin is shared by two bones, bands of it turn part of the way, so that it looks whole."""
    segments, roles = figure.segments, list(figure.segments)
    shares = np.zeros((len(roles), len(skin.points)))
    for name, (indices, weights) in skin.weights.items():
        shares[roles.index(figure.carrier(figure.recording.bones.index(name))), indices] += weights
    for index, role in reversed(list(enumerate(roles))[1:]):  # with all that each carries
        shares[roles.index(figure.above(role))] += shares[index]
    owners, steps = np.zeros((2, len(skin.points)), int)
    for index, role in list(enumerate(roles))[1:]:
        of_the_face = role.endswith(("head", "Eye"))  # bands have no Displacers
        bends = not of_the_face and quat.angle(_turns(figure, role)).max() > _SLIGHT
        own = np.round(shares[index] * BANDS) if bends else np.round(shares[index]) * BANDS
        # A point moves to this joint if its parent held it wholly, or if this joint has a share of
        # it that is at least that of its owner so far.
        whole = (owners == roles.index(figure.above(role))) & (steps == BANDS)
        taken = (own > 0) & (whole | (own >= steps))
        owners[taken], steps[taken] = index, own[taken]
    steps[owners == 0] = BANDS
    normals = np.zeros_like(skin.points)
    for patch in skin.patches:
        a, b, c = skin.points[patch.triangles].swapaxes(0, 1)
        np.add.at(normals, patch.triangles, cross(b - a, c - a)[:, None])
    for index, (role, segment) in enumerate(segments.items()):
        pieces = {BANDS: (segment, figure.neutral[role])}
        if ((owners == index) & (steps < BANDS)).any():
            pieces |= _bands(figure, role, segments[figure.above(role)])
        for step, (holder, move) in pieces.items():
            own = (owners == index) & (steps == step)
            _add_piece(figure, holder, skin, normals, own, move)


def _turns(figure: Figure, role: str) -> Array:
    """A standard joint's rotations: first to the pose that the skin has, and then in each frame."""
    above = figure.above(role)
    modelled = figure.neutral[above] @ np.linalg.inv(figure.neutral[role])
    local = seen_from(figure.motion(above), figure.motion(role))
    return decomposed(np.concatenate([modelled[None], local]))[1]


def _bands(figure: Figure, role: str, parent: Node) -> dict[int, tuple[Node, Array]]:
    """Transforms in one another, each turning by a step, and what takes the skin into each."""
    joint, bands = figure.joints[names_by_role()[role][0]], {}
    turns = quat.from_vector(quat.to_vector(quat.positive(_turns(figure, role))) / BANDS)
    centre, back = np.array(joint.fields["center"]), quat.inverse(turns[0])
    move = figure.neutral[figure.above(role)]
    for step in range(1, BANDS):
        band = Node("Transform", f"{joint.name}{BAND}{step}", {"center": list(centre)})
        move = composed(centre - quat.rotate(back, centre), back) @ move
        parent.add("children", band)
        bands[step], parent = (band, move), band
    mover = figure.animate("Orientation", turns[1:], bands[1][0], "rotation")
    figure.routes += [
        Route(mover, "value_changed", bands[step][0], "set_rotation") for step in range(2, BANDS)
    ]
    return bands


def _add_piece(
    figure: Figure, holder: Node, skin: SkinnedMesh, normals: Array, own: Array, move: Array
) -> None:
    """Add the triangles that have one of the `own` points, so that neighbouring pieces overlap."""
    kept, used = [own[s.triangles].any(axis=1) for s in skin.patches], np.zeros_like(own)
    for patch, some in zip(skin.patches, kept, strict=True):
        used[patch.triangles[some]] = True
    renumbered, turn = np.cumsum(used) - 1, move[:3, :3].T
    coordinates = Node(
        "Coordinate", f"{holder.name}_points", {"point": moved(move, skin.points[used])}
    )
    shading = Node("Normal", f"{holder.name}_normals", {"vector": unit(normals[used]) @ turn})
    for patch, some in zip(skin.patches, kept, strict=True):
        if some.any():
            uvs, colours = (
                None if each is None else each[some] for each in (patch.uvs, patch.colours)
            )
            part = patch._replace(
                triangles=renumbered[patch.triangles[some]], uvs=uvs, colours=colours
            )
            holder.add("children", figure.shape(part, coordinates, shading))
    script = Node("Displacing", f"{holder.name}_script").add("coord", coordinates)
    for morph in skin.morphs if holder.kind == "Segment" else ():
        if (inside := used[morph.indices]).any():
            indices, offsets = renumbered[morph.indices[inside]], morph.offsets[inside] @ turn
            mover = figure.displace(holder, morph._replace(indices=indices, offsets=offsets))
            script.add("displacers", holder.children[-1][1])
            figure.routes.append(Route(mover, "value_changed", script, "changed"))
    if script.first("Displacer"):
        holder.add("coord", coordinates)
        figure.movers.append(script)
