"""Commands on the selected person or object."""

from typing import Final

from phosa_gui.actions.action import Menus

MENUS: Final[Menus] = {"&Selection": ()}
MOUSE: Final[tuple[tuple[str, str], ...]] = ()
