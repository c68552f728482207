"""Sliders, colours, the list of edits, snapshots and presets."""

import numpy as np
from driver import LEFT, PLAIN, drag, on_screen, quick, retype  # noqa: F401
from pictures import distance
from PySide6.QtCore import QPoint, QPointF, Qt
from PySide6.QtGui import QWheelEvent
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QLineEdit

from app.widgets.dialogs import Button
from s2flow_core import SLIDERS, Label
from s2flow_core.document.presets import saved_presets
from s2flow_core.masks.wide import in_crop

HAIR = np.s_[60:130, 400:600]


def test_sliders_are_in_groups_that_fold_and_the_wheel_leaves_them_alone(ui, launch):
    adjust = ui.panel.adjust
    for name, slider in SLIDERS.items():
        assert adjust.sections[slider.group].isAncestorOf(adjust.sliders[name])
    none = Qt.MouseButton.NoButton, PLAIN, Qt.ScrollPhase.NoScrollPhase, False
    for widget in (ui.slider("age").track, ui.slider("age").box):
        turn = QWheelEvent(QPointF(5, 5), QPointF(5, 5), QPoint(), QPoint(0, -120), *none)
        QApplication.sendEvent(widget, turn)
    assert not ui.document.edit.style
    ui.click(adjust.sections["Face"].heading)
    assert not adjust.sliders["age"].isVisible()
    sliders = launch().panel.adjust.sliders
    assert sliders["smile"].isVisible() and not sliders["age"].isVisible()


def test_a_shape_slider_shows_in_the_mask_and_painting_goes_on_from_there(ui):
    plain, pane = ui.mask, on_screen(ui.mask_pane)
    ui.enter(ui.slider("nose"), 1)
    wide = ui.mask
    assert (wide == Label.NOSE).sum() > 1.05 * (plain == Label.NOSE).sum()
    assert not np.array_equal(on_screen(ui.mask_pane), pane)
    ui.label("Hair")
    ui.stroke((256, 170))
    assert ui.mask[170, 256] == Label.HAIR and np.array_equal(ui.mask[200:], wide[200:])

    ui.key("C")
    ui.label("Clothes")
    ui.stroke((256, 40))
    ui.key("C")
    assert in_crop(ui.document.start)[40, 256] == ui.mask[40, 256] == Label.CLOTHES
    assert np.array_equal(in_crop(ui.document.start)[100:], plain[100:])
    assert ui.mask[170, 256] == Label.HAIR and np.array_equal(ui.mask[200:], wide[200:])

    ui.key("E")
    ui.enter(ui.window.toolbars.size, 128)
    ui.stroke((256, 170), (256, 300))
    assert np.array_equal(ui.mask[100:], wide[100:])
    ui.enter(ui.slider("nose"), 0)
    assert np.array_equal(ui.mask[100:], plain[100:])


def test_colours_come_from_swatches_the_dialog_and_the_eyedropper(ui):
    original, rows = ui.document.portrait.crop, ui.panel.colours.rows
    ui.click(rows["hair"].swatches["#3050b0"])
    assert ui.document.edit.colours == {"hair": "#3050b0"}
    red, _, blue = ui.settle()[HAIR].mean(axis=(0, 1))
    assert blue > 1.3 * red

    def typing(colour, key):
        def answer(dialog):
            (box,) = (x for x in dialog.findChildren(QLineEdit) if x.text().startswith("#"))
            retype(box, colour)
            followed.append(ui.document.edit.colours.get("lips"))
            QTest.keyClick(box, key)

        return answer

    followed = []
    for colour, key in (("#102030", Qt.Key.Key_Return), ("#00ff00", Qt.Key.Key_Escape)):
        ui.answer(typing(colour, key))
        ui.click(rows["lips"].other)
    assert followed == ["#102030", "#00ff00"]
    assert ui.document.edit.colours["lips"] == "#102030" and ui.document.history.count() == 2

    ui.key("E")
    ui.click(rows["eyes"].dropper)
    ui.stroke((20, 30), pane=ui.photo_pane)
    taken = list(bytes.fromhex(ui.document.edit.colours["eyes"][1:]))
    assert distance(taken, original[30, 20]) < 4
    assert ui.work.tools.tool.title == "Eraser" and ui.document.edit.mask is None
    ui.click(rows["brows"].dropper)
    ui.key("Esc")
    assert ui.work.tools.tool.title == "Eraser"
    for name in ("hair", "lips", "eyes"):
        ui.click(rows[name].clear)
    assert np.array_equal(ui.settle(), original)


def test_each_entry_has_its_own_switch_and_strength(ui):
    original, edits = ui.document.portrait.crop, ui.panel.edits

    def dyed():
        return distance(ui.settle()[HAIR], original[HAIR])

    ui.label("Brows")
    ui.stroke((180, 195), (220, 195))
    ui.enter(ui.slider("hair-black"), 1)
    full = dyed()
    ui.reveal(edits)
    assert [row.switch.text() for row in edits.rows.values()] == ["Painted brows", "Black hair"]
    black = edits.rows["slider:hair-black"]
    ui.enter(black.amount, 0.5)
    assert 0.25 < dyed() / full < 0.75
    ui.click(black.switch)
    assert dyed() == 0
    ui.click(edits.rows["paint:brows"].switch)
    assert np.array_equal(ui.settle(), original)

    ui.enter(ui.slider("hair-black"), 0.9)
    assert ui.document.edit.off == {"paint:brows"}
    ui.stroke((300, 195))
    assert not ui.document.edit.off
    ui.click(edits.rows["paint:brows"].remove)
    assert np.array_equal(ui.mask, ui.document.portrait.mask)
    assert list(edits.rows) == ["slider:hair-black"] and black.switch.isChecked()
    ui.key("Ctrl+Z")
    assert "paint:brows" in edits.rows


def test_snapshots_show_side_by_side_and_are_kept_in_the_project(ui, tmp_path):
    edits, comparison, finals = ui.panel.edits, ui.work.canvas.comparison, []
    for name in ("hair-black", "hair-blond"):
        ui.enter(ui.slider(name), 1)
        finals.append(ui.settle())
        ui.key("S")
        ui.key("Ctrl+R")
    ui.answer("<b>Fair & light")
    ui.click(edits.rename)
    ui.click(edits.side_by_side)
    ui.settle()
    ui.wait(lambda: [quality for _, quality in comparison.pictures.values()] == ["final"] * 2)
    screen, wanted = on_screen(comparison), [ui.document.portrait.crop, *finals]
    for tile, picture in zip(comparison.tiles(), wanted, strict=True):
        x, y, width, height = tile.toRect().getRect()
        shown = screen[y : y + height, x : x + width]
        assert distance(shown.mean(axis=(0, 1)), picture.mean(axis=(0, 1))) < 2

    QTest.mouseClick(comparison, LEFT, pos=comparison.tiles()[1].center().toPoint())
    assert ui.photo_pane.isVisible() and np.array_equal(ui.settle(), finals[0])
    ui.click_row(edits.snapshots, 0)
    ui.click(edits.remove)
    ui.answer(tmp_path / "work")
    ui.key("Ctrl+S")
    ui.idle()
    ui.key("Ctrl+W")
    ui.drop(tmp_path / "work.s2flow")
    ui.idle()
    assert [item.text() for item in map(edits.snapshots.item, range(edits.snapshots.count()))] == [
        "<b>Fair & light"
    ]
    ui.click_row(edits.snapshots, 0)
    QTest.keyClick(edits.snapshots, Qt.Key.Key_Return)
    assert ui.document.edit.style == {"hair-blond": 1}


def test_presets_are_saved_tried_in_turn_and_removed(ui):
    presets = ui.panel.presets
    ui.click(presets.save)
    assert "Move a slider" in ui.message()
    for name, slider in (("<i>Dark", "hair-black"), ("Slim", "jaw")):
        ui.key("Ctrl+R")
        ui.enter(ui.slider(slider), 1)
        ui.answer(name)
        ui.click(presets.save)
    ui.answer("a=b")
    ui.click(presets.save)
    assert "no '='" in ui.message()
    ui.enter(ui.slider("jaw"), -1)
    ui.answer("Slim", Button.Yes)
    ui.click(presets.save)

    ui.key("Ctrl+R")
    ui.stroke((256, 170))
    ui.click_row(presets.list, 0)
    assert ui.document.edit.style == {"hair-black": 1}
    ui.click_row(presets.list, 1)
    assert ui.document.edit.style == {"jaw": -1} and ui.mask[170, 256] == Label.MOUTH
    ui.answer(Button.Yes)
    ui.click(presets.remove)
    assert list(saved_presets()) == ["<i>Dark"] == [presets.list.item(0).text()]
