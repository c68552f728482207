"""Age in years. Faces age at different rates along one path, so each is measured on it."""

import numpy as np

from ..sliders.table import SLIDERS
from .plan import Restyle
from .restyle import restyled
from .state import unedited
from .subject import Subject, stage

_TRIALS = np.array([0, 0.5, 1, 1.4])  # the last is as far as a face may go


def in_years(subject: Subject, restyle: Restyle, final: bool) -> Restyle:
    """The setting that makes this face look as much older as was asked, or as near as it can."""
    older = restyle.value > 0
    if not (final or (older,) in subject.results[ageing_curve]):
        return restyle  # a preview waits for no measuring
    years = abs(restyle.value) * restyle.slider.years
    along = float(np.interp(years, ageing_curve(subject, older), _TRIALS))
    return restyle._replace(value=along if older else -along)


@stage(2)
def ageing_curve(subject: Subject, older: bool) -> np.ndarray:
    """The years that each trial gains or loses."""
    slider, sign, start = SLIDERS["age"], 1 if older else -1, unedited(subject, True)
    trials = (
        restyled(subject, start, Restyle("age", slider, sign * x)) for x in _TRIALS[1:].tolist()
    )
    seen = [subject.years, *(subject.models.years(trial.rendering.crop) for trial in trials)]
    # However the estimate wavers, a nudge of the slider stays a nudge.
    usual = slider.years * np.diff(_TRIALS)
    return np.cumsum([0, *np.clip(sign * np.diff(seen), 0.4 * usual, 1.6 * usual)])
