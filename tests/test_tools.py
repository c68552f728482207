import numpy as np
import pytest
from driver import ALT, LEFT, PLAIN, quick  # noqa: F401
from PySide6.QtCore import QEvent, QPointF, Qt
from PySide6.QtGui import QPointingDevice, QTabletEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from s2flow_core import Label
from s2flow_core.labels import LIPS_AND_MOUTH
from s2flow_core.masks.wide import CROP, in_crop


def repainted(ui):
    return ui.mask != ui.document.portrait.mask


def extent(region):
    return np.ptp(np.argwhere(region), axis=0)[::-1]


def test_brush_dabs_resizes_paints_in_time_order_and_erases(ui):
    ui.label("Clothes")
    ui.stroke((256, 170))
    assert extent(repainted(ui))[0] == pytest.approx(14, abs=2)
    for _ in range(4):
        ui.key("]")
    ui.key("[")
    ui.stroke((256, 170), pane=ui.photo_pane)
    assert extent(repainted(ui))[0] == pytest.approx(28, abs=2)
    ui.label("Nose")
    ui.stroke((200, 170), (300, 170))
    assert ui.mask[170, 256] == Label.NOSE

    ui.key("E")
    ui.enter(ui.window.toolbars.size, 60)
    ui.stroke((190, 170), (310, 170))
    assert not repainted(ui).any()
    assert ui.document.history.count() == 4


def test_pen_pressure_sets_the_size(ui):
    ui.enter(ui.window.toolbars.size, 40)
    pen, pane = QPointingDevice(), ui.mask_pane
    for x, pressure in ((200, 0.25), (300, 1.0)):
        at = QPointF(ui.at(x, 160))
        for kind in (QEvent.Type.TabletPress, QEvent.Type.TabletRelease):
            event = QTabletEvent(kind, pen, at, at, pressure, 0, 0, 0, 0, 0, PLAIN, LEFT, LEFT)
            QApplication.sendEvent(pane, event)
            assert event.isAccepted()
    light, hard = (extent(half)[0] for half in np.hsplit(repainted(ui), 2))
    assert (light, hard) == pytest.approx((10, 40), abs=2)


def test_picker_fill_and_lasso(ui):
    ui.key("I")
    ui.stroke(ui.centre_of(Label.NOSE))
    assert ui.work.tools.options.paint.name == "Nose"
    ui.stroke((256, 170), modifier=ALT)
    assert ui.work.tools.options.paint.name == "Skin"
    assert not repainted(ui).any()

    ui.key("G")
    ui.stroke(ui.centre_of(Label.LEFT_EYE))
    assert np.array_equal(repainted(ui), ui.document.portrait.mask == Label.LEFT_EYE)
    ui.key("L")
    ui.label("Clothes")
    ui.stroke((200, 120), (300, 120), (300, 180), (200, 180))
    assert extent(ui.mask == Label.CLOTHES) == pytest.approx((100, 60), abs=2)
    assert ui.mask[150, 250] == Label.CLOTHES


def test_mirror_swaps_sides_and_only_over_protects(ui):
    ui.key("M")
    ui.label("Brows")
    ui.stroke((190, 170))
    twin = round(2 * ui.centre_of(Label.NOSE)[0]) - 190
    assert ui.mask[170, [190, twin]].tolist() == [Label.RIGHT_BROW, Label.LEFT_BROW]

    ui.key("Ctrl+Z")
    for _ in range(2):
        QTest.keyClick(ui.window.toolbars.only_over, Qt.Key.Key_Down)
    ui.label("Clothes")
    ui.stroke((0, 240), (511, 240))
    assert set(ui.document.portrait.mask[repainted(ui)]) == {Label.SKIN}


def test_a_part_moves_scales_and_rotates_and_skin_fills_its_place(ui):
    def mouth():
        return np.isin(ui.mask, LIPS_AND_MOUTH)

    def pull(grip, by):
        at = ui.work.tools.move.grips()[grip] - complex(CROP.left, CROP.top)
        ui.stroke((at.real, at.imag), (at.real + by[0], at.imag + by[1]))

    ui.key("V")
    start, old = ui.centre_of(*LIPS_AND_MOUTH), mouth()
    ui.stroke(start, start + np.array([0, 10]), start + np.array([0, 20]))
    assert ui.centre_of(*LIPS_AND_MOUTH) - start == pytest.approx((0, 20), abs=1.5)
    assert set(ui.mask[old & ~mouth()]) == {Label.SKIN}
    pull(3, (12, 0))
    assert extent(mouth()) - extent(old) == pytest.approx((24, 0), abs=4)
    pull(4, (14, 0))
    assert np.polyfit(*np.nonzero(mouth())[::-1], 1)[0] > 0.15
    assert ui.document.history.count() == 3


def test_push_drags_labels_along_and_nothing_far_away(ui):
    ui.key("W")
    y, x = np.nonzero(np.isin(ui.mask, LIPS_AND_MOUTH))
    corner = x.min() + 6, y[x == x.min() + 6].mean()
    ui.stroke(*((corner[0], corner[1] - lift) for lift in range(16)))
    assert ui.mask[round(corner[1]) - 15, corner[0]] in LIPS_AND_MOUTH
    assert not repainted(ui)[:, 256:].any()


def test_correcting_changes_the_starting_mask_and_not_the_picture(ui):
    original = ui.document.portrait.crop
    ui.key("C")
    ui.label("Clothes")
    ui.key("G")
    ui.stroke((256, 40))
    ui.key("C")
    assert ui.mask[40, 256] == Label.CLOTHES
    assert np.array_equal(ui.settle(), original)
    ui.enter(ui.slider("hair-black"), 1)
    assert np.array_equal(ui.settle()[50:110, 400:600], original[50:110, 400:600])


def test_what_cannot_be_drawn_is_offered_only_for_correcting(ui):
    ui.label("Hat")
    ui.stroke((256, 60))
    assert Label.HAT not in ui.mask
    ui.key("C")
    ui.label("Hat")
    ui.stroke((256, 100))
    ui.key("C")
    ui.stroke((256, 140))
    assert (in_crop(ui.document.start)[100, 256], ui.mask[140, 256]) == (Label.HAT, Label.SKIN)


def test_locks_the_restore_brush_and_strength(ui):
    original = ui.document.portrait.crop
    nose = np.kron(ui.mask == Label.NOSE, np.ones((2, 2), bool))
    cheek = np.s_[630:650, 350:370]

    def change():
        return np.abs(ui.settle().astype(int) - original)

    ui.enter(ui.slider("gender"), 1)
    full = change()
    assert full[nose].any() and full[cheek].any()
    ui.key("K")
    ui.stroke(ui.centre_of(Label.NOSE))
    ui.key("R")
    ui.stroke((180, 310), (180, 330))
    assert not change()[nose].any() and not change()[cheek].any()

    ui.menu("unlock")
    ui.enter(ui.slider("strength"), 0.5)
    assert 0.2 < change().mean() / full.mean() < 0.8
    ui.enter(ui.slider("strength"), 0)
    assert not change().any()
    for name in ("strength", "gender"):
        QTest.mouseDClick(ui.slider(name).track, LEFT)
    assert (ui.document.edit.strength, ui.document.edit.style["gender"]) == (1, 0)


def test_one_history_holds_200_strokes_and_drags(ui):
    start = ui.settle()
    ui.label("Clothes")
    for step in range(200):
        ui.stroke((20 + 24 * (step % 20), 20 + 24 * (step // 20)))
    ui.drag_slider("jaw", 40)
    edit = ui.document.edit
    assert ui.document.history.count() == 201
    for _ in range(201):
        ui.key("Ctrl+Z")
    assert np.array_equal(ui.settle(), start)
    assert ui.slider("jaw").box.value() == 0
    assert not ui.window.menus["undo"].isEnabled()
    for _ in range(201):
        ui.key("Ctrl+Shift+Z")
    assert ui.document.edit is edit
