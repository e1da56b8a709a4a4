"""Start another Blender, or another Python, that runs this same SignLang."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import suppress
from typing import Any

from .resources import ROOT

# The package is loaded by its path: its folder may have any name, and it need not be enabled there.
_PRELUDE = """
import importlib.util, os, sys
sys.path += [own for own in os.environ["SIGNLANG_PATHS"].split(os.pathsep) if own not in sys.path]
spec = importlib.util.spec_from_file_location("signlang", os.environ["SIGNLANG_PACKAGE"])
sys.modules["signlang"] = signlang = importlib.util.module_from_spec(spec)
spec.loader.exec_module(signlang)
arguments = sys.argv[sys.argv.index("--") + 1 :]
"""
# Our matrices are small, so threads of their own would only take cores from other processes.
ONE_THREAD = dict.fromkeys(
    ("OPENBLAS_NUM_THREADS", "OMP_NUM_THREADS", "MKL_NUM_THREADS", "VECLIB_MAXIMUM_THREADS"), "1"
)


def cores() -> int:
    """The number of cores that this process may use."""
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


def blender_program() -> str:
    """The path of the running Blender. It is empty in plain Python, even with the bpy module."""
    return sys.modules["bpy"].app.binary_path if "bpy" in sys.modules else ""


def start(
    program: str,
    *arguments: str,
    plain: bool = False,
    users_setup: bool = False,
    scratch: str | None = None,
    defaults: Mapping[str, str] | None = None,
    **pipes: Any,
) -> "subprocess.Popen[Any]":
    """Run Python text, which finds `signlang` and its `arguments` ready, in a Blender like this one.

    `plain` asks for Python alone, which starts sooner, and `users_setup` for the user's preferences
    and add-ons. Its temporary files go in `scratch`, and `defaults` fill in its environment.
    """
    text, blender = _PRELUDE + program, blender_program()
    if blender and not plain:
        options = ["--background", *["--factory-startup"] * (not users_setup)]
        command = [blender, *options, "--python-expr", text]
    else:
        # Neither imports from the current folder. Blender's own Python also ignores the PYTHON
        # variables, which may be meant for another one.
        command = [sys.executable, "-I" if blender else "-P", "-c", text]
    own = {
        "SIGNLANG_PACKAGE": str(ROOT / "__init__.py"),
        "SIGNLANG_PATHS": os.pathsep.join(filter(None, sys.path)),
    }
    if scratch:
        own |= dict.fromkeys(("TMPDIR", "TEMP", "TMP"), scratch)
    streams = {"stdin": subprocess.DEVNULL, "stderr": subprocess.STDOUT} | pipes
    return subprocess.Popen(
        [*command, "--", *arguments],
        env={**(defaults or {}), **os.environ, **own},
        start_new_session=True,  # Ctrl-C is for the parent, which then stops its children
        creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        **streams,
    )


def kill(child: "subprocess.Popen[bytes]") -> None:
    """Kill a child at once, together with any program that it started."""
    if child.returncode is None:
        with suppress(OSError):
            if sys.platform == "win32":
                child.kill()
            else:
                os.killpg(child.pid, signal.SIGKILL)
