"""Loads a `transformers` model from the models folder or the Hugging Face hub, and prepares its input."""

import io
from dataclasses import dataclass
from pathlib import Path
from typing import Any, Final

import numpy as np
import torch
import transformers
from huggingface_hub import hf_hub_download, try_to_load_from_cache
from huggingface_hub.utils import logging as hub_logging
from jaxtyping import Float
from PIL import Image
from tqdm import tqdm

from phosa.model.errors import PhosaError
from phosa.model.photo import Photo
from phosa.model.snapshot import Download, Report

_CONFIG: Final = "config.json"
_WEIGHTS: Final = "model.safetensors"
_IMAGENET_MEAN: Final = np.array([0.485, 0.456, 0.406], np.float32)
_IMAGENET_SPREAD: Final = np.array([0.229, 0.224, 0.225], np.float32)


@dataclass(frozen=True)
class HubModel:
    repository: str
    revision: str  # a commit, so that everyone gets the same weights

    def load(self, model_class: Any, models_folder: Path, report: Report) -> Any:
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        folder = self.folder(models_folder, report)
        remedy = f"Delete that folder to download {self.repository} anew."
        try:
            model, outcome = model_class.from_pretrained(
                folder, local_files_only=True, use_safetensors=True, output_loading_info=True
            )
        except (ImportError, MemoryError):
            raise
        except Exception as error:  # transformers and safetensors raise many kinds for a damaged file
            raise PhosaError(f"The model in {folder} is damaged or incomplete. {remedy}") from error
        if outcome["missing_keys"]:  # which transformers would fill with random numbers
            raise PhosaError(f"{folder} holds another model. {remedy}")
        return model.eval()

    def folder(self, models_folder: Path, report: Report) -> Path:
        """The user's own copy if there is one, else the hub's cache, filled if need be."""
        own = models_folder / self.repository.split("/")[-1]
        if own.is_dir():
            return own
        hub_logging.set_verbosity_error()
        try:
            self._cached(_CONFIG, lambda _: None)
            return self._cached(_WEIGHTS, report).parent
        except Exception as error:  # the hub's client passes on the errors of whichever transport it uses
            raise PhosaError(
                f"Cannot download {self.repository} from Hugging Face ({type(error).__name__}). Check the connection "
                f"and the free disk space, or put its {_CONFIG} and {_WEIGHTS} in {own}."
            ) from error

    def _cached(self, file_name: str, report: Report) -> Path:
        if isinstance(path := try_to_load_from_cache(self.repository, file_name, revision=self.revision), str):
            return Path(path)
        name = self.repository

        class ReportingBar(tqdm):
            def __init__(self, **options: Any) -> None:
                super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())
                self.update(0)

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                report(Download(name, int(self.n), int(self.total or 0)))

        return Path(hf_hub_download(name, file_name, revision=self.revision, tqdm_class=ReportingBar))


def fastest_dtype(device: str) -> torch.dtype:
    """bfloat16 on a processor that computes in it; others emulate it, more slowly than float32."""
    native = any(torch.cpu.get_capabilities().get(feature) for feature in ("avx512_bf16", "amx_bf16"))
    return torch.bfloat16 if device == "cpu" and native else torch.float32


def network_input(photo: Photo, width: int, height: int) -> Float[torch.Tensor, "1 3 height width"]:
    # Skipping pixels down to thrice the size spares a copy of a huge photo, and leaves plenty to average.
    stride = max(min(photo.width // width, photo.height // height) // 3, 1)
    image = Image.fromarray(photo.pixels[::stride, ::stride]).resize((width, height), Image.Resampling.BILINEAR)
    levels = (np.asarray(image) / np.float32(255) - _IMAGENET_MEAN) / _IMAGENET_SPREAD
    return torch.from_numpy(levels)[None].permute(0, 3, 1, 2)
