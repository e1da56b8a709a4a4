"""What makes a character's face: the properties to animate for each expression.

A shape key is animated itself, unless the rig drives it. Then the rig's controls are.
"""

from collections.abc import Mapping
from functools import cached_property

import bpy
import numpy as np

from ...language.expressions import Weights
from ...motion.vector import Array
from ...signing.face import RECORDED
from ...support.caches import Recent
from .armature import Rig
from .drivers import controls_behind, driver_of, drivers_of
from .parts import holders_in, with_helpers
from .responses import Response, responses, shares_for
from .rest_pose import stable
from .shape_keys import ShapeKeys
from .targets import Target, has, key_ranges, resting, shape_key

GOES_WITHOUT = "It signs without them."  # ends each warning of what the face cannot show
_responses: Recent[list[Response]] = Recent(8)


class Face(ShapeKeys):
    """A character's shape keys, and the controls that drive them."""

    @classmethod
    def made_editable(cls, armature: bpy.types.Object) -> "Face":
        """The face, after the changes to the file without which strips could not play it.

        The meshes of a library override get overrides of their data, which holds the shape keys.
        A slider takes its value as its default, since Blender adds strips to the default.
        """
        face = cls(armature)
        if not any(map(_is_locked, face.keys)) and not any(map(drivers_of, face.keys)):
            return face
        for thing in face.meshes:
            if _is_locked(thing.data.shape_keys) and not thing.library:
                _override_data(thing)
        face = cls(armature)
        keys = (shape_key(key, name) for key, names in face.expressive.items() for name in names)
        expressive = {control for key in keys for control in face._behind.get(key, ())}
        for control, value in face._controls.items():
            if override := control.holder.override_library:
                override.is_system_override = False
            shapes_body = value and control not in expressive
            if (
                value != control.default
                and not shapes_body
                and not key_ranges(control.holder, {control: value})
            ):
                whole = control.holder.path_resolve(control.data_path)
                control.custom_settings.update(default=np.asarray(whole).tolist())
        return face

    @property
    def holders(self) -> list[bpy.types.ID]:
        """Everything that may hold a target of this face."""
        found = [*self.keys, *(control.holder for control in self._controls)]
        return [holder for holder in dict.fromkeys(found) if not holder.library]

    @cached_property
    def _things(self) -> list[bpy.types.Object]:
        return with_helpers([self.armature, *self.meshes])

    @cached_property
    def _behind(self) -> dict[Target, list[Target]]:
        """The controls of each shape key that has a driver."""
        driven = (
            Target(key, curve.data_path, 0)
            for key in self.keys
            for curve in drivers_of(key)
            if not curve.mute and curve.data_path.endswith(".value") and curve.is_valid
        )
        return {
            target: controls_behind(target)
            for target in driven
            if has(target.holder, target.data_path)  # a driver outlasts its shape key
        }

    @cached_property
    def _controls(self) -> dict[Target, float]:
        """The controls that the face may move, with their resting values. No signing bone is one."""
        if not self._behind:
            return {}
        signing, holders = Rig.as_edited(self.armature).signing_bones, set(holders_in(self._things))
        controls = {
            control: control.read()
            for control in dict.fromkeys(c for own in self._behind.values() for c in own)
            if control.holder in holders
            and not control.holder.library
            and not (control.holder == self.armature and control.bone_channel[0] in signing)
        }
        values = resting(controls)
        return {c: value if c.custom_settings else c.default for c, value in values.items()}

    @cached_property
    def _driven(self) -> dict[Target, int]:
        """The shape keys that controls move, each with its index. One may be a control itself."""
        own = [c for c in self._controls if c.holder in self.keys]
        return {target: index for index, target in enumerate([*self._behind, *own])}

    @cached_property
    def _responses(self) -> list[Response]:
        behind = {target: self._behind.get(target, [target]) for target in self._driven}
        drivers = tuple(
            (driver.type, driver.expression, tuple(c.data_path for c in own))
            for target, own in self._behind.items()
            if (driver := driver_of(target))
        )
        key = stable(self._controls), stable(dict.fromkeys(behind, 0)), drivers
        return _responses.get(
            key, lambda: responses(self._things, behind, self._controls) if self._controls else []
        )

    def _shares(self, weights: Weights) -> tuple[dict[Target, float], dict[int, float]]:
        """For an expression, the weights of free shape keys, and the shares of responses."""
        keys = list(self.keys)
        wanted = {
            shape_key(keys[index], name): weight
            for label, weight in weights.items()
            for index, name in self.lookup.blocks[label]
        }
        free = {t: w for t, w in wanted.items() if t not in self._driven and not t.holder.library}
        goal = np.zeros(len(self._driven))
        for target in wanted.keys() & self._driven.keys():
            goal[self._driven[target]] = wanted[target]
        if not goal.any() or not self._responses:
            return free, {}
        shares = shares_for(self._effects, goal)
        return free, {row: shares[row] for row in np.flatnonzero(shares > 1e-4).tolist()}

    @cached_property
    def _effects(self) -> Array:
        return np.array([response.changes[-1] for response in self._responses])

    def curves(
        self, layers: Mapping[str, Mapping[str, Array]]
    ) -> tuple[dict[str, dict[Target, Array]], list[str]]:
        """For each layer that shows, the amount to add to each target in each frame; and warnings."""
        curves: dict[str, dict[Target, Array]] = {}
        lacking: dict[str, None] = {}
        stuck: dict[str, None] = {}
        controls = list(self._controls)
        for layer, expressions in layers.items():
            amounts: dict[Target, Array] = {}
            shares: dict[int, Array] = {}
            for expression, weights in expressions.items():
                found = (self.map.recorded if layer == RECORDED else self.map.keys_for)(expression)
                free, driven = self._shares(found)
                if not free and not driven and layer != "eyes":
                    whole = layer == "mouth" and (found or not self.map.keys_for("aa"))
                    (stuck if found else lacking)["mouthing" if whole else expression] = None
                for target, share in free.items():
                    amounts[target] = amounts.get(target, 0) + share * weights
                for row, share in driven.items():
                    shares[row] = share * weights + shares.get(row, 0)
            for row, curve in shares.items():
                response = self._responses[row]
                control = controls[response.control]
                amounts[control] = amounts.get(control, 0) + response.amount_for(curve)
            for turn in [t for t in amounts if t.data_path.endswith(".rotation_quaternion")]:
                for index in range(4):  # Blender adds its default for a part that has no curve.
                    amounts.setdefault(turn._replace(index=index), 0 * amounts[turn])
            if amounts:
                curves[layer] = amounts
        causes = (
            ("has no shape keys for", lacking),
            (
                "has only shape keys that are linked, or driven by nothing that can be keyed, for",
                stuck,
            ),
        )
        return curves, [
            f"'{self.armature.name}' {cause}: {', '.join(list(names)[:12])}. {GOES_WITHOUT}"
            for cause, names in causes
            if names
        ]


def _is_locked(key: bpy.types.Key) -> bool:
    """Whether strips on it would be refused, or lost when the file is next opened."""
    override = key.user.override_library
    return bool(key.library or (override and override.is_system_override))


def _override_data(thing: bpy.types.Object) -> None:
    if thing.override_library:
        thing.override_library.is_system_override = False
    if thing.data.library:
        thing.data = thing.data.override_create()
    thing.data.override_library.is_system_override = False
