"""A recorded clip together with the body that performs it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ..support.errors import SignLangError
from .body import Body
from .bone_map import BoneMap, mapped_roles
from .corrections import RoleCorrections
from .lone_hand import lone_hand
from .roles import SIDES
from .skeleton import Clip
from .vector import Array, dot, length

_CALIBRATION_SECONDS = 1.5  # the longest that a calibration pose is held
LONGEST_GLITCH = 0.3  # seconds
_LEAP = 0.2  # metres in one frame, on a usual body


@dataclass(frozen=True, eq=False)
class Take:
    clip: Clip
    body: Body
    trimmed: bool = False  # whether all of the clip is the sign
    warnings: tuple[str, ...] = ()  # from reading its file
    corrections: RoleCorrections = ()  # that were saved to the lexicon
    saved_edits: frozenset[str] = frozenset()  # digests of the edits that those came from
    face: Mapping[str, Array] = field(default_factory=dict)  # recorded shape keys, by frame
    signed: range | None = None  # the frames, where the recording itself shows which hold the sign
    attempt: int | None = None  # which is the sign, from 1; 0 is all of them, and None is found
    left_handed: bool = False  # whether it is mirrored when signed, so that the right hand leads
    planted: bool = False  # whether the character's hips and legs stay as they stand
    notes: tuple[str, ...] = ()  # what was done to find the performance
    written: bool = False  # whether it was worked out from keys or a transcription

    @classmethod
    def of(
        cls, clip: Clip, name: str, warnings: tuple[str, ...] = (), bones: BoneMap = ()
    ) -> "Take":
        if hand := lone_hand(clip.skeleton, mapped_roles(clip.skeleton, bones, name)):
            raise SignLangError(
                f"{name}: this is a hand alone ({hand}), as a glove records it. A sign needs the arms "
                "and the trunk too, which show where the hand is and how it is turned."
            )
        return cls(clip, Body.of(clip, name, bones), warnings=warnings)

    @cached_property
    def performed(self) -> range:
        """The frames that are left without a calibration pose at either end."""
        frames = len(self.clip)
        if self.trimmed or self.signed:
            return self.signed or range(frames)
        window = min(frames // 2 + 2, round(_CALIBRATION_SECONDS * self.clip.fps) + 3, frames)
        first, last = (self._calibration_frames(self.clip[::way][:window]) for way in (1, -1))
        return range(first, frames - last) or range(frames)

    def _calibration_frames(self, beginning: Clip) -> int:
        """How many frames are one frozen pose, from which the arms leap as no person can."""
        poses = beginning.rotations
        frozen = next(
            (i for i in range(1, len(poses)) if np.abs(poses[i] - poses[0]).max() > 1e-3), 0
        )
        if not frozen:
            return 0
        if np.abs(dot(*poses[frozen - 1 : frozen + 1])).min() > 0.99:
            return 0  # No joint turns far when the pose ends.
        around = beginning[
            frozen - 1 : frozen + max(2, min(frozen, round(LONGEST_GLITCH * beginning.fps)))
        ]
        wrists = self.body.positions(around, [f"{side}Hand" for side in SIDES]) / self.body.size
        steps = length(np.diff(wrists[:3], axis=0)).max(axis=1)
        if (length(wrists[2:] - wrists[0]).max(axis=1) < steps[0] / 2).any():
            return 0  # They soon leap back, so the frozen pose is real and the leap is a glitch.
        return frozen if len(steps) == 2 and steps[0] > max(_LEAP, 4 * steps[1]) else 0
