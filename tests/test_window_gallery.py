import numpy as np
import pytest
from driver import quick  # noqa: F401
from pictures import distance
from PIL import Image
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QListWidget

from app.session import trying_on
from s2flow_core import Label
from s2flow_core.labels import LIPS_AND_MOUTH


@pytest.fixture(autouse=True)
def short_pages(monkeypatch):
    monkeypatch.setattr(trying_on, "PAGE", 2)


def turn_to(ui, kind):
    gallery = ui.panel.gallery
    QTest.keyClick(gallery.kinds, Qt.Key.Key_Home)
    while gallery.kind != kind:
        QTest.keyClick(gallery.kinds, Qt.Key.Key_Down)
    return ui.reveal(gallery)


def pick(ui, kind, row):
    gallery = turn_to(ui, kind)
    ui.wait(lambda: gallery.grid.count() > row)
    ui.click_row(gallery.grid, row)
    ui.idle()


def tiles(ui):
    gallery = ui.panel.gallery
    ui.wait(lambda: gallery.looks and all(look in gallery.tiles for look in gallery.looks))
    return [gallery.tiles[look] for look in gallery.looks]


def test_parts_fit_with_one_click_and_replace_each_other(ui, editor):
    pick(ui, "glasses", 0)
    assert (editor.models.parse(ui.settle()[::2, ::2]) == Label.GLASSES).sum() > 3000
    centre = ui.centre_of(*LIPS_AND_MOUTH)
    pick(ui, "mouth", 1)
    assert ui.centre_of(*LIPS_AND_MOUTH) == pytest.approx(centre, abs=2)
    pick(ui, "hair", 0)
    first = ui.mask
    pick(ui, "hair", 1)
    assert (ui.mask != first).sum() > 3000
    pick(ui, "hair", 0)
    assert np.array_equal(ui.mask, first)
    assert set(ui.document.edit.parts) == {"glasses", "hair"}
    ui.click(ui.panel.gallery.own)
    assert set(ui.document.edit.parts) == {"glasses"}


def test_each_choice_is_shown_on_this_face_in_the_same_order_for_every_face(ui, launch):
    def bare(ui):
        box = trying_on.KINDS["mouth"].box
        return ui.document.portrait.face.part(box, 512).crop(ui.document.project.photo.pixels, 192)

    gallery = turn_to(ui, "mouth")
    first, second = tiles(ui)
    assert distance(first, second) > 0.5
    other = launch()
    other.work.files.generate(1)
    other.idle()
    turn_to(other, "mouth")
    for here, there in zip(tiles(ui), tiles(other), strict=True):
        assert 0 < distance(here, bare(ui)) < 0.7 * distance(here, bare(other))
        assert 0 < distance(there, bare(other)) < 0.7 * distance(there, bare(ui))
    order = [look.w for look in gallery.looks]
    assert np.array_equal([look.w for look in other.panel.gallery.looks], order)
    ui.click(gallery.more)
    ui.idle()
    assert np.array_equal([look.w for look in gallery.looks[:2]], order) and len(tiles(ui)) == 4


def test_styles_keep_the_mask_and_come_from_photos_too(ui, editor, photo_path):
    original, gallery = ui.document.portrait, ui.panel.gallery
    face = np.s_[400:700, 350:650]
    pick(ui, "style", 1)
    styled = ui.settle()
    assert distance(styled[face], original.crop[face]) > 8
    assert (editor.models.parse(styled[::2, ::2]) == original.mask).mean() > 0.85

    ui.answer(photo_path)
    ui.click(gallery.from_photo)
    assert distance(ui.settle()[face], styled[face]) > 8
    ui.click(gallery.own)
    assert np.array_equal(ui.settle(), original.crop)


def test_a_part_comes_from_the_face_that_is_picked_in_another_photo(ui, photo_path, tmp_path):
    left = np.asarray(Image.open(photo_path))[:260, 70:320]
    Image.fromarray(np.hstack([left, left // 2])).save(path := tmp_path / "twins.png")

    def choose_the_second(dialog):
        ui.click_row(grid := dialog.findChild(QListWidget), 1)
        QTest.keyClick(grid, Qt.Key.Key_Return)

    gallery, own = turn_to(ui, "mouth"), ui.mask
    ui.answer(path, choose_the_second)
    ui.click(gallery.from_photo)
    ui.wait(lambda: ui.document.edit.parts)
    assert ui.document.edit.parts["mouth"].picture.max() < 140  # the darker twin's
    assert (ui.mask == Label.MOUTH).sum() > 2 * (own == Label.MOUTH).sum()

    turn_to(ui, "glasses")
    ui.key("Esc")  # no need of the generated ones
    ui.answer(photo_path)
    ui.click(gallery.from_photo)
    assert ui.message() == "That face shows no glasses."
