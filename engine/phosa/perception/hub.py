"""Reads a checkpoint from the models folder or the Hugging Face hub."""

import io
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from threading import RLock
from typing import Any, Final, NamedTuple

import msgspec
from huggingface_hub import get_hf_file_metadata, hf_hub_download, hf_hub_url, try_to_load_from_cache
from huggingface_hub.errors import HfHubHTTPError
from huggingface_hub.utils import logging as hub_logging
from safetensors import SafetensorError
from safetensors.torch import load_file
from torch import Tensor
from tqdm import tqdm

from phosa.model.errors import PhosaError
from phosa.model.snapshot import Download, Report

_CONFIG: Final = "config.json"
_WEIGHTS: Final = "model.safetensors"
FILES: Final = (_CONFIG, _WEIGHTS)


class _Config(msgspec.Struct):
    id2label: dict[int, str] = {}


class Checkpoint(NamedTuple):
    tensors: dict[str, Tensor]
    labels: dict[int, str]


@dataclass(frozen=True)
class HubModel:
    repository: str
    revision: str  # a commit, so that everyone gets the same weights
    tensor_count: int  # tells it from other models, and from other sizes of the same

    def load(self, models_folder: Path, device: str, report: Report) -> Checkpoint:
        folder = self.folder(models_folder, report)
        how = "Delete that folder" if folder == self.own_folder(models_folder) else "Run `phosa models download`"
        remedy = f"{how} to get {self.repository} anew."
        try:
            config = msgspec.json.decode((folder / _CONFIG).read_bytes(), type=_Config)
            stored = load_file(folder / _WEIGHTS)
        except (OSError, msgspec.DecodeError, SafetensorError) as error:
            raise PhosaError(f"The model in {folder} is damaged or incomplete. {remedy}") from error
        tensors = {name: each.float().to(device) for name, each in stored.items() if each.is_floating_point()}
        if len(tensors) != self.tensor_count:
            raise PhosaError(f"{folder} holds another model. {remedy}")
        return Checkpoint(tensors, config.id2label)

    def make_whole(self, models_folder: Path, report: Report) -> None:
        """Downloads what the cache lacks or has damaged. A copy of the user's is only checked."""
        self.folder(models_folder, report)  # outside the `try`, or a failed download would be tried twice
        try:
            self.load(models_folder, "cpu", report)
        except PhosaError:
            self.folder(models_folder, report, anew=True)
            self.load(models_folder, "cpu", report)

    def is_here(self, models_folder: Path) -> bool:
        return self.own_folder(models_folder).is_dir() or self._cached() is not None

    def folder(self, models_folder: Path, report: Report, anew: bool = False) -> Path:
        """The user's own copy if there is one, else the hub's cache, filled if need be."""
        if (own := self.own_folder(models_folder)).is_dir():
            return own
        if not anew and (cached := self._cached()):
            return cached
        hub_logging.set_verbosity_error()
        try:
            # With no network this fails at once, where a download would try in silence for half a minute.
            with suppress(HfHubHTTPError):
                get_hf_file_metadata(hf_hub_url(self.repository, _CONFIG, revision=self.revision))
            self._download(_CONFIG, lambda _: None, anew)
            return self._download(_WEIGHTS, report, anew).parent
        except Exception as error:  # the hub's client passes on the errors of whichever transport it uses
            raise PhosaError(
                f"Cannot download {self.repository} from Hugging Face ({type(error).__name__}). Check the connection "
                f"and the free disk space, or put its {_CONFIG} and {_WEIGHTS} in {own}."
            ) from error

    def own_folder(self, models_folder: Path) -> Path:
        return models_folder / self.repository.split("/")[-1]

    def _cached(self) -> Path | None:
        """The cache's folder, if it has both files."""
        config, weights = (try_to_load_from_cache(self.repository, name, revision=self.revision) for name in FILES)
        return Path(weights).parent if isinstance(config, str) and isinstance(weights, str) else None

    def _download(self, file_name: str, report: Report, anew: bool) -> Path:
        name = self.repository

        class ReportingBar(tqdm):
            _lock = RLock()  # tqdm's own is a semaphore of the system's, which a killed engine would leak

            def __init__(self, **options: Any) -> None:
                super().__init__(total=options.get("total"), initial=options.get("initial", 0), file=io.StringIO())
                self.update(0)

            def update(self, n: float | None = 1) -> None:
                self.n += n or 0
                report(Download(name, int(self.n), int(self.total or 0)))

        return Path(
            hf_hub_download(name, file_name, revision=self.revision, force_download=anew, tqdm_class=ReportingBar)
        )
