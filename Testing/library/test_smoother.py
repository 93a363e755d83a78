import numpy as np
import pytest
from filterpy.kalman import MerweScaledSigmaPoints, UnscentedKalmanFilter
from hypothesis import given
from hypothesis import strategies as st
from scipy.integrate import quad_vec
from scipy.linalg import block_diag, expm

from cardiacmotion.fusion.cyclic_model import OMEGA, POSITION, VELOCITY, advance, process_noise
from cardiacmotion.fusion.smoother import smooth_tracks
from cardiacmotion.fusion.track_to_track import Information, fuse

seeds = st.integers(0, 2**32 - 1)
omegas, steps = st.floats(2, 30), st.floats(0.01, 0.1)


def oscillator(omega):
    """Mean, position and velocity in continuous time."""
    return np.array([[0, 0, 0], [0, 0, 1], [omega**2, -(omega**2), 0]])


def transition(state, dt):
    return block_diag(*[expm(oscillator(state[9]) * dt)] * 3, 1) @ state


def random_covariance(rng, size):
    root = rng.normal(size=(size, size + 3))
    return root @ root.T


@given(seeds, omegas, steps)
def test_the_transition_is_that_of_a_harmonic_oscillator(seed, omega, step):
    state, out = np.append(np.random.default_rng(seed).normal(size=9), omega), np.empty(10)
    advance(state, step, out)
    assert out == pytest.approx(transition(state, step), abs=1e-8)


@given(omegas, steps, st.floats(0.1, 10), st.floats(0.1, 100))
def test_the_process_noise_agrees_with_numerical_integration(omega, step, q_mean, q_velocity):
    def spread(t):
        carried = expm(oscillator(omega) * t)
        return carried @ np.diag([q_mean**2, 0, q_velocity**2]) @ carried.T

    expected = block_diag(*[quad_vec(spread, 0, step)[0]] * 3, 4 * step)
    assert process_noise(omega, step, q_mean, q_velocity, 2.0) == pytest.approx(expected, rel=1e-5, abs=1e-12)


@pytest.mark.parametrize("seed", range(3))
def test_the_smoother_agrees_with_filterpy(seed):
    rng, frames, step = np.random.default_rng(seed), 12, 0.04
    times = step * np.arange(frames)[:, None]
    positions = 6 * np.sin(7 * times + rng.normal(size=(2, 1, 3))) + rng.normal(0, 0.3, (2, frames, 3))
    noise = np.array([0.05 * random_covariance(rng, 3) for _ in range(frames)])
    drift, start = process_noise(6.3, step, 3, 60, 1), np.append(rng.normal(size=9), 6.3)
    prior = np.diag([25.0, 25, 900] * 3 + [1])
    means, covariances = smooth_tracks(
        positions, noise, np.full(frames - 1, step), np.array([drift] * (frames - 1)), np.array([start] * 2), prior
    )
    for track, measured in enumerate(positions):
        points = MerweScaledSigmaPoints(10, alpha=1, beta=0, kappa=0)
        other = UnscentedKalmanFilter(10, 3, step, lambda state: state[1:9:3], transition, points)
        other.x, other.P, other.Q, other.sigmas_f = start, prior, drift, points.sigma_points(start, prior)
        filtered = []
        for frame, position in enumerate(measured):
            if frame:
                other.predict()
            other.update(position, R=noise[frame])
            filtered.append((other.x, other.P))
        expected = other.rts_smoother(*map(np.array, zip(*filtered, strict=True)))
        assert means[track] == pytest.approx(expected[0], abs=1e-7)
        assert covariances[track] == pytest.approx(expected[1], abs=1e-6)


def test_the_smoother_finds_velocity_and_frequency_of_a_noisy_oscillation():
    times = 0.04 * np.arange(50)[:, None]
    true = 8 * np.sin(7.5 * times + [0, 1, 2])
    noisy = true + np.random.default_rng(0).normal(0, 0.3, true.shape)
    (means,), _ = smooth_tracks(
        noisy[None],
        np.array([0.09 * np.eye(3)] * 50),
        np.full(49, 0.04),
        np.array([process_noise(6.3, 0.04, 0.1, 2, 0.1)] * 49),
        np.array([[0.0] * 9 + [6.3]]),
        np.diag([25.0, 64, 3600] * 3 + [1]),
    )
    assert np.std(means[:, POSITION] - true) < 0.15
    assert means[:, VELOCITY] == pytest.approx(60 * np.cos(7.5 * times + [0, 1, 2]), abs=4)
    assert means[25, OMEGA] == pytest.approx(7.5, abs=0.1)


@given(seeds, st.integers(1, 10))
def test_equation_21_agrees_with_equation_14(seed, size):
    rng = np.random.default_rng(seed)
    joint, both = random_covariance(rng, 2 * size), rng.normal(size=2 * size)
    stacked = np.vstack([np.eye(size)] * 2)
    covariance = np.linalg.inv(stacked.T @ np.linalg.inv(joint) @ stacked)
    fused = fuse(both[:size], joint[:size, :size], both[size:], joint[size:, size:], joint[:size, size:])
    assert fused[0] == pytest.approx(covariance @ stacked.T @ np.linalg.solve(joint, both), abs=1e-7)
    assert fused[1] == pytest.approx(covariance, abs=1e-7)


@given(seeds)
def test_equation_22_and_its_information_form_are_equation_21_without_cross_covariance(seed):
    rng = np.random.default_rng(seed)
    views = [Information.of(rng.normal(size=(9, 4)), rng.normal(size=(9, 1)), rng.uniform(0.1, 3, 9)) for _ in "sl"]
    (short, s), (long, w) = ((view.mean()[:, 0], view.covariance()) for view in views)
    mean, covariance = fuse(short, s, long, w)
    assert mean == pytest.approx(w @ np.linalg.solve(s + w, short) + s @ np.linalg.solve(s + w, long))
    assert mean == pytest.approx((views[0] + views[1]).mean()[:, 0])
    assert covariance == pytest.approx((views[0] + views[1]).covariance())
