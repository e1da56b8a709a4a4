"""The signing follows a sign that is slid, a marker that is dragged and a place that is moved."""

import pytest

import signlang
from support.editing import correct, middle, poses, strip, strips
from support.playing import worst_gap


def starts(bench):
    return [bench.extent_of(index).start for index in range(len(bench.items))]


@pytest.mark.parametrize(("index", "frames", "speed"), [(0, 2, 1), (1, -3, 0.7), (3, 9, 1)])
def test_a_slid_item_moves_alone_and_with_its_correction(index, frames, speed, bpy, bench):
    bench.configure(speed=speed)
    correct(bpy, bench, middle(bench, index), 20)
    expected, before = starts(bench), poses(bench, index)
    expected[index] += frames
    bench.slide(index, frames)
    assert starts(bench) == expected and worst_gap(poses(bench, index), before) < 1e-3


def test_a_slide_into_a_neighbour_is_refused(bench):
    with pytest.raises(signlang.SignLangError, match="number of frames"):
        bench.slide(1, 100)


@pytest.mark.parametrize("frames", [0, 3])
def test_transitions_make_room_for_a_strip_and_come_back(frames, bpy, bench):
    bench.change(1, hold=0.2)
    expected, before = starts(bench), None if frames else poses(bench)
    strip(bench, 1).select = True
    assert bpy.ops.signlang.make_room() == {"PASS_THROUGH"}
    chosen = [own for own in strips(bench.armature) if own.select]
    assert len(chosen) == 2  # the sign and its hold
    for own in reversed(chosen):
        own.frame_start_ui += frames  # which stops at a neighbour, as dragging does
    assert bench.follow() and not bench.lags()
    expected[1] += frames
    assert starts(bench) == expected and bench.items[1].hold == 0.2
    assert frames or worst_gap(poses(bench), before) < 1e-5


def test_a_dragged_marker_trims_one_use_or_the_lexicon_s_sign(bpy, own_signs):
    bench, markers = signlang.workbench(signlang.add_signer()), bpy.context.scene.timeline_markers
    bpy.ops.signlang.import_signs(directory=str(own_signs))
    bpy.ops.signlang.build_sentence(sentence="NAHA DREAM")
    bench.preview("NAHA", bench.lexicon, 0)
    assert not bench.follow() and not any(marker.select for marker in markers)
    markers["Sign in"].frame = 1 + 36
    assert bench.follow() and bench.text == "NAHA(in=1.2) DREAM" and not bench.lags()
    bench.preview("DREAM", bench.lexicon)
    markers["Sign out"].frame = 1 + 45
    assert bench.follow() and bench.lexicon["DREAM"].clip_out == 1.5
    assert bench.extent_of(1).last == pytest.approx(1.5)


def test_a_marker_that_is_refused_goes_back(bpy, bench):
    bench.preview("RAIN", bench.lexicon, 1)
    marker = bpy.context.scene.timeline_markers["Sign in"]
    marker.frame += 40
    bench.follow()
    assert marker.frame == 31 and bench.stored.refusal and bench.items[1].clip_in == 1


def test_a_dragged_place_moves_the_sign_that_is_made_there(bpy, bench):
    bench.build("NAHA@left")
    bench.show_places()
    before = poses(bench, 0).at["hand.R"]
    bpy.context.view_layer.update()
    assert not bench.lags()
    bpy.data.objects["left"].location.z += 0.08
    assert bench.was_edited([bpy.data.objects["left"]]) and bench.follow() and not bench.lags()
    assert (poses(bench, 0).at["hand.R"] - before)[:, 2].mean() == pytest.approx(0.08, abs=0.02)
    bench.armature.location.x += 1
    assert not bench.lags()
