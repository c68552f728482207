"""The snapshots of the face on show."""

from itertools import count

from s2flow_core.document.project import Snapshot

from .document import Document


class Snapshots:
    def __init__(self, document: Document) -> None:
        self._document = document

    @property
    def of_this_face(self) -> list[Snapshot]:
        project = self._document.project
        return [x for x in project.snapshots if x.face == project.active] if project else []

    def take(self) -> None:
        project, taken = self._document.project, {x.name for x in self.of_this_face}
        assert project
        name = next(name for n in count(1) if (name := f"Snapshot {n}") not in taken)
        new = Snapshot(name, project.active, self._document.edit)
        self._document.set_snapshots("Snapshot", [*project.snapshots, new])

    def go_back_to(self, snapshot: Snapshot) -> None:
        self._document.apply(f"Back to {snapshot.name}", snapshot.edit)

    def rename(self, snapshot: Snapshot, name: str) -> None:
        self._replace("Rename the snapshot", snapshot, [snapshot._replace(name=name)])

    def remove(self, snapshot: Snapshot) -> None:
        self._replace("Remove the snapshot", snapshot, [])

    def _replace(self, step: str, old: Snapshot, new: list[Snapshot]) -> None:
        assert self._document.project
        snapshots = list(self._document.project.snapshots)
        index = snapshots.index(old)
        snapshots[index : index + 1] = new
        self._document.set_snapshots(step, snapshots)
