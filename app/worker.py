"""The one thread that owns the models."""

from __future__ import annotations

import logging
import threading
from collections import deque
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np
from PySide6.QtCore import QThread, Signal

import s2flow_core
from s2flow_core import Edit, S2FlowError

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.editing.portrait import Portrait

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    portrait: Portrait
    edit: Edit
    settled: bool  # the gesture is over, so the final picture is worth making


@dataclass(frozen=True)
class Frame:
    request: Request
    pixels: np.ndarray
    final: bool


@dataclass(frozen=True)
class _Job:
    work: Callable[[Editor], None]
    outlives_window: bool = False


class _Superseded(Exception):
    """Raised from a progress callback to abandon work that nobody wants any more."""


class Worker(QThread):
    """Opening and exporting queue up in order. Edits share one slot, which the newest takes."""

    loaded = Signal(str)  # the device
    opened = Signal(object)  # Portrait
    rendered = Signal(object)  # Frame
    exported = Signal(object, object)  # Path, Edit
    progressed = Signal(str, float)
    job_ended = Signal()
    failed = Signal(str)

    def __init__(self, weights: Path | None, device: str | None) -> None:
        super().__init__()
        self._weights, self._device = weights, device
        self._editor: Editor | None = None
        self._wake = threading.Condition()
        self._jobs: deque[_Job] = deque()
        self._to_preview: Request | None = None
        self._to_finish: Request | None = None
        self._stopping = False

    def open(self, path: Path, face: int | None) -> None:
        self._queue(_Job(lambda editor: self.opened.emit(editor.open(path, face, self._report))))

    def sample(self, seed: int) -> None:
        self._queue(_Job(lambda editor: self.opened.emit(editor.sample(seed))))

    def export(self, portrait: Portrait, edit: Edit, path: Path) -> None:
        def work(editor: Editor) -> None:
            editor.export(
                portrait, edit, path, lambda _, done: self.progressed.emit("Exporting", done)
            )
            self.exported.emit(path, edit)

        self._queue(_Job(work, outlives_window=True))

    def show(self, request: Request) -> None:
        with self._wake:
            self._to_preview = request
            self._to_finish = request if request.settled else None
            self._wake.notify()

    def stop(self) -> None:
        """Finishes the exports, drops everything else, and waits for the thread."""
        with self._wake:
            self._stopping = True
            self._jobs = deque(job for job in self._jobs if job.outlives_window)
            self._wake.notify()
        self.wait()

    def run(self) -> None:
        while task := self._next():
            try:
                if isinstance(task, _Job):
                    task.work(self._loaded_editor())
                else:
                    self._render(*task)
            except _Superseded:
                pass
            except S2FlowError as error:
                self.failed.emit(str(error))
            except Exception as error:  # out of memory, say: the work so far must stay usable
                log.exception("The worker failed")
                self.failed.emit(f"{type(error).__name__}: {error}")
            if isinstance(task, _Job):
                self.job_ended.emit()

    def _queue(self, job: _Job) -> None:
        with self._wake:
            self._jobs.append(job)
            self._wake.notify()

    def _next(self) -> _Job | tuple[Request, bool] | None:
        with self._wake:
            self._wake.wait_for(lambda: self._is_wanted_elsewhere() or self._to_finish)
            if self._jobs:
                return self._jobs.popleft()
            if self._stopping:
                return None
            if request := self._to_preview:
                self._to_preview = None
                return request, False
            assert self._to_finish
            request, self._to_finish = self._to_finish, None
            return request, True

    def _is_wanted_elsewhere(self) -> bool:
        return bool(self._stopping or self._jobs or self._to_preview)

    def _render(self, request: Request, final: bool) -> None:
        def yield_to_newer(message: str, fraction: float) -> None:
            with self._wake:
                if final and self._is_wanted_elsewhere():
                    if self._to_preview is None:  # still the last edit: finish it after the job
                        self._to_finish = request
                    raise _Superseded

        pixels = self._loaded_editor().render(
            request.portrait, request.edit, "final" if final else "preview", yield_to_newer
        )
        self.rendered.emit(Frame(request, pixels, final))

    def _loaded_editor(self) -> Editor:
        if self._editor is None:
            self._report("Loading the models", 0)
            self._editor = s2flow_core.Editor(self._weights, self._device, self._report)
            self.loaded.emit(self._editor.device)
        return self._editor

    def _report(self, message: str, fraction: float) -> None:
        if self._stopping:
            raise _Superseded
        self.progressed.emit(message, fraction)
