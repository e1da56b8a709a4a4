"""Drawing the sidebar and the overlays in a real Blender's window, under Xvfb.

It needs the path of that Blender in SIGNLANG_BLENDER, and runs `window_steps.py` there.
"""

import json
import os
import sys
from collections.abc import Iterator
from pathlib import Path
from unittest.mock import patch

from measuring import Result, run
from sentences import long_sentence, signs_at_hand


def in_the_window(folder: Path) -> Iterator[Result]:
    blender = os.environ.get("SIGNLANG_BLENDER")
    if not blender:
        print("Skipped the window: SIGNLANG_BLENDER names no Blender.", file=sys.stderr)
        return
    order = folder / "order.json"
    passages = {count: long_sentence(count) for count in (10, 300)}
    order.write_text(json.dumps([str(signs_at_hand()), passages]))
    screen = ["xvfb-run", "-a", "-s", "-screen 0 1500x1000x24"]
    steps = ["--python", Path(__file__).with_name("window_steps.py"), "--", order]
    # It shares neither preferences nor a shader cache with other programs.
    own = {"BLENDER_USER_RESOURCES": str(folder / "user"), "MESA_SHADER_CACHE_DIR": str(folder)}
    with patch.dict(os.environ, own):
        run(*screen, blender, "--factory-startup", "-p", 0, 0, 1500, 1000, *steps)
    for job, seconds in json.loads(order.with_name("times.json").read_text()).items():
        yield Result(job, seconds)
