import numpy as np

from phosa.model.camera import Camera
from phosa.model.scene import Scene
from phosa.model.snapshot import Snapshot, Stage
from phosa_gui.timeline import CAPACITY, Timeline


def test_a_long_fit_is_thinned_evenly_and_keeps_its_ends_and_each_stages_result():
    timeline, scene = Timeline(), Scene(Camera(4, 4, 4.0, 4.0, 2.0, 2.0))
    for step in range(10_000):
        timeline.append(Snapshot(Stage.PEOPLE if step <= 777 else Stage.ARRANGE, 0.0, scene))
        assert len(timeline.frames) <= CAPACITY
    steps = [frame.step for frame in timeline.frames]
    assert {0, 777, 9_999} <= set(steps)
    assert np.diff(steps).max() <= 2 * 10_000 / CAPACITY
