"""Write every built-in exemplar into `resources/`. Run it after changing a generator."""

from phosa.library.library import Library
from phosa.shapes.exemplars import built_in_exemplars

if __name__ == "__main__":
    library = Library()
    for shape in built_in_exemplars():
        library.save(shape)
        print(f"{shape.category}/{shape.name}: {len(shape.display.faces)} faces, proxy {len(shape.proxy.faces)}")
