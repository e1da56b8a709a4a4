"""The verbs on lexicons, their clips and their bone maps."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path

from ..blender.render.video import Video
from ..formats import bone_map_json, elan
from ..formats.rules import read_rules
from ..jobs.exports import RIGS
from ..jobs.job import Job
from ..language.sentence import check_range
from ..language.translation import Draft, translate
from ..lexicon.entries import Entry, Lexicon
from ..lexicon.perform import in_out
from ..lexicon.preparing import Choices
from ..library import changes
from ..library.changes import save_cells
from ..library.guard import check_bone_map
from ..library.opening import clip_reader, opened
from ..library.retaking import Retake
from ..library.rows import number
from ..library.splitting import Mark, add_stretches
from ..library.surveying import Found, surveying
from ..motion.roles import ROLES
from ..support.errors import SignLangError
from ..support.files import FilePath, paths_of
from ..support.progress import Progress, finished
from ..support.resources import DEMOS


def in_out_points(lexicon: Lexicon | FilePath, gloss: str) -> tuple[float, float]:
    """A sign's in and out points in seconds: those in lexicon.csv, or else those found."""
    lexicon = opened(lexicon)
    return in_out(lexicon[gloss], lexicon.take(gloss))


def survey(
    lexicon: Lexicon, entries: Sequence[Entry] | None = None, progress: Progress | None = None
) -> list[tuple[Entry, Found]]:
    """These signs or else all, each with its points and notes, or with why it cannot be used."""
    return finished(surveying(lexicon, entries), progress)


def set_in_out(
    lexicon: Lexicon | FilePath, gloss: str, clip_in: float | None, clip_out: float | None
) -> None:
    """Save a sign's in and out points in lexicon.csv. None leaves a point to be found."""
    lexicon = opened(lexicon)
    entry = replace(lexicon[gloss], clip_in=clip_in, clip_out=clip_out)
    for name, seconds in (("in", clip_in), ("out", clip_out)):
        check_range(f"The {name} point", seconds, 0, float("inf"))
    in_out(entry, lexicon.take(gloss))
    save_cells(
        lexicon.folder, entry.gloss, {"in": clip_in, "out": clip_out}, lexicon.reader.encoding
    )


def set_details(lexicon: Lexicon | FilePath, gloss: str, **columns: str) -> None:
    """Save columns of a sign, such as `words` or `topic`, in lexicon.csv."""
    lexicon = opened(lexicon)
    entry = lexicon[gloss]
    cells = {name: str(cell) for name, cell in columns.items() if cell not in (None, "")}
    # A value that would spoil the sign is refused before it is saved.
    Choices.of(replace(entry, details=cells))
    for point in ("in", "out"):
        number(cells, point)
    save_cells(lexicon.folder, entry.gloss, columns, lexicon.reader.encoding)


def add_clips(lexicon: Lexicon | FilePath, clips: Iterable[FilePath]) -> None:
    """Copy clips, with their companions, into a lexicon's folder, if every one of them can be read."""
    lexicon, paths = opened(lexicon), paths_of(clips)
    for path in paths:
        lexicon.reader.take(path)
    changes.add_clips(lexicon, paths)


def replace_take(
    lexicon: Lexicon | FilePath,
    gloss: str,
    clip: FilePath,
    keep_points: bool = False,
    keep_corrections: bool = True,
) -> None:
    """Give a sign another recording. The old one, with its companions, goes to the folder `_replaced`."""
    Retake(opened(lexicon), gloss, Path(clip), keep_points, keep_corrections).put()


def copy_lexicon(lexicon: Lexicon | FilePath, folder: FilePath) -> None:
    """Copy a lexicon with all that its signs are made of, such as a demo in order to change it."""
    changes.copy(opened(lexicon), Path(folder))


def gloss(text: str, lexicon: Lexicon | FilePath = DEMOS[0]) -> tuple[Draft, tuple[str, ...]]:
    """Draft a sentence in the notation from ordinary text, by the lexicon's rules. Also return warnings."""
    lexicon = opened(lexicon)
    rules = read_rules(lexicon.folder)
    return translate(text, lexicon, rules), tuple(rules.warnings)


def split(
    take: FilePath,
    annotations: FilePath,
    folder: FilePath,
    tier: str | None = None,
    clip_fps: float | None = None,
    encoding: str | None = None,
    notify: Callable[[str], None] | None = None,
) -> list[str]:
    """Add or update the signs of a long take, as an ELAN tier marks them. Return their glosses.

    `notify` is told of each sign whose annotation has gone, and of points that were replaced.
    """
    duration = clip_reader(clip_fps, encoding).take(Path(take)).clip.duration
    document = elan.Document(Path(annotations))
    marked = document.tier(tier)
    for start, end, gloss in marked:
        if start > duration or start > end:
            raise SignLangError(
                f"{annotations}: {gloss}, from {start:g} s to {end:g} s, "
                f"is not within the take's {duration:.2f} s."
            )
    source = document.path.name, (tier or next(iter(document.tiers))).casefold()
    marks = [Mark(*source, start, min(end, duration), gloss) for start, end, gloss in marked]
    return add_stretches(Path(folder), Path(take), marks, encoding, notify or (lambda _: None))


def bone_map(
    file: FilePath, clip_fps: float | None = None, encoding: str | None = None
) -> dict[str, str]:
    """Which bone of a clip or a rig plays each body role."""
    path, reader = Path(file), clip_reader(clip_fps, encoding)
    if path.suffix.lower() in RIGS:
        with Job([Path("unwritten.json")], path, reader, Video()).performer(30) as performer:
            return performer.body.bone_names()
    return reader.take(path).body.bone_names()


def save_bone_map(bones: Mapping[str, str], file: FilePath) -> None:
    check_bone_map(Path(file))
    bone_map_json.write(Path(file), tuple((role, bones.get(role, "")) for role in ROLES))
