"""From a face in a photo to a portrait."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
from torch import Tensor

from ..document.edit import checked_mask
from ..document.portrait import Fit, ParsedFace, Portrait, Tuning
from ..imageops.filters import resized
from ..labels import CROP_SIDE, MASK_SIDE
from ..models.model_set import ModelSet
from ..nets.encoder import ENCODER_SIDE
from ..photo.face import Face
from ..photo.photo import Photo
from .invert import invert
from .tune import tune

_FITTING_SHARE = 0.2  # of the time that fitting and tuning take


def parse_face(
    models: ModelSet,
    photo: Photo,
    face: Face,
    number: int = 1,
    count: int = 1,
    known_mask: np.ndarray | None = None,
) -> ParsedFace:
    crop = face.crop(photo.pixels, CROP_SIDE)
    crop.flags.writeable = False
    mask = models.parse(resized(crop, MASK_SIDE)) if known_mask is None else known_mask
    return ParsedFace(photo, face, number, count, crop, checked_mask(mask))


def fit_of(models: ModelSet, latent: Tensor, tuning: Tuning | None) -> Fit:
    rows, w = (x[0].contiguous().cpu().numpy() for x in (latent, models.stack.flow_row(latent)))
    return Fit(rows, w, models.stack.identity, tuning)


def guess(models: ModelSet, parsed: ParsedFace) -> Fit:
    latent = models.stack.guess(models.picture(resized(parsed.crop, ENCODER_SIDE)))
    return replace(fit_of(models, latent, None), generator=None)


def generated_portrait(models: ModelSet, latent: Tensor) -> Portrait:
    """The generator already draws it exactly, so it needs no tuning."""
    parsed = parse_face(models, Photo(models.synthesis(latent).full), Face.filling(CROP_SIDE))
    return parsed.with_fit(fit_of(models, latent, {}))


def finishing(models: ModelSet, parsed: ParsedFace, fit: Fit) -> Iterator[tuple[float, Fit]]:
    """Fits a guess, and tunes a fit. Yields how far it is and the best so far."""
    latent = models.tensor(fit.latent)
    if fit.generator is None:
        for done, latent in invert(models, parsed.crop, parsed.mask, models.tensor(fit.latent)):  # noqa: B007
            yield _FITTING_SHARE * done, fit
        fit = fit_of(models, latent, None)
    for done, tuning in tune(models, parsed.crop, latent):
        yield 1 - (1 - _FITTING_SHARE) * (1 - done), replace(fit, tuning=tuning) if tuning else fit
