"""One round of work through the Python API."""

from functools import cache

import numpy as np
import torch

from ...document.edit import Edit
from ...editor import Editor
from ...photo.photo import read_photo
from ..strokes import STROKES
from .trial import Times, Trial

_SLIDERS = {"age": 0.5, "hair-red": 0.8}


@cache
def _editor(trial: Trial) -> Editor:
    return Editor(trial.weights, trial.device, models=trial.models)


@torch.no_grad()
def play_round(trial: Trial, number: int) -> Times:
    editor, times, rng = _editor(trial), Times(), np.random.default_rng(number)
    with times.of("open, fully fitted"):
        with times.of("open, paintable"):
            parsed = editor.parse(read_photo(trial.photo))
            editor.guess(parsed)
        portrait = editor.fit(parsed)
    editor.prepare(portrait)
    for _ in range(3):
        with times.of("full frame"):
            _ = editor.models.synthesis(editor.models.tensor(portrait.fit.latent)).full
    masks = (stroke(portrait.mask, rng) for stroke in STROKES.values())
    edits = [("stroke", Edit(mask)) for mask in masks if mask is not None]
    edits += [(f"{name} slider", Edit(style={name: value})) for name, value in _SLIDERS.items()]
    output = trial.photo.with_stem("exported")
    for kind, edit in edits:
        with times.of(f"{kind}, preview"):
            editor.render(portrait, edit, "preview")
        with times.of(f"{kind}, final"):
            editor.render(portrait, edit)
        with times.of("export, before encoding"):
            editor.compose(portrait, edit)
    with times.of("export, whole"):
        editor.export(portrait, edits[-1][1], output)
    return times
