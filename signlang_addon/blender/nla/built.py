"""Sentences as they were last built: where they lie, and their timelines for overlays and checks."""

import bpy
from mathutils import Matrix

from ...signing.checks import check
from ...signing.timeline import Problem, Timeline
from ...support.caches import remembered
from .properties import SIGNLANG_PG_signer
from .state import Span, decode

_built: dict[tuple[str, str], tuple[Timeline | None, Matrix]] = {}


def remember(armature: bpy.types.Object, state: str, timeline: Timeline | None) -> None:
    if len(_built) > 32:
        _built.clear()
    _built[state, armature.signlang.control_points] = timeline, armature.matrix_world.copy()


def last_timeline(armature: bpy.types.Object) -> tuple[Timeline, Matrix] | None:
    """The active sentence as it was built since Blender started, and the armature's place then."""
    signer = armature.signlang
    found = _built.get((signer.sentence.state, signer.control_points))
    return found if found and found[0] else None


def stored_spans(signer: SIGNLANG_PG_signer) -> list[Span]:
    """Of all of an armature's sentences, in order."""
    return [span for stored in signer.sentences for span in decode(stored.state).spans]


_checked = remembered(8)(check)


def problems_of(armature: bpy.types.Object) -> list[Problem]:
    """The active sentence's problems at the scene's frames. The checks run when first asked for."""
    sentence = armature.signlang.sentence
    if sentence and (built := last_timeline(armature)):
        return [
            problem._replace(frame=sentence.start + problem.frame) for problem in _checked(built[0])
        ]
    return [
        Problem(problem.name, problem.frame) for problem in (sentence.problems if sentence else ())
    ]
