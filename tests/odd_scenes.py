"""A finished project, made into the scenes that a window is least likely to have been tried on."""

from dataclasses import replace

import numpy as np

from phosa.model.mask import Box, Mask
from phosa.model.scene import Scene
from phosa.model.terms import TERMS


def odd_projects(project):
    scene = project.scene
    people = tuple(each for each in scene.instances if each.is_person)
    things = tuple(each for each in scene.instances if not each.is_person)

    def holding(*instances):
        return replace(project, scene=Scene(scene.camera, instances, ground=scene.ground if instances else None))

    return {
        "ordinary": project,
        "no people": holding(*things),
        "no objects": holding(*people),
        "nothing": holding(),
        "every term off": replace(project, settings=replace(project.settings, without=tuple(t.name for t in TERMS))),
        "crowd": holding(*things, *(_spectator(people[0], number, scene) for number in range(60))),
    }


def _spectator(person, number, scene):
    """In rows of twelve, on the ground behind the rest."""
    right = np.cross((0.0, 0.0, 1.0), scene.ground.up)
    shift_m = 0.6 * (number % 12 - 5.5) * right + (5 + 2 * (number // 12)) * np.cross(scene.ground.up, right)
    moved, seen = replace(person, translation_m=person.translation_m + shift_m), person.observation
    mask = Mask(Box.around(scene.camera.project(moved.vertices_m())), seen.mask.cells)
    landmarks = replace(seen.landmarks, points_px=scene.camera.project(moved.landmarks_m()))
    return replace(moved, observation=replace(seen, id=f"person-{number + 1}", mask=mask, landmarks=landmarks))
