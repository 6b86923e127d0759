"""Many photos into a folder of results, on this machine or on a Dask cluster. `batch.Batch` is the way in."""

from typing import Final

TIME_LIMIT_S: Final = 300.0  # for one photo: many times what a crowded one takes on two cores
