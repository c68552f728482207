"""One row of a table: edited faces against the same faces unedited."""

from collections import defaultdict
from statistics import fmean

import numpy as np

from .metrics import confusion_of, mean_iou
from .panel import Panel, Reading
from .report import Row


class Comparison:
    def __init__(self, panel: Panel) -> None:
        self._panel = panel
        self._confusions: list[np.ndarray] = []
        self._measures: dict[str, list[float]] = defaultdict(list)

    def add(self, before: Reading, after: Reading, wanted: np.ndarray, **own: float) -> None:
        """`wanted` is the mask that the edited face should have."""
        self._confusions.append(confusion_of(wanted, after.mask))
        for name, value in (own | self._panel.distances(before, after)).items():
            self._measures[name].append(value)

    def row(self) -> Row:
        means = {name: fmean(values) for name, values in self._measures.items()}
        overlap = mean_iou(np.sum(self._confusions, axis=0))
        return {"faces": len(self._confusions), **means, "mIoU": overlap}
