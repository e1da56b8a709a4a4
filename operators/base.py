"""What all of our operators share."""

import time
from collections.abc import Iterable

import bpy

from ..signlang_addon import api
from ..signlang_addon.api.corrections import Workbench
from ..signlang_addon.api.terms import Lexicon, SignLangError, Steps, Timeline


def active_armature(context: bpy.types.Context) -> bpy.types.Object | None:
    """The active armature, or the one that deforms or carries the active object."""
    thing = context.view_layer.objects.active
    while thing and thing.type != "ARMATURE":
        thing = thing.find_armature() or thing.parent
    return thing


def bench(context: bpy.types.Context) -> Workbench:
    return Workbench(active_armature(context))


def scene_lexicon(context: bpy.types.Context) -> Lexicon:
    return api.open_lexicon(*context.scene.signlang.arguments())


def redraw(kind: str = "") -> None:
    """Draw all editors anew, or those of one type."""
    for window in bpy.context.window_manager.windows:
        for area in window.screen.areas:
            if kind in ("", area.type):
                area.tag_redraw()


def glob_of(suffixes: Iterable[str]) -> str:
    """The filter by which a file browser shows only these kinds of file."""
    return ";".join(f"*{suffix}" for suffix in suffixes)


def own_actions(_operator: object, context: bpy.types.Context, _text: str) -> list[str]:
    """For a search field, which should not list the Action of every strip."""
    return bench(context).own_actions()


class Verb:
    """An operator that is one undo step, and reports a refusal instead of raising it."""

    bl_options = {"REGISTER", "UNDO"}

    def run(self, context: bpy.types.Context) -> Timeline | None:
        raise NotImplementedError

    def execute(self, context: bpy.types.Context) -> set[str]:
        try:
            timeline = self.run(context)
        except SignLangError as error:
            return self.refuse(error)
        self.warn(timeline.warnings if timeline else ())
        return {"FINISHED"}

    def refuse(self, error: SignLangError) -> set[str]:
        self.report({"ERROR"}, str(error))
        return {"CANCELLED"}

    def warn(self, warnings: Iterable[str]) -> None:
        for warning in warnings:
            self.report({"WARNING"}, warning)


class SignerVerb(Verb):
    """An operator on the active armature."""

    @classmethod
    def obstacle(cls, context: bpy.types.Context, armature: bpy.types.Object) -> str | None:
        """Why the operator cannot run on this armature now."""
        return None

    @classmethod
    def poll(cls, context: bpy.types.Context) -> bool:
        armature = active_armature(context)
        if armature is None:
            reason = "Select an armature, or add the signer"
        elif armature.mode not in ("OBJECT", "POSE"):
            reason = "Switch to Object or Pose mode"
        elif not api.workbench(armature).stored.readable:
            reason = "Its sentences were made by a newer SignLang"
        else:
            reason = cls.obstacle(context, armature)
        if reason:
            cls.poll_message_set(bpy.app.translations.pgettext_tip(reason))
        return not reason


class SentenceVerb(SignerVerb):
    """An operator that needs a sentence with something in it."""

    @classmethod
    def obstacle(cls, context: bpy.types.Context, armature: bpy.types.Object) -> str | None:
        return None if api.workbench(armature).items else "Build a sentence first"


class LongVerb(Verb):
    """Started by a click, it works in steps, shows its progress, and stops at Escape."""

    _SLICE = 0.15  # seconds of work between two redraws

    def steps(self, context: bpy.types.Context) -> Steps[None]:
        """Yield the steps done and the steps in all. The file must be whole at every yield."""
        raise NotImplementedError

    def run(self, context: bpy.types.Context) -> None:
        for _ in self.steps(context):
            pass

    def invoke(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        self._steps, self._timer = self.steps(context), None
        result = self._work(context)
        if result == {"RUNNING_MODAL"}:
            self._timer = context.window_manager.event_timer_add(0.01, window=context.window)
            context.window_manager.modal_handler_add(self)
        return result

    def modal(self, context: bpy.types.Context, event: bpy.types.Event) -> set[str]:
        if event.type == "ESC":
            self.cancel(context)
            return {"CANCELLED"}
        return self._work(context) if event.type == "TIMER" else {"RUNNING_MODAL"}

    def cancel(self, context: bpy.types.Context) -> None:
        self._steps.close()
        if self._timer:
            context.window_manager.event_timer_remove(self._timer)
            context.workspace.status_text_set(None)
            self._timer = None
        if context.area:
            context.area.tag_redraw()

    def _work(self, context: bpy.types.Context) -> set[str]:
        until, result = time.perf_counter() + self._SLICE, {"FINISHED"}
        try:
            for done, total in self._steps:
                if time.perf_counter() > until:
                    text = bpy.app.translations.pgettext_iface("{:.0%} done. Escape stops.")
                    context.workspace.status_text_set(text.format(done / max(total, 1)))
                    return {"RUNNING_MODAL"}
        except SignLangError as error:
            result = self.refuse(error)
        self.cancel(context)
        return result
