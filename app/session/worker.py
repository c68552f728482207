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

import cv2
from PySide6.QtCore import QThread, Signal

import s2flow_core
from s2flow_core import EditError, ModelError, Project, S2FlowError
from s2flow_core.box import Box
from s2flow_core.document.portrait import LEARNING
from s2flow_core.errors import is_gpu_out_of_memory

from .picture import Picture
from .views import PREVIEW_PIXELS, View, Views

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.models.outside import Progress

_QUICK_PIXELS = 8 * PREVIEW_PIXELS  # a larger photo takes a while, so its head is shown first

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Request:
    project: Project
    settled: bool  # the gesture is over, so the final picture is worth making


@dataclass(frozen=True)
class Frame:
    request: Request
    final: bool
    picture: Picture
    box: Box  # of the photo: all of it when final, and until then the head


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
    quiet: bool = False  # a thumbnail: it shows no progress, and starts again after any preview
    setup: Setup | None = None  # the models to change to first
    afterwards: Callable[[], None] = lambda: None  # in the window's thread, however it went
    cancelled: bool = False


class Abandoned(Exception):
    """Raised from a progress callback to stop work that nobody wants any more."""


class Worker(QThread):
    """Jobs queue up in order. Edits share one slot, which the newest takes.

    Jobs go first, then the preview, then quiet jobs, and the final picture last.
    """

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
        self._views: Views | None = None
        self._wake = threading.Condition()
        self._jobs: deque[Job] = deque()
        self._quiet: deque[Job] = deque()
        self._shown = 0  # how many requests there have been
        self._to_preview: Request | None = None
        self._to_finish: Request | None = None
        self._dragged: weakref.ref[Project] | None = None
        self._stopping = False

    def submit(self, job: Job) -> None:
        with self._wake:
            (self._quiet if job.quiet else self._jobs).append(job)
            self._wake.notify()

    def show(self, request: Request | None) -> None:
        """None says that no face is on show."""
        with self._wake:
            settled = request if request and request.settled else None
            # The end of a gesture asks again for the edit that was just previewed.
            if not (settled and self._dragged and self._dragged() is settled.project):
                self._to_preview = request
            self._dragged = weakref.ref(request.project) if request and not settled else None
            self._to_finish = settled
            self._shown += 1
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
            except Abandoned:
                pass
            except S2FlowError as error:
                self.failed.emit(str(error))
            except Exception as error:  # whatever it is, the work so far must stay usable
                if is_gpu_out_of_memory(error):
                    if task.func == self._preview:  # the final picture would only ask again
                        self._to_finish = None
                    self.ran_out_of_memory.emit(task.args[0] if task.func == self._do else None)
                else:
                    log.exception("The worker failed")
                    self.failed.emit(f"{type(error).__name__}: {error}")
                self.learned.emit(1)
            del task  # or it would hold its project while the thread sleeps

    def _next(self) -> partial[None] | None:
        with self._wake:
            self._wake.wait_for(
                lambda: self._is_wanted_elsewhere() or self._quiet or self._to_finish
            )
            if self._jobs:
                return partial(self._do, self._jobs.popleft())
            if self._stopping:
                return None
            if request := self._to_preview:
                self._to_preview = None
                return partial(self._preview, request)
            if self._quiet:
                return partial(self._do_quietly, self._quiet.popleft())
            assert self._to_finish
            request, self._to_finish = self._to_finish, None
            return partial(self._finish, request, self._shown)

    def _is_wanted_elsewhere(self) -> bool:
        return bool(self._stopping or self._jobs or self._to_preview)

    def _do(self, job: Job) -> None:
        def report(message: str, fraction: float) -> None:
            if not job.writes and (job.cancelled or self._stopping):
                raise Abandoned
            self.progressed.emit(job.title if job.writes else message, fraction)

        try:
            report(job.title if self._editor else "Loading the models", 0)
            if self._editor is None or job.setup:
                self._editor = self._load(job.setup or self._setup, report)
                self._views = Views(self._editor)
                self.loaded.emit(Setup(self._editor.device, self._editor.models.name))
                report(job.title, 0)
            self.succeeded.emit(job, job.work(self._editor, report))
        finally:
            self.ended.emit(job)

    def _do_quietly(self, job: Job) -> None:
        def give_way(message: str, fraction: float) -> None:
            with self._wake:
                if job.cancelled:
                    raise Abandoned
                if self._is_wanted_elsewhere():
                    self._quiet.appendleft(job)
                    raise Abandoned

        assert self._editor
        give_way(job.title, 0)
        self.succeeded.emit(job, job.work(self._editor, give_way))

    def _load(self, setup: Setup, report: Progress) -> Editor:
        editor = s2flow_core.Editor(self._weights, setup.device, report, setup.models)
        if self._editor and editor.first_check and not editor.first_check.passed:
            raise ModelError(f"{editor.first_check} The models that you had stay in use.")
        return editor

    def _preview(self, request: Request) -> None:
        assert self._views
        with suppress(EditError):  # the final picture says why, and only once
            self._deliver(request, self._views.head(request.project))

    def _finish(self, request: Request, number: int) -> None:
        def yield_to_any(message: str, fraction: float) -> None:
            if self._is_wanted_elsewhere() or self._quiet or self._shown != number:
                raise Abandoned

        def yield_and_resume(message: str, fraction: float) -> None:
            with self._wake:
                is_last = self._shown == number
                self.learned.emit(fraction if message == LEARNING and is_last else 1)
                try:
                    yield_to_any(message, fraction)
                except Abandoned:
                    if is_last:
                        self._to_finish = request
                    raise

        editor, views, project = self._editor, self._views, request.project
        assert editor and views
        width, height = project.photo.size
        whole = Box(0, 0, height, width)
        try:
            editor.render(
                *project.current, "final", yield_and_resume, lambda _: self._preview(request)
            )
            if len(project.faces) > 1 or width * height > _QUICK_PIXELS:
                self._deliver(request, views.head(project, "final", yield_and_resume))
            pixels = views.whole(project, yield_and_resume)
        except EditError:
            self.learned.emit(1)
            self._deliver(request, View(views.without_edit(project), whole), final=True)
            raise
        self.learned.emit(1)
        self._deliver(request, View(pixels, whole), final=True)
        editor.prepare(project.current.portrait, yield_to_any)

    def _deliver(self, request: Request, view: View, final: bool = False) -> None:
        if (alpha := request.project.photo.alpha) is not None:
            size = view.pixels.shape[1::-1]
            alpha = cv2.resize(alpha[view.box.slices], size, interpolation=cv2.INTER_AREA)
        self.rendered.emit(Frame(request, final, Picture(view.pixels, alpha), view.box))
