"""What `pip install` takes from a checkout. `scripts/check_install.py` tries the whole installation."""

import ast
import re
import sys
import tomllib
from importlib.metadata import packages_distributions
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

ROOT = Path(__file__).parents[2]
PLACES = {"engine/phosa": "phosa", "phosa_gui": "phosa_gui", "resources": "phosa/_resources"}
RESERVED_ON_WINDOWS = re.compile(r'[<>:"\\|?*]|(^|/)(con|prn|aux|nul|com\d|lpt\d)(\.|/|$)|[. ](/|$)', re.IGNORECASE)


def test_the_wheel_holds_every_file_under_a_name_that_any_system_can_hold():
    """Hatchling leaves out in silence whatever `.gitignore` names."""
    from hatchling.builders.wheel import WheelBuilder

    packed = {Path(each.distribution_path).as_posix() for each in WheelBuilder(str(ROOT)).recurse_included_files()}
    assert packed == {
        f"{place}/{file.relative_to(ROOT / folder).as_posix()}"
        for folder, place in PLACES.items()
        for file in (ROOT / folder).rglob("[!.]*")
        if file.is_file() and "__pycache__" not in file.parts
    }
    assert len(set(map(str.lower, packed))) == len(packed) and not list(filter(RESERVED_ON_WINDOWS.search, packed))


def imported_packages():
    for file in (*ROOT.glob("engine/**/*.py"), *ROOT.glob("phosa_gui/**/*.py")):
        for node in ast.walk(ast.parse(file.read_bytes())):
            if isinstance(node, ast.Import | ast.ImportFrom):
                names = [node.module] if isinstance(node, ast.ImportFrom) else [each.name for each in node.names]
                yield from (name.partition(".")[0] for name in names)


def test_the_dependencies_are_what_the_code_imports():
    """The tests' own packages would otherwise hide one that is missing."""
    listed = tomllib.loads((ROOT / "pyproject.toml").read_text("utf-8"))["project"]["dependencies"]
    declared = {canonicalize_name(Requirement(each).name) for each in listed}
    optional = {"dask", "distributed", "smplx", "detectron2", "pytorch3d", "bpy"}
    imported = set(imported_packages()) - sys.stdlib_module_names - optional - {"phosa", "phosa_gui"}
    known = packages_distributions()
    providers = {name: set(map(canonicalize_name, known.get(name, [name]))) for name in imported}
    assert {name for name, given_by in providers.items() if not given_by & declared} == set()
    assert declared - set().union(*providers.values()) == set()
