"""The keypoint network's PCK curves as a picture."""

import io
from collections.abc import Mapping

from matplotlib.figure import Figure

from phosa.evaluation.keypoints import ALPHAS, Scores
from phosa.training.staging import Occlusion


def plot_pck(scores: Mapping[str, Scores]) -> bytes:
    """A PNG file, with a curve for each kind of occlusion."""
    figure = Figure((10.5, 3.9), dpi=120, layout="constrained")
    titles = {"pck_2d": "2D, all keypoints", "pck_2d_visible": "2D, visible keypoints", "pck_3d": "3D"}
    for axes, (curve, title) in zip(figure.subplots(1, 3, sharey=True), titles.items(), strict=True):
        for kind in filter(scores.__contains__, Occlusion):
            axes.plot(ALPHAS, getattr(scores[kind], curve), label=kind.value)
        axes.set(title=title, xlabel="distance over the object's size", xlim=(0, ALPHAS[-1]))
        axes.set(ylim=(0, 1), xticks=ALPHAS[::5])
        axes.grid(color="#e3e6ea")
    figure.axes[0].set_ylabel("PCK")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside lower center", ncols=len(Occlusion), frameon=False)
    figure.savefig(buffer := io.BytesIO(), format="png")
    return buffer.getvalue()
