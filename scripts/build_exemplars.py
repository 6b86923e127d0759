"""Write every built-in exemplar into `resources/`. Run it after changing a generator."""

from phosa.library.library import Library
from phosa.shapes.exemplars import DESIGNS

if __name__ == "__main__":
    library = Library()
    for name, design in DESIGNS:
        shape = design.shape(name)
        library.save(shape)
        print(f"{shape.category}/{shape.name}: {len(shape.display.faces)} faces, proxy {len(shape.proxy.faces)}")
