"""COCO files as input, filters, the gallery, and the export of a folder of results."""

import csv
import json
import re
from dataclasses import replace
from html import unescape
from pathlib import Path
from urllib.parse import unquote

import pytest
from pycocotools.coco import COCO

from batch_driver import results_in
from phosa.batches.batch import Batch
from phosa.batches.inputs import Inputs
from phosa.batches.outcomes import Outcome, Status
from phosa.batches.report import write_report
from phosa.formats.project_file import load_project, save_project
from phosa.formats.result_folder import read_result
from phosa.formats.verdicts import Verdict, write_verdict
from phosa.model.settings import Settings
from phosa.results.folder import rewrite_result, write_result
from phosa.results.provenance import OWN_TERMS
from small_projects import small_project


def table(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))


@pytest.fixture
def coco(photos, tmp_path):
    photos("set/a/x.png", "set/b/x.png", "set/y.png")
    images = [
        {"id": 1, "file_name": "a/x.png", "focal_px": 150, "principal_px": [40, 30]},
        {"id": 2, "file_name": "b\\x.png"},
        {"id": 3, "file_name": "y.png"},
        {"id": 4, "file_name": "absent.png"},
    ]
    annotations = [{"image_id": image, "category_id": 1 + image // 3, "bbox": [5, 5, 20, 20]} for image in (1, 2, 3)]
    categories = [{"id": 1, "name": "Tennis_Racket"}, {"id": 2, "name": "bench"}]
    document = {"images": images, "annotations": annotations, "categories": categories}
    (tmp_path / "coco.json").write_text(json.dumps(document))


def test_a_coco_file_gives_the_photos_their_intrinsics_and_a_filter(coco, phosa, engine, tmp_path):
    assert phosa("reconstruct coco.json --images set --out out --category tennis-racket --focal 99").code == 0
    cameras = [json.loads((tmp_path / "out" / name / "scene.json").read_text())["camera"] for name in ("x", "x-2")]
    assert [(each["fx"], each["cx"]) for each in cameras] == [(150, 40), (99, 48)]
    everything = phosa("reconstruct coco.json --images set --out out --focal 99")
    assert "1 reconstructed, 2 already done, 1 failed" in everything.out and "absent.png" in everything.errors[0]
    rows = table(tmp_path / "out/summary.csv")
    assert {row["photo"]: row["folder"] for row in rows} == {
        "a/x.png": "x",
        "b/x.png": "x-2",
        "y.png": "y",
        "absent.png": "",
    }


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("coco.json", "--images"),
        ("coco.json set", "alone"),
        ("set --images set", "COCO file"),
        ("coco.json --images set --category bike", "It has bench, tennis racket"),
        ("set --category bike", "bicycle"),
        ("set/a --annotations coco.json --category bench", "none of these photos"),
        ("set --time-limit 0", "positive"),
        ("set --scheduler nonsense://127.0.0.1", "scheduler"),
    ],
)
def test_what_would_fail_every_photo_takes_one_line(coco, phosa, engine, arguments, words):
    refused = phosa(f"reconstruct {arguments} --out out")
    assert refused.code == 1 and len(refused.errors) == 1 and words in refused.errors[0] and not engine.started


def test_a_photo_that_the_filter_passed_over_is_not_looked_at_again(phosa, photos, engine, tmp_path):
    photos("in/a.png", "in/empty.png")
    for _ in range(2):
        assert "1 without those categories" in phosa("reconstruct in --out out --category bench").out
    Batch("in", "variant", Settings("paper"), categories="bench", observed_in="out").run()
    assert engine.fitted == ["a.png", "empty.png"] and not (tmp_path / "out/empty").exists()


def test_a_reported_failure_has_the_photos_own_name_and_no_local_path(phosa, photos, tmp_path, monkeypatch):
    photos("in/a.png", "in/workout/b.png")
    (tmp_path / "in/workout/b.png").write_text("no photo")
    phosa("reconstruct in --out out")
    assert table(tmp_path / "out/summary.csv")[1]["problem"].startswith("workout/b.png is not an image")

    monkeypatch.setenv("PHOSA_HOME", str(tmp_path / "home"))
    problem = f"Cannot write {tmp_path}/out/c/x or {tmp_path}/home/models, nor {Path.home()}/y."
    failed = Outcome(Path("c.png"), Path("out/c"), Status.FAILED, problem=problem)
    assert not list(write_report(Path("out"), [failed], Inputs(None)))
    assert table(tmp_path / "out/summary.csv")[0]["problem"] == "Cannot write c/x or PHOSA_HOME/models, nor ~/y."


def test_a_result_fitted_with_a_users_term_does_not_pass_for_the_commands(phosa, photos, tmp_path):
    photos("a.png")
    phosa("reconstruct a.png --out out")
    project = load_project(tmp_path / "out/a/a.phosa")
    write_result(replace(project, versions={**project.versions, OWN_TERMS: "lidar=2"}), tmp_path / "out/a")
    assert "terms of your own (lidar=2)" in phosa("reconstruct a.png --out out").errors[0]


def test_one_results_folder_exports_as_its_project_and_every_file_written_is_named(phosa, photos, tmp_path):
    photos("in/a.png")
    phosa("reconstruct in --out out")
    said = phosa("export out/a --out sent/one.glb").out
    assert len(written := list((tmp_path / "sent").iterdir())) == 3 and all(each.name in said for each in written)
    assert "one scene's contacts" in phosa("export out --out all.contacts.json").errors[0]


def test_a_second_batch_can_start_from_what_the_first_saw(photos, engine, tmp_path):
    photos("a.png")
    Batch(tmp_path / "a.png", tmp_path / "first").run()
    Batch(tmp_path / "a.png", tmp_path / "second", Settings("paper"), observed_in=tmp_path / "first").run()
    seen = " ".join(sorted(each.id for each in replace(small_project().scene, pending=()).observations))
    assert [ids for _, ids in engine.said("resume")] == [seen] and engine.started[1].endswith("False")


def test_the_gallery_is_offline_least_confident_first_and_shows_names_as_text(phosa, photos, tmp_path):
    names = ["a.png", "<b>#?%'\".png", "=1+1 and more.png", "empty.png"]
    photos(*(f"in/{name}" for name in names))
    (tmp_path / "in/<i>.png").write_text("no photo")
    done = phosa(f"reconstruct {tmp_path}/in --out out")
    assert re.search(r"bench +3 +6 +0\.06 +a\b", done.out) and "arrange 1.25" in done.out
    page = (tmp_path / "out/gallery.html").read_text()
    assert [unescape(name) for name in re.findall(r'<b title="(.*?)">', page)] == names
    assert "<i>" not in page and "&lt;i&gt;.png is not an image" in page and "//" not in page
    assert all((tmp_path / "out" / unquote(link)).is_file() for link in re.findall(r'(?:src|href)="(.*?)"', page))
    assert "'=1+1 and more.png" in [row["photo"] for row in table(tmp_path / "out/summary.csv")]
    assert str(tmp_path) not in page + (tmp_path / "out/summary.csv").read_text()

    (tmp_path / "out/gallery.html").write_text("mine")
    assert "not ours" in phosa("reconstruct in --out out").errors[-1]
    assert (tmp_path / "out/gallery.html").read_text() == "mine"


def test_the_accepted_set_is_exported_with_its_corrections_and_survives_any_run(phosa, photos, engine, tmp_path):
    photos("in/@a.png", "in/b.png", "in/c.png", "in/d.png")
    phosa("reconstruct in --out out")
    assert "Nothing in out is accepted" in phosa("export out --accepted").errors[0]
    a, b, c = (read_result(tmp_path / "out" / name) for name in ("@a", "b", "c"))
    for result, verdict in ((a, Verdict.ACCEPTED), (b, Verdict.ACCEPTED), (c, Verdict.REJECTED)):
        write_verdict(result, verdict)
    rewrite_result(project := replace(load_project(b.project), settings=Settings(without=("depth",))), b.folder)
    save_project(replace(project, scene=project.scene.unfitted("bench-2"), corrected=True), b.project)

    assert "4 already done" in phosa("reconstruct in --out out").out
    forced = phosa("reconstruct in --out out --seed 1 --force")
    assert "2 reconstructed, 2 failed" in forced.out and "The result before this one was rejected" in forced.out

    assert phosa("export out --accepted").code == 0
    dataset = tmp_path / "out-accepted"
    assert results_in(dataset) == ["@a", "annotations.json", "b", "index.csv"]
    rows = [(row["folder"], row["verdict"], row["corrected"], row["objects"]) for row in table(dataset / "index.csv")]
    assert rows == [("'@a", "accepted", "no", "2"), ("b", "accepted", "yes", "1")]
    assert not (dataset / "b/meshes/bench-2.ply").exists() and (dataset / "b/contacts.json").is_file()
    assert [image["file_name"] for image in COCO(dataset / "annotations.json").imgs.values()] == ["@a.png", "b.png"]
    assert "in the way" in phosa("export out --out out-accepted").errors[0]
    assert phosa("export out --out all.csv").code == 0 and len(table(tmp_path / "all.csv")) == 4


def test_the_manuals_example_runs(phosa, photos, tmp_path):
    photos("photos/a.png", "photos/longer.png")
    manual = (Path(__file__).parents[2] / "docs/batches.md").read_text()
    exec(re.search(r"```python\n(.*?)```", manual, re.DOTALL)[1], names := {})
    assert names["worst"].folder.name == "a" and len(table(tmp_path / "dataset/index.csv")) == 2
