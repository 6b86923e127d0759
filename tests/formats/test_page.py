import base64
import hashlib
import json
import re
import shutil
import subprocess
from dataclasses import replace
from html.parser import HTMLParser

import numpy as np
import pytest
import trimesh
from PIL import Image

from phosa.formats.export import export_scene
from phosa.model.appearance import world_from_camera
from phosa.model.camera import Camera
from phosa.model.photo import Photo
from phosa.pictures.silhouette import silhouette
from small_projects import corrected_project, small_project

MARKUP = "</script><b>$title & <!--"


class Page(HTMLParser):
    """Each element's tag, attributes and text."""

    def __init__(self, path):
        super().__init__()
        self.elements = []
        self.feed(path.read_text("utf-8"))

    def handle_starttag(self, tag, attributes):
        self.elements.append({"tag": tag, "text": "", **dict(attributes)})

    def handle_data(self, text):
        if self.elements:
            self.elements[-1]["text"] += text

    def find(self, **wanted):
        (found,) = (element for element in self.elements if element.items() >= wanted.items())
        return found


def test_the_page_holds_every_mesh_in_the_level_frame(tmp_path):
    export_scene(project := corrected_project(), path := tmp_path / "a.html")
    held = json.loads(Page(path).find(id="scene")["text"])["instances"]
    for instance, fields in zip(project.scene.instances, held, strict=True):
        positions = np.frombuffer(base64.b64decode(fields["positions"]), "<f4").reshape(-1, 3)
        corners_m = instance.vertices_m()[instance.shape.display.faces.ravel()]
        np.testing.assert_allclose(
            positions[np.frombuffer(base64.b64decode(fields["faces"]), "<u4")],
            trimesh.transform_points(corners_m, world_from_camera(project.scene)),
            atol=1e-5,
        )


def test_the_page_names_no_address_and_lets_only_its_own_script_run(tmp_path):
    export_scene(small_project(), path := tmp_path / "a.html")
    page, text = Page(path), path.read_text("utf-8")
    assert "://" not in text
    assert all(each[key].startswith("data:") for each in page.elements for key in ("src", "href") if key in each)
    script = re.search(r'<script type="module">(.*)</script>', text, re.DOTALL)[1]
    policy = page.find(**{"http-equiv": "Content-Security-Policy"})["content"]
    assert policy.startswith("default-src 'none';")
    assert policy.endswith(f"script-src 'sha256-{base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()}'")


def test_names_stay_text(tmp_path):
    project = small_project(MARKUP)
    bench = project.scene.instance("bench-1")
    scene = project.scene.with_instance(replace(bench, observation=replace(bench.observation, category=MARKUP)))
    export_scene(replace(project, scene=scene), path := tmp_path / "a.html")
    page = Page(path)
    assert page.find(tag="summary")["text"].strip() == MARKUP
    assert json.loads(page.find(id="scene")["text"])["instances"][1]["category"] == MARKUP
    assert "b" not in {element["tag"] for element in page.elements}


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_in_a_browser_the_photos_view_lines_up_with_the_photo(tmp_path):
    green = (0, 255, 0)
    photo = Photo("green.png", np.full((300, 400, 3), green, np.uint8), "")
    scene = replace(small_project().scene, camera=Camera(400, 300, 300, 320, 230, 160))
    export_scene(small_project(photo=photo, scene=scene), path := tmp_path / "a.html")
    flags = "--headless --no-sandbox --disable-background-networking --enable-unsafe-swiftshader"
    size = "--window-size=690,600 --virtual-time-budget=2000"  # too narrow for the list to open
    files = f"--user-data-dir={tmp_path / 'profile'}", f"--screenshot={tmp_path / 'shot.png'}"
    command = ["chromium", *flags.split(), *size.split(), *files, f"{path.as_uri()}#photo"]
    subprocess.run(command, check=True, capture_output=True, timeout=120)

    shot = np.asarray(Image.open(tmp_path / "shot.png").convert("RGB"), int)
    rows, columns = np.nonzero(bare := (abs(shot - green) < 20).all(axis=2))
    over_photo = ~bare[rows.min() : rows.max() + 1, columns.min() : columns.max() + 1]
    covered = np.asarray(Image.fromarray(over_photo).resize((400, 300)))
    meshes = [silhouette(scene.camera, each.vertices_m(), each.shape.display.faces) for each in scene.instances]
    expected = np.any(meshes, axis=0)
    assert covered[expected].mean() > 0.99
    assert covered[~expected].mean() < 0.06  # the names, and the title
