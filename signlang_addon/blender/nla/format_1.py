"""Read the properties in which format 1 stored an armature's sentences."""

import json
from dataclasses import replace
from typing import Any

import bpy
from bpy.props import CollectionProperty, IntProperty, PointerProperty, StringProperty

from ...editing.document import Document, Line
from ...editing.edits import AT_REST, Basis, Channel, Key
from ...editing.keys import gathered
from ...editing.layout import Extent
from ...formats.document_json import FORMAT, built
from ...language.spans import spans_from
from ...signing.timeline import Problem
from ...support.caches import remembered
from .curves import channel_at
from .sources import SIGNLANG_PG_lexicon


class SIGNLANG_PG_source(bpy.types.PropertyGroup):
    action: PointerProperty(type=bpy.types.Action)


class SIGNLANG_PG_problem(bpy.types.PropertyGroup):
    frame: IntProperty()


class SIGNLANG_PG_sentence(bpy.types.PropertyGroup):
    uid: IntProperty()
    state: StringProperty()
    start: IntProperty()
    lexicon: PointerProperty(type=SIGNLANG_PG_lexicon)
    reworks: CollectionProperty(type=SIGNLANG_PG_source)  # edited Actions, by their segments
    actions: CollectionProperty(type=SIGNLANG_PG_source)  # the animator's own, by their glosses
    problems: CollectionProperty(type=SIGNLANG_PG_problem)
    draft: StringProperty()
    text: StringProperty()
    account: CollectionProperty(type=bpy.types.PropertyGroup)


class SIGNLANG_PG_signer(bpy.types.PropertyGroup):
    format: IntProperty()
    last_uid: IntProperty()
    sentences: CollectionProperty(type=SIGNLANG_PG_sentence)
    active: IntProperty()
    layer: PointerProperty(type=bpy.types.Action)
    control_points: StringProperty()


CLASSES = (SIGNLANG_PG_source, SIGNLANG_PG_problem, SIGNLANG_PG_sentence, SIGNLANG_PG_signer)


def document_of(armature: Any) -> Document:
    """The document of an armature in format 1.

    Keys that were edited inside strips are found later, by `upgrading`.
    """
    signer = armature.signlang
    if not signer.sentences:
        return Document()
    found: dict[Channel, list[tuple[str, Key]]] = {}
    for path, owner, time, value in json.loads(signer.control_points or "[]"):
        if owner:  # Keys outside the sentences are read from the layer, as are the stops.
            found.setdefault(channel_at(path), []).append((owner, Key(time, tuple(value))))
    edits = (e for c, keys in found.items() for e in gathered(keys, c, Basis(AT_REST[c.name])))
    return Document(tuple(map(_line, signer.sentences)), tuple(edits), signer.last_uid)


def _line(stored: Any) -> Line:
    return replace(
        _built(stored.uid, stored.state),
        start=stored.start,
        source=stored.lexicon.source,
        actions=tuple(stored.actions.keys()),
        text=stored.text,
        account=tuple(tuple(line.name.rsplit("\t", 2)) for line in stored.account),
        draft=stored.draft,
        problems=tuple(Problem(one.name, one.frame - stored.start) for one in stored.problems),
        format_1=True,
    )


@remembered(256)
def _built(uid: int, state: str) -> Line:
    data = json.loads(state or '{"items": [], "settings": {}, "spans": []}')
    spans = spans_from(options.pop("face", ()) for *_, options in data["items"])
    settings = data["settings"] | {"liveliness": 0.0, "overlap": False}  # as format 1 was signed
    line = Line(uid, 0, spans=spans, **built(data["items"], settings))
    extents = (Extent(*extent) for extent in data["spans"])
    return replace(line, extents=tuple(e._replace(mirror=line.mirrors(e.uid)) for e in extents))


def own_actions(armature: Any) -> dict[str, bpy.types.Action]:
    sources = (source for stored in armature.signlang.sentences for source in stored.actions)
    return {source.name: source.action for source in sources if source.action}


def retire(armature: Any) -> None:
    """Drop the old properties, but for the number by which an older SignLang refuses the file."""
    signer = armature.signlang
    if signer.format != FORMAT and not armature.override_library:
        reworked = (source.action for stored in signer.sentences for source in stored.reworks)
        for action in filter(None, reworked):  # It may have keys that were trimmed off.
            action.use_fake_user |= action.users == 1
        signer.sentences.clear()
        signer.format, signer.layer, signer.control_points = FORMAT, None, ""
