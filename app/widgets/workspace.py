"""All that the window's menus and panels act on."""

from pathlib import Path

from PySide6.QtWidgets import QWidget

from ..session.autosave import Autosave
from ..session.document import Document
from ..session.scene import Scene
from ..session.shoot import Shoot
from ..session.snapshots import Snapshots
from ..session.worker import Setup, Worker
from ..tools import Toolbox
from .batch import Batch
from .canvas import Canvas
from .copying import Copying
from .exporting import Exporting
from .faces import Faces
from .files import Files
from .filmstrip import Filmstrip
from .jobs import Jobs
from .model_choice import ModelChoice
from .saving import Saving


class Workspace:
    def __init__(self, window: QWidget, weights: Path | None, setup: Setup) -> None:
        document, shoot = self.document, self.shoot = Document(), Shoot()
        self.worker, self.autosave = Worker(weights, setup), Autosave(document, shoot)
        self.scene, self.tools = Scene(document), Toolbox(document)
        for each in (self.worker, self.autosave, self.scene, self.tools, shoot, document):
            each.setParent(window)  # so that they go with it, in its thread
        self.snapshots = Snapshots(document)
        jobs = self.jobs = Jobs(self.worker)
        self.models = ModelChoice(window, self.worker, jobs, weights)
        self.files = Files(window, document, shoot, self.autosave, jobs)
        self.faces = Faces(window, document, jobs)
        self.batch = Batch(window, document, self.autosave, jobs)
        self.saving = Saving(window, document, shoot, jobs, self.batch)
        self.filmstrip = Filmstrip(document, shoot)
        self.exporting = Exporting(window, document, self.filmstrip, jobs, self.batch, self.saving)
        self.copying = Copying(window, document, self.filmstrip, self.autosave, jobs)
        self.canvas = Canvas(self.scene, self.tools, self.snapshots, jobs)

    def cancel(self) -> None:
        self.jobs.cancel()
        self.tools.cancel()
        self.canvas.compare(False)

    def close(self) -> None:
        self.jobs.cancel()
        self.worker.stop()
        self.autosave.close()
        self.filmstrip.thumbnails.close()
        self.document.blockSignals(True)
        self.document.history.blockSignals(True)  # it signals from its own destructor
