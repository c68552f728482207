"""The one thread that owns the models."""

from __future__ import annotations

import logging
import threading
import weakref
from collections import deque
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, NamedTuple

import numpy as np
from PySide6.QtCore import QThread, Signal

import s2flow_core
from s2flow_core import EditError, ModelError, Project, S2FlowError
from s2flow_core.document.portrait import LEARNING
from s2flow_core.errors import is_gpu_out_of_memory

from .picture import Picture

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.models.outside import Progress

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    project: Project
    settled: bool  # the gesture is over, so the final picture is worth making
    whole: bool  # the whole photo is on show


@dataclass(frozen=True)
class Frame:
    request: Request
    final: bool
    crop: Picture
    whole: Picture | None = None


class Setup(NamedTuple):
    """None leaves the choice to the Editor."""

    device: str | None = None
    models: str | None = None


@dataclass(eq=False)
class Job:
    title: str
    work: Callable[[Editor, Progress], Any]  # in the worker's thread
    then: Callable[[Any], None]  # with the result, in the window's
    writes: bool = False  # such a job is never cancelled, not even by closing
    replaces: bool = False  # it will replace the document, so edits made meanwhile would be lost
    setup: Setup | None = None  # the models to change to first
    cancelled: bool = False


class _Abandoned(Exception):
    """Raised from a progress callback to stop work that nobody wants any more."""


class Worker(QThread):
    """Jobs queue up in order. Edits share one slot, which the newest takes."""

    loaded = Signal(object)  # Setup
    ran_out_of_memory = Signal(object)  # the Job that did, if it was one
    rendered = Signal(object)  # Frame
    progressed = Signal(str, float)
    learned = Signal(float)  # how far the face on show is fitted and tuned
    succeeded = Signal(object, object)  # Job, its result
    ended = Signal(object)  # Job, however it went
    failed = Signal(str)

    def __init__(self, weights: Path | None, setup: Setup) -> None:
        super().__init__()
        self._weights, self._setup = weights, setup
        self._editor: Editor | None = None
        self._wake = threading.Condition()
        self._jobs: deque[Job] = deque()
        self._to_preview: Request | None = None
        self._to_finish: Request | None = None
        self._dragged: weakref.ref[Project] | None = None
        self._stopping = False

    def submit(self, job: Job) -> None:
        with self._wake:
            self._jobs.append(job)
            self._wake.notify()

    def show(self, request: Request) -> None:
        with self._wake:
            # The end of a gesture asks again for the edit that was just previewed.
            if not (request.settled and self._dragged and self._dragged() is request.project):
                self._to_preview = request
            self._dragged = None if request.settled else weakref.ref(request.project)
            self._to_finish = request if request.settled else None
            self._wake.notify()

    def stop(self) -> None:
        """Finishes the jobs that write, drops everything else, and waits for the thread."""
        with self._wake:
            self._stopping = True
            self._wake.notify()
        self.wait()

    def run(self) -> None:
        while task := self._next():
            try:
                task()
            except _Abandoned:
                pass
            except S2FlowError as error:
                self.failed.emit(str(error))
            except Exception as error:  # whatever it is, the work so far must stay usable
                if is_gpu_out_of_memory(error):
                    self.ran_out_of_memory.emit(task.args[0] if task.func == self._do else None)
                else:
                    log.exception("The worker failed")
                    self.failed.emit(f"{type(error).__name__}: {error}")
                self.learned.emit(1)
            del task  # or it would hold its project while the thread sleeps

    def _next(self) -> partial[None] | None:
        with self._wake:
            self._wake.wait_for(lambda: self._is_wanted_elsewhere() or self._to_finish)
            if self._jobs:
                return partial(self._do, self._jobs.popleft())
            if self._stopping:
                return None
            if request := self._to_preview:
                self._to_preview = None
                return partial(self._preview, request)
            assert self._to_finish
            request, self._to_finish = self._to_finish, None
            return partial(self._finish, request)

    def _is_wanted_elsewhere(self) -> bool:
        return bool(self._stopping or self._jobs or self._to_preview)

    def _do(self, job: Job) -> None:
        def report(message: str, fraction: float) -> None:
            if not job.writes and (job.cancelled or self._stopping):
                raise _Abandoned
            self.progressed.emit(job.title if job.writes else message, fraction)

        try:
            report(job.title if self._editor else "Loading the models", 0)
            if self._editor is None or job.setup:
                self._editor = self._load(job.setup or self._setup, report)
                self.loaded.emit(Setup(self._editor.device, self._editor.models.name))
                report(job.title, 0)
            self.succeeded.emit(job, job.work(self._editor, report))
        finally:
            self.ended.emit(job)

    def _load(self, setup: Setup, report: Progress) -> Editor:
        editor = s2flow_core.Editor(self._weights, setup.device, report, setup.models)
        if self._editor and editor.first_check and not editor.first_check.passed:
            raise ModelError(f"{editor.first_check} The models that you had stay in use.")
        return editor

    def _preview(self, request: Request) -> None:
        assert self._editor
        with suppress(EditError):  # the final picture says why, and only once
            pixels = self._editor.render(*request.project.current, "preview")
            self.rendered.emit(Frame(request, False, Picture(pixels)))

    def _finish(self, request: Request) -> None:
        def yield_to_any(message: str, fraction: float) -> None:
            if self._is_wanted_elsewhere():
                raise _Abandoned

        def yield_to_newer(message: str, fraction: float) -> None:
            self.learned.emit(fraction if message == LEARNING else 1)
            with self._wake:
                if self._is_wanted_elsewhere():
                    if self._to_preview is None:  # still the last edit: finish it after the job
                        self._to_finish = request
                    raise _Abandoned

        assert self._editor
        project, photo, whole = request.project, request.project.photo, None

        def show_draft(pixels: np.ndarray) -> None:
            self.rendered.emit(Frame(request, False, Picture(pixels)))

        try:
            pixels = self._editor.render(*project.current, "final", yield_to_newer, show_draft)
        except EditError:
            self.learned.emit(1)
            unedited = Picture(photo.pixels, photo.alpha) if request.whole else None
            self.rendered.emit(
                Frame(request, True, Picture(project.current.portrait.crop), unedited)
            )
            raise
        self.learned.emit(1)
        if request.whole:
            composed = self._editor.compose_project(project, yield_to_newer)
            whole = Picture(composed, photo.alpha)
        self.rendered.emit(Frame(request, True, Picture(pixels), whole))
        self._editor.prepare(project.current.portrait, yield_to_any)
