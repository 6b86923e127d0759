"""Turns boxes and clicks into masks with SAM 2.1."""

from collections.abc import Sequence
from pathlib import Path
from threading import Lock
from typing import Final
from weakref import WeakKeyDictionary

import torch

from phosa.model.mask import Box, Pixel
from phosa.model.photo import Photo
from phosa.model.snapshot import Report
from phosa.perception.hub import HubModel
from phosa.perception.layers import Layers, fastest_dtype
from phosa.perception.network_input import network_input
from phosa.perception.sam_decoder import Mark, decode
from phosa.perception.sam_encoder import Embedding, embed
from phosa.perception.soft_mask import SoftMask

SAM: Final = HubModel("facebook/sam2.1-hiera-tiny", "de431c4043854a71d8101e17995dfe596bf101a5", 469)
_TRAINED_SIZE_PX: Final = (1024, 1024)  # for a user's prompts
_QUICK_SIZE_PX: Final = (896, 672)  # for the pipeline's boxes. Attention windows of 224 px fill it with no padding.
_STEADY_LOGIT: Final = 0.05
_STEADY_SHARE: Final = 0.98


class Sam:
    name = SAM.repository

    def __init__(self, models_folder: Path, device: str, report: Report) -> None:
        tensors, dtype = SAM.load(models_folder, device, report).tensors, fastest_dtype(device)
        # Places are worked out in float32: bfloat16 would move the prompts by pixels.
        self._layers = Layers(
            {name: each if "positional" in name else each.to(dtype) for name, each in tensors.items()}
        )
        self._device = device
        self._latest: WeakKeyDictionary[Photo, dict[tuple[int, int], Embedding]] = WeakKeyDictionary()
        self._embedding_lock = Lock()

    def prepare(self, photo: Photo) -> None:
        self._embedding(photo, _TRAINED_SIZE_PX)

    def segment(self, photo: Photo, box: Box) -> SoftMask:
        size_px = _QUICK_SIZE_PX if photo.width >= photo.height else _QUICK_SIZE_PX[::-1]
        return self._masks(photo, size_px, box, (), ())[0]

    def readings(
        self, photo: Photo, box: Box | None, include_px: Sequence[Pixel], exclude_px: Sequence[Pixel]
    ) -> list[SoftMask]:
        return self._masks(photo, _TRAINED_SIZE_PX, box, include_px, exclude_px)

    @torch.inference_mode()
    def _masks(
        self,
        photo: Photo,
        size_px: tuple[int, int],
        box: Box | None,
        include_px: Sequence[Pixel],
        exclude_px: Sequence[Pixel],
    ) -> list[SoftMask]:
        marked = [(point, Mark.INCLUDE) for point in include_px] + [(point, Mark.EXCLUDE) for point in exclude_px]
        if box:
            marked += [((box.x, box.y), Mark.TOP_LEFT), ((box.x + box.width, box.y + box.height), Mark.BOTTOM_RIGHT)]
        shares = torch.tensor([(x / photo.width, y / photo.height) for (x, y), _ in marked], dtype=torch.float32)
        embedding = self._embedding(photo, size_px)
        logits, quality = decode(self._layers, embedding, shares.to(self._device), [mark for _, mark in marked])
        if box is None:
            logits = logits[1:]
        elif (logits[0] > _STEADY_LOGIT).sum() >= _STEADY_SHARE * (logits[0] > -_STEADY_LOGIT).sum():
            logits = logits[:1]
        else:  # as SAM 2 itself does with an unsteady answer
            logits = logits[1 + quality[1:].argmax()][None]
        return [SoftMask(Box(0, 0, photo.width, photo.height), each) for each in logits.contiguous().cpu().numpy()]

    @torch.inference_mode()
    def _embedding(self, photo: Photo, size_px: tuple[int, int]) -> Embedding:
        """Kept for the latest photo, so that a further prompt costs only the small decoder."""
        with self._embedding_lock:
            if photo not in self._latest:
                self._latest = WeakKeyDictionary({photo: {}})
            if size_px not in (by_size := self._latest[photo]):
                pixels = network_input(photo, Box(0, 0, photo.width, photo.height), *size_px)
                by_size[size_px] = embed(self._layers, pixels.to(self._device))
            return by_size[size_px]
