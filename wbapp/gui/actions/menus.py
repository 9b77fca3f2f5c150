"""Builds the menus and the toolbar from the table of actions."""

from pathlib import Path

from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu, QSizePolicy, QToolButton, QWidget

from wbapp.gui import theme
from wbapp.gui.actions.commands import Commands
from wbapp.gui.actions.parts import Parts
from wbapp.gui.actions.table import Item, Key, action_table

_TOOLBAR = (
    ("open_photos", "open_folder"),
    ("undo", "redo", "reset"),
    ("grid", "faces", "pin"),
    ("split", "side", "after"),
    ("fit", "actual", "clipping"),
)
_NAMED_TOOLS = "review", "export", "sidecars"
_PICTURE_MENU = (
    *("picker", "skin_picker", "add_light", "reset", "accept", "pin"),
    *("sync", "fit", "actual", "export"),
)
_PHOTO_MENU = "accept", "reset", "pin", "sync", "select_scene", "split_scene", "merge_scenes"


class Menus:
    def __init__(self, parts: Parts, commands: Commands) -> None:
        self._window = window = parts.window
        self._workspace = parts.workspace
        self.actions: dict[str, QAction] = {}
        self._items: list[Item] = []
        self.recent = QMenu("Open Re&cent", window)
        self.recent.aboutToShow.connect(self._list_recent)
        for title, items in action_table(parts, commands).items():
            menu = window.menuBar().addMenu(title)
            for item in items:
                menu.addAction(self._build(item)) if item else menu.addSeparator()
                if item and item.name == "open_folder":
                    menu.addMenu(self.recent)
        self.actions["quit"].setMenuRole(QAction.MenuRole.QuitRole)
        self.actions["about"].setMenuRole(QAction.MenuRole.AboutRole)
        for name, action in self.actions.items():
            action.setAutoRepeat(name != "before" and not name.startswith("answer"))
        bar = window.addToolBar("Tools")
        bar.setObjectName("tools")
        bar.setMovable(False)
        bar.setContextMenuPolicy(Qt.ContextMenuPolicy.PreventContextMenu)
        bar.setIconSize(QSize(20, 20))
        for group in _TOOLBAR:
            bar.addActions([self.actions[name] for name in group])
            bar.addSeparator()
        (gap := QWidget()).setSizePolicy(QSizePolicy.Policy.Expanding, QSizePolicy.Policy.Fixed)
        bar.addWidget(gap)
        for name in _NAMED_TOOLS:
            (button := QToolButton()).setDefaultAction(self.actions[name])
            button.setToolButtonStyle(Qt.ToolButtonStyle.ToolButtonTextBesideIcon)
            bar.addWidget(button)
        self.on_picture = QMenu(window)
        self.on_picture.addActions([self.actions[name] for name in _PICTURE_MENU])
        parts.picture.menu_asked.connect(self.on_picture.popup)
        self.refresh()

    def add_photo_menu(self, *widgets: QWidget) -> None:
        """Give these widgets the actions on photos and scenes, for the right button."""
        for widget in widgets:
            widget.setContextMenuPolicy(Qt.ContextMenuPolicy.ActionsContextMenu)
            widget.addActions([self.actions[name] for name in _PHOTO_MENU])

    def refresh(self) -> None:
        for item in self._items:
            self.actions[item.name].setEnabled(bool(item.when()))
            if item.checked:
                self.actions[item.name].setChecked(bool(item.checked()))

    def _build(self, item: Item) -> QAction:
        action = self.actions[item.name] = QAction(item.title, self._window)
        keys = [
            key
            for each in item.keys
            for key in (
                QKeySequence.keyBindings(each) if isinstance(each, Key) else [QKeySequence(each)]
            )
        ]
        # Qt fires neither of two equal shortcuts.
        action.setShortcuts(list({key.toString(): key for key in keys}.values()))
        action.setCheckable(item.checked is not None)
        plain = item.title.replace("&", "").rstrip("…")
        action.setIcon(theme.icon(item.name))
        action.setIconVisibleInMenu(False)
        action.setIconText(item.short or plain)
        shortcut = action.shortcut().toString(QKeySequence.SequenceFormat.NativeText)
        action.setToolTip(f"{item.tip or plain} ({shortcut})" if shortcut else item.tip or plain)
        action.setStatusTip(item.tip)

        def run() -> None:
            item.run(action.isChecked()) if item.checked else item.run()
            self.refresh()

        action.triggered.connect(run)
        self._items.append(item)
        return action

    def _list_recent(self) -> None:
        self.recent.clear()
        workspace = self._workspace
        for name in workspace.settings.recent:
            action = self.recent.addAction(name.replace("&", "&&"))
            action.triggered.connect(lambda _=False, path=Path(name): workspace.open([path]))
        if self.recent.isEmpty():
            self.recent.addAction("Nothing yet").setEnabled(False)
