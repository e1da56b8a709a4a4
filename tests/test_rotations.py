"""Seeded properties of the quaternion functions, against plain matrices."""

from itertools import permutations

import numpy as np
import pytest

from signlang.signlang_addon.motion import quat
from signlang.signlang_addon.motion.skeleton import Clip, Skeleton
from signlang.signlang_addon.motion.vector import Z, unit
from support.playing import axis_matrix

ORDERS = ["".join(order) for order in permutations("XYZ")]


def rotations(seed, count=300):
    return unit(np.random.default_rng(seed).normal(size=(count, 4)))


def same(a, b):
    return quat.angle(quat.relative(a, b)).max() < 1e-7


def test_products_and_rotated_vectors_agree_with_matrices():
    a, b, v = rotations(1), rotations(2), rotations(3)[:, 1:]
    assert np.allclose(quat.to_matrix(quat.mul(a, b)), quat.to_matrix(a) @ quat.to_matrix(b))
    assert np.allclose(quat.rotate(a, v), (quat.to_matrix(a) @ v[..., None])[..., 0])


@pytest.mark.parametrize(
    "shapes",
    [((), ()), ((), (9, 5)), ((9, 1), (9, 5)), ((1,), (9, 5)), ((9, 1), (5,)), ((5,), (900, 1))],
)
def test_rotations_and_vectors_broadcast(shapes):
    random = np.random.default_rng(2)
    q, v = unit(random.normal(size=(*shapes[0], 4))), random.normal(size=(*shapes[1], 3))
    turned, wanted = quat.rotate(q, v), (quat.to_matrix(q) @ v[..., None])[..., 0]
    assert turned.shape == wanted.shape
    assert np.allclose(turned, wanted)


@pytest.mark.parametrize("frames", [3, 100])
@pytest.mark.parametrize("seed", range(5))
def test_forward_kinematics_agrees_with_one_joint_after_another(seed, frames):
    random, count = np.random.default_rng(seed), 60
    parents = tuple(int(random.integers(max(joint - 3, -1), joint)) for joint in range(count))
    offsets = random.normal(size=(count, 3))
    skeleton = Skeleton(tuple(map(str, range(count))), parents, offsets, offsets, (True,) * count)
    turns = rotations(seed, frames * count).reshape(frames, count, 4)
    clip = Clip(skeleton, turns, random.normal(size=(frames, count, 3)))
    matrices, places = quat.to_matrix(turns), clip.translations.copy()
    for joint, parent in enumerate(parents):
        if parent >= 0:
            places[:, joint] = np.einsum("fij,fj->fi", matrices[:, parent], places[:, joint])
            places[:, joint] += places[:, parent]
            matrices[:, joint] = matrices[:, parent] @ matrices[:, joint]
    for wanted in (range(count), [7, 59]):
        world = clip.world(wanted)
        assert np.allclose(quat.to_matrix(world.rotations[:, wanted]), matrices[:, wanted])
        assert np.allclose(world.positions[:, wanted], places[:, wanted])


def test_matrices_and_rotation_vectors_go_there_and_back():
    q = np.concatenate([rotations(4), np.eye(4)])
    assert same(quat.from_matrix(quat.to_matrix(q)), q)
    assert same(quat.from_vector(quat.to_vector(q)), q)


@pytest.mark.parametrize("order", ORDERS)
def test_euler_angles_turn_outermost_first_and_survive_gimbal_lock(order):
    angles = np.random.default_rng(5).uniform(-np.pi, np.pi, (300, 3))
    angles[:20, 1], angles[20:40, 1] = np.pi / 2, -np.pi / 2
    a, b, c = (axis_matrix("XYZ".index(axis), angles[:, i]) for i, axis in enumerate(order))
    q = quat.from_euler(angles, order)
    assert np.allclose(quat.to_matrix(q), a @ b @ c)
    assert same(quat.from_euler(quat.to_euler(q, order), order), q)


@pytest.mark.parametrize("order", ORDERS)
def test_euler_curves_do_not_jump(order):
    angles = np.linspace([0.2, 0, -0.3], [9, 7, -4], 400)
    q = quat.from_euler(angles, order)
    curves = quat.to_euler_curves(q, order)
    assert same(quat.from_euler(curves, order), q)
    assert np.abs(np.diff(curves, axis=0)).max() < 0.05


def test_slerp_takes_the_short_way_whatever_the_signs():
    halfway = quat.slerp(quat.about(Z, np.radians(20)), -quat.about(Z, np.radians(40)), 0.5)
    assert same(halfway, quat.about(Z, np.radians(30)))


def test_the_mean_of_rotations_either_side_of_a_half_turn_is_the_half_turn():
    assert same(quat.mean(quat.about(Z, np.radians([170, -170]))), quat.about(Z, np.pi))


def test_between_turns_one_direction_onto_another_even_its_opposite():
    a, b = unit(rotations(6)[:, 1:]), unit(rotations(7)[:, 1:])
    b[:10], b[10:20] = -a[:10], a[10:20]
    assert np.allclose(quat.rotate(quat.between(a, b), a), b)
