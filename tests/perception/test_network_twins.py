"""Our DETR, SAM and DINOv2 against those of `transformers`, with the real weights. The first run downloads them."""

import pytest
import torch
from torch.testing import assert_close
from transformers import DetrForObjectDetection, Dinov2Model, Sam2Model

from phosa.perception.detr import DETR
from phosa.perception.detr_network import DetrNetwork
from phosa.perception.dino import BLOCKS, CHANNELS, DINO, Dino
from phosa.perception.layers import Layers
from phosa.perception.sam import SAM
from phosa.perception.sam_decoder import Mark, decode
from phosa.perception.sam_encoder import embed

pytestmark = pytest.mark.usefixtures("coco_folder")  # only runs that have the photos download models


def blotches(height, width):
    coarse = torch.randn(1, 3, 12, 12, generator=torch.Generator().manual_seed(0))
    return torch.nn.functional.interpolate(coarse, (height, width), mode="bilinear")


@torch.inference_mode()
def test_detr_matches_its_twin(tmp_path):
    pixels = blotches(160, 230)
    expected = DetrForObjectDetection.from_pretrained(DETR.folder(tmp_path, print))(pixels)
    chances, boxes = DetrNetwork(DETR.load(tmp_path, "cpu", print).tensors, torch.float32)(pixels.permute(0, 2, 3, 1))
    assert_close(chances.log(), expected.logits.log_softmax(dim=-1), atol=1e-2, rtol=0)
    assert_close(boxes, expected.pred_boxes, atol=1e-3, rtol=0)


@torch.inference_mode()
def test_sam_matches_its_twin(tmp_path):
    pixels, points_px = blotches(1024, 1024), torch.tensor([[400.0, 500], [600, 300], [200, 250], [700, 800]])
    expected = Sam2Model.from_pretrained(SAM.folder(tmp_path, print))(
        pixels,
        input_points=points_px[None, None, :2],
        input_labels=torch.tensor([[[1, 0]]]),
        input_boxes=points_px[2:].view(1, 1, 4),
    )
    layers = Layers(SAM.load(tmp_path, "cpu", print).tensors)
    marks = Mark.INCLUDE, Mark.EXCLUDE, Mark.TOP_LEFT, Mark.BOTTOM_RIGHT
    logits = decode(layers, embed(layers, pixels.permute(0, 2, 3, 1)), (points_px + 0.5) / 1024, marks)
    assert_close(logits[1:], expected.pred_masks[0, 0], atol=1e-2, rtol=0)


@torch.inference_mode()
def test_dino_matches_its_twin(tmp_path):
    pixels = blotches(112, 112)
    expected = Dinov2Model.from_pretrained(DINO.folder(tmp_path, print))(pixels, output_hidden_states=True)
    tokens = Dino(DINO.load(tmp_path, "cpu", print).tensors, 8, torch.float32)(pixels.permute(0, 2, 3, 1))
    assert_close(tokens, torch.nn.functional.layer_norm(expected.hidden_states[BLOCKS], (CHANNELS,)), atol=1e-3, rtol=0)
