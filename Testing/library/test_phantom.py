import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from cardiacmotion.phantom.heart import Lesion, make_heart
from cardiacmotion.phantom.motion import radii

hearts = st.builds(
    make_heart, st.integers(0, 10**6), lesion=st.none() | st.builds(Lesion, st.floats(0, 360), st.floats(0.2, 0.8))
)


def on_ring(heart, height, depth=0.5):
    """Twelve end-diastolic points at a fraction of the length, and of the way through the wall."""
    z, angles = height * heart.ventricle.length, np.arange(12) * np.pi / 6
    r = np.array([np.dot(radii(heart.ventricle, z, angle, 0.0), [1 - depth, depth]) for angle in angles])
    bend = heart.ventricle.bend * (1 - height) ** 2
    return heart.to_patient(np.column_stack([r * np.cos(angles) + bend, r * np.sin(angles), np.full(12, z)]))


@given(hearts, st.floats(0.15, 0.98), st.floats(0, 1))
def test_the_wall_keeps_its_volume_at_every_point(heart, height, phase):
    points = on_ring(heart, height)
    change = [np.subtract(*(heart.follow(points + s * h, 0, [phase])[0] for s in (1, -1))) for h in 1e-4 * np.eye(3)]
    assert np.linalg.det(np.stack(change, -1) / 2e-4) == pytest.approx(1, abs=1e-4)


@given(hearts, st.floats(0.15, 0.98), st.floats(0, 1))
def test_following_tissue_there_and_back_returns_it(heart, height, phase):
    points = on_ring(heart, height)
    there = heart.follow(points, 0, [phase])[0]
    assert heart.follow(there, phase, [0])[0] == pytest.approx(points, abs=1e-6)
    assert (heart.labels(there, phase) == 2).all()


def test_seen_from_the_apex_the_apex_turns_anticlockwise_and_the_base_clockwise():
    heart = make_heart(3)

    def turn(height):
        before, after = heart.follow(on_ring(heart, height), 0, [0, heart.end_systole])
        return np.cross(before - before.mean(0), after - after.mean(0)).sum(0) @ -heart.axes[2]

    assert turn(0.2) > 0 > turn(0.95)


def test_a_lesion_stops_the_inward_motion_of_its_own_wall_only():
    def inward_mm(heart):
        ring = on_ring(heart, 0.5, 0.01)
        before, after = heart.to_heart(heart.follow(ring, 0, [0, heart.end_systole]))
        return np.hypot(*before.T[:2]) - np.hypot(*after.T[:2])

    lost = inward_mm(make_heart(3)) - inward_mm(make_heart(3, lesion=Lesion(90)))
    assert lost[3] > 6
    assert abs(lost[9]) < 0.1


@pytest.mark.parametrize("seed", range(3))
def test_hearts_are_of_normal_size_and_function(seed):
    heart = make_heart(seed)
    (edv, wall), (esv, _) = heart.volumes_ml(0), heart.volumes_ml(heart.end_systole)
    assert 100 < edv < 210
    assert 70 < wall < 170
    assert 0.48 < 1 - esv / edv < 0.7
    assert 9 < heart.mapse_mm() < 17
