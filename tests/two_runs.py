"""Runs of the same photos that differ in a known way, with only the files that a comparison reads."""

from dataclasses import replace

from phosa.formats.project_file import save_project
from phosa.formats.writers.scene_json import encode_scene_json
from small_projects import small_project

PHOTOS = ("a", "b", "c", "d")


def write_run(out, farther=1.0, photos=PHOTOS, **changes):
    """Each photo has a person beside a bench, and "a" has a second object there, a kite."""
    for name in photos:
        project = small_project(f"{name}.jpg")
        person, bench, other = project.scene.instances
        if name == "a":
            other = replace(other, observation=replace(other.observation, category="kite", mask=bench.observation.mask))
        scene = replace(project.scene, instances=(person, bench.grown(farther), other), **changes)
        save_project(project := replace(project, scene=scene), out / name / f"{name}.phosa")
        (out / name / "scene.json").write_bytes(encode_scene_json(project))
    return out
