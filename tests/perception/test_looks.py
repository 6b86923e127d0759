"""How the looks are put together, with a detector that answers from a script."""

from dataclasses import replace

import numpy as np
import pytest

from phosa.model.mask import Box
from phosa.model.observation import Annotation
from phosa.model.photo import Photo
from phosa.perception.looks import JoinedLooks

PHOTO = Photo("a.jpg", np.zeros((600, 900, 3), np.uint8), "")
PLAYER = Annotation("person", Box(400, 250, 80, 200), score=0.99)
IN_HAND, FAR_OFF = Box(480, 260, 40, 40), Box(20, 20, 40, 40)


def detected(first, closer, fine):
    """What is found besides people, and the closer look's window."""
    windows = []

    def look(photo, window, area_px, mirrored):
        windows.append(window)
        return [replace(each) for each in (first, closer, fine)[len(windows) - 1]]

    return [each for each in JoinedLooks("scripted", look).detect(PHOTO) if each.category != "person"], windows[1]


def rackets(box, score):
    return [Annotation("tennis racket", box, score=score)] if score else []


def test_the_closer_look_frames_the_main_people():
    spectator = Annotation("person", Box(10, 10, 20, 50), score=0.99)
    doubtful = Annotation("person", Box(700, 0, 200, 600), score=0.3)
    assert detected([PLAYER, spectator, doubtful], [], [])[1] == Box(320, 170, 240, 360)
    assert detected([doubtful], [], [])[1] == Box(0, 0, 900, 600)


@pytest.mark.parametrize(
    ("box", "scores", "count"),
    [
        (IN_HAND, (0.7, 0.7, 0.7), 1),
        (IN_HAND, (0.6, 0.6, 0.6), 0),
        (IN_HAND, (None, 0.9, 0.9), 1),
        (IN_HAND, (0.4, 0.95, 0.4), 1),
        (IN_HAND, (0.75, None, 0.75), 0),
        (FAR_OFF, (0.75, None, 0.75), 1),
        (IN_HAND, (0.99, None, None), 0),
        (FAR_OFF, (None, None, 0.95), 0),
    ],
)
def test_the_looks_that_cover_a_place_vote_on_it(box, scores, count):
    assert len(detected(*([PLAYER, *rackets(box, score)] for score in scores))[0]) == count


def test_the_third_look_is_taken_only_in_doubt():
    farther = [PLAYER, *rackets(IN_HAND._replace(x=490), 0.99)]
    for score, moved in ((0.95, False), (0.7, True)):
        [found], _ = detected(*[[PLAYER, *rackets(IN_HAND, score)]] * 2, farther)
        assert (found.box.x > IN_HAND.x + 1) == moved


def test_neighbours_are_not_taken_for_one():
    pair = [*rackets(IN_HAND, 0.9), *rackets(IN_HAND._replace(x=494), 0.8)]
    found, _ = detected(*([PLAYER, *pair] for _ in range(3)))
    assert [each.box.x for each in found] == pytest.approx([480, 494])


def test_looks_that_agree_give_one_box_and_the_surer_category():
    bat = Annotation("baseball bat", Box(490, 260, 40, 40), score=0.9)
    [found], _ = detected([PLAYER, *rackets(IN_HAND, 0.8)], [bat], rackets(IN_HAND, 0.8))
    assert found.category == "baseball bat"
    assert 482 < found.box.x < 486


def test_a_thing_cut_by_the_window_keeps_its_whole_box():
    bench = Annotation("bench", Box(400, 400, 300, 80), score=0.9)
    [found], _ = detected([PLAYER, bench], [Annotation("bench", Box(400, 400, 159, 80), score=0.99)], [bench])
    assert found.box == pytest.approx(bench.box)
