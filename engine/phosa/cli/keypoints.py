"""`phosa train-keypoints` and `phosa evaluate keypoints`: the network for cars, chairs and couches."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Final, TypeAlias

import msgspec
from typer import Option

from phosa.cli import options
from phosa.cli.console import plain_table, say, stdout
from phosa.cli.progress import fraction_bar
from phosa.library.atomic import replacing, write_atomically
from phosa.library.resources import home_folder
from phosa.model.errors import PhosaError

if TYPE_CHECKING:
    from phosa.training.examples import Examples
    from phosa.training.renders import Split

_MOST_RENDERS: Final = 100_000  # their features fill 5 GB, and twice that while they are joined
Renders: TypeAlias = Annotated[int, Option(metavar="N", min=1, max=_MOST_RENDERS, help="How many renders to make.")]


def train_keypoints(
    out: Annotated[Path, Option("--out", metavar="FILE.safetensors", help="Where the weights go.")],
    renders: Renders = 40_000,
    steps: Annotated[int, Option(metavar="N", min=1, help="Each learns from 32 renders.")] = 7500,
    heads_at_end: Annotated[
        bool, Option("--heads-at-end", help="Put every head after the last block, to compare with deep supervision.")
    ] = False,
    device: options.Device = "auto",
    models: options.Models = None,
    force: Annotated[bool, Option("--force", help="Replace the file if it exists.")] = False,
) -> None:
    """Train the keypoint network for cars, chairs and couches on renders. The defaults make the built-in one."""
    if out.is_dir() or (out.exists() and not force):
        raise PhosaError(f"{out} exists already. Choose another --out, or replace a file with --force.")
    from safetensors.torch import save

    from phosa.cli.news import new_report
    from phosa.fitting.devices import choose_device
    from phosa.perception.keypoint_network import AT_THE_END, DEEP
    from phosa.training.learning import learn

    chosen = choose_device(device, new_report())
    with replacing(out) as file:  # first, so that a place that cannot be written is refused before the work
        examples = _examples("training", renders, models, chosen)
        with fraction_bar("Learning") as show:
            network = learn(examples, AT_THE_END if heads_at_end else DEEP, steps, chosen, show)
        file.write(save(network.state_dict()))
    say(f"Wrote {out}. Measure it with phosa evaluate keypoints --weights.")


def keypoints(
    out: Annotated[Path, Option("--out", metavar="DIR", help="Where the figures and their plot go.")],
    weights: Annotated[
        Path | None,
        Option(metavar="FILE", readable=False, help="From phosa train-keypoints, in place of the built-in."),
    ] = None,
    renders: Renders = 2000,
    device: options.Device = "auto",
    models: options.Models = None,
) -> None:
    """Measure the keypoint network on held-out renders: 2D and 3D PCK, and the error in yaw."""
    from phosa.cli.news import new_report
    from phosa.evaluation.keypoint_plot import plot_pck
    from phosa.evaluation.keypoints import ALPHAS, TENTH, predict, score
    from phosa.fitting.devices import choose_device
    from phosa.perception.object_keypoints import load_network

    chosen = choose_device(device, new_report())
    network = load_network(weights, chosen)
    with replacing(out / "keypoints.json") as file:
        examples = _examples("held-out", renders, models, chosen)
        scores = score(predict(network, examples, chosen), examples)
        file.write(
            msgspec.json.encode({"alphas": ALPHAS, "groups": {name: each._asdict() for name, each in scores.items()}})
        )
    write_atomically(out / "keypoints.png", plot_pck(scores))
    table = plain_table("renders", "2D", "2D seen", "3D", "yaw", "median", "flipped")
    for name, each in scores.items():
        curves = (f"{curve[TENTH]:.3f}" for curve in (each.pck_2d, each.pck_2d_visible, each.pck_3d))
        yaws = f"{each.yaw_deg:.1f}°", f"{each.median_yaw_deg:.1f}°", f"{each.back_to_front:.1%}"
        table.add_row(name, str(each.renders), *curves, *yaws)
    stdout.print(table, soft_wrap=False)
    say(f"PCK is at 0.1. Wrote the whole curves to keypoints.json and keypoints.png in {out}.")


def _examples(split: "Split", count: int, models: Path | None, device: str) -> "Examples":
    from phosa.cli.news import new_report
    from phosa.perception.object_keypoints import load_dino
    from phosa.training.examples import examples

    dino = load_dino(models or home_folder() / "models", device, new_report())
    with fraction_bar("Rendering") as show:
        return examples(dino, split, count, device, show)
