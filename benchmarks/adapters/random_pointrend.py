"""Run by Detectron2's own Python. It saves the default model with random weights."""

import torch
from detectron import configured
from detectron2.modeling import build_model


def start(path):
    config = configured([])
    config.MODEL.DEVICE = "cpu"
    torch.save(build_model(config).state_dict(), path)
    return {}
