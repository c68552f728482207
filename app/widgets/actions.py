"""The window's actions, by id."""

from collections.abc import Callable, Iterator

from PySide6.QtGui import QAction, QKeySequence
from PySide6.QtWidgets import QMenu

from .theme import give_icon


class Actions:
    def __init__(self) -> None:
        self._actions: dict[str, QAction] = {}
        self.needing_face: list[QAction] = []

    def __getitem__(self, id: str) -> QAction:
        return self._actions[id]

    def add(
        self,
        menu: QMenu,
        id: str,
        text: str,
        slot: Callable[..., object],
        keys: str = "",
        symbol: str = "",
        *,
        face: bool = False,
        switch: bool = False,
    ) -> QAction:
        """A switch's slot is told its new state. `face` actions need a face to be open."""
        assert id not in self._actions
        action = self._actions[id] = menu.addAction(text)
        action.setShortcuts([QKeySequence(key) for key in keys.split()])
        action.setToolTip(f"{_name_of(action)} ({keys.split()[0]})" if keys else _name_of(action))
        action.setCheckable(switch)
        action.triggered.connect(lambda: slot(action.isChecked()) if switch else slot())
        if symbol:
            give_icon(action, symbol)
            action.setIconVisibleInMenu(not switch)
        if face:
            self.needing_face.append(action)
        return action

    def shortcuts(self) -> Iterator[tuple[str, str]]:
        for action in self._actions.values():
            if keys := action.shortcut().toString(QKeySequence.SequenceFormat.NativeText):
                yield _name_of(action), keys


def _name_of(action: QAction) -> str:
    return action.text().replace("&", "").rstrip("…")
