"""Edits of real photos, measured on the exported pixels."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path

import numpy as np
import torch
from PIL import Image
from tqdm import tqdm

from ..editing.edit import Edit
from ..editing.editor import Editor
from ..editing.fields import grown, resized
from ..errors import NoFaceError
from ..labels import CROP_SIDE, MASK_SIDE, Label
from .metrics import Identity, Measurement, following
from .strokes import STROKES

_STYLES = (
    ("age", -0.5),
    ("age", 0.5),
    ("gender", -0.5),
    ("gender", 0.5),
    ("hair-blond", 1),
    ("hair-red", 1),
)
_TILE = 384


@torch.no_grad()
def measure_photos(
    editor: Editor, paths: Sequence[Path], identity: Identity | None, sheets: Path | None, seed: int
) -> Iterator[Measurement]:
    rng = np.random.default_rng(seed)
    for path in tqdm(paths, "photos", disable=None):
        try:
            portrait = editor.open(path)
        except NoFaceError as error:
            print(error, file=sys.stderr)
            continue
        masks = {kind: stroke(portrait.mask, rng) for kind, stroke in STROKES.items()}
        edits = {kind: None if mask is None else Edit(mask) for kind, mask in masks.items()}
        edits |= {f"{name}={value}": Edit(style={name: value}) for name, value in _STYLES}
        backdrop = grown(portrait.mask == Label.BACKGROUND, -16) > 0
        original = resized(portrait.crop, MASK_SIDE)
        tiles = [original]
        for kind, edit in edits.items():
            if edit is None:
                tiles.append(np.zeros_like(original))
                continue
            crop = resized(portrait.face.crop(editor.compose(portrait, edit), CROP_SIDE), MASK_SIDE)
            tiles.append(crop)
            if edit.mask is not None:
                followed = following(portrait.mask, edit.mask, editor.models.parse(crop))
                yield kind, "following", followed
                yield "all strokes", "following", followed
            if identity:
                yield kind, "identity", identity.similarity(original, crop)
            if edit.mask is None and backdrop.any():
                yield (
                    kind,
                    "background change",
                    np.abs(crop.astype(int) - original)[backdrop].mean(),
                )
        if sheets:
            sheets.mkdir(parents=True, exist_ok=True)
            strip = np.hstack([resized(tile, _TILE) for tile in tiles])
            Image.fromarray(strip).save(sheets / f"{path.stem}.png")
