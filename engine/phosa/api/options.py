"""The keyword arguments of a fit, and the engine's settings that they stand for."""

from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from dataclasses import replace
from typing import TYPE_CHECKING, Any, TypeAlias, TypedDict

from numpy.typing import ArrayLike

from phosa.formats.sizes_file import read_sizes
from phosa.library.library import Library
from phosa.model.errors import PhosaError, require_among
from phosa.model.paths import AnyPath, as_path, optional_path
from phosa.model.settings import DeviceName, RecipeName, RendererName, SegmenterName, Settings, check_weight, formed
from phosa.model.terms import TERM_NAMES

if TYPE_CHECKING:
    from phosa.api.scene import Scene

TermFunction: TypeAlias = Callable[["Scene"], ArrayLike | Iterable[ArrayLike]]


class Options(TypedDict, total=False):
    """As the command line's, and `terms`. See docs/python.md."""

    recipe: RecipeName
    terms: Sequence[TermFunction] | Mapping[str, TermFunction]  # your own; a function goes by its name
    without: str | Collection[str]
    weights: Mapping[str, float]
    focal_px: float | None
    principal_px: ArrayLike | None
    body: AnyPath | None  # an SMPL, SMPL-H or SMPL-X file, a name that `add_body` gave, or None for the built-in body
    sizes: AnyPath | None  # a file of `phosa learn-sizes`
    seed: int
    device: DeviceName
    models_folder: AnyPath | None
    segmenter: SegmenterName
    detectron2_config: AnyPath | None
    detectron2_weights: AnyPath | None
    renderer: RendererName


def add_body(file: AnyPath) -> str:
    """Makes a body of your SMPL, SMPL-H or SMPL-X file, keeps it in your library, and returns its name."""
    from phosa.shapes import smpl_body

    return smpl_body.add_body(as_path(file), Library())


def _without(options: Options) -> tuple[str, ...]:
    return formed("without", options.get("without", ()))


def _functions(options: Options) -> dict[str, TermFunction]:
    given = options.get("terms", ())
    given = given if isinstance(given, Iterable) else [given]
    functions: list[Any] = list(given.values() if isinstance(given, Mapping) else given)
    names = list(given if isinstance(given, Mapping) else (getattr(each, "__name__", "") for each in functions))
    for name, function in zip(names, functions, strict=True):
        if not callable(function):
            raise PhosaError(f"A term must be a function of a scene, not {type(function).__name__}.")
        if not (isinstance(name, str) and name.isidentifier()) or name in TERM_NAMES or names.count(name) > 1:
            raise PhosaError(f"A term needs a name of its own, not {name!r}. Pass terms={{'my_term': function}}.")
    return dict(zip(names, functions, strict=True))


def _weights(options: Options) -> dict[str, float]:
    return dict(formed("weights", options.get("weights", ())))


def weighted_terms(options: Options) -> dict[str, tuple[TermFunction, float]]:
    """The user's own that are not left out."""
    functions, weights, without = _functions(options), _weights(options), _without(options)
    for name in *weights, *without:
        require_among("term", name, (*TERM_NAMES, *functions))
    for name, factor in weights.items():
        check_weight(name, factor)
    return {name: (function, weights.get(name, 1.0)) for name, function in functions.items() if name not in without}


def settings_with(base: Settings, options: Options) -> Settings:
    """The options that are given replace those of `base`. Those that are about this machine are never kept."""
    for name in options:
        require_among("option", name, Options.__annotations__)
    changes: dict[str, Any] = {"device": "auto", "renderer": "builtin"}
    changes |= {name: each for name, each in options.items() if name not in ("terms", "models_folder")}
    if "without" in options:
        changes["without"] = [name for name in _without(options) if name in TERM_NAMES]
    if "weights" in options:
        changes["weights"] = {name: factor for name, factor in _weights(options).items() if name in TERM_NAMES}
    if "body" in options:
        changes["body"] = _body(options["body"])
    if "sizes" in options:
        changes["sizes"] = read_sizes(path) if (path := optional_path(options["sizes"])) else ()
    return replace(base, **changes)


def _body(given: AnyPath | None) -> str | None:
    from phosa.shapes.smpl_body import chosen_body

    return chosen_body(optional_path(given), Library())
