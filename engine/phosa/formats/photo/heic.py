"""HEIC photos as Pillow images. Malformed ones raise ValueError.

Of Pillow's plugins for them, one links the GPL's x265 and the other is abandoned, so FFmpeg decodes the pixels. It
drops the colour profile and EXIF of a tiled photo, which is what phones take, so those are read here.
"""

import io
import re
import struct
import subprocess
import tempfile
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Final, Self

from PIL import Image
from PIL.ExifTags import Base

from phosa.formats.ffmpeg import NO_WINDOW, ffmpeg_program
from phosa.library.atomic import writing
from phosa.model.errors import PhosaError

_BRANDS: Final = frozenset({b"heic", b"heix", b"heim", b"heis", b"hevc", b"hevx"})
_EXIF_HEADER: Final = re.compile(rb"MM\0\*\0\0\0\x08|II\*\0\x08\0\0\0")
_MOST_EXIF_BYTES: Final = 2**20
_MOST_BOXES: Final = 10_000
_TIME_LIMIT_S: Final = 120
_INPUT: Final = "-nostdin -loglevel error -xerror -f mov"
_OUTPUT: Final = "-frames:v 1 -pix_fmt rgb24 -c:v ppm -f image2pipe -"


def is_heic(content: bytes) -> bool:
    brands = content[8 : min(int.from_bytes(content[:4]), 256)]
    return content[4:8] == b"ftyp" and not _BRANDS.isdisjoint(brands[at : at + 4] for at in range(0, len(brands), 4))


@dataclass(frozen=True)
class Heic:
    content: bytes
    size_px: tuple[int, int]  # upright
    profile: bytes | None

    @classmethod
    def read(cls, content: bytes) -> Self:
        """From the header alone."""
        try:
            properties = list(_primary_properties(memoryview(content)))
            named = dict(properties)
            width, height = struct.unpack_from(">4x2I", named[b"ispe"])
            if b"clap" in named:  # a crop, whose sides are fractions
                wide, wide_parts, high, high_parts = struct.unpack_from(">4I", named[b"clap"])
                width, height = wide // wide_parts, high // high_parts
            on_its_side = b"irot" in named and named[b"irot"][0] % 2
        except (LookupError, ZeroDivisionError, struct.error) as error:
            raise ValueError("its header is incomplete") from error
        profiles = (bytes(body[4:]) for kind, body in properties if kind == b"colr" and body[:4] != b"nclx")
        return cls(content, (height, width) if on_its_side else (width, height), next(profiles, None))

    def decode(self, name: str, most_pixels: int) -> Image.Image:
        """Upright, whatever its EXIF says: in this format the container turns the picture."""
        with writing(Path(tempfile.gettempdir())), tempfile.TemporaryDirectory(prefix="phosa-") as folder:
            (file := Path(folder, "photo")).write_bytes(self.content)
            source = [*_INPUT.split(), "-max_pixels", str(most_pixels), "-i", str(file)]
            try:
                pixels = subprocess.check_output(
                    [ffmpeg_program(name), *source, *_OUTPUT.split()],
                    stderr=subprocess.DEVNULL,
                    timeout=_TIME_LIMIT_S,
                    creationflags=NO_WINDOW,
                )
            except OSError as error:
                raise PhosaError(f"{name} needs FFmpeg, which cannot start. Run `phosa doctor`.") from error
            except subprocess.SubprocessError as error:
                raise ValueError("FFmpeg cannot decode it") from error
        decoded = Image.open(io.BytesIO(pixels), formats=["PPM"])
        if any(abs(found - stated) > 1 for found, stated in zip(decoded.size, self.size_px, strict=True)):
            raise PhosaError(f"FFmpeg decodes only a part of {name}. Save the photo as a JPEG.")
        image = decoded.resize(self.size_px)  # FFmpeg rounds an odd side down
        image.info = {"icc_profile": self.profile, "exif": self._exif()}
        return image

    def _exif(self) -> bytes:
        tags = Image.Exif()
        if header := _EXIF_HEADER.search(self.content):
            with suppress(Exception):  # Pillow has many ways to reject damaged EXIF, which we do without
                tags.load(self.content[header.start() : header.start() + _MOST_EXIF_BYTES])
                tags.pop(Base.Orientation, None)
                return tags.tobytes()
        return b""


def _boxes(content: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    for _ in range(_MOST_BOXES):
        if len(content) < 8:
            return
        (size, kind), start = struct.unpack_from(">I4s", content), 8
        if size == 1:
            (size,), start = struct.unpack_from(">Q", content, 8), 16
        if size > len(content):
            raise ValueError("it is cut off")
        yield kind, content[start : size or None]
        content = content[size or len(content) :]


def _primary_properties(content: memoryview) -> Iterator[tuple[bytes, memoryview]]:
    """Those of the photo itself, among those of its tiles, thumbnails and depth maps (ISO/IEC 23008-12, 9.3)."""
    meta = dict(_boxes(dict(_boxes(content))[b"meta"][4:]))
    primary, lists = int.from_bytes(meta[b"pitm"][4:]), dict(_boxes(meta[b"iprp"]))
    properties, links = list(_boxes(lists[b"ipco"])), io.BytesIO(lists[b"ipma"])
    version, flags, items = struct.unpack(">B2xBI", links.read(8))
    index_bytes = 2 if flags & 1 else 1
    for _ in range(min(items, _MOST_BOXES)):
        item, count = struct.unpack(">IB", links.read(5)) if version else struct.unpack(">HB", links.read(3))
        # An index counts from 1, and its top bit only marks the property as essential.
        indices = [int.from_bytes(links.read(index_bytes)) % 2 ** (8 * index_bytes - 1) for _ in range(count)]
        if item == primary:
            yield from (properties[index - 1] for index in indices if index)
