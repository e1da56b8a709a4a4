"""Film the open scene in another Blender, from a copy of the file.

So the window stays alive, Escape can stop the work, and no setting of the user's is ever changed.
"""

import os
import pickle
import subprocess
import tempfile
from collections.abc import Generator
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from ...support.errors import SignLangError
from ...support.files import staged
from ...support.resources import ROOT
from ..rig.armature import Rig
from ..rig.posing import played_poses
from . import encoding, filming, graphics, own_scene
from .captions import stored_captions
from .video import Video

# The package is loaded by its path, under a name of its own: it need not be enabled there.
_PROGRAM = """
import importlib, importlib.util, os, sys
spec = importlib.util.spec_from_file_location("signlang_film", os.environ["SIGNLANG_PACKAGE"])
sys.modules[spec.name] = importlib.util.module_from_spec(spec)
importlib.import_module("signlang_film.signlang_addon.blender.render.child").serve()
"""


def film_copy(
    rig: Rig, frames: range, path: Path, video: Video
) -> Generator[float, None, list[str]]:
    """Yield the share that is done, and return any warnings. Closing it stops the other Blender."""
    video.check_output(path)
    with staged([path]) as (draft,), tempfile.TemporaryDirectory(prefix="signlang-") as name:
        folder = Path(name)
        copy = own_scene.save_copy(rig.object, folder / "scene.blend")
        captions = stored_captions(rig.object)
        order = copy, frames, draft, asdict(video), captions
        (folder / "order").write_bytes(pickle.dumps(order))
        ticks, log, result = folder / "ticks", folder / "log", folder / "result"
        ticks.touch()
        # Its scratch files go in our folder too, so that stopping it leaves none.
        names = dict.fromkeys(("SIGNLANG_ORDER", "TMPDIR", "TEMP"), name)
        with log.open("wb") as output:
            child = subprocess.Popen(
                graphics.blender_command(_PROGRAM),
                env=os.environ | names | {"SIGNLANG_PACKAGE": str(ROOT / "__init__.py")},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            while child.poll() is None:
                yield ticks.stat().st_size / len(frames)
                with suppress(subprocess.TimeoutExpired):
                    child.wait(0.05)
        finally:
            child.kill()
            child.wait()
        if not result.exists():
            last = log.read_text(encoding="utf-8", errors="replace").strip()[-400:]
            raise SignLangError(f"{path}: Blender stopped before it had made the video: {last}")
        refusal, warnings = pickle.loads(result.read_bytes())
        if refusal:
            raise SignLangError(f"{path}: {refusal}")
        encoding.place_frames(draft, path)
    return list(warnings)


def serve() -> None:
    """What the other Blender does."""
    folder = Path(os.environ["SIGNLANG_ORDER"])
    copy, frames, draft, options, captions = pickle.loads((folder / "order").read_bytes())
    video = Video(**options)
    if video.quality == "draft":
        graphics.probe()
    with own_scene.opened_copy(*copy) as armature, (folder / "ticks").open("ab", 0) as ticks:

        def tick(done: int, total: int) -> None:
            ticks.write(b".")

        try:
            rig = Rig.of(armature)
            rig.scene.frame_start, rig.scene.frame_end = frames[0], frames[-1]
            warnings = filming.dress(rig, played_poses(rig, frames), video)
            result = "", warnings + filming.film(rig, video, [draft], captions, tick)
        except SignLangError as error:
            result = str(error), []
        except OSError as error:
            result = f"cannot be written: {error.strerror}.", []
    (folder / "result").write_bytes(pickle.dumps(result))
    os._exit(0)  # add-ons that are still registered can make Blender hang as it ends
