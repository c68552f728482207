"""Works the window as a person does, through input events."""

import gc
import os
from copy import copy
from dataclasses import replace

import numpy as np
import pytest
from PySide6.QtCore import QEvent, QMimeData, QPoint, QPointF, Qt, QTimer, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QKeySequence
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QFileDialog, QLineEdit, QMenu, QMessageBox, QScrollArea

from app.widgets.window import Window
from s2flow_core import Editor
from s2flow_core.inversion.encode import fit_of
from s2flow_core.masks.wide import CROP, in_crop
from s2flow_core.models.model_set import ModelSet
from s2flow_core.models.stacks import CompactStack

LEFT = Qt.MouseButton.LeftButton
PLAIN, ALT = Qt.KeyboardModifier.NoModifier, Qt.KeyboardModifier.AltModifier
CTRL, SHIFT = Qt.KeyboardModifier.ControlModifier, Qt.KeyboardModifier.ShiftModifier
PATIENCE = 120_000
_models, _samples, _sample = {}, {}, Editor.sample


@pytest.fixture(autouse=True)
def quick(monkeypatch, request):
    """For the files that import it: they test the window, and not how good its pictures are."""
    gc.collect()  # or a worker's thread might destroy the last test's window, which Qt forbids
    for steps in ("fitting_steps", "refining_steps"):
        monkeypatch.setattr(CompactStack, steps, 1)
    if "learning" not in request.fixturenames:
        monkeypatch.setattr("s2flow_core.render.cache.finishing", _as_guessed)
    monkeypatch.setattr(Editor, "prepare", lambda *_: None)  # work for edits that may never come
    monkeypatch.setattr("s2flow_core.editor.ModelSet", _loaded_once)
    monkeypatch.setattr(Editor, "sample", _sampled_once)


@pytest.fixture
def learning():
    """Asks for faces to be fitted and tuned, which `quick` otherwise skips."""


def _as_guessed(models, parsed, fit):
    yield 1, fit_of(models, models.tensor(fit.latent), {})


def _loaded_once(name, folder, device, progress):
    key = name, folder, device, os.environ.get("S2FLOW_CACHE")
    if name != "compact":
        return ModelSet(name, folder, device, progress)
    if key not in _models:
        _models[key] = ModelSet(name, folder, device, progress)
    return copy(_models[key])


def _sampled_once(editor, seed):
    if (key := (editor.models.stack.identity, seed)) not in _samples:
        _samples[key] = _sample(editor, seed)
    return replace(_samples[key], photo=replace(_samples[key].photo))


class Driver:
    def __init__(self, qtbot, weights=None):
        self.qtbot, self.window = qtbot, Window(weights)
        self.work, self.panel = self.window.work, self.window.panel
        self.document, self.scene = self.work.document, self.work.scene
        self.photo_pane, self.mask_pane = self.work.canvas.photo_pane, self.work.canvas.mask_pane
        self.window.show()
        self.focus()

    @property
    def mask(self):
        return in_crop(self.document.mask)

    def focus(self):
        self.window.activateWindow()
        self.qtbot.waitUntil(self.window.isActiveWindow)
        self.photo_pane.setFocus()

    def wait(self, condition):
        self.qtbot.waitUntil(lambda: bool(condition()), timeout=PATIENCE)

    def idle(self):
        self.wait(lambda: not self.work.jobs.pending)

    def settle(self):
        """The final picture of the whole photo."""
        self.wait(lambda: not self.work.jobs.pending and self.window.is_up_to_date)
        return self.scene.frame.picture.pixels if self.scene.frame else None

    def shut(self):
        self.work.saving.after_saving = lambda then: then()
        self.window.close()
        self.window.deleteLater()
        QApplication.sendPostedEvents(None, QEvent.Type.DeferredDelete)

    def key(self, keys):
        self.focus()
        QTest.keySequence(self.photo_pane, QKeySequence(keys))

    def menu(self, id):
        action = self.window.menus[id]
        (menu,) = (owner for owner in action.associatedObjects() if isinstance(owner, QMenu))
        menu.popup(QPoint(0, 0))
        QTest.mouseClick(menu, LEFT, pos=menu.actionGeometry(action).center())

    def label(self, name):
        (button,) = (b for b in self.panel.labels.buttons.buttons() if b.text().strip() == name)
        self.click(button)

    def reveal(self, widget):
        """Turns to its tab, and scrolls to it."""
        for index in range(self.panel.count()):
            if (page := self.panel.widget(index)).isAncestorOf(widget):
                assert isinstance(page, QScrollArea)
                bar = self.panel.tabBar()
                if index != bar.currentIndex():
                    QTest.mouseClick(bar, LEFT, pos=bar.tabRect(index).center())
                page.ensureWidgetVisible(widget)
        return widget

    def click(self, button):
        spot = QPoint(8, self.reveal(button).height() // 2)  # which is on a tick box too
        QTest.mouseClick(button, LEFT, pos=spot)

    def slider(self, name):
        panel = self.panel
        return self.reveal(
            panel.edits.strength if name == "strength" else panel.adjust.sliders[name]
        )

    def click_row(self, view, row, modifier=PLAIN):
        self.reveal(view).scrollTo(index := view.model().index(row, 0))
        QTest.mouseClick(view.viewport(), LEFT, modifier, view.visualRect(index).center())

    def drop(self, *paths):
        data = QMimeData()
        data.setUrls([QUrl.fromLocalFile(path) for path in paths])
        for kind in (QDragEnterEvent, QDropEvent):
            event = kind(QPointF(300, 300), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
            QApplication.sendEvent(self.window, event)

    def enter(self, control, value):
        control.box.setFocus()
        retype(control.box, value)
        QTest.keyClick(control.box, Qt.Key.Key_Return)

    def at(self, x, y):
        """From pixels of the crop's mask, or the photo's for a tool that works on the photo."""
        pane = self.mask_pane
        if self.work.tools.tool.on_photo:
            return pane.from_scene().map(QPointF(x + 0.5, y + 0.5)).toPoint()
        return pane.from_mask().map(QPointF(CROP.left + x + 0.5, CROP.top + y + 0.5)).toPoint()

    def stroke(self, *points, release=True, modifier=PLAIN, pane=None):
        drag(pane or self.mask_pane, [self.at(*p) for p in points], release, modifier)

    def drag_slider(self, name, distance):
        track = self.slider(name).track
        drag(track, [track.rect().center() + QPoint(dx, 0) for dx in range(0, distance, 5)])

    def centre_of(self, *labels):
        return np.argwhere(np.isin(self.mask, labels)).mean(axis=0)[::-1]

    def answer(self, *replies):
        """To the next modal dialogs in turn: a button, text to type, or a function of it."""

        def reply():
            dialog = QApplication.activeModalWidget()
            if dialog:
                dialog.activateWindow()  # there is no window manager to do it
            if dialog is None or not dialog.isActiveWindow():
                QTimer.singleShot(10, self.window, reply)
                return
            if replies[1:]:
                self.answer(*replies[1:])
            try:
                reply_to(dialog, replies[0])
            except BaseException:
                dialog.done(0)  # or the test would wait for ever
                raise

        QTimer.singleShot(30, self.window, reply)

    def message(self):
        """The text of the error on show, which is then dismissed."""
        self.idle()
        self.wait(lambda: any(b.isVisible() for b in self.window.findChildren(QMessageBox)))
        (box,) = (b for b in self.window.findChildren(QMessageBox) if b.isVisible())
        assert box.textFormat() == Qt.TextFormat.PlainText
        text = box.text()
        box.close()
        return text


def reply_to(dialog, reply):
    if callable(reply):
        reply(dialog)
    elif isinstance(dialog, QMessageBox):
        QTest.mouseClick(dialog.button(reply), LEFT)
    elif isinstance(dialog, QFileDialog):  # pasted, since typing would race with its completer
        dialog.findChild(QLineEdit, "fileNameEdit").setText(str(reply))
        dialog.accept()
    else:
        retype(dialog.focusWidget(), reply)
        dialog.accept()


def retype(box, text):
    box.selectAll()
    QTest.keyClicks(box, str(text))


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
