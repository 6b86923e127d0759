"""Clothes for the body: its own surface, smoothed, puffed out and painted."""

from dataclasses import dataclass, replace

import numpy as np
import trimesh

from phosa.model.appearance import Colour
from phosa.model.observation import LANDMARKS
from phosa.model.shape import Shape

_SKIN, _TOP, _TROUSERS, _SHOES, _HAIR, _EYES = range(6)
_THICKNESS_M = np.array([0.0, 0.011, 0.008, 0.013, 0.016, 0.0])
_SMOOTHING = np.array([0.0, 0.5, 0.4, 0.3, 0.2, 0.0])


@dataclass(frozen=True)
class Outfit:
    skin: Colour
    top: Colour
    trousers: Colour
    shoes: Colour
    hair: Colour
    sleeve: float  # the share of the arm that it covers
    trouser_leg: float  # likewise

    def dressed(self, body: Shape) -> Shape:
        mesh = trimesh.Trimesh(body.display.vertices_m.copy(), body.display.faces.copy(), process=False)
        garments = self._garments(body, mesh.vertices)
        averaging = trimesh.smoothing.laplacian_calculation(mesh)
        vertices_m, thickness_m = np.array(mesh.vertices), _THICKNESS_M[garments]
        for _ in range(3):
            thickness_m = averaging @ thickness_m
        for _ in range(8):
            vertices_m += _SMOOTHING[garments, None] * (averaging @ vertices_m - vertices_m)
        mesh.vertices = vertices_m
        vertices_m = vertices_m + thickness_m[:, None] * mesh.vertex_normals
        return replace(body, display=replace(body.display, vertices_m=vertices_m))

    def colours(self, body: Shape, rest_m: np.ndarray) -> np.ndarray:
        """At points of the undressed body in its rest pose."""
        palette = np.array([self.skin, self.top, self.trousers, self.shoes, self.hair, (46, 36, 32)])
        return palette[self._garments(body, rest_m)]

    def _garments(self, body: Shape, rest_m: np.ndarray) -> np.ndarray:
        assert body.landmark_regressor is not None
        at = dict(zip(LANDMARKS, body.landmark_regressor @ body.display.vertices_m, strict=True))
        shoulder, wrist, hip, ankle, eye = (at[f"left_{name}"] for name in ("shoulder", "wrist", "hip", "ankle", "eye"))
        x, y, z = np.abs(rest_m[:, 0]), rest_m[:, 1], rest_m[:, 2]
        from_eye = np.hypot((x - eye[0]) / 0.012, (y - eye[1]) / 0.0055)
        from_brow = np.hypot((x - eye[0]) / 0.021, (y - eye[1] - 0.019) / 0.0035)
        hairline_m = eye[1] + np.interp(eye[2] - z, (0.02, 0.06, 0.1, 0.14), (0.052, 0.02, 0.012, -0.06))
        collar_m = shoulder[1] + 0.05 - 0.45 * (z - shoulder[2]) + np.maximum(x - 0.06, 0.0)
        bare_arm = x > shoulder[0] + self.sleeve * (wrist[0] - shoulder[0])
        garments = {
            _EYES: (np.minimum(from_eye, from_brow) < 1) & (z > eye[2] - 0.03),
            _HAIR: y > hairline_m,
            _SHOES: y < ankle[1] + 0.012,
            _SKIN: (y > collar_m) | bare_arm | (y < hip[1] + self.trouser_leg * (ankle[1] - hip[1])),
            _TROUSERS: y < hip[1] + 0.06,
        }
        return np.select(list(garments.values()), list(garments), _TOP)
