"""From a face in a photo to a portrait."""

from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from torch import Tensor

from ..document.portrait import Fit, ParsedFace, Portrait, Tuning
from ..imageops.filters import resized
from ..labels import CROP_SIDE, MASK_SIDE
from ..masks.wide import CROP, padded
from ..models.model_set import ModelSet
from ..nets.encoder import ENCODER_SIDE
from ..photo.face import Face
from ..photo.photo import Photo
from .invert import invert
from .parse import parse_person
from .tune import tune

_FITTING_SHARE = 0.2  # of the time that fitting and tuning take


def parse_face(
    models: ModelSet,
    photo: Photo,
    face: Face,
    number: int = 1,
    count: int = 1,
    others: Sequence[Face] = (),
    known: tuple[np.ndarray, np.ndarray | None] | None = None,
) -> ParsedFace:
    """`known` has the labels and `foreign`, or labels for the crop alone."""
    crop = face.crop(photo.pixels, CROP_SIDE)
    mask, foreign = known or (None, None)
    if mask is None or foreign is None:
        found, foreign = parse_person(models, photo, face, crop, others)
        if mask is not None:
            found[CROP.slices] = mask
        mask = found
    for array in (crop, mask, foreign):
        array.flags.writeable = False
    return ParsedFace(photo, face, number, count, crop, mask, foreign)


def fit_of(models: ModelSet, latent: Tensor, tuning: Tuning | None) -> Fit:
    rows, w = (x[0].contiguous().cpu().numpy() for x in (latent, models.stack.flow_row(latent)))
    return Fit(rows, w, models.stack.identity, tuning)


def guess(models: ModelSet, parsed: ParsedFace) -> Fit:
    latent = models.stack.guess(models.picture(resized(parsed.crop, ENCODER_SIDE)))
    return replace(fit_of(models, latent, None), generator=None)


def generated_portrait(models: ModelSet, latent: Tensor) -> Portrait:
    """The generator already draws it exactly, so it needs no tuning."""
    photo = Photo(models.synthesis(latent).full)
    mask = padded(models.parse(resized(photo.pixels, MASK_SIDE)))
    parsed = parse_face(models, photo, Face.filling(CROP_SIDE), known=(mask, np.zeros_like(mask)))
    return parsed.with_fit(fit_of(models, latent, {}))


def finishing(models: ModelSet, parsed: ParsedFace, fit: Fit) -> Iterator[tuple[float, Fit]]:
    """Fits a guess, and tunes a fit. Yields how far it is and the best so far."""
    latent = models.tensor(fit.latent)
    if fit.generator is None:
        for done, latent in invert(models, parsed, models.tensor(fit.latent)):  # noqa: B007
            yield _FITTING_SHARE * done, fit
        fit = fit_of(models, latent, None)
    for done, tuning in tune(models, parsed, latent):
        yield 1 - (1 - _FITTING_SHARE) * (1 - done), replace(fit, tuning=tuning) if tuning else fit
