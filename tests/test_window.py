"""Walks through a real window, with the installed zip: `make test-window`."""

import os
import struct
from pathlib import Path

import pytest

from support import studio
from support.processes import ROOT, run, run_script

BLENDER = os.environ.get("SIGNLANG_BLENDER")
pytestmark = pytest.mark.skipif(
    not BLENDER, reason="needs a real Blender and Xvfb: make test-window"
)


def take_walk(archive, folder, size, pictures, *walk):
    """Run a module of `support/window`, and save the pictures that it takes."""
    from PIL import Image

    screen = ["xvfb-run", "-a", "-s", f"-screen 0 {size[0]}x{size[1]}x24 -fbdir {folder}"]
    blender = [BLENDER, "--enable-event-simulate", "-p", 0, 0, *size]
    script = ["--python", ROOT / "tests/support/window/start.py", "--", archive, folder, *walk]
    # The walk shares neither preferences nor a shader cache with other programs.
    own = {"BLENDER_USER_RESOURCES": str(folder / "user"), "MESA_SHADER_CACHE_DIR": str(folder)}
    result = run(*screen, *blender, *script, env=own, timeout=2400)
    for dump in folder.glob("*.xwd"):
        data = dump.read_bytes()
        header = struct.unpack(">25I", data[:100])
        pixels = data[header[0] + 12 * header[19] :]
        picture = Image.frombytes("RGB", header[4:6], pixels, "raw", "BGRX")
        picture.save(pictures / f"{dump.stem}.jpg", quality=85)
    assert result.returncode == 0, result.stdout + result.stderr
    assert "Traceback" not in result.stdout + result.stderr


def test_a_new_users_walk(archive, tmp_path):
    pictures = Path(os.environ.get("SIGNLANG_PICTURES") or tmp_path)
    take_walk(archive, tmp_path, (1600, 1000), pictures, "first_hour")
    assert (tmp_path / "sentence.mp4").stat().st_size > 5000


def test_a_studio_signs_a_programme_and_revises_it(archive, tmp_path):
    studio.write_video(tmp_path / "programme.mp4")
    studio.write_subtitles(tmp_path / "programme.srt")
    pictures = Path(os.environ.get("SIGNLANG_PICTURES") or tmp_path)
    take_walk(archive, tmp_path, (1600, 1000), pictures, "studio")
    studio.check_delivery(tmp_path / "signed.mp4")


@pytest.mark.parametrize("character", ["mixamo", "rigify", "linked"])
def test_an_animators_habits(character, archive, tmp_path, request):
    if character == "mixamo":
        character = request.getfixturevalue("shared") / "rigs/mixamo_named_mpfb_male.fbx"
    elif character == "rigify":
        character = tmp_path / "rigify.blend"
        run_script(ROOT / "tests/support/rigify_rig.py", character)
    take_walk(archive, tmp_path, (1000, 700), tmp_path, "editing", character)
