"""All that a default installation brings must be free for commercial use."""

import re
from importlib.metadata import distribution

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name

FREE = re.compile(r"\b(MIT|\d?BSD|FreeBSD|Apache|ISC|MPL|PSF|Python Software Foundation|LGPL|HPND|Unlicense)\b")
RESTRICTED = re.compile(r"non-?commercial|\bNC\b|proprietary|(?<!OR )\bA?GPL", re.IGNORECASE)
# The CUDA build of torch brings NVIDIA's run-time libraries, which cost nothing but are not open. NOTICE says so.
NVIDIA_RUNTIME = re.compile(r"nvidia-.*|cuda-toolkit")
# A wheel's metadata speaks for its own code alone. PyAV's says BSD, and its wheel links x264.
GPL_LIBRARY = re.compile(r"(lib)?(x264|x265|xvidcore|postproc)\b.*\.(so|dylib|dll)\b")


def installed_with(name, extras, visited):
    for extra in {"", *extras}:
        if (name, extra) not in visited:
            visited.add((name, extra))
            for needed in map(Requirement, distribution(name).requires or ()):
                if not needed.marker or needed.marker.evaluate({"extra": extra}):
                    installed_with(canonicalize_name(needed.name), needed.extras, visited)
    return {name for name, _ in visited}


def licence(name):
    metadata = distribution(name).metadata
    classifiers = " ".join(each for each in metadata.get_all("Classifier", []) if each.startswith("License"))
    return metadata.get("License-Expression") or classifiers or metadata.get("License", "").partition("\n")[0]


def test_the_default_installation_is_free_for_commercial_use():
    packages = installed_with("phosa-studio", (), set())
    assert {"torch", "llvmlite"} <= packages and not packages & {"smplx", "chumpy", "opencv-python", "anny"}
    licences = {name: licence(name) for name in packages if not NVIDIA_RUNTIME.fullmatch(name)}
    assert not {name: text for name, text in licences.items() if RESTRICTED.search(text) or not FREE.search(text)}


def test_no_package_bundles_a_gpl_codec_as_a_library():
    """imageio-ffmpeg bundles a GPL program, which runs in a process of its own. NOTICE says so."""
    assert GPL_LIBRARY.match("libx264-3d1f6fe9.so.165")
    files = [file for name in installed_with("phosa-studio", (), set()) for file in distribution(name).files or ()]
    assert not [str(file) for file in files if GPL_LIBRARY.match(file.name)]
    assert not [file for file in distribution("imageio-ffmpeg").files if {".so", ".dylib", ".dll"} & set(file.suffixes)]
