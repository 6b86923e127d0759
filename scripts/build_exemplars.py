"""Write every built-in exemplar into `resources/`. Run it after changing a generator."""

from phosa.library.built_in import save_built_in
from phosa.shapes.exemplars import DESIGNS, built

if __name__ == "__main__":
    for name, design in DESIGNS:
        shape = built(name, design)
        save_built_in(shape)
        print(f"{shape.category}/{shape.name}: {len(shape.display.faces)} faces, proxy {len(shape.proxy.faces)}")
