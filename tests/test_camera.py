"""Landmarks and video: hands, lips, and lexicons of `.pose` files."""

import importlib.util
import os
import random
import runpy
import sys
from pathlib import Path

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon.capture import lips
from signlang.signlang_addon.formats import movie_header, pose
from signlang.signlang_addon.library.opening import clip_reader
from signlang.signlang_addon.motion.arm import WRIST_LIMITS, ArmSpace, wrist_angles
from signlang.signlang_addon.motion.body import signer_body
from signlang.signlang_addon.motion.reaching import placed_hands
from signlang.signlang_addon.motion.skin import Skin
from signlang.signlang_addon.motion.vector import length
from signlang.signlang_addon.support.resources import ROOT
from support import landmarks
from support.landmarks import LEFT, RIGHT, filmed, saved

BODY = signer_body()


def signed(text, folder, **settings):
    return signlang.make(text, folder / "unused.json", settings=signlang.Settings(**settings))


def solved(found, folder):
    return clip_reader().take(saved(found, folder / f"{random.random()}.pose"))


def in_picture(take_or_clip, roles=("rightHand:end", "rightIndexDistal:end")):
    return BODY.positions(getattr(take_or_clip, "clip", take_or_clip), roles)[..., ::2]


@pytest.mark.parametrize("gloss", ["B", "F", "J", "L", "V", "Y", "HOUSE", "THANK-YOU"])
def test_a_sign_filmed_with_noisy_depth_is_found_again(tmp_path, gloss):
    path = saved(filmed(BODY, signed(gloss, tmp_path).clip(), noise=1), tmp_path / "take.pose")
    nearest = [match.entry.gloss for match in signlang.lookup(path)[0]]
    assert gloss in nearest[:2]


def test_hands_are_where_the_picture_has_them_and_outside_the_body(tmp_path):
    timeline = signed("MOTHER MY SCHOOL", tmp_path)
    clip, middle = timeline.clip(), slice(timeline.segments[1].start, timeline.segments[-2].end)
    take = solved(filmed(BODY, clip, noise=1), tmp_path)
    assert np.median(length(in_picture(take) - in_picture(clip))[middle], axis=0).max() < 0.025
    world = take.clip.world()
    hands = placed_hands(BODY, world)
    gaps = (
        Skin.of(BODY, world).clearance(hands["right"].balls)[0] - hands["right"].hand.ball_radii
    ).min(axis=1)
    mother = timeline.segments[1]
    assert gaps.min() > -0.008 and gaps[mother.start : mother.end].min() < 0.015
    assert hands["right"].gap_to(hands["left"])[middle].min() > -0.02


def test_wild_landmarks_stay_within_the_wrists_range(tmp_path):
    take = solved(filmed(BODY, signed("HELLO", tmp_path).clip(), noise=12), tmp_path)
    space = ArmSpace.of(BODY, take.clip, "right")
    elbow, wrist = (
        space.point(BODY.positions(take.clip, [role])[:, 0])
        for role in ("rightLowerArm", "rightHand")
    )
    angles = wrist_angles(elbow, wrist, space.bones()[:, 2])
    assert (angles > WRIST_LIMITS[0] - 0.1).all() and (angles < WRIST_LIMITS[1] + 0.1).all()


def test_lost_swapped_and_doubled_hands_are_put_right(tmp_path):
    clean = filmed(BODY, signed("HELLO PLEASE", tmp_path).clip())
    clean[:, LEFT] = 0
    found = clean.copy()
    found[20:24, RIGHT] = 0
    found[30:36, LEFT], found[30:36, RIGHT] = clean[30:36, RIGHT], 0
    found[40:43, LEFT] = clean[40:43, RIGHT]
    found[45:48, 11:17] = clean[45:48][:, [12, 11, 14, 13, 16, 15]]
    found[50, RIGHT, 0] = np.nan
    roles = ("rightHand:end", "rightIndexDistal:end", "leftHand")
    mended, whole = (in_picture(solved(own, tmp_path), roles) for own in (found, clean))
    assert length(mended - whole).max() < 0.03


def test_a_raised_hand_that_is_lost_for_long_is_followed_by_its_arm_and_reported(tmp_path):
    clip = signed("HELLO PLEASE SORRY", tmp_path).clip()
    found = filmed(BODY, clip)
    found[35:70, RIGHT] = 0
    take = solved(found, tmp_path)
    assert "the right hand is lost for 1.2 s" in take.warnings[0]
    assert (
        length(in_picture(take, ["rightHand"]) - in_picture(clip, ["rightHand"]))[35:70].max()
        < 0.08
    )


def test_a_mirror_image_is_turned_back(tmp_path):
    path = saved(
        filmed(BODY, signed("HELLO", tmp_path, hand="left").clip()), tmp_path / "take.pose"
    )
    signlang.capture(path, tmp_path / "out.bvh", setup=signlang.Setup(mirrored=True))
    take = clip_reader().take(tmp_path / "out.bvh")
    right, left = take.body.positions(take.clip, ["rightHand", "leftHand"])[..., 2].max(axis=0)
    assert right > left + 0.4


def test_the_curves_are_nurbs_and_a_fit_finds_them_again():
    rng, along = np.random.default_rng(2), np.linspace(0, 1, 11)
    terms = lips.basis(rng.random(200))
    assert np.allclose(terms.sum(axis=1), 1) and terms.min() >= 0
    for _ in range(20):
        width, height = rng.uniform(0.1, 0.3), rng.uniform(-0.12, 0.12)
        contour = np.stack([-width * np.cos(np.pi * along), height * np.sin(np.pi * along)], axis=1)
        curve = lips.basis(np.linspace(0, 1, 400)) @ lips.control_points(contour)
        assert length(contour[:, None] - curve).min(axis=1).max() < 0.006


def test_lips_become_the_signs_recorded_face_and_play_on_the_mesh(bpy, tmp_path):
    shapes = np.repeat(["sil", "aa", "PP", "O", "I", "U", "sil"], 6)
    clip = signed("HELLO", tmp_path).clip()
    found = filmed(BODY, clip.sampled(np.linspace(0, clip.duration, len(shapes)), 30))
    path = saved(landmarks.with_mouth(found, shapes, roll=0.2), tmp_path / "take.pose")
    signlang.capture(path, tmp_path / "take.blend", lexicon=tmp_path / "own", gloss="NEW")
    face = signlang.open_lexicon(tmp_path / "own").take("NEW").face
    for frame in range(9, 36, 6):
        assert face[f"viseme_{shapes[frame]}"][frame] > 0.6
    assert sum(face.values())[2] < 0.1

    def opening(frame):
        bpy.context.scene.frame_set(frame)
        return max(
            k.key_blocks["viseme_aa"].value
            for k in bpy.data.shape_keys
            if "viseme_aa" in k.key_blocks
        )

    timeline = signlang.build_sentence(signlang.add_signer(), "NEW(in=0,out=1.3)", tmp_path / "own")
    assert opening(1 + timeline.segments[1].start + 9) > 0.6
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "take.blend"))
    assert opening(10) > 0.6 and opening(16) < 0.1


def test_a_still_mouth_leaves_the_sign_to_be_mouthed_and_takes_an_old_face_away(tmp_path):
    found = filmed(BODY, signed("A", tmp_path).clip()[:12])
    for shapes, recorded in ((["sil"] * 6 + ["aa"] * 6, True), (["sil"] * 12, False)):
        signlang.capture(
            saved(landmarks.with_mouth(found, shapes), tmp_path / "take.pose"), tmp_path / "A.bvh"
        )
        assert bool(clip_reader().take(tmp_path / "A.bvh").face) == recorded


def test_a_spoken_to_signed_lexicon_spells_in_the_language_of_its_folder(tmp_path):
    rows = ["path,spoken_language,signed_language,start,end,words,glosses,priority"]
    for language, letter, shape in (("ase", "A", "A"), ("ase", "B", "B"), ("gsg", "A", "Y")):
        (tmp_path / language).mkdir(exist_ok=True)
        # Such files are cut while the hand rises and falls, and their index gives the uncut length.
        clip = signed(f"{shape}(hold=0.5)", tmp_path).clip()
        saved(filmed(BODY, clip[7:-7]), tmp_path / language / f"fs-{shape}1.pose")
        rows.append(f"{language}/fs-{shape}1.pose,en,{language},0,5000,{letter},{letter},0")
    (tmp_path / "index.csv").write_text("\n".join(rows))
    timeline = signlang.make("fs-ABBA", tmp_path / "out.bvh", tmp_path / "ase")
    letters = [segment for segment in timeline.segments if segment.kind == "letter"]
    assert [letter.gloss for letter in letters] == list("ABBA")
    wrist, tip = in_picture(timeline.clip(), ["rightHand", "rightMiddleDistal:end"])[..., 1].T
    assert np.ptp(wrist[letters[0].start : letters[-1].end]) < 0.06
    assert [(tip - wrist)[letter.end] > 0.12 for letter in letters] == [False, True, True, False]
    signlang.capture(tmp_path / "ase/fs-B1.pose", tmp_path / "own/B.bvh")
    own, theirs = (signlang.in_out_points(tmp_path / name, "B") for name in ("own", "ase"))
    assert own == pytest.approx(theirs) and own[0] > 0
    with pytest.raises(SignLangError, match="A is a sign of several languages: ase, gsg"):
        signlang.make("A", tmp_path / "out.json", tmp_path)


def test_pose_format_reads_ours_and_we_read_its(tmp_path):
    pose_format = pytest.importorskip("pose_format")
    path = saved(filmed(BODY, signed("A", tmp_path).clip()), tmp_path / "ours.pose", 29.97)
    theirs = pose_format.Pose.read(path.read_bytes())
    wanted = {"POSE_LANDMARKS": ["RIGHT_WRIST", "RIGHT_SHOULDER", "LEFT_SHOULDER"]}
    with (tmp_path / "theirs.pose").open("wb") as file:
        theirs.get_components(["RIGHT_HAND_LANDMARKS", "POSE_LANDMARKS"], wanted).write(file)
    whole, reduced = pose.read(path), pose.read(tmp_path / "theirs.pose")
    assert reduced.fps == pytest.approx(29.97) and not reduced.hands["left"].seen.any()
    assert np.array_equal(whole.hands["right"].points, reduced.hands["right"].points)
    assert np.array_equal(whole.body.points[:, [11, 16]], reduced.body.points[:, [11, 16]])


@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_damage_to_a_pose_file_gives_a_clip_or_our_error(tmp_path):
    found = landmarks.with_mouth(filmed(BODY, signed("HOUSE", tmp_path).clip()[12:15]), ["aa"] * 3)
    data, rng, whole = saved(found, tmp_path / "take.pose").read_bytes(), random.Random(4), 0
    for attempt in range(60):
        at = rng.randrange(rng.choice([14, 5000, len(data)]))
        junk = rng.randbytes(rng.choice([1, 4, 400, 8000]))
        path = tmp_path / f"{attempt}.pose"
        path.write_bytes(data[:at] + junk + data[at + len(junk) :] * (attempt % 6 > 0))
        try:
            take = clip_reader().take(path)
        except SignLangError as error:
            assert path.name in str(error)
        else:
            assert (
                np.isfinite(take.clip.rotations).all() and np.isfinite([*take.face.values()]).all()
            )
            whole += 1
    assert whole > 5


def test_a_video_without_mediapipe_says_how_to_get_it(tmp_path, command, monkeypatch):
    if importlib.util.find_spec("mediapipe"):
        pytest.skip("MediaPipe is installed")
    monkeypatch.delenv("SIGNLANG_VIDEO_PYTHON", raising=False)
    (tmp_path / "take.mp4").write_bytes(b"film")
    status, printed = command("capture", tmp_path / "take.mp4", "-o", tmp_path / "take.bvh")
    assert status == 2 and "signlang get video" in printed
    monkeypatch.setenv("SIGNLANG_VIDEO_PYTHON", sys.executable)
    printed = command("capture", tmp_path / "take.mp4", "-o", tmp_path / "take.bvh")[1]
    assert "pip install mediapipe==" in printed


# The landmarks make an open mouth smaller on a head that is turned, as a lively one is.
@pytest.mark.parametrize(("liveliness", "least"), [(0, 0.5), (1, 0.4)])
def test_a_video_of_our_signer_gives_back_its_signs_and_its_mouth(
    liveliness, least, bpy, tmp_path, command, video_reader
):
    sentence = "B(mouth=mama,speed=0.3) L(mouth=moon,speed=0.3) Y(mouth=peep,speed=0.3)"
    video, found = tmp_path / "take.mp4", tmp_path / "take.pose"
    settings = signlang.Settings(fps=15, liveliness=liveliness)
    timeline = signlang.make(sentence, video, settings=settings)
    assert command("capture", video, "-o", tmp_path / "take.bvh", "-o", found)[0] == 0
    face, true = clip_reader().take(tmp_path / "take.bvh").face, timeline.face["mouth"]
    kinds = {"open": ["aa"], "round": ["O", "U"], "spread": ["I", "E"], "closed": ["PP"]}
    got = {
        kind: sum(face.get(f"viseme_{name}", 0) for name in names) for kind, names in kinds.items()
    }
    for kind, name in (("open", "aa"), ("round", "U"), ("spread", "I")):
        frames = np.flatnonzero(true[name] > 0.9)
        assert len(frames) and got[kind][frames].min() > least, kind
        assert got[kind][frames].mean() > 0.5, kind
        assert abs(np.argmax(got[kind][frames[0] - 4 : frames[-1] + 5]) - 4 - len(frames) // 2) <= 2
    closed = true["PP"] > 0.95
    assert closed.sum() >= 5 and (got["open"] + got["round"] + got["spread"])[closed].max() < 0.25
    assert np.median(got["closed"][closed]) > 0.25
    for sign in (segment for segment in timeline.segments if segment.kind == "sign"):
        take = clip_reader().take(found)
        tips = [f"right{finger}Distal:end" for finger in ("Index", "Little")]
        frame = [sign.end - 2]
        assert (
            length(
                in_picture(take.clip[frame], tips) - in_picture(timeline.clip()[frame], tips)
            ).max()
            < 0.05
        )
    video.write_bytes(b"no film")
    assert "take.mp4: no picture can be read" in command("capture", video, "-o", found)[1]


def test_a_portrait_video_from_a_phone_is_captured_upright(bpy, tmp_path):
    cv2 = pytest.importorskip("cv2", reason="needs the `video` extra")
    upright, phone = tmp_path / "upright.mp4", tmp_path / "phone.mp4"
    signlang.make(
        "B", upright, settings=signlang.Settings(fps=5), video=signlang.Video(size=(360, 480))
    )
    source = cv2.VideoCapture(str(upright))
    writer = cv2.VideoWriter(str(phone), cv2.VideoWriter_fourcc(*"mp4v"), 5, (480, 360))
    while (picture := source.read()[1]) is not None:
        writer.write(cv2.rotate(picture, cv2.ROTATE_90_COUNTERCLOCKWISE))
    writer.release()
    data = bytearray(phone.read_bytes())
    matrix = data.rindex(b"tkhd") + 44  # of the track's header, which gets a quarter turn
    data[matrix : matrix + 20] = np.array([0, 65536, 0, -65536, 0], ">i4").tobytes()
    phone.write_bytes(data)
    signlang.capture(phone, [tmp_path / "take.pose", tmp_path / "take.bvh"])
    take = clip_reader().take(tmp_path / "take.bvh")
    right, left = take.body.to_own(take.body.positions(take.clip, ["rightHand", "leftHand"]))[
        ..., 2
    ].max(axis=0)
    assert right > -0.2 and left < -0.35


def test_the_real_alphabets_spell_and_asl_finds_its_letters(asl, tmp_path):
    alphabets = Path(os.environ.get("SIGNLANG_ALPHABETS", "unset"))
    if not alphabets.is_dir():
        pytest.skip("needs SIGNLANG_ALPHABETS: spoken-to-signed's fingerspelling_lexicon")
    for language, word in (("ase", "ANNA"), ("gsg", "GRÜßE"), ("ukl", "Їжак")):
        timeline = signlang.make(f"fs-{word}", tmp_path / "out.bvh", alphabets / language)
        assert len([s for s in timeline.segments if s.kind == "letter"]) == len(word)
    ranks = [
        [match.entry.gloss for match in signlang.lookup(entry.path, asl)[0]].index(entry.gloss)
        for entry in signlang.open_lexicon(alphabets / "ase")
    ]
    assert ranks.count(0) >= 19 and sum(rank < 3 for rank in ranks) >= 23


def test_the_tool_that_measures_the_lips_films_every_viseme(bpy, tmp_path):
    tool, video = runpy.run_path(str(ROOT / "tools/measure_lips.py")), tmp_path / "visemes.mp4"
    tool["film"](video, pixels=64)
    frames = movie_header.read(video).seconds * 30
    assert frames == pytest.approx(tool["HELD"] * len(tool["SHAPES"]), abs=0.1)
