"""One round of work through the real window, from an input event to the repaint that shows it."""

import shutil
import time
from collections.abc import Callable
from functools import cache
from itertools import pairwise
from pathlib import Path

import numpy as np
from PySide6.QtCore import QEvent, QEventLoop, QObject, QPoint, QPointF, Qt, QTimer
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication

from s2flow_core.evaluate.speed.trial import Times, Trial
from s2flow_core.labels import Label
from s2flow_core.masks.wide import CROP

from ..session.paints import PAINTS
from ..session.worker import Frame
from ..widgets.window import Window

_LEFT = Qt.MouseButton.LeftButton
_PATIENCE_SECONDS = 120
_MOVES = 6


class _Watch(QObject):
    """Knows what the panes last drew, and when the event loop last turned."""

    def __init__(self, window: Window) -> None:
        super().__init__()
        self.window, self.mask_drawn = window, False
        self.shown: Frame | None = None
        self.ticks: list[float] = []
        timer = QTimer(self, timerType=Qt.TimerType.PreciseTimer, interval=5)
        timer.timeout.connect(lambda: self.ticks.append(time.perf_counter()))
        timer.start()
        for pane in (window.work.canvas.photo_pane, window.work.canvas.mask_pane):
            pane.installEventFilter(self)

    def eventFilter(self, pane: QObject, event: QEvent) -> bool:
        if event.type() == QEvent.Type.Paint:
            self.mask_drawn |= pane is self.window.work.canvas.mask_pane
            self.shown = self.window.work.scene.frame
        return False

    def until(self, condition: Callable[[], object]) -> None:
        deadline = time.monotonic() + _PATIENCE_SECONDS
        while not condition():
            if time.monotonic() > deadline:
                raise TimeoutError(f"The window stopped answering: {self.window.status.text()}")
            QApplication.processEvents(QEventLoop.ProcessEventsFlag.WaitForMoreEvents)

    def until_mask_drawn(self) -> None:
        self.mask_drawn = False
        self.until(lambda: self.mask_drawn)

    def until_shown(self, final: bool) -> None:
        self.until(
            lambda: (
                self.shown
                and self.shown.request.project is self.window.work.document.project
                and self.shown.final >= final
            )
        )

    def rest(self, seconds: float) -> None:
        end = time.monotonic() + seconds
        self.until(lambda: time.monotonic() > end)


@cache
def _watch(trial: Trial) -> _Watch:
    QApplication([]).setStyle("Fusion")
    window = Window(trial.weights, trial.device, trial.models)
    window.work.saving.after_saving = lambda then: then()  # type: ignore[method-assign]
    window.show()
    return _Watch(window)


def finish(trial: Trial) -> None:
    _watch(trial).window.close()


def play_round(trial: Trial, number: int) -> Times:
    watch, times = _watch(trial), Times()
    window, pane = watch.window, watch.window.work.canvas.mask_pane
    # The filmstrip would not open the same file twice.
    photo = Path(shutil.copy(trial.photo, trial.photo.with_stem(f"round{number}")))
    watch.ticks.clear()
    with times.of("open, fully fitted"):
        with times.of("open, paintable"):
            window.work.files.open(photo)
            watch.until(lambda: not window.work.jobs.pending)
            watch.until_mask_drawn()
        watch.until_shown(final=True)
    watch.rest(0.5)

    label = (Label.MOUTH, Label.HAIR)[number % 2]
    window.panel.labels.choose(next(paint for paint in PAINTS if label in paint.labels))
    y = 376 if label == Label.MOUTH else 150
    first, *rest = (
        pane.from_mask().map(QPointF(CROP.left + x, CROP.top + y)).toPoint()
        for x in np.linspace(210, 300, _MOVES + 1)
    )
    QTest.mousePress(pane, _LEFT, pos=first)
    watch.until_shown(final=False)
    for point in rest:
        with times.of("stroke, preview"):
            QTest.mouseMove(pane, point)
            watch.until_shown(final=False)
    for point in reversed(rest):  # without waiting, so the worker is busy meanwhile
        with times.of("brush feedback"):
            QTest.mouseMove(pane, point + QPoint(0, 6))
            watch.until_mask_drawn()
        watch.rest(0.01)
    with times.of("stroke, final"):
        QTest.mouseRelease(pane, _LEFT, pos=rest[0] + QPoint(0, 6))
        watch.until_shown(final=True)
    with times.of("export, whole"):
        window.work.exporting.export_to(trial.photo.with_stem("exported"))
        watch.until(lambda: not window.work.jobs.pending)

    for name in ("age", "hair-red", "smile"):
        window.work.document.reset()
        watch.until_shown(final=True)
        track = window.panel.adjust.sliders[name].track
        track.setSliderDown(True)
        for share in (0.2, 0.4, 0.6):
            with times.of(f"{name} slider, preview"):
                track.setSliderPosition(round(share * track.maximum()))
                watch.until_shown(final=False)
        with times.of(f"{name} slider, final"):
            track.setSliderDown(False)
            watch.until_shown(final=True)
    times["longest stall"].append(max(later - tick for tick, later in pairwise(watch.ticks)))
    window.work.document.reset()
    watch.until_shown(final=True)
    return times
