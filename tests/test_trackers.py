"""Trackers and gloves: what was performed comes back, and a damaged file is refused by its line."""

import random
import re

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon.formats.sensors import read as read_records
from signlang.signlang_addon.library.opening import clip_reader
from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.body import signer_body
from signlang.signlang_addon.motion.filtering import bridged, mended
from signlang.signlang_addon.motion.hand import shape_of
from signlang.signlang_addon.motion.retarget import mirrored_points, retarget
from signlang.signlang_addon.motion.vector import X, Y, Z, length
from support import sensors

ARMS = ["rightHand", "leftHand", "rightLowerArm", "leftLowerArm"]


@pytest.fixture(scope="module")
def body():
    return signer_body()


@pytest.fixture(scope="module")
def performed(tmp_path_factory):
    """At 15 frames a second, from rest to rest."""
    path = tmp_path_factory.mktemp("performed") / "unused.json"
    return signlang.make("HELLO HOUSE Y MOTHER", path, settings=signlang.Settings(fps=15)).clip()


def captured(folder, text, name="take.txt", **setup):
    (folder / name).write_text(text, newline="")
    result = signlang.capture(folder / name, folder / "out.bvh", setup=signlang.Setup(**setup))
    return clip_reader().take(folder / "out.bvh"), result.warnings


def centimetres(take, body, clip, roles=ARMS):
    return 100 * length(take.body.positions(take.clip, roles) - body.positions(clip, roles))


@pytest.mark.parametrize("forearms", [True, False])
def test_noisy_records_of_real_signs_solve_back(asl, body, tmp_path, forearms):
    lexicon, errors = signlang.open_lexicon(asl), []
    for entry in lexicon:
        real = lexicon.take(entry.gloss)
        clip = retarget(real, real.clip[real.performed.start : real.performed.stop : 4], body).clip
        take, _ = captured(tmp_path, sensors.slhuman(sensors.worn(body, clip, noise=1), forearms))
        errors.append(centimetres(take, body, clip))
    assert np.concatenate(errors)[:, :2].max() < 1
    if forearms:
        assert np.concatenate(errors)[:, 2:].max() < 2
    assert max(error[:, 2:].mean(axis=0).max() for error in errors) < 5


def test_wrists_elbows_palms_and_fingers_come_back(body, performed, tmp_path):
    take, warnings = captured(tmp_path, sensors.slhuman(sensors.worn(body, performed, noise=1)))
    assert (len(take.clip), take.clip.fps, warnings) == (len(performed), 15, [])
    errors = centimetres(take, body, performed)
    assert errors[:, :2].max() < 1 and errors[:, 2:].max() < 2
    hands = [
        clip_body.bones(clip, ARMS[:2])
        for clip_body, clip in ((take.body, take.clip), (body, performed))
    ]
    assert np.degrees(quat.angle(quat.relative(*hands))).max() < 5
    tips = [f"right{finger}Distal:end" for finger in ("Index", "Middle", "Little")]
    assert np.median(centimetres(take, body, performed, tips), axis=0).max() < 1.5


@pytest.mark.parametrize("forearms", [True, False])
def test_mirrored_input_gives_mirrored_arms(body, performed, tmp_path, forearms):
    read = sensors.worn(body, performed, noise=1)
    roles = [
        f"{side}{part}"
        for side in ("right", "left")
        for part in ("LowerArm", "Hand", "ThumbDistal:end")
    ]
    places = []
    for own in (read, sensors.mirrored(read)):
        take, _ = captured(tmp_path, sensors.slhuman(own, forearms))
        places.append(take.body.positions(take.clip, roles))
    assert length(mirrored_points(body, places[0]) - np.roll(places[1], 3, axis=1)).max() < 1e-3


def test_the_stance_is_arms_hanging_with_the_palms_to_the_thighs(body, tmp_path):
    take, _ = captured(tmp_path, sensors.slhuman(sensors.stance(body, 3)))
    left = take.body.bones(take.clip, ["leftHand"])[0, 0]
    assert np.allclose([quat.rotate(left, X), quat.rotate(left, Z)], [-Z, X], atol=0.01)
    elbow, wrist = take.body.to_own(take.body.positions(take.clip, ["leftLowerArm", "leftHand"])[0])
    assert np.allclose(wrist, [0.2, 0, -0.447], atol=0.005) and abs(elbow[1]) < 0.03


def elsewhere(read, mounting=quat.IDENTITY):
    """The same performance somewhere else in the room, facing another way."""
    turn, moved = quat.about(Z, 2.0), dict(read)
    for name in (name for name in read if "glove" not in name):
        own = quat.mul(quat.from_euler(np.radians(read[name][:, :2:-1]), "ZYX"), mounting)
        angles = np.degrees(quat.to_euler(quat.mul(turn, own), "ZYX"))[:, ::-1]
        moved[name] = np.hstack(
            [quat.rotate(turn, read[name][:, :3]) + np.array([90, -40, 75]), angles]
        )
    return moved


def test_a_stance_finds_the_performer_and_how_the_trackers_are_worn(body, performed, tmp_path):
    tips, mounting = [*ARMS, "rightHand:end"], quat.about(Y, 0.3)
    (tmp_path / "stance.txt").write_text(
        sensors.slhuman(elsewhere(sensors.stance(body, 5), mounting))
    )
    read = sensors.worn(body, performed)
    take, _ = captured(
        tmp_path, sensors.slhuman(elsewhere(read, mounting)), stance=tmp_path / "stance.txt"
    )
    assert centimetres(take, body, performed, tips).max() < 1.5
    take, _ = captured(
        tmp_path, sensors.slhuman(elsewhere(sensors.after(sensors.stance(body, 8), read)))
    )
    later = take.body.positions(take.clip[10:], tips)
    assert length(later - body.positions(performed[2:], tips)).max() < 0.015
    with pytest.raises(SignLangError, match=r"take\.txt: this is no stance"):
        raised = {name: own[8:12] for name, own in read.items()}
        captured(tmp_path, sensors.slhuman(raised), stance=tmp_path / "take.txt")


def test_a_tall_performer_signs_at_the_same_places_once_the_arm_is_given(body, performed, tmp_path):
    read = sensors.worn(body, performed)
    for name in ("right", "left", "right_forearm", "left_forearm"):
        read[name][:, :3] = (read[name][:, :3] - 50 * X) * 1.25 + 50 * X
    take, _ = captured(tmp_path, sensors.slhuman(read), arm=1.25 * 0.4496)
    assert centimetres(take, body, performed).max() < 2


def test_wang_and_gaos_three_trackers_follow_a_leaning_body(body, performed, tmp_path):
    lean = quat.from_vector(np.sin(np.arange(len(performed)) / 9)[:, None] * [0.2, 0.1, 0.3])
    leaning = body.with_trunk_turned(performed, lean)
    read = sensors.after(sensors.stance(body, 8), sensors.worn(body, leaning))
    rows = sensors.table(read, 15, ("right_forearm", "left_forearm", "right", "left", "body"))
    take, _ = captured(tmp_path, sensors.csv_text(rows), "take.csv")
    roles = [*ARMS, "rightUpperArm", "rightIndexDistal:end"]
    assert (
        length(
            take.body.positions(take.clip[10:], roles) - body.positions(leaning[2:], roles)
        ).max()
        < 0.03
    )
    three = sensors.table(read, 15, ("right", "left", "body"))
    take, _ = captured(tmp_path, sensors.csv_text(three), "take.csv")
    assert (
        length(
            take.body.positions(take.clip[10:], ARMS[:2]) - body.positions(leaning[2:], ARMS[:2])
        ).max()
        < 0.01
    )


def test_a_glove_with_wrist_sensors_bends_the_hand_from_the_forearms_tracker(tmp_path):
    header = [
        f"{side}_{part}"
        for side in ("right", "left")
        for part in ["x", "y", "z", "roll", "pitch", "yaw"]
    ]
    hanging = [*sensors.HANGING["right"], *sensors.HANGING["left"], 0, 0, 0]
    level = [72, -20, 21, 0, 0, 0, *sensors.HANGING["left"], 40, 20, 60]
    rows = [[*header, "right_wrist_bend", "right_little_spread", "right_index_3"]]
    rows += [list(map(str, row)) for row in [hanging] * 5 + [level] * 5]
    take, _ = captured(tmp_path, sensors.csv_text(rows), "take.csv")
    elbow, wrist, knuckle = take.body.positions(
        take.clip, ["rightLowerArm", "rightHand", "rightHand:end"]
    )[-1]
    assert abs(elbow[2] - wrist[2]) < 0.02
    assert np.degrees(np.arctan2(*(wrist - knuckle)[:0:-1])) == pytest.approx(40, abs=1)
    shape = shape_of(take.body, take.clip, "right")[-1]
    assert np.degrees([quat.twist(shape[4, 1], Z), quat.twist(shape[1, 3], Y)]) == pytest.approx(
        [20, 60], abs=1.5
    )


def test_drop_outs_and_spikes_are_bridged_and_a_long_loss_is_reported(body, tmp_path):
    clip = signlang.make(
        "HELLO HOUSE PLEASE", tmp_path / "a.json", settings=signlang.Settings(fps=60)
    ).clip()
    read = sensors.worn(body, clip, noise=1)
    for name in ("right", "right_forearm", "right_glove"):
        read[name][[*range(60, 66), 100, *range(150, 154)]] = 0
    read["right"][120, :3] += 40
    take, warnings = captured(tmp_path, sensors.slhuman(read), fps=60)
    assert centimetres(take, body, clip)[:, 0].max() < 2 and not warnings
    read["right"][60:150] = 0
    take, (warning,) = captured(tmp_path, sensors.slhuman(read), fps=60)
    assert "the right hand is lost for 1.6 s in all, first at 1.00 s" in warning
    assert take.body.to_own(take.body.positions(take.clip, ["rightHand"]))[105, 0, 2] < -0.4


@pytest.mark.parametrize("fps", [30, 60, 120])
def test_the_filter_stills_a_hold_and_keeps_the_depth_of_quick_taps(fps):
    seconds = np.arange(3 * fps) / fps
    true = 0.04 * np.abs(np.sin(np.pi * 4 * seconds))[:, None] * X * (seconds > 2)[:, None]
    noisy = true + np.random.default_rng(fps).normal(0, 0.002, true.shape)
    clean = mended(noisy, np.ones(len(true), bool), fps, 0.006)
    assert clean[3:fps].std() < 0.6 * noisy[3:fps].std()
    assert np.ptp(clean[2 * fps + 3 :, 0]) > 0.88 * np.ptp(true[2 * fps + 3 :, 0])


def test_bridging_keeps_what_was_seen_and_follows_a_steady_movement():
    rng = np.random.default_rng(3)
    for _ in range(50):
        line = np.arange(40)[:, None] * rng.normal(size=3)
        seen, first = np.ones(40, bool), rng.integers(2, 25)
        seen[first : first + rng.integers(1, 12)] = False
        assert np.allclose(bridged(np.where(seen[:, None], line, 99), seen, 30), line)


PAPER = """01 23.18 −21.50 −25.02 30.28 76.95 −46.98
02 25.66 27.93 −25.33 112.17 74.90 −15.34
03 23.18 −21.50 −5.02 30.28 76.95 −46.98
04 25.66 27.93 −5.33 112.17 74.90 −15.34
T231021502502302276254698354098
T546983540982310215025023022762
"""
TOUCHING = (
    "01-100.25-121.50 125.02-130.28  76.95-146.98\n021025.661027.93   0.00   0.00   0.00   1.00\n"
)


def whole(folder, text, name="take.txt", encoding="utf-8"):
    (folder / name).write_bytes(text.encode(encoding))
    return read_records(folder / name)


def test_fields_may_touch_and_the_axes_are_the_papers(tmp_path):
    read = whole(tmp_path, TOUCHING + PAPER.split("\n", 2)[2])
    assert np.allclose(read.trackers["right"].position, [-1.215, 1.0025, 1.2502])
    assert np.allclose(read.trackers["left"].position, [10.2793, -10.2566, 0])
    assert np.allclose(np.degrees(read.gloves["right"][0, [1, 2, 4, 17]]), [23.1, 2.1, 50.2, 9.8])


@pytest.mark.parametrize(
    ("change", "encoding"),
    [
        (lambda text: text.replace("\n", "\r\n"), "utf-16"),
        (lambda text: text.replace("\n", "\r"), "utf-8-sig"),
        (lambda text: "Take 1\n\n" + text.replace("\n01", "\n\n01").lower().rstrip(), "utf-8"),
        (lambda text: text.replace(".", ",").replace(" ", "\t"), "utf-8"),
    ],
)
def test_records_as_other_programs_save_them(tmp_path, change, encoding):
    clean, other = whole(tmp_path, PAPER * 3), whole(tmp_path, change(PAPER * 3), encoding=encoding)
    assert len(other) == 3 and not other.warnings
    assert np.array_equal(clean.trackers["left"].rotation, other.trackers["left"].rotation)


@pytest.mark.parametrize(
    ("line", "text", "cause"),
    [
        (8, "02 25.66 27.93 oops 112.17 74.90 −15.34", "tracker 02"),
        (9, "04 25.66 27.93 −5.33 112.17 74.90 −15.34", "tracker 03"),
        (7, "01 nan 0 0 0 0 0", "tracker 01"),
        (12, "T54698354098231021502502302276", "the left glove"),
    ],
)
def test_a_damaged_record_is_refused_by_its_line(tmp_path, command, line, text, cause):
    lines = (PAPER * 3).splitlines()
    lines[line - 1] = text
    (tmp_path / "take.txt").write_text("\n".join(lines), encoding="utf-8")
    status, printed = command("capture", tmp_path / "take.txt", "-o", tmp_path / "out.bvh")
    assert status == 2 and f"take.txt, line {line}: expected {cause}" in printed
    assert not (tmp_path / "out.bvh").exists()


def test_a_take_that_is_cut_off_anywhere_keeps_its_whole_records(tmp_path):
    for kept in range(2, len(PAPER) - 1, 7):
        read = whole(tmp_path, PAPER * 2 + PAPER[:kept])
        assert len(read) == 2 and "cut off" in read.warnings[0]


def test_a_table_takes_its_rate_and_its_gaps_from_the_time(body, performed, tmp_path):
    rows = sensors.table(sensors.worn(body, performed), 50)
    clean = whole(tmp_path, sensors.csv_text(rows), "take.csv")
    saved = [["Take 1"], [], [name.upper().replace("_", " ") for name in rows[0]]]
    saved += [[cell.replace(".", ",") for cell in row] for row in rows[1:11] + rows[15:]]
    read = whole(tmp_path, sensors.csv_text(saved, ";")[:-150], "take.csv")
    seen = read.trackers["right"].seen
    assert (read.fps, len(read), np.flatnonzero(~seen).tolist()) == (
        50,
        len(clean) - 1,
        [10, 11, 12, 13],
    )
    assert np.allclose(
        read.trackers["right"].position[seen], clean.trackers["right"].position[:-1][seen]
    )


@pytest.mark.parametrize(
    ("row", "column", "text", "cause"),
    [
        (5, 2, "far", "line 6: 'right_y' must be a number, not 'far'"),
        (5, 0, "0", "line 6: 'time' must be seconds that never go back"),
        (0, 4, "tilt", "line 1: the column 'right_roll' is missing"),
    ],
)
def test_a_damaged_table_is_refused_by_its_line(
    body, performed, tmp_path, row, column, text, cause
):
    rows = sensors.table(sensors.worn(body, performed[:9]), 15)
    rows[row][column] = text
    with pytest.raises(SignLangError, match=cause):
        whole(tmp_path, sensors.csv_text(rows), "take.csv")


@pytest.mark.filterwarnings("error::RuntimeWarning")
@pytest.mark.parametrize("name", ["take.txt", "take.csv"])
def test_any_damage_gives_a_clip_or_our_error(body, performed, tmp_path, name):
    read, rng = (
        sensors.after(sensors.stance(body, 3), sensors.worn(body, performed[:7])),
        random.Random(1),
    )
    text = (
        sensors.slhuman(read) if name == "take.txt" else sensors.csv_text(sensors.table(read, 15))
    )
    solved = 0
    for _ in range(80):
        at = rng.randrange(len(text))
        junk = rng.choice(
            ["", "\n", "9e99", "-", ",", '"', "\0", "inf", "99", "0" * 50, "é", ",,,,,,"]
        )
        try:
            take, _ = captured(
                tmp_path, text[:at] + junk + text[at + rng.choice([0, 1, 5, 9999]) :], name
            )
        except SignLangError as error:
            assert name in str(error)
        else:
            assert np.isfinite(take.clip.rotations).all()
            solved += 1
    assert solved > 10


@pytest.mark.parametrize(
    ("columns", "factor", "cause"),
    [
        ("_(roll|pitch|yaw)", np.pi / 180, "degrees, not radians"),
        ("_[xyz]$", 0.01, r"wrists are 0\.4 cm apart"),
        ("_y$", -1, "signs behind the back"),
        ("_[123]$", 10, "gloves' values must be degrees"),
        ("time", 15, "must be in seconds"),
    ],
)
def test_other_units_and_axes_are_refused_by_name(
    body, performed, tmp_path, columns, factor, cause
):
    header, *rows = sensors.table(
        sensors.after(sensors.stance(body, 5), sensors.worn(body, performed)), 15
    )
    factors = [factor if re.search(columns, name) else 1 for name in header]
    rows = (np.array(rows, float) * factors).astype(str).tolist()
    with pytest.raises(SignLangError, match=cause):
        captured(tmp_path, sensors.csv_text([header, *rows]), "take.csv")


def test_one_hand_in_a_table_saved_as_text_with_no_time(body, performed, tmp_path):
    rows = sensors.table(
        sensors.after(sensors.stance(body, 5), sensors.worn(body, performed)), 15, ["right"]
    )
    take, (warning,) = captured(tmp_path, sensors.csv_text([row[1:] for row in rows], "\t"))
    assert "no column 'time'" in warning
    assert (
        length(
            take.body.positions(take.clip[7:], ARMS[:1]) - body.positions(performed[2:], ARMS[:1])
        ).max()
        < 0.01
    )
