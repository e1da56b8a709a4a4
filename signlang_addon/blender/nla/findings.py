"""What the checks found in an armature's sentences, and which problems the animator has dismissed.

Findings are kept in memory, so that checking is no change to the file, and go into it when it is saved.
"""

import json
from collections.abc import Iterable
from typing import Any

import bpy

from ...editing.document import Document, Line
from ...signing.timeline import Problem, Timeline
from . import watch


class Findings:
    def __init__(self, armature: bpy.types.Object) -> None:
        self._on: Any = armature
        self._known = watch.known(armature)
        if self._known.findings is None:
            saved = json.loads(self._on.signlang_findings or "[]")
            self._known.findings = {
                (uid, revision): tuple(Problem(*one) for one in own) for uid, revision, own in saved
            }
        self._found = self._known.findings

    def timeline(self, line: Line) -> Timeline | None:
        """The sentence as it plays, if that is known without any work."""
        known = self._known.timelines.get((line.uid, line.revision))
        return known[0] if known else None

    def awaits(self, line: Line) -> bool:
        return bool(line.extents) and (line.uid, line.revision) not in self._found

    def of(self, line: Line) -> tuple[Problem, ...]:
        return self._found.get((line.uid, line.revision)) or ()

    def note(self, line: Line, problems: Iterable[Problem] | None) -> None:
        """Remember a sentence's problems.

        None means that it could not be checked, and it is tried again when the file is next opened.
        """
        self._found[line.uid, line.revision] = None if problems is None else tuple(problems)

    def save(self, document: Document) -> None:
        keys = ((line.uid, line.revision) for line in document.lines)
        own = [(*key, self._found[key]) for key in keys if self._found.get(key) is not None]
        text = json.dumps(own) if own else ""
        if text != self._on.signlang_findings:
            self._on.signlang_findings = text

    @property
    def dismissed(self) -> frozenset[str]:
        return frozenset(json.loads(self._on.signlang_dismissed or "[]"))

    @dismissed.setter
    def dismissed(self, subjects: frozenset[str]) -> None:
        self._on.signlang_dismissed = json.dumps(sorted(subjects))
