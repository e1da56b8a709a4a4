"""The signer over a programme, with sound, as FFmpeg's own programs read the result."""

import re

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.blender.render.layout import lay_out, signer_size
from signlang.signlang_addon.formats import movie_colours, movie_header
from support.movies import (
    GREEN,
    RED,
    bars,
    bars_error,
    beep,
    ffmpeg,
    flash,
    frames,
    programme,
    skin,
    streams,
    tones,
)
from support.programmes import subrip

BLUE = (111, 137, 164)


@pytest.fixture
def deliver(bpy, tmp_path):
    def make(over, name="out.mp4", sentence="A(speed=4)", **options):
        video = signlang.Video(over=over, size=(32, 18), **{"display": "skeleton"} | options)
        make.warnings = signlang.make(sentence, tmp_path / name, video=video).warnings
        return tmp_path / name

    return make


@pytest.mark.parametrize(
    ("name", "rate", "how", "output"),
    [
        ("late-sound.mp4", "25/1", {"sound": "atrim=start=0.3"}, "out.mov"),
        ("odd.webm", "10/1", {"size": "97x55", "pixels": "format=yuv444p"}, "out.webm"),
        ("a.mov", "5/1", {"size": "72x54", "pixels": "trim=0.4,setsar=4/3"}, "out.mp4"),
        ("a.mkv", "5/1", {"size": "72x54", "pixels": "trim=0.4,setsar=4/3"}, "out.mp4"),
        ("uneven.mp4", "20/1", {"pixels": "select='lt(n,4)+gt(n,17)+not(mod(n,4))'"}, "out.mp4"),
    ],
)
def test_a_programme_keeps_its_size_rate_length_colours_and_sound(
    name, rate, how, output, deliver, tmp_path
):
    made = deliver(programme(tmp_path / name, rate, **how), output, signer_size=40)
    (picture, _), pictures = streams(made), frames(made)
    fps = np.divide(*map(int, rate.split("/")))
    assert (picture["width"], picture["height"], picture["r_frame_rate"]) == (96, 54, rate)
    assert len(pictures) == round(1.2 * fps)
    assert flash(pictures) == np.ceil(0.8 * fps)
    assert beep(made) == pytest.approx(0.8, abs=0.02)
    assert np.abs(pictures[[0, -1], 30, 30, :3] - RED).max() <= 4
    assert np.abs(pictures[[0, -1], 4, 4, :3] - GREEN).max() <= 4


HD, SD = "1280x32", "720x576"
H264, PRORES = "-c:v libx264", "-c:v prores -pix_fmt yuv422p10le"
HEVC = "-c:v libx265 -x265-params log-level=0"
VP9, AV1 = "-c:v libvpx-vp9 -cpu-used 8", "-c:v libaom-av1 -cpu-used 8"


@pytest.mark.parametrize(
    ("name", "size", "matrix", "options"),
    [
        ("p.mp4", HD, "bt709", H264),
        ("p.mp4", "128x720", "bt709", f"{H264} -profile:v baseline -movflags faststart"),
        ("p.mp4", HD, "bt709", f"{H264} -movflags frag_keyframe+empty_moov"),
        ("p.mkv", HD, "bt709", f"{H264} -flags +ildct -x264-params cqm=jvt"),
        ("p.mp4", HD, "bt709", HEVC),
        ("p.mkv", HD, "bt709", f"{HEVC}:temporal-layers=1:scaling-list=default"),
        ("p.webm", HD, "bt709", VP9),
        ("p.webm", HD, "bt709", f"{VP9} -pix_fmt yuv420p10le"),
        ("p.mp4", HD, "bt709", VP9),
        ("p.webm", HD, "bt709", AV1),
        ("p.mov", HD, "bt709", PRORES),
        ("p.mp4", HD, "bt709", "-c:v mpeg4 -q:v 2"),
        ("p.webm", HD, "bt601", "-c:v libvpx"),
        ("p.mp4", SD, "bt601", H264),
        ("p.webm", SD, "bt601", VP9),
    ],
)
def test_a_programme_that_states_no_colours_looks_as_in_players(
    name, size, matrix, options, bpy, deliver, tmp_path
):
    if options == AV1 and bpy.app.version < (5, 0):
        pytest.skip("Blender 4.5 takes AV1's matrix from the coded pictures alone")
    source = bars(tmp_path / name, size, matrix, *options.split())
    made = deliver(source, signer_size=10)
    assert (streams(made)[0]["color_space"], len(frames(made))) == ("bt709", 3)
    assert bars_error(made) <= 5
    assert {path.name for path in tmp_path.iterdir()} == {name, "p.ppm", "out.mp4"}


@pytest.mark.parametrize("options", [H264, HEVC, VP9, AV1, PRORES])
def test_colours_that_only_the_coded_pictures_state_are_believed(options, tmp_path):
    name = "p.mov" if options == PRORES else "p.mp4"
    source = bars(tmp_path / name, HD, "bt601", *options.split(), "-colorspace", 6)
    if options == PRORES:  # FFmpeg states it only in the container.
        source.write_bytes(re.sub(b"(?s)(icpf.{16}).", b"\\1\6", source.read_bytes()))
    source.write_bytes(source.read_bytes().replace(b"colrncl", b"freencl"))
    assert movie_colours.stated(source, tmp_path) == source


@pytest.mark.parametrize("options", [HEVC, VP9])
def test_colours_that_only_the_container_states_are_believed(options, deliver, tmp_path):
    silent = bars(tmp_path / "p.mp4", "256x64", "bt709", *options.split())
    ffmpeg("-i", silent, "-c", "copy", "-colorspace", 1, source := tmp_path / "p.mkv")
    assert bars_error(deliver(source, signer_size=10)) <= 5


def test_a_phone_s_video_is_upright_and_a_silent_one_stays_so(deliver, tmp_path):
    lying = programme(tmp_path / "lying.mp4", 5)
    ffmpeg("-i", lying, "-an", "-c", "copy", phone := tmp_path / "phone.mov")
    # The track's matrix, which says to turn the picture a quarter round to the right.
    level, turned = (
        np.array(cells, ">i4").tobytes()
        for cells in ([65536, 0, 0, 0, 65536], [0, 65536, 0, -65536, 0])
    )
    phone.write_bytes(turned.join(phone.read_bytes().rsplit(level, 1)))
    pictures = frames(made := deliver(phone))
    assert (pictures.shape[1:3], len(streams(made))) == ((96, 54), 1)
    assert np.abs(pictures[0, 4, -4, :3] - GREEN).max() <= 4


def test_each_channel_of_surround_sound_keeps_its_place(deliver, tmp_path):
    pitches = [300, 400, 500, 60, 700, 800]
    waves = "|".join(f"0.2*sin(2*PI*{pitch}*t)" for pitch in pitches)
    source = programme(tmp_path / "p.mp4", 5, waves=f"'{waves}':c=5.1")
    assert tones(deliver(source)) == pytest.approx(pitches, abs=3)


def test_the_signer_fills_the_chosen_corner_and_hides_nothing_else(deliver, tmp_path):
    source = programme(tmp_path / "p.mp4", 5, size="320x180")
    plain = frames(source)[1, ..., :3]
    box = frames(deliver(source, "box.png", display="solid", corner="top-left", signer_size=50))[
        1, ..., :3
    ]
    rows, columns = np.nonzero(np.abs(box - plain).max(axis=-1) > 40)
    assert (rows.min(), rows.max(), columns.min()) == (4, 93, 4)
    assert np.abs(box[5, 5] - BLUE).max() <= 1
    figure = np.abs(box[4:94, 4 : columns.max()] - BLUE).max(axis=-1) > 20
    assert figure.any(axis=1).mean() > 0.85
    assert figure.mean() > 0.25
    cut = frames(deliver(source, "cut.mp4", display="solid", background="transparent"))[1, ..., :3]
    assert not deliver.warnings
    assert np.abs(cut[90, -10] - RED).max() <= 4
    assert 25 < (np.abs(cut[-1] - RED).max(axis=-1) > 40).sum() < 90
    beside = frames(deliver(source, "beside.png", beside=True, corner="bottom-left"))[1, ..., :3]
    assert np.abs(beside[90, [0, -1]] - [BLUE, RED]).max() <= 4
    assert (np.abs(beside - GREEN).max(axis=-1) < 9).sum() > 1000


def test_the_close_framing_holds_every_sign_s_hands(bpy, tmp_path):
    from bpy_extras.object_utils import world_to_camera_view

    video = signlang.Video(over=programme(tmp_path / "p.mp4", 10))
    timeline = signlang.make("FATHER IX:left HOUSE", tmp_path / "s.blend", video=video)
    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "s.blend"))
    scene, camera = bpy.context.scene, bpy.context.scene.camera
    tips = [bone for bone in scene.objects["Signer"].pose.bones if bone.name.endswith("_03.R")]
    for frame in range(timeline.segments[1].start + 1, timeline.segments[-2].end):
        scene.frame_set(frame)
        seen = np.array([world_to_camera_view(scene, camera, tip.tail) for tip in tips])
        assert 0.01 < seen[:, :2].min() < seen[:, :2].max() < 0.99
    assert -camera.location.y * camera.data.sensor_height / camera.data.lens < 0.9  # metres shown


@pytest.mark.parametrize("seed", range(3))
def test_any_layout_lies_in_the_picture_and_beside_hides_nothing(seed):
    random = np.random.default_rng(seed)
    for _ in range(300):
        size = tuple((2 * random.integers(40, 1000, 2)).tolist())
        corner = f"{random.choice(['top', 'bottom'])}-{random.choice(['left', 'right'])}"
        placing = {"corner": corner, "signer_size": random.uniform(10, 100)}
        video = signlang.Video(over="p.mp4", beside=random.random() < 0.5, **placing)
        boxes = np.array(lay_out(size, signer_size(size, random.uniform(0.9, 1.35), video), video))
        starts, ends = boxes[:, :2], boxes[:, :2] + boxes[:, 2:]
        assert ((starts >= 0) & (ends <= size)).all()
        assert (starts.max(axis=0) >= ends.min(axis=0)).any() == video.beside


def test_a_sound_file_is_heard_to_its_end_or_takes_the_programme_s_place(deliver, tmp_path):
    ffmpeg("-i", programme(tmp_path / "p.mp4", 5), sound := tmp_path / "speech.flac")
    made = deliver(None, sentence="A(speed=20)", sound=sound)
    assert beep(made) == pytest.approx(0.8, abs=0.005)
    assert float(streams(made)[0]["duration"]) > 1.19
    other = programme(tmp_path / "other.mp4", 5, waves="'sin(2000*t)'")
    assert beep(deliver(other, sound=sound)) == pytest.approx(0.8, abs=0.005)


def test_a_cue_is_signed_at_its_time_in_the_programme(bpy, command, tmp_path):
    source, made = programme(tmp_path / "p.mp4", "30000/1001"), tmp_path / "s.mp4"
    (cues := tmp_path / "p.srt").write_text("1\n00:00:00,800 --> 00:00:01,150\nA\n")
    status, printed = command("make", cues, "--over", source, "--review", "-o", made)
    pictures = frames(made)
    assert (status, len(pictures), streams(made)[0]["r_frame_rate"]) == (0, 36, "30000/1001"), (
        printed
    )
    darkened = pictures[:, 16:21, 72:90, 0].min(axis=(1, 2)) < 130  # by the box of the gloss
    assert (np.argmax(darkened), flash(pictures)) == (24, 24)
    assert beep(made) == pytest.approx(0.8, abs=0.005)


def test_signing_that_outlasts_the_programme_is_reported(deliver, tmp_path):
    assert len(frames(deliver(programme(tmp_path / "p.mp4", 5), sentence="HELLO HOUSE"))) == 6
    assert ["cut off" in warning for warning in deliver.warnings] == [True]


def test_a_review_copy_counts_frames_and_keeps_its_glosses_off_the_signer(deliver, tmp_path):
    source = programme(tmp_path / "p.mp4", 10, size="320x180")
    review = frames(deliver(source, "s.png", review=True))
    darkened = review[..., 0] < 70
    assert len({picture[:24, :100].tobytes() for picture in review[:8]}) == 8
    assert darkened[:, 60:76, 250:290].any()
    assert np.abs(review[:, 78:82, 230:310, :3] - BLUE).max() <= 1


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--over", "none.mp4"], "none.mp4: there is no such file"),
        (["--over", "text.mp4"], "text.mp4: this is no MP4"),
        (["--over", "half.mp4"], "cut short"),
        (["--sound", "text.wav"], "text.wav: Blender finds no sound"),
        (["--over", "p.mp4", "-o", "p.mp4"], "overwrite"),
        (["--over", "p.mp4", "-o", "s.gif"], "GIF"),
        (["--over", "p.mp4", "--signer-size", "0.5"], "per cent"),
        (["--beside"], "name the video"),
    ],
)
def test_an_impossible_delivery_is_refused(arguments, cause, bpy, command, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    whole = programme(tmp_path / "p.mp4", 5).read_bytes()
    for name, data in {"half.mp4": whole[:-300], "text.mp4": b"Hi", "text.wav": b"Hi"}.items():
        (tmp_path / name).write_bytes(data)
    status, printed = command("make", "A", "-o", "s.mp4", *arguments)
    assert (status, cause in printed) == (2, True), printed
    assert (len(list(tmp_path.iterdir())), (tmp_path / "p.mp4").read_bytes()) == (4, whole)


@pytest.mark.parametrize("options", [H264, HEVC, VP9, AV1])
@pytest.mark.parametrize("name", ["p.mp4", "p.mkv"])
def test_no_damage_keeps_a_programme_from_being_handed_to_blender(name, options, tmp_path):
    path = bars(tmp_path / name, HD, "bt709", *options.split())
    whole, random = np.frombuffer(path.read_bytes(), np.uint8), np.random.default_rng(1)
    for _ in range(300):
        data = whole.copy()
        data[random.integers(len(data), size=20)] = random.choice([0, 1, 128, 255], 20)
        path.write_bytes(data.tobytes())
        assert movie_colours.stated(path, tmp_path).is_file()


@pytest.mark.parametrize("name", ["p.mp4", "p.mkv"])
def test_any_damage_to_a_header_gives_a_header_or_our_error(name, tmp_path):
    whole = np.frombuffer(programme(tmp_path / name, 5).read_bytes(), np.uint8)
    random, refused = np.random.default_rng(1), 0
    for _ in range(300):
        data = whole.copy()
        data[random.integers(len(data), size=40)] = random.choice([0, 1, 128, 255], 40)
        (tmp_path / name).write_bytes(data.tobytes())
        try:
            movie_header.read(tmp_path / name)
        except signlang.SignLangError:
            refused += 1
    assert 0 < refused < 300


def test_the_sidebar_films_the_scene_s_range_with_its_sound_or_over_its_movie(bpy, tmp_path):
    scene, source = bpy.context.scene, programme(tmp_path / "p.mp4", 25)
    scene.render.fps, scene.render.resolution_percentage = 10, 5
    signlang.build_sentence(signlang.add_signer(), "A(speed=4)")
    strips = scene.sequence_editor_create().strips
    strips.new_sound("Speech", str(source), 1, 6)
    scene.frame_start, scene.frame_end = 3, 22
    bpy.ops.signlang.render_video(filepath=str(made := tmp_path / "s.mp4"))
    assert (len(frames(made)), beep(made)) == (20, pytest.approx(1.1, abs=0.01))

    strips.new_movie("Film", str(source), 2, 1)
    bpy.ops.signlang.render_video(filepath=str(made), over_strip=True, signer_size=100)
    pictures = frames(made)
    assert (len(pictures), flash(pictures), beep(made)) == (30, 20, pytest.approx(0.8, abs=0.01))
    moving = np.diff(skin(pictures[:20, :, -44:]), axis=0).any(axis=(1, 2))
    assert np.convolve(moving, np.ones(3)).max() == 3  # so also between the scene's frames


def test_a_video_leaves_out_the_old_character_and_names_unsigned_cues(bpy, tmp_path):
    bench, new = signlang.workbench(signlang.add_signer()), signlang.add_signer()
    bench.import_subtitles(subrip(tmp_path / "a.srt", (0, 1, "YES"), (2, 3, "HELO")), "demo-asl")
    new.location = bench.armature.location
    bench.move_to(new)
    made, video = tmp_path / "a.mp4", signlang.Video(size=(64, 64))
    warnings = signlang.workbench(new).render_video(made, video, range(5, 6))
    assert "These have no signing: Cue 2." in warnings
    with_old = frames(made)
    bpy.data.batch_remove([bench.armature, *bench.armature.children_recursive])
    signlang.workbench(new).render_video(made, video, range(5, 6))
    assert np.array_equal(with_old, frames(made))
