"""Write data/signer.json again after data/signer.blend has changed."""

import json
import re

from signlang.signlang_addon.blender.rig.characters import add_signer
from signlang.signlang_addon.blender.rig.parts import all_meshes
from signlang.signlang_addon.blender.rig.shaping import checksum
from signlang.signlang_addon.blender.rig.surface import measure_surface
from signlang.signlang_addon.motion.body import Body
from signlang.signlang_addon.motion.signer import MEASUREMENTS

rig = add_signer()
skeleton = rig.skeleton
meshes = all_meshes(rig.object)
surface = measure_surface([rig.object, *meshes], meshes, Body.of(skeleton.rest(), "The signer"), {})
offsets, tails = (
    (array.astype(float).round(7) + 0.0).tolist() for array in (skeleton.offsets, skeleton.tails)
)
data = {
    "joints": list(
        zip(skeleton.names, skeleton.parents, offsets, tails, skeleton.movable, strict=True)
    ),
    "checksums": sorted(map(checksum, meshes)),
    "half_shoulders": round(surface.half_shoulders, 7),
    "size": round(surface.size, 7),
}
for name, hull in (("head", surface.head), ("trunk", surface.trunk)):
    # The hair is parted on one side. Left and right must be alike, for mirrored signs to be.
    radii = (hull.radii + hull.radii[:, [0, *range(-1, -hull.radii.shape[1], -1)]]) / 2
    data[name] = {
        "centre": hull.centre.round(5).tolist(),
        "extents": hull.extents.round(5).tolist(),
        "thousandths": (radii * 1000).round().astype(int).tolist(),
    }
text = re.sub(r'(\],)(?=\["|\[\d+,|")', "\\1\n", json.dumps(data, separators=(",", ":")))
MEASUREMENTS.write_text(text + "\n", encoding="utf-8")
