"""A photo and the faces being edited in it."""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import TYPE_CHECKING, NamedTuple

from ..errors import EditError
from ..photo.photo import Photo
from .edit import Edit

if TYPE_CHECKING:
    from .portrait import Portrait

PROJECT_SUFFIX = ".s2flow"


class EditedFace(NamedTuple):
    portrait: Portrait
    edit: Edit


class Snapshot(NamedTuple):
    """An edit that is kept to compare with or go back to."""

    name: str
    face: int  # its index in the project
    edit: Edit


@dataclass(frozen=True, eq=False)
class Project:
    photo: Photo
    faces: tuple[EditedFace, ...] = ()
    active: int = 0  # the face that crop exports and the window show
    snapshots: tuple[Snapshot, ...] = ()

    @classmethod
    def of(cls, *faces: tuple[Portrait, Edit]) -> Project:
        """From (portrait, edit) pairs of one photo."""
        if not faces:
            raise EditError("A project needs a face.")
        photo = faces[0][0].photo
        if not all(photo.has_same_pixels(portrait.photo) for portrait, _ in faces):
            raise EditError("A project's faces must all come from one photo.")
        return cls(photo, tuple(EditedFace(*face) for face in faces))

    @property
    def current(self) -> EditedFace:
        if not self.faces:
            raise EditError("This project has no face yet.")
        return self.faces[self.active]

    @property
    def in_order(self) -> list[EditedFace]:
        """From left to right. Two edits may reach the same background, so they go on in this."""
        return sorted(self.faces, key=lambda each: each.portrait.face.centre.real)

    def with_face(self, index: int, portrait: Portrait, edit: Edit) -> Project:
        """With that face replaced, or added at the end, and active."""
        faces = (*self.faces[:index], EditedFace(portrait, edit), *self.faces[index + 1 :])
        return replace(self, faces=faces, active=index)

    def with_edit(self, edit: Edit) -> Project:
        return self.with_face(self.active, self.current.portrait, edit)

    def is_like(self, other: Project) -> bool:
        """The same work, whichever face is active."""
        return (
            self.photo is other.photo
            and self.snapshots == other.snapshots
            and len(self.faces) == len(other.faces)
            and all(
                ours.portrait is theirs.portrait
                and ours.edit.is_like(theirs.edit, ours.portrait.wide_mask)
                for ours, theirs in zip(self.faces, other.faces, strict=True)
            )
        )
