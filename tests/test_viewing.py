import numpy as np
import pytest
from driver import LEFT, drag, on_screen, quick  # noqa: F401
from pictures import distance
from PIL import Image
from PySide6.QtCore import QPoint, QPointF, QRectF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import (
    QAbstractButton,
    QAbstractSlider,
    QApplication,
    QComboBox,
    QScrollBar,
    QTreeWidget,
)

from s2flow_core import Label
from s2flow_core.masks.wide import placed
from s2flow_core.shipped import RESOURCES


def test_zoom_and_pan_are_linked_and_paint_lands_under_the_pointer(ui):
    photo, mask = ui.photo_pane, ui.mask_pane
    spot, scale = QPointF(ui.at(200, 240)), mask.from_mask().m11()
    none = Qt.MouseButton.NoButton, Qt.KeyboardModifier.NoModifier, Qt.ScrollPhase.NoScrollPhase
    QApplication.sendEvent(photo, QWheelEvent(spot, spot, QPoint(), QPoint(0, 720), *none, False))
    assert mask.from_mask().m11() == pytest.approx(scale * 1.2**6, rel=0.01)
    assert ui.at(200, 240).toTuple() == pytest.approx(spot.toTuple(), abs=4)

    before = ui.at(200, 240)
    QTest.keyPress(photo, Qt.Key.Key_Space)
    drag(photo, [QPoint(100, 100), QPoint(160, 130)])
    QTest.keyRelease(photo, Qt.Key.Key_Space)
    assert ui.at(200, 240) - before == QPoint(60, 30)
    assert ui.document.history.count() == 0

    ui.stroke((210, 270))
    assert np.argwhere(ui.mask != ui.document.portrait.mask).mean(axis=0) == pytest.approx(
        (270, 210), abs=0.6
    )
    ui.key("Ctrl+0")
    assert mask.from_mask().m11() == scale


def test_original_split_and_overlays(ui):
    pane = ui.photo_pane
    original = on_screen(pane)
    ui.enter(ui.slider("hair-black"), 1)
    ui.settle()
    edited = on_screen(pane)
    assert not np.array_equal(edited, original)
    QTest.keyPress(pane, Qt.Key.Key_Backslash)
    assert np.array_equal(on_screen(pane), original)
    QTest.keyRelease(pane, Qt.Key.Key_Backslash)

    ui.key("Y")
    drag(pane, [QPoint(pane.width() // 2, 300), QPoint(150, 300)])
    assert np.array_equal(on_screen(pane)[:, :140], original[:, :140])
    assert np.array_equal(on_screen(pane)[:, 160:], edited[:, 160:])
    assert ui.document.history.count() == 1
    ui.key("Y")

    ui.key("Q")
    half = np.abs(on_screen(pane) - edited).mean()
    ui.enter(ui.window.toolbars.opacity, 1)
    assert np.abs(on_screen(pane) - edited).mean() == pytest.approx(2 * half, rel=0.1)
    ui.key("Shift+Q")
    assert 0.005 < (on_screen(pane) != edited).any(axis=2).mean() < 0.15


def test_the_whole_photo_is_exact_at_100_percent_and_paintable(launch, photo_path):
    ui = launch()
    ui.work.files.open(photo_path)
    ui.settle()
    ui.key("H")
    ui.key("Ctrl+1")
    ui.label("Glasses")
    ui.stroke((150, 240), (360, 240))
    assert ui.mask[240, 256] == Label.GLASSES
    ui.work.tools.hover(None)
    ui.settle()
    whole, corner = ui.scene.frame.picture.pixels, ui.photo_pane.from_scene().map(QPoint())
    shown = on_screen(ui.photo_pane)[corner.y() :, corner.x() :]
    assert np.array_equal(shown[: whole.shape[0], : whole.shape[1]], whole)
    assert not np.array_equal(whole, ui.document.project.photo.pixels)


def test_the_view_frames_all_the_hair_and_shows_what_will_be_exported(launch, photo_path, tmp_path):
    ui = launch()
    ui.drop(photo_path)
    original = ui.settle()
    portrait, pane = ui.document.portrait, ui.photo_pane
    y, x = np.nonzero(placed(portrait.wide_mask, portrait.face, portrait.photo.size) == Label.HAIR)
    hair = QRectF(QPointF(x.min(), y.min()), QPointF(x.max(), y.max()))
    assert QRectF(pane.rect()).contains(pane.from_scene().mapRect(hair))
    assert not pane.from_scene().isRotating()
    assert ui.scene.fitted.width() < 0.7 * ui.scene.rect.width()

    track = ui.slider("hair-black").track
    drag(track, [QPoint(7, 10), QPoint(track.width(), 10)], release=False)
    ui.wait(lambda: ui.scene.frame.request.project is ui.document.project)
    preview = ui.scene.frame
    QTest.mouseRelease(track, LEFT)
    final, box = ui.settle(), preview.box.slices
    assert not preview.final
    assert distance(preview.picture.pixels, final[box]) < 0.15 * distance(original[box], final[box])
    ui.answer(tmp_path / "out.png")
    ui.key("Ctrl+E")
    ui.idle()
    assert np.array_equal(Image.open(tmp_path / "out.png"), final)


def test_one_key_gives_the_picture_the_whole_canvas(ui):
    half = ui.photo_pane.width()
    ui.key("A")
    ui.wait(lambda: ui.photo_pane.width() == ui.work.canvas.width() > 1.9 * half)
    assert not ui.mask_pane.isVisible()
    drag(ui.photo_pane, [ui.photo_pane.rect().center()])
    assert ui.mask[256, 256] == Label.MOUTH
    ui.key("A")
    ui.wait(lambda: ui.photo_pane.width() == half)


def test_the_welcome_offers_photos_and_a_sample_and_comes_back(launch, photo_path):
    ui = launch()
    welcome = ui.work.canvas.welcome
    assert welcome.isVisible() and not welcome.sample.icon().pixmap(64).isNull()
    ui.click(welcome.sample)
    sample = Image.fromarray(ui.settle()).resize((256, 256), Image.Resampling.LANCZOS)
    assert distance(sample, Image.open(RESOURCES / "sample.jpg")) < 4
    assert not welcome.isVisible()
    ui.key("Ctrl+W")
    assert welcome.isVisible()
    ui.answer(photo_path)
    ui.click(welcome.open)
    ui.idle()
    assert ui.document.shot.source == photo_path and not ui.work.filmstrip.isVisible()


def test_theme_and_layout_are_remembered(launch):
    first = launch()
    first.menu("theme:light")
    assert on_screen(first.panel).mean() > 200
    first.window.resize(790, 700)
    first.key("Ctrl+Q")
    second = launch()
    assert second.window.height() == 700
    assert on_screen(second.panel).mean() > 200
    second.menu("theme:dark")
    assert on_screen(second.panel).mean() < 70


def test_controls_are_named_and_reachable_and_help_lists_the_keys(ui):
    window = ui.window
    for kind in (QAbstractButton, QAbstractSlider, QComboBox):
        for control in window.findChildren(kind):
            if control.isVisible() and not isinstance(control, QScrollBar):
                assert control.accessibleName() or control.text()
    reached = set()
    for _ in range(200):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        reached.add(QApplication.focusWidget())
    assert {
        ui.photo_pane,
        window.toolbars.only_over,
        ui.slider("age").box,
    } <= reached

    ui.key("F1")
    table = window.findChild(QTreeWidget)
    keys = [table.topLevelItem(row).text(1) for row in range(table.topLevelItemCount())]
    assert {"B", "E", "G", "I", "[", "]"} <= set(keys)
    assert len(keys) == len(set(keys))
