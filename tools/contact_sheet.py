"""Render the signs and points of a sentence side by side, to be looked at.

python tools/contact_sheet.py "L IX:L" sheet.png --views front side hand --poses 3
"""

import argparse
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np
from PIL import Image, ImageDraw

from signlang.signlang_addon import api
from signlang.signlang_addon.blender.nla.actions import play_clip
from signlang.signlang_addon.blender.render import filming, graphics, stage
from signlang.signlang_addon.blender.render.draft import Painter
from signlang.signlang_addon.jobs.job import Job, Performer
from signlang.signlang_addon.language import notation
from signlang.signlang_addon.library.opening import clip_reader
from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.skeleton import Clip, joined
from signlang.signlang_addon.signing.compose import compose

# Each view: the way that the camera looks, what it is centred on, and how many metres it shows.
VIEWS = {
    "front": ((0, 1, 0), None, 0.95),
    "side": ((1, 0.02, 0), None, 0.95),
    "top": ((0, 0.02, -1), None, 0.95),
    "body": ((0.3, 1, 0), "hips", 2.1),
    "hand": ((0, 1, 0), "rightMiddleProximal", 0.22),
    "hand-inside": ((-1, 0.35, -0.1), "rightMiddleProximal", 0.22),
    "hand-outside": ((1, 0.2, 0), "rightMiddleProximal", 0.22),
    "hands": ((0, 1, -0.45), "rightMiddleProximal", 0.42),
    "face": ((0, 1, 0), "head", 0.3),
}


def render_sheet(
    performer: Performer,
    poses: Sequence[tuple[str, Clip]],
    views: Sequence[str],
    columns: int,
    cell: int,
) -> Image.Image:
    """One column of views for each pose, in the scene that the performer stands in."""
    assert performer.rig
    scene, body = bpy.context.scene, performer.body
    clip = joined([pose for _, pose in poses])
    play_clip(performer.rig, clip, "Sheet")
    filming.dress(performer.rig, clip, api.Video(size=(cell, cell), view="front"))
    if not graphics.work():
        raise SystemExit("No OpenGL driver was found.")
    graphics.start()
    painter = Painter(scene, body.heart, body.size)
    camera = scene.camera
    camera.data.type, camera.rotation_mode = "ORTHO", "QUATERNION"
    rows = -(-len(poses) // columns)
    sheet = Image.new("RGB", (cell * min(columns, len(poses)), cell * rows * len(views)))
    for place, (label, pose) in enumerate(poses):
        scene.frame_set(scene.frame_start + place)
        for line, view in enumerate(views):
            look, role, metres = VIEWS[view]
            direction = quat.rotate(body.facing, np.array(look) / np.linalg.norm(look))
            ahead = body.heart + quat.rotate(body.facing, np.array([0, -0.16, 0.05]))
            centre = body.positions(pose, [role])[0, 0] if role else ahead
            camera.location = centre - 2 * direction
            camera.rotation_quaternion = stage.looking(direction)
            camera.data.ortho_scale = metres * body.size
            corner = (place % columns * cell, (place // columns * len(views) + line) * cell)
            sheet.paste(Image.fromarray(painter.draw()), corner)
            ImageDraw.Draw(sheet).text((corner[0] + 4, corner[1] + 2), label, font_size=14)
    return sheet


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sentence")
    parser.add_argument("picture", type=Path)
    parser.add_argument("--lexicon", default="demo-asl")
    parser.add_argument("--rig", type=Path)
    parser.add_argument("--point", default="aim")
    parser.add_argument("--views", nargs="+", choices=VIEWS, default=["front", "side"])
    parser.add_argument("--kinds", nargs="+", default=["sign", "letter", "point"])
    parser.add_argument(
        "--poses", type=int, default=1, help="of each segment, ending with its last"
    )
    parser.add_argument("--columns", type=int, default=7)
    parser.add_argument("--cell", type=int, default=240, help="pixels")
    options = parser.parse_args()
    lexicon = api.open_lexicon(options.lexicon)
    job = Job([Path("sheet.mp4")], options.rig, clip_reader(), api.Video(), None)
    with job.performer(30) as performer:
        sentence = notation.parse(options.sentence, lexicon)
        timeline = compose(sentence, lexicon, performer.body, api.Settings(point=options.point))
        poses = [
            (f"{'IX:' * (segment.kind == 'point')}{segment.gloss}", segment.clip[[round(frame)]])
            for segment in timeline.segments
            if segment.kind in options.kinds
            for frame in np.linspace(len(segment.clip) - 1, 0, options.poses)[::-1]
        ]
        render_sheet(performer, poses, options.views, options.columns, options.cell).save(
            options.picture
        )
    print(*timeline.warnings[:10], sep="\n")


if __name__ == "__main__":
    main()
