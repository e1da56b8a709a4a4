"""What is known of each armature while its file is open. It is kept in memory only.

Reading all keys of a long passage is slow, so Actions that Blender has not reported as changed are
passed over. Before an Action is overwritten or removed, its keys are always read.
"""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.app.handlers import persistent
from mathutils import Matrix

from ...editing.bones import Bones
from ...editing.plan import Plan
from ...signing.timeline import Problem, Timeline
from .layer import keep_blending
from .resting import standing_values


@dataclass
class Known:
    # By line and revision, with where the armature stood.
    timelines: dict[tuple[int, int], tuple[Timeline, Matrix]] = field(default_factory=dict)
    plan: tuple[Plan, Bones] | None = None  # the last that was written
    standing: dict[str, dict[str, Any]] = field(default_factory=dict)  # by the holder's name
    findings: dict[tuple[int, int], tuple[Problem, ...] | None] | None = None  # as `timelines`


untouched: set[int] = set()  # the session ids of Actions
_known: dict[int, Known] = {}
_quiet: list[None] = []


def known(armature: bpy.types.Object) -> Known:
    return _known.setdefault(armature.session_uid, Known())


@contextmanager
def quietly() -> Iterator[None]:
    """Mark the changes that Blender reports within the block as ours, and not the animator's."""
    _quiet.append(None)
    try:
        yield
        bpy.context.view_layer.update()
    finally:
        _quiet.pop()


def is_quiet() -> bool:
    return bool(_quiet)


@persistent
def _changed(_scene: bpy.types.Scene, graph: bpy.types.Depsgraph) -> None:
    active = graph.view_layer.objects.active
    if active and active.type == "ARMATURE":
        keep_blending(active.original)
    if untouched and graph.id_type_updated("ACTION"):
        untouched.difference_update(update.id.original.session_uid for update in graph.updates)


@persistent
def _before_frame(scene: bpy.types.Scene, *_: object) -> None:
    """A script may edit keys and go straight to another frame, which would leave the edit unreported."""
    graphs = (layer.depsgraph for layer in scene.view_layers if untouched)
    if any(graph and graph.id_type_updated("ACTION") for graph in graphs):
        untouched.clear()


@persistent
def _undone(*_: object) -> None:
    untouched.clear()


@persistent
def forget(*_: object) -> None:
    untouched.clear()
    _known.clear()


@persistent
def _opened(*_: object) -> None:
    """Note the values of properties and shape keys, which cannot be told once they have been keyed."""
    for armature in (thing for thing in bpy.data.objects if thing.pose and thing.signlang_layer):
        users = (user for slot in armature.signlang_layer.slots for user in slot.users())
        holders = (armature, *(user for user in users if user.id_type == "KEY"))
        known(armature).standing = {holder.name: standing_values(holder) for holder in holders}


HANDLERS = (
    ("depsgraph_update_post", _changed),
    ("frame_change_pre", _before_frame),
    ("load_pre", forget),
    ("load_post", _opened),
    ("undo_post", _undone),
    ("redo_post", _undone),
)
