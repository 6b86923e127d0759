"""The 3D view, with its buttons."""

from collections.abc import Mapping
from functools import partial

from PySide6.QtCore import Qt
from PySide6.QtGui import QAction
from PySide6.QtWidgets import QGridLayout, QMenu, QToolButton, QWidget

from phosa_gui.actions.scene import LAYERS, TOOLS
from phosa_gui.document import SELECT, Document
from phosa_gui.fit import INDEPENDENT
from phosa_gui.panels.widgets import beside_tools, fill, row, titled, tool_button
from phosa_gui.theme import Theme, icon
from phosa_gui.viewport.scene_view import SceneView
from phosa_gui.wording import literal


class ScenePane(QWidget):
    def __init__(self, document: Document, theme: Theme, actions: Mapping[str, QAction]) -> None:
        super().__init__()
        self._document, self._keep = document, actions["keep"]
        self.view = SceneView(document, theme)
        self.choices = QToolButton(popupMode=QToolButton.ToolButtonPopupMode.InstantPopup)
        self.choices.setIcon(icon("menu-down"))
        self.choices.setToolTip("Keep this result, or choose what to compare it with")
        self.choices.setAccessibleName(self.choices.toolTip())
        self.choices.setFocusPolicy(Qt.FocusPolicy.TabFocus)
        self.choices.setMenu(menu := QMenu(self.choices))
        menu.aboutToShow.connect(partial(self._offer_choices, menu))
        compare = tool_button(actions["compare"], Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
        layers = row(*(tool_button(actions[name]) for name in LAYERS), compare, self.choices, margins=(3, 3), spacing=2)
        layers.setAutoFillBackground(True)
        layers.setCursor(Qt.CursorShape.ArrowCursor)
        corner = QGridLayout(self.view)
        corner.setContentsMargins(0, 0, 0, 0)
        corner.addWidget(layers, 0, 0, Qt.AlignmentFlag.AlignTop | Qt.AlignmentFlag.AlignRight)
        body = beside_tools(self.view, *(tool_button(actions[name]) for name in (SELECT, *TOOLS)))
        self._body, self._layers = body, layers
        words = Qt.ToolButtonStyle.ToolButtonTextOnly
        presets = [tool_button(actions[name], words) for name in ("overview", "photo", "front", "side", "top")]
        framing = [tool_button(actions[name]) for name in ("frame", "frame_all")]
        fill(self, titled("3D", body, *presets, *framing, note="1 m grid"))

    def detach(self) -> None:
        self.view.detach()

    def lend_view(self) -> SceneView:
        """Without its buttons, for another workspace to lay out."""
        self._layers.hide()
        return self.view

    def take_view_back(self) -> None:
        layout = self._body.layout()
        assert layout is not None
        layout.addWidget(self.view)
        self._layers.show()
        self.view.attend_to(None)

    def _offer_choices(self, menu: QMenu) -> None:
        document = self._document
        menu.clear()
        is_independent = document.compared is not None and all(each is not document.compared for each in document.kept)
        for name, chosen, choose in (
            ("Nothing", document.compared is None, partial(document.compare_with, None)),
            (INDEPENDENT, is_independent, partial(document.compare_with_independent)),
            *((kept.name, kept is document.compared, partial(document.compare_with, kept)) for kept in document.kept),
        ):
            action = menu.addAction(literal(name), choose)
            action.setCheckable(True)
            action.setChecked(chosen)
            action.setEnabled(document.editable)
        menu.addSeparator()
        menu.addAction(self._keep)
