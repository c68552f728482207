"""Whether each slider moves its own trait steadily, and leaves the rest of the face alone."""

from collections import defaultdict
from collections.abc import Iterable
from pathlib import Path
from statistics import fmean

import numpy as np
from PIL import Image

from ..document.edit import Edit
from ..document.portrait import Portrait
from ..editor import Editor
from ..imageops.colour import mean_lab
from ..imageops.filters import resized
from ..imageops.morphology import erode
from ..labels import EYES, Label
from ..sliders.table import HAIR_COLOURS, SLIDERS
from .metrics import confusion_of, mean_iou, skin_lab
from .panel import Panel, Reading
from .quality import TILE
from .report import Row

_TRAITS = {
    "age": ("Young", -1),
    "gender": ("Male", 1),
    "beard": ("No_Beard", -1),
    "makeup": ("Heavy_Makeup", 1),
}
_SHEET_FACES = 4


def measure_sliders(
    editor: Editor, panel: Panel, portraits: Iterable[Portrait], sheets: Path
) -> list[Row]:
    """Each is tried at every half step. All but `rising` and `reach` are of its ends."""
    measures: dict[str, dict[str, list[float]]] = defaultdict(lambda: defaultdict(list))
    confusions, strips = defaultdict(list), defaultdict(list)
    for portrait in portraits:
        before = panel.read(portrait.crop, perceptual=False)
        for name, slider in SLIDERS.items():
            values = np.arange(slider.low, slider.high + 0.25, 0.5).tolist()
            crops = (editor.render(portrait, Edit(style={name: value})) for value in values)
            readings = [
                panel.read(crop, perceptual=False) if value else before
                for value, crop in zip(values, crops, strict=True)
            ]
            scores = [trait_score(name, before, reading) for reading in readings]
            measures[name]["rising"] += (np.diff(scores) > 0).tolist()
            measures[name]["reach"].append(scores[-1] - scores[0])
            for end in (readings[0], readings[-1]):
                if end is not before:
                    confusions[name].append(confusion_of(before.mask, end.mask))
                    for key, value in _side_effects(before, end).items():
                        measures[name][key].append(value)
            strips[name].append(np.hstack([resized(reading.pixels, TILE) for reading in readings]))
    for name, rows in strips.items():
        Image.fromarray(np.vstack(rows[:_SHEET_FACES])).save(
            sheets / f"slider-{name}.jpg", quality=92
        )
    return [
        {"slider": name, "faces": len(strips[name]), "mIoU": mean_iou(np.sum(confusions[name], 0))}
        | {key: fmean(values) for key, values in measured.items()}
        for name, measured in measures.items()
    ]


def trait_score(name: str, before: Reading, after: Reading) -> float:
    """In log odds, or for hair in CIELAB units nearer its colour."""
    if name in HAIR_COLOURS:
        colour = mean_lab(after.pixels, erode(before.mask == Label.HAIR, 4))
        return -float(np.linalg.norm(colour - HAIR_COLOURS[name]))
    attribute, sign = _TRAITS[name]
    return sign * after.attributes[attribute]


def _side_effects(before: Reading, after: Reading) -> dict[str, float]:
    change = np.abs(after.pixels.astype(int) - before.pixels).mean(axis=2)
    regions = {
        "skin change": erode(before.mask == Label.SKIN, 8),
        "eye change": np.isin(before.mask, EYES),
        "background change": erode(before.mask == Label.BACKGROUND, 16),
    }
    effects = {key: float(change[region].mean()) for key, region in regions.items() if region.any()}
    old, new = (skin_lab(reading.pixels, before.mask) for reading in (before, after))
    effects["skin lightening"] = float(new[0] - old[0])
    if before.identity is not None and after.identity is not None:
        effects["identity distance"] = 1 - float(before.identity @ after.identity)
    return effects
