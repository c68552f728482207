"""Tools that keep the photo's original pixels."""

import cv2
import numpy as np

from s2flow_core.imageops.morphology import box_around
from s2flow_core.labels import among

from ..session.paints import PAINT_OF
from .base import Pointer, RoundTool, Tool


class Lock(Tool):
    title, icon, key = "Lock", "lock-outline", "K"
    hint = "Click a region to keep its original pixels. Click it again to unlock it."

    def press(self, pointer: Pointer) -> None:
        if not pointer.on_mask:
            return
        document, cell = self.document, pointer.cell[::-1]
        region = among(document.start, PAINT_OF[document.start[cell]].labels)
        value = np.uint8(0 if document.edit.locks[cell] > 127 else 255)
        document.change(locked=np.where(region, value, document.edit.locks))


class Restore(RoundTool):
    title, icon, key = "Restore", "history", "R"
    hint = "Brush the original photo back. Hold Alt to brush the edit in again."

    def drag(self, start: Pointer, end: Pointer) -> None:
        soft, sigma = self.segment(start, end) * np.uint8(255), 1 + self.width(end) / 10
        near = soft[box_around(soft, round(4 * sigma)).slices]
        np.maximum(near, cv2.GaussianBlur(near, (0, 0), sigma), out=near)
        locked = self.document.edit.locks
        self.document.change(
            locked=np.minimum(locked, 255 - soft) if end.alt else np.maximum(locked, soft)
        )
