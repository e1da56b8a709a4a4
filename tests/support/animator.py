"""A seeded animator, who does to a scene whatever the sidebar and Blender's editors allow.

Each deed returns the ids of the items that it touched, or None if it touched them all.
"""

import contextlib
import random

import numpy as np

import signlang
from signlang.signlang_addon.blender.nla.actions import curves_of
from support.editing import in_editor, press_i, strips, tab, turn

GLOSSES = ["NAHA", "RAIN", "DREAM", "NAGOYA"]
LIMBS = ["RightForeArm", "LeftForeArm", "RightHand", "LeftHandIndex1", "Spine1"]
FACE = ["viseme_aa", "viseme_O", "browInnerUp", "Smirk"]


class NothingToDo(Exception):
    """The scene has nothing to do a deed to."""


def add_character(bpy, signs):
    """A skeleton with a face of one vertex, which Blender evaluates quickly."""
    armature, _ = signlang.import_clip(signs / "RAIN.bvh")
    armature.name, armature.animation_data.action = "Signer", None
    armature.pose.bones["LeftForeArm"].rotation_mode = "XYZ"
    armature.pose.bones["Spine"]["squash"] = 0.25
    for bone in armature.pose.bones:
        bone.matrix_basis.identity()
    armature.location.z = 1
    face = bpy.data.objects.new("Face", bpy.data.meshes.new("Face"))
    face.data.from_pydata([(0, 0, 0)], [], [])
    face.parent = armature
    bpy.context.collection.objects.link(face)
    for name in ("Basis", *FACE):
        face.shape_key_add(name=name).value = 0
    return armature


class Animator:
    def __init__(self, bpy, seed):
        self.bpy, self.chance = bpy, random.Random(seed)
        self.keyed = None  # a check that the pose which was just keyed still shows

    def __getattr__(self, name):
        bpy = self.bpy
        return {
            "armature": lambda: bpy.data.objects["Signer"],
            "bench": lambda: signlang.workbench(self.armature),
            "scene": lambda: bpy.context.scene,
            "sidebar": lambda: bpy.context.scene.signlang_editor,
            "operators": lambda: bpy.ops.signlang,
            "face": lambda: bpy.data.objects["Face"].data.shape_keys,
        }[name]()

    def pick(self, *options):
        return self.chance.choice(options)

    def go_to(self, *kinds, inside=False):
        """Put the playhead on a segment of the active sentence, and choose its row."""
        found = [e for e in self.bench.line.extents if e.kind in kinds and e.frames > 2 * inside]
        if not found:
            raise NothingToDo
        extent = self.chance.choice(found)
        margin = inside or (not extent.leads and extent.frames > 1)
        self.scene.frame_set(self.chance.randint(extent.start + margin, extent.end - margin))
        self.bench.choose(self.scene.frame_current)
        return self.bench.stored.document.layout.at(self.scene.frame_current)

    def anywhere(self):
        return self.go_to("sign", "sign", "letter", "point", "transition", "hold")

    def strip_of(self, extent):
        return next(
            s for s in strips(self.armature) if s.action.get("signlang_owner") == extent.owner
        )

    def pose(self, bone=None):
        return turn(
            self.armature, bone or self.pick(*LIMBS), self.pick(-25, 10, 80), self.pick(*"XYZ")
        )

    def expect(self, extent, read):
        """What `read` gives now must show at the same time of this segment once the sentence follows."""
        self.keyed = extent, extent.time_at(self.scene.frame_current), read, np.array(read())

    def expect_bone(self, extent, bone):
        name = bone.name
        if extent.kind in ("sign", "letter"):  # Others are generated anew from their neighbours.
            self.expect(extent, lambda: self.armature.pose.bones[name].matrix_basis)

    def own_keys(self):
        """The curves of one limb's correction in one sign, each with its keys there."""
        found = {}
        for curve in curves_of(self.bench.stored.layer):
            for key in (
                curve.keyframe_points
                if any(f'"{limb}"' in curve.data_path for limb in LIMBS)
                else ()
            ):
                extent = self.bench.stored.document.layout.at(key.co.x)
                if key.type == "KEYFRAME" and extent.leads and extent.start < key.co.x < extent.end:
                    found.setdefault((curve.data_path, extent), []).append((curve, key))
        if not found:
            raise NothingToDo
        path, extent = self.chance.choice(sorted(found))
        return extent, found[path, extent]

    # The sidebar

    def set_field(self):
        extent = self.go_to("sign", "letter", "point")
        fields = {
            "speed": [0.7, 1, 1.5],
            "hold": [0, 0.2],
            "transition": [0, 0.3],
            "hand": ["left", "right"],
        }
        fields |= {
            "sign": {
                "clip_in": [0.9, 1.1],
                "clip_out": [1.5, 1.7],
                "place": ["", "left"],
                "origin": ["", "me"],
                "size": [1, 1.2],
                "turn": [0, 20],
                "repeat": [0, 0, 1],
                "mouth": ["", "mama"],
            },
            "letter": {"letter": [0.2, 0.4], "mouth": ["", "off"]},
            "point": {
                "target": ["me", "left", ""],
                "shake": [0, 1],
                "drop": [0, 1],
                "hands": ["both", "right"],
            },
        }[extent.kind]
        name = self.pick(*fields)
        setattr(self.sidebar, name, self.pick(*fields[name]))
        return {extent.uid}

    def set_face(self):
        extent = self.go_to("sign", "point")
        self.sidebar.face = self.pick("", "q", "neg")
        return {extent.uid, "Head"}

    def set_style(self):
        fields = {
            "dominant": ["left", "right"],
            "pointing": ["aim", "place"],
            "transitions": ["natural", "linear"],
            "transition_time": [0, 0.25],
            "pace": ["recorded", "fluent"],
            "tempo": [1, 1.3],
            "mood": ["neutral"],
            "duration": [0, 0, 4],
            "spelling_rate": [2, 3],
            "group": [0, 2],
            "gaze": [0, 1],
            "mouthing": [0, 1],
            "blinks": [0, 1],
        }
        name = self.pick(*fields)
        setattr(self.sidebar, name, self.pick(*fields[name]))
        return {"gaps"} if name in ("transitions", "transition_time", "blinks") else None

    def move_sentence(self):
        self.sidebar.start += self.pick(-3, 4)
        return set()

    def type_text(self):
        self.sidebar.source = "rain"
        words = [word for word in self.bench.text.split() if "[" not in self.bench.text]
        if len(words) > 5 or not words:
            raise NothingToDo
        words.insert(self.chance.randrange(len(words) + 1), self.pick(*GLOSSES, "RIAN"))
        self.sidebar.text = " ".join(words)
        return {"Head"}

    def insert(self):
        if len(self.bench.items) > 5:
            raise NothingToDo
        self.bench.insert(
            self.chance.randint(0, len(self.bench.items)),
            self.pick(*GLOSSES, "IX:me", "IX", ",", "fs-AB"),
        )
        return {"Head"}

    def remove(self):
        if (
            sum(extent.kind == "sign" for extent in self.bench.line.extents) < 2
            or len(self.bench.items) < 4
        ):
            raise NothingToDo
        self.bench.remove(self.chance.randrange(len(self.bench.items)))
        return {"Head"}

    def move(self):
        count = len(self.bench.items)
        self.bench.move(self.chance.randrange(count), self.chance.randrange(count))
        return {"Head"}

    def other_sentence(self):
        if len(self.bench.stored.document.lines) == 1:
            self.operators.new_sentence()
            self.bench.build("DREAM")
        elif self.bench.stored.active and self.chance.random() < 0.6:
            self.operators.remove_sentence()
        else:
            self.sidebar.sentence = 1 - self.sidebar.sentence
        return {"Head"}

    def add_control_point(self):
        extent, bone = self.anywhere(), self.pose()
        self.expect_bone(extent, bone)
        self.bench.add_control_point([bone.name])
        return {extent.uid}

    def move_hand(self):
        extent = self.go_to("sign", "letter", "point")
        self.operators.move_hand(side=self.pick("left", "right"), offset=(0.01, 0, 0.03))
        return {extent.uid}

    def move_point(self):
        extent = self.go_to("point")
        self.operators.move_point(offset=(0.02, 0, 0.02))
        return {extent.uid}

    def hold(self):
        extent, first = self.go_to("sign", inside=True), self.scene.frame_current
        self.operators.apply_handshape(shape=self.pick("V", "B"), side="right")
        self.expect_bone(extent, self.armature.pose.bones["RightHandIndex2"])
        self.operators.hold_pose(part="right", last=first + 6, ease=0.1)
        return {e.uid for e in self.bench.stored.document.layout.between(first - 5, first + 11)}

    def run_on(self):
        extent = self.go_to("sign", inside=True)
        self.bench.add_control_point([self.pose("Head").name])
        self.bench.run_on(min(self.scene.frame_current + 14, self.bench.line.end), ["Head"])
        return {extent.uid, "Head"}

    def clear(self):
        self.anywhere()
        uid = self.bench.uid(self.sidebar.row)
        self.operators.clear_edits()
        return {uid, self.bench.line.uid, "Head"}

    def save_to_lexicon(self):
        extent = self.go_to("sign")
        gloss = self.bench.line.items[extent.uid].gloss
        self.operators.save_corrections()
        lines = self.bench.stored.document.lines
        self.bench.refresh()
        return {
            "Head",
            *(
                uid
                for line in lines
                for uid, item in line.items.items()
                if getattr(item, "gloss", "") == gloss
            ),
        }

    def bake(self):
        self.bench.bake()
        self.bench.refresh()
        return set()

    # Blender's own tools

    def press_i(self):
        extent, bone = self.anywhere(), self.pose()
        self.expect_bone(extent, bone)
        assert press_i(bone, options=self.pick(set(), {"INSERTKEY_AVAILABLE"}))  # as auto-key does
        return {extent.uid}

    def key_a_shape_key(self):
        extent, block = self.go_to("sign", inside=True), self.face.key_blocks["Smirk"]
        block.value = self.pick(0.3, 0.9)
        self.expect(extent, lambda: self.face.key_blocks["Smirk"].value)
        block.keyframe_insert("value")
        return {extent.uid}

    def key_a_property(self):
        extent, bone = self.go_to("sign", inside=True), self.armature.pose.bones["Spine"]
        bone["squash"] = self.pick(0.6, 0.9)
        self.expect(extent, lambda: self.armature.pose.bones["Spine"]["squash"])
        bone.keyframe_insert('["squash"]')
        return {extent.uid}

    def move_keys(self):
        extent, keys = self.own_keys()
        middle, by = (extent.start + extent.end) / 2, self.pick(0.5, 0.8)
        for _, key in keys:
            key.co_ui.x = middle + (key.co.x - middle) * by
        for curve, _ in keys:
            curve.update()
        return {extent.uid}

    def change_a_key(self):
        extent, keys = self.own_keys()
        curve, key = self.pick(*keys)
        key.co_ui.y += 0.05
        curve.update()
        return {extent.uid}

    def delete_keys(self):
        extent, keys = self.own_keys()
        for curve, key in reversed(keys):
            curve.keyframe_points.remove(key)
        return {extent.uid}

    def ease_keys(self):
        extent, keys = self.own_keys()
        kind = self.pick("BEZIER", "SINE", "CONSTANT", "BACK")
        for curve, key in keys:
            key.interpolation, key.handle_right_type = kind, "FREE"
            key.handle_right = key.co.x + 0.7, key.co.y + 0.02
            curve.update()
        return {extent.uid}

    def add_a_modifier(self):
        extent, keys = self.own_keys()
        noise = keys[-1][0].modifiers.new("NOISE")
        noise.strength, noise.use_restricted_range = 0.1, True
        noise.frame_end, noise.frame_start = extent.end - 1, extent.start + 1
        return {extent.uid}

    def tweak(self):
        extent = self.anywhere()
        tab(self.bpy, self.armature, self.strip_of(extent))
        if self.chance.random() < 0.8 and extent.start < self.scene.frame_current < extent.end:
            self.scene.frame_set(self.scene.frame_current)
            bone = self.pose(self.pick("RightHand", "LeftForeArm"))
            self.expect_bone(extent, bone)
            press_i(bone)
        tab(self.bpy, self.armature)
        return {extent.uid}

    def edit_a_strip_s_curve(self):
        extent = self.go_to("sign", "letter", "point", "transition", "hold")
        curve = self.pick(
            *(c for c in curves_of(self.strip_of(extent).action) if "RightForeArm" in c.data_path)
        )
        points, deed = curve.keyframe_points, self.pick("raise", "thin", "noise")
        for key in list(points)[1:-1][::-1]:
            if deed == "raise":
                key.co.y += 0.04
            elif deed == "thin":
                points.remove(key)
        if deed == "thin":
            points[0].interpolation = "BEZIER"
            curve.update()
        if deed == "noise" and extent.frames > 2 and len(curve.modifiers) < 2:
            noise = curve.modifiers.new("NOISE")
            noise.strength, noise.use_restricted_range = 0.05, True
            noise.frame_end, noise.frame_start = 1.5, 0.5
        return {extent.uid}

    def edit_the_face(self):
        extent, start = self.go_to("sign", inside=True), self.bench.line.start
        found = [
            s for s in strips(self.face) if s.frame_start == start and "mouth" in s.action.name
        ]
        curves = [c for s in found for c in curves_of(s.action) if "viseme_aa" in c.data_path]
        if not curves:  # Mouthing is off, or no word of this sentence opens the mouth.
            raise NothingToDo
        curve = self.pick(*curves)
        frame = self.scene.frame_current - start
        for at, value in [
            (frame + by, curve.evaluate(frame + by) + 0.2 * (not by)) for by in (-1, 1, 0)
        ]:
            curve.keyframe_points.insert(at, value).interpolation = "LINEAR"
        return {extent.uid}

    def drag_a_strip(self):
        extent = self.go_to("sign", "letter", "point")
        strip, deed = self.strip_of(extent), self.pick("slide", "scale")
        if deed == "slide":
            strip.frame_start_raw, strip.frame_end_raw = extent.start + 1, extent.end + 1
        else:
            strip.scale = max(extent.frames - 1, 1) / extent.frames
        return {extent.uid, "gaps", "Head"}

    def push_down(self):
        with in_editor(self.bpy, "DOPESHEET_EDITOR"), contextlib.suppress(RuntimeError):
            self.bpy.context.space_data.mode = "ACTION"
            self.bpy.ops.action.push_down()
        return set()

    def change_rotation_mode(self):
        bone = self.armature.pose.bones["LeftHandIndex1"]
        bone.rotation_mode = self.pick("QUATERNION", "XYZ", "ZXY")
        document = self.bench.stored.document
        # As on any rig, a modifier plays only while the bone turns by its curve.
        curves = (c for c in curves_of(self.bench.stored.layer) if bone.name in c.data_path)
        ranges = ((one.frame_start, one.frame_end) for c in curves for one in c.modifiers)
        return {extent.uid for ends in ranges for extent in document.layout.between(*ends)} | {
            int(e.owner.partition("/")[0]) for e in document.edits if e.channel.bone == bone.name
        }


DEEDS = [
    *(
        name
        for name in vars(Animator)
        if name
        not in (
            "pick",
            "go_to",
            "anywhere",
            "strip_of",
            "pose",
            "expect",
            "expect_bone",
            "own_keys",
        )
        and name[0] != "_"
    ),
    *["set_field"] * 4,
    *["add_control_point", "press_i", "insert", "remove", "move"] * 2,
]
