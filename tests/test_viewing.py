import numpy as np
import pytest
from driver import drag, on_screen
from PySide6.QtCore import QPoint, QPointF, Qt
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


def test_zoom_and_pan_are_linked_and_paint_lands_under_the_pointer(ui):
    photo, mask = ui.window.photo_pane, ui.window.mask_pane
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
    pane = ui.window.photo_pane
    original = on_screen(pane)
    ui.enter(ui.window.style_panel.sliders["hair-black"], 1)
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
    ui.enter(ui.window.menus.opacity, 1)
    assert np.abs(on_screen(pane) - edited).mean() == pytest.approx(2 * half, rel=0.1)
    ui.key("Shift+Q")
    assert 0.005 < (on_screen(pane) != edited).any(axis=2).mean() < 0.15


def test_the_whole_photo_is_exact_at_100_percent_and_paintable(launch, photo_path):
    ui = launch()
    ui.window.files.open(photo_path)
    ui.settle()
    ui.key("H")
    ui.key("Ctrl+1")
    ui.label("Glasses")
    ui.stroke((150, 240), (360, 240))
    assert ui.mask[240, 256] == Label.GLASSES
    ui.window.tools.hover(None)
    ui.settle()
    whole, corner = ui.scene.frame.whole.pixels, ui.window.photo_pane.from_scene().map(QPoint())
    shown = on_screen(ui.window.photo_pane)[corner.y() :, corner.x() :]
    assert np.array_equal(shown[: whole.shape[0], : whole.shape[1]], whole)
    assert not np.array_equal(whole, ui.document.project.photo.pixels)


def test_theme_and_layout_are_remembered(launch):
    first = launch()
    first.menu("Light theme")
    assert on_screen(first.window.tabs).mean() > 200
    first.window.resize(790, 700)
    first.key("Ctrl+Q")
    second = launch()
    assert second.window.height() == 700
    assert on_screen(second.window.tabs).mean() > 200
    second.menu("Dark theme")
    assert on_screen(second.window.tabs).mean() < 70


def test_controls_are_named_and_reachable_and_help_lists_the_keys(ui):
    window = ui.window
    for kind in (QAbstractButton, QAbstractSlider, QComboBox):
        for control in window.findChildren(kind):
            if control.isVisible() and not isinstance(control, QScrollBar):
                assert control.accessibleName() or control.text()
    reached = set()
    for _ in range(80):
        QTest.keyClick(QApplication.focusWidget(), Qt.Key.Key_Tab)
        reached.add(QApplication.focusWidget())
    assert {
        window.photo_pane,
        window.menus.only_over,
        window.style_panel.sliders["age"].box,
    } <= reached

    ui.key("F1")
    table = window.findChild(QTreeWidget)
    keys = [table.topLevelItem(row).text(1) for row in range(table.topLevelItemCount())]
    assert {"B", "E", "G", "I", "[", "]"} <= set(keys)
    assert len(keys) == len(set(keys))
