"""An exemplar and sizes from a COCO file, through the real engine."""

import json

import pytest

from phosa.fitting.pipeline import Engine
from phosa.formats.coco import CocoFile
from phosa.formats.photo import read_photo
from phosa.library.example import example_files
from phosa.model.errors import PhosaError
from phosa.model.settings import Settings


def fitted(folder, exemplar):
    """The example's cyclist and bicycle."""
    path, coco = example_files()[0], json.loads(example_files()[1].read_text())
    names = {each["id"]: each["name"] for each in coco["categories"]}
    rider, bicycle = (
        next(each for each in coco["annotations"] if names[each["category_id"]] == name)
        for name in ("person", "bicycle")
    )
    coco["annotations"] = [rider | {"size_m": 1.9}, bicycle | {"size_m": 1.95, "exemplar": exemplar}]
    (folder / "coco.json").write_text(json.dumps(coco))
    annotations = CocoFile.read(folder / "coco.json").annotations_for(path, photo := read_photo(path))
    *_, last = Engine(print, "cpu").reconstruct(photo, Settings(), annotations)
    return last.scene


def test_what_is_given_is_held(tmp_path, library, planted):
    other = next(
        each.name for each in library.exemplars("bicycle") if each.name != planted.instance("bicycle-1").shape.name
    )
    scene = fitted(tmp_path, other)
    rider, bicycle = scene.instance("person-1"), scene.instance("bicycle-1")
    assert (rider.size_m, bicycle.size_m) == pytest.approx((1.9, 1.95), abs=1e-3) and bicycle.shape.name == other
    assert bicycle.holds.size and bicycle.holds.exemplar and rider.holds.size
    assert scene.contacts and min(scene.overlaps.values()) > 0.5


def test_an_unknown_exemplar_is_named(tmp_path):
    with pytest.raises(PhosaError, match=r"no bicycle called 'tandem'.*road"):
        fitted(tmp_path, "tandem")
