import numpy as np
import pytest
from PIL import Image
from PySide6.QtCore import QPoint, Qt, QTimer
from PySide6.QtWidgets import QApplication, QMessageBox, QToolBar

from app import dialogs
from app.theme import apply_theme
from app.window import Window
from s2flow_core import Label

LEFT = Qt.MouseButton.LeftButton
PATIENCE = 120_000


@pytest.fixture
def window(qtbot, qapp, monkeypatch):
    apply_theme(qapp)
    monkeypatch.setattr(dialogs, "confirm_discard", lambda _: True)
    window = Window()
    qtbot.addWidget(window)
    window.show()
    yield window
    window.worker.stop()


@pytest.fixture
def generated(window, qtbot):
    window.open_generated()
    settle(qtbot, window)
    return window


def settle(qtbot, window):
    qtbot.waitUntil(lambda: window.is_up_to_date, timeout=PATIENCE)


def at(window, x, y):
    square = window.canvas.square()
    return square.topLeft().toPoint() + QPoint(x, y) * (square.width() / 512)


def choose(qtbot, window, name):
    (button,) = (b for b in window.brush.buttons.buttons() if b.text().strip() == name)
    qtbot.mouseClick(button, LEFT)


def click(qtbot, window, action):
    qtbot.mouseClick(window.findChild(QToolBar).widgetForAction(action), LEFT)


def drag(qtbot, widget, points, release=True):
    qtbot.mousePress(widget, LEFT, pos=points[0])
    for point in points[1:]:
        qtbot.mouseMove(widget, point)
    if release:
        qtbot.mouseRelease(widget, LEFT, pos=points[-1])


def drag_age(qtbot, window):
    slider = window.style_panel.sliders["age"]
    drag(qtbot, slider, [slider.rect().center() + QPoint(dx, 0) for dx in range(0, 40, 5)])


def test_open_paint_drag_export(window, qtbot, photo_path, tmp_path):
    def answer(path):
        def type_name():
            dialog = QApplication.activeModalWidget()
            dialog.focusWidget().selectAll()
            qtbot.keyClicks(dialog.focusWidget(), str(path))
            dialog.accept()

        QTimer.singleShot(200, type_name)

    answer(photo_path)
    click(qtbot, window, window.open_action)
    settle(qtbot, window)
    original = window.frame.pixels

    choose(qtbot, window, "Glasses")
    window.brush.size_slider.setValue(70)
    points = [at(window, x, 240) for x in range(180, 341, 20)]
    drag(qtbot, window.canvas, points, release=False)
    qtbot.waitUntil(lambda: window.frame.request.edit is window.document.edit, timeout=PATIENCE)
    assert not window.frame.final  # the picture followed while the button was still down
    qtbot.mouseRelease(window.canvas, LEFT, pos=points[-1])
    drag_age(qtbot, window)
    settle(qtbot, window)
    assert window.document.history.count() == 2
    assert window.document.edit.style["age"] > 0.3
    assert np.abs(window.frame.pixels.astype(int) - original)[450:510, 340:440].mean() > 30

    answer(tmp_path / "out")
    with qtbot.waitSignal(window.worker.exported, timeout=PATIENCE):
        click(qtbot, window, window.export_action)
    exported, photo = (
        np.asarray(Image.open(tmp_path / "out.png")),
        np.asarray(Image.open(photo_path)),
    )
    shown = window.document.portrait.face.crop(exported, 1024).astype(int) - window.frame.pixels
    assert np.abs(shown).mean() < 1.5
    assert np.array_equal(exported[260:], photo[260:])


def test_a_click_dabs_and_history_restores_labels_sliders_and_picture(generated, qtbot):
    window, start = generated, generated.frame.pixels
    choose(qtbot, window, "Brows")
    for x in (190, 320):
        qtbot.mouseClick(window.canvas, LEFT, pos=at(window, x, 170))
    assert window.document.mask[170, [190, 320]].tolist() == [Label.RIGHT_BROW, Label.LEFT_BROW]
    drag_age(qtbot, window)
    edit = window.document.edit

    for _ in range(3):
        click(qtbot, window, window.undo_action)
    settle(qtbot, window)
    assert np.array_equal(window.document.mask, window.document.portrait.mask)
    assert np.array_equal(window.frame.pixels, start)
    assert window.style_panel.sliders["age"].value() == 0
    assert not window.undo_action.isEnabled()
    for _ in range(3):
        click(qtbot, window, window.redo_action)
    assert window.document.edit is edit


def test_a_bad_file_gets_a_dialog_and_loses_nothing(generated, qtbot, tmp_path):
    window = generated
    drag_age(qtbot, window)
    edit = window.document.edit
    (path := tmp_path / "<b>notes.jpg").write_text("not a picture")
    window.open_photo(path)
    settle(qtbot, window)
    box = window.findChild(QMessageBox)
    assert "<b>notes.jpg" in box.text()
    assert box.textFormat() == Qt.TextFormat.PlainText
    assert window.document.edit is edit
    assert window.canvas.isEnabled()


def test_closing_asks_about_unexported_work_and_finishes_an_export(
    generated, qtbot, tmp_path, monkeypatch
):
    window = generated
    drag_age(qtbot, window)
    with monkeypatch.context() as patch:
        patch.setattr(dialogs, "confirm_discard", lambda _: False)
        assert not window.close()
    window.export_to(tmp_path / "out.png")
    assert window.close()
    assert window.worker.isFinished()
    assert Image.open(tmp_path / "out.png").size == (1024, 1024)
