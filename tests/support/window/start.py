"""Install the zip in this Blender and take a walk: `-- ARCHIVE FOLDER WALK [ARGUMENT...]`.

A walk is a generator, and each yield lets Blender handle events and redraw.
"""

import faulthandler
import importlib
import os
import sys
import traceback
from pathlib import Path

import bpy

INSTALLED = "bl_ext.user_default."


def steps(archive, folder, name, *arguments):
    bpy.ops.extensions.package_install_files(
        filepath=archive, repo="user_default", enable_on_install=True
    )
    # What the walks import as `signlang` is then the installed extension.
    for known in [known for known in sys.modules if known.startswith(f"{INSTALLED}signlang")]:
        sys.modules[known.removeprefix(INSTALLED)] = sys.modules[known]
    sys.path.append(str(Path(__file__).parents[2]))
    os.chdir(folder)
    yield from importlib.import_module(f"support.window.{name}").walk(*arguments)


def tick():
    try:
        return next(walk) or 0.01
    except StopIteration:
        status = 0
    except Exception:
        traceback.print_exc()
        status = 1
    sys.stdout.flush()
    os._exit(status)


faulthandler.enable()
walk = steps(*sys.argv[sys.argv.index("--") + 1 :])
bpy.context.preferences.view.show_splash = bpy.context.preferences.view.show_tooltips = False
bpy.app.timers.register(tick, first_interval=1, persistent=True)
