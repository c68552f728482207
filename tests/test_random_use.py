import ctypes
import gc
import random
import sys
import weakref

import psutil
import pytest
from driver import ALT, LEFT, PLAIN, quick  # noqa: F401
from pictures import distance
from PySide6.QtCore import Qt
from PySide6.QtTest import QTest
from servers import files_in

from app.session import trying_on
from app.session.paints import PAINTS
from app.widgets import dialogs
from app.widgets.batch import BatchDialog
from s2flow_core import SLIDERS
from s2flow_core.render.cache import _Known
from s2flow_core.render.subject import Subject

KEYS = [*"BBBEGLIVWKRF[]MCHYQ", "Shift+Q", "Ctrl+0", "Ctrl+1", "Ctrl+=", "Ctrl+R", "Esc"]
KEYS += ["Ctrl+Shift+C", *["Ctrl+R"] * 4]  # or every picture would have every edit


def lasting_megabytes():
    """Without the renderer's caches and the allocator's spare pages, which would hide a leak."""
    for subject in [x for x in gc.get_objects() if type(x) is Subject]:
        subject.results.clear()
    for known in [x for x in gc.get_objects() if type(x) is _Known]:
        known.last_final = None  # as large as the edit happens to be
    gc.collect()
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
    return psutil.Process().memory_info().rss / 2**20


@pytest.mark.parametrize("length", [200, pytest.param(2000, marks=pytest.mark.slow)])
def test_random_actions(
    length,
    ui,
    editor,
    launch,
    stalled_download,
    photo_path,
    tmp_path,
    monkeypatch,
    caplog,
    state_folder,
):
    rng, work, panel = random.Random(3), ui.work, ui.panel
    errors, portraits, memory = [], weakref.WeakSet(), []
    monkeypatch.setattr(dialogs, "ask", lambda *_: True)
    monkeypatch.setattr(dialogs, "ask_for_name", lambda *_: rng.choice(["<b>", "A & B"]))
    monkeypatch.setattr(dialogs, "show_error", lambda _, message: errors.append(message))
    monkeypatch.setattr(trying_on, "PAGE", 2)
    work.saving.save_to(project := tmp_path / "work.s2flow")
    (junk := tmp_path / "junk.png").write_text("junk")
    ui.idle()

    def stroke(release=True):
        points = [(rng.uniform(-40, 550), rng.uniform(-40, 550)) for _ in range(rng.randint(1, 3))]
        pane = rng.choice([ui.photo_pane, ui.mask_pane])
        ui.stroke(
            *points, release=release, pane=pane, modifier=ALT if rng.random() < 0.1 else PLAIN
        )

    def interrupted_stroke():
        stroke(release=False)
        ui.key(rng.choice([*KEYS, "Ctrl+Z"]))
        QTest.mouseMove(ui.mask_pane, ui.at(256, 256))
        QTest.mouseRelease(ui.mask_pane, LEFT)

    def colour():
        row = rng.choice(list(panel.colours.rows.values()))
        ui.click(rng.choice([*row.swatches.values(), row.dropper, row.dropper, row.clear]))

    def entry():
        if rows := list(ui.reveal(panel.edits).rows.values()):
            row = rng.choice(rows)
            if rng.random() < 0.3:
                ui.enter(row.amount, round(rng.random(), 2))
            else:
                ui.click(rng.choice([row.switch, row.remove]))

    def snapshot():
        ui.click(rng.choice([panel.edits.take, panel.edits.rename, panel.edits.remove]))

    def compare():
        ui.key("N")
        rng.choice([stroke, snapshot, colour])()
        QTest.qWait(rng.randint(0, 100))
        tile = rng.choice(work.canvas.comparison.tiles())
        QTest.mouseClick(work.canvas.comparison, LEFT, pos=tile.center().toPoint())

    def preset():
        if (count := ui.reveal(panel.presets).list.count()) and rng.random() < 0.6:
            ui.click_row(panel.presets.list, rng.randrange(count))
        else:
            ui.click(rng.choice([panel.presets.save, panel.presets.save, panel.presets.remove]))

    def gallery():
        kind = rng.choice(["hair", "mouth", "brows", "style"])
        panel.gallery.kinds.setCurrentIndex(panel.gallery.kinds.findData(kind))
        ui.reveal(panel.gallery)
        ui.idle()
        ui.click_row(panel.gallery.grid, rng.randrange(2))
        stroke()
        ui.idle()
        ui.reveal(panel.adjust)

    def paste():
        ui.menu(rng.choice(["paste-edit", "paste-edit", "paste-all", "paste-faces", "take-back"]))

    def undo_during_export():
        kind = rng.choice(["photo", "crop", "mask", "layer", "pair"])
        work.exporting.export_to(tmp_path / "out.png", kind)
        ui.key("Ctrl+Z")

    def export_all_and_cancel():
        work.exporting.export_all(work.shoot.shots, tmp_path, ".jpg", longest_side=200)
        QTest.qWait(rng.randint(0, 500))
        for _ in range(2):  # the second closes any list of failures
            for dialog in ui.window.findChildren(BatchDialog):
                QTest.keyClick(dialog, Qt.Key.Key_Escape)
            ui.idle()

    def move_on_during_render():
        stroke()
        QTest.qWait(rng.randint(0, 200))
        if len(work.shoot.shots) > 1 and rng.random() < 0.5:
            ui.key(rng.choice(["PgUp", "PgDown"]))
        else:
            ui.drop(rng.choice([photo_path, project, junk]))
        stroke()
        if rng.random() < 0.3:
            ui.key("Esc")
        ui.idle()

    def close_during_download():
        other = launch()
        other.work.files.generate(0)
        other.wait(lambda: "Downloading" in other.window.status.text())
        QTest.qWait(rng.randint(0, 300))
        assert other.window.close()
        assert not files_in(stalled_download)

    actions = {
        stroke: 560,
        interrupted_stroke: 80,
        lambda: ui.key(rng.choice(KEYS)): 540,
        lambda: ui.key(rng.choice(["Ctrl+Z", "Ctrl+Z", "Ctrl+Y"])): 300,
        lambda: ui.label(rng.choice(PAINTS).name): 150,
        lambda: ui.drag_slider(rng.choice(list(SLIDERS)), rng.randint(6, 20)): 100,
        lambda: QTest.qWait(rng.randint(0, 100)): 80,
        lambda: ui.key("A"): 10,
        lambda: ui.document.shot.saved_as and ui.key("Ctrl+S"): 5,
        **{colour: 50, entry: 40, snapshot: 15, compare: 8, preset: 20, paste: 18, gallery: 5},
        **{undo_during_export: 5, export_all_and_cancel: 2, move_on_during_render: 10},
        close_during_download: 2,
    }
    assert sum(actions.values()) == 2000
    script = [x for x, times in actions.items() for _ in range(max(1, times * length // 2000))]
    rng.shuffle(script)
    for count, action in enumerate(script, start=1):
        action()
        QTest.qWait(0)
        portraits.add(ui.document.portrait)
        if count % min(400, length // 2) == 0:
            assert distance(ui.settle(), editor.compose_project(ui.document.project)) < 0.5
            memory.append(lasting_megabytes())

    assert all("junk.png" in message or "Move a slider" in message for message in errors)
    assert not caplog.records
    gc.collect()
    assert len(portraits) <= 3  # on show, copied, and on its way out
    assert memory[-1] - memory[len(memory) // 3] < 250  # MB, of which a full history may take 150
    ui.answer(dialogs.Button.Discard)
    assert ui.window.close() and not list(state_folder.glob("autosave/*"))
