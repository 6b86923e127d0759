import inspect
import re
import shutil
from pathlib import Path

from phosa import edits
from phosa.library.bodies import Bodies

DOCS = Path(__file__).parents[2] / "docs"


def run_examples(page):
    text, names = (DOCS / page).read_text("utf-8"), {}
    for block in re.finditer(r"^```python\n(.*?)^```", text, re.S | re.M):
        lines_before = "\n" * text.count("\n", 0, block.start(1))  # so that a traceback points into the page
        exec(compile(lines_before + block[1], str(DOCS / page), "exec"), names)
    return names


def test_the_python_pages_examples(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    names = run_examples("python.md")
    assert names["as_in_the_paper"].finished and "upright" not in names["as_in_the_paper"].losses
    assert {(each.person, each.object) for each in names["mine"].contacts} == {("person-1", "bicycle-1")}
    assert all((tmp_path / name).stat().st_size for name in ("park.glb", "rider.ply", "results/park/scene.json"))


def test_the_table_of_edits_names_every_edit_and_its_arguments():
    table = (DOCS / "python.md").read_text("utf-8").split("| Edit | Meaning |")[1].split("\n\n")[0]
    real = {name: ", ".join(inspect.signature(getattr(edits, name)).parameters) for name in {*edits.__all__} - {"Edit"}}
    assert dict(re.findall(r"`(\w+)\((.*?)\)`", table)) == real


def test_the_smpl_pages_examples(models, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    _, file, name = models["smpl"]
    shutil.copy(file, tmp_path)
    (tmp_path / "models/smpl").mkdir(parents=True)
    shutil.copy(Bodies().model_file(name), tmp_path / "models/smpl" / file.name)
    assert run_examples("smpl.md")["imported"].finished
