"""One of Detectron2's mask models. It opens none of the user's files: their content is handed to it."""

from __future__ import annotations

import json
from pathlib import Path
from typing import Any, Final

import detectron2
import numpy as np
import torch
from detectron2.config import CfgNode, get_cfg
from detectron2.data import MetadataCatalog
from detectron2.data.transforms import ResizeShortestEdge
from detectron2.modeling import build_model
from detectron2.projects.point_rend import add_pointrend_config
from detectron2.structures import Boxes, Instances

_ZOO: Final = Path(detectron2.__file__).with_name("model_zoo")  # importing it would need an old setuptools
# The package has PointRend's code but none of its configs. Beyond its defaults, it is Mask R-CNN with another head.
_MASK_RCNN: Final = _ZOO / "configs/COCO-InstanceSegmentation/mask_rcnn_R_50_FPN_3x.yaml"
_POINT_HEAD: Final = {"NAME": "PointRendMaskHead", "POOLER_TYPE": "", "POINT_HEAD_ON": True}
# Configs keep detections down to 0.05, which suits average precision and would fill a scene with phantoms.
_MIN_SCORE: Final = 0.7

_loaded: dict[str, Any] = {}


def configured(layers: list[dict[str, Any]]) -> CfgNode:
    config = get_cfg()
    add_pointrend_config(config)
    config.set_new_allowed(True)  # other versions of Detectron2 have other keys
    if not layers:
        config.merge_from_file(str(_MASK_RCNN))
        config.MODEL.ROI_MASK_HEAD.update(_POINT_HEAD)
    for layer in layers:
        config.merge_from_other_cfg(CfgNode(layer))
    config.MODEL.ROI_HEADS.SCORE_THRESH_TEST = max(config.MODEL.ROI_HEADS.SCORE_THRESH_TEST, _MIN_SCORE)
    return config


def _class_names(config: CfgNode) -> list[str]:
    trained_on = (MetadataCatalog.get(name).get("thing_classes") for name in config.DATASETS.TRAIN)
    names, count = config.get("THING_CLASSES") or next(trained_on, None) or [], config.MODEL.ROI_HEADS.NUM_CLASSES
    if len(names) != count:
        raise ValueError(f"the config must name its {count} classes, as in THING_CLASSES: [person, bicycle]")
    return [str(name) for name in names]


def start(config_layers: str, device: str, **weights: np.ndarray) -> dict[str, Any]:
    """`config_layers` is a JSON list, with each base before what builds on it. An empty one means PointRend."""
    config = configured(json.loads(config_layers))
    if not config.MODEL.MASK_ON or config.MODEL.META_ARCHITECTURE != "GeneralizedRCNN":
        raise ValueError("the config must be of a GeneralizedRCNN with MASK_ON, such as Mask R-CNN or PointRend")
    names, config.MODEL.DEVICE = _class_names(config), device if torch.cuda.is_available() else "cpu"
    model = build_model(config).eval()
    # Detectron2's own loader only warns of weights that do not fit, and leaves those layers random.
    try:
        lacking = model.load_state_dict({name: torch.tensor(each) for name, each in weights.items()}, strict=False)[0]
    except RuntimeError as error:
        raise ValueError(f"the weights are not this config's: {str(error).splitlines()[1]}") from error
    if lacking:
        raise ValueError(f"the weights are not this config's: they lack {lacking[0]}")
    _loaded.update(config=config, model=model)
    return {"version": detectron2.__version__, "class_names": names}


@torch.no_grad()
def segment(pixels: np.ndarray, boxes: np.ndarray | None = None, classes: np.ndarray | None = None) -> dict[str, Any]:
    """What it finds in an RGB picture, or else one mask for each of the boxes, given as corners' shares of it.

    Masks cover the whole picture, with no more cells than the network saw.
    """
    sizes = _loaded["config"].INPUT
    resized = ResizeShortestEdge(sizes.MIN_SIZE_TEST, sizes.MAX_SIZE_TEST).get_transform(pixels).apply_image(pixels)
    image = torch.tensor(resized).permute(2, 0, 1).float()
    (height, width), seen = min(pixels.shape[:2], resized.shape[:2]), resized.shape[:2]
    inputs = {"image": image.flip(0) if sizes.FORMAT == "BGR" else image, "height": height, "width": width}
    given = None
    if boxes is not None:
        corners = Boxes(torch.tensor(boxes * np.tile(seen[::-1], 2)))
        given = [Instances(seen, pred_boxes=corners, pred_classes=torch.tensor(classes), box=torch.arange(len(boxes)))]
    found = _loaded["model"].inference([inputs], given)[0]["instances"].to("cpu")
    return {name: value.numpy() for name, value in found.get_fields().items() if name != "pred_boxes"}
