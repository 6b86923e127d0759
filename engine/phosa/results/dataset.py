"""A folder of results as a dataset: copies of them with an index, or one file about them all."""

import itertools
import shutil
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path
from typing import Final

from phosa.formats.export import ALL_FORMATS
from phosa.formats.placing import recover, tidy, workspace
from phosa.formats.project_file import load_project
from phosa.formats.result_folder import EXTRAS, MESHES, Result, list_results, listed
from phosa.formats.verdicts import VERDICT_FILE, Verdict, read_review
from phosa.formats.writers.coco import encode_coco
from phosa.formats.writers.gallery import GALLERY, encode_gallery
from phosa.formats.writers.tables import encode_table
from phosa.library.atomic import write_atomically, writing
from phosa.model.errors import PhosaError
from phosa.model.observation import PERSON
from phosa.model.paths import AnyPath, as_path
from phosa.model.project import Project
from phosa.results.folder import result_files
from phosa.results.naming import COCO, INDEX

_CONTACTS: Final = "contacts.json"
_COLUMNS: Final = (
    *("folder", "photo", "verdict", "corrected", "confidence"),
    *("people", "objects", "categories", "contacts", "photo_sha256"),
)


def export_results(
    results_folder: AnyPath,
    out: AnyPath | None = None,
    *,
    accepted: bool = False,
    progress: Callable[[float], None] = lambda _: None,
) -> tuple[Path, int]:
    """To a new folder, or to a `.csv` index or a `.json` COCO file alone. Returns where, and how many results."""
    results_folder = as_path(results_folder)
    with writing(results_folder):
        recover(results_folder)
    if not (results := sorted(list_results(results_folder), key=lambda each: each.folder)):
        raise PhosaError(f"{results_folder} holds no results. Give the folder that a run's --out named.")
    if accepted and not (results := [each for each in results if read_review(each).verdict is Verdict.ACCEPTED]):
        raise PhosaError(f"Nothing in {results_folder} is accepted. Review it first: phosa-studio {results_folder}")

    def projects() -> Iterator[Project]:
        for done, result in enumerate(results):
            progress(done / len(results))
            yield load_project(result.project)

    out = as_path(out) if out else _unused_beside(results_folder.resolve(), "accepted" if accepted else "export")
    if out.name.lower().endswith(f".{_CONTACTS}"):
        raise PhosaError(f"{out} would hold one scene's contacts. Give --out a new folder, where each result has them.")
    if out.suffix.lower() == ".csv":
        write_atomically(out, _index(results))
    elif out.suffix.lower() == ".json":
        write_atomically(out, encode_coco(projects()))
    elif out.suffix.lower() in ALL_FORMATS:
        raise PhosaError(f"A {out.suffix} file holds one scene. Export one project, or give --out a new folder.")
    else:
        _write_dataset(results, projects(), out)
    return out, len(results)


def _unused_beside(folder: Path, ending: str) -> Path:
    stem = f"{folder.name}-{ending}"
    names = itertools.chain([stem], (f"{stem}-{number}" for number in itertools.count(2)))
    return next(path for name in names if not (path := folder.parent / name).exists())


def _index(results: Sequence[Result]) -> bytes:
    def row(result: Result) -> tuple[str | float | None, ...]:
        made, objects = result.provenance, [each.category for each in result.instances if each.category != PERSON]
        standing = read_review(result).verdict, "yes" if made.corrected else "no", result.confidence
        counts = len(result.instances) - len(objects), len(objects), listed(objects), result.contact_count
        return result.folder.name, made.photo_name, *standing, *counts, made.photo_sha256

    return encode_table(_COLUMNS, map(row, results))


def _write_dataset(results: Sequence[Result], projects: Iterator[Project], out: Path) -> None:
    """Whole or not at all."""
    with writing(out):
        if out.exists() and (not out.is_dir() or any(out.iterdir())):
            raise PhosaError(f"{out} is in the way. Give --out a new folder, or a file that ends in .csv or .json.")
        tidy(target := out.resolve())  # a killed export may have left gigabytes
        with workspace(target) as staged:
            copied = (_copy(*pair, staged) for pair in zip(results, projects, strict=True))
            coco = encode_coco(copied)
            copies = list_results(staged)
            (staged / COCO).write_bytes(coco)
            (staged / INDEX).write_bytes(_index(sorted(copies, key=lambda each: each.folder)))
            (staged / GALLERY).write_bytes(encode_gallery(target.name, copies))
            if target.exists():
                target.rmdir()
            staged.rename(target)


def _copy(result: Result, project: Project, out: Path) -> Project:
    """A corrected project may have been saved alone, so its other files are made again."""
    from phosa.results.contacts import encode_contacts  # loads Numba

    (folder := out / result.folder.name).joinpath(MESHES).mkdir(parents=True)
    is_whole = all((result.folder / name).is_file() for name in result.files)
    made = result_files(project, result.origin) if project.corrected or not is_whole else {}
    for name, content in (made | {_CONTACTS: encode_contacts(project.scene)}).items():
        (folder / name).write_bytes(content)
    for name in {VERDICT_FILE} if made else {VERDICT_FILE, *result.files, *EXTRAS}:
        if (result.folder / name).exists():
            shutil.copyfile(result.folder / name, folder / name)
    return project
