"""The painter's tools on a bumpy ring of 200,000 faces, picking included and rendering aside. It needs no display.

python benchmarks/brush.py
"""

import time
from collections.abc import Callable
from functools import partial
from typing import Final

import numpy as np
from PySide6.QtCore import QRectF
from threadpoolctl import threadpool_limits

from phosa.model.shape import Mesh
from phosa_gui.painter.strokes import STROKES, Kit
from phosa_gui.painter.surface import Surface
from phosa_gui.viewport.lens import Lens
from phosa_gui.viewport.viewpoint import Viewpoint

_VIEW: Final = QRectF(0, 0, 900, 650)
_DABS: Final = 200
_TARGET_MS: Final = 16


def bumpy_ring(around: int = 500, across: int = 200) -> Mesh:
    u, v = np.meshgrid(*(np.linspace(0, 2 * np.pi, count + 1) for count in (around, across)), indexing="ij")
    tube_m = 0.16 + 0.012 * np.cos(14 * u) * np.sin(5 * v)
    out_m = 0.34 + tube_m * np.cos(v)
    vertices_m = np.stack([out_m * np.sin(u), tube_m * np.sin(v), out_m * np.cos(u)], axis=-1)
    index = np.arange(u.size).reshape(u.shape)  # with two seams, as a textured scan has
    a, b, c, d = index[:-1, :-1], index[1:, :-1], index[1:, 1:], index[:-1, 1:]
    return Mesh.rigid(vertices_m.reshape(-1, 3), np.stack([a, b, c, a, c, d], axis=-1).reshape(-1, 3))


def milliseconds(work: Callable[[], object]) -> float:
    """Of this thread's processor time, which other programs do not disturb."""
    start_s = time.thread_time()
    work()
    return 1000 * (time.thread_time() - start_s)


def use(surface: Surface, kit: Kit, lens: Lens, *path_px: np.ndarray) -> None:
    stroke = STROKES[kit.tool](surface, kit)
    for at_px in path_px:
        stroke.reach(lens, at_px)
    stroke.finish(lens)
    assert stroke.covered.any()
    if kit.mirror:
        surface.mirrored(stroke.covered)


def main() -> None:
    threadpool_limits(1)  # as in the window
    mesh = bumpy_ring()
    print(f"{len(mesh.faces):,} faces, in a view of {_VIEW.width():.0f} x {_VIEW.height():.0f} px")
    print(f"prepare, in the background: {milliseconds(lambda: Surface(mesh)):.0f} ms")
    surface = Surface(mesh)
    print(f"mirror map, in the background: {milliseconds(lambda: surface.images):.0f} ms")
    viewpoint = Viewpoint.preset("overview").framing(surface.points_m, _VIEW.width() / _VIEW.height())
    lens = Lens(viewpoint, np.eye(4), _VIEW)
    spots_px = lens.project(np.random.default_rng(0).choice(surface.points_m[surface.faces].mean(axis=1), _DABS))
    for name, kit in {
        "smallest": Kit(radius_px=3),
        "usual": Kit(),
        "usual, mirrored": Kit(mirror=True),
        "largest": Kit(radius_px=120),
        "largest, mirrored, hidden side": Kit(radius_px=120, mirror=True, hidden_side=True),
    }.items():
        times_ms = [milliseconds(partial(use, surface, kit, lens, at_px)) for at_px in spots_px]
        print(f"dab, {name}: median {np.median(times_ms):.1f} ms, worst {max(times_ms):.1f} ms (target {_TARGET_MS})")
    flick_px = np.array([(200, 330), (700, 330)])
    print(f"a flick of 500 px between two events: {milliseconds(partial(use, surface, Kit(), lens, *flick_px)):.0f} ms")
    for tool in ("fill", "piece"):
        print(f"{tool}: {milliseconds(partial(use, surface, Kit(tool), lens, spots_px[0])):.0f} ms")
    loop_px = np.array([(0, 0), (1, 0), (1, 1), (0, 1)]) * (_VIEW.width(), _VIEW.height())
    for name, kit in {"seen side": Kit("lasso"), "both sides": Kit("lasso", hidden_side=True)}.items():
        print(f"lasso round everything, {name}: {milliseconds(partial(use, surface, kit, lens, *loop_px)):.0f} ms")


if __name__ == "__main__":
    main()
