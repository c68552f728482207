import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from driver import LEFT, PLAIN
from PIL import Image
from PySide6.QtCore import QMimeData, QPoint, QPointF, Qt, QUrl
from PySide6.QtGui import QDragEnterEvent, QDropEvent, QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from s2flow_core import Label
from s2flow_core.masks.wide import in_crop

Button = QMessageBox.StandardButton


def pixels(path):
    return np.asarray(Image.open(path))


def test_open_paint_drag_export(launch, photo_path, tmp_path):
    ui = launch()
    ui.answer(photo_path)
    ui.key("Ctrl+O")
    original = ui.settle()

    ui.label("Glasses")
    ui.enter(ui.window.menus.size, 70)
    ui.stroke(*((x, 240) for x in range(180, 341, 20)), release=False)
    ui.wait(lambda: ui.scene.frame.request.project is ui.document.project)
    assert not ui.scene.frame.final  # the picture followed while the button was still down
    QTest.mouseRelease(ui.window.mask_pane, LEFT)
    ui.drag_slider("age", 40)
    assert np.abs(ui.settle().astype(int) - original)[450:510, 340:440].mean() > 30
    assert ui.document.history.count() == 2
    assert ui.document.edit.style["age"] > 0.3

    ui.answer(tmp_path / "out")
    ui.key("Ctrl+E")
    shown, exported = ui.settle(), pixels(tmp_path / "out.png")
    assert np.abs(ui.document.portrait.face.crop(exported, 1024).astype(int) - shown).mean() < 1.5
    assert np.array_equal(exported[260:], pixels(photo_path)[260:])


def test_other_exports_and_importing_a_mask(ui, tmp_path):
    ui.label("Hair")
    ui.stroke((180, 150), (330, 150))
    painted, edited, original = ui.mask, ui.settle(), ui.document.portrait.crop
    for name in ("Aligned crop", "Mask", "Edit as a layer", "Before and after"):
        ui.answer(tmp_path / f"{name}.png")
        ui.menu(name)
        ui.idle()
    assert np.array_equal(pixels(tmp_path / "Aligned crop.png"), edited)
    assert np.array_equal(pixels(tmp_path / "Before and after.png"), np.hstack([original, edited]))
    layer, under = (
        Image.open(tmp_path / "Edit as a layer.png"),
        Image.fromarray(original).convert("RGBA"),
    )
    assert np.array_equal(Image.alpha_composite(under, layer).convert("RGB"), edited)
    assert not np.asarray(layer)[700:].any()

    ui.key("Ctrl+R")
    assert np.array_equal(ui.mask, ui.document.portrait.mask)
    ui.answer(tmp_path / "Mask.png")
    ui.menu("Import mask")
    ui.idle()
    assert np.array_equal(ui.mask, painted)


def test_a_bad_file_gets_a_dialog_and_loses_nothing(ui, tmp_path):
    ui.drag_slider("age", 40)
    edit = ui.document.edit
    (path := tmp_path / "<b>notes.jpg").write_text("not a picture")
    ui.answer(Button.Discard)
    ui.window.files.open(path)
    assert "<b>notes.jpg" in ui.message()
    assert ui.document.edit is edit
    assert ui.window.tools.enabled


def test_drop_paste_recent_seed_and_cancel(launch, photo_path):
    ui, data = launch(), QMimeData()
    data.setUrls([QUrl.fromLocalFile(photo_path)])
    for kind in (QDragEnterEvent, QDropEvent):
        QApplication.sendEvent(
            ui.window, kind(QPointF(300, 300), Qt.DropAction.CopyAction, data, LEFT, PLAIN)
        )
    dropped = ui.settle()
    ui.answer(5)
    ui.key("Ctrl+N")
    ui.idle()
    assert ui.document.opened.name == "Face 5"

    recent = ui.window.menus.recent
    recent.popup(QPoint())
    QTest.mouseClick(recent, LEFT, pos=recent.actionGeometry(recent.actions()[0]).center())
    ui.wait(lambda: "Finding" in ui.window.status.text())
    QTest.mouseClick(ui.window.jobs.cancel_button, LEFT)
    ui.idle()
    assert ui.document.opened.name == "Face 5"

    QApplication.clipboard().setImage(QImage(str(photo_path)))
    ui.key("Ctrl+V")
    assert np.array_equal(ui.settle(), dropped)


def test_faces_placed_by_hand_are_edited_together(launch, editor, portrait, tmp_path, monkeypatch):
    half = portrait.photo.pixels[:260, 70:320]
    Image.fromarray(np.hstack([half, half])).save(tmp_path / "twins.png")
    monkeypatch.setattr(type(editor), "find_faces", lambda *_: [])
    ui = launch()
    ui.window.files.open(tmp_path / "twins.png")
    assert "No face found" in ui.message()
    for shift, colour in ((0, "hair-red"), (250, "hair-black")):
        ui.key("P")
        for x, y in ((147, 104), (104, 101), (124, 144)):
            ui.stroke((x + shift, y))
        ui.idle()
        assert ui.mask[290, 256] == Label.NOSE
        ui.enter(ui.window.style_panel.sliders[colour], 1)

    ui.key("F")
    ui.stroke((124, 120))
    assert ui.document.edit.style == {"hair-red": 1}
    ui.label("Brows")
    ui.stroke((200, 185))
    painted = (ui.mask != in_crop(ui.document.start)).sum()
    ui.key("P")  # framing it again keeps its edit
    for spot in ((102, 101), (149, 104), (124, 147)):
        ui.stroke(spot)
    ui.idle()
    assert len(ui.document.project.faces) == 2
    assert 0 < 0.5 * painted < (ui.mask != in_crop(ui.document.start)).sum() < 2 * painted

    ui.window.files.export_to(tmp_path / "out.png")
    ui.idle()
    red, black = (
        pixels(tmp_path / "out.png")[35:50, x : x + 20].mean(axis=(0, 1)) for x in (105, 355)
    )
    assert red[0] > 1.5 * red[1]
    assert black.max() < 70


def test_a_face_in_a_group_is_chosen_by_clicking(launch, shared):
    ui = launch(shared / "models")
    ui.window.files.open(shared / "portraits" / "group-adobergb.jpg")
    ui.idle()
    other = next(face for face in ui.document.opened.found if ui.document.index_of(face) is None)
    ui.stroke((other.centre.real, other.centre.imag))
    ui.idle()
    assert ui.document.portrait.face.distance_to(other) < 0.2
    assert len(ui.document.project.faces) == 2


def test_closing_asks_and_a_saved_project_reopens_to_the_same_pixels(
    ui, launch, tmp_path, state_folder
):
    ui.stroke((210, 375), (256, 385), (300, 375))
    edited = ui.settle()
    ui.wait(lambda: list(state_folder.glob("autosave/*/*.s2flow")))
    ui.answer(Button.Cancel)
    assert not ui.window.close()
    ui.answer(Button.Save, tmp_path / "work")
    ui.window.close()
    ui.wait(ui.window.worker.isFinished)
    assert not list(state_folder.glob("autosave/*"))

    again = launch()
    again.window.files.open(tmp_path / "work.s2flow")
    assert np.array_equal(again.settle(), edited)
    again.drag_slider("age", 20)
    assert again.window.isWindowModified()
    again.key("Ctrl+S")
    again.idle()
    assert not again.window.isWindowModified()


def test_closing_finishes_an_export(ui, tmp_path):
    ui.drag_slider("age", 40)
    ui.window.files.export_to(tmp_path / "out.png")
    ui.answer(Button.Discard)
    ui.window.close()
    assert pixels(tmp_path / "out.png").shape == (1024, 1024, 3)


@pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)
def test_work_in_a_real_window_survives_a_kill(launch, qtbot, state_folder):
    with subprocess.Popen(
        ["Xvfb", "-displayfd", "1", "-screen", "0", "1360x700x24"], stdout=subprocess.PIPE
    ) as screen:
        display = {"DISPLAY": f":{int(screen.stdout.readline())}", "QT_QPA_PLATFORM": "xcb"}
        environment = os.environ | display
        program = subprocess.Popen(
            [sys.executable, Path(__file__).parents[1] / "main.py"], env=environment
        )
        try:
            deadline = time.monotonic() + 120
            while not list(state_folder.glob("autosave/*/unsaved.s2flow")):
                assert program.poll() is None and time.monotonic() < deadline
                gesture = (
                    "mousemove 760 460 mousedown 1 mousemove 860 460 sleep 0.2 mouseup 1 sleep 1"
                )
                subprocess.run(["xdotool", *gesture.split()], env=environment, check=True)
            ui = launch()
            assert not ui.window.files.recover()  # a running window's work is not on offer
        finally:
            program.kill()
            program.wait()
            screen.terminate()
    (folder,) = state_folder.glob("autosave/*")
    assert folder.stat().st_mode & 0o077 == 0

    ui.answer(Button.Open)
    assert ui.window.files.recover()
    ui.idle()
    assert (ui.mask != ui.document.portrait.mask).sum() > 300
    assert ui.window.isWindowModified()
