"""Film the open scene in another Blender, from a copy of the file.

So the window stays alive, Escape can stop the work, and no setting of the user's is ever changed.
"""

import os
import pickle
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

from ...support import children
from ...support.errors import SignLangError
from ...support.files import staged
from ...support.progress import Steps
from ..rig.armature import Rig
from ..rig.posing import played_poses
from . import encoding, filming, graphics, own_scene
from .captions import stored_captions
from .video import Video

_PROGRAM = "from signlang.signlang_addon.blender.render.child import serve; serve(*arguments)"


def film_copy(rig: Rig, frames: range, path: Path, video: Video) -> Steps[list[str]]:
    """Yield the frames that are done, and return any warnings. Closing it stops the other Blender."""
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
        with log.open("wb") as output:
            child = children.start(_PROGRAM, name, users_setup=True, scratch=name, stdout=output)
        try:
            while child.poll() is None:
                yield ticks.stat().st_size, len(frames)
                with suppress(subprocess.TimeoutExpired):
                    child.wait(0.05)
        finally:
            children.kill(child)
            child.wait()
        if not result.exists():
            last = log.read_text(encoding="utf-8", errors="replace").strip()[-400:]
            raise SignLangError(f"{path}: Blender stopped before it had made the video: {last}")
        refusal, warnings = pickle.loads(result.read_bytes())
        if refusal:
            raise SignLangError(f"{path}: {refusal}")
        encoding.place_frames(draft, path)
    return list(warnings)


def serve(name: str) -> None:
    """What the other Blender does."""
    folder = Path(name)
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
