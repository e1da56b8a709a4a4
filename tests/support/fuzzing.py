"""A sample of each kind of file that we parse, and what a user would go on to do with it."""

import json
import os
import re
import shutil
import struct
from itertools import count
from pathlib import Path

import numpy as np

import signlang
from signlang.signlang_addon.formats import face_map_json, job_list, references, vrm
from signlang.signlang_addon.motion.body import signer_body

from . import landmarks
from .damage import damaged

SIGNS = Path(__file__).parents[1] / "fixtures/format-1/signs"
_TIMES = count(1_000_000_000)
_NOTATION = (
    "HELLO(in=0.1,out=0.5,speed=1.5,hold=0.2) [q: YOU++ fs-AB], HOUSE@left IX:HOUSE&me(shake) "
    "me-HELLO-left(size=1.2,turn=10,transition=0.2,domhandreloc=1/2/0,ndomarm=A)."
)
_VRM = {
    "nodes": [{"name": "hand"}, {"name": "smile"}],
    "buffers": [{"uri": "a%20b.bin"}],
    "extensions": {
        "VRMC_vrm_animation": {
            "humanoid": {"humanBones": {"rightHand": {"node": 0}}},
            "expressions": {"preset": {"happy": {"node": 1}}},
        }
    },
}
_WRITTEN = {
    "notation.txt": _NOTATION,
    "text.txt": "Hi, Abba! You greet the houses. Hello you?",
    "index.csv": "path,start,end,words,glosses,priority\nwave.bvh,1000,1700,bye,BYE,0\n",
    "jobs.csv": 'id,sentence,text\n1,"HELLO, YOU",\n2,,Hi\n',
    "rig.face.json": '{"format": 1, "face": {"q": {"Ask": 0.8}}}',
    "rig.gltf": json.dumps(_VRM),
}


def signed(sentence, folder):
    lexicon = signlang.open_lexicon(folder)
    timeline = signlang.make(sentence, [folder / "out/s.json", folder / "out/s.eaf"], lexicon)
    clip = timeline.clip()
    assert np.isfinite(clip.rotations).all() and np.isfinite(clip.translations).all()


def _signing(sentence):
    return lambda path: signed(sentence, path.parent)


def _drafted(path):
    text = path.with_name("text.txt").read_text("utf-8", "replace")
    signed(signlang.gloss(text, path.parent)[0].notation, path.parent)


def _described(path):
    bones, expressions = vrm.humanoid(path)
    assert all(isinstance(name, str) for name in (*dict(bones).values(), *expressions.values()))
    references.parts_of(path)


USES = {
    "wave.bvh": _signing("WAVE IX"),
    "wave.bvh.bones.json": _signing("WAVE"),
    "wave.bvh.corrections.json": _signing("WAVE"),
    "YAWN.bvh.weights.json": _signing("YAWN"),
    "HOUSE.sign": _signing("HOUSE@left"),
    "lexicon.csv": _signing("WAVE"),
    "index.csv": _signing("BYE"),
    "SEEN.pose": _signing("SEEN"),
    "rules.toml": _drafted,
    "text.txt": _drafted,
    "notation.txt": lambda path: signed(path.read_text("utf-8", "replace"), path.parent),
    "jobs.csv": job_list.read,
    "rig.face.json": face_map_json.read,
    "rig.gltf": _described,
}


def write_samples(folder):
    shutil.copytree(SIGNS, folder, dirs_exist_ok=True)
    for name, text in _WRITTEN.items():
        (folder / name).write_text(text, encoding="utf-8")
    clip = signlang.make("A", folder / "out/s.json", folder).clip()
    landmarks.saved(landmarks.filmed(signer_body(), clip[8:14]), folder / "SEEN.pose")
    return folder


def mangled(data, chance, binary=False):
    """Damage to words, to numbers, to lines or to bytes."""
    kind, at = chance.random(), chance.randrange(len(data))
    if binary:
        odd = chance.choice((0, -1, 1e-40, 3e38, float("nan"), float("inf"), 1e6))
        patch = struct.pack("<f", odd) * chance.choice((1, 1, 40, 4000))
        at = chance.choice((at % 20, at, at + (len(data) - at) % 4))
        return (data[:at] + patch + data[at + len(patch) :])[: at if kind < 0.05 else len(data)]
    numbers = list(re.finditer(rb"-?\d+(\.\d+)?", data))
    if kind < 0.35 and numbers:
        found = chance.choice(numbers[: chance.choice((200, None))])
        odd = b"0 -0 -1 0.0000001 1e-300 1e308 999999999 59.9 200 null true [] {} NaN Infinity"
        return data[: found.start()] + chance.choice(odd.split()) + data[found.end() :]
    if kind < 0.5:
        lines = data.splitlines(keepends=True)
        at = chance.randrange(len(lines))
        lines[at : at + chance.randint(0, 2)] = chance.choices(lines, k=chance.randint(0, 3))
        return b"".join(lines)
    if kind < 0.65:
        odd = chance.choice(("²", "٣", "\u2028", "İ", "ß", "\\ud800", "\\u0000", "%00", "*" * 300))
        return data[:at] + chance.choice((odd.encode(), chance.randbytes(3))) + data[at + 1 :]
    return damaged(data, chance)


def try_with(path, data, use):
    """Whether it gave a result. Any error but our own goes through."""
    whole = path.read_bytes()
    path.write_bytes(data)
    os.utime(path, (next(_TIMES),) * 2)  # writes can be closer together than the clock's ticks
    try:
        use(path)
    except signlang.SignLangError:
        return False
    finally:
        path.write_bytes(whole)
    return True
