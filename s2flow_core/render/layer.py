"""An edit's effect, in a form that applies to the photo at its own resolution."""

from dataclasses import dataclass, replace

import cv2
import numpy as np

from ..box import Box
from ..imageops.colour import as_rgb
from ..imageops.filters import resized, scaled
from ..photo.face import Face
from .texture import Finish

_BAND_PIXELS = 1 << 18  # keeps the work in the CPU's cache, however large the face


@dataclass(frozen=True)
class Layer:
    """pixel ← (1 − fade) · photo(moved by motion) + offset, and then the finish.

    The fields are square and cover `frame`; where they are 0 nothing is touched. The photo is
    sampled, not the crop, so detail finer than the fields survives, as far as it is not faded.
    """

    frame: Face
    support: np.ndarray  # true wherever a field may not be 0
    fade: np.ndarray | None = None  # grey, or RGB for what light passes through
    offset: np.ndarray | None = None  # RGB in [0, 1]
    motion: np.ndarray | None = None
    finish: Finish | None = None

    @classmethod
    def adding(
        cls,
        frame: Face,
        alpha: np.ndarray,
        photo: np.ndarray,
        change: np.ndarray,
        fade: np.ndarray,
        motion: np.ndarray | None = None,
        finish: Finish | None = None,
    ) -> "Layer":
        """One that adds `alpha` of a change to the (moved) photo, at the fields' resolution."""
        fade = resized(fade, len(photo)) * resized(alpha, len(photo))
        offset = scaled(change, alpha) + scaled(photo, fade)
        support = alpha > 0
        if motion is not None:
            support |= resized(np.abs(motion[..., 0]), len(alpha)) > 0
        return cls(frame, support, fade, offset, motion, finish)

    @classmethod
    def moving(cls, frame: Face, motion: np.ndarray) -> "Layer":
        return cls(frame, (motion[..., 0] != 0) | (motion[..., 1] != 0), motion=motion)

    def faded(self, share: float) -> "Layer":
        """Of one that moves nothing."""
        fade, offset = (x if x is None else share * x for x in (self.fade, self.offset))
        finish = self.finish and self.finish.faded(share)
        return replace(self, fade=fade, offset=offset, finish=finish)

    def onto(self, pixels: np.ndarray, shown: Face | None = None) -> None:
        """In place. The pixels are the photo's, or a crop of it that is framed as `shown`."""
        frame = self.frame if shown is None else self.frame.within(shown, len(pixels))
        box = self._box(frame, pixels.shape[1], pixels.shape[0])
        if min(box.size) <= 0:
            return
        # A face smaller than the fields would alias them.
        fade, offset = (
            x if x is None or frame.side > 0.9 * len(x) else resized(x, max(1, round(frame.side)))
            for x in (self.fade, self.offset)
        )
        steps = None if self.motion is None else cv2.transform(self.motion, frame.matrix(1)[:, :2])
        result = np.empty_like(pixels[box.slices])
        for band in box.bands(_BAND_PIXELS):
            source = pixels[band.slices]
            if steps is not None:
                y, x = np.indices(band.size[::-1], np.float32, sparse=True)
                right, down = cv2.split(frame.place(steps, band))
                right += x + band.left
                down += y + band.top
                source = cv2.remap(pixels, right, down, cv2.INTER_CUBIC, None, cv2.BORDER_REFLECT)
            if fade is not None and offset is not None:
                kept = 1 - frame.place(fade, band, cv2.INTER_CUBIC)
                kept = as_rgb(kept) if kept.ndim == 2 else kept
                kept *= source
                added = frame.place(offset, band, cv2.INTER_CUBIC)
                source = cv2.addWeighted(kept, 1, added, 255, 0, dtype=cv2.CV_8U)
            result[band.within(box).slices] = source
        if self.finish:
            result = self.finish.applied(result, frame, box, frame.side / self.frame.side)
        pixels[box.slices] = result

    def _box(self, frame: Face, width: int, height: int) -> Box:
        x, y, wide, tall = cv2.boundingRect(self.support.astype(np.uint8))
        if not wide:
            return Box.square(0)
        corners = np.array(
            [(i, j, 1) for i in (x - 0.5, x + wide - 0.5) for j in (y - 0.5, y + tall - 0.5)]
        )
        placed = corners @ frame.matrix(len(self.support)).T
        xs, ys = placed[:, 0], placed[:, 1]
        right, bottom = min(width, int(xs.max()) + 1), min(height, int(ys.max()) + 1)
        return Box(max(0, int(ys.min())), max(0, int(xs.min())), bottom, right)
