"""The forced choice's table, from planted choices, and the runs that it compares."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest
from scipy.stats import binomtest

from phosa.cli.ablation import ablate
from phosa.cli.compare import compare
from phosa.evaluation.preference import preferences
from phosa.formats.choices import Choice, Outcome, Trial, add_choice, trials_of
from phosa.library.example import example_files
from phosa.model.errors import PhosaError
from two_runs import write_run


def judged(*photos):
    """Each is its categories and its outcome."""
    trials = [Trial("", Path(), (Path(), Path()), (str(n), ""), frozenset(c)) for n, (c, _) in enumerate(photos)]
    return trials, {t.key: Choice("", t.key, Outcome(o), True) for t, (_, o) in zip(trials, photos, strict=True)}


def test_the_interval_is_wilsons_and_the_average_weighs_categories_alike():
    bats, benches = [(["bat"], "better")] * 37 + [(["bat"], "worse")] * 13, [(["bench"], "equal")] * 10
    row = preferences(*judged(*bats, *benches, ([], "worse")))
    assert row.by_category["bat"] == pytest.approx((0.74, *binomtest(37, 50).proportion_ci(method="wilson"), 50))
    assert row.by_category["bench"].share == 0.5
    assert (row.average.share, row.average.photos) == (pytest.approx(0.62), 60)
    assert (row.overall.share, row.overall.photos) == (pytest.approx(42 / 61), 61)
    # A photo in two categories is still one photo.
    twice = preferences(*judged(*((["bat", "ball"], outcome) for _, outcome in bats)))
    assert twice.average == pytest.approx(row.by_category["bat"])


@pytest.fixture
def runs(tmp_path):
    return write_run(tmp_path / "ours"), write_run(tmp_path / "[red]theirs", 1.5, "abcz")


def test_the_table_counts_the_latest_choice_on_the_results_as_they_are(runs, capsys):
    ours, theirs = runs
    a, b, c = trials_of(ours, [theirs])
    for trial, outcome in ((a, "worse"), (b, "equal"), (c, "worse"), (a, "better")):
        add_choice(ours / "choices.jsonl", Choice(trial.photo, trial.key, Outcome(outcome), False))
    write_run(theirs, 2.0, "c")  # made again, since it was judged
    compare(ours, [ours, theirs], table=True)
    lines = [line.split() for line in capsys.readouterr().out.splitlines()]
    assert ["ours", "vs.", "bench", "kite", "Avg.", "All"] in lines
    assert ["[red]theirs", "75", "100", "88", "75"] in lines and ["n=2", "n=1", "n=2", "n=2"] in lines
    assert lines[-1][:5] == ["2", "of", "3", "pairs", "judged,"]
    assert [(each.photo, each.categories) for each in trials_of(ours, [theirs], ["kite"])] == [("a.jpg", {"kite"})]


def test_what_cannot_be_compared_is_refused(runs, tmp_path):
    ours, theirs = runs
    (notes := tmp_path / "notes.txt").write_text("my notes")
    for others, options, reason in (
        ([ours], {}, "with itself"),
        ([tmp_path], {}, "no photo in common"),
        ([tmp_path / "missing"], {}, "Cannot read"),
        ([theirs], {"category": ["Teddy_Bear"]}, "teddy bear"),
        ([theirs], {"choices": notes}, "Line 1"),
    ):
        with pytest.raises(PhosaError, match=reason):
            compare(ours, others, **options)


@pytest.mark.skipif(sys.platform != "linux", reason="about X displays")
def test_with_no_display_it_says_so_and_still_reports(runs):
    environment = {name: value for name, value in os.environ.items() if "DISPLAY" not in name}
    command = [sys.executable, "-m", "phosa", "compare", *runs]
    done = subprocess.run(command, env=environment | {"QT_QPA_PLATFORM": "xcb"}, capture_output=True, text=True)
    assert done.returncode == 1 and "no display" in done.stderr and "--table" in done.stderr
    assert "0 of 3 pairs judged" in done.stdout


def test_one_command_makes_the_six_comparisons_from_one_perception(tmp_path, capsys):
    photo, annotations = example_files()
    coco = json.loads(annotations.read_text())
    del coco["annotations"][2:]
    (fewer := tmp_path / "fewer.json").write_text(json.dumps(coco))
    ablate([photo], tmp_path / "runs", annotations=fewer, recipe="paper", device="cpu")
    scenes = {file.parts[-3]: json.loads(file.read_text()) for file in tmp_path.glob("runs/*/*/scene.json")}
    settings = {name: scene["provenance"]["settings"] for name, scene in scenes.items()}
    assert {name: (each["recipe"], *each["without"]) for name, each in settings.items()} == {
        "full": ("paper",),
        "independent": ("independent",),
        **{f"no-{term}": ("paper", term) for term in ("silhouette", "interaction", "scale", "depth", "collision")},
    }
    assert [name for name, scene in scenes.items() if "segment" in scene["seconds"]] == ["full"]
    compare(tmp_path / "runs" / "full", sorted(tmp_path.glob("runs/*")), table=True)
    assert "0 of 6 pairs judged" in capsys.readouterr().out
