"""Automatic proxies: their IoU for every built-in, whole and damaged, and the time that dense meshes take.

python benchmarks/proxy.py [CATEGORY...]
"""

import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import trimesh

from phosa.formats.mesh_file import read_mesh
from phosa.library.library import Library
from phosa.shapes.importing import make_shape

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from damaged_meshes import DAMAGES, imported, is_closed

LEAST_IOU = 0.9


def measure_quality(library: Library, categories: list[str]) -> bool:
    """Every exemplar whole, and each category's first with every damage."""
    ious: dict[str, list[float]] = {name: [] for name in DAMAGES}
    counts, closed = [], True
    for category in categories:
        for rank, exemplar in enumerate(library.exemplars(category)):
            cells = []
            for name in ["whole"] if rank else DAMAGES:
                shape, iou = imported(*DAMAGES[name](exemplar.display.vertices_m, exemplar.display.faces))
                ious[name].append(iou)
                counts.append(len(shape.proxy.faces))
                closed &= is_closed(shape.proxy)
                cells.append(f"{name} {iou:.3f}")
            print(f"{category + ', ' + exemplar.name:32}", *cells, sep="  ", flush=True)
    for name, values in ious.items():
        print(f"{name}: {len(values)} meshes, mean IoU {np.mean(values):.3f}, least {min(values):.3f}")
    print(f"{min(counts)} to {max(counts)} faces; {'all' if closed else 'NOT all'} closed")
    return closed and min(map(min, ious.values())) >= LEAST_IOU


def measure_speed() -> None:
    for faces in (200_000, 1_000_000):
        sections = round(np.sqrt(faces / 2))
        ring = trimesh.creation.torus(0.4, 0.15, major_sections=sections, minor_sections=sections)
        with tempfile.TemporaryDirectory() as folder:
            ring.export(path := Path(folder, "ring.obj"))
            start_s = time.perf_counter()
            raw = read_mesh(path)
        read_s = time.perf_counter()
        make_shape(raw, "ring", "ring")
        made_s = time.perf_counter()
        print(f"{len(raw.faces):,} faces: OBJ read in {read_s - start_s:.1f} s, shape made in {made_s - read_s:.1f} s")


if __name__ == "__main__":
    library = Library()
    good = measure_quality(library, sys.argv[1:] or list(library.categories))
    measure_speed()
    sys.exit(not good)
