import hashlib
import math
import struct
from pathlib import Path

import numpy as np
import pytest
import tifffile
from PIL import Image, ImageCms
from PIL.ExifTags import IFD, Base
from PIL.PngImagePlugin import PngInfo

from phosa.api.photos import as_photo
from phosa.formats.photo import PHOTO_SUFFIXES, read_photo, upright_size
from phosa.model.errors import PhosaError

ORANGE = (200, 100, 50)


def with_tags(path, size=(600, 400), orientation=1, **tags):
    exif = Image.Exif()
    exif[Base.Orientation] = orientation
    exif.get_ifd(IFD.Exif).update({Base[name]: value for name, value in tags.items()})
    image = Image.new("RGB", size)
    image.paste("white", (0, 0, 32, 32))
    image.save(path, exif=exif)
    return path


@pytest.mark.parametrize("suffix", sorted(PHOTO_SUFFIXES - {".heic", ".heif", ".hif"}))
def test_every_listed_suffix_opens(tmp_path, suffix):
    Image.new("RGB", (24, 16), ORANGE).save(path := tmp_path / f"été 1{suffix}")
    photo = read_photo(path)
    assert (photo.name, photo.width, photo.height, photo.exif_focal_px) == (path.name, 24, 16, None)
    assert photo.sha256 == hashlib.sha256(path.read_bytes()).hexdigest()
    assert photo.pixels[8, 8].tolist() == pytest.approx(ORANGE, abs=4)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".webp", ".avif", ".tif"])
@pytest.mark.parametrize("orientation", range(1, 9))
def test_photo_is_turned_upright(tmp_path, suffix, orientation):
    path = with_tags(tmp_path / f"a{suffix}", (96, 64), orientation)
    with Image.open(path) as image:
        for photo in (read_photo(path), as_photo(image), as_photo(image)):
            assert (photo.width, photo.height) == upright_size(path.read_bytes(), path)
            assert photo.pixels.shape == ((96, 64, 3) if orientation > 4 else (64, 96, 3))
            assert photo.pixels[((0, 0), (0, -1), (-1, -1), (-1, 0))[(orientation - 1) % 4]].min() > 240


def test_a_phones_heic_is_whole_and_upright_with_its_profile_and_focal_length(tmp_path):
    """Orange with a white corner, 150 x 100 px in six tiles, on its side, with a profile that swaps red and blue."""
    content = Path(__file__).with_name("tiled.heic").read_bytes()
    (path := tmp_path / "写真 1.JPG").write_bytes(content)
    photo = read_photo(path)
    assert (photo.width, photo.height) == upright_size(content, path) == (100, 150)
    assert photo.exif_focal_px == pytest.approx(150) and photo.pixels[2, -3].min() > 240
    assert photo.pixels[-3, 2].tolist() == pytest.approx(ORANGE[::-1], abs=4)
    huge = content.replace(struct.pack(">2I", 150, 100), struct.pack(">2I", 15_000, 10_000))
    for damaged, cause in ((content[:-40], "cut off"), (huge, "120 megapixels")):
        path.write_bytes(damaged)
        with pytest.raises(PhosaError, match=cause):
            read_photo(path)


def test_a_heic_keeps_its_odd_sides():
    assert read_photo(Path(__file__).with_name("odd.heic")).pixels.shape == (99, 151, 3)


def test_damaged_exif_is_done_without(tmp_path):
    wrong_type = b"Exif\0\0II*\0" + struct.pack("<IHHHIIHHI4sI", 8, 2, 274, 3, 1, 6, 282, 2, 4, b"abc", 0)
    for exif, shape in ((wrong_type, (24, 16, 3)), (b"Exif\0\0nonsense", (16, 24, 3))):
        for name in ("a.jpg", "a.png", "a.webp"):
            Image.new("RGB", (24, 16)).save(tmp_path / name, exif=exif)
            assert read_photo(tmp_path / name).pixels.shape == shape


@pytest.mark.parametrize(
    ("mode", "colour", "suffix", "expected"),
    [
        ("L", 90, ".png", (90, 90, 90)),
        ("1", 1, ".png", (255, 255, 255)),
        ("I;16", 32896, ".png", (128, 128, 128)),
        ("I;16B", 32896, ".tif", (128, 128, 128)),
        ("LAB", (255, 128, 128), ".tif", (255, 255, 255)),
        ("CMYK", (0, 255, 255, 0), ".tif", (255, 0, 0)),
        ("F", 0.2, ".tif", (51, 51, 51)),
        ("P", ORANGE, ".png", ORANGE),
        ("RGBA", (0, 0, 0, 1), ".png", (255, 255, 255)),
        ("RGBA", (*ORANGE, 0), ".bmp", ORANGE),
        ("LA", (0, 128), ".png", (127, 127, 127)),
        ("CMYK", (0, 255, 255, 0), ".jpg", (255, 0, 0)),
    ],
)
def test_colour_modes_become_rgb(tmp_path, mode, colour, suffix, expected):
    Image.new(mode, (8, 8), colour).save(path := tmp_path / f"a{suffix}")
    pixels = read_photo(path).pixels
    assert pixels.dtype == np.uint8
    assert pixels[4, 4].tolist() == pytest.approx(expected, abs=1)


def test_16_bit_colour_is_read_right_or_refused(tmp_path):
    pixels, path = np.full((8, 8, 3), np.multiply(ORANGE, 257), np.uint16), tmp_path / "a.tif"
    planes = {"data": np.moveaxis(pixels, 2, 0), "planarconfig": "separate"}
    for layout in ({"data": pixels}, planes | {"compression": "zlib"}):
        tifffile.imwrite(path, photometric="rgb", **layout)
        assert (read_photo(path).pixels == ORANGE).all()
    tifffile.imwrite(path, photometric="rgb", **planes)
    with pytest.raises(PhosaError, match="interleaved"):
        read_photo(path)


def test_a_png_with_an_editors_long_history_opens(tmp_path):
    (tags := PngInfo()).add_text("Raw profile type xmp", "ab" * 10**6, zip=True)
    Image.new("RGB", (8, 8), ORANGE).save(tmp_path / "a.png", pnginfo=tags)
    assert (read_photo(tmp_path / "a.png").pixels == ORANGE).all()


def test_colour_profile_is_applied_unless_damaged(tmp_path):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    red_for_blue = srgb.replace(b"rXYZ", b"----").replace(b"bXYZ", b"rXYZ").replace(b"----", b"bXYZ")
    for profile, expected in ((red_for_blue, ORANGE[::-1]), (b"not a profile", ORANGE)):
        Image.new("RGB", (8, 8), ORANGE).save(tmp_path / "a.png", icc_profile=profile)
        assert read_photo(tmp_path / "a.png").pixels[0, 0].tolist() == pytest.approx(expected, abs=1)


SHOT = {"ExifImageWidth": 6000, "ExifImageHeight": 4000}
SENSOR = {"FocalLength": 50.0, "FocalPlaneXResolution": 2500.0, "FocalPlaneResolutionUnit": 3}  # 24 mm wide


@pytest.mark.parametrize(
    ("tags", "focal_px"),
    [
        ({"FocalLengthIn35mmFilm": 36}, 600),
        ({"FocalLengthIn35mmFilm": 36, "orientation": 6, **SHOT}, 600),
        ({"FocalLengthIn35mmFilm": 26, "size": (400, 300)}, 26 * 500 / math.hypot(36, 24)),
        ({**SENSOR, **SHOT, "FocalLengthIn35mmFilm": 0}, 1250),
        ({"FocalLengthIn35mmFilm": 36, "size": (400, 400), **SHOT}, None),  # cropped since
        ({**SENSOR, "ExifImageWidth": 600, "ExifImageHeight": 400}, None),  # scaled, its resolution left stale
        ({"FocalLengthIn35mmFilm": 65535}, None),
        ({"FocalLengthIn35mmFilm": 1}, None),
        ({"FocalLength": 50.0}, None),
    ],
)
def test_focal_length(tmp_path, tags, focal_px):
    assert read_photo(with_tags(tmp_path / "a.jpg", **tags)).exif_focal_px == pytest.approx(focal_px)


def test_unusable_files_are_refused_by_name(tmp_path):
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 256, (64, 64, 3), dtype=np.uint8))
    for name in ("cut.jpg", "cut.png"):
        noise.save(tmp_path / name)
        (tmp_path / name).write_bytes((tmp_path / name).read_bytes()[:1500])
    (tmp_path / "blank.jpg").touch()
    (tmp_path / "text.jpg").write_text("hello")
    (tmp_path / "folder.jpg").mkdir()
    Image.new("1", (12_000, 11_000)).save(tmp_path / "huge.png")
    noise.save(tmp_path / "camera.dng", "TIFF", tiffinfo={Base.NewSubfileType: 1})
    causes = {
        "camera.dng": "raw file",
        "cut.jpg": "cut off",
        "cut.png": "cut off",
        "blank.jpg": "empty",
        "text.jpg": "not an image",
        "folder.jpg": "Cannot read",
        "missing.jpg": "No such file",
        "huge.png": "120 megapixels",
    }
    for name, cause in causes.items():
        with pytest.raises(PhosaError, match=cause) as refusal:
            read_photo(tmp_path / name)
        assert name in str(refusal.value) and "\n" not in str(refusal.value)
    with Image.open(tmp_path / "cut.jpg") as image, pytest.raises(PhosaError, match=r"cut\.jpg is damaged"):
        as_photo(image)
