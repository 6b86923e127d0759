"""A folder of categories.

meshes/<category>/<exemplar>.npz
part_labels/<category>/<exemplar>.json
part_labels/<category>/category.json
"""

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

import msgspec

from phosa.library.resources import resources_folder
from phosa.library.shape_files import decode_shape, encode_arrays, encode_labels
from phosa.model.category import Category
from phosa.model.observation import PERSON
from phosa.model.shape import Shape


class Library:
    """Reads each file when it is first needed, and once."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder or resources_folder()
        self._exemplars: dict[str, tuple[Shape, ...]] = {}

    @cached_property
    def categories(self) -> Mapping[str, Category]:
        """By name, `person` included."""
        files = sorted(self._folder.glob("part_labels/*/category.json"))
        return {each.name: each for each in (msgspec.json.decode(file.read_bytes(), type=Category) for file in files)}

    @property
    def body(self) -> Shape:
        return self.exemplars(PERSON)[0]

    def exemplars(self, category: str) -> tuple[Shape, ...]:
        if category not in self._exemplars:
            meshes, labels = self._folders(category)
            self._exemplars[category] = tuple(
                decode_shape(category, file.stem, file.read_bytes(), (labels / f"{file.stem}.json").read_bytes())
                for file in sorted(meshes.glob("*.npz"))
            )
        return self._exemplars[category]

    def exemplar(self, category: str, name: str) -> Shape:
        return {shape.name: shape for shape in self.exemplars(category)}[name]

    def save(self, shape: Shape) -> None:
        meshes, labels = self._folders(shape.category)
        for file, content in (
            (meshes / f"{shape.name}.npz", encode_arrays(shape)),
            (labels / f"{shape.name}.json", encode_labels(shape)),
        ):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_bytes(content)
        self._exemplars.pop(shape.category, None)

    def _folders(self, category: str) -> tuple[Path, Path]:
        name = category.replace(" ", "_")
        return self._folder / "meshes" / name, self._folder / "part_labels" / name
