"""Turns boxes into masks with SAM 2.1."""

from pathlib import Path
from typing import Final
from weakref import WeakKeyDictionary

import torch
from transformers import Sam2Model

from phosa.model.mask import Box
from phosa.model.photo import Photo
from phosa.model.snapshot import Report
from phosa.perception.hub import HubModel, fastest_dtype, network_input
from phosa.perception.soft_mask import SoftMask

SAM: Final = HubModel("facebook/sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5")
_SIDE_PX: Final = 1024  # every photo is stretched to this square


class Sam:
    name = SAM.repository

    def __init__(self, models_folder: Path, device: str, report: Report) -> None:
        self._device, self._dtype = device, fastest_dtype(device)
        self._network = SAM.load(Sam2Model, models_folder, report).to(device)
        # Only the encoder, which takes nearly all the time: bfloat16 would move the prompts by pixels.
        decoder = self._network.mask_decoder
        for part in (self._network.vision_encoder, decoder.conv_s0, decoder.conv_s1):
            part.to(self._dtype)
        self._latest: WeakKeyDictionary[Photo, list[torch.Tensor]] = WeakKeyDictionary()

    @torch.inference_mode()
    def segment(self, photo: Photo, box: Box) -> SoftMask:
        corners = torch.tensor([[box.x, box.y], [box.x + box.width, box.y + box.height]])
        prompt = corners * _SIDE_PX / torch.tensor([photo.width, photo.height])
        answer = self._network(
            image_embeddings=self._embedding(photo),
            input_boxes=prompt.reshape(1, 1, 4).float().to(self._device),
            multimask_output=False,
        )
        return SoftMask(Box(0, 0, photo.width, photo.height), answer.pred_masks[0, 0, 0].cpu().numpy())

    def _embedding(self, photo: Photo) -> list[torch.Tensor]:
        """Kept for the latest photo, so that a further prompt costs only the small decoder."""
        if photo not in self._latest:
            self._latest.clear()
            pixels = network_input(photo, _SIDE_PX, _SIDE_PX).to(self._device, self._dtype)
            self._latest[photo] = [level.float() for level in self._network.get_image_embeddings(pixels)]
        return self._latest[photo]
