"""What a fit has to choose from: the library, and whatever the scene brings along."""

from collections.abc import Sequence

from phosa.library.library import Library
from phosa.model.category import Category
from phosa.model.scene import Scene
from phosa.model.settings import Size
from phosa.model.shape import Shape


def categories_for(scene: Scene, library: Library, sizes: Sequence[Size] = ()) -> dict[str, Category]:
    listed = library.categories
    resized = {each.category: each.applied_to(listed[each.category]) for each in sizes if each.category in listed}
    known = {**listed, **resized, **scene.categories}
    strangers = (each for each in scene.instances if each.category not in known)
    return {each.category: Category.usual(each.category, each.size_m / each.scale) for each in strangers} | known


def exemplars_for(scene: Scene, library: Library, category: str) -> tuple[Shape, ...]:
    """The library's, or else the shapes that the scene's own instances of the category have."""
    own = dict.fromkeys(each.shape for each in scene.instances if each.category == category)
    return (library.exemplars(category) if category in library.categories else ()) or tuple(own)
