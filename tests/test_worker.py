"""The worker's scheduling, with an editor that only notes what it is asked."""

import threading
from types import SimpleNamespace

import numpy as np
import pytest

import s2flow_core
from app.session import worker as worker_module
from app.session.views import View
from app.session.worker import Job, Request, Setup, Worker
from s2flow_core import Edit, FileError, Project
from s2flow_core.box import Box
from s2flow_core.photo.photo import Photo

PIXELS = np.zeros((4, 4, 3), np.uint8)


class Bench:
    """It is the Editor and the Views. Work named in `held` waits in the middle until released."""

    device, models = "cpu", SimpleNamespace(name="compact")

    def __init__(self, qtbot):
        self.qtbot, self.done, self.errors = qtbot, [], []
        self.held, self._waiting, self._go = None, threading.Event(), threading.Event()
        self.worker = Worker(None, Setup())
        self.worker.failed.connect(self.errors.append)

    def step(self, name, progress=lambda *_: None):
        if name == self.held:
            self.held = None
            self._waiting.set()
            self._go.wait(20)
        progress(name, 0.5)
        self.done.append(name)

    def head(self, project):
        self.step(f"preview {project.current.edit.strength}")
        return View(PIXELS, Box.square(4))

    def render(self, portrait, edit, quality, progress, on_draft):
        self.step(f"final {edit.strength}", progress)

    def whole(self, project, progress):
        return PIXELS

    def prepare(self, portrait, progress):
        self.step("prepare", progress)

    def job(self, name, **options):
        job = Job(name, lambda _, progress: self.step(name, progress), print, **options)
        self.worker.submit(job)
        return job

    def show(self, strength, settled=True):
        portrait = SimpleNamespace(photo=Photo(PIXELS))
        self.worker.show(Request(Project.of((portrait, Edit(strength=strength))), settled))

    def hold(self, name, start):
        self.held = name
        start()
        assert self._waiting.wait(20)
        self.done.clear()

    def release_until(self, last):
        self._go.set()
        self.qtbot.waitUntil(lambda: last in self.done)
        return self.done


@pytest.fixture
def bench(qtbot, monkeypatch):
    bench = Bench(qtbot)
    monkeypatch.setattr(s2flow_core, "Editor", lambda *_: bench)
    monkeypatch.setattr(worker_module, "Views", lambda _: bench)
    bench.worker.start()
    bench.job("load")
    yield bench
    bench.worker.stop()


def test_jobs_go_first_then_only_the_newest_preview_then_thumbnails_then_the_final(bench):
    bench.hold("busy", lambda: bench.job("busy"))
    bench.job("tile", quiet=True)
    for strength in (0.1, 0.2, 0.3):
        bench.show(strength, settled=strength == 0.3)
    bench.job("open")
    order = ["busy", "open", "preview 0.3", "tile", "final 0.3", "prepare"]
    assert bench.release_until("prepare") == order


def test_a_final_picture_yields_to_a_newer_edit_for_good(bench):
    bench.hold("final 0.1", lambda: bench.show(0.1))
    bench.show(0.2)
    assert bench.release_until("prepare") == ["preview 0.2", "final 0.2", "prepare"]


@pytest.mark.parametrize("quiet", [False, True])
def test_a_final_picture_yields_to_a_job_and_is_then_made(bench, quiet):
    bench.hold("final 0.1", lambda: bench.show(0.1))
    bench.job("job", quiet=quiet)
    assert bench.release_until("prepare") == ["job", "final 0.1", "prepare"]


def test_a_face_that_has_left_the_screen_is_not_finished(bench):
    bench.hold("final 0.1", lambda: bench.show(0.1))
    bench.worker.show(None)
    bench.job("job")
    bench.release_until("job")
    bench.qtbot.wait(50)
    assert bench.done == ["job"]


def test_a_thumbnail_yields_to_a_preview_and_keeps_its_turn(bench):
    bench.hold("first", lambda: bench.job("first", quiet=True))
    bench.job("dropped", quiet=True).cancelled = True
    bench.job("second", quiet=True)
    bench.show(0.1, settled=False)
    assert bench.release_until("second") == ["preview 0.1", "first", "second"]


def test_it_outlives_a_failure_and_stopping_finishes_only_what_writes(bench):
    def fail(*_):
        raise FileError("No.")

    bench.worker.submit(Job("fail", fail, print))
    bench.hold("open", lambda: bench.job("open"))
    bench.job("save", writes=True)
    bench.job("tile", quiet=True)
    bench.show(0.1)
    threading.Timer(0.2, bench._go.set).start()
    bench.worker.stop()
    bench.qtbot.waitUntil(lambda: bench.errors == ["No."])
    assert bench.done == ["save"]
