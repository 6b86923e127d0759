import os
from dataclasses import replace

import numpy as np
import pytest

from phosa.model.camera import Camera
from planted_scenes import standing


def named_by(variable):
    @pytest.fixture(scope="session")
    def program():
        if not (value := os.environ.get(variable)):
            pytest.skip(f'set {variable}, or run: eval "$(scripts/ecosystem)"')
        return value

    return program


pytorch3d_python = named_by("PHOSA_PYTORCH3D_PYTHON")
detectron2_python = named_by("PHOSA_DETECTRON2_PYTHON")
blender = named_by("PHOSA_TEST_BLENDER")
gltf_validator = named_by("PHOSA_TEST_GLTF_VALIDATOR")

CAMERAS = {
    "landscape": Camera(240, 160, 240.0, 240.0, 120.0, 80.0),
    "portrait, off centre": Camera(150, 221, 170.0, 170.0, 91.5, 70.25),
    "off centre, with oblong pixels": Camera(200, 140, 180.0, 215.0, 78.0, 86.0),
}


@pytest.fixture(params=CAMERAS)
def camera(request):
    return CAMERAS[request.param]


@pytest.fixture(scope="session")
def bent(planted, library):
    """The planted scene and a laptop, with unusual builds and stretches, and every hinge turned."""
    random = np.random.default_rng(0)

    def changed(each):
        skeleton = each.shape.skeleton
        angles_rad = each.angles_rad if each.is_person else 0.8 * skeleton.upper_rad + 0.2 * skeleton.lower_rad
        coefficients = random.choice([-1.5, 1.5], len(each.coefficients))
        return replace(each, coefficients=coefficients, angles_rad=angles_rad, scale=random.uniform(0.85, 1.15))

    laptop = standing(library.exemplars("laptop")[0], "laptop-1", 0.1, 1.5, yaw_deg=40, lift_m=0.9)
    assert len(laptop.angles_rad) > 1 and laptop.coefficients.size
    return replace(planted, instances=tuple(map(changed, (*planted.instances, laptop))))
