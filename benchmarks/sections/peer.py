"""PyTorch3D drawing the same mesh as our search does, at the same size and on the same cores."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Final

from fit import silhouettes_a_second

from phosa.ecosystem.companion import Companion
from phosa.ecosystem.torch3d import PYTORCH3D
from phosa.kernels.bit_rows import SIZE
from phosa.kernels.launch import worker_count
from phosa.library.library import Library
from sections.measuring import Options, Row, seconds

PEER: Final = PYTORCH3D._replace(adapter=Path(__file__).parents[1] / "adapters" / "peer_pytorch3d.py")
_PAPER_SIZE_PX: Final = 256
# The paper's supplement: 10,000 starts of 100 steps for each object.
_PAPER_SEARCH_STEPS: Final = 10_000 * 100


def peer(options: Options) -> Iterator[Row]:
    library = Library()
    proxy = library.exemplars("bicycle")[0].proxy
    # Much of its rasteriser runs on one thread, so a process for each core suits it better than threads do.
    peers = [Companion(PEER) for _ in range(worker_count(_PAPER_SEARCH_STEPS, "cpu"))]

    def rate(function: str, size: int, count: int) -> float:
        def run(side: int, times: int) -> None:
            mesh = {"vertices_m": proxy.vertices_m, "faces": proxy.faces}
            with ThreadPoolExecutor(len(peers)) as pool:
                list(pool.map(lambda each: each.call(function, **mesh, size=side, count=times), peers))

        run(8, 1)  # starts the processes
        return count * len(peers) / seconds(run, size, count)

    theirs, ours = rate("draw", SIZE, 30 if options.quick else 150), silhouettes_a_second(library, "cpu")
    drawn = f"silhouettes of {len(proxy.faces):,} faces at {SIZE} px"
    yield Row(f"PyTorch3D: {drawn}", theirs, "a second")
    yield Row(f"Ours: {drawn}, also scored", ours, "a second")
    yield Row("Our silhouettes against PyTorch3D's", ours / theirs, "times", at_least=1000)
    steps = rate("descend", _PAPER_SIZE_PX, 2 if options.quick else 8)
    yield Row(f"PyTorch3D: steps of Adam through a soft silhouette at {_PAPER_SIZE_PX} px", steps, "a second")
    yield Row("PyTorch3D: the paper's search for one object, extrapolated from those", _PAPER_SEARCH_STEPS / steps, "s")
