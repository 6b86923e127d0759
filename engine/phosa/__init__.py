"""PHOSA Studio's engine: one photo in, a metric 3D scene of people and objects out. Start with `phosa.reconstruct`.

The names are listed in `__init__.pyi`. Each is loaded when it is first used, so importing this costs next to nothing.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
