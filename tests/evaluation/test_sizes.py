"""Learning sizes: a planted size is recovered from a wrong start, and the command writes what the fit can read."""

import json
import shutil
from dataclasses import replace

import pytest
from PIL import Image
from typer.testing import CliRunner

from phosa.cli.app import app
from phosa.evaluation import sizes
from phosa.evaluation.sizes import Estimate, Measure, learn_sizes
from phosa.formats.result_folder import read_result
from phosa.formats.sizes_file import read_sizes
from phosa.formats.verdicts import Verdict, write_verdict
from phosa.model.category import Category
from phosa.model.errors import PhosaError
from phosa.model.project import Project
from phosa.model.scene import Contact
from phosa.model.settings import Settings, Size
from phosa.results.folder import write_result
from planted_scenes import grey_photo, scene_of, standing


@pytest.mark.parametrize("factor", [0.7, 1.3])
def test_a_start_that_is_far_off_reaches_the_planted_size(planted, library, monkeypatch, factor):
    monkeypatch.setattr(sizes, "FEWEST_INSTANCES", 1)
    rider, bicycle, usual = planted.instance("person-1"), planted.instance("bicycle-1"), library.category("bicycle")
    scene = replace(planted, instances=(rider.grown(factor), bicycle.grown(factor)))
    settings = Settings(sizes=(Size("bicycle", factor * usual.length_m, usual.spread),))
    *_, last = learn_sizes(lambda: [scene], library, settings, rounds=4)
    assert last["bicycle"].settled
    assert last["bicycle"].mean_length_m == pytest.approx(bicycle.size_m, rel=0.05)
    assert last["bicycle"].size.length_m == pytest.approx(usual.length_m, rel=0.05)


def test_the_unit_is_the_starts_stature_and_not_the_one_that_a_project_was_fitted_with(planted, library, monkeypatch):
    monkeypatch.setattr(sizes, "FEWEST_INSTANCES", 1)
    person, pair = library.category("person"), (planted.instance("person-1"), planted.instance("bicycle-1"))
    scene = replace(planted, instances=pair, categories={"person": person})
    settings = Settings(sizes=(Size("person", 1.2 * person.length_m, person.spread),))
    *_, last = learn_sizes(lambda: [scene], library, settings, rounds=2)
    assert last["bicycle"].factor == pytest.approx(1.2, rel=0.05)


def test_a_few_wild_instances_move_neither_length_nor_spread():
    measures = [Measure(2.0, scale) for scale in (*[1.08, 1.1, 1.12] * 5, 0.3, 2.0, 3.0)]
    size = Estimate(Category("cart", 2.0, 0.1), tuple(measures), people_spread=0.05).size
    assert size.length_m == pytest.approx(2.2, rel=0.015) and 0.05 < size.spread < 0.1


@pytest.fixture(scope="module")
def results(library, tmp_path_factory):
    """Seven photos, each of a skateboard in use that is a fifth larger than usual, and a bench that nobody uses."""
    board = standing(library.exemplars("skateboard")[0], "skateboard-1", 0.0, 4.0, scale=1.2)
    people_and_things = (
        standing(library.body, "person-1", 0.0, 4.0),
        board,
        standing(library.exemplars("bench")[0], "bench-1", 1, 6),
    )
    scene = scene_of(*people_and_things, contacts=(Contact("person-1", "left_foot", board.id, "deck", 0.0),))
    folder = tmp_path_factory.mktemp("results")
    write_result(Project(grey_photo(), scene, Settings()), folder / "0")
    for number in range(1, 7):
        shutil.copytree(folder / "0", folder / str(number))
    write_verdict(read_result(folder / "1"), Verdict.REJECTED)
    read_result(folder / "2").project.write_bytes(b"damaged")
    return folder


def learn(*arguments):
    return CliRunner().invoke(app, ["learn-sizes", *map(str, arguments), "--rounds", "0"], catch_exceptions=False)


def test_command_learns_from_what_is_used_and_not_rejected(results, library, tmp_path):
    outcome = learn(results, "--out", out := tmp_path / "sizes.json")
    [size] = read_sizes(out)
    assert size[:2] == ("skateboard", pytest.approx(1.2 * library.category("skateboard").length_m, abs=1e-3))
    assert json.loads(out.read_text())["sizes"]["skateboard"]["learned"]["instances"] == 5
    assert "+20%" in outcome.stdout and "grey.phosa" in outcome.stderr
    with Image.open(tmp_path / "sizes.png") as plot:
        assert (208, 58, 47) in {colour for _, colour in plot.convert("RGB").getcolors(10**6)}  # the start's mark
    out.write_text("edited")
    with pytest.raises(PhosaError, match="--force"):
        learn(results, "--out", out)
    assert out.read_text() == "edited"


def test_a_start_is_kept_and_its_misspelt_category_refused(results, tmp_path):
    (start := tmp_path / "start.json").write_text('{"sizes": {"person": {"length_m": 1.9, "spread": 0.05}}}')
    learn(results, "--sizes", start, "--out", tmp_path / "sizes.json")
    assert [each.category for each in read_sizes(tmp_path / "sizes.json")] == ["person", "skateboard"]
    start.write_text(start.read_text().replace("person", "persno"))
    with pytest.raises(PhosaError, match="persno"):
        learn(results, "--sizes", start, "--out", tmp_path / "other.json")


def test_too_little_to_learn_from_is_refused(results, tmp_path):
    with pytest.raises(PhosaError, match="holds no results"):
        learn(tmp_path, "--out", tmp_path / "sizes.json")
    shutil.copytree(results / "0", tmp_path / "0")
    with pytest.raises(PhosaError, match="5 instances"):
        learn(tmp_path, "--out", tmp_path / "sizes.json")
    assert not (tmp_path / "sizes.json").exists()
