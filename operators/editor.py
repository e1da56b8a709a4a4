"""The sidebar's fields. They store nothing: each reads the active sentence, and setting it rebuilds."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from itertools import product
from typing import Any

import bpy
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    FloatProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..signlang_addon import api
from ..signlang_addon.api.corrections import Workbench
from ..signlang_addon.api.review import frames_of, transition_of
from ..signlang_addon.api.terms import (
    AS,
    DIGITS,
    MAX_SECONDS,
    PLACE_NAMES,
    PREFIX,
    SPEEDS,
    Item,
    Point,
    Settings,
    Sign,
    SignLangError,
    Spelled,
    span_names,
    table,
)
from . import playhead
from .base import active_armature, bench, scene_lexicon
from .programme import TIMES

Choices = Sequence[tuple[str, str, str]]
HEIGHTS = (2, 3, 4, 6, 9)  # lines
_LISTS = ("signlang_items", "signlang_sentences", "signlang_words")
_HANDS = (
    ("right", "Right", "The dominant hand"),
    ("left", "Left", "The other hand"),
    ("both", "Both", "Both hands"),
)


def _attempt(editor: Any, change: Callable[[Workbench], object], draft: str = "") -> None:
    """A field cannot report, so a refusal is kept for the panel to show."""
    try:
        change(editor.bench)
    except SignLangError as error:
        editor.bench.stored.refusal = str(error)
        if draft:
            editor.bench.note(draft=draft)


def _option(
    name: str, default: Any, choices: Choices = (), zero_is_none: bool = False
) -> dict[str, Any]:
    """How to get and set an option of the chosen row."""
    names = [choice[0] for choice in choices]

    def read(editor: Any) -> Any:
        value = getattr(editor.item, name, None)
        if (
            value is None
            and name.startswith("clip_")
            and (extent := editor.item and editor.bench.extent_of(editor.row))
        ):
            value = extent.first if name == "clip_in" else extent.last
        return default if value is None else names.index(value) if names else value

    def write(editor: Any, value: Any) -> None:
        value = names[value] if names else round(value, 3) if isinstance(value, float) else value
        _attempt(
            editor,
            lambda bench: bench.change(
                editor.row, **{name: value or None if zero_is_none else value}
            ),
        )

    return {"get": read, "set": write}


def _setting(name: str, choices: Choices = ()) -> dict[str, Any]:
    """How to get and set a setting of the whole sentence."""
    names = [choice[0] for choice in choices]

    def read(editor: Any) -> Any:
        value = getattr(editor.bench.line.settings, name)
        return names.index(value) if names else value or 0

    def write(editor: Any, value: Any) -> None:
        value = names[value] if names else value if isinstance(value, bool) else round(value, 3)
        if value == 0 and getattr(Settings(), name) is None:  # which a field shows as 0
            value = None
        _attempt(editor, lambda bench: bench.configure(**{name: value}))

    return {"get": read, "set": write} | ({"items": choices} if choices else {})


def _get_text(editor: Any) -> str:
    return editor.bench.line.draft or editor.bench.text


def _set_text(editor: Any, text: str) -> None:
    _attempt(editor, lambda bench: bench.build(text, scene_lexicon(bpy.context)), draft=text)


def _set_source(editor: Any, text: str) -> None:
    editor.bench.note(text=text)
    if text.strip():
        _attempt(
            editor,
            lambda bench: bench.propose(text, api.gloss(text, scene_lexicon(bpy.context))[0]),
        )


def _set_face(editor: Any, text: str) -> None:
    _attempt(editor, lambda bench: bench.change(editor.row, face=text.split()))


def _get_row(editor: Any) -> int:
    return editor.bench.stored.row


def _set_row(editor: Any, row: int) -> None:
    editor.bench.stored.row = row
    if editor.item and (extent := editor.bench.extent_of(editor.row)):
        playhead.go_to(round((extent.start + extent.end) / 2))


def _set_sentence(editor: Any, index: int) -> None:
    playhead.take_up(editor.bench, index)
    editor.bench.stored.row = 0
    playhead.go_to(frames_of(editor.bench.line)[0])


def _pin(end: int) -> dict[str, Any]:
    """How to get and set the start of the sentence's cue, or its end."""

    def write(editor: Any, text: str) -> None:
        times = list(editor.bench.pins())
        times[end] = text.strip()
        _attempt(editor, lambda bench: bench.pin(*times))

    return {"get": lambda editor: editor.bench.pins()[end], "set": write}


def _get_transition(editor: Any) -> float:
    """An automatic one shows the length that it was given."""
    item, bench = editor.item, editor.bench
    if item is None:
        return 0
    return getattr(item, "transition", None) or transition_of(bench.line, bench.stored.row)


def _set_target(editor: Any, text: str) -> None:
    def change(bench: Workbench) -> None:
        bench.change(
            editor.row, targets=bench.reader().targets(text.strip()) if text.strip() else ()
        )

    _attempt(editor, change)


def _place(name: str) -> dict[str, Any]:
    """How to get and set one of a sign's places."""

    def write(editor: Any, text: str) -> None:
        _attempt(
            editor,
            lambda bench: bench.change(
                editor.row, **{name: text.strip() and bench.reader().place(text.strip())}
            ),
        )

    return {
        "get": lambda editor: getattr(editor.item, name, ""),
        "set": write,
        "search": _targets,
        "search_options": {"SUGGESTION"},
    }


def _targets(editor: Any, _context: bpy.types.Context, _text: str) -> list[str]:
    earlier = (
        item for item in editor.bench.items[: editor.row] if isinstance(item, Sign | Spelled)
    )
    names = (
        item.gloss if isinstance(item, Sign) else PREFIX + item.word
        for item in reversed(list(earlier))
    )
    return [*dict.fromkeys(names), *PLACE_NAMES, *dict(editor.bench.line.settings.places)]


def _spans(editor: Any, context: bpy.types.Context, text: str) -> list[str]:
    parts = (f"{AS}={who}" for who in _targets(editor, context, text))
    return [*(name for name in span_names() if name != AS), *parts]


def _get_letter(editor: Any) -> float:
    letter = editor.bench.letter_at(bpy.context.scene.frame_current_final)
    return letter[2] if letter else 0


def _set_letter(editor: Any, seconds: float) -> None:
    if letter := editor.bench.letter_at(bpy.context.scene.frame_current_final):
        _attempt(editor, lambda bench: bench.retime_letter(letter[0], letter[1], seconds))
        bpy.context.scene.frame_set(round(editor.bench.letters_of(letter[0])[letter[1]].start))


class SIGNLANG_PG_editor(bpy.types.PropertyGroup):
    letter: FloatProperty(
        name="This Letter",
        description="Seconds that the letter at the playhead takes",
        min=0,
        max=MAX_SECONDS,
        step=5,
        get=_get_letter,
        set=_set_letter,
    )
    text: StringProperty(
        name="Sentence",
        description="Glosses, such as HELLO IX:me NAME fs-ANNA",
        get=_get_text,
        set=_set_text,
    )
    row: IntProperty(name="Item", get=_get_row, set=_set_row)
    sentence: IntProperty(name="Sentence", get=lambda e: e.bench.stored.active, set=_set_sentence)
    start: IntProperty(
        name="First Frame",
        description="The sentence's first frame",
        get=lambda e: e.bench.line.start,
        set=lambda editor, frame: _attempt(editor, lambda bench: bench.move_sentence(frame)),
    )
    cue_start: StringProperty(
        name="Cue Start", description=f"When the first sign starts, as {TIMES}", **_pin(0)
    )
    cue_end: StringProperty(
        name="Cue End", description=f"By when the last sign is over, as {TIMES}", **_pin(1)
    )

    clip_in: FloatProperty(
        name="In",
        description="Where this use begins, in seconds of the clip",
        min=0,
        step=2,
        **_option("clip_in", 0),
    )
    clip_out: FloatProperty(
        name="Out",
        description="Where this use ends, in seconds of the clip",
        min=0,
        step=2,
        **_option("clip_out", 0),
    )
    speed: FloatProperty(
        name="Speed",
        description="1 is as recorded",
        min=SPEEDS[0],
        max=SPEEDS[1],
        soft_min=0.25,
        soft_max=4,
        step=5,
        **_option("speed", 1),
    )
    hold: FloatProperty(
        name="Hold",
        description="Seconds that the last pose is held",
        min=0,
        max=MAX_SECONDS,
        step=5,
        **_option("hold", 0),
    )
    transition: FloatProperty(
        name="Transition",
        description="Seconds of the transition before it; 0 is automatic",
        min=0,
        max=MAX_SECONDS,
        step=5,
        get=_get_transition,
        set=_option("transition", 0, zero_is_none=True)["set"],
    )
    automatic: BoolProperty(
        name="Automatic",
        description="Let the distance that the hands travel decide the transition's length",
        get=lambda editor: not getattr(editor.item, "transition", None),
        set=lambda editor, on: setattr(editor, "transition", 0 if on else editor.transition),
    )
    hand: EnumProperty(name="Hand", items=_HANDS[:2], **_option("hand", 0, _HANDS))
    hands: EnumProperty(name="Hand", items=_HANDS, **_option("hand", 0, _HANDS))
    shake: BoolProperty(
        name="Shake", description="Point with a shake of the wrist", **_option("shake", False)
    )
    target: StringProperty(
        name="Target",
        description="An earlier sign or a place, or two joined by &; empty is the previous sign",
        get=lambda editor: "&".join(editor.item.targets) if isinstance(editor.item, Point) else "",
        set=_set_target,
        search=_targets,
        search_options={"SUGGESTION"},
    )

    drop: BoolProperty(
        name="Drop", description="Let the other hand go to rest", **_option("drop", False)
    )
    finger: StringProperty(
        name="Finger",
        description="The kept hand's finger to touch, by its name or its number among those raised",
        search=lambda _editor, _context, _text: DIGITS,
        search_options={"SUGGESTION"},
        **_option("finger", ""),
    )
    place: StringProperty(
        name="At",
        description="The place where it is signed, or where a verb goes",
        **_place("place"),
    )
    origin: StringProperty(
        name="From", description="The place where a verb sets off", **_place("origin")
    )
    size: FloatProperty(name="Size", min=0.2, max=3, step=5, **_option("size", 1))
    turn: FloatProperty(
        name="Turn",
        description="Degrees to the left",
        min=-180,
        max=180,
        step=500,
        precision=0,
        **_option("turn", 0),
    )
    repeat: IntProperty(
        name="Repeat", description="How many times more", min=0, max=20, **_option("repeat", 0)
    )

    mouth: StringProperty(
        name="Mouth",
        description="The word to mouth, or off; empty takes the lexicon's",
        **_option("mouth", ""),
    )
    face: StringProperty(
        name="Face",
        description="The spans that this row lies in, such as: q happy=0.5 keep as=left",
        get=lambda editor: " ".join(editor.bench.line.sentence.faces[editor.row])
        if editor.item
        else "",
        set=_set_face,
        search=_spans,
        search_options={"SUGGESTION"},
    )
    source: StringProperty(
        name="Text",
        description="Ordinary text. A draft in glosses is made from it, for you to edit and build",
        get=lambda e: e.bench.line.text,
        set=_set_source,
    )

    mouthing: BoolProperty(
        name="Mouthing",
        description="Mouth the words that the lexicon gives",
        **_setting("mouthing"),
    )
    blinks: BoolProperty(
        name="Blinks", description="Blink at the ends of phrases", **_setting("blinks")
    )
    tempo: FloatProperty(name="Speed", min=0.25, max=4, step=5, **_setting("speed"))
    pace: EnumProperty(
        name="Pace",
        **_setting(
            "pace",
            (
                ("recorded", "Recorded", "As in the clips"),
                ("fluent", "Fluent", "As signs are in sentences"),
            ),
        ),
    )
    mood: EnumProperty(
        name="Mood", **_setting("mood", [(name, name.title(), "") for name in table("moods")])
    )
    duration: FloatProperty(
        name="Fit To",
        description="Seconds that the sentence takes; 0 is its own",
        min=0,
        max=10_000,
        **_setting("duration"),
    )
    spelling_rate: FloatProperty(
        name="Spelling", description="Letters a second", min=0.5, max=8, **_setting("spelling_rate")
    )
    group: IntProperty(
        name="Groups Of",
        description="The most signs that wait to be pointed at; 0 is any",
        min=0,
        max=100,
        **_setting("group"),
    )
    liveliness: FloatProperty(
        name="Liveliness",
        description="How much the trunk and the head move along with the hands; 0 is not at all",
        min=0,
        max=2,
        step=10,
        precision=1,
        **_setting("liveliness"),
    )
    overlap: BoolProperty(
        name="Overlap",
        description="Let a hand rise during the sign before, and sink during the next",
        **_setting("overlap"),
    )
    gaze: BoolProperty(name="Look at Places", **_setting("gaze"))
    dominant: EnumProperty(
        name="Dominant Hand",
        **_setting(
            "hand",
            (("right", "Right", "Sign as recorded"), ("left", "Left", "Mirror the whole sentence")),
        ),
    )
    pointing: EnumProperty(
        name="Pointing",
        **_setting(
            "point",
            (
                ("aim", "Aim", "The finger's line passes through the place"),
                ("place", "Place", "The palm goes to the place"),
            ),
        ),
    )
    transitions: EnumProperty(
        name="Transitions",
        **_setting(
            "transition",
            (
                ("natural", "Natural", "Match the speed at both ends"),
                ("linear", "Linear", "Take the shortest arc evenly"),
            ),
        ),
    )
    transition_time: FloatProperty(
        name="Transition",
        description="Seconds of each transition; 0 is automatic",
        min=0,
        max=MAX_SECONDS,
        step=5,
        **_setting("transition_time"),
    )

    @property
    def bench(self) -> Workbench:
        return bench(bpy.context)

    @property
    def item(self) -> Item | None:
        """Nearly every field asks for it, so it reads the document as seldom as it can."""
        stored = self.bench.stored
        line = stored.line
        return line.sentence.items[stored.row] if line and line.items else None


def _or_default(read: Callable[[Any], Any], kind: object) -> Callable[[Any], Any]:
    """Blender reads a scene's fields now and then, also while no signer is active."""

    def get(editor: Any) -> Any:
        if active_armature(bpy.context):
            with suppress(SignLangError):  # A newer SignLang has made its sentences.
                return read(editor)
        return "" if kind is StringProperty else 0

    return get


def register() -> None:
    # Blender keeps one height for each field, so a text has a twin for each height.
    fields = SIGNLANG_PG_editor.__annotations__
    for name, height in product(("text", "source"), HEIGHTS):
        fields[f"{name}_{height}"] = StringProperty(**fields[name].keywords)
    # The scene has them, since fields of a library override would be locked or stored.
    for field in fields.values():
        field.keywords["options"] = set()  # None can be animated.
        field.keywords["get"] = _or_default(field.keywords["get"], field.function)
    bpy.utils.register_class(SIGNLANG_PG_editor)
    bpy.types.Scene.signlang_editor = PointerProperty(type=SIGNLANG_PG_editor)
    # A list in the sidebar needs a collection, of which only the length matters.
    for name in _LISTS:
        setattr(bpy.types.WindowManager, name, CollectionProperty(type=bpy.types.PropertyGroup))


def unregister() -> None:
    del bpy.types.Scene.signlang_editor
    for name in _LISTS:
        delattr(bpy.types.WindowManager, name)
    bpy.utils.unregister_class(SIGNLANG_PG_editor)
