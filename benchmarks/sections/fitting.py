"""The fit alone, from the built-in example's masks and keypoints. It needs no network and no outside data."""

from collections.abc import Iterator
from typing import Final

import fit as fit_alone
import window_cases
from threadpoolctl import threadpool_limits

from phosa.fitting.pipeline import Engine
from phosa.formats.coco import CocoFile
from phosa.formats.photo import read_photo
from phosa.library.library import Library
from phosa.model.settings import Settings
from phosa.results.folder import write_result
from phosa.results.provenance import finished_project
from sections.measuring import Memory, Options, Row, seconds

_PAIRS: Final = (1, 2, 4, 10, 20)  # of a person and an object


def fit(options: Options) -> Iterator[Row]:
    library, device = Library(), "cuda" if options.device == "cuda" else "cpu"
    threadpool_limits(1)  # as the engine does
    yield Row("Silhouettes drawn and scored", fit_alone.silhouettes_a_second(library, device), "a second")
    yield Row(
        "One object's search, over all its exemplars", fit_alone.search_seconds(library, device), "s", at_most_stock=0.1
    )
    with Memory() as memory:
        fit_s = fit_alone.fit_seconds(library, device)
    yield Row("One person and one object", fit_s, "s", memory.peak_gb, at_most=0.5 if device == "cuda" else None)


def instances(options: Options) -> Iterator[Row]:
    """Copies of the example side by side, to their result files."""
    engine, settings, totals_s = Engine(print, options.device), Settings(device=options.device), {}
    for run, pairs in enumerate((2, *_PAIRS[: 3 if options.quick else None])):  # the first warms up
        path, annotations = window_cases.crowded(options.scratch, copies=max(pairs // 2, 1))
        given = CocoFile.read(annotations).annotations_for(path, photo := read_photo(path))
        given = given[::2] if pairs == 1 else given
        with Memory() as memory:
            *_, last = engine.reconstruct(photo, settings, given)
            project = finished_project(photo, last, settings, given)
            files_s = seconds(write_result, project, options.scratch / str(run))
        totals_s[pairs] = sum(last.seconds.values()) + files_s
        if run:
            yield Row(
                f"{pairs} + {pairs}, of which {len(last.scene.instances)} were fitted",
                totals_s[pairs],
                "s",
                memory.peak_gb,
            )
    yield Row(f"{pairs} + {pairs} against 2 + 2", totals_s[pairs] / totals_s[2], "times", at_most=12)
