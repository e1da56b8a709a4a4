"""Dress a scene as a `Video` asks, and film it. Both change the scene, so it must be a spare one."""

import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from ...formats import gif, mp4
from ...formats.endings import check_whole
from ...motion.skeleton import Clip
from ...support.progress import Progress
from ..nla.actions import scene_fps
from ..rig import figure
from ..rig.armature import Rig
from . import backdrop, cameras, encoding, graphics, own_scene, render, stage
from .captions import Caption, Lettering
from .pictures import Picture, linear, read_picture
from .video import WITH_ALPHA, Video

Shot = Callable[[], Iterator[Picture]]  # every frame, as often as it is called

OUT_OF_PICTURE = (
    "A hand leaves the picture of the scene's camera while it signs. "
    "Move the camera, or choose the front view."
)
NO_GRAPHICS = (
    "No OpenGL driver was found, so the video was rendered with Cycles, which is much slower. "
    "On Debian or Ubuntu, install libegl1 libegl-mesa0 libgl1-mesa-dri libgl1."
)


def dress(rig: Rig, clip: Clip, video: Video) -> list[str]:
    """Add whichever of camera, lights and world the scene lacks, apply the options, and warn."""
    scene, body = rig.scene, rig.body
    own_scene.clear_leftovers(scene)
    staged = any(thing.type in ("CAMERA", "LIGHT") for thing in scene.objects)
    stage.set_size(scene, video.size)
    view = "front" if video.view == "auto" else video.view
    camera = own_scene.find_camera(scene) if video.view == "auto" else None
    if not camera or cameras.is_untouched(camera):
        cameras.add_camera(scene, body, clip, view)
    if not own_scene.is_lit(scene):
        stage.add_lights(scene, body, cameras.bearing(body, clip, view))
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
    return [OUT_OF_PICTURE] if cameras.loses_hands(scene, body, clip) else []


def film(
    rig: Rig,
    video: Video,
    paths: Sequence[Path],
    captions: Sequence[Caption],
    progress: Progress | None = None,
) -> list[str]:
    """Write the scene's frames to each path, and return any warnings.

    PNG frames go beside their path, for `place_frames` to move.
    """
    scene, warnings = rig.scene, []
    count, done = scene.frame_end - scene.frame_start + 1, 0
    scene.render.film_transparent &= all(path.suffix in WITH_ALPHA for path in paths)
    drafting = video.quality == "draft"
    if (drafting or scene.render.engine != "CYCLES") and not graphics.work():
        render.choose_engine(scene, "cycles", samples=4 if drafting else 24)
        drafting, warnings = False, [NO_GRAPHICS]

    def tick() -> None:
        nonlocal done
        done += 1
        if progress:
            progress(done, count * (len(paths) if drafting else 1))

    lettering = Lettering(captions if video.glosses else (), video.size)
    with _drawn(rig, tick, warnings) if drafting else _rendered(rig, tick) as shot:
        for path in paths:
            pictures = map(lettering.over, shot(), range(scene.frame_start, scene.frame_end + 1))
            if path.suffix == ".gif":
                gif.write(path, pictures, scene_fps(scene))
            else:
                encoding.encode(scene, pictures, path, quick=drafting)
            check_whole(path.parent.glob(f"*{path.suffix}"))  # PNG frames too
            if path.suffix in mp4.SUFFIXES:
                mp4.put_index_first(path)
    return [*warnings, *lettering.warnings]


@contextmanager
def _drawn(rig: Rig, tick: Callable[[], None], warnings: list[str]) -> Iterator[Shot]:
    graphics.start()
    from .draft import Painter

    scene = rig.scene
    render.show_as_rendered()
    painter = Painter(scene, rig.body.heart, rig.body.size)

    def shot() -> Iterator[Picture]:
        frames = range(scene.frame_start, scene.frame_end + 1)
        for picture in painter.pictures(map(scene.frame_set, frames)):
            tick()
            yield picture

    yield shot
    if painter.plain:
        warnings.append(
            f"A draft shows these materials in one colour: {', '.join(sorted(painter.plain))}. "
            "A final video shows them in full."
        )


@contextmanager
def _rendered(rig: Rig, tick: Callable[[], None]) -> Iterator[Shot]:
    """Rendering takes far longer than encoding, so it is done once for all formats."""
    with tempfile.TemporaryDirectory(prefix="signlang-") as folder:
        files = render.render_frames(rig.scene, Path(folder), tick)
        yield lambda: map(read_picture, files)
