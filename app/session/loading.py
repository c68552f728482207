"""Bringing a shot into memory. This runs in the worker's thread."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from typing import TYPE_CHECKING

from s2flow_core import Edit, FileError, Project
from s2flow_core.document.archive import read_project
from s2flow_core.document.pasting import pasted
from s2flow_core.document.project import EditedFace
from s2flow_core.photo.photo import Photo, read_photo

from .document import Opened
from .picture import Picture
from .shoot import Shot
from .slot import Slot

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.models.outside import Progress


def project_of(
    editor: Editor, shot: Shot, slot: Slot, progress: Progress, face: int | None = None
) -> Project:
    """Without the edit that waits to be pasted on it."""
    if shot.parked:
        return _with_own_photo(editor.open_project(slot.file(shot.id), progress), shot)
    if shot.saved_as:
        shot.seen.note(shot.saved_as)  # before reading, so that a change meanwhile is not missed
        shot.found = None  # it may be another picture by now
        return _with_own_photo(editor.open_project(shot.saved_as, progress), shot)
    assert shot.source
    return project_from(editor, read_photo(shot.source), shot, progress, face)


def project_from(
    editor: Editor, photo: Photo, shot: Shot, progress: Progress, face: int | None = None
) -> Project:
    progress("Finding the face", 0)
    shot.found = editor.find_faces(photo)
    if not shot.found:
        return Project(photo)
    return Project.of((editor.guess(editor.parse(photo, face, shot.found)), Edit()))


def with_paste(
    editor: Editor, project: Project, shot: Shot, slot: Slot, progress: Progress
) -> Project | None:
    """With the edit that was last pasted on it, if there is one."""
    if not (shot.pasted and project.faces):
        return None
    source, edit = editor.open_project(slot.file(shot.pasted[-1]), progress).current
    target, over = project.current
    return project.with_edit(pasted(edit, source, target, over=over))


def opened(editor: Editor, project: Project, shot: Shot) -> Opened:
    photo = project.photo
    if shot.found is None:
        several = any(portrait.face_count > 1 for portrait, _ in project.faces)
        shot.found = editor.find_faces(photo) if several else []
    return Opened(project, shot, Picture(photo.pixels, photo.alpha), shot.found)


def _with_own_photo(project: Project, shot: Shot) -> Project:
    """The autosave holds no private metadata, so that comes from where it did at first."""
    photo = project.photo
    with suppress(FileError):  # the work does not depend on that file's still being there
        if shot.source:
            photo = read_photo(shot.source)
        elif shot.parked and shot.saved_as:
            photo = read_project(shot.saved_as).photo
    if photo is project.photo or not photo.has_same_pixels(project.photo):
        return project
    faces = tuple(EditedFace(replace(x, photo=photo), edit) for x, edit in project.faces)
    return replace(project, photo=photo, faces=faces)
