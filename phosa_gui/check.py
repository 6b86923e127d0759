"""For `phosa doctor`: prints what the studio would draw with, or ends with the reason that it cannot open."""

import sys
from typing import Final

from phosa_gui.advice import needing_libraries

_GL_RENDERER: Final = 0x1F01
_GL_VERSION: Final = 0x1F02


def main() -> None:
    with needing_libraries():
        import vtkmodules.vtkRenderingOpenGL2  # noqa: F401
        from PySide6.QtGui import QOffscreenSurface, QOpenGLContext

        from phosa_gui.display import start_application
    application = start_application(advice="The phosa command needs no window.")
    context, surface = QOpenGLContext(), QOffscreenSurface()
    surface.create()
    if not (context.create() and context.makeCurrent(surface)):
        sys.exit("OpenGL cannot draw on this display. Update the graphics driver, or install Mesa's software one.")
    version, renderer = (context.functions().glGetString(name) for name in (_GL_VERSION, _GL_RENDERER))
    print(f"OpenGL {version} on {renderer}, through {application.platformName()}")


if __name__ == "__main__":
    main()
