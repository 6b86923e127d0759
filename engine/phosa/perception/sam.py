"""Turns boxes and clicks into masks with SAM 2.1."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Final
from weakref import WeakKeyDictionary

import torch
from transformers import Sam2Model

from phosa.model.mask import Box, Pixel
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
        self._embedding_lock = Lock()

    def prepare(self, photo: Photo) -> None:
        self._embedding(photo)

    def segment(self, photo: Photo, box: Box) -> SoftMask:
        return self.readings(photo, box, (), ())[0]

    @torch.inference_mode()
    def readings(
        self, photo: Photo, box: Box | None, include_px: Sequence[Pixel], exclude_px: Sequence[Pixel]
    ) -> list[SoftMask]:
        def in_square(*points_px: Pixel) -> torch.Tensor:
            return (torch.tensor(points_px) * _SIDE_PX / torch.tensor([photo.width, photo.height])).float()

        prompts = {}
        if box:
            prompts["input_boxes"] = in_square((box.x, box.y), (box.x + box.width, box.y + box.height)).view(1, 1, 4)
        if include_px or exclude_px:
            prompts["input_points"] = in_square(*include_px, *exclude_px)[None, None]
            prompts["input_labels"] = torch.tensor([[[1] * len(include_px) + [0] * len(exclude_px)]])
        answer = self._network(
            image_embeddings=self._embedding(photo),
            multimask_output=box is None,
            **{name: prompt.to(self._device) for name, prompt in prompts.items()},
        )
        whole = Box(0, 0, photo.width, photo.height)
        return [SoftMask(whole, logits) for logits in answer.pred_masks[0, 0].cpu().numpy()]

    @torch.inference_mode()
    def _embedding(self, photo: Photo) -> list[torch.Tensor]:
        """Kept for the latest photo, so that a further prompt costs only the small decoder."""
        with self._embedding_lock:
            if photo not in self._latest:
                self._latest.clear()
                pixels = network_input(photo, _SIDE_PX, _SIDE_PX).to(self._device, self._dtype)
                self._latest[photo] = [level.float() for level in self._network.get_image_embeddings(pixels)]
            return self._latest[photo]
