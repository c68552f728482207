"""Style edits by the paper's interpolation toward the positives' mean, beside our directions."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import islice

import numpy as np
import torch
from torch import Tensor

from ..document.edit import Edit
from ..document.portrait import Portrait
from ..editor import Editor
from ..gallery import TRUNCATION, noise_from
from ..imageops.colour import mean_lab
from ..imageops.filters import resized
from ..labels import MASK_SIDE, Label
from ..models.model_set import ModelSet
from ..nets.latent import as_rows
from ..nets.sliders import POSITIVE_SHARE, TRAITS
from ..sliders.table import HAIR_COLOURS
from .comparison import Comparison
from .panel import Panel
from .report import Row
from .sliders import trait_score

_HAIR = "hair-blond"
_SHARES_OF_THE_WAY = (0.4, 0.8)  # the authors' script goes about as far as the first


def positives_means(models: ModelSet, seed: int, count: int) -> dict[str, Tensor]:
    """For each trait, the mean style of the generated faces that have most of it.

    They are labelled as the faces that our directions were fitted to, and not by the panel.
    """
    styles, scores = [], []
    for noise in islice(noise_from(models, seed), count):
        w = models.generator.sample(noise, TRUNCATION)
        face = models.synthesis(as_rows(w))
        styles.append(models.flow.encode(w, models.embed(face.labels)))
        blondness = -np.linalg.norm(_way_to_blond(face.small, face.labels))
        scores.append([*(models.sliders.probes @ w[0]).tolist(), blondness])
    ranked = torch.tensor(scores).topk(max(1, round(POSITIVE_SHARE * count)), dim=0).indices
    means = (torch.cat(styles)[positives].mean(dim=0) for positives in ranked.T)
    return dict(zip((*TRAITS, _HAIR), means, strict=True))


def measure_interpolation(
    editor: Editor, panel: Panel, portraits: Iterable[Portrait], targets: dict[str, Tensor]
) -> list[Row]:
    comparisons: dict[tuple[str, str], Comparison] = defaultdict(lambda: Comparison(panel))
    for portrait in portraits:
        before = panel.read(portrait.crop)
        for trait, target in targets.items():
            for method, crop in _edited(editor, portrait, trait, target):
                after = panel.read(crop)
                gain = trait_score(trait, before, after) - trait_score(trait, before, before)
                comparisons[trait, method].add(before, after, before.mask, gain=gain)
    return [
        {"trait": trait, "method": method} | comparison.row()
        for (trait, method), comparison in comparisons.items()
    ]


def _edited(
    editor: Editor, portrait: Portrait, trait: str, target: Tensor
) -> Iterator[tuple[str, np.ndarray]]:
    models = editor.models
    code = models.embed(portrait.mask)
    style = models.flow.encode(models.tensor(portrait.fit.w), code)

    def raw(style: Tensor) -> np.ndarray:
        return models.synthesis(as_rows(models.flow.decode(style, code))).full

    for share in _SHARES_OF_THE_WAY:
        yield f"paper: {share} of the way to the mean", raw(style.lerp(target, share))
    if trait == _HAIR:
        way = _way_to_blond(resized(portrait.crop, MASK_SIDE), portrait.mask)
        direction = style.new_tensor(way) @ models.sliders.hair
    else:
        direction = models.sliders.traits[TRAITS.index(trait)]
    yield "ours: regression direction", raw(style + direction)
    yield "ours: the editor's slider", editor.render(portrait, Edit(style={trait: 1}))


def _way_to_blond(pixels: np.ndarray, mask: np.ndarray) -> np.ndarray:
    return np.subtract(HAIR_COLOURS[_HAIR], mean_lab(pixels, mask == Label.HAIR))
