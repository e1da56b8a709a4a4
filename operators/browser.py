"""The list of signs that the sidebar shows. It mirrors the lexicon's folder and is never saved."""

import bpy
from bpy.app.handlers import persistent
from bpy.props import (
    BoolProperty,
    CollectionProperty,
    EnumProperty,
    IntProperty,
    PointerProperty,
    StringProperty,
)

from ..signlang_addon.api.terms import Entry, Lexicon, SignLangError, table
from .base import redraw, scene_lexicon

_ALL = ("*", "All Topics", "")


class Shown:
    """What the list shows. Blender's own rows are empty, and only stand for these."""

    entries: list[Entry] = []
    topics = [_ALL]  # Blender needs the strings of a menu to stay alive
    problem = ""
    source: tuple[object, ...] = ()
    notes: tuple[str, ...] = ()  # on what was done to the chosen sign's recording
    noted: Entry | None = None  # the sign that those are about


def refresh(context: bpy.types.Context, opened: Lexicon | None = None) -> None:
    browser, chosen = context.window_manager.signlang, context.window_manager.signlang.entry
    Shown.source, Shown.noted = context.scene.signlang.arguments(), None
    try:
        lexicon = scene_lexicon(context) if opened is None else opened
        topic = browser.topic
        Shown.topics = [_ALL, *((name, name, "") for name in lexicon.topics)]
        if browser.topic != topic or not topic:
            browser.property_unset("topic")
        Shown.entries, Shown.problem = lexicon.search(browser.search, browser.topic.strip("*")), ""
    except SignLangError as error:
        Shown.entries, Shown.problem = [], str(error)
    if len(browser.rows) > len(Shown.entries):
        browser.rows.clear()
    for _ in range(len(browser.rows), len(Shown.entries)):
        browser.rows.add()
    browser.index = next(
        (i for i, entry in enumerate(Shown.entries) if chosen and entry.gloss == chosen.gloss), 0
    )


def choose(context: bpy.types.Context, gloss: str) -> None:
    """Show a sign in the list, whatever was being searched for."""
    browser = context.window_manager.signlang
    browser.property_unset("topic")
    browser.search = ""
    browser.index = next((i for i, e in enumerate(Shown.entries) if e.gloss == gloss), 0)


def chosen_gloss(context: bpy.types.Context) -> str:
    entry = context.window_manager.signlang.entry
    if entry is None:
        raise SignLangError("Choose a sign in the lexicon's list.")
    return entry.gloss


def read_notes(context: bpy.types.Context) -> None:
    """Read the chosen sign's clip, for what was done to find the performance in it."""
    Shown.noted, Shown.notes = context.window_manager.signlang.entry, ()
    if Shown.noted and not Shown.noted.problem:
        try:
            Shown.notes = scene_lexicon(context).take(Shown.noted.gloss).notes
        except SignLangError as error:
            Shown.notes = (str(error),)


def refresh_soon(context: bpy.types.Context) -> None:
    """Bring the list up to date by a timer, since a panel may change nothing while it draws."""
    stale = Shown.source != context.scene.signlang.arguments()
    if (
        stale or len(context.window_manager.signlang.rows) != len(Shown.entries)
    ) and not bpy.app.timers.is_registered(_refresh_and_redraw):
        bpy.app.timers.register(_refresh_and_redraw)
    # The pause lets a search be typed without reading a clip at every letter.
    unread = Shown.noted is not context.window_manager.signlang.entry
    if unread and not bpy.app.timers.is_registered(_read_and_redraw):
        bpy.app.timers.register(_read_and_redraw, first_interval=0.5)


def _refresh_and_redraw() -> None:
    refresh(bpy.context)
    redraw()


def _read_and_redraw() -> None:
    read_notes(bpy.context)
    redraw()


class SIGNLANG_PG_browser(bpy.types.PropertyGroup):
    rows: CollectionProperty(type=bpy.types.PropertyGroup)
    index: IntProperty(name="Sign")
    word: IntProperty(name="Word")
    search: StringProperty(
        name="Search",
        description="Find signs by gloss, word or reading",
        options={"TEXTEDIT_UPDATE"},
        update=lambda _, context: refresh(context),
    )
    topic: EnumProperty(
        name="Topic",
        items=lambda _self, _context: Shown.topics,
        update=lambda _, context: refresh(context),
    )
    public: EnumProperty(
        name="Public Lexicon",
        items=[
            (name, own["language"], own["licence"])
            for name, own in table("public/lexicons").items()
        ],
    )
    hamnosys: StringProperty(
        name="HamNoSys", description="A sign in HamNoSys: its characters, or its symbols' names"
    )
    gloss: StringProperty(name="Gloss", description="The name of the new sign")
    page: EnumProperty(
        name="Page",
        items=[
            ("time", "Time", "The chosen row's hand, speed and trimming"),
            ("space", "Space", "Where the chosen row is signed, and the places"),
            ("face", "Face", "Expressions and mouthing"),
            ("correct", "Correct", "Correct the pose at the playhead"),
            ("style", "Style", "How the whole sentence is signed"),
        ],
    )
    overlays: BoolProperty(
        name="Overlays",
        description="Show each sign's hand path and centroid, and each point's ray",
        default=True,
    )

    @property
    def entry(self) -> Entry | None:
        return Shown.entries[self.index] if 0 <= self.index < len(Shown.entries) else None


@persistent
def _after_loading(*_: object) -> None:
    Shown.source = ()


def register() -> None:
    bpy.utils.register_class(SIGNLANG_PG_browser)
    bpy.types.WindowManager.signlang = PointerProperty(type=SIGNLANG_PG_browser)
    bpy.app.handlers.load_post.append(_after_loading)


def unregister() -> None:
    if _after_loading in bpy.app.handlers.load_post:
        bpy.app.handlers.load_post.remove(_after_loading)
    for timer in (_refresh_and_redraw, _read_and_redraw):
        if bpy.app.timers.is_registered(timer):
            bpy.app.timers.unregister(timer)
    del bpy.types.WindowManager.signlang
    bpy.utils.unregister_class(SIGNLANG_PG_browser)
