"""The pictures that the window shows: the head while it is being edited, and then the export."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple
from weakref import WeakKeyDictionary

import cv2
import numpy as np

from s2flow_core import Edit, Project
from s2flow_core.box import Box
from s2flow_core.document.project import EditedFace
from s2flow_core.labels import EARS, FACE, HEADWEAR, among
from s2flow_core.masks.wide import frame_of
from s2flow_core.models.outside import Progress, no_progress
from s2flow_core.photo.face import Face

if TYPE_CHECKING:
    from s2flow_core import Editor
    from s2flow_core.document.portrait import Portrait
    from s2flow_core.editor import Quality

PREVIEW_PIXELS = 720**2
_STEP = 16  # in mask pixels, so that a stroke seldom moves the head's box
_MARGIN = 0.06  # of the aligned square's side


class View(NamedTuple):
    pixels: np.ndarray
    box: Box  # of the photo, that they cover


def head_box(portrait: Portrait, *masks: np.ndarray) -> Box:
    """The upright part of the photo with the face, all hair in these wide masks, and any change."""
    face, (width, height) = portrait.face, portrait.photo.size
    small = [np.ascontiguousarray(mask[_STEP // 2 :: _STEP, _STEP // 2 :: _STEP]) for mask in masks]
    head = np.any([among(x, (*FACE, *EARS, *HEADWEAR)) | (x != small[0]) for x in small], axis=0)
    y, x = np.nonzero(head)
    points = frame_of(face).matrix(len(head)) @ np.stack([x, y, np.ones_like(x)])
    centre, margin = np.array([[face.centre.real], [face.centre.imag]]), _MARGIN * face.side
    square = centre + np.array([-1, 1]) * face.side / 2
    points = np.hstack([points - margin, points + margin, square]) + 0.5
    left, top = np.floor(points.min(axis=1)).clip(0, (width - 1, height - 1)).astype(int).tolist()
    right, bottom = np.ceil(points.max(axis=1)).clip(1, (width, height)).astype(int).tolist()
    return Box(top, left, bottom, right)


def reduced(pixels: np.ndarray, box: Box, most_pixels: int) -> View:
    width, height = box.size
    scale = min(1, (most_pixels / (width * height)) ** 0.5)
    size = max(1, round(width * scale)), max(1, round(height * scale))
    return View(cv2.resize(pixels[box.slices], size, interpolation=cv2.INTER_AREA), box)


def edited_view(
    editor: Editor,
    portrait: Portrait,
    edit: Edit,
    view: View,
    quality: Quality = "preview",
    progress: Progress = no_progress,
) -> View:
    half = view.box.size[1] / 2
    shown = Face(complex(view.box.left, view.box.top) + (half - 0.5) * (1 + 1j), half)
    pixels = editor.render_view(portrait, edit, view.pixels, shown, quality, progress)
    return View(pixels, view.box)


@dataclass
class _Backdrop:
    """The photo with every face edited but the one on show."""

    others: tuple[EditedFace, ...]
    pixels: np.ndarray
    complete: bool = False  # until then it is the unedited photo
    view: View | None = None


class Views:
    """It belongs to the worker's thread. What it keeps goes when the face on show does."""

    def __init__(self, editor: Editor) -> None:
        self._editor = editor
        self._kept: WeakKeyDictionary[Portrait, _Backdrop] = WeakKeyDictionary()

    def head(
        self, project: Project, quality: Quality = "preview", progress: Progress = no_progress
    ) -> View:
        (portrait, edit), backdrop = project.current, self._backdrop(project)
        wide = portrait.wide_mask
        box = head_box(portrait, edit.start_from(wide), edit.painted_over(wide))
        if backdrop.view is None or backdrop.view.box != box:
            backdrop.view = reduced(backdrop.pixels, box, PREVIEW_PIXELS)
        return edited_view(self._editor, portrait, edit, backdrop.view, quality, progress)

    def whole(self, project: Project, progress: Progress) -> np.ndarray:
        """What an export would hold."""
        backdrop = self._backdrop(project)
        if backdrop.others and not backdrop.complete:
            others = Project(project.photo, backdrop.others)
            backdrop.pixels = self._editor.compose_project(others, progress)
            backdrop.complete, backdrop.view = True, None
        return self._editor.compose_project(project, progress)

    def without_edit(self, project: Project) -> np.ndarray:
        return self._backdrop(project).pixels

    def _backdrop(self, project: Project) -> _Backdrop:
        portrait = project.current.portrait
        others = tuple(face for face in project.faces if face.portrait is not portrait)
        if portrait not in self._kept or self._kept[portrait].others != others:
            self._kept = WeakKeyDictionary({portrait: _Backdrop(others, project.photo.pixels)})
        return self._kept[portrait]
