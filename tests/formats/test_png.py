import io

import numpy as np
import pytest
from PIL import Image

from phosa.formats.png import png_bytes


@pytest.mark.parametrize("shape", [(1, 1, 3), (256, 3, 3), (600, 17, 3)])
def test_pillow_reads_back_every_pixel(shape):
    pixels = np.random.default_rng(0).integers(0, 256, shape, np.uint8)
    Image.open(io.BytesIO(content := png_bytes(pixels))).verify()
    assert (np.asarray(Image.open(io.BytesIO(content))) == pixels).all()
