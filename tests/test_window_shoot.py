"""Many photos in one window."""

import gc
import shutil
import weakref

import numpy as np
import pytest
from driver import CTRL, SHIFT, learning, quick, retype  # noqa: F401
from pictures import camera_jpeg, distance
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QDialogButtonBox

from app.session import slot, thumbnails
from app.widgets.batch import BatchDialog
from app.widgets.dialogs import Button
from s2flow_core import Editor, FileError, Label
from s2flow_core.document.archive import read_project
from s2flow_core.photo.photo import read_photo

HAIR = np.s_[35:50, 105:125]
DIALOG = QDialogButtonBox.StandardButton


@pytest.fixture
def folder(photo_path, tmp_path, monkeypatch):
    """Three frames, in which a face is found and labelled once for all."""
    (folder := tmp_path / "shoot").mkdir()
    frame = Image.open(photo_path).crop((70, 0, 320, 260))
    camera_jpeg(folder / "1.jpg", frame)
    frame.save(folder / "2.png")
    frame.save(folder / "10.jpg")
    (folder / "notes.txt").write_text("not a photo")
    find, found = Editor.find_faces, []

    def find_once(editor, photo):
        found[:] = found or find(editor, photo)
        return list(found) if photo.size == frame.size else find(editor, photo)

    monkeypatch.setattr(Editor, "find_faces", find_once)
    return folder


@pytest.fixture
def shoot(launch, folder):
    ui = launch()
    ui.drop(folder)
    ui.idle()
    return ui


def go_to(ui, row):
    ui.click_row(ui.work.filmstrip, row)
    ui.idle()
    assert ui.document.shot is ui.work.shoot.shots[row]


def press(dialog, button):
    QTest.mouseClick(dialog.findChild(QDialogButtonBox).button(button), Qt.MouseButton.LeftButton)


def export_all(ui, folder, *ticks):
    def answer(dialog):
        retype(dialog.folder_box, folder)
        for name in ticks:
            ui.click(getattr(dialog, name))
        press(dialog, DIALOG.Ok)

    ui.answer(answer)
    ui.key("Ctrl+Shift+E")
    return ui.window.findChildren(BatchDialog)[-1]


def is_dyed(path):
    return np.asarray(Image.open(path))[HAIR].mean() < 70


@pytest.mark.usefixtures("learning")
@pytest.mark.slow
def test_each_photo_keeps_its_work_and_only_one_is_in_memory(shoot, folder, tmp_path, state_folder):
    ui = shoot
    assert [shot.name for shot in ui.work.shoot.shots] == ["1.jpg", "2.png", "10.jpg"]
    ui.label("Brows")
    ui.stroke((180, 190), (220, 190))
    ui.enter(ui.slider("hair-black"), 1)
    edited, first = ui.settle().copy(), weakref.ref(ui.document.project.photo)
    ui.key("PgDown")
    ui.idle()
    assert ui.window.windowHandle().title().startswith("2.png (2 of 3)")
    assert not ui.document.edit.style
    ui.settle()
    gc.collect()
    assert first() is None
    (parked,) = state_folder.glob("autosave/*/*.s2flow")
    assert not read_project(parked).photo.metadata.gps

    go_to(ui, 0)
    assert np.array_equal(ui.settle(), edited) and ui.window.isWindowModified()
    ui.menu("keep-location")
    ui.answer(tmp_path / "out")
    ui.key("Ctrl+E")
    ui.idle()
    assert read_photo(tmp_path / "out.jpg").metadata.gps

    ui.answer(Button.No)
    ui.key("Ctrl+W")
    assert len(ui.work.shoot.shots) == 3
    ui.answer(Button.Yes)
    ui.key("Ctrl+W")
    ui.idle()
    assert ui.document.shot.name == "2.png" and (folder / "1.jpg").exists()
    ui.wait(lambda: not list(state_folder.glob("autosave/*")))


def test_a_photo_stays_on_show_if_its_work_cannot_be_parked(shoot, monkeypatch):
    def full_disk(*_):
        raise FileError("Cannot write it: No space left on device.")

    monkeypatch.setattr(slot, "write_project", full_disk)
    shoot.enter(shoot.slider("jaw"), 1)
    shoot.click_row(shoot.work.filmstrip, 1)
    assert "No space left" in shoot.message()
    assert shoot.document.edit.style == {"jaw": 1}
    assert shoot.work.filmstrip.selected == [shoot.document.shot]

    shoot.key("Ctrl+Shift+C")
    shoot.menu("paste-all")
    assert "was not pasted" in shoot.message()
    assert shoot.work.saving.unsaved == [shoot.document.shot]


def test_an_edit_is_pasted_on_selected_photos_and_all_are_exported(shoot, folder, tmp_path):
    ui, strip = shoot, shoot.work.filmstrip
    (folder / "<b>bad.jpg").write_text("not a picture")
    Image.new("RGB", (64, 64)).save(folder / "blank.png")
    shutil.copy(folder / "1.jpg", folder / "1-edited.jpg")
    ui.drop(*(folder / name for name in ("1.jpg", "<b>bad.jpg", "blank.png", "1-edited.jpg")))
    ui.idle()
    sources = {path: path.read_bytes() for path in folder.iterdir()}
    ui.label("Brows")
    ui.stroke((180, 190), (220, 190))
    ui.enter(ui.slider("hair-black"), 1)
    ui.key("Ctrl+Shift+C")
    ui.menu("paste-all")
    assert len(ui.work.saving.unsaved) == 6
    ui.menu("take-back")
    ui.click_row(strip, 1, CTRL)
    ui.key("Ctrl+Shift+V")
    assert [shot.name for shot in ui.work.saving.unsaved] == ["1.jpg", "2.png"]

    ui.click_row(strip, 0)
    ui.click_row(strip, 4, SHIFT)
    dialog = export_all(ui, folder, "replacing")
    ui.idle()
    assert dialog.label.text().startswith("Exported 3 of 5")
    bad, blank = dialog.failures.toPlainText().splitlines()
    assert bad.startswith("<b>bad.jpg: Cannot read") and blank == "blank.png: No face found."
    press(dialog, DIALOG.Close)
    assert all(path.read_bytes() == content for path, content in sources.items())
    written = {path.name: is_dyed(path) for path in set(folder.iterdir()) - set(sources)}
    assert written == {"1-edited-2.jpg": True, "2-edited.png": True, "10-edited.jpg": False}

    go_to(ui, 1)
    assert ui.mask[190, 200] == Label.RIGHT_BROW
    assert distance(ui.settle(), Image.open(folder / "2-edited.png")) < 0.1
    ui.key("Ctrl+Z")
    assert ui.mask[190, 200] == Label.SKIN and not ui.document.edit.style


def test_exporting_all_can_be_cancelled_and_replaces_nothing_unasked(shoot, tmp_path):
    (out := tmp_path / "out").mkdir()
    (out / "1-edited.jpg").write_text("someone's file")
    dialog = export_all(shoot, out)
    shoot.wait(lambda: "2 of 3" in dialog.label.text())
    assert dialog.bar.value() >= 100
    press(dialog, DIALOG.Cancel)
    shoot.idle()
    assert (out / "1-edited.jpg").read_text() == "someone's file"
    names = {path.name for path in out.iterdir()}
    assert names - {"2-edited.png"} == {"1-edited.jpg", "1-edited-2.jpg"}
    assert shoot.window.status.text().startswith(f"Exported {len(names) - 1} of 3")


def test_a_crash_loses_no_photos_work_and_closing_saves_it_all(
    shoot, launch, tmp_path, state_folder
):
    shoot.enter(shoot.slider("jaw"), 1)
    shoot.key("Ctrl+Shift+C")
    shoot.menu("paste-all")
    go_to(shoot, 1)
    shoot.enter(shoot.slider("nose"), 1)
    own = shoot.work.autosave.slot
    shoot.wait(lambda: own.file(shoot.document.shot.id).exists())
    shoot.work.autosave.keep().result()
    # What a kill leaves: the same files, and no live lock.
    shutil.copytree(own.folder, own.folder.with_name("dead"), ignore=shutil.ignore_patterns("lock"))
    shoot.answer(Button.Cancel)
    assert not shoot.window.close()
    shoot.answer(Button.Discard)
    assert shoot.window.close()

    ui = launch()
    ui.answer(Button.Open)
    assert ui.work.files.recover()
    ui.idle()
    assert ui.document.shot.name == "2.png"
    (saved := tmp_path / "projects").mkdir()
    ui.answer(Button.Save, saved)
    ui.key("Ctrl+Q")
    ui.wait(ui.work.worker.isFinished)
    styles = {x.name: dict(read_project(x).faces[0].edit.style) for x in saved.iterdir()}
    jaw = {"jaw": 1}
    assert styles == {"1.s2flow": jaw, "2.s2flow": jaw | {"nose": 1}, "10.s2flow": jaw}
    assert not list(state_folder.glob("autosave/*"))


def test_an_autosave_with_no_list_is_offered_back(ui, launch, state_folder):
    ui.enter(ui.slider("jaw"), 1)
    (folder := state_folder / "autosave" / "from-0.5.0").mkdir(parents=True)
    slot.write_project(ui.document.project, folder / "unsaved.s2flow")
    again = launch()
    again.answer(Button.Open)
    assert again.work.files.recover()
    again.idle()
    assert again.document.edit.style == {"jaw": 1} and again.window.isWindowModified()


def test_a_folder_of_200_reads_only_the_thumbnails_in_sight(launch, tmp_path, monkeypatch):
    read, pixels_of = [], thumbnails._pixels_of
    monkeypatch.setattr(thumbnails, "_pixels_of", lambda x: read.append(x.name) or pixels_of(x))
    monkeypatch.setattr(Editor, "find_faces", lambda *_: [])
    ui = launch()
    ui.drop(tmp_path)
    assert "There is no photo in" in ui.message()
    turned = Image.Exif()
    turned[274] = 6
    for number in range(200):
        Image.new("RGB", (800, 400), "red").save(tmp_path / f"{number}.jpg", exif=turned)
    (tmp_path / "1.jpg").write_text("not a picture")
    ui.answer(tmp_path)
    ui.key("Ctrl+Shift+O")
    ui.idle()
    strip, shots = ui.work.filmstrip, ui.work.shoot.shots
    ui.wait(lambda: "8.jpg" in read)
    assert len(shots) == 200 and len(read) < 20
    assert strip.thumbnails.of(shots[2]).size().toTuple() == (80, 160)

    ui.key("PgDown")
    assert "1.jpg" in ui.message() and shots[1].problem
    ui.key("PgDown")
    ui.idle()
    assert ui.document.shot is shots[2]
    QTest.keyClick(strip, Qt.Key.Key_End)
    ui.wait(lambda: "199.jpg" in read and ui.document.shot is shots[199])
    assert len(read) < 40


def test_an_edit_is_pasted_on_the_other_faces_of_a_photo(launch, photo_path, tmp_path):
    half = np.asarray(Image.open(photo_path))[:260, 70:320]
    Image.fromarray(np.hstack([half, half])).save(tmp_path / "twins.png")
    ui = launch()
    ui.drop(tmp_path / "twins.png")
    ui.idle()
    ui.enter(ui.slider("hair-black"), 1)
    ui.key("Ctrl+Shift+C")
    ui.menu("paste-faces")
    assert all(side[HAIR].mean() < 70 for side in np.hsplit(ui.settle(), 2))
    ui.key("Ctrl+Z")
    assert len(ui.document.project.faces) == 1


def test_the_export_dialog_starts_from_the_source_and_remembers_its_folder(shoot, folder, tmp_path):
    ui, out, seen = shoot, tmp_path / "new" / "out", []

    def small_and_coarse(dialog):
        seen.append((dialog.path, dialog.options))
        retype(dialog.name, "1")
        press(dialog, DIALOG.Ok)
        seen.append(dialog.note.text())
        retype(dialog.folder_box, out)
        ui.click(dialog.own_quality)
        retype(dialog.quality.box, 20)
        ui.click(dialog.full_size)
        retype(dialog.longest_side, 130)
        press(dialog, DIALOG.Ok)

    def layered(dialog):
        QTest.keyClicks(dialog.formats, "Open")
        seen.append(dialog.note.text())
        press(dialog, DIALOG.Ok)

    ui.enter(ui.slider("hair-black"), 1)
    for answers in ([small_and_coarse], [layered], ["1", Button.No, lambda x: x.reject()]):
        ui.answer(*answers)
        ui.key("Ctrl+E")
        ui.idle()
    start, refusal, warning = seen
    assert start == (folder / "1-edited.jpg", {"quality": None, "longest_side": None})
    assert "is a photo being edited" in refusal and "unedited photo" in warning
    assert {path.name for path in out.iterdir()} == {"1.jpg", "1-edited.ora"}
    with Image.open(out / "1.jpg") as small:
        assert small.size == (125, 130) and small.quantization[0][0] == 40
