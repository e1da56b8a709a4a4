"""An armature's document: all that the animator has decided, as plain data."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import chain
from typing import NamedTuple

from ..language.cues import Cue
from ..language.sentence import Item, Sentence, Settings
from ..language.spans import Spans, carried
from ..signing.fitting import Fit
from ..signing.timeline import Problem
from ..support.resources import DEMOS
from .edits import Channel, Edit, by_channel
from .layout import Extent, Layout, layout_of


class Source(NamedTuple):
    """Where a sentence's lexicon is, and how it is read."""

    folder: str = DEMOS[0]
    relative: str = ""  # the folder from the saved file, for when both are moved
    clip_fps: float | None = None
    encoding: str | None = None


class Returned(NamedTuple):
    """What a sentence last took from its row of a script."""

    revision: int  # of the document at that import
    sent: int  # a checksum of the row as it was sent
    start: float | None
    end: float | None
    speaker: str
    text: str
    glosses: str


@dataclass(frozen=True, eq=False)
class Line:
    """One sentence of a document, with its place in time."""

    uid: int
    start: int
    items: Mapping[int, Item] = field(default_factory=dict)  # in order, by id
    spans: Spans = ()  # over the items' indices; `with_items` keeps them on their items
    settings: Settings = Settings()  # noqa: RUF009 - it is frozen
    source: Source = Source()  # noqa: RUF009
    actions: tuple[str, ...] = ()  # the glosses that are the animator's own Actions
    slid: Mapping[str, int] = field(default_factory=dict)  # frames, by the face's layer
    text: str = ""  # ordinary text, to draft glosses from
    account: tuple[tuple[str, str, str], ...] = ()  # each word of it, how it was used, and as what
    draft: str = ""  # notation that has been typed but not built
    fault: str = ""  # why the text or the draft that a file brought could not be signed
    cue: Cue = Cue()  # noqa: RUF009
    subtitled: tuple[float | None, ...] = ()  # the start and the end in the last subtitle file
    returned: Returned | None = None
    # The rest says what was last built.
    fit: Fit = Fit()  # noqa: RUF009
    pushed: int = 0  # frames by which the sentence before it keeps it from its own start
    extents: tuple[Extent, ...] = ()
    problems: tuple[Problem, ...] = ()
    revision: int = 0  # the document's revision when this line was built
    format_1: bool = False  # whether its strips are still those of that format

    @cached_property
    def uids(self) -> tuple[int, ...]:
        """Every id that can own an edit. The id 0 owns the time before the first sentence."""
        return tuple(self.items)

    @cached_property
    def sentence(self) -> Sentence:
        return Sentence(tuple(self.items.values()), self.spans)

    def with_items(
        self,
        items: Mapping[int, Item],
        moved: Mapping[int, float] | None = None,
        copies: Mapping[int, int] | None = None,
    ) -> "Line":
        """With items added, removed or in another order. See `carried` for what the spans do."""
        spans = carried(self.spans, self.uids, tuple(items), moved, copies)
        return replace(self, items=items, spans=spans)

    @property
    def end(self) -> int:
        return round(self.extents[-1].end) if self.extents else self.start

    def mirrors(self, uid: int) -> bool:
        """Whether an item is signed with the other hand than its recording."""
        own = getattr(self.items.get(uid), "hand", "")
        return (own == "left") != (self.settings.hand == "left")


@dataclass(frozen=True, eq=False)
class Document:
    lines: tuple[Line, ...] = ()
    edits: tuple[Edit, ...] = ()  # those of one strip apply in this order
    last_uid: int = 0  # sentences and items share one series of ids, and none is used twice
    revision: int = 0
    modes: str = ""  # a digest of the bones' rotation modes, for which the strips were written

    @cached_property
    def layout(self) -> Layout:
        return layout_of(tuple((line.uid, line.extents) for line in self.lines))

    @cached_property
    def by_uid(self) -> dict[int, Line]:
        return {line.uid: line for line in self.lines}

    @cached_property
    def uids(self) -> frozenset[int]:
        """All that can own an edit. The time before the first sentence is that of 0."""
        return frozenset({0}.union(*((line.uid, *line.uids) for line in self.lines)))

    @property
    def frames(self) -> range:
        """From the beginning of the first sentence to the end of the last."""
        built = [line for line in self.lines if line.extents]
        return range(built[0].start, built[-1].end + 1) if built else range(0)

    def origin(self, otherwise: int) -> int:
        """The frame of time 0, if any sentence is pinned."""
        return next((line.cue.origin for line in self.lines if line.cue.pinned), otherwise)

    def with_line(self, line: Line) -> "Document":
        """With this line in place of the one that has its id, or else after the others."""
        lines = self.by_uid | {line.uid: line}
        last = max(self.last_uid, line.uid, *line.uids)
        return replace(self, lines=tuple(lines.values()), last_uid=last)

    def with_edits(self, added: Iterable[Edit]) -> "Document":
        return replace(self, edits=(*self.edits, *added))

    def with_points(self, points: Mapping[Channel, Sequence[Edit]]) -> "Document":
        """With these edits in place of all that are keys in the layer."""
        if points == by_channel(self.edits):
            return self
        others = (edit for edit in self.edits if edit.kind != "points")
        return replace(self, edits=(*others, *chain(*points.values())))

    def new_line(self, first_frame: int) -> Line:
        """An empty sentence after the others, in the style of the last, since one signer goes on."""
        settings = replace(self.lines[-1].settings, duration=None) if self.lines else Settings()
        start = self.frames.stop if self.frames else first_frame
        return Line(self.last_uid + 1, start, settings=settings)
