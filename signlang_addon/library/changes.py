"""Changes to a lexicon's folder. Each is made whole or not at all, and by one process at a time."""

import filecmp
import os
import re
import shutil
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from itertools import count
from pathlib import Path

from ..formats import bvh, face_track_json
from ..formats.table import Table
from ..lexicon.entries import Lexicon, gloss_key
from ..motion.take import Take
from ..support.errors import SignLangError
from ..support.files import staged
from ..support.locking import held
from ..support.names import folded, is_device
from . import sign_files
from .folder import Clips, check_writable, clip_names, open_folder
from .listing import OTHER_INDEX, lexicon_holding, listing
from .rows import gloss_of, index_path, index_table, indexed, own_table

_LONGEST_GLOSS = 100
Files = dict[str, Path | bytes]  # by their names in a lexicon: the file to copy, or the content


@contextmanager
def changing(folder: Path) -> Iterator[None]:
    check_writable(folder)
    with held(folder):
        yield


def put(folder: Path, new: Mapping[str, Path | bytes], replaced: Mapping[Path, bytes]) -> None:
    """Write files, all or none. A `new` one may be there already, but never replaces another."""
    there = listing(folder)
    present = {folded(name): folder / name for name in (*there.own, *there.below)}
    written: dict[Path, Path | bytes] = {}
    for name, source in new.items():
        target = present.get(folded(name.replace(os.sep, "/")), folder / name)
        if not target.exists():
            written[target] = source
        elif not _same(source, target):
            raise SignLangError(f"{target}: the lexicon already has another file of that name.")
    written |= replaced
    with staged(list(written)) as drafts:
        for source, draft in zip(written.values(), drafts, strict=True):
            if isinstance(source, bytes):
                draft.write_bytes(source)
            else:
                shutil.copyfile(source, draft)


def _same(source: Path | bytes, target: Path) -> bool:
    if isinstance(source, bytes):
        return target.read_bytes() == source
    return filecmp.cmp(source, target, shallow=False)


def gather(files: Files, clip: Path, folder: Path) -> None:
    """Add a clip with all that belongs to it, to be copied into the lexicon's folder."""
    for name, path in sign_files.of_clip(clip).items():
        if name.startswith(".."):
            raise SignLangError(
                f"{clip}: its part {path} lies outside its folder, so it cannot be copied whole. "
                "Export it as .glb."
            )
        shared = folder / path.name
        if path.name in sign_files.MAPS and shared.is_file() and _same(path, shared):
            continue  # the lexicon has the same map for all its clips
        if not _same(files.setdefault(name, path), path):
            raise SignLangError(f"{path}: another of the files is called {name} too.")


def add_clips(lexicon: Lexicon, clips: Sequence[Path]) -> None:
    """Copy clips in whole: with their companions, and the rows that they have in another lexicon."""
    folder, files = lexicon.folder, dict[str, Path | bytes]()
    with changing(folder):
        (table, taken), rows = present(folder, lexicon.reader.encoding), 0
        there = Clips(folder, listing(folder)).by_gloss
        for clip in clips:
            rivals = there.setdefault(gloss_key(clip.stem), [clip.name])
            if folded(clip.name) not in map(folded, rivals):
                raise SignLangError(
                    f"{clip}: {rivals[0]} already gives that gloss. Rename one of them, or use Replace Take."
                )
            gather(files, clip, folder)
            home = lexicon_holding(clip)
            if not home or (folder / clip.name).exists():
                continue
            for entry in open_folder(home, lexicon.reader):
                if entry.details and entry.path == clip.absolute():
                    gloss, rows = numbered(entry.gloss, taken), rows + 1
                    points = {"in": entry.clip_in, "out": entry.clip_out}
                    set_cells(
                        table, gloss, {**entry.details, **points, "gloss": gloss, "file": clip.name}
                    )
        put(folder, files, {table.path: table.encoded()} if rows else {})


def copy(lexicon: Lexicon, folder: Path) -> None:
    """Copy a lexicon's own files, and all that its signs are made of, wherever that lies."""
    home, encoding, found = lexicon.folder, lexicon.reader.encoding, listing(lexicon.folder)
    files: Files = {name: home / name for name in (*found.own, *clip_names(found))}
    files |= {
        name: home / name for name in found.below if sign_files.clip_of(name.replace("/", "."))
    }
    table, outside = own_table(home, found.own, encoding), {}
    for entry in (entry for entry in lexicon if entry.path.is_file()):
        paths = [path for path in sign_files.of_sign(entry) if path and path.is_file()]
        names = [os.path.relpath(path, home) for path in paths if path.is_relative_to(home)]
        if len(names) == len(paths) and not any(name.startswith("..") for name in names):
            files |= dict(zip(names, paths, strict=True))
            if Path(entry.details.get("file", "")).is_absolute():
                outside[entry.gloss] = Path(names[0]).as_posix()
        else:
            gather(files, entry.path, home)
            outside[entry.gloss] = entry.path.name
    for gloss, name in outside.items():
        set_cells(table, gloss, {"file": name})
    if outside:
        files[table.path.name] = table.encoded()
    if index_path(home, found.own)[1]:  # The index lies in the folder above.
        files[OTHER_INDEX] = index_table(home, found.own, encoding).encoded()
    with changing(folder):
        put(folder, files, {})


def set_cells(table: Table, gloss: str, cells: Mapping[str, str | float | None]) -> None:
    records = table.records(strict=False)
    rows = [index for index, row in records if gloss_key(gloss_of(row)) == gloss_key(gloss)]
    if not rows:
        rows = [table.append()]
        table.set(rows[0], "gloss", gloss)
    for index in rows:
        for column, value in cells.items():
            table.set(index, column, value)


def save_cells(
    folder: Path, gloss: str, cells: Mapping[str, str | float | None], encoding: str | None = None
) -> None:
    """Set some of a sign's columns in the table, and keep all else in the file as it is."""
    with changing(folder):
        table = own_table(folder, listing(folder).own, encoding)
        set_cells(table, gloss, cells)
        table.write()


def present(folder: Path, encoding: str | None, but: str = "") -> tuple[Table, set[str]]:
    """The table as it is now, and the glosses that it and all files `but` one have taken."""
    found = listing(folder)
    table = own_table(folder, found.own, encoding)
    glosses = [gloss_of(cells) for _, cells in table.records(strict=False)]
    glosses += [Path(name).stem for name in clip_names(found) if name != but]
    glosses += Clips(folder, found).inside.values()
    return table, {*map(gloss_key, glosses), *indexed(index_table(folder, found.own, encoding))}


def numbered(name: str, taken: set[str]) -> str:
    """The name, or else the first of NAME-2, NAME-3 and so on that is free. It is then taken."""
    names = (f"{name}-{n}" if n > 1 else name for n in count(1))
    free = next(name for name in names if gloss_key(name) not in taken)
    taken.add(gloss_key(free))
    return free


def stem_for(gloss: str) -> str:
    """Glosses hold characters, and Windows has words, that cannot name a file."""
    stem = re.sub(r"[^\w+#-]", "_", gloss[:50])
    return "_" * is_device(stem) + stem


def check_new_gloss(folder: Path, gloss: str) -> None:
    check_writable(folder)
    if not 0 < len(gloss.strip()) <= _LONGEST_GLOSS or not gloss.isprintable():
        raise SignLangError(f"Give the new sign a gloss of 1 to {_LONGEST_GLOSS} characters.")


def add_row(folder: Path, gloss: str, cells: Mapping[str, str], encoding: str | None) -> str:
    """Add a sign that has no file, and return its gloss, which gets a number if it is taken."""
    check_new_gloss(folder, gloss)
    with changing(folder):
        table, taken = present(folder, encoding)
        gloss = numbered(gloss.strip(), taken)
        set_cells(table, gloss, cells)
        table.write()
    return gloss


def add_take(
    folder: Path, gloss: str, take: Take, points: tuple[float, float], encoding: str | None
) -> str:
    """Add a clip with its face as a sign, and return its gloss, which gets a number if it is taken."""
    check_new_gloss(folder, gloss)
    with changing(folder):
        table, taken = present(folder, encoding)
        gloss = numbered(gloss.strip(), set(taken))
        # The new clip must not take the name of a deleted one whose companions are still there.
        left = filter(None, map(sign_files.clip_of, listing(folder).own))
        taken |= {gloss_key(name.partition(".")[0]) for name in left}
        path = folder / f"{numbered(stem_for(gloss), taken)}.bvh"
        set_cells(table, gloss, {"file": path.name, "in": points[0], "out": points[1]})
        with staged(
            [path, *[face_track_json.path_for(path)] * bool(take.face), table.path]
        ) as drafts:
            bvh.write(drafts[0], take.clip)
            if take.face:
                face_track_json.write(drafts[1], face_track_json.Extras(take.face))
            drafts[-1].write_bytes(table.encoded())
    return gloss
