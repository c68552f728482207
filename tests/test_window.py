import os
import shutil
import subprocess
import sys
import time
from pathlib import Path

import numpy as np
import pytest
from driver import LEFT, PLAIN, quick  # noqa: F401
from PIL import Image
from PySide6.QtCore import QPoint
from PySide6.QtGui import QImage
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QMessageBox

from s2flow_core import Edit, Editor, Label, Project
from s2flow_core.document.archive import write_project
from s2flow_core.masks.wide import in_crop

Button = QMessageBox.StandardButton


def pixels(path):
    return np.asarray(Image.open(path))


def test_open_paint_drag_export(launch, photo_path, tmp_path):
    ui = launch()
    ui.answer(photo_path)
    ui.key("Ctrl+O")
    ui.settle()
    portrait = ui.document.portrait

    ui.label("Glasses")
    ui.enter(ui.window.toolbars.size, 70)
    ui.stroke(*((x, 240) for x in range(180, 341, 20)), release=False)
    ui.wait(lambda: ui.scene.frame.request.project is ui.document.project)
    assert not ui.scene.frame.final  # the picture followed while the button was still down
    QTest.mouseRelease(ui.mask_pane, LEFT)
    ui.drag_slider("jaw", 40)
    edited = portrait.face.crop(ui.settle(), 1024)
    assert np.abs(edited.astype(int) - portrait.crop)[450:510, 340:440].mean() > 30
    assert ui.document.history.count() == 2
    assert ui.document.edit.style["jaw"] > 0.3

    ui.answer(tmp_path / "out")
    ui.key("Ctrl+E")
    shown, exported = ui.settle(), pixels(tmp_path / "out.png")
    assert np.array_equal(exported, shown)
    assert np.array_equal(exported[260:], pixels(photo_path)[260:])


def test_other_exports_and_importing_a_mask(ui, tmp_path):
    ui.label("Hair")
    ui.stroke((180, 150), (330, 150))
    painted, edited, original = ui.mask, ui.settle(), ui.document.portrait.crop
    for kind in ("crop", "mask", "layer", "pair"):
        ui.answer(tmp_path / f"{kind}.png")
        ui.menu(f"export:{kind}")
        ui.idle()
    assert np.array_equal(pixels(tmp_path / "crop.png"), edited)
    assert np.array_equal(pixels(tmp_path / "pair.png"), np.hstack([original, edited]))
    layer, under = (
        Image.open(tmp_path / "layer.png"),
        Image.fromarray(original).convert("RGBA"),
    )
    assert np.array_equal(Image.alpha_composite(under, layer).convert("RGB"), edited)
    assert not np.asarray(layer)[700:].any()

    ui.key("Ctrl+R")
    assert np.array_equal(ui.mask, ui.document.portrait.mask)
    ui.answer(tmp_path / "mask.png")
    ui.menu("import-mask")
    ui.idle()
    assert np.array_equal(ui.mask, painted)


def test_a_bad_file_gets_a_dialog_and_loses_nothing(ui, tmp_path):
    ui.drag_slider("jaw", 40)
    edit = ui.document.edit
    (path := tmp_path / "<b>notes.jpg").write_text("not a picture")
    ui.work.files.open(path)
    assert "<b>notes.jpg" in ui.message()
    assert ui.document.edit is edit
    assert ui.work.tools.enabled and len(ui.work.shoot.shots) == 1


def test_drop_paste_recent_seed_and_cancel(launch, photo_path):
    ui = launch()
    ui.drop(photo_path)
    ui.idle()
    dropped = ui.document.portrait
    ui.answer(5)
    ui.key("Ctrl+N")
    ui.idle()
    assert ui.document.shot.name == "Face 5"

    recent = ui.window.menus.recent
    recent.popup(QPoint())
    QTest.mouseClick(recent, LEFT, pos=recent.actionGeometry(recent.actions()[0]).center())
    ui.wait(lambda: "Finding" in ui.window.status.text())
    QTest.mouseClick(ui.work.jobs.cancel_button, LEFT)
    ui.idle()
    assert ui.document.shot.name == "Face 5"

    QApplication.clipboard().setImage(QImage(str(photo_path)))
    ui.key("Ctrl+V")
    ui.idle()
    assert np.array_equal(ui.document.portrait.crop, dropped.crop)
    assert [shot.name for shot in ui.work.shoot.shots] == [photo_path.name, "Pasted picture"]


def test_faces_placed_by_hand_are_edited_together(launch, photo_path, tmp_path, monkeypatch):
    half = pixels(photo_path)[:260, 70:320]
    Image.fromarray(np.hstack([half, half])).save(tmp_path / "twins.png")
    monkeypatch.setattr(Editor, "find_faces", lambda *_: [])
    ui = launch()
    ui.work.files.open(tmp_path / "twins.png")
    assert "No face found" in ui.message()
    for shift, colour in ((0, "hair-red"), (250, "hair-black")):
        ui.key("P")
        for x, y in ((147, 104), (104, 101), (124, 144)):
            ui.stroke((x + shift, y))
        ui.idle()
        assert ui.mask[290, 256] == Label.NOSE
        ui.enter(ui.slider(colour), 1)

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

    ui.work.exporting.export_to(tmp_path / "out.png")
    ui.idle()
    red, black = (
        pixels(tmp_path / "out.png")[35:50, x : x + 20].mean(axis=(0, 1)) for x in (105, 355)
    )
    assert red[0] > 1.5 * red[1]
    assert black.max() < 70


def test_a_face_in_a_group_is_chosen_by_clicking(launch, shared):
    ui = launch(shared / "models")
    ui.work.files.open(shared / "portraits" / "group-adobergb.jpg")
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
    ui.wait(ui.work.worker.isFinished)
    assert not list(state_folder.glob("autosave/*"))

    again = launch()
    again.work.files.open(tmp_path / "work.s2flow")
    assert np.array_equal(again.settle(), edited)
    again.drag_slider("jaw", 20)
    assert again.window.isWindowModified()
    again.key("Ctrl+S")
    again.idle()
    assert not again.window.isWindowModified()


def test_closing_finishes_an_export(ui, tmp_path):
    ui.drag_slider("jaw", 40)
    ui.work.exporting.export_to(tmp_path / "out.png")
    ui.answer(Button.Discard)
    ui.window.close()
    assert pixels(tmp_path / "out.png").shape == (1024, 1024, 3)


@pytest.mark.skipif(
    not (shutil.which("Xvfb") and shutil.which("xdotool")), reason="needs Xvfb and xdotool"
)
def test_work_in_a_real_window_survives_a_kill(launch, generated, tmp_path, state_folder):
    write_project(Project.of((generated, Edit())), path := tmp_path / "face.s2flow")
    with subprocess.Popen(
        # Without -noreset it restarts when its only client leaves, and turns the next away.
        ["Xvfb", "-noreset", "-displayfd", "1", "-screen", "0", "1360x700x24"],
        stdout=subprocess.PIPE,
    ) as screen:
        display = {"DISPLAY": f":{int(screen.stdout.readline())}", "QT_QPA_PLATFORM": "xcb"}
        environment = os.environ | display
        program = subprocess.Popen(
            [sys.executable, Path(__file__).parents[1] / "main.py", path], env=environment
        )
        try:
            deadline = time.monotonic() + 120
            while not list(state_folder.glob("autosave/*/shoot.json")):
                assert program.poll() is None and time.monotonic() < deadline
                gesture = (
                    "mousemove 760 460 mousedown 1 mousemove 860 460 sleep 0.2 mouseup 1 sleep 1"
                )
                subprocess.run(["xdotool", *gesture.split()], env=environment, check=True)
            ui = launch()
            assert not ui.work.files.recover()  # a running window's work is not on offer
        finally:
            program.kill()
            program.wait()
            screen.terminate()
    (folder,) = state_folder.glob("autosave/*")
    assert folder.stat().st_mode & 0o077 == 0

    ui.answer(Button.Open)
    assert ui.work.files.recover()
    ui.idle()
    assert (ui.mask != ui.document.portrait.mask).sum() > 300
    assert ui.window.isWindowModified()
