"""Files past a stated limit are refused for that reason, by a process that has too little memory to read them."""

import io
import struct
import subprocess
import sys
import zipfile
import zlib

import pytest
from PIL import Image

SCRIPT = """
import resource, sys
from pathlib import Path
from phosa.formats import category_file, coco, labels, mesh_file, photo, project_file, sizes_file, smpl_file
from phosa.model.errors import PhosaError

readers = {
    "photo": photo.read_photo,
    "coco": coco.CocoFile.read,
    "labels": lambda path: labels.read_labels(path, 1),
    "sizes": sizes_file.read_sizes,
    "smpl": smpl_file.read_smpl_file,
    "mesh": mesh_file.read_mesh,
    "project": project_file.load_project,
    "category": lambda path: category_file.import_category(None, path),
}
cap = int(Path("/proc/self/statm").read_text().split()[0]) * resource.getpagesize() + 100 * 10**6
resource.setrlimit(resource.RLIMIT_AS, (cap, cap))
for path in map(Path, sys.argv[1:]):
    try:
        print(readers[path.stem](path))
    except PhosaError as error:
        print(error)
"""


def png_claiming(width, height):
    Image.new("RGB", (1, 1)).save(file := io.BytesIO(), "PNG")
    header = b"IHDR" + struct.pack(">2I", width, height) + file.getvalue()[24:29]
    return file.getvalue()[:12] + header + struct.pack(">I", zlib.crc32(header)) + file.getvalue()[33:]


def zip_claiming(size_bytes):
    with zipfile.ZipFile(file := io.BytesIO(), "w") as archive:
        archive.writestr("entry", b"")
        archive.getinfo("entry").file_size = size_bytes
    return file.getvalue()


@pytest.mark.skipif(sys.platform != "linux", reason="the cap and the sparse files are Linux's")
def test_refusals_take_no_memory(tmp_path):
    ply = "ply\nformat ascii 1.0\nelement vertex 3\nproperty float x\nproperty float y\nproperty float z\n"
    ply += "element face 900000000\nproperty list uchar int vertex_indices\nend_header\n"
    cases = {
        "photo.png": (png_claiming(11_000, 11_000), "120 megapixels"),
        "photo.jpg": (10**9 + 1, "1,000 MB"),
        "coco.json": (2 * 10**9 + 1, "2,000 MB"),
        "labels.json": (10**8 + 1, "100 MB"),
        "sizes.json": (10**9, "1 MB"),
        "mesh.obj": (10**9, "500 MB"),
        "mesh.ply": (ply.encode(), "5,000,000"),
        "mesh.off": (b"OFF\n3 900000000 0\n", "5,000,000"),
        "mesh.stl": (bytes(80) + struct.pack("<I", 5_000_001), "5,000,000"),
        "smpl.pkl": (10**9 + 1, "1,000 MB"),
        "smpl.npz": (zip_claiming(10**9 + 1), "1,000 MB"),
        # An empty dictionary, to be remembered under an index of a billion.
        "smpl.index": (b"}r" + struct.pack("<I", 10**9) + b".", "no v_template"),
        "project.phosa": (zip_claiming(10**9 + 1), "1,000 MB"),
        "category.phosa-category": (zip_claiming(10**9 + 1), "1,000 MB"),
    }
    for name, (content, _) in cases.items():
        with (tmp_path / name).open("wb") as file:
            if isinstance(content, int):
                file.truncate(content)
            else:
                file.write(content)
    run = subprocess.run([sys.executable, "-c", SCRIPT, *cases], cwd=tmp_path, capture_output=True, text=True)
    assert run.stderr == ""
    said = dict(zip(cases, run.stdout.splitlines(), strict=True))
    assert not {name: line for name, line in said.items() if name not in line or cases[name][1] not in line}
