"""Photos for the window's benchmark, all made from the built-in example."""

import json
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from PIL import Image

from phosa.formats.coco import CocoFile
from phosa.formats.coco.masks import encode_mask
from phosa.formats.photo import read_photo
from phosa.library.example import example_files
from phosa.library.resources import home_folder
from phosa.model.mask import Box, Mask

_GRAIN = 4  # in grey levels: without a sensor's noise, an enlarged JPEG would decode unusually fast


@contextmanager
def fresh_home() -> Iterator[Path]:
    """Default settings and an empty library, with the user's own models."""
    (models := home_folder() / "models").mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory() as home:
        Path(home, "models").symlink_to(models)
        os.environ["PHOSA_HOME"] = home
        yield Path(home)


def rider(folder: Path, seed: int) -> tuple[Path, Path]:
    """At 4 megapixels, with the cyclist and the bicycle alone outlined. Each seed makes another photo."""
    return _written(folder / f"rider-{seed}.jpg", scale=2.0, copies=1, seed=seed, left_half=True)


def enlarged(folder: Path, megapixels: float = 48) -> tuple[Path, Path]:
    photo = read_photo(example_files()[0])
    return _written(folder / "enlarged.jpg", scale=(megapixels * 1e6 / photo.width / photo.height) ** 0.5, copies=1)


def crowded(folder: Path, copies: int = 5) -> tuple[Path, Path]:
    """Side by side, so five make 20 instances."""
    return _written(folder / "crowded.jpg", scale=1.0, copies=copies)


def _written(path: Path, scale: float, copies: int, seed: int = 0, left_half: bool = False) -> tuple[Path, Path]:
    photo_file, annotations_file = example_files()
    photo, coco = read_photo(photo_file), json.loads(annotations_file.read_text())
    width, height = round(photo.width * scale), round(photo.height * scale)
    pixels = np.tile(Image.fromarray(photo.pixels).resize((width, height)), (1, copies, 1))
    grain = np.random.default_rng(seed).integers(0, 2 * _GRAIN, (height, copies * width, 1), np.uint8)
    Image.fromarray(np.minimum(pixels, 255 - 2 * _GRAIN) + grain).save(path, quality=90)

    seen = CocoFile.read(annotations_file).annotations_for(photo_file, photo)
    records = []
    for copy in range(copies):
        for record, annotation in zip(coco["annotations"], seen, strict=True):
            if left_half and annotation.mask.box.centre[0] > photo.width / 2:
                continue
            x, y, wide, high = np.multiply(annotation.mask.box, scale).tolist()
            mask = Mask(Box(x + copy * width, y, wide, high), annotation.mask.cells)
            keypoints = np.reshape(record.get("keypoints", []), (-1, 3)) * (scale, scale, 1) + (copy * width, 0, 0)
            records.append(
                {
                    **record,
                    "id": len(records) + 1,
                    **encode_mask(mask, copies * width, height),
                    **({"keypoints": keypoints.ravel().tolist()} if keypoints.size else {}),
                }
            )
    image = {**coco["images"][0], "file_name": path.name, "width": copies * width, "height": height}
    path.with_suffix(".json").write_text(json.dumps({**coco, "images": [image], "annotations": records}))
    return path, path.with_suffix(".json")
