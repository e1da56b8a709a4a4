"""Input past each limit, under a cap on memory and on time: `-- FOLDER [MEGABYTES]`.

It prints each refusal. `MEGABYTES` bounds the files that are filled up to their limit of size.
"""

import gzip
import importlib.util
import io
import os
import resource
import shutil
import sys
import time
import zipfile
from pathlib import Path

os.environ["OPENBLAS_NUM_THREADS"] = "1"  # each thread reserves memory
ROOT = Path(__file__).resolve().parents[2]
spec = importlib.util.spec_from_file_location("signlang", ROOT / "__init__.py")
signlang = sys.modules["signlang"] = importlib.util.module_from_spec(spec)
spec.loader.exec_module(signlang)

import openpyxl  # noqa: E402

from signlang.signlang_addon.formats import hanim, job_list  # noqa: E402

place, *most = sys.argv[sys.argv.index("--") + 1 :]
folder = Path(place) / "signs"
JOINT = "JOINT j%d\n{\nOFFSET 0 1 0\nCHANNELS 1 Xrotation\n"
TOP = "HIERARCHY\nROOT r\n{\nOFFSET 0 0 0\nCHANNELS 1 Xrotation\n"
MOTION = "}\nMOTION\nFrames: %d\nFrame Time: 0.04\n0\n"
KEY = "0 right shape U, fingers up, palm out, at chest\n"


def filled(text, megabytes):
    return text * (min([megabytes, *map(int, most)]) * 990_000 // len(text))


def make(sentence):
    signlang.make(sentence, folder / "s.json", folder)


def signing(sentence):
    return lambda path: make(sentence)


def typed(path):
    make(path.read_text())


def drafted(path):
    signlang.gloss(path.with_name("text").read_text(), folder)


def captured(path):
    signlang.capture(path, folder / "s.bvh")


def opened(path):
    signlang.open_lexicon(path)


def sigml(symbols):
    return f"<sigml><hns_sign><hamnosys_manual>{symbols}</hamnosys_manual></hns_sign></sigml>"


def written_cases():
    x, hand = signing("X"), "<hamfist/><hamextfingeru/><hampalmd/>"
    yield "X.sigml", 21, x
    yield "X.sigml", sigml("<a/>" * 1_000_001), x
    yield "X.sigml", sigml(hand + "<hammoveo/>" * 100_000), x
    yield "X.sigml", sigml(hand + "<hamseqbegin/>" * 900), x
    yield "X.sigml", sigml(hand + "<hammoveo/><hamrepeatfromstartseveral/>" * 400), x
    deep = "<seq_motion>" * 100_000 + "</seq_motion>" * 100_000
    manual = f'<sign_manual><handconfig handshape="fist"/>{deep}</sign_manual>'
    yield "X.sigml", f"<sigml><hamgestural_sign>{manual}</hamgestural_sign></sigml>", x
    yield "lexicon.csv", "gloss,hamnosys\nX,hamfist" + " hammoveo" * 10_000, x


def zipped(files):
    with zipfile.ZipFile(data := io.BytesIO(), "w", zipfile.ZIP_DEFLATED, compresslevel=9) as own:
        for name, pieces in files.items():
            with own.open(name, "w") as file:
                file.writelines(pieces)
    return data.getvalue()


def workbook(rows):
    """One of openpyxl's, with these pieces in place of its sheet's rows."""
    openpyxl.Workbook().save(data := io.BytesIO())
    with zipfile.ZipFile(data) as own:
        files = {name: [own.read(name)] for name in own.namelist()}
    top = (
        b'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>'
    )
    top += b'<row><c t="inlineStr"><is><t>id</t></is></c>'
    top += b'<c t="inlineStr"><is><t>sentence</t></is></c></row>'
    return zipped(files | {"xl/worksheets/sheet1.xml": [top, *rows, b"</sheetData></worksheet>"]})


def packed_cases():
    megabyte = b" " * 1_000_000
    yield "s.zip", zipped({"A.bvh": [megabyte] * 201}), opened
    yield "s.zip", zipped({"a/" * 20_000 + "A.bvh": []}), opened
    yield "jobs.xlsx", 51, job_list.read
    yield "jobs.xlsx", workbook([b'<row r="2000000000"><c><v>1</v></c></row>']), job_list.read
    yield "jobs.xlsx", workbook([b"<row>", *[b"<c/>" * 250_000] * 8, b"</row>"]), job_list.read
    if not most:  # these take seconds
        wide = [b'<row><c r="XFD%d"><v>1</v></c></row>' % row for row in range(2, 2000)]
        yield "jobs.xlsx", workbook(wide), job_list.read
        yield "s.zip", zipped({f"{n}.bvh": [] for n in range(200_001)}), opened
        yield "jobs.xlsx", workbook([megabyte] * 501), job_list.read
        yield (
            "jobs.xlsx",
            workbook([b"<row>" + b"<c/>" * 9999 + b"</row>"] * 9999),
            job_list.read,
        )


def cases():
    """A file's name, its text or else its size in megabytes, and its use."""
    x, wave = signing("X"), signing("WAVE")
    for name, megabytes, use in (
        ("X.bvh", 500, x),
        ("X.sign", 1, x),
        ("X.glb", 2000, x),
        ("X.pose", 1000, x),
        ("lexicon.csv", 50, wave),
        ("wave.bvh.bones.json", 1, wave),
        ("wave.bvh.corrections.json", 100, wave),
        ("wave.bvh.weights.json", 200, wave),
        ("rules.toml", 2, drafted),
        ("s.eaf", 200, make),
        ("s.x3d", 300, hanim.read),
        ("take.txt", 200, captured),
    ):
        yield name, megabytes + 1, use
    yield "X.bvh", TOP + "".join(JOINT % n + "}\n" for n in range(2000)) + MOTION % 1, x
    yield "X.bvh", TOP + "".join(JOINT % n for n in range(201)) + "}\n" * 201 + MOTION % 1, x
    yield "X.bvh", TOP + MOTION % 30_000_001, x
    yield "X.bvh", TOP + MOTION % 1 + filled("10\n", 500), x
    yield "X.bvh", TOP + filled("1 ", 500), x
    yield "X.sign", KEY + "".join(f"{n / 10} right\n" for n in range(1, 501)), x
    yield "X.sign", KEY + "61 right", x
    yield "X.sign", filled("1", 1), x
    yield "lexicon.csv", "gloss\n" + filled("a\n", 50), wave
    yield "jobs.csv", "id,sentence\n" + "1,A\n" * 1_000_001, job_list.read
    yield "s.mms.csv", "maingloss\n" + "A\n" * 100_001, make
    yield "wave.bvh.weights.json", "[" + filled("[],", 200), wave
    yield "wave.bvh.bones.json", "[" * 100_000, wave
    yield "rules.toml", "a = " + "[" * 100_000, drafted
    yield "rules.toml", "a." * 100_000 + "a = 1", drafted
    yield "s.eaf", "<a>" + filled("<a/>", 200), make
    yield "s.x3d", "<X3D>" + filled("<a/>", 300), hanim.read
    yield "s.x3d", "<Group>" * 5000 + "</Group>" * 5000, hanim.read
    yield "s.wrl", "#VRML V2.0 utf8\n" + filled("A{}", 2), hanim.read
    yield "s.wrl", gzip.compress(bytes(1_000_000)) * 301, hanim.read
    yield "take.txt", filled("1 2\n", 200), captured
    yield from written_cases()
    yield from packed_cases()
    yield "text", "hello " * 2000, drafted
    yield "text", "A " * 250_001, typed
    yield "text", "A " * 10_001, typed
    yield "text", "A" * 501, typed
    yield "text", "[q: " * 50_000 + "A " * 50_000, typed
    yield "text", ("A.B," * 120 + " ") * 50, typed
    yield "text", "A(hold=60) " * 300, typed
    yield "text", ("fs-" + "AB" * 200 + "(speed=0.05) ") * 100, typed


used = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize()
resource.setrlimit(resource.RLIMIT_AS, (used + (2 << 30),) * 2)
for name, content, use in cases():
    shutil.rmtree(folder, ignore_errors=True)
    shutil.copytree(ROOT / "tests/fixtures/format-1/signs", folder)
    (folder / "text").write_text("hello")
    with (folder / name).open("wb") as file:
        if isinstance(content, int):
            file.truncate(content * 1_000_000)
        else:
            file.write(content if isinstance(content, bytes) else content.encode())
    del content
    resource.setrlimit(resource.RLIMIT_CPU, (int(time.process_time()) + 30, -1))
    try:
        use(folder / name)
        print("accepted", name, flush=True)
    except signlang.SignLangError as error:
        print("refused", str(error).splitlines()[0][-150:], flush=True)
