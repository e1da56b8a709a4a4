"""Run a signlang command in Blender, with nothing installed:

blender --background --python headless.py -- make "HELLO" -o hello.mp4
"""

import importlib
import importlib.util
import sys
import traceback
from pathlib import Path


def main() -> int:
    # The folder may have any name, so it is loaded as a package by its path.
    spec = importlib.util.spec_from_file_location(
        "signlang", Path(__file__).resolve().with_name("__init__.py")
    )
    assert spec and spec.loader
    sys.modules["signlang"] = package = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(package)
    # What `make zip` has fetched serves a Blender that lacks these libraries.
    sys.path += map(str, sorted(Path(__file__).resolve().with_name("wheels").glob("*.whl")))
    arguments = sys.argv[sys.argv.index("--") + 1 :] if "--" in sys.argv else sys.argv[1:]
    cli = importlib.import_module("signlang.signlang_addon.cli")
    cli.tune_process()
    return cli.main(arguments)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except Exception:  # Blender would print it and then exit 0
        traceback.print_exc()
        sys.exit(1)
