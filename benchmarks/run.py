"""Every speed and memory figure, with its target. Each section runs in a process of its own.

python benchmarks/run.py [SECTION...] [--data DIR] [--device cpu|cuda] [--quick] [--out DIR]
"""

import argparse
import json
import tempfile
import time
import traceback
from concurrent.futures import ProcessPoolExecutor
from dataclasses import asdict, replace
from importlib import import_module
from multiprocessing import get_context
from pathlib import Path
from typing import Final

from sections.measuring import Options, Row, unless_missing

# Each one's function in `sections/`, and whether it compares with stock.
SECTIONS: Final = {
    "stock": ("networks.stock", False),
    "networks": ("networks.ours", True),
    "photos": ("whole.photos", True),
    "starts": ("whole.starts", True),
    "command": ("whole.command", True),
    "python": ("whole.python", True),
    "forms": ("forms.forms", False),
    "fit": ("fitting.fit", False),
    "furniture": ("furniture.furniture", True),
    "instances": ("fitting.instances", False),
    "peer": ("peer.peer", False),
    "window": ("window.window", False),
    "endurance": ("window.endurance", False),
    "batch": ("batches.batch", False),
    "cluster": ("batches.cluster", False),
    "limits": ("limits.limits", False),
    "features": ("features.features", False),
}


def run_section(name: str, options: Options) -> list[Row]:
    (module, function), rows = SECTIONS[name][0].split("."), []
    for row in unless_missing(getattr(import_module(f"sections.{module}"), function)(options)):
        print(row.line(options.stock_s), flush=True)
        rows.append(row)
    return rows


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"any of {', '.join(SECTIONS)}; all by default")
    parser.add_argument("--data", type=Path, metavar="DIR", help="labelled photos, as for `phosa evaluate coco`")
    parser.add_argument("--device", choices=("cpu", "cuda"), default="cpu")
    parser.add_argument("--quick", action="store_true", help="tiny sizes, which only show that the sections run")
    parser.add_argument("--photos", type=int, metavar="N", help="how many `photos` takes (all) and `batch` makes (100)")
    parser.add_argument("--out", type=Path, metavar="DIR", help="keep figures.json and the photos' results here")
    asked = parser.parse_args()
    if unknown := set(asked.sections) - set(SECTIONS):
        parser.error(f"there is no section {unknown.pop()!r}")
    chosen = set(asked.sections or SECTIONS)
    chosen |= {"stock"} if any(SECTIONS[name][1] for name in chosen) else set()

    options = Options(Path(), asked.data, asked.device, asked.quick, asked.photos, asked.out)
    measured: dict[str, list[Row]] = {}
    broken = []
    for name in filter(chosen.__contains__, SECTIONS):
        print(f"\n{name:80}{'':>12}{'':9}{'x stock':>8}{'peak GB':>9}  target", flush=True)
        started = time.perf_counter()
        with tempfile.TemporaryDirectory() as scratch, ProcessPoolExecutor(1, get_context("spawn")) as pool:
            try:
                measured[name] = pool.submit(run_section, name, replace(options, scratch=Path(scratch))).result()
            except Exception:
                traceback.print_exc()
                broken.append(name)
        print(f"  ({time.perf_counter() - started:.0f} s)")
        if name == "stock" and name in measured:
            options = replace(options, stock_s=measured[name][0].value)
        if asked.out:
            asked.out.mkdir(parents=True, exist_ok=True)
            figures = {name: [asdict(row) for row in rows] for name, rows in measured.items()}
            (asked.out / "figures.json").write_text(json.dumps(figures, indent=1))
    missed = [f"{name}: {row.what}" for name, rows in measured.items() for row in rows if row.misses(options.stock_s)]
    print("\nMissed:" if missed else "\nNo measured target was missed.", *missed, sep="\n  ")
    if broken:
        raise SystemExit(f"These sections broke: {', '.join(broken)}.")


if __name__ == "__main__":
    main()
