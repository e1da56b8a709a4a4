"""Everything that moves an armature's bones, as one Action."""

import bpy
import numpy as np

from ...motion.skeleton import joined
from ...support.progress import Steps
from ..rig.armature import Rig
from ..rig.posing import played_poses
from ..rig.stand_ins import stretches
from . import generated, preview
from .actions import Channels, action_writer
from .layer import BAKED


def bake(rig: Rig, frames: range) -> Steps[bpy.types.Action]:
    preview.end(rig.scene, rig.object)
    poses = []
    for stretch in stretches(frames):
        poses.append(played_poses(rig, stretch))
        yield stretch.stop - frames.start, len(frames)
    clip = joined(poses)
    with action_writer(Channels.for_clips(rig, [clip], rig.body.roles.values())) as writer:
        action, keys = writer.write(f"{rig.object.name} baked", clip, np.array(frames))
    generated.record(action, generated.names_in(action), keys)
    action.use_fake_user = action[BAKED] = True
    animation = rig.object.animation_data
    animation.action, animation.action_blend_type = action, "REPLACE"
    animation.action_slot = action.slots[0]
    return action
