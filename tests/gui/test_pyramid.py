import numpy as np
import pytest

from phosa.model.photo import Photo
from phosa_gui.viewport.pyramid import Pyramid


@pytest.mark.parametrize("shape", [(1501, 2003), (3, 5000), (4001, 1)])
def test_a_smaller_level_spans_the_whole_photo_with_no_seams(shape):
    def ramps(height, width):
        down, across = np.meshgrid((np.arange(height) + 0.5) / height, (np.arange(width) + 0.5) / width, indexing="ij")
        return 255 * np.dstack([down, across, down * across])

    small = Pyramid(Photo("", ramps(*shape).round().astype(np.uint8), "")).small
    assert 512 <= max(small.shape) < 1024
    assert np.abs(small - ramps(*small.shape[:2])).max() < 3
