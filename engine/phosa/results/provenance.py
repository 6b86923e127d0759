"""What made a result, and whether a run would make the same one again."""

import hashlib
from collections.abc import Mapping, Sequence
from functools import cache
from importlib.metadata import version
from typing import Final

import numpy as np
from msgspec.structs import asdict

from phosa.ecosystem.back_ends import RECORDED, recorded
from phosa.formats.project_packing import settings_record
from phosa.formats.project_schema import Provenance
from phosa.library.library import Library
from phosa.model.observation import Annotation
from phosa.model.photo import Photo
from phosa.model.project import Project
from phosa.model.settings import Settings
from phosa.model.snapshot import Snapshot

OUR_PACKAGE: Final = "phosa-studio"
OWN_TERMS: Final = "own_terms"  # among the versions, with their weights
_USER_LIBRARY: Final = "user_library"  # among the versions, where the user has changed or added anything
_RECORDED_PACKAGES: Final = (OUR_PACKAGE, "numpy", "numba", "torch", "ai-edge-litert")


@cache
def versions() -> Mapping[str, str]:
    return {package: version(package) for package in _RECORDED_PACKAGES}


def annotations_sha256(annotations: Sequence[Annotation] | None) -> str | None:
    """Of one photo's annotations as they were read, so the rest of their file may change."""
    if annotations is None:
        return None
    digest = hashlib.sha256()
    for each in annotations:
        arrays = [np.array([*each.box, each.score, each.crowd], float)]
        if each.mask:
            arrays += [np.array(each.mask.box, float), each.mask.cells]
        if each.landmarks:
            arrays += [each.landmarks.points_px, each.landmarks.confidence]
        if given := each.estimate:
            camera = np.array([*given.translation_m, given.focal_px or 0, *(given.centre_px or ())])
            arrays += [given.rotation, given.betas, camera, *given.poses_rad.values()]
        digest.update(repr((each.category, [array.shape for array in arrays])).encode())
        if each.exemplar or each.size_m:
            digest.update(repr((each.exemplar, each.size_m)).encode())
        digest.update(b"".join(array.tobytes() for array in arrays))
    return digest.hexdigest()


def finished_project(
    photo: Photo,
    snapshot: Snapshot,
    settings: Settings,
    annotations: Sequence[Annotation] | None,
    models_used: Mapping[str, str] | None = None,
    library_fingerprint: str | None = None,
) -> Project:
    """`models_used` is the perceiver's. It is recorded but never compared, since a run that is skipped loads none.

    `library_fingerprint` is the one from before the fit, since another process may change the library during it.
    """
    fingerprint = Library().fingerprint() if library_fingerprint is None else library_fingerprint
    networks = {f"{stage}_network": name for stage, name in (models_used or {}).items()}
    return Project(
        photo=photo,
        scene=snapshot.scene,
        settings=settings,
        losses=snapshot.losses,
        seconds=snapshot.seconds,
        versions={
            **versions(),
            **networks,
            **recorded(settings),
            **({_USER_LIBRARY: fingerprint} if fingerprint else {}),
        },
        annotations_sha256=annotations_sha256(annotations),
    )


def differences(
    made: Provenance,
    photo_sha256: str,
    settings: Settings,
    annotations: Sequence[Annotation] | None,
    library_fingerprint: str,
) -> list[str]:
    """How an earlier result was made differently, as phrases that follow "made with"."""
    before, now = asdict(made.settings), asdict(settings_record(settings))
    found = [f"{name} {_plain(before[name])}, not {_plain(now[name])}" for name in now if before[name] != now[name]]
    if made.photo_sha256 != photo_sha256:
        found.append("another photo of that name")
    if made.annotations_sha256 != annotations_sha256(annotations):
        found.append("other annotations" if made.annotations_sha256 else "no annotations")
    if (earlier := made.versions.get(OUR_PACKAGE)) != versions()[OUR_PACKAGE]:
        found.append(f"PHOSA Studio {earlier}, not {versions()[OUR_PACKAGE]}")
    found += [f"another {key}" for key in RECORDED if made.versions.get(key) != recorded(settings).get(key)]
    if own_terms := made.versions.get(OWN_TERMS):
        found.append(f"terms of your own ({own_terms})")
    if made.versions.get(_USER_LIBRARY, "") != library_fingerprint:
        found.append("other categories, meshes or labels than your library has now")
    return found


def _plain(setting: object) -> str:
    if setting in (None, ()):
        return "unset"
    if not isinstance(setting, tuple):
        return str(setting)
    return " ".join(f"{each[0]}={each[1]:g}" if isinstance(each, tuple) else str(each) for each in setting)
