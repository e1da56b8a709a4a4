"""A timeline as JSON, for programs that need to know what is signed when."""

import json
from pathlib import Path
from typing import Any

from ..language.cues import CueState
from ..signing.checks import check
from ..signing.tiers import Phase
from ..signing.timeline import FAILED, Segment, Timeline
from ..support.errors import without_folders

FORMAT = 1


def _segment(segment: Segment, timeline: Timeline) -> dict[str, Any]:
    data: dict[str, Any] = {"kind": segment.kind}
    fps, face = (
        timeline.fps,
        () if segment.item is None else timeline.sentence.faces[segment.item],
    )
    if segment.gloss:
        data["gloss"] = segment.gloss
    data.update(start=round(segment.start / fps, 9), end=round(segment.end / fps, 9))
    if sign := segment.performance:
        data.update(clip_in=round(sign.clip_in, 9), clip_out=round(sign.clip_out, 9))
        data.update(hand=_hand(list(sign.hands)), centroid=sign.centroid.round(6).tolist())
    if segment.targets:
        targets = {side: position.round(6).tolist() for side, position in segment.targets}
        data.update(hand=_hand(list(targets)), target=next(iter(targets.values())), targets=targets)
    if face and segment.kind != "transition":
        data["face"] = list(face)
    if segment.mouth and timeline.face["mouth"]:
        data["mouth"] = segment.mouth
    return data


def _phase(phase: Phase, fps: float) -> dict[str, Any]:
    data: dict[str, Any] = {"kind": phase.doing} | ({"name": phase.name} if phase.name else {})
    data.update(start=round(phase.start / fps, 9), end=round(phase.end / fps, 9))
    return data | ({} if phase.target is None else {"target": phase.target.round(6).tolist()})


def _cue(state: CueState) -> dict[str, Any]:
    times = {"cue_start": state.cue.start, "cue_end": state.cue.end}
    times |= {name: getattr(state, name) for name in ("start", "end", "late", "overrun")}
    return {
        "name": state.cue.name,
        "state": state.state,
        **{name: None if time is None else round(time, 6) for name, time in times.items()},
        **{name: getattr(state, name) for name in ("fluent", "haste", "text", "glosses")},
        "fault": without_folders(state.fault),
    }


def _hand(sides: list[Any]) -> str:
    return "both" if len(sides) == 2 else sides[0]


def write(path: Path, timeline: Timeline) -> None:
    body, fps = timeline.body, timeline.fps
    data = {
        "format": FORMAT,
        "fps": int(fps) if fps == int(fps) else fps,
        "bones": {role: bone for role, bone in body.bone_names().items() if "Palm" not in role},
        "warnings": list(map(without_folders, timeline.warnings)),
        "checks": [
            {"kind": kind, "frame": frame, "time": round(frame / fps, 6), "message": message}
            for message, frame, kind in check(timeline)
            if kind not in ("warning", "cue", FAILED)
        ],
        "segments": [_segment(segment, timeline) for segment in timeline.segments],
        "dominant": timeline.tiers.dominant,
        "tiers": {
            name: [_phase(phase, fps) for phase in tier.phases if phase.end > phase.start]
            for name, tier in timeline.tiers.by_name().items()
        },
    }
    if timeline.cues:
        data["cues"] = list(map(_cue, timeline.cues))
    path.write_text(json.dumps(data, ensure_ascii=False, indent=1) + "\n", encoding="utf-8")
