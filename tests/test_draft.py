"""Draft pictures, beside Cycles' and beside pictures drawn from nothing."""

import numpy as np
import pytest

import signlang
from support.movies import skin

HEART = np.array([0, 0, 1.3])


@pytest.fixture
def painter(bpy):
    from signlang.signlang_addon.blender.render import graphics
    from signlang.signlang_addon.blender.render.draft import Painter

    if not graphics.work():
        pytest.skip("needs an OpenGL driver")
    graphics.start()
    return lambda: Painter(bpy.context.scene, HEART)


@pytest.fixture
def staged(bpy, tmp_path):
    def stage(sentence, rig=None, **options):
        path, settings = tmp_path / "s.blend", signlang.Settings(fps=6)
        signlang.make(sentence, path, rig=rig, settings=settings, video=signlang.Video(**options))
        bpy.ops.wm.open_mainfile(filepath=str(path))
        return bpy.context.scene

    return stage


def by_cycles(scene, folder):
    from signlang.signlang_addon.blender.render import pictures, render

    render.choose_engine(scene, "cycles", samples=16)
    scene.cycles.use_denoising = False
    files = render.render_frames(scene, folder, [None])
    return pictures.read_picture(*files).astype(int)


@pytest.mark.parametrize("view", ["front", "hands"])
def test_redrawing_only_what_changed_gives_the_whole_picture(view, staged, painter):
    scene = staged("[q: MOTHER(hold=0.5)] HOUSE", size=(256, 144), view=view)
    numbers = range(1, scene.frame_end + 1)
    running = [picture.copy() for picture in painter().pictures(map(scene.frame_set, numbers))]
    assert len(running) == len(numbers)
    for frame in numbers[2::5]:
        scene.frame_set(frame)
        assert np.abs(painter().draw().astype(int) - running[frame - 1]).mean() < 0.1


@pytest.mark.parametrize(
    "rig", [None, "unreal_quaternius_male.glb", "mixamo_named_mpfb_male.fbx"], ids=str
)
def test_a_hand_before_the_face_looks_as_it_does_in_cycles(rig, staged, painter, request, tmp_path):
    rig = rig and request.getfixturevalue("shared") / "rigs" / rig
    scene = staged("MOTHER", rig, size=(128, 128), view="right-hand", background="transparent")
    scene.frame_set(scene.frame_end // 2 + 1)
    draft, final = painter().draw().astype(int), by_cycles(scene, tmp_path)
    inside = final[..., 3] == 255
    assert inside.mean() > 0.3
    assert np.abs(draft[..., 3] - final[..., 3]).mean() < 2
    assert np.abs(draft - final)[inside][:, :3].mean() < 17
    assert rig or skin(draft).mean() > 0.15


@pytest.fixture
def card(bpy):
    """Adds a square that faces a camera, under an even white sky."""
    from signlang.signlang_addon.blender.render import backdrop, nodes, stage

    scene = bpy.context.scene
    stage.set_size(scene, (64, 64))
    scene.view_settings.view_transform = "Standard"
    scene.camera = stage.place(
        scene, "Camera", bpy.data.cameras.new("Camera"), (0, -1, 1.3), np.array([0, 1.0, 0])
    )
    stage.add_world(scene)
    backdrop.show_colour(scene, (0, 0, 0))

    def add(size, y=0.0):
        bpy.ops.mesh.primitive_plane_add(
            size=size, location=(0, y, 1.3), rotation=(np.pi / 2, 0, 0)
        )
        material = bpy.data.materials.new("Card")
        nodes.nodes_of(material)
        bpy.context.object.data.materials.append(material)
        return material

    return add


@pytest.mark.parametrize("kind", ["SUN", "POINT", "SPOT", "AREA"])
def test_each_kind_of_lamp_is_as_bright_as_in_cycles(kind, card, painter, bpy, tmp_path):
    card(2)
    bpy.ops.object.light_add(type=kind, location=(0.6, -1.5, 1.3), rotation=(np.pi / 2, 0, 0))
    bpy.context.object.data.energy = {"SUN": 1, "AREA": 10}.get(kind, 40)
    assert np.abs(painter().draw() - by_cycles(bpy.context.scene, tmp_path))[..., :3].mean() < 5


def test_a_surface_is_shaded_beside_one_of_its_own_colour_that_is_nearer(card, painter, bpy):
    bpy.context.scene.camera.data.lens = 180
    card(2)
    card(0.04, y=-0.03)
    row = painter().draw()[32, :, 0].astype(int)
    assert abs(row[32] - row[0]) < 3
    assert max(row[:32].min(), row[32:].min()) < 0.9 * row[32]


def test_a_picture_s_alpha_cuts_a_surface_out(card, painter, bpy):
    tree, image = card(0.6).node_tree, bpy.data.images.new("Hair", 16, 16, alpha=True)
    pixels = np.zeros((16, 16, 4), np.float32)
    pixels[..., 0], pixels[8:, :, 3] = 1, 1
    image.pixels.foreach_set(pixels.ravel())
    node, shader = tree.nodes.new("ShaderNodeTexImage"), tree.nodes["Principled BSDF"]
    node.image = image
    tree.links.new(node.outputs["Color"], shader.inputs["Base Color"])
    tree.links.new(node.outputs["Alpha"], shader.inputs["Alpha"])
    picture = painter().draw()
    assert picture[20, 32, 0] > 150 > 80 > picture[20, 32, 1]
    assert not picture[44, 32, :3].any()


def test_one_sided_hidden_and_procedural_surfaces(card, painter, bpy):
    material, artist = card(0.3), painter()
    material.use_backface_culling = True
    tree, thing = material.node_tree, bpy.context.object
    noise = tree.nodes.new("ShaderNodeTexNoise")
    tree.links.new(noise.outputs["Color"], tree.nodes["Principled BSDF"].inputs["Base Color"])
    assert artist.draw()[32, 32, 0] > 100
    assert artist.plain == {"Card"}
    thing.rotation_euler.z = np.pi
    assert not artist.draw()[..., :3].any()
    thing.rotation_euler.z = 0
    assert artist.draw()[32, 32, 0] > 100
    thing.hide_render = True
    assert not artist.draw()[..., :3].any()


@pytest.mark.parametrize("view", ["hands", "side"])
def test_leaving_out_hidden_backs_changes_nothing(view, staged, painter, monkeypatch):
    from signlang.signlang_addon.blender.render.draft import openings

    scene = staged("HELLO IX:you GIVE", size=(320, 320), view=view)
    numbers = range(1, scene.frame_end, 2)

    def pictures():
        return np.array([p.astype(int) for p in painter().pictures(map(scene.frame_set, numbers))])

    quick = pictures()
    monkeypatch.setattr(openings, "_FEWEST_TRIANGLES", 10**9)
    assert (np.abs(quick - pictures()) > 12).any(axis=-1).mean(axis=(1, 2)).max() < 0.0005


@pytest.mark.parametrize("fault", ["open", "inside out", "partly flipped"])
def test_the_back_of_a_surface_shows_where_it_is_in_view(fault, card, painter, bpy):
    import bmesh

    bpy.ops.mesh.primitive_uv_sphere_add(segments=64, radius=0.2, location=(0, 0, 1.3))
    mesh, ball = bpy.context.object.data, bmesh.new()
    ball.from_mesh(mesh)
    near = [face for face in ball.faces if face.normal.y < -0.8]
    whole = painter().draw()[..., 0] > 0
    if fault == "open":
        bmesh.ops.delete(ball, geom=near, context="FACES")
    else:
        bmesh.ops.reverse_faces(ball, faces=ball.faces if fault == "inside out" else near)
    ball.to_mesh(mesh)
    red = card(0.05, y=0.1)
    red.node_tree.nodes["Principled BSDF"].inputs["Base Color"].default_value = (1, 0, 0, 1)
    picture = painter().draw()
    assert ((picture[..., 0] > 0) == whole).all()
    assert skin(picture.astype(int))[32, 32] == (fault == "open")
