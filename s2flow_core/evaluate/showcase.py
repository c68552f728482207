"""The paper's other results, on generated faces. The tests check them and the docs show them."""

from collections.abc import Callable, Iterator
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np
from PIL import Image

from ..document.edit import Edit
from ..document.portrait import Portrait
from ..editor import Editor
from ..imageops.filters import resized
from ..labels import BROWS, EYES, FACE, MASK_SIDE, MIRRORED, PALETTE, Label, among
from ..masks.measures import midline_of
from ..masks.shaping import moved_onto, with_part_of, without
from .strokes import STROKES

_TILE = 192
# Seeds of faces that suit each edit.
_PLAIN, _SHORT_HAIRED, _TURNED, _OTHERS = 0, 14, 12, (7, 9, 21)


class Show(NamedTuple):
    portrait: Portrait
    edits: list[Edit]


class Showcase:
    def __init__(self, editor: Editor) -> None:
        self._editor, self._face = editor, cache(editor.sample)

    def joint(self) -> Show:
        face = self._face(_PLAIN)
        smile, glasses = (_stroked(face.mask, kind) for kind in ("smile", "glasses"))
        edits = [Edit(smile, {"age": 0.7}), Edit(glasses, {"hair-red": 1})]
        return Show(face, [*edits, Edit(_stroked(smile, "fringe"), {"hair-blond": 1})])

    def sequence(self) -> Show:
        """Five changes, and then each taken back."""
        face, masks = self._face(_PLAIN), [self._face(_PLAIN).mask]
        for kind in ("smile", "brows", "glasses"):
            masks.append(_stroked(masks[-1], kind))
        styles = [{"age": 0.5}, {"age": 0.5, "hair-red": 1}]
        there = [*map(Edit, masks), *(Edit(masks[-1], style) for style in styles)]
        back = [Edit(mask, styles[-1]) for mask in masks[-2::-1]]
        return Show(face, [*there[1:], *back, Edit(style={"hair-red": 1}), Edit(face.mask)])

    def parts(self) -> Show:
        """Gaze and raised brows."""
        face = self._face(_SHORT_HAIRED)
        masks = [_moved(face.mask, EYES, x, 0) for x in (-8, 8)]
        masks.append(_moved(face.mask, BROWS, 0, -10))
        return Show(face, [Edit(mask) for mask in masks])

    def frontal(self) -> Show:
        """One half of a turned face's mask, fitted to the middle and mirrored."""
        face = self._face(_TURNED)
        eye = np.nonzero(face.mask == Label.LEFT_EYE)[1].mean()
        cheek = np.nonzero(among(face.mask, FACE)[300])[0].max()
        places = (midline_of(face.mask), eye, cheek, MASK_SIDE - 1)
        half = face.mask[:, np.interp(range(256), (0, 63, 128, 200), places).astype(int)]
        return Show(face, [Edit(np.hstack([MIRRORED[half[:, ::-1]], half]))])

    def swap(self) -> Show:
        return Show(self._face(_PLAIN), [Edit(self._face(seed).mask) for seed in _OTHERS])

    def styles(self) -> Show:
        face = self._face(_PLAIN)
        return Show(face, [Edit(look=s.look) for s in self._editor.styles(face.mask, count=4)])

    def masks(self) -> Show:
        face = self._face(_PLAIN)
        samples = (
            (part, self._editor.gallery(part, face.mask, count=1)[0])
            for part in ("mouth", "glasses", "hair")
        )
        return Show(face, [Edit(with_part_of(face.mask, s.look.mask, part)) for part, s in samples])

    def __iter__(self) -> Iterator[Callable[[], Show]]:
        yield from (self.joint, self.sequence, self.parts, self.frontal, self.swap)
        yield from (self.styles, self.masks)


def write_showcase(editor: Editor, folder: Path) -> list[Path]:
    """Each picture starts with the unedited face. Every tile has its mask in a corner."""
    paths = []
    for make in Showcase(editor):
        portrait, edits = make()
        tiles = []
        for edit in (Edit(), *edits):
            tiles.append(resized(editor.render(portrait, edit), _TILE))
            tiles[-1][-64:, :64] = PALETTE[edit.painted_over(portrait.mask)[::8, ::8]]
        paths.append(folder / f"{make.__name__}.jpg")
        Image.fromarray(np.hstack(tiles)).save(paths[-1], quality=88)
    return paths


def _stroked(mask: np.ndarray, kind: str) -> np.ndarray:
    painted = STROKES[kind](mask, np.random.default_rng(0))
    return mask if painted is None else painted


def _moved(mask: np.ndarray, part: tuple[Label, ...], x: int, y: int) -> np.ndarray:
    region = among(mask, part)
    return moved_onto(without(mask, region), mask, region, np.array([[1.0, 0, x], [0, 1, y]]))
