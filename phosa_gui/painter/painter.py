"""The painter: a 3D view of one shape, with the tools that paint its parts."""

import math
from collections.abc import Iterable, Mapping
from functools import partial
from typing import Final

from PySide6.QtCore import QRegularExpression, Qt, Signal
from PySide6.QtGui import QAction, QColor, QKeySequence, QRegularExpressionValidator
from PySide6.QtWidgets import QLineEdit, QSizePolicy, QWidget

from phosa.model.shape import Shape
from phosa_gui.painter.commands import COMMANDS, OPTIONS, TOOLS, VIEWS, Command
from phosa_gui.painter.easel import Easel
from phosa_gui.painter.marking import KEYPOINT
from phosa_gui.painter.strokes import Kit
from phosa_gui.painter.view import PaintView
from phosa_gui.panels.widgets import ElidedLabel, Slider, beside_tools, fill, label, row, tool_button
from phosa_gui.theme import Theme, icon

_RADII_PX: Final = (3, 120)
_STEPS_PER_DOUBLING: Final = 12  # of the size slider
_STEPS_PER_NOTCH: Final = 3
_SHARP_DEG: Final = (2, 89)
_KEYPOINT_NAME: Final = QRegularExpression(r"[\p{L}\p{N}_ ]{0,30}")
_HINT: Final = "Right-drag turns · Shift+drag pans · Wheel zooms · Ctrl erases"


class Painter(QWidget):
    shape_changed = Signal(object, str)  # the `Shape` after a stroke, and the name of that undo step
    tool_changed = Signal()
    failed = Signal(str)

    def __init__(self, theme: Theme) -> None:
        super().__init__()
        self._easel = Easel(self)
        self.kit: Kit = self._easel.kit
        self.view: PaintView = PaintView(self._easel, theme)
        self.commands = {command.name: self._make_action(command) for command in COMMANDS}
        self.size_slider = _slider("The brush's size on screen  (Shift+wheel, or - and =)", *map(_steps, _RADII_PX))
        self.size_slider.setValue(_steps(self.kit.radius_px))
        self.size_slider.valueChanged.connect(lambda steps: self.set_kit(radius_px=2 ** (steps / _STEPS_PER_DOUBLING)))
        self.sharp_slider = _slider("A fill stops where the surface bends by more than this", *_SHARP_DEG)
        self.sharp_slider.setValue(round(self.kit.sharp_deg))
        self.sharp_slider.valueChanged.connect(lambda degrees: self.set_kit(sharp_deg=degrees))
        self._sharp_text = label()
        self.keypoint_name = QLineEdit(placeholderText="such as left grip")
        self.keypoint_name.setAccessibleName("The name of the next keypoint")
        self.keypoint_name.setValidator(QRegularExpressionValidator(_KEYPOINT_NAME, self))
        self.keypoint_name.setFocusPolicy(Qt.FocusPolicy.ClickFocus)
        self.keypoint_name.textChanged.connect(lambda text: self.set_kit(keypoint="_".join(text.lower().split())))
        self.keypoint_name.returnPressed.connect(self.keypoint_name.clearFocus)
        self._easel.painted.connect(self.keypoint_name.clear)
        self._settings = {
            KEYPOINT: row(label("Name", "muted"), self.keypoint_name, margins=(0, 0), spacing=8),
            "brush": row(label("Size", "muted"), self.size_slider, margins=(0, 0), spacing=8),
            "fill": row(label("Edges", "muted"), self.sharp_slider, self._sharp_text, margins=(0, 0), spacing=8),
        }
        self._lay_out()
        self._easel.painted.connect(self.shape_changed)
        self._easel.background.failed.connect(self.failed)
        self.view.preset_changed.connect(self._refresh)
        self.view.brush_grown.connect(self.grow_brush)
        self._refresh()

    @property
    def shape(self) -> Shape | None:
        """The very one that was shown, until something is painted."""
        return self._easel.shape

    @property
    def ready(self) -> bool:
        """A new mesh is prepared in the background, and cannot be painted until then."""
        return self._easel.ready

    @property
    def part(self) -> str | None:
        """The one that the tools paint. The shape need not have it yet."""
        return self._easel.part

    @part.setter
    def part(self, name: str | None) -> None:
        if name != self._easel.part:
            self._easel.part, self._easel.stroke = name, None
            self._easel.changed.emit()

    def show_shape(self, shape: Shape) -> None:
        self._easel.show(shape)

    def set_part_colours(self, colours: Mapping[str, QColor]) -> None:
        self._easel.colours = {part: (each.red(), each.green(), each.blue()) for part, each in colours.items()}
        self._easel.changed.emit()

    def set_hidden_parts(self, parts: Iterable[str]) -> None:
        self._easel.hidden = frozenset(parts)
        self._easel.changed.emit()

    def close_canvas(self) -> None:
        self._easel.background.close()
        self.view.close_canvas()

    def set_kit(self, **changes: object) -> None:
        if "tool" in changes:
            self._easel.drop()
        for name, value in changes.items():
            setattr(self.kit, name, value)
        if "mirror" in changes:
            self._easel.prepare_mirror()
        self.view.overlay.update()
        self._refresh()
        if "tool" in changes:
            self.tool_changed.emit()

    def grow_brush(self, notches: float) -> None:
        steps = math.copysign(math.ceil(_STEPS_PER_NOTCH * abs(notches)), notches)
        self.size_slider.setValue(self.size_slider.value() + int(steps))

    def _make_action(self, command: Command) -> QAction:
        """Its keys work while the painter is on show."""
        action = QAction(command.title, self, checkable=command.checked is not None)
        action.setShortcuts(QKeySequence.listFromString(command.shortcut))
        action.setToolTip(f"{command.tip}  ({action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)})")
        if command.icon:
            action.setIcon(icon(command.icon))
        action.triggered.connect(partial(self._run, command))
        self.addAction(action)
        return action

    def _run(self, command: Command, _checked: bool = False) -> None:
        command.run(self)

    def _lay_out(self) -> None:
        def buttons(commands: Iterable[Command]) -> list[QWidget]:
            styles = Qt.ToolButtonStyle.ToolButtonTextOnly, Qt.ToolButtonStyle.ToolButtonIconOnly
            return [tool_button(self.commands[each.name], styles[bool(each.icon)]) for each in commands]

        body = beside_tools(self.view, *buttons(TOOLS), label(), *buttons(OPTIONS))
        for settings in self._settings.values():
            settings.setSizePolicy(QSizePolicy.Policy.Fixed, QSizePolicy.Policy.Preferred)
        self._title = label(role="heading")
        header = row(self._title, label("  "), *self._settings.values(), None, *buttons(VIEWS), spacing=2)
        header.setFixedHeight(32)
        hint = ElidedLabel("muted")
        hint.setText(_HINT)
        footer = row(hint)
        footer.setSizePolicy(QSizePolicy.Policy.Preferred, QSizePolicy.Policy.Fixed)
        fill(self, header, body, footer)

    def _refresh(self) -> None:
        for command in COMMANDS:
            if command.checked:
                self.commands[command.name].setChecked(command.checked(self))
        self.commands["hidden_side"].setEnabled(self.kit.tool in ("brush", "lasso"))
        self._title.setText(self.commands[self.kit.tool].text())
        self._sharp_text.setText(f"{self.kit.sharp_deg:.0f}°")
        for tool, settings in self._settings.items():
            settings.setVisible(tool == self.kit.tool)


def _steps(radius_px: float) -> int:
    return round(_STEPS_PER_DOUBLING * math.log2(radius_px))


def _slider(tip: str, least: int, most: int) -> Slider:
    slider = Slider(tip)
    slider.setRange(least, most)
    slider.setFixedWidth(96)
    slider.setFocusPolicy(Qt.FocusPolicy.TabFocus)
    return slider
