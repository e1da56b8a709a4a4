"""Run Blender and Python as users do, in processes of their own."""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]


def run(*command, timeout=300, **options):
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONPATH"} | options.pop(
        "env", {}
    )
    return subprocess.run(
        list(map(str, command)),
        capture_output=True,
        text=True,
        timeout=timeout,
        env=environment,
        check=False,
        **options,
    )


def run_script(script, *arguments, **options):
    """Run a script in a fresh Blender of the kind that the tests are in: the program or the module."""
    import bpy

    program = [
        bpy.app.binary_path,
        "--background",
        "--factory-startup",
        "--python-exit-code",
        "1",
        "--python",
    ]
    return run(
        *(program if bpy.app.binary_path else [sys.executable]), script, "--", *arguments, **options
    )
