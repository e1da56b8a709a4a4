"""The verbs that change an armature's sentences. Each says what becomes of the document."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields, replace
from itertools import count
from typing import Any

import bpy
from mathutils import Matrix

from ..blender.nla import preview, sources, watch
from ..blender.nla.generated import OWNER
from ..blender.nla.place_objects import PLACE
from ..blender.nla.playing import as_played
from ..blender.nla.properties import scene_lexicon
from ..blender.nla.reading import Reading
from ..blender.nla.revising import Verb, revising, signed_from, tweaked
from ..blender.rig.armature import Rig
from ..blender.rig.face import Face
from ..blender.rig.shape_keys import store_face_map
from ..editing.document import Document, Line, Source
from ..jobs.programme import whole
from ..language import notation
from ..language.expressions import marker
from ..language.retyping import Numbered, retyped
from ..language.sentence import Settings, Spelled
from ..language.spans import Span, nested, with_item_in
from ..language.translation import Draft
from ..lexicon.entries import Lexicon
from ..library.opening import open_lexicon, opened
from ..signing.checks import check
from ..signing.timeline import Problem, Timeline
from ..support.caches import Scope, remembered
from ..support.errors import SignLangError, near_matches
from ..support.files import FilePath
from ..support.progress import Steps, finished
from .lexicons import set_in_out
from .signer import Signer


class Editor(Signer):
    """Each change rebuilds the strips that it affects, and returns the sentence's new timeline.

    That is None if the sentence is now empty.
    """

    def _placed_rig(self) -> Rig:
        """The rig, after Blender has caught up with a script that may have just moved it."""
        assert bpy.context.view_layer is not None
        bpy.context.view_layer.update()
        return self.rig

    def _read(self) -> Reading:
        return Reading(self._placed_rig(), open_lexicon)

    def _revise(self, verb: Verb, thorough: bool = False) -> Timeline | None:
        return finished(revising(self._placed_rig(), open_lexicon, verb, thorough))

    @contextmanager
    def _in_view(self) -> Iterator[None]:
        """Keep the playhead at its time in its segment through a change, and keep unkeyed poses."""
        scene, restore = self.scene, self.pose_keeper()
        moment = self.stored.document.layout.owned(scene.frame_current)
        yield
        frame = self.stored.document.layout.frame(*moment)
        if frame is not None and round(frame) != scene.frame_current and "outside" not in moment[0]:
            scene.frame_set(round(frame))
        restore()

    def _set(self, change: Callable[[Line], Line]) -> Timeline | None:
        return self._revise(lambda reading: reading.document.with_line(change(reading.line)))

    def _with_line(
        self, change: Callable[[Reading, Line], Line], lexicon: Lexicon | None = None
    ) -> Timeline | None:
        """Let `change` give the sentence other items or spans."""

        def verb(reading: Reading) -> Document:
            line = change(reading, signed_from(reading, reading.line, lexicon))
            return reading.document.with_line(replace(line, draft=""))

        return self._revise(verb)

    def _signs(self, lexicon: Lexicon | FilePath | None) -> Lexicon | None:
        """The lexicon to sign from, or None for the sentence's own.

        A sentence that has none yet takes that of the last one with signs, or else the scene's.
        """
        if lexicon is not None:
            return opened(lexicon)
        if self.items or self.line.source != Source():
            return None
        used = [line.source for line in self.stored.document.lines if line.items]
        return open_lexicon(*sources.arguments(used[-1])) if used else self.lexicon

    def _now(self, reading: Reading, index: int) -> int:
        """The present index of a stored item, since the animator may have rearranged the strips."""
        if self.uid(index) not in reading.line.items:
            raise SignLangError(f"The strip of item {index + 1} has been deleted. Refresh first.")
        return reading.line.uids.index(self.uid(index))

    def building(
        self, text: str, lexicon: Lexicon | FilePath | None = None, settings: Settings | None = None
    ) -> Steps[Timeline | None]:
        signs = self._signs(lexicon)

        def verb(reading: Reading) -> Document:
            line, stored = signed_from(reading, reading.line, signs), self.line
            if settings:
                places = tuple((dict(line.settings.places) | dict(settings.places)).items())
                line = replace(line, settings=replace(settings, places=places))
            known = self.items if line.source == stored.source else ()
            typed = notation.parse(text, reading.lexicon(line), known, reading.places(line))
            uids = count(reading.next_uid)
            old, now = (Numbered(own.uids, own.sentence) for own in (stored, line))
            items, spans = retyped(old, now, typed, uids)
            return reading.document.with_line(replace(line, items=items, spans=spans, draft=""))

        return revising(self._placed_rig(), open_lexicon, verb)

    def build(
        self, text: str, lexicon: Lexicon | FilePath | None = None, settings: Settings | None = None
    ) -> Timeline | None:
        """Replace the sentence. Signs that are still there keep their edits."""
        return finished(self.building(text, lexicon, settings))

    def refreshing(self) -> Steps[Timeline | None]:
        return revising(
            self._placed_rig(), open_lexicon, lambda reading: reading.document, thorough=True
        )

    def refresh(self) -> Timeline | None:
        """Take in all changes to strips, keys and clips in every sentence, and refit the rest."""
        return finished(self.refreshing())

    def was_edited(self, changed: Iterable[Any]) -> bool:
        """Whether the animator, and not we, changed one of our Actions or places among these data-blocks."""
        layer = self.stored.layer
        ours = (thing == layer or OWNER in thing or PLACE in thing for thing in changed)
        return not watch.is_quiet() and any(ours)

    def trim(self, index: int, /, **points: float | None) -> Timeline | None:
        """Set `clip_in` or `clip_out` of an item or, with -1, in the lexicon for the sign in preview."""
        gloss, source = self.previewed[0], scene_lexicon().arguments()
        if index >= 0:
            timeline = self.change(index, **points)
            if gloss:
                self.preview(gloss, self.lexicon, index)
            return timeline
        entry = (lexicon := open_lexicon(*source))[gloss]
        set_in_out(
            lexicon, gloss, **{"clip_in": entry.clip_in, "clip_out": entry.clip_out} | points
        )
        timeline = self.refresh() if self.items else None
        self.preview(gloss, open_lexicon(*source))
        return timeline

    def _follow_markers(self) -> None:
        """Trim the previewed sign to its dragged markers. If that is refused, they go back."""
        dragged = preview.dragged(self.scene, self.armature).items()
        points = {option: round(self.clip_time(frame) or 0, 4) for option, frame in dragged}
        try:
            self.trim(self.previewed[1], **points)
        except SignLangError as error:
            preview.put_markers_back(self.scene, self.armature)
            self.stored.refusal = str(error)

    def is_tweaked(self) -> bool:
        """Whether a strip of the body or of the face is open in the NLA editor."""
        return bool(tweaked(self.armature))

    def _may_follow(self) -> bool:
        return bool(self.items and self.armature.animation_data) and not self.previewed[0]

    def _lags(self, reading: Reading) -> bool:
        animation = self.armature.animation_data
        # While another Action is active, the animator is at work on that one.
        assert animation is not None
        return reading.survey.has_room or (
            animation.action == reading.layer
            and (
                animation.action_blend_type != "COMBINE"
                or reading.document.edits != reading.built.edits
                or reading.has_moved_places
            )
        )

    def lags(self) -> bool:
        """Whether `follow` would change anything."""
        if preview.dragged(self.scene, self.armature):
            return True
        with watch.quietly():
            return self._may_follow() and self._lags(self._read())

    def follow(self) -> bool:
        """Take in keys, places, markers and slid strips that were just changed, and say if there were any.

        Bones that are posed stay as they are.
        """
        if preview.dragged(self.scene, self.armature):
            self._follow_markers()
            return True
        if not self._may_follow():
            return False
        with watch.quietly():
            reading = self._read()
            if not self._lags(reading):
                self._timelines(reading, [self.line])
                return False
            with self._in_view():
                self._revise(lambda reading: reading.document)
        return True

    def configure(self, **settings: Any) -> Timeline | None:
        return self._set(lambda line: replace(line, settings=_changed(line.settings, settings)))

    def insert(
        self, index: int, text: str, lexicon: Lexicon | FilePath | None = None
    ) -> Timeline | None:
        """Insert signs, points or pauses, written in the notation, before the item at `index`."""

        def change(reading: Reading, line: Line) -> Line:
            items = list(line.items.items())
            at = self._now(reading, index) if index < len(self.items) else len(items)
            new = notation.parse(text, reading.lexicon(line), (), reading.places(line))
            items[at:at] = enumerate(new.items, reading.next_uid)
            line = line.with_items(dict(items))
            own = (Span(name, at + start, at + stop) for name, start, stop in new.spans)
            return replace(line, spans=nested((*line.spans, *own)))

        return self._with_line(change, self._signs(lexicon))

    def remove(self, index: int) -> Timeline | None:
        def change(reading: Reading, line: Line) -> Line:
            items = list(line.items.items())
            del items[self._now(reading, index)]
            return line.with_items(dict(items))

        return self._with_line(change)

    def move(self, index: int, to: int) -> Timeline | None:
        def change(reading: Reading, line: Line) -> Line:
            items = list(line.items.items())
            items.insert(max(to, 0), moved := items.pop(self._now(reading, index)))
            return line.with_items(dict(items), {moved[0]: 1})

        return self._with_line(change)

    def change(self, index: int, /, **options: Any) -> Timeline | None:
        """Set an item's options, such as `speed`, `hand`, `place`, `clip_in` or a point's `targets`.

        `face` names the spans that it lies in.
        """
        faces = options.pop("face", None)

        def change(reading: Reading, line: Line) -> Line:
            uid, spans = line.uids[at := self._now(reading, index)], line.spans
            if faces is not None:
                spans = with_item_in(spans, at, [marker(face).written for face in faces])
            items = {**line.items, uid: _changed(line.items[uid], options)}
            return replace(line, items=items, spans=spans)

        return self._with_line(change)

    def move_sentence(self, start: int) -> Timeline | None:
        return self._set(lambda line: replace(line, start=int(start)))

    def new_sentence(self) -> None:
        """Add an empty sentence after the last one, with its settings, and make it active."""
        self._store(self.stored.document.new_line(self.line.start))
        self.choose_sentence(-1)

    def choose_sentence(self, index: int) -> None:
        """Make a sentence the active one. They count from 0, and -1 is the last."""
        count = len(self.stored.document.lines)
        if not -count <= index < count:
            raise SignLangError(f"There is no sentence at the index {index}: there are {count}.")
        self.stored.active = index % count

    def remove_sentence(self) -> list[str]:
        """Remove the active sentence with its strips and its edits, and return warnings."""
        uid, active = self.line.uid, self.stored.active
        self._set(lambda line: line.with_items({}))
        warnings = [problem.message for problem in self.line.problems]

        def verb(reading: Reading) -> Document:
            lines = tuple(line for line in reading.document.lines if line.uid != uid)
            return replace(reading.document, lines=lines)

        self._revise(verb)
        self.stored.active = max(active - 1, 0)
        return warnings

    def note(self, **texts: Any) -> None:
        """Keep the sentence's ordinary `text` or its `draft`. Nothing is built."""
        self._store(replace(self.line, **texts))

    def propose(self, text: str, draft: Draft) -> None:
        """Keep a draft as typed text, to be read and edited."""
        account = tuple((word.text, word.how, word.result) for word in draft.account)
        self.note(text=text, draft=draft.notation, account=account)
        self.stored.refusal = ""

    def _store(self, line: Line) -> None:
        self.stored.document = self.stored.document.with_line(line)

    def correct_face_map(
        self, expression: str, keys: Mapping[str, float] | None
    ) -> Timeline | None:
        """Make an expression of other shape keys. None goes back to those that are found."""
        others = Face(self.armature).corrections
        others.pop(expression, None)
        store_face_map(self.armature, others | ({} if keys is None else {expression: dict(keys)}))
        return self.refresh()

    def _timelines(self, reading: Reading, lines: list[Line]) -> list[tuple[Line, Timeline]]:
        """Work out how these sentences play, and remember that for those whose strips are up to date."""
        plan, found = reading.plan(reading.document, {line.uid for line in lines}), []
        watch.untouched.update(reading.survey.unchanged())
        known, placement = watch.known(self.armature).timelines, self.armature.matrix_world.copy()
        for stored in (line for line in lines if plan.staged.get(line.uid)):
            line, timeline = plan.document.by_uid[stored.uid], plan.timeline(stored.uid)
            if line.extents == stored.extents:  # Blender's curves lie where the plan has them.
                timeline = as_played(reading, plan, line)
                shown = replace(timeline, problems=stored.problems)
                known[line.uid, stored.revision] = shown, placement
            found.append((line, timeline))
        return found

    def recall_timelines(self, lines: list[Line]) -> None:
        """Work out how these sentences play, for the checks. Nothing is written."""
        with watch.quietly():
            self._timelines(Reading(self._placed_rig(), open_lexicon), lines)

    def timeline(self) -> Timeline | None:
        """The sentence as it would be built now. Nothing is written."""
        found = self._timelines(self._read(), [self.line])
        return found[0][1] if found else None

    def whole_timeline(self, first: int) -> Timeline | None:
        """All sentences as they play, with time counted from a frame."""
        lines = [line for line in self.stored.document.lines if line.extents]
        found = self._timelines(self._read(), lines) if lines else []
        if [line.extents for line, _ in found] != [line.extents for line in lines]:
            raise SignLangError(
                "The strips, the clips or the frame rate have changed. Refresh, and export again."
            )
        timelines = {line.uid: own for line, own in found}
        return whole(self.stored.document.lines, timelines, first) if found else None

    def last_timeline(self) -> tuple[Timeline, Matrix] | None:
        """The sentence as it plays, if that is known without any work, and where the armature stood then."""
        return watch.known(self.armature).timelines.get((self.line.uid, self.line.revision))

    def problems(self) -> list[Problem]:
        """At the scene's frames. The checks run when they are first asked for."""
        line, known = self.line, self.last_timeline()
        found = _checked(known[0]) if known else line.problems
        return [problem._replace(frame=line.start + problem.frame) for problem in found]


_checked = remembered(8, Scope.SENTENCE)(check)
_CALLED = {Spelled: "A spelled word", Settings: "A sentence"}


def _changed(thing: Any, options: Mapping[str, Any]) -> Any:
    names = [field.name for field in fields(thing)]
    for name in options.keys() - names:
        called = _CALLED.get(type(thing), f"A {type(thing).__name__.lower()}")
        raise SignLangError(f"{called} has no option '{name}'.{near_matches(name, names)}")
    return replace(thing, **options)
