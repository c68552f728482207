import ctypes
import gc
import random
import sys
import weakref

import numpy as np
import psutil
from driver import ALT, LEFT, PLAIN
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QMessageBox
from servers import files_in

from app.session.paints import PAINTS
from app.widgets import dialogs
from s2flow_core import SLIDERS
from s2flow_core.models.stacks import CompactStack
from s2flow_core.render.subject import Subject

ACTIONS = 2000
KEYS = [*"BBBEGLIVWKRF[]MCHYQ", "Shift+Q", "Ctrl+0", "Ctrl+1", "Ctrl+=", "Ctrl+R", "Esc"]


def lasting_megabytes():
    """Without the stages' caches and the allocator's spare pages, which would hide a leak."""
    for subject in [x for x in gc.get_objects() if type(x) is Subject]:
        subject.results.clear()
    gc.collect()
    if sys.platform == "linux":
        ctypes.CDLL(None).malloc_trim(0)
    return psutil.Process().memory_info().rss / 2**20


def test_2000_random_actions(
    ui, editor, launch, stalled_download, photo_path, tmp_path, monkeypatch, caplog
):
    monkeypatch.setattr(dialogs, "ask_to_save", lambda _: QMessageBox.StandardButton.Discard)
    for steps in ("fitting_steps", "refining_steps"):  # the pictures need not be good
        monkeypatch.setattr(CompactStack, steps, 2)
    rng, window, files = random.Random(3), ui.window, ui.window.files
    files.save_to(tmp_path / "work.s2flow")
    (tmp_path / "junk.png").write_text("junk")
    errors, portraits, memory = [], weakref.WeakSet(), []
    monkeypatch.setattr(dialogs, "show_error", lambda _, message: errors.append(message))

    def stroke(release=True):
        points = [(rng.uniform(-40, 550), rng.uniform(-40, 550)) for _ in range(rng.randint(1, 3))]
        pane = rng.choice([window.photo_pane, window.mask_pane])
        ui.stroke(
            *points, release=release, pane=pane, modifier=ALT if rng.random() < 0.1 else PLAIN
        )

    def interrupted_stroke():
        stroke(release=False)
        ui.key(rng.choice([*KEYS, "Ctrl+Z"]))
        QTest.mouseMove(window.mask_pane, ui.at(256, 256))
        QTest.mouseRelease(window.mask_pane, LEFT)

    def undo_during_export():
        files.export_to(
            tmp_path / "out.png", rng.choice(["photo", "crop", "mask", "layer", "pair"])
        )
        ui.key("Ctrl+Z")

    def open_during_render():
        stroke()
        QTest.qWait(rng.randint(0, 200))
        files.open(rng.choice([photo_path, tmp_path / "work.s2flow", tmp_path / "junk.png"]))
        stroke()
        if rng.random() < 0.5:
            ui.key("Esc")
        ui.idle()

    def close_during_download():
        other = launch()
        other.window.files.generate(0)
        other.wait(lambda: "Downloading" in other.window.status.text())
        QTest.qWait(rng.randint(0, 300))
        assert other.window.close()
        assert not files_in(stalled_download)

    actions = {
        stroke: 600,
        interrupted_stroke: 80,
        lambda: ui.key(rng.choice(KEYS)): 500,
        lambda: ui.key(rng.choice(["Ctrl+Z", "Ctrl+Z", "Ctrl+Y"])): 300,
        lambda: ui.label(rng.choice(PAINTS).name): 150,
        lambda: ui.drag_slider(rng.choice(list(SLIDERS)), rng.randint(6, 40)): 150,
        lambda: QTest.qWait(rng.randint(0, 150)): 150,
        undo_during_export: 7,
        lambda: files.save_to(tmp_path / "work.s2flow"): 4,
        open_during_render: 10,
        close_during_download: 4,
    }
    for count, action in enumerate(
        rng.choices(list(actions), actions.values(), k=ACTIONS), start=1
    ):
        action()
        QTest.qWait(0)
        portraits.add(ui.document.portrait)
        if count % 400 == 0:
            shown = ui.settle()
            assert (
                np.abs(shown.astype(int) - editor.render(*ui.document.project.current)).mean() < 0.5
            )
            memory.append(lasting_megabytes())

    assert all("junk.png" in message for message in errors)
    assert not caplog.records
    gc.collect()
    assert len(portraits) <= 2
    assert memory[-1] - memory[1] < 250  # MB, of which a full history may take 150
