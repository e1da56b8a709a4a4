"""Find out, by trying them on a copy, how far to move a rig's controls for what they drive."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

import bpy
import numpy as np

from ...motion.vector import Array
from ...support.caches import Recent
from .drivers import controls_behind, driver_of
from .mannequin import Mannequin, mannequin
from .parts import with_helpers
from .targets import Target

_FIRST_TRIES = np.concatenate([[0], 4.0 ** np.arange(-5, 5)])  # from a millimetre to 256 units
_STEPS, _NARROWINGS = 15, 2
_NOTICED = 0.02  # the least change of a shape key that counts


class Response(NamedTuple):
    """What moving one control in one direction does, up to where it has its whole effect."""

    control: int  # an index in the controls that were tried
    amounts: Array  # (steps,): added to the control
    changes: Array  # (steps, driven): of each driven property

    def amount_for(self, shares: Array) -> Array:
        """What to add to the control for these shares of its whole effect."""
        leading = self.changes[:, np.argmax(self.changes[-1])]
        rising = np.maximum.accumulate(leading) / leading[-1]
        return np.interp(shares, rising, self.amounts) * (shares > 0)


def responses(
    things: Sequence[bpy.types.Object],
    behind: Mapping[Target, list[Target]],
    rest: Mapping[Target, float],
) -> list[Response]:
    """Try the controls of `rest` from those values. `behind` has the controls of each driven property."""
    controls, driven = list(rest), list(behind)
    reach = np.array([[control in behind[each] for each in driven] for control in controls])
    found = []
    with mannequin(things) as copy:
        copy.set(rest)
        at_rest = _read(copy, driven)
        for group in _independent(reach):
            tried = [controls[each] for each in group]
            starts = np.array([rest[control] for control in tried])
            room = np.array(list(map(_limits, tried))) - starts[:, None]
            for sign in (1, -1):
                amounts = np.clip(sign * _FIRST_TRIES[:, None], *room.T)
                for narrowing in range(_NARROWINGS + 1):
                    changes = np.array(
                        [_tried(copy, tried, starts + row, driven) for row in amounts]
                    )
                    own = (changes - at_rest)[:, None] * reach[group]  # (steps, controls, driven)
                    if narrowing == _NARROWINGS or own.max() < _NOTICED:
                        break
                    effects = np.minimum(own.max(axis=2), 1)
                    whole = np.argmax(effects >= effects.max(axis=0) - 1e-4, axis=0)
                    amounts = np.linspace(0, amounts[whole, np.arange(len(group))], _STEPS)
                found += [
                    Response(control, amounts[:, column], own[:, column])
                    for column, control in enumerate(group)
                    if own[-1, column].max() >= _NOTICED
                ]
            copy.set(dict(zip(tried, starts.tolist(), strict=True)))
    return found


def _limits(control: Target) -> tuple[float, float]:
    """A bone is turned by less than a quarter turn, past which its other angles would jump."""
    most = {"rotation_quaternion": 0.95, "rotation_euler": 1.5}.get(
        control.data_path.rpartition(".")[2]
    )
    return (control.default - most, control.default + most) if most else control.limits


def _read(copy: Mannequin, driven: Sequence[Target]) -> Array:
    holders = {holder: copy.evaluated(holder) for holder in {target.holder for target in driven}}
    return np.array([holders[holder].path_resolve(path) for holder, path, _ in driven])


def _tried(copy: Mannequin, controls: list[Target], values: Array, driven: list[Target]) -> Array:
    copy.set(dict(zip(controls, values.tolist(), strict=True)))
    return _read(copy, driven)


def _independent(reach: Array) -> Iterator[list[int]]:
    """Groups of controls that drive nothing in common, and so can be tried at once."""
    waiting = list(range(len(reach)))
    while waiting:
        group, taken = [], np.zeros(reach.shape[1], bool)
        for control in waiting:
            if not (taken & reach[control]).any():
                group.append(control)
                taken |= reach[control]
        waiting = [control for control in waiting if control not in group]
        yield group


def shares_for(effects: Array, wanted: Array) -> Array:
    """How much of each effect, from none to all, comes nearest to what is wanted.

    `effects` is (responses, driven), and `wanted` is (driven,).
    """
    shares, left = np.zeros(len(effects)), wanted.astype(float)
    helpful = np.flatnonzero(effects @ wanted > 0).tolist()
    for _ in range(50):
        before = shares.copy()
        for row in helpful:
            effect = effects[row]
            share = min(max(shares[row] + effect @ left / (effect @ effect), 0), 1)
            left -= (share - shares[row]) * effect
            shares[row] = share
        if np.abs(shares - before).max(initial=0) < 1e-6:
            break
    return shares


_switches: Recent[tuple[int, float] | None] = Recent(64)


def switching_off(influence: Target) -> dict[Target, float]:
    """What to key for a constraint to have no influence: that itself, or the slider that drives it."""
    armature: Any = influence.holder
    if (driver := driver_of(influence)) is None:
        return {influence: 0.0}
    sliders = [control for control in controls_behind(influence) if control.holder == armature]

    def find() -> tuple[int, float] | None:
        with mannequin(with_helpers([armature])) as copy:
            for index, slider in enumerate(sliders):
                for value in (0.0, 1.0, *filter(np.isfinite, slider.limits)):
                    if _tried(copy, [slider], np.array([value]), [influence])[0] < 1e-4:
                        return index, value
                copy.set({slider: slider.read()})
        return None

    paths = tuple(slider.data_path for slider in sliders)
    key = armature.session_uid, influence.data_path, driver.expression, paths
    found = _switches.get(key, find)
    return {sliders[found[0]]: found[1]} if found else {}
