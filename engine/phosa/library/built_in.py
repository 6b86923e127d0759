"""Writing the built-in library. Only the build scripts do."""

from phosa.library.atomic import write_atomically
from phosa.library.folder import Folder
from phosa.library.resources import resources_folder
from phosa.library.shape_files import encode_arrays, encode_labels
from phosa.model.shape import Shape


def save_built_in(shape: Shape) -> None:
    folder = Folder(resources_folder())
    write_atomically(folder.mesh_file(shape.category, shape.name), encode_arrays(shape))
    write_atomically(folder.label_file(shape.category, shape.name), encode_labels(shape))
