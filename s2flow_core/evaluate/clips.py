"""Edits against the truth: one frame of a clip is painted with another's mouth or eyes."""

from collections.abc import Iterator
from itertools import permutations
from pathlib import Path
from statistics import fmean
from typing import NamedTuple

import cv2
import numpy as np
import torch

from ..document.edit import Edit
from ..document.portrait import ParsedFace
from ..editor import Editor
from ..errors import FileError, NoFaceError
from ..imageops.filters import resized
from ..imageops.morphology import dilate
from ..labels import CROP_SIDE, EYES, LIPS_AND_MOUTH, Label, among
from ..masks.shaping import without
from ..photo.photo import Photo
from .panel import PATCH_GRID, Panel
from .report import Row

_FRAMES = 60  # of each clip, evenly spaced
_STILL = 0.95  # the share of the labels that must agree away from the part


class _Kind(NamedTuple):
    part: tuple[Label, ...]
    opening: tuple[Label, ...]
    least: int  # pixels that it must open by
    both_ways: bool


_KINDS = {
    "mouths": _Kind(LIPS_AND_MOUTH, (Label.MOUTH,), 700, True),
    "opened eyes": _Kind(EYES, EYES, 500, False),
}


class Pair(NamedTuple):
    kind: str
    start: ParsedFace
    painted: np.ndarray
    truth: np.ndarray  # the other frame, in the first's alignment


def measure_clips(editor: Editor, panel: Panel, folder: Path) -> list[Row]:
    """The distance to the true frame near the strokes, as a share of that with no edit."""
    if not (paths := sorted(folder.glob("*.mp4"))):
        raise FileError(f"{folder} has no MP4 clips.")
    shares: dict[str, list[float]] = {kind: [] for kind in _KINDS}
    for path in paths:
        for pair in pairs_in(editor, path):
            edited = editor.render(editor.fit(pair.start), Edit(pair.painted))
            shares[pair.kind].append(share_left(panel, pair, edited))
    return [
        {"edit": kind, "pairs": len(each), "distance left": fmean(each)}
        for kind, each in shares.items()
        if each
    ]


def share_left(panel: Panel, pair: Pair, edited: np.ndarray) -> float:
    near = dilate(pair.painted != pair.start.mask, 12).astype(np.float32)
    cells = torch.tensor(resized(near, PATCH_GRID) > 0.3).flatten()
    truth = panel.patches(pair.truth)[cells]
    left, whole = (
        1 - (panel.patches(x)[cells] * truth).sum(dim=1).mean() for x in (edited, pair.start.crop)
    )
    return float(left / whole)


def pairs_in(editor: Editor, path: Path) -> Iterator[Pair]:
    """For each kind, the two frames that differ most in it while the head stays still."""
    faces = list(_faces_in(editor, path))
    for name, kind in _KINDS.items():
        areas = [int(among(face.mask, kind.opening).sum()) for face in faces]
        ranked = sorted(permutations(range(len(faces)), 2), key=lambda x: areas[x[0]] - areas[x[1]])
        for shut, wide in ranked:
            if areas[wide] - areas[shut] < kind.least:
                break
            if faces[shut].face.distance_to(faces[wide].face) > 0.04:
                continue
            if pair := _pair(editor, name, faces[shut], faces[wide]):
                yield pair
                if kind.both_ways and (back := _pair(editor, name, faces[wide], faces[shut])):
                    yield back
                break


def _pair(editor: Editor, name: str, start: ParsedFace, end: ParsedFace) -> Pair | None:
    part, truth = _KINDS[name].part, start.face.crop(end.photo.pixels, CROP_SIDE)
    labels = editor.models.parse(resized(truth, len(start.mask)))
    old, new = among(start.mask, part), among(labels, part)
    if (labels == start.mask)[~(old | new)].mean() < _STILL:
        return None
    return Pair(name, start, np.where(new, labels, without(start.mask, old)), truth)


def _faces_in(editor: Editor, path: Path) -> Iterator[ParsedFace]:
    clip = cv2.VideoCapture(str(path))
    count = int(clip.get(cv2.CAP_PROP_FRAME_COUNT))
    for index in range(count):
        read, frame = clip.read()
        if read and index % -(-count // _FRAMES) == 0:
            try:
                yield editor.parse(Photo(cv2.cvtColor(frame, cv2.COLOR_BGR2RGB)))
            except NoFaceError:
                continue
