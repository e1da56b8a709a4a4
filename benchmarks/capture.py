"""Solving sensor records and landmarks."""

from collections.abc import Iterator
from pathlib import Path

from measuring import Result, median_seconds

import signlang
from signlang.signlang_addon.api.recordings import LiveTake
from signlang.signlang_addon.motion.body import signer_body
from support import landmarks, sensors

SENTENCE = "HELLO MY NAME HOUSE SCHOOL RAIN TOMORROW"


def _performed(folder: Path, fps: float) -> object:
    return signlang.make(
        SENTENCE, folder / "unused.json", settings=signlang.Settings(fps=fps)
    ).clip()


def sensor_records(folder: Path) -> Iterator[Result]:
    body = signer_body()
    read = sensors.worn(body, _performed(folder, 15), noise=1)
    read = sensors.after(
        sensors.stance(body, 5),
        {name: own[[*range(len(own))] * 200][:9995] for name, own in read.items()},
    )
    files = {
        "SLHuman's, with forearm trackers": ("a.txt", sensors.slhuman(read)),
        "without them": ("b.txt", sensors.slhuman(read, forearms=False)),
        "CSV, with five trackers": ("c.csv", sensors.csv_text(sensors.table(read, 15))),
    }
    for job, (name, text) in files.items():
        (folder / name).write_text(text)
        seconds = median_seconds(lambda name=name: signlang.capture(folder / name), runs=3)
        yield Result(f"Read and solve 10,000 records: {job}", seconds, limit=1.0)
    lines, growing = files["without them"][1].splitlines(True), folder / "live.txt"

    def one_by_one() -> None:
        with growing.open("w") as file:
            live = LiveTake(growing)
            for record in range(120):
                print(*lines[6 * record : 6 * record + 6], sep="", end="", file=file, flush=True)
                live.read_on()
                live.pose(body)

    yield Result("120 records, one at a time", median_seconds(one_by_one, runs=3), limit=1.0)


def camera(folder: Path) -> Iterator[Result]:
    found = landmarks.filmed(signer_body(), _performed(folder, 30), noise=1)[:150]
    path = landmarks.saved(found, folder / "take.pose")
    yield Result(
        "Solve 5 s of landmarks, both hands", median_seconds(lambda: signlang.capture(path), runs=3)
    )
