"""Finding the face that a mask file was made for."""

from __future__ import annotations

from typing import TYPE_CHECKING

from ..masks.files import MaskFile
from ..masks.repainting import SAME_FACE, centre_of
from ..photo.face import Face
from .project import Project

if TYPE_CHECKING:
    from ..editor import Editor
    from .portrait import ParsedFace


def find_owner(
    editor: Editor, project: Project, mask: MaskFile, number: int | None = None
) -> tuple[ParsedFace, MaskFile]:
    """One of the project's portraits or another face of its photo, unless `number` names it."""
    photo, mask = project.photo, mask.for_photo(project.photo)
    fits = mask.size == photo.size
    if fits and number is None and (centre := centre_of(mask)) is not None:
        owner = _nearest(editor, project, mask, centre)
    else:
        owner = project.current.portrait if project.faces else editor.parse(photo, number)
    return owner, mask


def _nearest(editor: Editor, project: Project, mask: MaskFile, centre: complex) -> ParsedFace:
    def farness(face: Face) -> float:
        return abs(face.centre - centre) / face.side

    photo = project.photo
    known = min((each for each, _ in project.faces), key=lambda p: farness(p.face), default=None)
    if known and farness(known.face) < SAME_FACE:
        return known
    found = editor.find_faces(photo)
    if mask.origin and all(farness(face) > SAME_FACE for face in found):  # it was placed by hand
        found = [*found, mask.origin.face]
    if not found:
        return known or editor.parse(photo, None, found)
    best = min(found, key=farness)
    if known and (
        abs(known.face.centre - best.centre) < SAME_FACE * best.side
        or farness(known.face) < farness(best)
    ):
        return known
    return editor.parse(photo, 1 + found.index(best), found)
