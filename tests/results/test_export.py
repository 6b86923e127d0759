import subprocess
from dataclasses import replace

import imageio_ffmpeg
import numpy as np
import pytest
from PIL import Image
from PIL.ExifTags import GPS, IFD

from phosa.formats.export import ALL_FORMATS
from phosa.formats.photo import read_photo
from phosa.model.appearance import colours, subjects
from phosa.model.errors import PhosaError
from phosa.model.scene import Ground, Scene
from phosa.pictures.lettering import PAPER
from phosa.pictures.turntable import Turntable
from phosa.results import export as exporting
from phosa.results.export import export
from small_projects import small_project

PROJECT = small_project()
SIZE_PX, FRAMES = (320, 180), 12


@pytest.fixture(autouse=True)
def short_videos(monkeypatch):
    monkeypatch.setattr(exporting, "VIDEO_SIZE_PX", SIZE_PX)
    monkeypatch.setattr(exporting, "VIDEO_FRAMES", FRAMES)


def decoded(path):
    command = [imageio_ffmpeg.get_ffmpeg_exe(), "-i", path, "-f", "rawvideo", "-pix_fmt", "rgb24", "-"]
    done = subprocess.run(command, check=True, capture_output=True, stdin=subprocess.DEVNULL)
    return np.frombuffer(done.stdout, np.uint8).reshape(-1, *SIZE_PX[::-1], 3).astype(int), done.stderr.decode()


def showing(pixels, colour):
    """Where they have that colour, however brightly it is lit."""
    pixels = np.asarray(pixels, float)
    return pixels @ colour > 0.997 * np.linalg.norm(pixels, axis=-1) * np.linalg.norm(colour)


@pytest.mark.parametrize("suffix", ALL_FORMATS)
def test_no_format_carries_the_photos_tags_or_a_path(tmp_path, suffix):
    exif = Image.Exif()
    exif.get_ifd(IFD.GPSInfo)[GPS.GPSMapDatum] = "secret-place"
    Image.new("RGB", (96, 64), "teal").save(tmp_path / "tagged.jpg", exif=exif)
    export(small_project(photo=read_photo(tmp_path / "tagged.jpg")), path := tmp_path / f"out{suffix}")
    content = path.read_bytes()
    assert content and not any(word.encode() in content for word in ("secret-place", tmp_path.name, "Exif\0"))


@pytest.mark.parametrize(("name", "kind"), [("a.png", "PNG"), ("a.jpg", "JPEG"), ("a.JPEG", "JPEG")])
def test_the_overlay_is_at_full_size_and_shows_just_the_selection(tmp_path, name, kind):
    photo = replace(PROJECT.photo, pixels=np.zeros_like(PROJECT.photo.pixels))
    export(replace(PROJECT, photo=photo), tmp_path / name, only=["bench-2"])
    with Image.open(tmp_path / name) as overlay:
        assert (overlay.format, overlay.size) == (kind, (96, 64))
        pixels = np.asarray(overlay)
    drawn, bench_px = pixels.max(axis=2) > 40, PROJECT.scene.camera.project(PROJECT.scene.instances[2].vertices_m())
    assert abs(np.flatnonzero(drawn.any(axis=0))[0] - bench_px[:, 0].min()) < 2
    assert showing(pixels[drawn], colours(PROJECT.scene)["bench-2"]).mean() > 0.7


def test_the_video_is_plain_h264_that_holds_one_turn(tmp_path):
    export(PROJECT, path := tmp_path / "a.mp4", progress=(progress := []).append)
    frames, description = decoded(path)
    content = path.read_bytes()
    assert "h264 (High) (avc1" in description and "yuv420p(tv, bt709" in description
    assert content.index(b"moov") < content.index(b"mdat")
    assert len(frames) == FRAMES and progress == sorted(set(progress)) and 0 <= progress[0] < progress[-1] <= 1
    turntable = Turntable(PROJECT.scene, subjects(PROJECT.scene), SIZE_PX)
    for frame, yaw_deg in ((0, 0), (3, 90), (11, 330)):
        assert abs(frames[frame] - np.asarray(turntable.draw(yaw_deg))).mean() < 3
    assert abs(frames[3] - frames[0]).mean() > 6


def test_the_turntable_starts_as_the_photo_does_and_keeps_the_subjects_large_and_whole():
    person, bench, stranger = PROJECT.scene.instances
    far_off = replace(stranger, translation_m=np.array([6.0, 0.0, 40.0]))
    scene = replace(PROJECT.scene, instances=(person, replace(bench, translation_m=np.array([2.0, 0.7, 4])), far_off))
    turntable, palette = Turntable(scene, subjects(scene), SIZE_PX), colours(scene)
    sides = []
    for yaw_deg in range(0, 360, 45):
        picture = turntable.draw(yaw_deg)
        on_person, on_bench, on_stranger = (showing(picture, palette[each.id]) for each in scene.instances)
        rows, columns = np.nonzero(on_person | on_bench)
        assert 0 < rows.min() < rows.max() - 70 < 109 and 0 < columns.min() < columns.max() < 319
        assert not on_stranger.any()
        sides.append(np.nonzero(on_bench)[1].mean() - np.nonzero(on_person)[1].mean())
    assert sides[0] > 20 and sides[4] < -20


@pytest.mark.parametrize("camera_height_m", [-30.0, -4.0, -2.0, -1.0, 30.0])
def test_the_turntable_copes_with_subjects_far_from_the_ground(camera_height_m):
    scene = replace(PROJECT.scene, ground=Ground((0.0, -1.0, 0.0), camera_height_m))
    picture = Turntable(scene, scene.instances[:1], SIZE_PX).draw(30)
    assert showing(picture, colours(scene)["person-1"]).mean() > 0.02 and picture.getpixel((0, 0)) == PAPER


def test_a_video_that_is_stopped_or_fails_leaves_nothing(tmp_path, monkeypatch):
    def stop(progress):
        if progress > 0.3:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        export(PROJECT, tmp_path / "a.mp4", progress=stop)
    with pytest.raises(PhosaError, match="Nothing was reconstructed"):
        export(replace(PROJECT, scene=Scene(PROJECT.scene.camera)), tmp_path / "a.mp4")
    monkeypatch.setattr(exporting, "VIDEO_SIZE_PX", (321, 181))  # which H.264 cannot hold
    with pytest.raises(PhosaError, match=r"FFmpeg could not .*divisible"):
        export(PROJECT, tmp_path / "a.mp4")
    assert not list(tmp_path.iterdir())
