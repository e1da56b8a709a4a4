"""Write data/video_tools.toml from a folder of the files: python tools/pin_video_tools.py FOLDER

Take the networks' three files from `make video-files`, and fetch the wheels for each system and Python with
`pip download --no-deps --only-binary :all: --platform TAG --python-version 3.N` and the packages
ai-edge-litert, flatbuffers and opencv-python-headless.
"""

import hashlib
import sys
from pathlib import Path

TABLE = Path(__file__).resolve().parents[1] / "data" / "video_tools.toml"
HEADING = """\
# What `signlang get video` downloads, as tools/pin_video_tools.py wrote it. A file with no
# `system` or no `python` serves all of them.
"""
NETWORKS = "0.5.1675471629"  # the version of the package @mediapipe/holistic
TITLES = {
    "ai_edge_litert": "LiteRT",
    "flatbuffers": "FlatBuffers",
    "opencv_python_headless": "OpenCV",
}
LICENCES = {"opencv_python_headless": "Apache-2.0, with FFmpeg under LGPL-2.1"}
SYSTEMS = {
    ("linux", "x86_64"): "linux-x86_64",
    ("linux", "aarch64"): "linux-aarch64",
    ("macosx", "arm64"): "darwin-arm64",
    ("win", "amd64"): "win32-amd64",
}


def pin(path: Path) -> dict[str, object]:
    data, (package, *parts) = path.read_bytes(), path.stem.split("-")
    title = (
        f"{TITLES[package]} {parts[0]}" if parts else f"MediaPipe's holistic networks {NETWORKS}"
    )
    row: dict[str, object] = {
        "title": title,
        "licence": LICENCES.get(package, "Apache-2.0"),
        "bytes": len(data),
        "sha256": hashlib.sha256(data).hexdigest(),
        "file": path.name,
    }
    if path.suffix != ".whl":
        return row | {"source": f"https://cdn.jsdelivr.net/npm/@mediapipe/holistic@{NETWORKS}/"}
    abi, platform = parts[-2:]
    for words, system in SYSTEMS.items():
        if all(word in platform for word in words):
            row["system"] = system
    return row | ({"python": f"3.{abi[3:]}"} if abi.startswith("cp3") else {})


def main(folder: str) -> None:
    text = HEADING
    for path in sorted(Path(folder).iterdir()):
        text += "\n[[file]]\n"
        for key, value in pin(path).items():
            text += f'{key} = "{value}"\n' if isinstance(value, str) else f"{key} = {value}\n"
    TABLE.write_text(text, encoding="utf-8")


if __name__ == "__main__":
    main(sys.argv[1])
