"""From the paths that a user gave to a list of photos."""

import os
import re
from collections.abc import Collection, Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PureWindowsPath
from typing import Final

from phosa.formats.coco import CocoFile
from phosa.formats.photo import PHOTO_SUFFIXES
from phosa.formats.result_folder import read_result
from phosa.library.library import Library
from phosa.model.errors import PhosaError

_MOST_FOLDERS: Final = 32
_is_folder, _is_file = os.path.isdir, os.path.isfile  # `Path`'s own raise where access is denied


@dataclass
class Inputs:
    coco: CocoFile | None
    photos: dict[Path, str] = field(default_factory=dict)  # each once, with its path below the folder that was given
    problems: dict[Path, str] = field(default_factory=dict)  # folders that gave no photo, or could not be read


def find_inputs(
    paths: Sequence[Path], out: Path, annotations: Path | None, images: Path | None, categories: Collection[str]
) -> Inputs:
    """A path is a photo, a folder or a COCO file. With annotations, `categories` chooses among the photos."""
    listing = [path for path in paths if path.suffix.lower() == ".json" and not _is_folder(path)]
    if listing and (len(paths) > 1 or annotations):
        raise PhosaError(f"{listing[0]} lists its own photos and annotations. Give it alone, or after --annotations.")
    if images and not listing:
        raise PhosaError("--images says where a COCO file's photos are. Give the COCO file in place of the photos.")
    coco_path = listing[0] if listing else annotations
    inputs = Inputs(coco := CocoFile.read(coco_path) if coco_path else None)
    known = coco.category_names if coco else Library().categories
    if unknown := sorted(set(categories).difference(known)):
        raise PhosaError(f"{coco_path or 'The library'} has no category {unknown[0]!r}. It has {', '.join(known)}.")

    found = _listed(coco, images) if coco and listing else _searched(paths, out, inputs.problems)
    inputs.photos = {photo: name for photo, name in found if not (coco and _lacks(coco, photo, categories))}
    if coco and categories and not (inputs.photos or inputs.problems):
        raise PhosaError(f"{coco.path} gives none of these photos a {' or '.join(categories)}. Try another --category.")
    return inputs


def _lacks(coco: CocoFile, photo: Path, categories: Collection[str]) -> bool:
    with suppress(PhosaError):  # reported when the photo's turn comes
        return bool(categories) and coco.categories_of(coco.image_for(photo)).isdisjoint(categories)
    return False


def _listed(coco: CocoFile, images: Path | None) -> list[tuple[Path, str]]:
    for root in [images] if images else _usual_folders(coco.path):
        names = [_inside(root, image.file_name) for image in coco.images]
        if any(_is_file(root / name) for name in names):
            return [(root / name, name) for name in names]
    where = images or coco.path.parent.absolute()
    raise PhosaError(f"None of the photos that {coco.path} lists is in {where}. Give --images their folder.")


def _usual_folders(coco_path: Path) -> list[Path]:
    folders = [coco_path.parent, coco_path.parent / "images"]
    if (folder := coco_path.absolute().parent).name == "annotations":  # as CVAT and COCO itself lay a set out
        subset = re.sub(r"\A(instances|person_keypoints)_", "", coco_path.stem).strip(".")
        folders += [folder.parent / "images" / subset, folder.parent / "images", folder.parent / subset]
    return folders


def _inside(root: Path, file_name: str) -> str:
    """A path that would lead out of `root` is from another machine. Its longest end that is there stands for it."""
    parts = re.split(r"[/\\]", file_name)
    outward = [index for index, part in enumerate(parts) if part == ".." or PureWindowsPath(part).drive]
    if parts[0] and not outward:
        return "/".join(parts)
    kept = [part for part in parts[max(outward, default=0) + 1 :][-_MOST_FOLDERS:] if part]
    ends = ["/".join(kept[start:]) for start in range(len(kept))]
    return next((end for end in ends if _is_file(root / end)), "".join(kept[-1:]))


def _searched(paths: Sequence[Path], out: Path, problems: dict[Path, str]) -> list[tuple[Path, str]]:
    photos: dict[Path, tuple[Path, str]] = {}
    for path in paths:
        known_problems, is_folder = len(problems), _is_folder(path)
        found = list(_photos_under(path, out, problems)) if is_folder else [path]
        if not found and len(problems) == known_problems:
            problems[path] = f"{path} holds no photos. We look for {', '.join(sorted(PHOTO_SUFFIXES))}."
        for photo in found:
            name = photo.relative_to(path).as_posix() if is_folder else photo.name
            photos.setdefault(photo.parent.resolve() / photo.name, (photo, name))
    return list(photos.values())


def _photos_under(top: Path, out: Path, problems: dict[Path, str]) -> Iterator[Path]:
    """At any depth, in order of name. Hidden files are left out, and so are results, whose pictures are no photos."""

    def holds_inputs(folder: Path) -> bool:
        # A link may lead to a folder that has been searched, or up to one that holds all that is beside `top`.
        if (real := folder.resolve()) in searched or top.resolve().is_relative_to(real):
            return False
        return not (folder.name.startswith(".") or read_result(folder))

    def unreadable(error: OSError) -> None:
        problems[Path(error.filename)] = f"Cannot read {error.filename}: {error.strerror}."

    searched = {out.resolve()}
    for parent, folders, files in os.walk(top, onerror=unreadable, followlinks=True):
        searched.add(Path(parent).resolve())
        folders[:] = sorted(name for name in folders if holds_inputs(Path(parent, name)))
        visible = (Path(parent, name) for name in sorted(files) if not name.startswith("."))
        yield from (file for file in visible if file.suffix.lower() in PHOTO_SUFFIXES)
