"""Age in years. Faces age at different rates along one path, so each is measured on it."""

import numpy as np
from torch import Tensor

from ..imageops.filters import smoothstep
from ..nets.directions import AGE_KNOTS
from ..sliders.table import SLIDERS
from .latent import on_rows
from .subject import Subject, stage

_SLIDER = SLIDERS["age"]
_TRIALS = np.array([0, 0.4, 0.9, 1.5]) * _SLIDER.years  # the last is as far as any face may go
_YOUNGEST, _OLDEST = 2 * AGE_KNOTS[0], 95
_GREYING = (35, 80)


def ageing_step(subject: Subject, years: float) -> Tensor:
    """The step after which the face looks this much older, or as near as it can."""
    along = np.interp(abs(years), ageing_curve(subject, years > 0), _TRIALS)
    return _along_the_path(subject, float(np.sign(years) * along))


@stage(2)
def ageing_curve(subject: Subject, older: bool) -> np.ndarray:
    """The years that each trial gains or loses."""
    models, sign = subject.models, 1 if older else -1
    steps = (_along_the_path(subject, sign * trial) for trial in _TRIALS)
    seen = [
        models.years(models.synthesis(subject.latent + s, subject.generator).full) for s in steps
    ]
    gains = sign * np.diff(seen)
    # However the estimate wavers, a nudge of the slider stays a nudge.
    return np.cumsum([0, *np.maximum(gains, 0.3 * np.diff(_TRIALS))])


def greyness(years: float) -> float:
    """The share of its colour that hair has usually lost."""
    return 0.9 * float(smoothstep(np.array(years), *_GREYING))


def _along_the_path(subject: Subject, years: float) -> Tensor:
    start, models = subject.years, subject.models
    end = np.clip(start + years, min(start, _YOUNGEST), max(start, _OLDEST))
    step = models.directions.aged(models.stack.flow_row(subject.latent), start, float(end))
    return on_rows(step, *_SLIDER.rows)
