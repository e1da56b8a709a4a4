"""Film the open scene in another Blender, from a copy of the file.

So the window stays alive, Escape can stop the work, and no setting of the user's is ever changed.
"""

import os
import pickle
import struct
import subprocess
import tempfile
from contextlib import suppress
from dataclasses import asdict
from pathlib import Path

import bpy

from ...support import children
from ...support.errors import SignLangError
from ...support.files import staged
from ...support.progress import Steps
from ..rig.armature import Rig
from ..rig.posing import played_poses
from . import driver, encoding, filming, own_scene, sound
from .captions import stored_captions
from .video import Video

_PROGRAM = "from signlang.signlang_addon.blender.render.child import serve; serve(*arguments)"
_TICK = "II"  # the frames that are done, and the frames in all
_STRETCH = 1000  # frames whose poses are held at a time
_START_UP_RANGE = range(1, 251)


def frames_to_film(scene: bpy.types.Scene, sentences: range, video: Video) -> range:
    """The scene's range. If nobody has chosen one, and there is no sound, it is the sentences."""
    frames = range(scene.frame_start, scene.frame_end + 1)
    if video.over:  # A programme is filmed whole, so the camera must suit every sentence.
        return range(min(frames.start, sentences.start), max(frames.stop, sentences.stop))
    return sentences if frames == _START_UP_RANGE and not sound.is_in(scene) else frames


def film_copy(rig: Rig, frames: range, path: Path, video: Video, origin: int) -> Steps[list[str]]:
    """Yield the frames that are done, and return any warnings. Closing it stops the other Blender.

    The frame `origin` is time 0.
    """
    video.check_output(path)
    with staged([path]) as (draft,), tempfile.TemporaryDirectory(prefix="signlang-") as name:
        folder = Path(name)
        copy = own_scene.save_copy(rig.object, folder / "scene.blend")
        captions = stored_captions(rig.object)
        paths = {
            name: os.path.abspath(p) for name in ("over", "sound") if (p := getattr(video, name))
        }
        order = copy, frames, draft, asdict(video) | paths, captions, origin
        (folder / "order").write_bytes(pickle.dumps(order))
        ticks, log, result = folder / "ticks", folder / "log", folder / "result"
        ticks.write_bytes(struct.pack(_TICK, 0, len(frames)))
        # Its scratch files go in our folder too, so that stopping it leaves none.
        with log.open("wb") as output:
            child = children.start(_PROGRAM, name, users_setup=True, scratch=name, stdout=output)
        try:
            while child.poll() is None:
                yield struct.unpack(_TICK, ticks.read_bytes())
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
    copy, frames, draft, options, captions, origin = pickle.loads((folder / "order").read_bytes())
    video = Video(**options)
    if video.quality == "draft":
        driver.probe()
    with own_scene.opened_copy(*copy) as armature, (folder / "ticks").open("r+b", 0) as ticks:

        def tick(done: int, total: int) -> None:
            ticks.seek(0)
            ticks.write(struct.pack(_TICK, done, total))

        try:
            own_scene.hide_predecessors(armature)
            rig = Rig.of(armature)
            rig.scene.frame_start, rig.scene.frame_end = frames[0], frames[-1]
            starts = range(0, len(frames), _STRETCH)
            poses = (played_poses(rig, frames[start : start + _STRETCH]) for start in starts)
            warnings = filming.dress(rig, poses, video)
            result = "", warnings + filming.film(rig, video, [draft], captions, tick, origin)
        except SignLangError as error:
            result = str(error), []
        except OSError as error:
            result = f"cannot be written: {error.strerror}.", []
    (folder / "result").write_bytes(pickle.dumps(result))
    os._exit(0)  # add-ons that are still registered can make Blender hang as it ends
