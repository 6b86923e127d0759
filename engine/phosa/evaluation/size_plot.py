"""The learned sizes as a picture: each category's lengths, with where their mean started and where it went."""

import io
import math
from collections.abc import Mapping
from typing import Final

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from phosa.evaluation.sizes import Estimate

_COLUMNS: Final = 4


def plot_sizes(estimates: Mapping[str, Estimate]) -> bytes:
    """A PNG file."""
    columns, rows = min(len(estimates), _COLUMNS), math.ceil(len(estimates) / _COLUMNS)
    figure = Figure((max(3.2 * columns, 5.5), 2.4 * rows + 0.4), dpi=120, layout="constrained")
    for place, (name, estimate) in enumerate(estimates.items(), start=1):
        axes = figure.add_subplot(rows, columns, place)
        _plot(axes, estimate)
        change = f"{estimate.factor - 1:+.0%} ± {estimate.standard_error:.0%}"
        axes.set_title(f"{name}: {change}", fontsize=11, parse_math=False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=3, frameon=False)
    figure.savefig(buffer := io.BytesIO(), format="png")
    return buffer.getvalue()


def _plot(axes: Axes, estimate: Estimate) -> None:
    lengths_m, mean_m = [each.length_m for each in estimate.measures], estimate.mean_length_m
    bins_m = np.linspace(min(*lengths_m, 0.5 * mean_m), max(*lengths_m, 1.5 * mean_m), 21)
    axes.hist(lengths_m, bins_m.tolist(), color="#c3cbd6", edgecolor="white", label="instances in use")
    axes.axvline(mean_m, color="#2f6fd0", linewidth=2, label="learned mean")
    axes.plot(mean_m / estimate.factor, 0, "^", color="#d03a2f", markersize=11, clip_on=False, zorder=3, label="start")
    axes.set_xlabel("length (m)")
    axes.locator_params("y", integer=True, nbins=4)
    axes.spines[["top", "right"]].set_visible(False)
