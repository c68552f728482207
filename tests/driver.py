"""Works the window as a person does, through input events."""

import numpy as np
from PySide6.QtCore import QPoint, QPointF, Qt, QTimer
from PySide6.QtGui import QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMenu, QMessageBox

from app.widgets.window import Window
from s2flow_core.masks.wide import CROP, in_crop

LEFT = Qt.MouseButton.LeftButton
PLAIN, ALT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.AltModifier
PATIENCE = 120_000


class Driver:
    def __init__(self, qtbot, weights=None):
        self.qtbot, self.window = qtbot, Window(weights)
        self.document, self.scene = self.window.document, self.window.scene
        self.window.show()
        self.focus()

    @property
    def mask(self):
        return in_crop(self.document.mask)

    def focus(self):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
        self.window.mask_pane.setFocus()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def idle(self):
        self.wait(lambda: not self.window.jobs.pending)

    def settle(self):
        """The final picture of the crop."""
        self.wait(lambda: not self.window.jobs.pending and self.window.is_up_to_date)
        return self.scene.frame.crop.pixels if self.scene.frame else None

    def shut(self):
        self.window.files.after_saving = lambda then: then()
        self.window.close()
        self.window.deleteLater()

    def key(self, keys):
        self.focus()
        QTest.keySequence(self.window.mask_pane, QKeySequence(keys))

    def menu(self, name):
        action = self.window.menus[name]
        (menu,) = (owner for owner in action.associatedObjects() if isinstance(owner, QMenu))
        menu.popup(QPoint(0, 0))
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())

    def label(self, name):
        (button,) = (b for b in self.window.labels.buttons.buttons() if b.text().strip() == name)
        QTest.mouseClick(button, LEFT)

    def enter(self, control, value):
        control.box.setFocus()
        control.box.selectAll()
        QTest.keyClicks(control.box, str(value))
        QTest.keyClick(control.box, Qt.Key.Key_Return)

    def at(self, x, y):
        """From pixels of the crop's mask, or the photo's for a tool that works on the photo."""
        pane = self.window.mask_pane
        if self.window.tools.tool.on_photo:
            return pane.from_scene().map(QPointF(x + 0.5, y + 0.5)).toPoint()
        return pane.from_mask().map(QPointF(CROP.left + x + 0.5, CROP.top + y + 0.5)).toPoint()

    def stroke(self, *points, release=True, modifier=PLAIN, pane=None):
        drag(pane or self.window.mask_pane, [self.at(*p) for p in points], release, modifier)

    def drag_slider(self, name, distance):
        track = self.window.style_panel.sliders[name].track
        drag(track, [track.rect().center() + QPoint(dx, 0) for dx in range(0, distance, 5)])

    def centre_of(self, *labels):
        return np.argwhere(np.isin(self.mask, labels)).mean(axis=0)[::-1]

    def answer(self, *replies):
        """Replies to the next modal dialogs in turn: a button to click, or text to type."""

        def reply():
            dialog = QApplication.activeModalWidget()
            if dialog is None:
                QTimer.singleShot(20, reply)
                return
            if replies[1:]:
                self.answer(*replies[1:])
            if isinstance(dialog, QMessageBox):
                QTest.mouseClick(dialog.button(replies[0]), LEFT)
            else:
                dialog.focusWidget().selectAll()
                QTest.keyClicks(dialog.focusWidget(), str(replies[0]))
                dialog.accept()

        QTimer.singleShot(100, reply)

    def message(self):
        """The text of the error on show, which is then dismissed."""
        self.idle()
        self.wait(lambda: any(b.isVisible() for b in self.window.findChildren(QMessageBox)))
        (box,) = (b for b in self.window.findChildren(QMessageBox) if b.isVisible())
        assert box.textFormat() == Qt.TextFormat.PlainText
        text = box.text()
        box.close()
        return text


def drag(widget, points, release=True, modifier=PLAIN):
    QTest.mousePress(widget, LEFT, modifier, points[0])
    for point in points[1:]:
        QTest.mouseMove(widget, point)
    if release:
        QTest.mouseRelease(widget, LEFT, modifier, points[-1])


def on_screen(widget):
    image = widget.grab().toImage()
    rows = np.frombuffer(image.constBits(), np.uint8).reshape(image.height(), -1, 4)
    return rows[..., 2::-1].astype(int)
