"""Transcriptions in lexicons and as files, and damaged ones."""

import json
import random
import re
import zipfile
from pathlib import Path

import numpy as np
import pytest

import signlang
from signlang import SignLangError
from signlang.signlang_addon import api
from signlang.signlang_addon.api.pasting import PASTED, pasted
from signlang.signlang_addon.formats import keyed_sign, sigml
from signlang.signlang_addon.lexicon import keyed
from signlang.signlang_addon.motion.body import signer_body
from signlang.signlang_addon.support.resources import table
from support.editing import correct
from support.playing import sign
from support.transcribing import FLAT, gestural, h_sigml, write_sigml

HAND = '<handconfig handshape="fist" extfidir="o" palmor="d"/>'


@pytest.fixture
def folder(tmp_path):
    signs = (
        h_sigml(f"{FLAT} move{way}", gloss)
        for way, gloss in zip("udlr", ("UP", "DOWN", "UP", "RIGHT"), strict=True)
    )
    write_sigml(tmp_path / "signs/many.sigml", *signs, h_sigml(f"{FLAT} parbegin moveo", "BAD"))
    write_sigml(tmp_path / "signs/RIGHT.sigml", h_sigml(f"{FLAT} moveo", "ignored"))
    (tmp_path / "signs/lexicon.csv").write_text(
        f"gloss,words,hamnosys\nDOWN,fall,\nROW,,{FLAT} circleo\nTYPO,,hamfist hampalmx\n"
    )
    return tmp_path / "signs"


def way_of(gloss, folder):
    take = signlang.open_lexicon(folder).take(gloss)
    first, last = take.body.positions(take.clip, ["rightHand"])[[0, -1], 0]
    return np.round((last - first) / 0.11).tolist()


def test_signs_are_named_by_file_gloss_or_row_and_labelled(folder):
    lexicon = signlang.open_lexicon(folder)
    assert {entry.gloss for entry in lexicon} == {
        "UP",
        "UP-2",
        "DOWN",
        "RIGHT",
        "BAD",
        "ROW",
        "TYPO",
    }
    assert {entry.details["origin"] for entry in lexicon} == {"synthesised from a transcription"}
    assert not any(entry.flag("reviewed") for entry in lexicon)
    ways = [way_of(gloss, folder) for gloss in ("UP", "UP-2", "DOWN", "RIGHT")]
    assert ways == [[0, 0, 1], [1, 0, 0], [0, 0, -1], [0, -1, 0]]
    assert signlang.gloss("Fall.", folder)[0].notation.startswith("DOWN")


def test_a_changed_file_is_noticed_and_a_copy_is_whole(folder, tmp_path):
    signlang.copy_lexicon(folder, tmp_path / "copy")
    assert way_of("UP-2", tmp_path / "copy") == [1, 0, 0]
    assert way_of("ROW", tmp_path / "copy") == [0, 0, 0]
    write_sigml(folder / "RIGHT.sigml", h_sigml(f"{FLAT} movei", "IN"), h_sigml(FLAT, "STILL"))
    assert (way_of("IN", folder), way_of("RIGHT", folder)) == ([0, 1, 0], [-1, 0, 0])


def test_a_damaged_sign_spoils_only_itself(folder, tmp_path, command):
    assert sign("UP ROW", folder, tmp_path).segments("sign")
    with pytest.raises(
        SignLangError, match=r"many.sigml, sign 5 \(BAD\): symbol 6, hamparbegin, is never closed"
    ):
        sign("BAD", folder, tmp_path)
    with pytest.raises(
        SignLangError, match=r"csv, TYPO: symbol 2, 'hampalmx', is not HamNoSys. Did"
    ):
        sign("TYPO", folder, tmp_path)
    status, printed = command("make", folder / "many.sigml", "-o", tmp_path / "all.json")
    segments = json.loads((tmp_path / "all.json").read_text())["segments"]
    assert [s["gloss"] for s in segments if s["kind"] == "sign"] == ["UP", "DOWN", "UP-2", "RIGHT"]
    assert status == 0
    assert "BAD is left out" in printed


@pytest.mark.parametrize(
    ("element", "message"),
    [
        (h_sigml(""), "the transcription has no symbols"),
        (
            h_sigml("extfingeru palmd"),
            "symbol 1, hamextfingeru, begins a sign that has no handshape",
        ),
        (h_sigml(f"{FLAT} arcu"), "symbol 6, hamarcu, cannot follow hamlrat"),
        (h_sigml(f"{FLAT} parbegin moveo seqend"), "symbol 8, hamseqend, closes no bracket"),
        (h_sigml(f"{FLAT} seqbegin fast moveo seqend"), "symbol 7, hamfast, follows no movement"),
        (h_sigml(FLAT + " moveo" * 1000), "limit of 1,000 symbols"),
        (h_sigml(FLAT + " seqbegin" * 21), "limit of 20 brackets"),
        (
            h_sigml(FLAT + " seqbegin" * 15 + " moveo" + " repeatfromstartseveral seqend" * 15),
            "limit of 500 movements",
        ),
        (
            gestural(HAND + '<directedmotion direction="x"/>'),
            'element 3, <directedmotion>, has direction="x"',
        ),
        (gestural(HAND.replace("fist", "fsit")), "did you mean fist"),
        (gestural(HAND + "<jump/>"), "element 3, <jump>, is no movement"),
        (gestural(HAND + '<directedmotion direction="o" duration="99"/>'), "in 60 seconds"),
        ("<hns_sign>", "this is not a SiGML file"),
        ("", "the file has no <hns_sign>"),
    ],
)
def test_a_refusal_names_the_symbol_and_its_position(element, message, tmp_path):
    write_sigml(tmp_path / "TEST.sigml", element)
    with pytest.raises(SignLangError, match=f"TEST.sigml: .*{re.escape(message)}"):
        signlang.open_lexicon(tmp_path).take("TEST")


def test_what_is_not_honoured_is_named_for_its_sign(tmp_path):
    odd = h_sigml("flathand extfingero orirelative palmd moveo", nonmanual='<hnm_nose tag="WI"/>')
    write_sigml(tmp_path / "signs/ODD.sigml", odd)
    write_sigml(tmp_path / "signs/PLAIN.sigml", h_sigml(FLAT))
    (warning,) = sign("PLAIN ODD", tmp_path / "signs", tmp_path).warnings
    assert "ODD.sigml: signed without nose WI; an orientation that follows the path." in warning
    (warning,) = pasted("flathand extfingeri palmu stomach lrbeside").take(PASTED).warnings
    assert "without a turn of the right hand, which no wrist can make" in warning


def test_a_file_as_programs_save_it_gives_the_same_signs(tmp_path):
    body = f"<sigml>\r\n{h_sigml(FLAT, 'ÉÉN')}<!-- a note -->{h_sigml(FLAT + ' moveo', 'TWEE')}</sigml>"
    head = '<?xml version="1.0" encoding="{}"?>\n<!DOCTYPE sigml SYSTEM "sigml.dtd">\n'
    for encoding, declared in (
        ("utf-8-sig", "UTF-8"),
        ("utf-16", "UTF-16"),
        ("latin-1", "ISO-8859-1"),
    ):
        (folder := tmp_path / encoding).mkdir()
        (folder / "signs.SIGML").write_bytes((head.format(declared) + body).encode(encoding))
        assert (way_of("één", folder), way_of("TWEE", folder)) == ([0, 0, 0], [0, -1, 0])


def test_pasted_hamnosys_is_signed_and_saved(folder):
    text = "\ue001\ue029\ue03c\n\ue052\ue080 "
    take = pasted(text).take(PASTED)
    assert api.add_hamnosys(folder, "UP", text) == "UP-3"
    assert np.allclose(
        signlang.open_lexicon(folder).take("UP-3").clip.rotations, take.clip.rotations, atol=1e-9
    )
    before = (folder / "lexicon.csv").read_bytes()
    with pytest.raises(SignLangError, match=r"symbol 2, U\+00E9, is not HamNoSys"):
        api.add_hamnosys(folder, "NEW", "\ue001é")
    assert (folder / "lexicon.csv").read_bytes() == before


def test_pasted_hamnosys_is_previewed_and_saved(bpy, tmp_path):
    bpy.ops.signlang.add_signer()
    fields, scene = bpy.context.window_manager.signlang, bpy.context.scene

    def path_of_the_wrist():
        wrist = bpy.context.object.pose.bones["hand.R"]
        frames = scene.frame_preview_start, scene.frame_preview_end
        return np.array([scene.frame_set(frame) or wrist.head.copy() for frame in frames])

    fields.hamnosys = "hamfist hamnonsense"
    with pytest.raises(RuntimeError, match="symbol 2"):
        bpy.ops.signlang.preview_hamnosys()
    fields.hamnosys, fields.gloss = "hamfist hamextfingeru hampalmd hamchest hammoveo", "PUSH"
    bpy.ops.signlang.preview_hamnosys()
    shown = path_of_the_wrist()
    assert shown[0, 1] - shown[1, 1] > 0.05 and not list(tmp_path.iterdir())
    with pytest.raises(RuntimeError, match="Choose a folder"):
        bpy.ops.signlang.save_hamnosys()
    bpy.context.window_manager.signlang_capture.folder = str(tmp_path / "mine")
    bpy.ops.signlang.save_hamnosys()
    bpy.ops.signlang.save_hamnosys()
    assert [entry.gloss for entry in signlang.open_lexicon(tmp_path / "mine")] == ["PUSH", "PUSH-2"]
    assert fields.entry.gloss == "PUSH-2" and np.allclose(path_of_the_wrist(), shown, atol=1e-4)


def test_a_sign_is_compiled_once_for_a_body_and_is_looked_up(folder, tmp_path, monkeypatch):
    compiled, solve = [], keyed.Posing.solve
    monkeypatch.setattr(keyed.Posing, "solve", lambda self: compiled.append(1) or solve(self))
    for text in ("ROW ROW(speed=2) IX:ROW", "ROW@left", "ROW"):
        sign(text, folder, tmp_path)
    assert len(compiled) == 1
    assert signlang.lookup(tmp_path / "s.bvh", folder)[0][0].entry.gloss == "ROW"


def outcome(read):
    try:
        clip = keyed.compile_sign(read(), signer_body()).clip
    except SignLangError:
        return False
    assert np.isfinite(clip.rotations).all()
    return True


SEEDS = [
    f"symmlr {FLAT} parbegin moveo arcu replace fist palmu parend touch repeatfromstart",
    "parbegin finger2 extfingerl palmd plus flathand extfingeror palmu parend "
    "parbegin palm plus fingertip parend close chest moved touch repeatreverse",
    "symmpar alternatingmotion ceeall between pinchall extfingeru palml cheek seqbegin touch thumb seqend "
    "circleo clockd ellipsev repeatcontinue plus fist lowerarm touch nodding",
    f"{FLAT} fusionbegin moved seqbegin brushing stomach seqend mover wavy fusionend fast chin close",
]


def mangled_hamnosys(chance):
    names = [
        name for _, _, row in table("hamnosys")["symbols"] for name in chance.sample(row.split(), 1)
    ]
    words = chance.choice(SEEDS).split()
    for _ in range(chance.randint(1, 3)):
        at, donor = chance.randrange(len(words)), chance.choice(SEEDS).split()
        first = chance.randrange(len(donor))
        words[at : at + chance.randint(0, 2)] = chance.choice(
            [[chance.choice(names)], donor[first : first + 3], []]
        )
    return h_sigml(" ".join(words))


def mangled_gestural(chance):
    def motion(depth):
        if depth and chance.random() < 0.6:
            tag = chance.choice(["par", "seq", "split", "rpt", "tgt"]) + "_motion"
            kind = chance.choice(
                ["swap", "tofroto", "manyrandom", "continue", "reverse", "fromstart"]
            )
            inner = motion(depth - 1) + chance.choice([motion(depth - 1), chance.choice(postures)])
            return f'<{tag} repetition="{kind}" {chance.choice(manners)}>{inner}</{tag}>'
        return chance.choice(simple)

    manners = [
        "",
        'halt="true"',
        'bouncing="true"',
        'speed="3"',
        'alternating="true"',
        'fused="true"',
    ]
    part = '<location_hand location="tip" digits="12"/>'
    postures = [
        '<handconfig handshape="pinch12" specialfingers="5" bend3="141" contactpair="21" palmor="u"/>',
        f"<split_handconfig>{HAND}{HAND}</split_handconfig>",
        f'<handconstellation contact="interlock">{part}{part}</handconstellation>',
        '<handconstellation contact="touch"><location_bodyarm location="chin" contact="touch"/>'
        "</handconstellation>",
        f'<split_location>{part}<location_bodyarm location="elbow" contact="touch"/></split_location>',
        f'<location_bodyarm location="ear" second_location="upperarm">{part}</location_bodyarm>',
        '<handconstellation contact="touch"/>',
        part,
    ]
    simple = [
        '<directedmotion direction="il" curve="u" zigzag_style="wavy"/>',
        f'<circularmotion axis="d" start="l" end="u">{part}</circularmotion>',
        '<wristmotion motion="stircw"/>',
        '<crossmotion cross="x"/>',
        '<fingerplay digits="1"/>',
        "<changeposture/>",
    ]
    hands = chance.choice(
        [
            "",
            'both_hands="true" lr_symm="true"',
            'nondominant="true"',
            'both_hands="true" outofphase="true"',
        ]
    )
    return gestural(
        HAND + "".join(chance.sample(postures, chance.randint(0, 2))) + motion(2), hands
    )


@pytest.mark.parametrize("mangled", [mangled_hamnosys, mangled_gestural])
def test_mangled_signs_give_a_sign_or_our_own_error(mangled):
    chance = random.Random(16)
    files = (f"<sigml>{mangled(chance)}</sigml>".encode() for _ in range(90))
    signs = [sigml.read_signs(data, Path("fuzz.sigml"))[0] for data in files]
    assert sum(outcome(lambda one=one: one.sign) for one in signs) > 25


@pytest.mark.parametrize("file", ["ngt.zip", "bsl.sigml", "indian.zip", "algerian.zip"])
def test_a_sample_of_real_signs_is_signed(file, shared):
    path, chance = shared / "sigml" / file, random.Random(1)
    if path.suffix == ".zip":
        with zipfile.ZipFile(path) as archive:
            names = chance.sample(
                [name for name in archive.namelist() if name.endswith(".sigml")], 15
            )
            signs = [sigml.read_signs(archive.read(name), Path(name))[0] for name in names]
    else:
        signs = chance.sample(sigml.read(path), 15)
    assert sum(outcome(lambda one=one: one.sign) for one in signs) >= 14


@pytest.mark.parametrize("gloss", ["ROW", "UP-2"])
def test_an_edit_is_saved_to_its_own_transcribed_sign(gloss, bpy, folder):
    armature = signlang.add_signer()
    bench, before = signlang.workbench(armature), signlang.open_lexicon(folder).take(gloss)
    bench.build(gloss, signlang.open_lexicon(folder))
    correct(bpy, bench, bench.extent_of(0).start + 5, 30)
    bench.save_corrections(0)
    lexicon = signlang.open_lexicon(folder)
    assert lexicon.take(gloss).corrections != before.corrections
    assert not lexicon.take("UP").corrections
    assert not lexicon.warnings


def mangled_keys(chance):
    clauses = """shape hampinch12 hammiddlefinger; shape A and 5; near chin and chest; touch other-ear
        touch left forearm; near left index end back; at left elbow and palm 4 up; touch left palm; meet
        with thumb base; with wrist pad; move 30 in; circle in then 0 up 3 wide 0.3 times; wave 3 up
        zigzag 2 out 9 times; wrist stirring 60; wiggle thumb; through; halt; arc 9 down; like 0.1"""
    known = re.split(r";|\n", clauses)
    lines = [chance.choice(["loose", ""]), chance.choice(["0 to 2 pose head-down rest", ""])]
    lines.append("0.1 both shape flat, fingers out, palm down, at chest 20 out 9 right")
    for seconds in (0.3, 0.32, 0.9):
        hand = chance.choice(["right", "right", "left", "both"])
        lines.append(f"{seconds} {hand} {','.join(chance.sample(known, chance.randint(0, 2)))}")
    return "\n".join(lines)


def test_mangled_keys_give_a_sign_or_our_own_error(tmp_path):
    chance, path, made = random.Random(16), tmp_path / "X.sign", 0
    for _ in range(60):
        path.write_text(mangled_keys(chance))
        made += outcome(lambda: keyed_sign.read(path))
    assert made > 20
