"""Videos: their formats, views and options, and the user's own scene."""

import pickle
from dataclasses import replace

import numpy as np
import pytest

import signlang
from signlang.signlang_addon.blender.render.visual_order import needs_shaping, visual
from signlang.signlang_addon.formats import gif
from support.movies import frames, skin, stream
from support.processes import ROOT, run_script

SMALL = signlang.Video(size=(160, 90))
BLUE = (111, 137, 164)


@pytest.fixture
def film(bpy, tmp_path):
    def make(names, sentence="HELLO", fps=5, rig=None, hand="right", lexicon="demo-asl", **options):
        paths = [tmp_path / name for name in names.split()]
        settings, video = signlang.Settings(fps=fps, hand=hand), replace(SMALL, **options)
        make.timeline = signlang.make(sentence, paths, lexicon, rig, settings, video)
        return paths if len(paths) > 1 else paths[0]

    return make


def test_every_format_holds_the_same_moving_signer(film, bpy):
    paths = film("take#1{a}/s.png s.mp4 s.webm s.mov s.gif")
    exact = frames(paths[0])
    assert exact.shape == (film.timeline.frames, 90, 160, 4)
    assert (skin(exact[len(exact) // 2]) & ~skin(exact[0])).sum() > 15
    assert np.abs(exact[:, 0, 0] - (*BLUE, 255)).max() <= 1
    for path, codec in zip(paths[1:], ("h264", "vp9", "prores", "gif"), strict=True):
        assert stream(path)["codec_name"] == codec
        assert np.abs(frames(path) - exact).mean(axis=(1, 2, 3)).max() < 2.5, path
    assert len(list(paths[0].parent.iterdir())) == len(exact) + 1
    assert (len(bpy.data.scenes), len(bpy.data.objects), len(bpy.data.images)) == (1, 0, 0)


@pytest.mark.parametrize(
    ("fps", "rate"), [(25, "25/1"), (29.97, "30000/1001"), (50, "50/1"), (60, "60/1")]
)
def test_a_video_has_the_rate_that_was_asked_for(fps, rate, film):
    facts = stream(film("s.mp4", "A(speed=4)", fps, size=(32, 18)))
    assert (facts["r_frame_rate"], facts["pix_fmt"]) == (rate, "yuv420p")
    assert int(facts["nb_read_frames"]) == film.timeline.frames


def test_a_transparent_video_over_a_colour_is_the_video_with_that_background(film):
    green = frames(film("green.png", fps=2, background="#0C0"))
    assert (green[:, 0, 0] == (0, 204, 0, 255)).all()
    paths = film("s.png s.webm s.mov", fps=2, background="transparent")
    assert stream(paths[2])["profile"] == "4444"
    for path, tolerance in zip(paths, (2, 60, 6), strict=True):
        clear = frames(path)
        alpha = clear[..., 3:] / 255
        assert ((alpha > 0.1) & (alpha < 0.9)).sum() > 50  # smooth edges
        over = clear[..., :3] * alpha + (0, 204, 0) * (1 - alpha)
        assert np.percentile(np.abs(over - green[..., :3]), 99.9) <= tolerance, path


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        (["--background", "transparent"], "no transparency"),
        (["--background", "#12345"], "#12345"),
        (["--engine", "eevee"], "final"),
        (["--size", "641x480"], "even"),
    ],
)
def test_an_impossible_video_is_refused_with_its_cause(arguments, cause, command, tmp_path):
    status, printed = command("make", "HELLO", "-o", tmp_path / "s.mp4", *arguments)
    assert (status, cause in printed, list(tmp_path.iterdir())) == (2, True, [])


def test_a_video_s_settings_can_be_sent_to_a_worker():
    video = signlang.Video("final", (64, 64), "hands", "skeleton", "white", True, "eevee")
    assert {pickle.loads(pickle.dumps(video))} == {video}


def test_shorter_png_frames_leave_none_of_the_earlier_ones(film):
    film("s.png", "HELLO HOUSE", 3, size=(16, 16))
    assert len(frames(film("s.png", "A", 3, size=(16, 16)))) == film.timeline.frames


def test_stopping_a_video_stops_at_once_and_leaves_no_file(bpy, tmp_path):
    seen = []

    def stop(done, total):
        seen.append(done)
        if done == 3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        signlang.make("HELLO", tmp_path / "s.mp4", video=SMALL, progress=stop)
    assert (seen, list(tmp_path.iterdir()), len(bpy.data.scenes)) == ([1, 2, 3], [], 1)


@pytest.mark.parametrize("name", ["s.mp4", "s.webm"])
def test_a_video_that_does_not_fit_on_the_disk_leaves_the_earlier_one(name, bpy, tmp_path):
    resource = pytest.importorskip("resource")
    program = tmp_path / "limited.py"
    program.write_text(
        "import resource, runpy\n"
        f"resource.setrlimit({resource.RLIMIT_FSIZE}, (2000, 2000))\n"
        f"runpy.run_path({str(ROOT / 'headless.py')!r}, run_name='__main__')\n"
    )
    (path := tmp_path / name).write_text("earlier")
    options = ["--size", "20x20", "--fps", 15, "--view", "hands", "-o", path]
    quietly = {"MESA_SHADER_CACHE_DISABLE": "true", "PYTHONDONTWRITEBYTECODE": "1"}
    result = run_script(program, "make", "HELLO HOUSE", *options, env=quietly)
    assert (result.returncode, path.read_text()) == (2, "earlier"), result.stderr
    assert "written" in result.stderr


@pytest.mark.parametrize(
    ("view", "hand"),
    [("side", "right"), ("side", "left"), ("hands", "left"), ("left-hand", "left")],
)
def test_each_view_keeps_the_signing_hand_in_the_picture(view, hand, film, bpy):
    from bpy_extras.object_utils import world_to_camera_view

    path = film("s.blend", "HELLO fs-AB IX:right HOUSE", 15, hand=hand, view=view)
    bpy.ops.wm.open_mainfile(filepath=str(path))
    scene, side = bpy.context.scene, hand[0].upper()
    bones = [b for b in scene.objects["Signer"].pose.bones if b.name.endswith(f"_03.{side}")]
    spans = []
    for frame in range(film.timeline.segments[1].start + 1, film.timeline.segments[-2].end):
        scene.frame_set(frame)
        seen = np.array([world_to_camera_view(scene, scene.camera, bone.tail) for bone in bones])
        assert 0.02 < seen[:, :2].min() < seen[:, :2].max() < 0.98
        spans.append(seen[:, 2].mean() * scene.camera.data.sensor_height / scene.camera.data.lens)
    if view == "side":
        assert scene.camera.location.x * (1 if hand == "left" else -1) > 2
    else:
        assert np.median(spans) < 0.5  # metres of height that the picture shows


def test_the_skeleton_and_the_wireframe_show_bones_and_edges(film):
    solid, skeleton, wires = (
        frames(
            film(
                f"{display}.png", fps=2, size=(240, 240), display=display, background="transparent"
            )
        )[1]
        for display in ("solid", "skeleton", "wireframe")
    )
    covered = solid[..., 3] == 255
    assert 0.05 < (skeleton[..., 3] == 255).sum() / covered.sum() < 0.4
    assert (skeleton[..., 1] > skeleton[..., 0] + 60).any()  # the green middle finger
    assert np.abs(wires[..., 3] - solid[..., 3]).mean() < 2
    roughness = [np.abs(np.diff(p[..., 1], axis=0))[covered[1:]].mean() for p in (solid, wires)]
    assert roughness[1] > 2 * roughness[0]


def test_a_burnt_in_gloss_is_shown_while_its_sign_is(film):
    plain = frames(film("plain.png", "HELLO . THANK-YOU", 10))
    lettered = frames(film("lettered.png", "HELLO . THANK-YOU", 10, glosses=True))
    changed = (plain != lettered).any(axis=-1)
    widths = changed.any(axis=1).sum(axis=1)
    first, second = (s for s in film.timeline.segments if s.kind == "sign")
    assert not changed[:, :70].any()
    assert widths[0] == widths[second.start - 1] == widths[-1] == 0
    assert 0 < widths[first.start] == widths[first.end - 1] < widths[second.start]


def test_glosses_are_drawn_in_any_script_and_a_long_one_fits(bpy):
    from signlang.signlang_addon.blender.render.captions import Lettering

    texts = [
        "那覇",
        "你好",
        "ひら",
        "ДО",
        "ЖЯ",
        "한국",
        "שם",
        "باب",
        "\U0010ffff" * 2,
        "W" * 200,
        "हिन्दी",
    ]
    lettering = Lettering(list(enumerate(texts)), (640, 480))
    blank = np.zeros((480, 640, 4), np.uint8)
    drawn = [lettering.over(blank, frame) for frame in range(len(texts))]
    assert len({picture.tobytes() for picture in drawn}) == len(texts)  # so none is empty boxes
    assert all(picture[..., 0].max() > 60 for picture in drawn[:8])
    assert not drawn[-2][:, [0, -1]].any()
    assert ["हिन्दी" in warning for warning in lettering.warnings] == [True]


@pytest.mark.parametrize(
    ("text", "shown"),
    [
        ("HOUSE", "HOUSE"),
        ("שלום", "םולש"),
        ("IX:שם-12", "IX:12-םש"),
        ("بيت", "\ufe96\ufef4\ufe91"),
        ("سلام", "\ufee1\ufefc\ufeb3"),
        ("دار", "\ufead\ufe8d\ufea9"),
        ("پدر", "\ufead\ufeaa\ufb58"),
        ("בית(2)", "(2)תיב"),
        ("\u2067שם\u2069", "םש"),
    ],
)
def test_right_to_left_glosses_are_joined_and_turned_round(text, shown):
    assert (visual(text), needs_shaping(text)) == (shown, False)


@pytest.mark.parametrize("seed", range(4))
def test_a_gif_of_few_colours_is_exact_and_keeps_time(seed, tmp_path):
    random = np.random.default_rng(seed)
    colours = np.insert(2 * random.integers(0, 128, (2 + 60 * seed, 3)), 3, 255, axis=1)
    indices = random.integers(0, len(colours), (1, *random.integers(60, 200, 2))).repeat(6, axis=0)
    for later in indices[2:]:
        later[random.integers(30) : 40, random.integers(30) :] = random.integers(len(colours))
    pictures = colours.astype(np.uint8)[indices]
    gif.write(tmp_path / "s.gif", pictures, 30)
    assert (frames(tmp_path / "s.gif") == pictures).all()
    gif.write(tmp_path / "s.gif", pictures, 60)
    assert float(stream(tmp_path / "s.gif")["duration"]) == pytest.approx(0.1)


def add(bpy, data, location):
    thing = bpy.data.objects.new(data.name, data)
    thing.location, thing.rotation_euler = location, (np.pi / 2, 0, 0)
    bpy.context.collection.objects.link(thing)
    return thing


def build_studio(bpy):
    """A camera close to the face, a red lamp, a green world, and a wall that is not rendered."""
    scene = bpy.context.scene
    scene.camera = add(bpy, bpy.data.cameras.new("Close"), (0, -0.8, 1.55))
    lamp = add(bpy, bpy.data.lights.new("Red", "POINT"), (0.3, -1, 1.6)).data
    lamp.color, lamp.energy = (1, 0.1, 0.1), 40
    scene.world = bpy.data.worlds.new("Green")
    if bpy.app.version < (5, 0):
        scene.world.use_nodes = True
    scene.world.node_tree.nodes["Background"].inputs["Color"].default_value = (0, 0.1, 0, 1)
    scene.view_settings.view_transform = "Standard"
    scene.render.engine, scene.cycles.samples, scene.cycles.use_denoising = "CYCLES", 8, False
    wall = bpy.data.meshes.new("Wall")
    wall.from_pydata([(-9, -9, 0), (9, -9, 0), (0, 9, 0)], [], [(0, 1, 2)])
    thing, hidden = add(bpy, wall, (0, -0.6, 1)), bpy.data.collections.new("Hidden")
    scene.collection.children.link(hidden)
    bpy.context.collection.objects.unlink(thing)
    hidden.objects.link(thing)
    hidden.hide_render = True


def assert_in_studio(picture):
    assert np.abs(picture[2, 2, :3] - (0, 89, 0)).max() < 4
    assert (picture[..., 0] > 1.5 * picture[..., 1]).mean() > 0.15


def test_a_rig_s_own_camera_lights_and_world_are_kept_in_draft_and_final(film, bpy, tmp_path):
    signlang.add_signer()
    build_studio(bpy)
    bpy.ops.wm.save_as_mainfile(filepath=str(rig := tmp_path / "studio.blend"), copy=True)
    draft, final = (
        frames(film(f"{quality}.png", "A", 1, rig, quality=quality, size=(96, 54)))[0]
        for quality in ("draft", "final")
    )
    assert_in_studio(draft)
    assert np.abs(draft - final).mean() < 3
    assert any("leaves the picture" in warning for warning in film.timeline.warnings)
    front = frames(film("front.png", "A", 1, rig, view="front", background="white"))[0]
    assert (front[0, 0] == 255).all()
    assert (front == 255).all(axis=-1).mean() > 0.7


def test_the_start_up_file_s_camera_lamp_and_cube_are_not_taken_for_a_choice(film, bpy, tmp_path):
    usual = frames(film("usual.png", "A", 1))
    bpy.ops.wm.read_homefile(use_factory_startup=True)
    signlang.add_signer()
    bpy.ops.wm.save_as_mainfile(filepath=str(rig := tmp_path / "rig.blend"), copy=True)
    assert np.abs(frames(film("s.png", "A", 1, rig)) - usual).mean() < 0.2


def test_our_own_camera_in_a_rig_is_placed_anew_unless_it_was_changed(film, bpy):
    def lens(rig, sentence):
        bpy.ops.wm.open_mainfile(filepath=str(film("again.blend", sentence, rig=rig)))
        return bpy.context.scene.camera.data.lens

    usual, rig = lens(None, "HELLO"), film("rig.blend", "A", view="hands")
    assert lens(rig, "HELLO") == pytest.approx(usual)
    assert not film.timeline.warnings
    bpy.context.scene.camera.data.lens = 35
    bpy.ops.wm.save_as_mainfile(filepath=str(rig), copy=True)
    assert lens(rig, "A") == 35


def test_the_sidebar_films_the_open_scene_and_changes_none_of_it(bpy, tmp_path):
    scene = bpy.context.scene
    scene.render.fps, scene.render.resolution_percentage = 5, 10
    timeline = signlang.build_sentence(signlang.add_signer(), "HELLO")
    build_studio(bpy)

    def state():
        groups = scene, scene.render, scene.render.image_settings, scene.view_settings
        fields = [
            (g, f.identifier)
            for g in groups
            for f in g.bl_rna.properties
            if f.identifier != "use_nodes"
        ]
        return [repr(getattr(*field)) for field in fields], scene.objects.keys(), bpy.data.filepath

    before = state()
    bpy.ops.signlang.render_video(filepath=str(tmp_path / "s.mp4"), glosses=True)
    assert state() == before
    pictures = frames(tmp_path / "s.mp4")
    assert pictures.shape == (timeline.frames, 108, 192, 4)
    assert_in_studio(pictures[0])
    assert [path.name for path in tmp_path.iterdir()] == ["s.mp4"]


def test_a_scene_for_a_final_video_can_be_set_to_eevee(film, bpy):
    bpy.ops.wm.open_mainfile(filepath=str(film("s.blend", "A", quality="final", engine="eevee")))
    assert "EEVEE" in bpy.context.scene.render.engine
    assert bpy.context.scene.render.image_settings.file_format == "FFMPEG"


def test_a_draft_with_no_display_ends_cleanly(bpy, tmp_path):
    options = ["--fps", 1, "--size", "64x36", "-o", tmp_path / "s.mp4"]
    result = run_script(ROOT / "headless.py", "make", "A", *options, env={"DISPLAY": ""})
    assert (result.returncode, "EGL" in result.stderr) == (0, False), result.stderr
    assert skin(frames(tmp_path / "s.mp4")[0]).sum() > 8


@pytest.mark.parametrize("engine", [[], ["--quality", "final", "--engine", "eevee"]])
def test_with_no_graphics_driver_a_video_is_still_made_and_the_remedy_named(engine, bpy, tmp_path):
    no_driver = {"__EGL_VENDOR_LIBRARY_FILENAMES": str(tmp_path / "none.json"), "DISPLAY": ""}
    options = ["--fps", 1, "--size", "64x36", "--glosses", *engine, "-o", tmp_path / "s.mp4"]
    result = run_script(ROOT / "headless.py", "make", "A", *options, env=no_driver)
    assert result.returncode == 0, result.stderr
    assert "libegl1" in result.stderr
    assert skin(frames(tmp_path / "s.mp4")[0]).sum() > 8
