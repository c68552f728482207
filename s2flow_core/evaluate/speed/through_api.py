"""One round of work through the Python API."""

from functools import cache

import numpy as np
import torch

from ...document.edit import Edit
from ...document.project import PROJECT_SUFFIX, Project
from ...editor import Editor
from ...imageops.filters import resized
from ...photo.photo import read_photo
from ..strokes import STROKES
from .trial import GAP, Times, Trial

_SLIDERS = ("age", "hair-red", "beard", "gender", "smile", "eyes", "jaw", "smooth")
_DRAG = (0.3, 0.5, 0.7)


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
    masks = [x for stroke in STROKES.values() if (x := stroke(portrait.mask, rng)) is not None]
    drags = {f"{name} slider": [Edit(style={name: x}) for x in _DRAG] for name in _SLIDERS}
    for name in ("hair", "lips", "eyes"):
        drags[f"{name} colour"] = [Edit(colours={name: f"#{x}050b0"}) for x in range(3, 6)]
    drags["shaving"] = [Edit(style={"beard": -1})]
    drags["stroke, sliders and colour"] = [
        Edit(masks[-1], {"age": x, "smile": 0.4}, colours={"hair": "#7a3b1e"}) for x in _DRAG
    ]
    for kind, edits in (*(("stroke", [Edit(mask)]) for mask in masks), *drags.items()):
        for edit in edits:
            with times.of(f"{kind}, preview"):
                preview = editor.render(portrait, edit, "preview")
        with times.of(f"{kind}, final"):
            final = editor.render(portrait, edit)
        times[f"{kind}, {GAP}"].append(_gap(preview, final, portrait.crop))
    with times.of("export, before encoding"):
        editor.compose(portrait, edit)
    with times.of("export, whole"):
        editor.export(portrait, edit, trial.photo.with_stem("exported"))
    project = trial.photo.with_suffix(PROJECT_SUFFIX)
    editor.save_project(Project.of((portrait, drags["hair-red slider"][-1])), project)
    with times.of("reopen a project, to its final picture"):
        editor.render(*editor.open_project(project).current)
    return times


def _gap(preview: np.ndarray, final: np.ndarray, photo: np.ndarray) -> float:
    """The mean difference of 255, at the preview's size and where the edit changes the photo."""
    final, photo = (resized(x, len(preview)).astype(float) for x in (final, photo))
    edited = np.abs(final - photo).max(axis=2) > 2
    return float(np.abs(final - preview)[edited].mean()) if edited.any() else 0
