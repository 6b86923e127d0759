"""Photos for the window's benchmark, all made from the built-in example."""

import json
from pathlib import Path

import numpy as np
from PIL import Image

from phosa.formats.coco import CocoFile
from phosa.formats.photo import read_photo
from phosa.library.example import example_files
from phosa.model.mask import Box

_GRAIN = 4  # in grey levels: without a sensor's noise, an enlarged JPEG would decode unusually fast


def enlarged(folder: Path, megapixels: float = 48) -> tuple[Path, Path]:
    photo = read_photo(example_files()[0])
    return _written(folder / "enlarged.jpg", scale=(megapixels * 1e6 / photo.width / photo.height) ** 0.5, copies=1)


def crowded(folder: Path, copies: int = 5) -> tuple[Path, Path]:
    """Side by side, so five make 20 instances."""
    return _written(folder / "crowded.jpg", scale=1.0, copies=copies)


def _written(path: Path, scale: float, copies: int) -> tuple[Path, Path]:
    photo_file, annotations_file = example_files()
    photo, coco = read_photo(photo_file), json.loads(annotations_file.read_text())
    width, height = round(photo.width * scale), round(photo.height * scale)
    pixels = np.tile(Image.fromarray(photo.pixels).resize((width, height)), (1, copies, 1))
    grain = np.random.default_rng(0).integers(0, 2 * _GRAIN, (height, copies * width, 1), np.uint8)
    Image.fromarray(np.minimum(pixels, 255 - 2 * _GRAIN) + grain).save(path, quality=90)

    seen = CocoFile.read(annotations_file).annotations_for(photo_file, photo)
    records = []
    for copy in range(copies):
        for record, annotation in zip(coco["annotations"], seen, strict=True):
            window = Box(-copy * photo.width, 0, copies * photo.width, photo.height)
            cells = annotation.mask.on_grid(window, copies * width, height).ravel("F")
            counts = np.diff([0, *np.flatnonzero(cells[1:] != cells[:-1]) + 1, cells.size])
            keypoints = np.reshape(record.get("keypoints", []), (-1, 3)) * (scale, scale, 1) + (copy * width, 0, 0)
            records.append(
                {
                    **record,
                    "id": len(records) + 1,
                    "bbox": (np.multiply(record["bbox"], scale) + np.array([copy * width, 0, 0, 0])).tolist(),
                    "segmentation": {"size": [height, copies * width], "counts": counts.tolist()},
                    **({"keypoints": keypoints.ravel().tolist()} if keypoints.size else {}),
                }
            )
    image = {**coco["images"][0], "file_name": path.name, "width": copies * width, "height": height}
    path.with_suffix(".json").write_text(json.dumps({**coco, "images": [image], "annotations": records}))
    return path, path.with_suffix(".json")
