"""Give a sign another recording. The old one is set aside, and never deleted."""

import os
from itertools import count
from pathlib import Path

import numpy as np

from ..formats import corrections_json
from ..lexicon.entries import Entry, Lexicon, gloss_key
from ..lexicon.perform import in_out
from ..lexicon.preparing import Choices, prepared
from ..motion.corrections import RoleCorrections
from ..motion.roles import OPPOSITE_SLOT, ROLES, SLOT, sided
from ..motion.take import Take
from ..support.errors import SignLangError
from . import changes, sign_files
from .clips import SUFFIXES
from .folder import Clips, check_writable, open_folder
from .listing import listing
from .rows import index_table, indexed

ASIDE = "_replaced"  # Clips in a folder whose name begins with an underscore are not signs.


class Retake:
    """A new take that has been read and found fit. Nothing is changed until it is `put` in."""

    def __init__(
        self, lexicon: Lexicon, gloss: str, clip: Path, keep_points: bool, keep_corrections: bool
    ) -> None:
        check_writable(lexicon.folder)
        self.lexicon, self.old, self.clip = lexicon, lexicon[gloss], clip.absolute()
        if self.clip.resolve() == self.old.path.resolve():
            raise SignLangError(f"{clip}: this is the take that {self.old.gloss} has already.")
        # A review was of the old take, as were the choices of what to sign from it.
        gone = ("take", "reviewed", *(() if keep_points else ("in", "out", *Choices._fields)))
        self._cells: dict[str, str | float | None] = dict.fromkeys(gone)
        details = {name: cell for name, cell in self.old.details.items() if name not in gone}
        points = (self.old.clip_in, self.old.clip_out) if keep_points else (None, None)
        self.entry = Entry(self.old.gloss, self.clip, *points, details)
        recorded = lexicon.reader.take(self.clip, gloss=self.old.gloss, sign=self.entry)
        self.take = prepared(recorded, self.entry, lexicon)
        self._points = in_out(self.entry, self.take)
        # A take that comes back from where it was set aside brings its own corrections.
        self._corrections = self.take.corrections or (self._carried() if keep_corrections else ())

    @property
    def mends(self) -> bool:
        """Whether the old take cannot be signed at all."""
        try:
            return self.lexicon.take(self.old.gloss) is None
        except SignLangError:
            return True

    def _carried(self) -> RoleCorrections:
        """The saved corrections, stretched from the old take's sign to the new one's."""
        saved = sign_files.corrections_of(self.old)
        if not saved.is_file():
            return ()
        try:
            take: Take = self.lexicon.take(self.old.gloss)
        except SignLangError as error:
            raise SignLangError(
                f"The corrections of {self.old.gloss} cannot be kept: {error}"
            ) from error
        (start, end), (first, last), found = in_out(self.old, take), self._points, []
        rate = (last - first) / max(end - start, 1e-3)
        for role, keys in take.corrections:
            values = np.array([value for _, value in keys])
            if take.left_handed != self.take.left_handed:  # They go by the recording's sides.
                role, values = ROLES[OPPOSITE_SLOT[SLOT[role]]], sided("right", values)
            times = (round(first + (time - start) * rate, 6) for time, _ in keys)
            found.append((role, tuple(zip(times, map(tuple, values.tolist()), strict=True))))
        return tuple(found)

    def put(self) -> None:
        folder, reader, gloss = self.lexicon.folder, self.lexicon.reader, self.old.gloss
        with changes.changing(folder):
            table, _ = changes.present(folder, reader.encoding)
            others = {
                e.path
                for e in open_folder(folder, reader)
                if gloss_key(e.gloss) != gloss_key(gloss)
            }
            files: changes.Files = {}
            name = self._place(files)
            cells = self._cells | {"file": name}
            if gloss_key(gloss) in indexed(
                index_table(folder, listing(folder).own, reader.encoding)
            ):
                cells["in"], cells["out"] = self._points  # Otherwise the index's would count.
            changes.set_cells(table, gloss, cells)
            replaced = {table.path: table.encoded()}
            saved = corrections_json.path_for(folder / name, gloss)
            if self._corrections:
                replaced[saved] = corrections_json.encoded(self._corrections)
            files = {n: own for n, own in files.items() if not n.endswith(corrections_json.SUFFIX)}
            aside = self._superseded(others, folder / name)
            changes.put(folder, files, replaced)
            _set_aside(folder, aside)

    def _place(self, files: changes.Files) -> str:
        """The new clip's name in the lexicon. If it lies elsewhere, it is among the `files` to copy."""
        folder = self.lexicon.folder
        found = listing(folder)
        inside = (
            os.path.relpath(self.clip, folder).replace(os.sep, "/")
            if self.clip.is_relative_to(folder)
            else ""
        )
        if inside in (*found.own, *found.below):
            return inside
        own: changes.Files = {}
        changes.gather(own, self.clip, folder)
        taken = {
            gloss_key(name.rpartition("/")[2].partition(".")[0])
            for name in (*found.own, *found.below)
        }
        name = changes.numbered(changes.stem_for(self.old.gloss), taken) + self.clip.suffix
        # Its companions begin with its name, and the parts of a .gltf keep theirs.
        files |= {
            (
                name + old.removeprefix(self.clip.name) if old.startswith(self.clip.name) else old
            ): source
            for old, source in own.items()
        }
        return name

    def _superseded(self, others: set[Path], new: Path) -> list[Path]:
        """The old clip and those that it hid, with their companions, unless another sign has them."""
        folder = self.lexicon.folder
        rivals = Clips(folder, listing(folder)).by_gloss.get(gloss_key(self.old.gloss), ())
        clips = {self.old.path, *(folder / name for name in rivals)} - others - {new}
        found = [sign_files.corrections_of(self.old)] if self.old.path.is_file() else []
        for clip in clips:
            if clip.is_file() and clip.suffix.lower() in SUFFIXES:
                found += [
                    path
                    for path in sign_files.of_clip(clip).values()
                    if path.name.startswith(clip.name)
                ]
        return [
            path for path in dict.fromkeys(found) if path.is_file() and path.is_relative_to(folder)
        ]


def _set_aside(folder: Path, paths: list[Path]) -> None:
    """Move the replaced files into a new numbered folder."""
    aside = next(own for n in count(1) if not (own := folder / ASIDE / str(n)).exists())
    for path in paths:
        try:
            (aside / path.relative_to(folder)).parent.mkdir(parents=True, exist_ok=True)
            path.rename(aside / path.relative_to(folder))
        except OSError as error:
            raise SignLangError(
                f"{path}: the sign has its new take, but this cannot go to {aside}: {error.strerror}."
            ) from error
