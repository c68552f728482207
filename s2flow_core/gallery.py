"""Generated faces to take parts and styles from."""

from collections.abc import Callable, Iterator
from itertools import islice
from typing import NamedTuple

import numpy as np
from torch import Tensor

from .document.edit import Look
from .errors import EditError
from .labels import EYES, MASK_SIDE, Label, among
from .masks.measures import midline_of
from .masks.parts import PARTS, check_part
from .models.model_set import ModelSet
from .models.synthesis import mask_of, pixels_of
from .nets.latent import LATENT_SIZE, as_rows

TRUNCATION = 0.7
_LEAST_AREA = {"glasses": 8000, "hair": 20_000}  # in mask pixels
_TRIES_PER_SAMPLE = 40  # few generated faces wear glasses


class Sample(NamedTuple):
    picture: np.ndarray  # 256 px
    look: Look  # its mask is the one to take parts from


def noise_from(models: ModelSet, seed: int) -> Iterator[Tensor]:
    if not 0 <= seed < 2**32:
        raise EditError(f"A seed must be from 0 to {2**32 - 1}, not {seed}.")
    source = np.random.RandomState(seed)
    while True:
        yield models.tensor(source.randn(LATENT_SIZE).astype(np.float32))


def _sample(models: ModelSet, w: Tensor) -> Sample:
    sketch = models.sketch(as_rows(w))
    mask = mask_of(sketch.logits, MASK_SIDE)
    return Sample(pixels_of(sketch.picture), Look(w[0].cpu().numpy(), mask))


def styles_for(
    models: ModelSet, mask: np.ndarray, seed: int, count: int, on_step: Callable[[float], None]
) -> list[Sample]:
    code, samples = models.embed(mask), []
    for index, noise in enumerate(islice(noise_from(models, seed), count)):
        on_step(index / count)
        w = models.flow.decode(TRUNCATION * noise, code)
        picture = pixels_of(models.sketch(as_rows(w)).picture)
        samples.append(Sample(picture, Look(w[0].cpu().numpy(), mask)))
    return samples


def _shows(mask: np.ndarray, part: str) -> bool:
    """Whole, and not half hidden: the generator also draws half pairs of glasses."""
    hidden = part == "hair" and (mask == Label.HAT).sum() > 500
    whole = among(mask, PARTS[part]).sum() > _LEAST_AREA.get(part, 1200)
    return bool(whole and not hidden and all((mask == eye).any() for eye in EYES))


def faces_with(
    models: ModelSet,
    part: str,
    mask: np.ndarray,
    seed: int,
    count: int,
    on_step: Callable[[float], None],
) -> list[Sample]:
    """Faces that show a part, turned about as far as this one."""
    check_part(part)
    found: list[Sample] = []
    for noise in islice(noise_from(models, seed), _TRIES_PER_SAMPLE * count):
        on_step(len(found) / (2 * count))
        sample = _sample(models, models.generator.sample(noise, 0.85))
        if _shows(sample.look.mask, part):
            found.append(sample)
        if len(found) == (count if part == "glasses" else 2 * count):
            break
    midline = midline_of(mask)
    return sorted(found, key=lambda sample: abs(midline_of(sample.look.mask) - midline))[:count]
