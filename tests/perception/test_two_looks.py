"""How two looks are put together, with a detector that answers from a script."""

import numpy as np
import pytest

from phosa.model.mask import Box
from phosa.model.observation import Annotation
from phosa.model.photo import Photo
from phosa.perception.two_looks import TwoLooks

PHOTO = Photo("a.jpg", np.zeros((600, 900, 3), np.uint8), "")
PLAYER = Annotation("person", Box(400, 250, 80, 200), score=0.99)
IN_HAND, FAR_OFF = Box(480, 260, 40, 40), Box(20, 20, 40, 40)


def detected(first, closer):
    """What is found besides people, and the closer look's window."""
    windows = []

    def look(photo, window, area_px, mirrored):
        windows.append(window)
        return closer if mirrored else first

    return [each for each in TwoLooks("scripted", look).detect(PHOTO) if each.category != "person"], windows[1]


def rackets(box, score):
    return [Annotation("tennis racket", box, score=score)] if score else []


def test_the_closer_look_frames_the_main_people():
    spectator = Annotation("person", Box(10, 10, 20, 50), score=0.99)
    doubtful = Annotation("person", Box(700, 0, 200, 600), score=0.3)
    assert detected([PLAYER, spectator, doubtful], [])[1] == Box(320, 170, 240, 360)
    assert detected([doubtful], [])[1] == Box(0, 0, 900, 600)


@pytest.mark.parametrize(
    ("box", "first", "closer", "count"),
    [
        (IN_HAND, 0.72, 0.72, 1),
        (IN_HAND, 0.55, 0.86, 1),
        (IN_HAND, 0.8, 0.3, 0),
        (IN_HAND, 0.8, None, 0),
        (FAR_OFF, 0.8, None, 1),
        (FAR_OFF, 0.72, None, 0),
        (IN_HAND, None, 0.98, 1),
        (IN_HAND, 0.1, 0.98, 1),
        (IN_HAND, 0.98, None, 1),
    ],
)
def test_one_look_must_be_surer_than_two(box, first, closer, count):
    assert len(detected([PLAYER, *rackets(box, first)], [PLAYER, *rackets(box, closer)])[0]) == count


def test_looks_that_agree_give_one_box_and_the_surer_category():
    bat = Annotation("baseball bat", Box(490, 260, 40, 40), score=0.9)
    [found], _ = detected([PLAYER, *rackets(IN_HAND, 0.8)], [bat])
    assert found.category == "baseball bat"
    assert 485 < found.box.x < 490


def test_a_thing_cut_by_the_window_keeps_its_whole_box():
    bench = Annotation("bench", Box(400, 400, 300, 80), score=0.9)
    [found], _ = detected([PLAYER, bench], [Annotation("bench", Box(400, 400, 159, 80), score=0.99)])
    assert found.box == bench.box
