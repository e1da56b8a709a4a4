"""Keep corrections that run across segments playing as they did when the segments are rearranged.

A correction that loses one of its ends is cut at the seams of the signs that it covers, so that each
sign keeps its part. One that still has both goes on across a sign that is put between them.
"""

from collections import defaultdict
from collections.abc import Callable, Collection, Sequence
from dataclasses import replace
from itertools import pairwise, takewhile

from .bones import Bones
from .edits import Basis, Channel, Edit, Key, at_rest, by_channel, same
from .keys import Laid, crossings, gathered, keys_by_owner, showing, stop_for, values_at
from .layout import END, FAR, NEAR, START, Layout

_Link = tuple[str, float, str, float]  # the owners and times of two neighbouring keys


def rejoined(
    edits: Sequence[Edit],
    bones: Bones,
    old: Layout,
    new: Layout,
    flips: Callable[[str], bool] = lambda _: False,
    cleared: Collection[str] = (),
) -> list[Edit]:
    """The edits for a new layout: mirrored if their owner `flips`, and without the `cleared` owners'."""
    others = [e for e in edits if e.kind != "points" and e.owner not in cleared]
    result = [bones.fitted(edit, True) if flips(edit.owner) else edit for edit in others]
    result += _held_through(result, old, new)
    links = defaultdict[Channel, set[_Link]](set)
    points = []
    for own in by_channel(edits).values():
        linked: set[_Link] = set()
        if not all(edit.closed for edit in own):
            own, linked = _cut(own, old, new, flips, cleared)
        for edit in (edit for edit in own if edit.owner not in cleared):
            confined = _past_hidden_stops(edit, new)
            points.append(bones.fitted(confined, True) if flips(edit.owner) else confined)
            links[points[-1].channel].update(link for link in linked if link[0] == edit.owner)
    for channel, own in by_channel(points).items():
        closed = all(edit.closed for edit in own)
        result += own if closed else _closed(own, new, links[channel])
    return result


def _held_through(edits: Sequence[Edit], old: Layout, new: Layout) -> list[Edit]:
    """What is held from one sign into the next is also held in the signs that are put between them."""
    holds = [e for e in edits if e.kind == "hold" and e.owner in new and new[e.owner].leads]
    begun, found = {(e.owner, e.channel) for e in holds if e.keys[0].values[-1] > 0.999}, []
    for edit in (edit for edit in holds if edit.keys[-1].values[-1] > 0.999):
        later = _covered(new, new[edit.owner].end, FAR)
        added = list(takewhile(lambda owner: owner not in old, later))
        if added and (*later[len(added) : len(added) + 1], edit.channel) in begun:
            keys = tuple(edit.keys[-1]._replace(time=time) for time in (START, END))
            found += [replace(edit, owner=owner, keys=keys) for owner in added]
    return found


def _past_hidden_stops(edit: Edit, layout: Layout) -> Edit:
    """A sign that is trimmed to a key has that key on top of its stop, and needs one farther out."""
    if edit.owner not in layout:
        return edit
    extent, stops = layout[edit.owner], []
    inner = [key for key in edit.keys if key.kind == "own" and START < key.time < END]
    for side, outer, time, edge in (
        (-1, edit.keys[0], START, extent.start),
        (1, edit.keys[-1], END, extent.end),
    ):
        if (outer.time, outer.kind) != (time, "stop"):
            continue
        on_top = next((key for key in inner if abs(extent.frame_at(key.time) - edge) < NEAR), None)
        if on_top is None or at_rest(on_top.values, edit.basis):
            continue
        if stop := stop_for(Laid(edge, edit.owner, on_top), side, edit.basis, layout):
            stops.append(stop[1:])
    return gathered(keys_by_owner([edit]) + stops, edit.channel, edit.basis)[0] if stops else edit


def _link(a: Laid, b: Laid) -> _Link:
    return a.owner, a.key.time, b.owner, b.key.time


def _covered(layout: Layout, first: float, last: float) -> list[str]:
    return [extent.owner for extent in layout.between(first, last) if extent.leads]


def _stop_leaves(a: Laid, b: Laid, old: Layout, new: Layout, basis: Basis) -> bool:
    """Whether a correction ended at a seam by its neighbour's stop, which now lies elsewhere."""
    for key, stop, edge in ((a, b, END), (b, a, START)):
        was, now = (
            abs((own.frame(key.owner, edge) or 0) - (own.frame(stop.owner, stop.key.time) or 0))
            for own in (old, new)
        )
        if stop.rests(basis) and was < NEAR < now:
            return True
    return False


def _cut(
    edits: list[Edit],
    old: Layout,
    new: Layout,
    flips: Callable[[str], bool],
    cleared: Collection[str],
) -> tuple[list[Edit], set[_Link]]:
    """Add keys at the seams where needed. Also return the pairs of keys that may stay joined."""
    channel, basis = edits[0].channel, edits[0].basis
    keys, links, cuts = showing(edits, old), set(), []
    later = {_link(a, b): (a.frame, b.frame) for a, b in pairwise(showing(edits, new))}
    for a, b in crossings(keys, basis):
        if a.owner == b.owner:
            continue
        covered, frames = _covered(old, a.frame, b.frame), later.get(_link(a, b))
        kept = all(owner not in cleared for owner in (a.owner, b.owner, *covered))
        whole, level = kept and flips(a.owner) == flips(b.owner), same(a.key.values, b.key.values)
        if whole and frames and _stop_leaves(a, b, old, new, basis):
            continue
        if whole and frames and (level or _covered(new, *frames) == covered):
            links.add(_link(a, b))
            continue
        seams = [
            (frame, owner, time)
            for owner in covered
            for frame, time in ((old[owner].start, START), (old[owner].end, END))
            if a.frame + NEAR < frame < b.frame - NEAR
        ]
        values = values_at(keys, [frame for frame, _, _ in seams], basis).round(7).tolist()
        own = [Laid(f, o, Key(t, tuple(v))) for (f, o, t), v in zip(seams, values, strict=True)]
        cuts += [one[1:] for one in own]
        # Differing keys with only a transition between them do not run on through any sign.
        for c, d in pairwise([a, *own, b]) if covered or level else ():
            if whole and not (c.rests(basis) or d.rests(basis)):
                links.add(_link(c, d))
    # A first or last key whose stop was deleted goes on for ever, as on any rig.
    links |= {(one.owner, one.key.time, "", side) for one, side in _ends(keys)}
    return gathered(keys_by_owner(edits) + cuts, channel, basis) if cuts else edits, links


def _ends(keys: list[Laid]) -> list[tuple[Laid, int]]:
    return [(keys[0], -1), (keys[-1], 1)] if keys else []


def _closed(edits: list[Edit], layout: Layout, links: set[_Link]) -> list[Edit]:
    """Add stops between keys that have newly become neighbours."""
    channel, basis = edits[0].channel, edits[0].basis
    keys, loose = showing(edits, layout), []
    for a, b in crossings(keys, basis):
        if a.owner != b.owner and _link(a, b) not in links and _covered(layout, a.frame, b.frame):
            loose += [(a, 1), (b, -1)]
    for one, side in _ends(keys):
        loose += [(one, side)] * ((one.owner, one.key.time, "", side) not in links)
    stops = [
        stop[1:]
        for one, side in loose
        if not one.rests(basis) and (stop := stop_for(one, side, basis, layout))
    ]
    return gathered(keys_by_owner(edits) + stops, channel, basis) if stops else edits
