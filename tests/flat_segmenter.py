"""A segmenter for a photo of flat rectangles. Run as a program, it is the scripted engine with that segmenter."""

import time

import numpy as np

from phosa.model.errors import PhosaError
from phosa.model.mask import Box
from phosa.model.messages import Ready
from phosa.model.photo import Photo
from phosa.model.snapshot import Download
from phosa.perception.perceiver import Perceiver
from phosa.perception.soft_mask import SoftMask
from phosa.worker.connection import connect
from phosa.worker.server import Server
from scripted_engine import ScriptedEngine

# The wholes and their parts, in a photo of 640 x 480 px.
WHOLES = (
    {"shirt": Box(120, 60, 60, 80), "trousers": Box(120, 140, 60, 100), "bag": Box(180, 120, 30, 40)},
    {"player": Box(320, 160, 100, 280), "racket": Box(420, 170, 60, 30)},
    {"head": Box(60, 300, 40, 30), "dog": Box(30, 330, 90, 70), "tail": Box(120, 370, 30, 30)},
)
PARTS = {name: box for whole in WHOLES for name, box in whole.items()}


def flat_photo(name="flat.png"):
    pixels = np.full((480, 640, 3), 128, np.uint8)
    for number, (x, y, width, height) in enumerate(PARTS.values()):
        pixels[y : y + height, x : x + width] = 20 + 10 * number
    return Photo(name, pixels, "0" * 64)


def _under(box, points_px):
    return any(box.intersection(Box(x, y, 1e-3, 1e-3)).area for x, y in points_px)


class FlatSegmenter:
    name = "flat"

    def __init__(self, report):
        self._report = report

    def prepare(self, photo):
        if photo.name == "offline.png":
            raise PhosaError("Cannot download the segmenter.")
        if photo.name == "download.png":
            self._report(Download("flat", 40_000_000, 160_000_000))
            time.sleep(600)

    def readings(self, photo, box, include_px, exclude_px):
        """The parts that were clicked or boxed; and, with no box, their wholes less the parts to exclude."""
        self.prepare(photo)
        boxed = {name for name, part in PARTS.items() if box and box.intersection(part).area > part.area / 2}
        chosen = boxed | {name for name, part in PARTS.items() if _under(part, include_px)}
        wholes = {name for whole in WHOLES if chosen & whole.keys() for name in whole}
        readings = []
        for names in (chosen,) if box else (chosen, wholes):
            logits = np.full((480, 640), -9.0)
            for x, y, width, height in (PARTS[name] for name in names if not _under(PARTS[name], exclude_px)):
                logits[y : y + height, x : x + width] = 9
            readings.append(SoftMask(Box(0, 0, photo.width, photo.height), logits))
        return readings


def flat_perceiver(report):
    perceiver = Perceiver(report)
    perceiver.networks.segmenter = FlatSegmenter(report)
    return perceiver


if __name__ == "__main__":
    requests, reply = connect()
    reply(Ready())
    engine = ScriptedEngine(reply)
    engine.perceiver = flat_perceiver(reply)
    Server(engine, reply).serve(requests)
