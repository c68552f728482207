"""Changing the model set or the device while the work stays open."""

from collections.abc import Callable
from functools import partial
from pathlib import Path

from PySide6.QtCore import QObject, Signal, Slot
from PySide6.QtWidgets import QWidget

from s2flow_core.models.stylegan2_files import check_record, stylegan2_source

from ..session.state import settings
from ..session.worker import Job, Setup, Worker
from . import dialogs
from .jobs import Jobs

TITLES = {"compact": "Compact", "stylegan2": "StyleGAN2 + e4e"}


class ModelChoice(QObject):
    changed = Signal()

    def __init__(self, window: QWidget, worker: Worker, jobs: Jobs, weights: Path | None) -> None:
        super().__init__(window)
        self._window, self._jobs, self._weights = window, jobs, weights
        self.setup = Setup()
        self._asking = False
        worker.loaded.connect(self._on_loaded)
        worker.ran_out_of_memory.connect(self._on_out_of_memory)

    def __str__(self) -> str:
        if not (self.setup.models and self.setup.device):
            return ""
        return f"{TITLES[self.setup.models]} on {self.setup.device.upper()}"

    def choose(self, models: str) -> None:
        if models != self.setup.models and (models == "compact" or self._may_download()):
            remember = partial(settings().setValue, "models", models)
            self._switch(self.setup._replace(models=models), lambda _: remember())
        self.changed.emit()

    def check(self) -> None:
        self._jobs.start(
            Job(
                "Checking the models",
                lambda editor, progress: str(editor.self_check(progress)),
                partial(dialogs.tell, self._window),
            )
        )

    def _may_download(self) -> bool:
        source = stylegan2_source(self._weights)
        if source.sha256 is None or source.cached.exists():
            return True
        return dialogs.ask(
            self._window,
            "Download the paper's own models, StyleGAN2 and e4e? They take 1.2 GB, come from "
            "huggingface.co, and are for non-commercial use only.",
        )

    def _switch(self, setup: Setup, then: Callable[[None], None]) -> None:
        self._jobs.start(Job("Loading the models", lambda *_: None, then, setup=setup))

    @Slot(object)
    def _on_loaded(self, setup: Setup) -> None:
        from s2flow_core.models.devices import device_faults  # torch has loaded by now

        if self.setup.device is None and (faults := device_faults()):
            dialogs.show_error(self._window, " ".join(faults))
        self.setup = setup
        self.changed.emit()
        on_cuda = str(setup.device).startswith("cuda")
        if on_cuda and not check_record(self._weights).exists() and not settings().value("offered"):
            settings().setValue("offered", True)
            self.choose("stylegan2")

    @Slot(object)
    def _on_out_of_memory(self, job: Job | None) -> None:
        if self._asking:  # every request in the queue fails the same way
            return
        self._asking = True
        accepted = dialogs.ask(
            self._window,
            "The graphics card has run out of memory. Your work is intact. Go on with the CPU?",
        )
        self._asking = False
        if accepted:
            setup = (job and job.setup) or self.setup
            self._switch(setup._replace(device="cpu"), lambda _: None)
            if job and not job.setup:
                self._jobs.start(job)
