"""Mute the sentences that do not affect a frame, since Blender evaluates all their curves in each."""

from bisect import bisect_right
from collections.abc import Generator, Iterable

import bpy

from ..nla.actions import curves_of
from ..nla.generated import OWNER


class FarTracks:
    """The tracks of an armature's sentences, by their indices among all of its tracks."""

    def __init__(self, armature: bpy.types.Object) -> None:
        tracks = armature.animation_data.nla_tracks if armature.animation_data else ()
        self._ours = {index: track for index, track in enumerate(tracks) if _is_sentence(track)}
        self._starts = [track.strips[0].frame_start for track in self._ours.values()]
        if self._starts != sorted(self._starts) or len(self._starts) < 4:
            self._ours, self._starts = {}, []
        # After each sentence, the earlier ones whose last pose still shows on some channel.
        self._showing: list[set[int]] = []
        latest: dict[str, int] = {}
        for index, track in self._ours.items():
            paths = (curve.data_path for curve in curves_of(track.strips[-1].action))
            latest |= dict.fromkeys(paths, index)
            self._showing.append(set(latest.values()))

    def at(self, first: float, last: float) -> set[int]:
        """The tracks that can be muted for these frames.

        They are all but the sentences that play then, their neighbours, and earlier sentences whose
        last pose still shows on some channel.
        """
        begin, end = (bisect_right(self._starts, frame) for frame in (first, last))
        before, indices = max(begin - 2, 0), list(self._ours)
        return set(indices[:before] + indices[end + 1 :]).difference(*self._showing[before:][:1])

    def muted_for(self, frames: Iterable[float]) -> Generator[float, None, None]:
        """Yield each frame with its far tracks muted. They are all unmuted at the end."""
        muted: set[int] = set()
        try:
            for frame in frames:
                far = self.at(frame, frame)
                for index in far ^ muted:
                    self._ours[index].mute = index in far
                muted = far
                yield frame
        finally:
            for index in muted:
                self._ours[index].mute = False


def _is_sentence(track: bpy.types.NlaTrack) -> bool:
    plain = (
        strip.action and OWNER in strip.action and strip.blend_type == "REPLACE" and not strip.mute
        for strip in track.strips
    )
    return bool(track.strips) and not track.mute and all(plain)
