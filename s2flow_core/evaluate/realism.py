"""Whether edits of real photos look real: likeness, dyed hair, and years."""

from collections.abc import Sequence
from statistics import fmean

import cv2
import numpy as np
import torch
from torch import Tensor

from ..document.edit import Edit
from ..document.portrait import Portrait
from ..editor import Editor
from ..imageops.colour import mean_lab
from ..imageops.filters import resized
from ..imageops.morphology import erode
from ..inversion.tune import tuned
from ..labels import MASK_SIDE, Label
from ..sliders.table import HAIR_COLOURS, SLIDERS
from .panel import PATCH_GRID, Panel
from .report import Row

_DYES = ("hair-blond", "hair-red", "hair-black")
_YEARS = (-15, 15, 30)
_NEAREST = 3
_LEAST_PATCHES = 20


def measure_likeness(editor: Editor, panel: Panel, portraits: Sequence[Portrait]) -> list[Row]:
    """Of the generator's own picture of each unedited face."""
    models, rows = editor.models, []
    for name, use_tuning in (("the latent alone", False), ("tuned", True)):
        identities, psnrs = [], []
        for portrait in portraits:
            generator = tuned(models.generator, portrait.fit.tuning if use_tuning else None)
            drawn = models.synthesis(models.tensor(portrait.fit.latent), generator).full
            identities.append(panel.similarity(portrait.crop, drawn))
            psnrs.append(cv2.PSNR(resized(portrait.crop, MASK_SIDE), resized(drawn, MASK_SIDE)))
        row: Row = {"generator": name, "faces": len(portraits)}
        rows.append(row | {"identity": fmean(identities), "PSNR": fmean(psnrs)})
    return rows


def measure_hair(editor: Editor, panel: Panel, portraits: Sequence[Portrait]) -> list[Row]:
    """How much further dyed hair is from other people's real hair than it was undyed."""
    heads = []
    for portrait in portraits:
        hair = erode(panel.parse(portrait.crop) == Label.HAIR, 4)
        cells = torch.tensor(resized(hair.astype(np.float32), PATCH_GRID) > 0.9).flatten()
        if cells.sum() >= _LEAST_PATCHES:
            heads.append((portrait, hair, cells, panel.patches(portrait.crop)[cells]))
    measured: dict[str, list[tuple[float, float]]] = {name: [] for name in _DYES}
    for index, (portrait, hair, cells, own) in enumerate(heads if len(heads) > 1 else ()):
        others = torch.cat([head[-1] for i, head in enumerate(heads) if i != index])
        for name in _DYES:
            dyed = editor.render(portrait, Edit(style={name: 1}))
            excess = _distance(panel.patches(dyed)[cells], others) - _distance(own, others)
            miss = np.linalg.norm(mean_lab(resized(dyed, MASK_SIDE), hair) - HAIR_COLOURS[name])
            measured[name].append((excess, float(miss)))
    return [
        {"slider": name, "faces": len(cases), "excess distance": fmean(x for x, _ in cases)}
        | {"ΔE": fmean(x for _, x in cases), "worst ΔE": max(x for _, x in cases)}
        for name, cases in measured.items()
        if cases
    ]


def _distance(patches: Tensor, others: Tensor) -> float:
    return float(1 - (patches @ others.T).topk(_NEAREST).values.mean())


def measure_years(editor: Editor, panel: Panel, portraits: Sequence[Portrait]) -> list[Row]:
    measured: dict[int, list[tuple[float, float]]] = {years: [] for years in _YEARS}
    for portrait in portraits:
        start = panel.years(portrait.crop)
        for years, cases in measured.items():
            crop = editor.render(portrait, Edit(style={"age": years / SLIDERS["age"].years}))
            cases.append((panel.years(crop) - start, panel.similarity(portrait.crop, crop)))
    return [
        {"years asked": years, "faces": len(cases), "years gained": fmean(x for x, _ in cases)}
        | {"error": fmean(abs(x - years) for x, _ in cases), "identity": fmean(x for _, x in cases)}
        for years, cases in measured.items()
    ]
