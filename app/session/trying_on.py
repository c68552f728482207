"""What a choice from the gallery does to an edit, and how it would look."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from s2flow_core import BorrowedPart, Edit, Look, with_part_of
from s2flow_core.box import Box
from s2flow_core.document.entries import without_entry
from s2flow_core.labels import MASK_SIDE
from s2flow_core.masks.wide import in_crop

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.document.portrait import Portrait
    from s2flow_core.gallery import Sample
    from s2flow_core.models.outside import Progress

STYLE = "style"
PAGE = 12
_TILE_SIDE = 192

Choice = Look | BorrowedPart  # of a part, a Look gives only its shape


class Kind(NamedTuple):
    title: str
    box: Box  # the square of the crop's mask that shows it best; it may reach past the crop
    with_look: bool = False  # a generated one arrives as it looks, and not only as a shape


KINDS = {
    "glasses": Kind("Glasses", Box(96, 96, 416, 416), True),
    "hair": Kind("Hairstyles", Box(-50, -70, 602, 582), True),
    "mouth": Kind("Mouths", Box(240, 136, 480, 376)),
    "eyes": Kind("Eyes", Box(120, 136, 360, 376)),
    "brows": Kind("Brows", Box(96, 120, 368, 392)),
    "nose": Kind("Noses", Box(184, 144, 408, 368)),
    STYLE: Kind("Styles (a new person)", Box.square(MASK_SIDE)),
}


def samples_of(
    editor: Editor, kind: str, portrait: Portrait, page: int, progress: Progress
) -> list[Sample]:
    """A page is the same on every photo: parts come from the faces that look straightest ahead."""
    if kind == STYLE:
        return editor.styles(portrait.mask, page, PAGE, progress)
    return editor.gallery(kind, np.zeros_like(portrait.mask), page, PAGE, progress)


def choice_of(editor: Editor, kind: str, look: Look) -> Choice:
    return editor.borrow(look, kind) if KINDS[kind].with_look else look


def without(edit: Edit, wide: np.ndarray, kind: str) -> Edit:
    """With the face's own part, or its own style."""
    for key in ("look",) if kind == STYLE else (f"paint:{kind}", f"part:{kind}"):
        edit = without_entry(edit, wide, key)
    return edit


def wearing(edit: Edit, wide: np.ndarray, kind: str, choice: Choice) -> Edit:
    """In place of whatever was chosen or painted for that part before."""
    edit = without(edit, wide, kind)
    if isinstance(choice, BorrowedPart):
        return replace(edit, parts={**edit.parts, kind: choice})
    if kind == STYLE:
        return replace(edit, look=choice)
    return edit.repainted(with_part_of(in_crop(edit.painted_over(wide)), choice.mask, kind), wide)


def tile_of(
    editor: Editor, portrait: Portrait, edit: Edit, kind: str, look: Look, progress: Progress
) -> np.ndarray:
    edit = wearing(edit, portrait.wide_mask, kind, choice_of(editor, kind, look))
    shown = portrait.face.part(KINDS[kind].box, MASK_SIDE)
    view = shown.crop(portrait.photo.pixels, _TILE_SIDE)
    return editor.render_view(portrait, edit, view, shown, "preview", progress)
