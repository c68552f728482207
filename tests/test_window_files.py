import threading
from pathlib import Path

import pytest
from driver import quick  # noqa: F401
from pictures import camera_jpeg
from PIL import Image
from PySide6.QtCore import QSize, Qt
from PySide6.QtGui import QScreen
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QToolButton

from app.session.shoot import Shot
from app.session.worker import Job
from app.widgets.dialogs import Button
from s2flow_core import Editor
from s2flow_core.document.archive import read_project
from s2flow_core.photo.photo import read_photo


def test_names_are_plain_text_and_location_is_kept_only_when_asked(
    launch, photo_path, tmp_path, state_folder
):
    source = camera_jpeg(tmp_path / "me & [*].jpg", Image.open(photo_path))
    ui = launch()
    ui.work.files.open(Path("<h1>absent.jpg"))
    assert "<h1>absent.jpg" in ui.message()
    assert ui.window.status.textFormat() == Qt.TextFormat.PlainText
    ui.work.files.open(source)
    ui.idle()
    assert ui.window.windowHandle().title().startswith(source.name)

    ui.work.exporting.export_to(tmp_path / "private.jpg")
    ui.menu("keep-location")
    ui.work.exporting.export_to(tmp_path / "placed.jpg")
    ui.menu("keep-location")
    ui.menu("keep-metadata")
    ui.work.exporting.export_to(tmp_path / "all.jpg")
    ui.idle()
    assert read_photo(tmp_path / "all.jpg").metadata.gps
    assert not read_photo(tmp_path / "private.jpg").metadata.gps
    assert read_photo(tmp_path / "placed.jpg").metadata.gps
    assert {path.name for path in state_folder.rglob("*") if path.is_file()} <= {"settings.ini"}


@pytest.mark.parametrize("answer", [Button.Cancel, Button.Save, Button.Discard])
def test_saving_over_another_windows_work_asks_first(ui, launch, tmp_path, answer):
    path, copy = tmp_path / "work.s2flow", tmp_path / "copy.s2flow"

    def strength_in(path):
        return read_project(path).faces[0].edit.strength

    ui.work.saving.save_to(path)
    ui.idle()
    other = launch()
    other.work.files.open(path)
    other.idle()
    for strength in (0.1, 0.2):  # a window's own saves ask nothing
        ui.document.apply("Strength", strength=strength)
        ui.work.saving.save()
    ui.idle()
    other.document.apply("Strength", strength=0.9)
    other.answer(answer, *[copy] * (answer == Button.Save))
    other.work.saving.save()
    other.idle()
    assert strength_in(path) == (0.9 if answer == Button.Discard else 0.2)
    assert other.document.is_modified == (answer == Button.Cancel)
    assert answer != Button.Save or strength_in(copy) == 0.9


@pytest.mark.parametrize("action", ["open", "add a face"])
def test_other_work_goes_on_when_the_document_changes(ui, action):
    release, done = threading.Event(), []

    def work(editor, progress):
        release.wait(60)
        progress("Studying", 0.5)

    ui.work.jobs.start(Job("A slider", work, lambda _: done.append("slider")))
    ui.work.jobs.start(Job("A gallery", work, lambda _: done.append("gallery")), True)
    if action == "open":
        ui.work.files.generate(1)
    else:
        ui.work.faces.place([(385, 480), (640, 480), (512, 760)])
    release.set()
    ui.idle()
    assert done == ["slider"]


def test_a_second_open_lets_the_first_download_finish(launch, monkeypatch):
    started, release, loads, load = threading.Event(), threading.Event(), [], Editor.__init__

    def slow_load(editor, weights, device, progress, models):
        loads.append(started.set())
        release.wait(60)
        progress("Downloading", 0.5)
        load(editor, weights, device, progress, models)

    monkeypatch.setattr(Editor, "__init__", slow_load)
    ui = launch()
    ui.work.files.generate(0)
    ui.wait(started.is_set)
    ui.work.files.generate(1)
    release.set()
    ui.idle()
    assert (len(loads), ui.document.shot.name) == (1, "Face 1")


def test_the_first_window_fits_a_small_screen(launch, monkeypatch):
    monkeypatch.setattr(QScreen, "availableSize", lambda _: QSize(1280, 680))
    ui = launch()
    ui.work.shoot.add([Shot("one"), Shot("two")])
    QTest.qWait(20)
    size = ui.window.frameGeometry().size()
    assert 1200 < size.width() <= 1280 and size.height() <= 680
    assert ui.window.toolbars.opacity.isVisible()  # the last on its bar
    correct = (x for x in ui.window.findChildren(QToolButton) if x.text() == "Correct the mask")
    assert next(correct).toolButtonStyle() == Qt.ToolButtonStyle.ToolButtonTextBesideIcon
    assert ui.panel.adjust.width() <= ui.panel.currentWidget().viewport().width()
