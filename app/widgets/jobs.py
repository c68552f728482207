"""The window's side of the worker's jobs: their progress, their results and Cancel."""

from weakref import WeakSet

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QHBoxLayout, QLabel, QProgressBar, QToolButton, QWidget

from s2flow_core.document.portrait import LEARNING

from ..session.worker import Job, Worker


class Jobs(QWidget):
    told = Signal(str)
    changed = Signal()

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self.pending: list[Job] = []
        self._for_document: WeakSet[Job] = WeakSet()
        self._has_models = False
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(160)
        self._bar.setAccessibleName("Progress")
        self.cancel_button = QToolButton()
        self.cancel_button.setText("Cancel")
        self.cancel_button.clicked.connect(lambda: self.cancel())
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self._bar)
        row.addWidget(self.cancel_button)
        worker.loaded.connect(self._on_loaded)
        worker.progressed.connect(self._on_progress)
        worker.succeeded.connect(self._on_success)
        worker.ended.connect(self._on_end)

    @property
    def replacing(self) -> bool:
        return any(job.replaces and not job.cancelled for job in self.pending)

    def start(self, job: Job, for_document: bool = False) -> None:
        """A job `for_document` is of no use once another photo or face is wanted."""
        if job.quiet:
            self._worker.submit(job)
            return
        if job.replaces:
            self.supersede()
        if job.replaces or for_document:
            self._for_document.add(job)
        self.pending.append(job)
        self._on_progress(job.title, 0)
        self._worker.submit(job)
        self._refresh()

    def supersede(self) -> None:
        """Drops the jobs for the document. Downloads, sliders and changes of models go on."""
        for job in self.pending:
            if job not in self._for_document:
                continue
            if self._has_models:
                job.cancelled = True
            else:  # it is fetching the models, which its successor needs as well
                job.work, job.then, job.replaces = lambda *_: None, lambda _: None, False
        self._refresh()

    def cancel(self, only: Job | None = None) -> None:
        for job in [only] if only else self.pending:
            job.cancelled = not job.writes
        self._refresh()

    def _refresh(self) -> None:
        live = [job for job in self.pending if not job.cancelled]
        self.setVisible(bool(live))
        self.cancel_button.setEnabled(any(not job.writes for job in live))
        self.changed.emit()

    @Slot(object)
    def _on_loaded(self, _: object) -> None:
        self._has_models = True

    @Slot(str, float)
    def _on_progress(self, message: str, fraction: float) -> None:
        self.told.emit(f"{message}…")
        self._bar.setMaximum(100 if fraction else 0)
        self._bar.setValue(round(100 * fraction))

    @Slot(object, object)
    def _on_success(self, job: Job, result: object) -> None:
        if not job.cancelled:
            if not job.quiet:
                self.told.emit("")
            job.then(result)

    @Slot(object)
    def _on_end(self, job: Job) -> None:
        self.pending.remove(job)
        if job.cancelled:
            self.told.emit("" if job in self._for_document else "Cancelled")
        self._refresh()
        job.afterwards()


class Learning(QLabel):
    """Shows while the generator is tuned to a face. That is no job: painting goes on meanwhile."""

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self.fraction = 0.0
        self.setToolTip("You can paint meanwhile. The finished picture follows this.")
        self.hide()
        worker.learned.connect(self._show)

    @Slot(float)
    def _show(self, fraction: float) -> None:
        self.fraction = fraction
        self.setText(f"{LEARNING}… {fraction:.0%}")
        self.setVisible(fraction < 1)
