"""The directions stage: regress generated faces' latents on their ages, genders and smiles."""

import torch
from torch import Tensor

from ..labels import BROWS, FACE, LIPS_AND_MOUTH, WORN, Label
from ..masks.measures import smile_of
from ..models.stacks import Stack
from ..nets.age import AgeEstimator
from ..nets.directions import Directions, age_basis
from ..nets.latent import as_rows
from ..nets.layers import any_of, mean_under, resize
from ..nets.sliders import TRAITS, Sliders
from .latents import sample_w
from .run import Run
from .sliders import ridge

_LAYOUT_MEASURES = 16


@torch.no_grad()
def train_directions(run: Run) -> None:
    stack, directions = run.load_stack(), Directions().to(run.device)
    generator = stack.generator
    w = sample_w(generator, run.preset.slider_faces)
    years, smiles, *kept = _measured(run, stack, w)

    probe = run.load(Sliders).probes[TRAITS.index("gender")]
    scores = w @ probe
    sharpness = 3 / scores.std()
    directions.masculinity.weight.copy_(sharpness * probe)
    directions.masculinity.bias.copy_(-sharpness * scores.median())
    male = directions.masculinity(w).sigmoid()

    whitened, ages = generator.whiten(w), age_basis(years)
    # Only what is linear in w can be held level by a step in w.
    level = torch.column_stack([smiles, scores / scores.std(), *map(_principal, kept)])
    level = whitened @ ridge(whitened, level, 0.02)

    def steps_for(*causes: Tensor) -> Tensor:
        """A regression on all the measures at once moves each with the others held level."""
        measures = torch.cat(causes, dim=1)
        scale = measures.std(dim=0) + 1e-6
        return generator.offset(ridge(measures / scale, whitened, 2e-3) / scale[:, None])

    ageing = steps_for(ages * (1 - male), ages * male, male, level)[: 2 * ages.shape[1]]
    smile, gender, *_ = steps_for(level, ages)
    directions.ageing.copy_(ageing.unflatten(0, (2, -1)))
    directions.smile.copy_(smile)
    directions.gender.copy_(gender)
    run.save(directions)


def _measured(run: Run, stack: Stack, w: Tensor) -> list[Tensor]:
    estimator, measured = run.load_apart(AgeEstimator), []
    with run.mixed_precision():
        for part in run.batches(len(w), "measuring faces"):
            sketch = stack.sketch(as_rows(w[part]))
            years = estimator.years(sketch.picture)
            measured.append((years.float(), *_measures(sketch.picture, sketch.logits)))
    return [torch.cat(column) for column in zip(*measured, strict=True)]


def _measures(picture: Tensor, logits: Tensor) -> tuple[Tensor, ...]:
    """Each face's smile, and then what no direction should change."""
    masks = logits.argmax(dim=1).to(torch.uint8)
    smiles = picture.new_tensor([smile_of(mask) for mask in masks.cpu().numpy()])

    def area(labels: tuple[Label, ...], side: int) -> Tensor:
        return resize(any_of(masks, labels)[:, None].float(), side)

    skin = area((Label.SKIN, Label.NOSE), picture.shape[-1])
    tone = mean_under(picture, skin)
    light = resize((picture - tone[..., None, None]).mean(dim=1, keepdim=True) * skin, 4)
    features = area((Label.NOSE, *BROWS, *LIPS_AND_MOUTH), 64)
    across = torch.linspace(-1, 1, 64, device=picture.device)
    turn = [mean_under(across.expand_as(x), x) for x in (features, area(FACE, 64))]
    worn = [area((label,), 1).flatten(1).sqrt() for label in WORN]
    return smiles, torch.cat([tone, *turn, *worn], dim=1), light, area((Label.HAIR,), 16)


def _principal(measures: Tensor) -> Tensor:
    measures = measures.flatten(1)
    if measures.shape[1] <= _LAYOUT_MEASURES:
        return measures
    return measures @ torch.pca_lowrank(measures, _LAYOUT_MEASURES)[2]
