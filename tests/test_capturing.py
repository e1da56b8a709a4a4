"""A take's way into a lexicon: by command, live, and from the sidebar."""

import threading

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.formats import bvh, face_track_json
from signlang.signlang_addon.motion.body import signer_body
from signlang.signlang_addon.motion.vector import length
from signlang.signlang_addon.support.caches import forget_all
from signlang.signlang_addon.support.resources import cache_folder
from support import sensors

BODY = signer_body()


@pytest.fixture(scope="module")
def hello(tmp_path_factory):
    path = tmp_path_factory.mktemp("hello") / "unused.json"
    timeline = signlang.make("HELLO", path, settings=signlang.Settings(fps=15))
    return timeline, sensors.slhuman(sensors.worn(BODY, timeline.clip(), noise=1))


@pytest.fixture
def take(hello, tmp_path):
    (tmp_path / "take.txt").write_text(hello[1])
    return tmp_path / "take.txt"


def test_a_take_becomes_a_sign_with_its_points_and_a_second_is_a_duplicate(
    command, hello, take, tmp_path
):
    own = tmp_path / "own"
    assert command("capture", take, "--lexicon", own, "--gloss", "HI")[0] == 0
    entry, sign = signlang.open_lexicon(own)["HI"], hello[0].segments[1]
    assert (entry.clip_in, entry.clip_out) == pytest.approx(
        (sign.start / 15, sign.end / 15), abs=0.15
    )
    signlang.set_details(own, "HI", words="hello")
    first = entry.path.read_bytes()
    status, printed = command("capture", take, "--lexicon", own, "--gloss", "hi")
    assert status == 0 and "HI\t0.00\thello" in printed and "hi-2 looks the same as HI" in printed
    assert entry.path.read_bytes() == first and len(signlang.open_lexicon(own)) == 2
    assert signlang.capture(take, lexicon="demo-asl").nearest[0].entry.gloss == "HELLO"


@pytest.mark.parametrize("gloss", ["../up", "CL:3*", "=1+1", "nul", "雨"])
def test_any_gloss_stays_a_gloss_inside_its_lexicon(take, tmp_path, gloss):
    signlang.capture(take, lexicon=tmp_path / "own", gloss=gloss)
    (entry,) = signlang.open_lexicon(tmp_path / "own")
    assert (entry.gloss, entry.path.parent) == (gloss, tmp_path / "own")
    assert entry.path.stem != "nul" and not set(entry.path.name) & set(":*")


def test_a_demo_lexicon_takes_no_sign(command, take):
    status, printed = command("capture", take, "--lexicon", "demo-asl", "--gloss", "NEW")
    assert status == 2 and "cannot be changed" in printed


def test_a_look_up_reads_only_the_clips_that_changed(own_signs, take, monkeypatch):
    reads, read = [], bvh.read
    monkeypatch.setattr(
        bvh, "read", lambda path, *rest: reads.append(path.name) or read(path, *rest)
    )

    def ranking():
        forget_all()
        reads.clear()
        return [
            (m.entry.gloss, round(m.distance, 4))
            for m in signlang.capture(take, lexicon=own_signs).nearest
        ]

    first, voters = ranking(), ("DREAM.bvh", "NAGOYA.bvh")  # which show the signer's hand
    assert len(reads) == len(first) and ranking() == first and not reads
    signlang.set_in_out(own_signs, first[0][0], 0.1, 0.2)
    changed = ranking()
    assert changed != first and set(reads) <= {f"{first[0][0]}.bvh", *voters}
    clip = signlang.open_lexicon(own_signs)[first[1][0]].path
    face_track_json.write(face_track_json.path_for(clip), face_track_json.Extras({}, range(3, 9)))
    before, changed = changed, ranking()
    assert changed != before and set(reads) == {clip.name, *voters}
    for path in cache_folder().glob("survey-*"):
        path.write_bytes(path.read_bytes()[:900])
    assert ranking() == changed


def test_following_from_the_command_line_keeps_what_came_before_a_damaged_record(
    command, hello, tmp_path
):
    path, text = tmp_path / "live.txt", hello[1]
    path.write_text(text[:777])

    def write_on():
        with path.open("a") as file:
            file.write(text[777:] + "garbage\n")

    writer = threading.Timer(0.2, write_on)
    writer.start()
    status, printed = command("capture", path, "--follow", "60", "-o", tmp_path / "live.bvh")
    writer.join()
    assert status == 0 and f"line {len(text.splitlines()) + 1}" in printed
    assert len(bvh.read(tmp_path / "live.bvh").clip) == hello[0].frames


def test_the_signer_follows_a_growing_file_and_records_a_sign_to_correct(bpy, hello, tmp_path):
    from signlang.operators import takes

    timeline, text = hello
    records = ["".join(text.splitlines(True)[i : i + 6]) for i in range(0, 6 * timeline.frames, 6)]
    path, operators, settings = (
        tmp_path / "live.txt",
        bpy.ops.signlang,
        bpy.context.window_manager.signlang_capture,
    )
    operators.add_signer()
    signer = bpy.context.object

    def wrist():
        bpy.context.view_layer.update()
        return np.array(signer.pose.bones[BODY.bone_names()["rightHand"]].head)

    before, true = wrist(), BODY.positions(timeline.clip(), ["rightHand"])[:, 0]
    path.write_text(sensors.slhuman(sensors.stance(BODY, 4)))
    operators.follow(filepath=str(path))
    operators.take_stance()
    with pytest.raises(RuntimeError, match="Choose a folder"):
        operators.record()
    settings.gloss, settings.folder = "HI", str(tmp_path / "own")
    operators.record()
    with path.open("a") as file:
        for frame, record in enumerate(records):
            for part in (record[:100], record[100:]):  # a device may be caught in mid-line
                print(part, end="", file=file, flush=True)
                takes._tick()
            assert length(wrist() - true[frame]) < 0.012
    operators.stop_recording()
    operators.end_following()
    assert length(wrist() - before) < 1e-5 and not bpy.app.timers.is_registered(takes._tick)
    assert len(signlang.open_lexicon(tmp_path / "own").take("HI").clip) == timeline.frames

    operators.build_sentence(sentence="HI")
    frame = 1 + signlang.workbench(signer).timeline().segments[1].start + 3
    bpy.context.scene.frame_set(frame)
    captured = wrist()
    signlang.workbench(signer).move_hand("right", (0, 0, 0.04))
    bpy.context.scene.frame_set(frame)
    assert length(wrist() - captured) == pytest.approx(0.04, abs=0.005)


def test_the_sidebar_captures_a_file_and_shows_the_nearest_signs(signer, bpy, own_signs, take):
    from signlang.operators.takes import Studio

    bpy.ops.signlang.import_signs(directory=str(own_signs))
    bpy.ops.signlang.capture(filepath=str(take), gloss="GREET")
    assert (
        bpy.context.window_manager.signlang.entry.gloss
        == signlang.workbench(signer).previewed[0]
        == "GREET"
    )
    assert len(Studio.last.nearest) == len(signlang.open_lexicon(own_signs)) - 1


def test_following_starts_over_with_a_device_that_begins_the_file_anew(hello, tmp_path):
    path = tmp_path / "live.txt"
    path.write_text(sensors.slhuman(sensors.stance(BODY, 3)))
    device = threading.Timer(0.1, path.write_text, [hello[1].rstrip()])
    device.start()
    result = signlang.capture(path, follow=1.5)
    device.join()
    assert (result.frames, result.warnings) == (hello[0].frames, [])


def test_damage_before_a_take_is_passed_over_and_damage_in_it_is_reported(
    signer, bpy, hello, tmp_path
):
    from signlang.operators.takes import Studio

    path, settings = tmp_path / "live.txt", bpy.context.window_manager.signlang_capture
    bpy.context.scene.signlang.folder, settings.folder, settings.gloss = (
        "demo-asl",
        str(tmp_path / "own"),
        "HI",
    )
    bpy.ops.signlang.follow(filepath=str(path))
    with path.open("w", buffering=1) as file:
        file.write(sensors.slhuman(sensors.stance(BODY, 4))[70:])
        bpy.ops.signlang.record()
        file.write(hello[1] + "garbage\n")
        bpy.ops.signlang.stop_recording()
        assert f"The {hello[0].frames} records before that are kept" in Studio.last.warnings[0]
        bpy.ops.signlang.record()
        file.write(hello[1])
        bpy.ops.signlang.stop_recording()
    assert (Studio.last.gloss, Studio.last.frames) == ("HI-2", hello[0].frames)


def test_a_take_that_is_being_recorded_is_added_when_another_file_is_opened(
    signer, bpy, hello, own_signs, tmp_path
):
    from signlang.operators.takes import Studio

    path = tmp_path / "live.txt"
    bpy.ops.signlang.import_signs(directory=str(own_signs))
    bpy.context.window_manager.signlang_capture.gloss = "HI"
    path.write_text(sensors.slhuman(sensors.stance(BODY, 4)))
    bpy.ops.signlang.follow(filepath=str(path))
    bpy.ops.signlang.record()
    with path.open("a") as file:
        file.write(hello[1])
    bpy.ops.wm.read_homefile(use_factory_startup=True, use_empty=True)
    assert len(signlang.open_lexicon(own_signs).take("HI").clip) == hello[0].frames
    assert (Studio.live, Studio.last.gloss) == (None, "HI")


@pytest.mark.parametrize("gloss", ["HELLO", "THANK-YOU", "HOUSE"])
def test_a_noisy_take_at_15_records_a_second_is_trimmed_to_its_sign(tmp_path, gloss):
    timeline = signlang.make(gloss, tmp_path / "unused.json")
    for seed in range(4):
        (tmp_path / "take.txt").write_text(
            sensors.slhuman(sensors.worn(BODY, timeline.clip()[::2], 1, seed))
        )
        result, sign = signlang.capture(tmp_path / "take.txt"), timeline.segments[1]
        assert (result.clip_in, result.clip_out) == pytest.approx(
            (sign.start / 30, sign.end / 30), abs=0.12
        )
