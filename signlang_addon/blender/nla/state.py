"""A built sentence as it is kept in the .blend file: its items, and where their strips were put."""

import json
from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields
from functools import cached_property
from typing import Any, NamedTuple

from ...language.sentence import Item, Pause, Point, Sentence, Settings, Sign, Spelled
from ...signing.timeline import Timeline

_KINDS: dict[str, type] = {kind.__name__.lower(): kind for kind in (Sign, Spelled, Point, Pause)}
_OPTIONS = {
    kind: [(field.name, field.default) for field in fields(kind)] for kind in _KINDS.values()
}


class Span(NamedTuple):
    """Where a segment lies."""

    owner: str  # the id of its item, a slash, and which part of the item it is
    kind: str
    start: float  # frames
    end: float
    first: float  # its own times there: seconds of a sign's clip, or else 0 and 1
    last: float

    @property
    def uid(self) -> int:
        return int(self.owner.partition("/")[0])

    @property
    def part(self) -> str:
        return self.owner.partition("/")[2]

    @property
    def leads(self) -> bool:
        return self.kind not in ("transition", "hold")

    def time_at(self, frame: float) -> float:
        return self.first + (frame - self.start) / (self.end - self.start) * (
            self.last - self.first
        )

    def frame_at(self, time: float) -> float:
        return self.start + (time - self.first) / (self.last - self.first) * (self.end - self.start)


@dataclass(frozen=True, eq=False)
class State:
    uids: tuple[int, ...] = ()  # of the items; each is used once on its armature
    items: tuple[Item, ...] = ()
    settings: Settings = Settings()  # noqa: RUF009 - it is frozen
    spans: tuple[Span, ...] = ()

    @property
    def sentence(self) -> Sentence:
        return Sentence(self.items)

    @cached_property
    def by_uid(self) -> dict[int, Item]:
        return dict(zip(self.uids, self.items, strict=True))

    def shifted(self, frames: int) -> "State":
        spans = tuple(
            span._replace(start=span.start + frames, end=span.end + frames) for span in self.spans
        )
        return State(self.uids, self.items, self.settings, spans)


def spans_of(
    timeline: Timeline, uids: tuple[int, ...], own_uid: int, start: int
) -> tuple[Span, ...]:
    spans = []
    for segment in timeline.segments:
        sign = segment.performance
        first, last = (sign.clip_in, max(sign.clip_out, sign.clip_in + 1e-3)) if sign else (0, 1)
        owner = f"{own_uid if segment.item is None else uids[segment.item]}/{segment.part}"
        spans.append(
            Span(owner, segment.kind, start + segment.start, start + segment.end, first, last)
        )
    return tuple(spans)


def span_at(spans: Sequence[Span], frame: float) -> Span | None:
    """The segment that has the say at a frame: at a seam, the sign or point, and of two the later."""
    there = [span for span in spans if span.start - 1e-3 <= frame <= span.end + 1e-3]
    return next((span for span in reversed(there) if span.leads), there[0] if there else None)


_known: dict[str, State] = {}


def _remember(text: str, state: State) -> None:
    if len(_known) > 64:
        _known.clear()
    _known[text] = state


def encode(state: State) -> str:
    items = [
        [
            uid,
            type(item).__name__.lower(),
            {n: v for n, default in _OPTIONS[type(item)] if (v := getattr(item, n)) != default},
        ]
        for uid, item in zip(state.uids, state.items, strict=True)
    ]
    text = json.dumps({"items": items, "settings": asdict(state.settings), "spans": state.spans})
    _remember(text, state)
    return text


def decode(text: str) -> State:
    if text and text not in _known:
        data = json.loads(text)
        items = tuple(_KINDS[kind](**_frozen(options)) for _, kind, options in data["items"])
        spans = tuple(Span(*span) for span in data["spans"])
        _remember(
            text,
            State(
                tuple(item[0] for item in data["items"]),
                items,
                Settings(**_frozen(data["settings"])),
                spans,
            ),
        )
    return _known[text] if text else State()


def _frozen(options: dict[str, Any]) -> dict[str, Any]:
    return {name: _tuples(value) for name, value in options.items()}


def _tuples(value: Any) -> Any:
    return tuple(map(_tuples, value)) if isinstance(value, list) else value
