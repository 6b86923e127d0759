"""Run by Detectron2's own Python. It makes a model's files as Detectron2 writes them, and predicts as its docs say."""

import pickle

import detectron
import numpy as np
import torch
from detectron2.checkpoint import DetectionCheckpointer
from detectron2.config import get_cfg
from detectron2.engine import DefaultPredictor
from detectron2.modeling import build_model
from detectron2.projects.point_rend import add_pointrend_config
from detectron2.solver import build_lr_scheduler, build_optimizer
from detectron2.structures import Boxes, Instances


def start():
    return {}


def save_as_zoo(model, path):
    with open(path, "wb") as file:  # noqa: PTH123
        arrays = {name: each.numpy() for name, each in model.state_dict().items()}
        pickle.dump({"model": arrays, "__author__": "a test"}, file, protocol=2)


def make(config_file, folder, pixels, box):
    """Random weights, with scores and masks that are far from undecided."""
    config = get_cfg()
    add_pointrend_config(config)
    config.set_new_allowed(True)
    config.merge_from_file(config_file)
    config.MODEL.DEVICE, config.MODEL.WEIGHTS = "cpu", f"{folder}/model.pth"
    torch.manual_seed(0)
    model = build_model(config)
    for name, each in model.roi_heads.named_parameters():
        if name.endswith(("cls_score.weight", "prediction.weight", "predictor.weight")):
            torch.nn.init.normal_(each, std=1.0)
    optimiser = build_optimizer(config, model)
    DetectionCheckpointer(model, folder, optimizer=optimiser, scheduler=build_lr_scheduler(config, optimiser)).save(
        "model", iteration=7
    )
    save_as_zoo(model, f"{folder}/model.pkl")

    predictor, size = DefaultPredictor(config), pixels.shape[:2]
    found = predictor(pixels[..., ::-1])["instances"]
    resize = predictor.aug.get_transform(pixels)
    image = torch.tensor(resize.apply_image(np.ascontiguousarray(pixels[..., ::-1]))).permute(2, 0, 1).float()
    given = Instances(image.shape[1:], pred_boxes=Boxes(torch.tensor(resize.apply_box(box))))
    given.pred_classes = torch.tensor([1])
    with torch.no_grad():
        (outlined,) = predictor.model.inference([{"image": image, "height": size[0], "width": size[1]}], [given])
    return {
        "dumped": config.dump(),
        "masks": found.pred_masks.numpy(),
        "classes": found.pred_classes.numpy(),
        "scores": found.scores.numpy(),
        "outlined": outlined["instances"].pred_masks[0].numpy(),
    }


def make_default(path):
    """It sees bicycles everywhere, and fills their boxes."""
    config = detectron.configured([])
    config.MODEL.DEVICE = "cpu"
    model = build_model(config)
    for each in model.parameters():
        torch.nn.init.zeros_(each)
    model.roi_heads.box_predictor.cls_score.bias.data[1] = 20
    model.roi_heads.mask_head.point_head.predictor.bias.data[1] = 20
    save_as_zoo(model.half(), path)
    return {}
