"""What a result folder already holds, and what a run may do about it."""

from collections.abc import Sequence
from pathlib import Path

from phosa.ecosystem.back_ends import recorded
from phosa.formats.project_file import handwork_in, load_project, read_manifest
from phosa.formats.result_folder import SCENE_JSON, Result, read_result
from phosa.formats.verdicts import Verdict, read_review
from phosa.library.atomic import writing
from phosa.library.bodies import Bodies
from phosa.model.errors import PhosaError
from phosa.model.observation import Annotation, Observation
from phosa.model.project import Project
from phosa.model.settings import Settings
from phosa.results.provenance import annotations_sha256, differences


def refuse_if_corrected(path: Path, replacement: Project | None = None) -> None:
    """Only a corrected project replaces a corrected one, and only if it holds all that was done there by hand.

    A project that cannot be read may hold corrections too, so it is refused as well.
    """
    if not path.exists():
        return
    try:
        there = read_manifest(path)
    except PhosaError as error:
        raise PhosaError(
            f"{path} cannot be opened and may hold corrections, so it is kept. Move it, or use another --out."
        ) from error
    if replacement and replacement.corrected:
        if handwork_in(there) not in ("", replacement.handwork):
            raise PhosaError(
                f"{path} has corrections by hand that this scene lacks. Edit it by phosa.load, or save elsewhere."
            )
    elif there.provenance.corrected:
        raise PhosaError(f"{path} has been corrected, so nothing replaces it. Move it, or use another --out.")


def refuse_unless_replaceable(folder: Path) -> None:
    """A run may take a new or empty folder, or a result that no user has corrected or accepted."""
    if result := read_result(folder):
        refuse_if_corrected(result.project)
        if read_review(result).verdict is Verdict.ACCEPTED:
            raise PhosaError(f"{folder} has been accepted, so nothing replaces it. Reject it, or use another --out.")
    elif folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise PhosaError(f"{folder} is in the way, and holds no {SCENE_JSON} of ours. Move it, or use another --out.")


def is_up_to_date(
    folder: Path,
    photo_sha256: str,
    settings: Settings,
    annotations: Sequence[Annotation] | None,
    library_fingerprint: str,
    *,
    force: bool,
) -> bool:
    """Whether `folder` holds the whole of what this run would write. If not, raises unless the run may write there."""
    changes = []
    if result := read_result(folder):
        changes = differences(result.origin.provenance, photo_sha256, settings, annotations, library_fingerprint)
        if not changes and all((folder / name).is_file() for name in result.files):
            if not has_another_body(result, settings.body):
                return True
            changes = [f"another model than the one that is now called {settings.body}"]
    with writing(folder):
        refuse_unless_replaceable(folder)
    if changes and not force:
        raise PhosaError(
            f"{folder} was made with {'; '.join(changes)}. Add --force to replace it, or use another --out."
        )
    return False


def has_another_body(result: Result, body: str | None) -> bool:
    """Than the library's of that name, which may since have gone to another model. A user's choice stands."""
    if not body or result.provenance.corrected:
        return False
    used = {each.licensed.sha256 for each in read_manifest(result.project).shapes.values() if each.licensed}
    return not used <= {Bodies().sha256_of(body)}


def earlier_observations(
    folder: Path, photo_sha256: str, settings: Settings, annotations: Sequence[Annotation] | None
) -> tuple[Observation, ...] | None:
    """The masks and landmarks of the result in `folder`, if perception would find the same again."""
    if not (result := read_result(folder)):
        return None
    made = read_manifest(result.project).provenance
    given = photo_sha256, annotations_sha256(annotations), recorded(settings).get("segmenter")
    if made.corrected or (made.photo_sha256, made.annotations_sha256, made.versions.get("segmenter")) != given:
        return None
    return tuple(sorted(load_project(result.project).scene.observations, key=lambda each: -each.mask.box.area))
