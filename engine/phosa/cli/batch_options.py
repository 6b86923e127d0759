"""The options of the commands that run a batch of photos."""

from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from phosa.batches import TIME_LIMIT_S
from phosa.cli import bodies, options
from phosa.model.settings import Settings

if TYPE_CHECKING:
    from phosa.batches.batch import Batch


def with_batch_options(command: Callable[["partial[Batch]", Path, Settings], None]) -> Callable[..., None]:
    """`command` is given a `Batch` that lacks only its folder and its settings, and then those two."""

    def with_options(
        paths: Annotated[
            list[Path],
            Argument(
                metavar="PHOTO|FOLDER|COCO.json",
                readable=False,
                help="Photos, folders to search at any depth, or one COCO file with its photos.",
            ),
        ],
        out: options.Out,
        annotations: Annotated[
            Path | None, Option(metavar="COCO.json", readable=False, help="Use these masks, boxes and keypoints.")
        ] = None,
        images: Annotated[
            Path | None,
            Option(metavar="FOLDER", readable=False, help="A COCO file's photos, if not beside it."),
        ] = None,
        category: Annotated[
            list[str] | None, Option(metavar="NAME", help="Take only the photos that show one; repeat for more.")
        ] = None,
        focal: Annotated[
            float | None,
            Option(
                metavar="PX",
                parser=options.number,
                help="The focal length. Otherwise EXIF's, or else the photo's longer side.",
            ),
        ] = None,
        principal: Annotated[
            tuple[float, float] | None,
            Option(
                metavar="CX CY",
                parser=options.number,
                help="The principal point, in pixels. Otherwise the centre.",
            ),
        ] = None,
        body: bodies.Body = None,
        recipe: options.Recipe = "default",
        without: options.Without = None,
        weight: options.Weight = None,
        device: options.Device = "auto",
        seed: options.Seed = 0,
        sizes: options.Sizes = None,
        segmenter: options.Segmenter = "builtin",
        detectron2_config: options.Detectron2Config = None,
        detectron2_weights: options.Detectron2Weights = None,
        renderer: options.Renderer = "builtin",
        models: options.Models = None,
        time_limit: options.TimeLimit = TIME_LIMIT_S,
        scheduler: options.Scheduler = None,
        force: options.Force = False,
    ) -> None:
        from phosa.batches.batch import Batch
        from phosa.formats.sizes_file import read_sizes

        settings = Settings(
            recipe=recipe,
            without=tuple(without or ()),
            seed=seed,
            device=device,
            focal_px=focal,
            principal_px=principal,
            weights=tuple(map(options.term_and_factor, weight or ())),
            sizes=read_sizes(sizes) if sizes else (),
            segmenter=segmenter,
            detectron2_config=detectron2_config,
            detectron2_weights=detectron2_weights,
            renderer=renderer,
            body=bodies.chosen(body),
        )
        batch = partial(
            Batch,
            paths,
            annotations=annotations,
            images=images,
            categories=category or (),
            time_limit_s=time_limit,
            scheduler=scheduler,
            models_folder=models,
            force=force,
        )
        command(batch, out, settings)

    # Not `functools.wraps`, through which Typer would see the command's own arguments.
    with_options.__name__, with_options.__doc__ = command.__name__, command.__doc__
    return with_options
