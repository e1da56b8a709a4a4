"""Random steps of an animator's habits lose nothing. `make test-random` takes a thousand."""

import os
from itertools import pairwise
from typing import NamedTuple

import numpy as np

import signlang
from signlang.signlang_addon.motion import quat
from support.animator import DEEDS, Animator, NothingToDo, add_character
from support.recordings import arm, recording, write_clip

SEED, STEPS = map(int, os.environ.get("SIGNLANG_RANDOM", "1 150").split())
WATCHED = ["Head", "RightHand", "LeftHand", "RightHandIndex3", "LeftHandIndex3"]


class Seen(NamedTuple):
    document: object
    tips: np.ndarray  # of the watched bones, in each frame
    numbers: np.ndarray  # shape keys and a custom property

    def of(self, extent, what):
        first = self.document.frames.start
        return getattr(self, what)[extent.start - first : extent.end - first + 1]

    def surroundings(self):
        """For each segment, the sign or point before it and the one after."""
        found = {}
        for line in self.document.lines:
            leading = [None, *(e for e in line.extents if e.leads), None]
            for pair in pairwise(leading):
                first, last = (e and e.start for e in pair)
                found |= {
                    e.owner: pair
                    for e in line.extents
                    if not e.leads and (first or -1e9) <= e.start < (last or 1e9)
                }
        return found


def look(animator, frames=slice(None)):
    document, bones, face = (
        animator.bench.stored.document,
        animator.armature.pose.bones,
        animator.face.key_blocks,
    )
    scene, watched, tips, numbers = animator.scene, [bones[name] for name in WATCHED], [], []
    for frame in document.frames[frames]:
        scene.frame_set(frame)
        tips.append([bone.tail[:] for bone in watched])
        numbers.append([face["Smirk"].value, face["viseme_aa"].value, bones["Spine"]["squash"]])
    return Seen(document, np.array(tips), np.array(numbers))


def assert_same(now, before):
    assert [line.extents for line in now.document.lines] == [
        line.extents for line in before.document.lines
    ]
    assert (
        np.abs(now.tips - before.tips).max() < 1e-3
        and np.abs(now.numbers - before.numbers).max() < 2e-3
    )


def explained(extent, old, now, before):
    gaps = np.abs(now.of(extent, "tips") - before.of(old, "tips")).max(axis=2).round(4)
    edits = [
        {
            (e.kind, *e.channel[1:], *(key[:3:2] for key in e.keys[:5] if e.kind == "points"))
            for e in seen.document.edits
            if e.owner == extent.owner
        }
        for seen in (before, now)
    ]
    return f"{extent}\n{gaps.T}\nhad {edits[0]}\nhas {edits[1]}"


def hands_in(extents, signing):
    """The watched bones of the hand that signs in any of these, or of the other hand."""
    sides = tuple("Left" if extent.mirror == signing else "Right" for extent in extents)
    return [index for index, name in enumerate(WATCHED) if name.startswith(sides)]


def gloss_of(line, extent):
    return getattr(line.items[extent.uid], "gloss", "")


def resting(line, extents):
    """A hand that rests in one of these signs. RAIN is the one with two hands."""
    return hands_in((e for e in extents if e and gloss_of(line, e) != "RAIN"), signing=False)


def with_the_head(line, extents):
    """A hand that goes along with a span's headshake. DREAM is at the head."""
    return hands_in((e for e in extents if e and gloss_of(line, e) == "DREAM"), signing=True)


def assert_untouched_plays_as_before(now, before, touched):
    """A transition, a hold and a point are made from their neighbours, and count only if those do."""
    layout, around = before.document.layout, (now.surroundings(), before.surroundings())
    # Only the head's corrections run on across signs, and stretch when anything under them is retimed.
    times = [
        [(e.frames, e.first, e.last) for e in s.document.layout.extents] for s in (now, before)
    ]
    watched = range("Head" in touched or times[0] != times[1], len(WATCHED))
    for line, extent in ((own, e) for own in now.document.lines for e in own.extents):
        if (
            extent.owner not in layout
            or extent.uid in touched
            or (extent.kind == "point" and touched)
        ):
            continue
        old = layout[extent.owner]
        if not extent.leads:
            pairs = [[e and (e.owner, e.frames) for e in own[extent.owner]] for own in around]
            if (
                pairs[0] != pairs[1]
                or touched & {"gaps", "Head"}
                or touched & {e.uid for e in around[0][extent.owner] if e}
            ):
                continue
            if touched and any(e and e.kind == "point" for e in around[0][extent.owner]):
                continue
        if (extent.frames, *extent[4:6]) != (
            old.frames,
            *old[4:6],
        ):
            # Fitting to a duration or to a fluent pace retimes every sign.
            settings = [line.settings for line in now.document.lines]
            assert any(own.duration or own.pace == "fluent" for own in settings), extent
        elif extent.leads or not any(line.settings.duration for line in now.document.lines):
            inner = slice(None) if extent.leads else slice(1, -1)
            # A resting hand sinks and sets off as the signs and the transitions around it ask.
            changed = (
                "gaps" in touched or before.document.by_uid[line.uid].sentence != line.sentence
            )
            beside = [extent] if extent.leads else around[0][extent.owner]
            bones = [bone for bone in watched if not (changed and bone in resting(line, beside))]
            gaps = np.abs(now.of(extent, "tips") - before.of(old, "tips"))[inner]
            spans = line.spans or before.document.by_uid[line.uid].spans
            if spans and 0 not in watched and gaps[:, 0].max(initial=0) > 1e-4:
                bones = [bone for bone in bones if bone not in with_the_head(line, beside)]
            assert gaps[:, bones].max(initial=0) < 1e-3, explained(extent, old, now, before)
            assert (
                np.abs(now.of(extent, "numbers") - before.of(old, "numbers"))[1:-1].max(initial=0)
                < 2e-3
            ), extent


def assert_timeline_agrees(animator, seen):
    bench = animator.bench
    timeline, line = (bench.last_timeline() or [bench.timeline()])[0], bench.line
    joints = [timeline.body.skeleton.names.index(name) for name in WATCHED]
    world = timeline.clip().world()
    tips = world.positions[:, joints] + quat.rotate(
        world.rotations[:, joints], timeline.body.skeleton.tails[joints]
    )
    shown = seen.of(line.extents[0]._replace(end=line.end), "tips") + np.array(
        animator.armature.location
    )
    worst = np.abs(tips - shown).max(axis=(1, 2))
    assert worst.max() < 1e-3, (line.start, np.abs(tips - shown).max(axis=2).round(3).T.nonzero())


def test_random_steps_of_editing_lose_nothing(bpy, own_signs, tmp_path):
    for letter, swing in (("A", 25), ("B", 35)):
        write_clip(own_signs / f"{letter}.bvh", recording(arm("Right", -72, swing, 0, 110)))
    (own_signs / "lexicon.csv").write_text("gloss,words\nNAHA,naha\nRAIN,rain\nDREAM,drama\n")
    bpy.context.scene.render.fps = 10
    add_character(bpy, own_signs)
    bpy.ops.signlang.import_signs(directory=str(own_signs))
    bpy.ops.signlang.build_sentence(sentence="NAHA RAIN IX fs-AB")
    animator, done = Animator(bpy, SEED), []
    bpy.ops.ed.undo_push()
    seen = look(animator)
    while len(done) < STEPS:
        deed, animator.keyed, before = animator.pick(*DEEDS), None, seen
        try:
            touched = getattr(animator, deed)()
        except NothingToDo:
            continue
        except (signlang.SignLangError, RuntimeError) as error:
            assert any(
                cause in str(error)
                for cause in (
                    "to point at",
                    "pointed at",
                    "cannot be read at",
                    "no corrections",
                    "No correction",
                    "last frame",
                )
            )
            touched = None if deed in ("run_on", "other_sentence") else set()
        done.append(deed)
        print(len(done), deed, touched, animator.bench.text)
        try:
            animator.pick(animator.bench.follow, animator.bench.refresh)() if deed not in (
                "drag_a_strip",
                "change_rotation_mode",
                "push_down",
            ) else animator.bench.refresh()
        except signlang.SignLangError as error:  # The sentence no longer fits its duration.
            assert "cannot be read at" in str(error)
            animator.bench.configure(duration=None)
            touched = None
        seen = look(animator)
        if touched is not None:
            assert_untouched_plays_as_before(seen, before, touched)
        if (
            animator.keyed
            and (extent := seen.document.layout[animator.keyed[0].owner])[4:6]
            == animator.keyed[0][4:6]
            and extent.frames == animator.keyed[0].frames
        ):
            animator.scene.frame_set(round(extent.frame_at(animator.keyed[1])))
            noisy = any(
                c.modifiers
                for own in [animator.bench.stored.layer]
                for c in own.layers[0].strips[0].channelbags[0].fcurves
            )
            assert noisy or np.abs(np.array(animator.keyed[2]()) - animator.keyed[3]).max() < 2e-3
        assert_timeline_agrees(animator, seen)
        bpy.ops.ed.undo_push()
        aside = animator.pick(*["refresh"] * 8, "undo", "reopen")
        if aside == "undo" and deed != "save_to_lexicon":
            bpy.ops.ed.undo()
            assert_same(look(animator), before)
            bpy.ops.ed.redo()
        elif aside == "reopen":
            bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "scene.blend"))
            bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "scene.blend"))
            bpy.ops.ed.undo_push()
        animator.bench.refresh()
        # Equal edits and extents give equal keys, so a sample of the frames shows the rest.
        some = slice(len(done) % 5, None, 5) if aside == "refresh" else slice(None)
        assert set(animator.bench.stored.document.edits) == set(seen.document.edits)
        assert_same(look(animator, some), Seen(seen.document, seen.tips[some], seen.numbers[some]))
    assert STEPS < 1000 or set(done) == set(DEEDS)
