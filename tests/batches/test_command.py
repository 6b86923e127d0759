"""The command's own rules, with a stand-in for the engine."""

import json
from dataclasses import replace

import pytest
from PIL import Image

from batch_driver import results_in
from phosa.batches.inputs import find_inputs
from phosa.formats.export import ALL_FORMATS
from phosa.formats.project_file import load_project, save_project
from phosa.library.library import Library
from phosa.model.settings import Settings
from small_projects import PLANK, small_project


def test_every_option_reaches_the_engine_and_the_result(phosa, photos, engine, tmp_path):
    photos("a.png", "weights/any.png")
    result = phosa(
        "reconstruct a.png --out out --focal 200 --principal 40 -3 --recipe paper --without scale --without depth "
        "--device cpu --seed 5 --models weights"
    )
    assert (result.code, result.errors) == (0, [])
    assert load_project(tmp_path / "out/a/a.phosa").settings == Settings(
        "paper", ("depth", "scale"), 5, "cpu", 200.0, (40.0, -3.0)
    )
    assert engine.started == ["cpu weights True"]


def test_the_summary_gives_reasons_and_remedies_and_says_when_there_is_nothing(phosa, photos, tmp_path):
    photos("[bold]:smile:.png", "empty.png")
    result = phosa("reconstruct . --out out")
    assert result.code == 0
    assert "[bold]:smile:.png: 1 person, 2 objects (bench x 2), 1 contact" in result.out
    assert all(each.omission.remedy in result.out for each in small_project().scene.occluders)
    assert "dog (no mesh for this category)" in result.out
    assert "empty.png: nothing to reconstruct" in result.out
    assert json.loads((tmp_path / "out/empty/scene.json").read_text())["instances"] == []


def test_each_bad_input_gets_one_line_and_the_others_finish(phosa, photos, tmp_path):
    photos("good.png")
    (tmp_path / "two\nlines.jpg").write_text("no photo")
    (tmp_path / "bare").mkdir()
    result = phosa("reconstruct bare two\nlines.jpg absent.jpg good.png --out out")
    assert result.code == 1 and "3 failed" in result.out
    named = [sum(name in line for line in result.errors) for name in ("bare", r"two\nlines.jpg", "absent.jpg")]
    assert named == [1, 1, 1] and len(result.errors) == 3
    assert results_in(tmp_path / "out") == ["good"]


def test_a_bug_keeps_its_traceback_and_the_others_finish(phosa, photos, tmp_path):
    photos("bug.png", "good.png")
    result = phosa("reconstruct . --out out")
    assert result.code == 1 and "ZeroDivisionError" in result.errors and "bug.png" in result.errors[-1]
    assert results_in(tmp_path / "out") == ["good"]


def test_skip_refuse_force_and_never_replace_a_correction(phosa, photos, engine, tmp_path):
    photos("a.png")
    project = tmp_path / "out/a/a.phosa"
    phosa("reconstruct a.png --out out")
    again = phosa("reconstruct a.png --out out")
    assert (again.code, len(engine.started)) == (0, 1) and "skipped" in again.out
    refused = phosa("reconstruct a.png --out out --seed 1")
    assert refused.code == 1 and "a.png" in refused.errors[0] and "--force" in refused.errors[0]
    assert phosa("reconstruct a.png --out out --seed 1 --force").code == 0
    save_project(replace(load_project(project), corrected=True), project)
    assert phosa("reconstruct a.png --out out --seed 2 --force").code == 1
    assert (load_project(project).settings.seed, len(engine.fitted)) == (1, 2)


@pytest.mark.parametrize("out", ["in", "in/out"])
def test_results_inside_an_input_folder_are_not_read_as_photos(phosa, photos, engine, out):
    photos("in/a.png", "in/deeper/B.PNG", "in/._a.png", "in/.cache/c.png")
    phosa(f"reconstruct in in/a.png --out {out}")
    again = phosa(f"reconstruct in --out {out}")
    assert engine.fitted == ["B.PNG", "a.png"] and "2 photos: 2 already done" in again.out


def test_linked_folders_are_searched_once_and_never_upwards(photos, tmp_path):
    photos("in/a.png", "elsewhere/b.png", "beside.png")
    for link, target in {"in/linked": "elsewhere", "in/up": ".", "elsewhere/again": "elsewhere"}.items():
        (tmp_path / link).symlink_to(tmp_path / target)
    found = find_inputs([tmp_path / "in"], tmp_path / "out", None, None, ())
    assert list(found.photos.values()) == ["a.png", "linked/b.png"]


def test_annotations_spare_the_networks_and_an_unmatched_photo_is_reported(phosa, photos, engine, tmp_path):
    photos("a.png", "b.png")
    coco = {"images": [{"id": 1, "file_name": "a.png"}], "categories": [], "annotations": []}
    (tmp_path / "coco.json").write_text(json.dumps(coco))
    result = phosa("reconstruct a.png b.png --out out --annotations coco.json")
    assert result.code == 1 and len(result.errors) == 1 and "b.png" in result.errors[0]
    assert (engine.fitted, engine.started) == (["a.png"], ["auto None False"])


def test_an_engine_that_cannot_start_is_reported_once(phosa, photos, engine):
    photos("a.png", "b.png")
    (engine.folder / "offline").touch()
    result = phosa("reconstruct . --out out")
    assert (result.code, result.errors) == (1, ["Error: Cannot download."])


def test_a_download_and_a_doubtful_focal_length_take_one_line_each_away_from_a_terminal(phosa, photos):
    photos("download.png")
    doubt, download = phosa("reconstruct . --out out --focal 18").errors
    assert "If you meant millimetres" in doubt and download == "Downloading the [model] (9 MB), this once."


@pytest.mark.parametrize(
    ("options", "named"),
    [
        ("--out out --without gravity", "gravity"),
        ("--out out --focal -1", "focal"),
        ("--out out --annotations absent.json", "absent.json"),
        ("--out out --models absent", "absent"),
        ("--out a.png", "a.png is a file"),
        ("--out a.png/inside", "a.png"),
    ],
)
def test_a_bad_option_is_refused_before_any_work(phosa, photos, engine, options, named):
    photos("a.png")
    result = phosa(f"reconstruct a.png {options}")
    assert result.code == 1 and len(result.errors) == 1 and named in result.errors[0]
    assert not engine.started


def test_weights_and_networks_are_recorded_and_only_weights_are_compared(phosa, photos, engine, tmp_path):
    photos("a.png")
    command = "reconstruct a.png --out out --weight depth=0.5 --weight collision=3"
    assert phosa(command).code == 0
    project = load_project(tmp_path / "out/a/a.phosa")
    assert project.settings.weights == (("collision", 3), ("depth", 0.5))
    assert project.versions["detect_network"] == "maker/detector"
    assert "skipped" in phosa(command).out and engine.fitted == ["a.png"]
    assert "weights collision=3 depth=0.5, not unset" in phosa("reconstruct a.png --out out").errors[0]


@pytest.mark.parametrize(
    ("weight", "code", "words"),
    [("depth", 2, "TERM=FACTOR"), ("depth=x", 2, "TERM=FACTOR"), ("deep=2", 1, "no term"), ("depth=nan", 1, "to 100")],
)
def test_a_bad_weight_is_refused(phosa, photos, weight, code, words):
    photos("a.png")
    result = phosa(f"reconstruct a.png --out out --weight {weight}")
    assert result.code == code and words in result.errors[-1]


def test_export_takes_a_selection_and_its_help_lists_every_format(phosa, tmp_path):
    save_project(small_project(), tmp_path / "a.phosa")
    assert phosa("export a.phosa --out a.json --only bench-2 --only person-1").code == 0
    assert [each["id"] for each in json.loads((tmp_path / "a.json").read_text())["instances"]] == [
        "person-1",
        "bench-2",
    ]
    assert "Choose from person-1, bench-1, bench-2" in phosa("export a.phosa --out a.glb --only dog-1").errors[0]
    assert set(ALL_FORMATS) <= set(phosa("export --help").out.split())


def test_export_picks_the_format_and_spares_a_corrected_project(phosa, tmp_path):
    save_project(small_project(), tmp_path / "a.phosa")
    save_project(small_project(corrected=True), tmp_path / "mine.phosa")
    assert [phosa(f"export a.phosa --out new/a.{suffix}").code for suffix in ("glb", "png")] == [0, 0]
    assert (tmp_path / "new/a.glb").read_bytes().startswith(b"glTF")
    assert Image.open(tmp_path / "new/a.png").size == (96, 64)
    assert ".png" in phosa("export a.phosa --out a.fbx").errors[0]
    assert "absent.phosa" in phosa("export absent.phosa --out a.glb").errors[0]
    assert phosa("export a.phosa --out mine.phosa").code == 1 and load_project(tmp_path / "mine.phosa").corrected


def test_a_result_made_with_another_library_is_not_skipped(phosa, photos, engine, monkeypatch, tmp_path):
    monkeypatch.setenv("PHOSA_HOME", str(tmp_path / "home"))
    photos("a.png")
    phosa(command := "reconstruct a.png --out out")
    Library().save(PLANK)
    assert "your library" in phosa(command).errors[0] and engine.fitted == ["a.png"]
    assert phosa(f"{command} --force").code == 0 and "skipped" in phosa(command).out
    Library().remove("bench", "plank")
    assert phosa(command).code == 1 and engine.fitted == ["a.png"] * 2


def test_a_damaged_file_in_the_library_is_named_and_stops_no_photo(phosa, photos, monkeypatch, tmp_path):
    monkeypatch.setenv("PHOSA_HOME", str(tmp_path / "home"))
    photos("a.png")
    Library().save(PLANK)
    (file := tmp_path / "home/library/part_labels/bench/plank.json").write_text("{")
    done = phosa("reconstruct a.png --out out")
    assert done.code == 0 and len(done.errors) == 1 and str(file) in done.errors[0]


def test_learned_sizes_are_recorded_and_one_of_no_category_is_named(phosa, photos, tmp_path):
    photos("a.png")
    size = {"length_m": 1.5, "spread": 0.1}
    (tmp_path / "sizes.json").write_text(json.dumps({"sizes": {"bench": size, "bnech": size}}))
    done = phosa("reconstruct a.png --out out --sizes sizes.json")
    assert done.code == 0 and len(done.errors) == 1 and "no bnech" in done.errors[0]
    assert "sizes bench=1.5 bnech=1.5, not unset" in phosa("reconstruct a.png --out out").errors[0]


def test_a_broken_installation_ends_the_run_at_once(phosa, photos, engine):
    photos("a.png", "b.png", "c.png")
    (engine.folder / "broken").touch()
    result = phosa("reconstruct . --out out")
    assert result.code == 1 and "could not start" in result.errors[-1] and len(engine.started) == 1
