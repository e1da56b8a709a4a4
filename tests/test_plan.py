"""A document is planned, and its edits are fitted to other bones, without Blender."""

import random
from dataclasses import replace

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.editing import correcting
from signlang.signlang_addon.editing.bones import Bones
from signlang.signlang_addon.editing.document import Document, Line
from signlang.signlang_addon.editing.layout import Layout
from signlang.signlang_addon.editing.plan import planning
from signlang.signlang_addon.formats import document_json
from signlang.signlang_addon.language.sentence import Sign
from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.body import signer_body
from signlang.signlang_addon.motion.skeleton import Clip
from signlang.signlang_addon.support.progress import finished


class Puppet:
    """The bundled signer with bones that lie in any directions."""

    def __init__(self, seed):
        self.body, self.scale, self.digest = signer_body(), 1.0, str(seed)
        self.skeleton, self.roots = self.body.skeleton, []
        self.axes = quat.from_vector(
            np.random.default_rng(seed).normal(size=(len(self.skeleton), 3))
        )

    def bone_rotations(self, clip, joints):
        return quat.mul(
            quat.relative(self.axes[joints], clip.rotations[:, joints]), self.axes[joints]
        )

    def bone_locations(self, clip, joints):
        return quat.rotate(
            quat.inverse(self.axes[joints]), (clip.translations - self.skeleton.offsets)[:, joints]
        )

    def clip_from_bones(self, rotations, locations, fps):
        turns = quat.mul(quat.mul(self.axes, rotations), quat.inverse(self.axes))
        return Clip(
            self.skeleton, turns, self.skeleton.offsets + quat.rotate(self.axes, locations), fps
        )


def bones_of(seed, mode="QUATERNION"):
    return Bones(Puppet(seed), dict.fromkeys(signer_body().skeleton.names, mode))


def planned(document, bones, signs):
    return finished(planning(document, Document(), bones, lambda _: signlang.open_lexicon(signs)))


@pytest.fixture(scope="module")
def corrected(signs):
    bones = bones_of(1)
    line = Line(1, 1, {2: Sign("NAHA"), 3: Sign("RAIN", 1, 2)})
    plan = planned(Document().with_line(line), bones, signs)
    pose = np.array([0.01, 0, 0.02]), quat.from_vector(np.array([0.3, 0.2, 0.1])), np.ones(3)
    frame = plan.document.layout["3/main"].start + 10
    pose = dict.fromkeys(("forearm.R", bones.named["hips"]), pose)
    return planned(correcting.with_control_point(plan, bones, frame, pose), bones, signs)


def sign_positions(plan, frames=slice(None)):
    return plan.timeline(1).segments[3].clip[frames].world().positions


@pytest.mark.parametrize("seed", range(2, 5))
def test_edits_play_the_same_on_a_character_whose_bones_lie_otherwise(seed, corrected, signs):
    moved = planned(corrected.document, bones_of(seed), signs)
    assert np.abs(sign_positions(moved) - sign_positions(corrected)).max() < 1e-4
    on_angles = planned(corrected.document, bones_of(seed, "ZXY"), signs)
    assert (
        np.abs(
            sign_positions(on_angles, [0, 10, 30]) - sign_positions(corrected, [0, 10, 30])
        ).max()
        < 1e-4
    )


def test_mirroring_twice_gives_the_edits_back(corrected, signs):
    plan, bones = corrected, bones_of(1)
    for hand in ("left", "right"):
        line = plan.document.lines[0]
        plan = planned(
            plan.document.with_line(replace(line, settings=replace(line.settings, hand=hand))),
            bones,
            signs,
        )
    assert np.abs(sign_positions(plan) - sign_positions(corrected)).max() < 1e-4


def test_a_document_is_read_back_as_it_was_written(corrected):
    text = document_json.encode(corrected.document)
    read = document_json.decode(text, "Signer")
    assert read.edits == corrected.document.edits and document_json.encode(read) == text


def test_every_frame_has_one_owner_whose_time_leads_back_to_it(corrected):
    chance, line = random.Random(3), corrected.document.lines[0]
    layout = Layout([(1, line.extents)])
    for frame in [
        *range(-5, line.end + 5),
        *(chance.uniform(-5, line.end + 5) for _ in range(200)),
    ]:
        assert layout.frame(*layout.owned(frame)) == pytest.approx(frame, abs=0.011)
