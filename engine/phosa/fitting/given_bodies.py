"""People whose body parameters another program estimated, moved from its camera into the photo's."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np
from scipy.spatial.transform import Rotation

from phosa.losses.keypoints import camera_from_sight
from phosa.model.camera import NEAR_PLANE_M, Camera
from phosa.model.errors import PhosaError
from phosa.model.mask import Box
from phosa.model.observation import LANDMARKS, Annotation, Landmarks, left_and_right
from phosa.model.scene import Instance, Redo, Scene
from phosa.model.shape import Shape
from phosa.model.smpl import Estimate
from phosa.shapes.matching import at_rest


class GivenBodies:
    """Turns estimates into annotations that need no landmark network, and later into the instances themselves."""

    def __init__(self, annotations: Sequence[Annotation] | None, body: Shape, camera: Camera) -> None:
        self._camera, self._people = camera, dict[Landmarks | None, Instance]()
        self.annotations = annotations and [self._completed(each, body) for each in annotations]

    def _completed(self, annotation: Annotation, body: Shape) -> Annotation:
        if annotation.estimate is None:
            return annotation
        camera = self._camera
        person = _in_camera(annotation.estimate, body, camera)
        points_px = camera.project(person.landmarks_m())
        in_view = ((points_px >= 0) & (points_px <= (camera.width, camera.height))).all(axis=1)
        box = Box.around(camera.project(person.vertices_m())).intersection(Box(0, 0, camera.width, camera.height))
        if not in_view.any():
            raise PhosaError("Some body parameters put their person outside the photo. Check their camera.")
        # A copy, since each person is found again by their own landmarks.
        landmarks = replace(annotation.landmarks or Landmarks(points_px, np.where(in_view, 1.0, 0.0)))
        self._people[landmarks] = person
        return replace(annotation, box=annotation.box if annotation.box.area else box, landmarks=landmarks)

    def placed_in(self, scene: Scene) -> Scene:
        """They are not fitted to the photo again: only the arrangement moves them."""
        people = []
        for seen in (each for each in scene.pending if each.landmarks in self._people):
            assert seen.landmarks is not None
            person = self._people[seen.landmarks]
            if seen.size_m:
                person = person.grown(seen.size_m / person.size_m).holding(size=True)
            points_m = person.landmarks_m() @ camera_from_sight(self._camera, seen)
            landmarks = replace(seen.landmarks, points_m=points_m - points_m[left_and_right("hip")].mean(axis=0))
            people.append(replace(person, observation=replace(seen, landmarks=landmarks)))
        pending = tuple(each for each in scene.pending if each.landmarks not in self._people)
        scene = replace(scene, instances=(*scene.instances, *people), pending=pending)
        return scene.needing(Redo.RELINK, *(each.id for each in people))


def _as_estimated(estimate: Estimate, body: Shape) -> Instance:
    """In the frame of the estimator's camera."""
    if (licensed := body.licensed) is None:
        raise PhosaError("Body parameters need the model that they are for. Give its .pkl or .npz file as the body.")
    person, poses = at_rest(body), licensed.model.poses
    angles_rad = person.angles_rad.copy()
    for name, given_rad in estimate.poses_rad.items():
        if name not in poses or given_rad.shape != angles_rad[poses[name]].shape:
            raise PhosaError(
                f"{licensed.model.title} has no {name} of {len(given_rad)} joints. "
                "Give the model that the parameters were estimated for as the body."
            )
        angles_rad[poses[name]] = given_rad
    person = replace(person, rotation=estimate.rotation, coefficients=estimate.betas, angles_rad=angles_rad)
    pelvis_m = person.bones.joints_m[0]  # which `smplx` turns the body about
    return replace(
        person, translation_m=estimate.translation_m + pelvis_m + licensed.origin_m - estimate.rotation @ pelvis_m
    )


def _in_camera(estimate: Estimate, body: Shape, camera: Camera) -> Instance:
    """Seen from the same side, with its landmarks on the same pixels as nearly as the two lenses allow."""
    person, theirs = _as_estimated(estimate, body), camera
    if estimate.focal_px:
        centre_px = estimate.centre_px or (camera.width / 2, camera.height / 2)
        theirs = Camera(camera.width, camera.height, estimate.focal_px, estimate.focal_px, *centre_px)
    points_m = person.landmarks_m()
    if points_m[:, 2].min() <= NEAR_PLANE_M:
        raise PhosaError("Some body parameters put their person behind the camera. transl has z forward, in metres.")
    middle_m, rays = points_m.mean(axis=0), camera.rays(theirs.project(points_m))
    turn = Rotation.align_vectors(camera.rays(theirs.project(middle_m)), middle_m)[0].as_matrix()
    # A point lies on its ray when x - z * ray_x and y - z * ray_y are both zero, which is linear in the translation.
    off_ray = np.concatenate([np.tile(np.eye(2), (len(LANDMARKS), 1, 1)), -rays[:, :2, None]], axis=2)
    own_m = (points_m - person.translation_m) @ turn.T
    translation_m = np.linalg.lstsq(off_ray.reshape(-1, 3), -(off_ray @ own_m[..., None]).ravel())[0]
    return replace(person, rotation=turn @ person.rotation, translation_m=translation_m)
