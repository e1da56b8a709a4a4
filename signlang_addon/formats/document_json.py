"""An armature's document as the JSON that is kept in a .blend file. See docs/architecture.md."""

import json
from dataclasses import asdict, fields
from typing import Any

from ..editing.document import Document, Line, Returned, Source
from ..editing.edits import Basis, Channel, Edit, Key, Style
from ..editing.layout import Extent
from ..language.cues import Cue
from ..language.sentence import Item, Pause, Point, Settings, Sign, Spelled
from ..language.spans import Span
from ..signing.fitting import Fit
from ..signing.passage import Referent
from ..signing.timeline import Problem
from ..support.caches import remembered
from ..support.errors import SignLangError

FORMAT = 2
_KINDS: dict[str, type] = {kind.__name__.lower(): kind for kind in (Sign, Spelled, Point, Pause)}
_PLAIN = ("uid", "start", "actions", "slid", "text", "account", "draft", "revision", "format_1")
_OF_CUES = ("cue", "fit", "pushed", "fault", "subtitled", "returned")  # a line may lack these


def encode(document: Document) -> str:
    head = {name: getattr(document, name) for name in ("last_uid", "revision", "modes")}
    lines, edits = ",".join(map(_line, document.lines)), ",".join(map(_edit, document.edits))
    return f'{json.dumps({"format": FORMAT} | head)[:-1]}, "lines": [{lines}], "edits": [{edits}]}}'


@remembered(1024)
def _line(line: Line) -> str:
    names = (*_PLAIN, *_OF_CUES, "spans", "source", "extents", "problems")
    data = {name: getattr(line, name) for name in names}
    items = [[uid, *_item(item)] for uid, item in line.items.items()]
    return json.dumps(data | {"items": items, "settings": asdict(line.settings)})


@remembered(16384)
def _item(item: Item) -> tuple[str, dict[str, Any]]:
    own = {f.name: v for f in fields(item) if (v := getattr(item, f.name)) != f.default}
    return type(item).__name__.lower(), own


@remembered(16384)
def _edit(edit: Edit) -> str:
    keys = [key if key.styles else key[:3] if key.kind != "own" else key[:2] for key in edit.keys]
    return json.dumps([edit.owner, edit.channel, edit.basis, edit.kind, keys])


def decode(text: str, name: str) -> Document:
    data = json.loads(text)
    if data["format"] > FORMAT:
        raise SignLangError(f"The sentences of '{name}' were made by a newer SignLang. Update it.")
    edits = tuple(
        Edit(owner, Channel(*channel), Basis(*basis), kind, tuple(_key(*key) for key in keys))
        for owner, channel, basis, kind, keys in _tuples(data["edits"])
    )
    lines = tuple(
        Line(
            **{name: _tuples(line[name]) for name in _PLAIN},
            **built(line["items"], line["settings"]),
            **_cued(**{name: _tuples(line[name]) for name in _OF_CUES if name in line}),
            spans=tuple(Span(*span) for span in line["spans"]),
            source=Source(*line["source"]),
            extents=tuple(Extent(*extent) for extent in line["extents"]),
            problems=tuple(Problem(*problem) for problem in line["problems"]),
        )
        for line in data["lines"]
    )
    return Document(lines, edits, data["last_uid"], data["revision"], data["modes"])


def built(items: list[Any], settings: dict[str, Any]) -> dict[str, Any]:
    """A line's `items` and `settings`, which both formats store alike."""
    return {
        "items": {uid: _KINDS[kind](**_tuples(options)) for uid, kind, options in items},
        "settings": Settings(**_tuples(settings)),
    }


def _cued(cue: Any = (), fit: Any = (), returned: Any = None, **plain: Any) -> dict[str, Any]:
    referents = tuple(Referent(*referent) for referent in Fit(*fit).referents)
    return plain | {
        "cue": Cue(*cue),
        "fit": Fit(*fit)._replace(referents=referents),
        "returned": returned and Returned(*returned),
    }


def _key(time: float, values: tuple[Any, ...], kind: Any = "own", styles: Any = ()) -> Key:
    return Key(time, values, kind, tuple(Style(*style) for style in styles))


def _tuples(value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _tuples(own) for name, own in value.items()}
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
