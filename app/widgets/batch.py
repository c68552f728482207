"""Writing a file for each of many photos, with progress, Cancel and a list of failures."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, count
from pathlib import Path
from typing import TYPE_CHECKING

from PySide6.QtCore import Qt, Signal, Slot
from PySide6.QtWidgets import (
    QDialog,
    QDialogButtonBox,
    QPlainTextEdit,
    QProgressBar,
    QVBoxLayout,
    QWidget,
)

from s2flow_core import NoFaceError, Project, S2FlowError
from s2flow_core.document.portrait import LEARNING
from s2flow_core.errors import reason_for

from ..session import loading
from ..session.autosave import Autosave
from ..session.document import Document
from ..session.shoot import Shot
from ..session.worker import Abandoned, Job
from .jobs import Jobs
from .panels import styled_label

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.models.outside import Progress

    Write = Callable[[Editor, Shot, Project, Progress], Path]

_Button = QDialogButtonBox.StandardButton


@dataclass
class Outcome:
    written: dict[Shot, Path] = field(default_factory=dict)
    failures: list[str] = field(default_factory=list)


def free_path(folder: Path, stem: str, suffix: str, is_taken: Callable[[Path], bool]) -> Path:
    names = chain([stem], (f"{stem}-{number}" for number in count(2)))
    return next(path for name in names if not is_taken(path := folder / (name + suffix)))


class Batch:
    def __init__(self, window: QWidget, document: Document, autosave: Autosave, jobs: Jobs) -> None:
        self._window, self._document, self._autosave, self._jobs = window, document, autosave, jobs

    def run(
        self,
        verbs: tuple[str, str],
        shots: list[Shot],
        write: Write,
        then: Callable[[Outcome], None] = lambda _: None,
    ) -> None:
        """One photo is in memory at a time. `then` follows however it ends."""
        self._jobs.supersede()  # the photo on show must stay the one that it is now
        document, slot, outcome = self._document, self._autosave.slot, Outcome()
        shown, shown_project, kept = document.shot, document.project, self._autosave.keep()
        dialog = BatchDialog(self._window, verbs[0], len(shots))

        def write_one(editor: Editor, shot: Shot, progress: Progress) -> Path:
            project = shown_project if shot is shown else None
            if project is None:
                project = loading.project_of(editor, shot, slot, progress)
                project = loading.with_paste(editor, project, shot, slot, progress) or project
            if not project.faces:
                raise NoFaceError("No face found.")
            return write(editor, shot, project, progress)

        def work(editor: Editor, progress: Progress) -> None:
            def report(index: int, message: str, fraction: float) -> None:
                title = f"{verbs[0]} {index + 1} of {len(shots)}: {shots[index].name}"
                progress(title, (index + fraction * (message == LEARNING)) / len(shots))
                dialog.advanced.emit(title, index + fraction * (message == LEARNING))

            kept.exception()  # waits for copied edits to be written
            for index, shot in enumerate(shots):
                report(index, "", 0)
                try:
                    outcome.written[shot] = write_one(editor, shot, partial(report, index))
                except Abandoned:
                    raise
                except Exception as error:  # whatever one photo does, the rest are still wanted
                    cause = error if isinstance(error, S2FlowError) else reason_for(error)
                    outcome.failures.append(f"{shot.name}: {cause}")

        def finish() -> None:
            summary = f"{verbs[1]} {len(outcome.written)} of {len(shots)}"
            if len(folders := {path.parent for path in outcome.written.values()}) == 1:
                summary += f" to {folders.pop()}"
            self._jobs.told.emit(summary)
            dialog.finish(summary, outcome.failures)
            then(outcome)

        job = Job(verbs[0], work, lambda _: None, afterwards=finish)
        dialog.cancelled.connect(partial(self._jobs.cancel, job))
        dialog.open()
        self._jobs.start(job)


class BatchDialog(QDialog):
    advanced = Signal(str, float)  # from the worker's thread
    cancelled = Signal()

    def __init__(self, window: QWidget, title: str, total: int) -> None:
        super().__init__(window)
        self.setWindowTitle(title)
        self.setAttribute(Qt.WidgetAttribute.WA_DeleteOnClose)
        self.setMinimumWidth(480)
        self._running = True
        self.label = styled_label(f"{title}…", "title")
        self.label.setWordWrap(True)
        self.bar = QProgressBar(maximum=100 * total, value=0, textVisible=False)
        self.bar.setAccessibleName("Progress")
        self.failures = QPlainTextEdit(readOnly=True)
        self.failures.setAccessibleName("Failures")
        self.buttons = QDialogButtonBox(_Button.Cancel)
        column = QVBoxLayout(self)
        for widget in (self.label, self.bar, self.failures, self.buttons):
            column.addWidget(widget)
        self.failures.hide()
        self.buttons.rejected.connect(self.reject)
        self.advanced.connect(self._show_progress)

    def reject(self) -> None:
        """It stays until the work has really stopped."""
        if self._running:
            self.buttons.setEnabled(False)
            self.cancelled.emit()
        else:
            super().reject()

    def finish(self, summary: str, failures: list[str]) -> None:
        self._running = False
        if not failures:
            self.accept()
            return
        self.label.setText(f"{summary}. These failed:")
        self.failures.setPlainText("\n".join(failures))
        self.failures.show()
        self.bar.hide()
        self.buttons.setStandardButtons(_Button.Close)
        self.buttons.setEnabled(True)
        self.adjustSize()

    @Slot(str, float)
    def _show_progress(self, title: str, done: float) -> None:
        self.label.setText(title)
        self.bar.setValue(max(self.bar.value(), round(100 * done)))
