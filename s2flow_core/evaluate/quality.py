"""Making each case's edit in every way that is compared, and measuring the results."""

import sys
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass

import numpy as np
import torch

from ..document.edit import Edit
from ..editor import Editor
from ..imageops.filters import resized
from ..labels import CROP_SIDE, Label
from ..masks.measures import following
from ..nets.embedder import EMBEDDER_SIDE
from ..nets.flow import Flow
from ..nets.layers import resize_labels
from .cases import Case
from .metrics import accuracy, confusion_of, skin_lab, skin_tone
from .panel import Panel, Reading

NOTHING, RAW, FULL = "doing nothing", "flow, raw render", "full pipeline"
TILE = 256


@dataclass(frozen=True)
class Outcome:
    measures: dict[str, float]
    confusion: np.ndarray
    features: np.ndarray
    tile: np.ndarray


@dataclass(frozen=True)
class Result:
    benchmark: str
    kind: str
    name: str
    groups: tuple[str, ...]
    painted: np.ndarray  # at the size of a tile
    outcomes: dict[str, Outcome]  # by method


@torch.no_grad()
def measure_cases(
    editor: Editor, panel: Panel, cases: Iterable[Case], rivals: Mapping[str, Flow]
) -> Iterator[Result]:
    """`rivals` are other flows, whose raw renders get rows of their own."""
    models, last, before = editor.models, None, None
    for case in cases:
        portrait = case.portrait
        if obstacle := portrait.obstacle(case.start):
            print(f"{case.name}: {obstacle}", file=sys.stderr)
            continue
        if portrait is not last or before is None:
            last, before = portrait, panel.read(portrait.crop)
        edited = editor.compose(portrait, Edit(case.painted, corrected=case.start))
        crops = {FULL: portrait.face.crop(edited, CROP_SIDE)}
        masks = torch.cat([models.tensor(case.start), models.tensor(case.painted)])
        latent, w = models.tensor(portrait.fit.latent), models.tensor(portrait.fit.w)
        for name, flow in {RAW: models.flow, **rivals}.items():
            code, new_code = flow.embedder(resize_labels(masks, EMBEDDER_SIDE)).chunk(2)
            step = flow.decode(flow.encode(w, code), new_code) - w
            crops[name] = models.synthesis(latent + step[:, None]).full
        outcomes = {NOTHING: _outcome(panel, case, before, before)}
        for name in (RAW, FULL, *rivals):
            outcomes[name] = _outcome(panel, case, before, panel.read(crops[name]))
        small = case.painted[:: len(case.painted) // TILE, :: len(case.painted) // TILE].copy()
        yield Result(case.benchmark, case.kind, case.name, _groups(before), small, outcomes)


def _outcome(panel: Panel, case: Case, before: Reading, after: Reading) -> Outcome:
    confusion = confusion_of(case.painted, after.mask)
    old_skin, new_skin = (skin_lab(r.pixels, before.mask, after.mask) for r in (before, after))
    old_male, new_male = (1 / (1 + np.exp(-r.attributes["Male"])) for r in (before, after))
    measures = {
        "following": following(case.start, case.painted, after.mask),
        "accuracy": accuracy(confusion),
        **panel.distances(before, after),
        "skin lightening": float(new_skin[0] - old_skin[0]),
        "gender shift": float(abs(new_male - old_male)),
    }
    return Outcome(measures, confusion, after.features, resized(after.pixels, TILE))


def _groups(face: Reading) -> tuple[str, ...]:
    return (
        f"skin: {skin_tone(skin_lab(face.pixels, face.mask))}",
        "age: younger" if face.attributes["Young"] > 0 else "age: older",
        "glasses: yes" if (face.mask == Label.GLASSES).mean() > 0.01 else "glasses: no",
    )
