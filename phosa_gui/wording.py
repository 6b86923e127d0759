"""Names as the window shows them."""

import re
from typing import Final

from phosa.model.category import WHOLE_SURFACE
from phosa.model.scene import Contact, Scene

_OTHER_SIDE: Final = {"left": "right", "right": "left"}


def spoken(name: str) -> str:
    return name.replace("_", " ")


def contact_ends(contact: Contact, scene: Scene) -> tuple[str, str]:
    """What meets what. An end that is on no painted part is named after its whole."""
    body_part = "body" if contact.body_part == WHOLE_SURFACE else contact.body_part
    part = scene.observation(contact.object).category if contact.part == WHOLE_SURFACE else contact.part
    return spoken(body_part), spoken(part)


def literal(text: str) -> str:
    """For a menu or a button, where Qt takes a lone ampersand to mark a key."""
    return text.replace("&", "&&")


def other_side(name: str) -> str:
    """`right_palm` for `left_palm`. A name with no side stays as it is."""
    return re.sub(r"^(left|right)(?=[_ ].)", lambda side: _OTHER_SIDE[side[0]], name)


def as_file_name(text: str) -> str:
    """Less what Windows, which forbids the most, does not allow in one."""
    return re.sub(r'[<>:"/\\|?*\x00-\x1f]', "_", text)
