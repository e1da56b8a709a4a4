"""Dress a scene as a `Video` asks, and film it. Both change the scene, so it must be a spare one."""

import math
import tempfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import ExitStack, closing, contextmanager
from itertools import repeat
from pathlib import Path

import numpy as np

from ...formats import gif, mp4
from ...formats.endings import check_whole
from ...motion.skeleton import Clip
from ...support.progress import Progress
from ..rig import figure
from ..rig.armature import Rig
from ..rig.far_tracks import FarTracks
from . import backdrop, cameras, encoding, graphics, own_scene, render, stage
from .captions import Caption, Lettering
from .layout import signer_size
from .pictures import Picture, linear, read_picture
from .programme import read_programme
from .reel import Reel, reel_of
from .video import WITH_ALPHA, WITH_SOUND, Video

Shot = Callable[[], Iterator[Picture]]  # every frame, as often as it is called
Frames = Callable[[], Iterator[float]]  # takes the scene through the video's frames

OUT_OF_PICTURE = (
    "A hand leaves the picture of the scene's camera while it signs. "
    "Move the camera, or choose the front view."
)
NO_GRAPHICS = (
    "No OpenGL driver was found, so the video was rendered with Cycles, which is much slower. "
    "On Debian or Ubuntu, install libegl1 libegl-mesa0 libgl1-mesa-dri libgl1."
)


def dress(rig: Rig, poses: Clip | Iterable[Clip], video: Video) -> list[str]:
    """Add whichever of camera, lights and world the scene lacks, apply the options, and warn."""
    scene, body = rig.scene, rig.body
    own_scene.clear_leftovers(scene)
    staged = any(thing.type in ("CAMERA", "LIGHT") for thing in scene.objects)
    view, points = "front" if video.view == "auto" else video.view, cameras.landmarks(body, poses)
    if video.over:
        shape = cameras.closest_shape(body, points, view)
        stage.set_size(scene, signer_size(read_programme(Path(video.over)).size, shape, video))
    else:
        stage.set_size(scene, video.size)
    camera = own_scene.find_camera(scene) if video.view == "auto" and not video.over else None
    if not camera or cameras.is_untouched(camera):
        cameras.add_camera(scene, body, points, view, close=bool(video.over))
    if not own_scene.is_lit(scene):
        stage.add_lights(scene, body, cameras.bearing(body, points, view))
    if not scene.world:
        stage.add_world(scene)
    if video.colour:
        backdrop.show_colour(scene, tuple(linear(np.array(video.colour))))
    if video.background:
        scene.render.film_transparent = video.transparent
    if video.display == "skeleton":
        figure.show_skeleton(rig)
    elif not figure.meshes_of(rig) and not any(thing.find_armature() for thing in scene.objects):
        figure.add_figure(rig, body)
    if video.display == "wireframe":
        figure.show_wireframe(rig)
    if not staged:
        render.set_quality(scene, video.quality)
    if video.quality == "final":
        render.choose_engine(scene, video.engine)
    encoding.set_format(scene, ".mov" if video.transparent else ".mp4", video.transparent)
    # Over a programme the camera is ours, and only a hand that rises or sinks crosses its edge.
    return [OUT_OF_PICTURE] if not video.over and cameras.loses_hands(scene, body, points) else []


def film(
    rig: Rig,
    video: Video,
    paths: Sequence[Path],
    captions: Sequence[Caption],
    progress: Progress | None = None,
    origin: int | None = None,
) -> list[str]:
    """Write the scene's frames to each path, and return any warnings.

    The frame `origin` is time 0, if the scene's first is not. PNG frames go beside their path,
    for `place_frames` to move.
    """
    scene = rig.scene
    scene.render.film_transparent &= bool(video.over) or all(p.suffix in WITH_ALPHA for p in paths)
    audible = any(path.suffix in WITH_SOUND for path in paths)
    # The last caption is the empty one with which the hands go down.
    end = captions[-1][0] if captions and not captions[-1][1] else scene.frame_end + 1
    signing = scene.frame_start if origin is None else origin, end
    drafting, done = video.quality == "draft", 0
    with tempfile.TemporaryDirectory(prefix="signlang-") as folder, ExitStack() as stack:
        reel = reel_of(scene, video, Path(folder), audible, signing)
        warnings = list(reel.warnings)
        if (drafting or scene.render.engine != "CYCLES") and not graphics.work():
            render.choose_engine(scene, "cycles", samples=4 if drafting else 24)
            drafting, warnings = False, [*warnings, NO_GRAPHICS]

        def counted() -> Iterator[float]:
            nonlocal done
            near = FarTracks(rig.object).muted_for(reel.scene_frames())
            # The stack closes it, so that the tracks are unmuted while they still exist.
            for frame in stack.enter_context(closing(near)):
                scene.frame_set(math.floor(frame), subframe=frame % 1)
                yield frame
                done += 1
                if progress:
                    progress(done, reel.frames * (len(paths) if drafting else 1))

        lettering = Lettering(
            captions if video.glosses or video.review else (), reel.size, reel.layout
        )
        shooting = (
            _drawn(rig, counted, warnings) if drafting else _rendered(rig, counted, Path(folder))
        )
        with shooting as shot:
            for path in paths:
                codes = reel.timecodes() if video.review else repeat("")
                pictures = map(lettering.over, reel.laid_out(shot()), reel.scene_frames(), codes)
                _write(reel, pictures, path, drafting)
    return [*warnings, *lettering.warnings]


def _write(reel: Reel, pictures: Iterator[Picture], path: Path, quick: bool) -> None:
    if path.suffix == ".gif":
        gif.write(path, pictures, reel.fps)
    else:
        encoding.encode(reel, pictures, path, quick)
    check_whole(path.parent.glob(f"*{path.suffix}"))  # PNG frames too
    if path.suffix in mp4.SUFFIXES:
        mp4.put_index_first(path)
    if path.suffix == ".mov":
        mp4.state_prores_colours(path, reel.size)


@contextmanager
def _drawn(rig: Rig, frames: Frames, warnings: list[str]) -> Iterator[Shot]:
    graphics.start()
    from .draft import Painter

    render.show_as_rendered()
    painter = Painter(rig.scene, rig.body.heart, rig.body.size)
    yield lambda: painter.pictures(frames())
    if painter.plain:
        warnings.append(
            f"A draft shows these materials in one colour: {', '.join(sorted(painter.plain))}. "
            "A final video shows them in full."
        )


@contextmanager
def _rendered(rig: Rig, frames: Frames, folder: Path) -> Iterator[Shot]:
    """Rendering takes far longer than encoding, so it is done once for all formats."""
    files = render.render_frames(rig.scene, folder, frames())
    yield lambda: map(read_picture, files)
