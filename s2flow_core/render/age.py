"""Age in years. Faces age at different rates along one path, so each is measured on it."""

import numpy as np

from ..models.outside import Progress
from ..sliders.table import CHILDHOOD, GROWTH, SLIDERS
from .plan import Restyle
from .restyle import restyled
from .state import State, unedited
from .subject import Subject, stage

_AGE = SLIDERS["age"]
_TRIALS = np.array([0, 0.5, 0.9, 1.25])  # the last is as far as a face may go


def aged(subject: Subject, state: State, value: float, progress: Progress) -> State:
    """As much older as was asked, or as near as the face allows."""
    older, along = value > 0, abs(value)
    if state.final or (older,) in subject.results[ageing_curve]:  # a preview waits for no measuring
        curve = ageing_curve(subject, older, progress=progress)
        along = float(np.interp(along * _AGE.years, curve, _TRIALS))
    return _along_the_path(subject, state, along if older else -along)


def _along_the_path(subject: Subject, state: State, value: float) -> State:
    # A child's head is drawn anew, and that head then ages. Lines on the photo's would not do.
    grown = float(np.interp(subject.years, (8, GROWTH.ages[1]), (50, GROWTH.ages[1])))
    older = GROWTH._replace(ages=(GROWTH.ages[0], grown)), _AGE._replace(ages=(grown, _AGE.ages[1]))
    if value > 0:  # a young face needs more of the path for its years, and can bear more
        value *= float(np.interp(subject.years, (GROWTH.ages[1] - 5, 20, 35), (1, 1.25, 1)))
    for slider in older if value > 0 else (_AGE, CHILDHOOD):
        state = restyled(subject, state, Restyle("age", slider, value))
    return state


@stage(2)
def ageing_curve(subject: Subject, older: bool, *, progress: Progress) -> np.ndarray:
    """The years that each trial gains or loses."""
    sign, start = 1 if older else -1, unedited(subject, True)
    seen = [subject.years]
    for value in _TRIALS[1:].tolist():
        progress("Rendering", 1)
        seen.append(
            subject.models.years(_along_the_path(subject, start, sign * value).rendering.crop)
        )
    # However the estimate wavers, a nudge of the slider stays a nudge.
    usual = _AGE.years * np.diff(_TRIALS)
    return np.cumsum([0, *np.clip(sign * np.diff(seen), 0.5 * usual, 1.15 * usual)])
