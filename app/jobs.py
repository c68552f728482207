"""The window's side of the worker's jobs: their progress, their results and Cancel."""

from PySide6.QtCore import Signal, Slot
from PySide6.QtWidgets import QHBoxLayout, QProgressBar, QToolButton, QWidget

from .worker import Job, Worker


class Jobs(QWidget):
    told = Signal(str)
    changed = Signal()

    def __init__(self, worker: Worker) -> None:
        super().__init__()
        self._worker = worker
        self.pending: list[Job] = []
        self._bar = QProgressBar(textVisible=False)
        self._bar.setFixedWidth(160)
        self._bar.setAccessibleName("Progress")
        self.cancel_button = QToolButton()
        self.cancel_button.setText("Cancel")
        self.cancel_button.clicked.connect(self.cancel)
        row = QHBoxLayout(self)
        row.setContentsMargins(0, 0, 0, 0)
        row.addWidget(self._bar)
        row.addWidget(self.cancel_button)
        worker.progressed.connect(self._on_progress)
        worker.succeeded.connect(self._on_success)
        worker.ended.connect(self._on_end)

    @property
    def replacing(self) -> bool:
        return any(job.replaces and not job.cancelled for job in self.pending)

    def start(self, job: Job) -> None:
        if job.replaces:
            self.cancel()
        self.pending.append(job)
        self._on_progress(job.title, 0)
        self._worker.submit(job)
        self._refresh()

    def cancel(self) -> None:
        for job in self.pending:
            job.cancelled = not job.writes
        self._refresh()

    def _refresh(self) -> None:
        live = [job for job in self.pending if not job.cancelled]
        self.setVisible(bool(live))
        self.cancel_button.setEnabled(any(not job.writes for job in live))
        self.changed.emit()

    @Slot(str, float)
    def _on_progress(self, message: str, fraction: float) -> None:
        self.told.emit(f"{message}…")
        self._bar.setMaximum(100 if fraction else 0)
        self._bar.setValue(round(100 * fraction))

    @Slot(object, object)
    def _on_success(self, job: Job, result: object) -> None:
        if not job.cancelled:
            self.told.emit("")
            job.then(result)

    @Slot(object)
    def _on_end(self, job: Job) -> None:
        self.pending.remove(job)
        if job.cancelled:
            self.told.emit("Cancelled")
        self._refresh()
