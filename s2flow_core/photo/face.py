"""Where a face is: the square of the photo that FFHQ's framing would cut out."""

from dataclasses import dataclass

import cv2
import numpy as np

from ..box import Box
from ..errors import EditError
from ..labels import LIPS_AND_MOUTH, Label

Size = tuple[int, int]


@dataclass(frozen=True)
class Face:
    """Points are complex numbers, x + iy, with a pixel's centre at whole values."""

    centre: complex
    reach: complex  # from the centre to the middle of the crop's right edge

    @classmethod
    def from_landmarks(cls, left_eye: complex, right_eye: complex, mouth: complex) -> "Face":
        """Left and right are the picture's."""
        eyes = (left_eye + right_eye) / 2
        across, down = right_eye - left_eye, mouth - eyes
        direction = across - 1j * down
        length = max(2 * abs(across), 1.8 * abs(down))
        return cls(eyes + 0.1 * down, direction / max(abs(direction), 1e-6) * length)

    @classmethod
    def from_points(cls, eye: complex, other_eye: complex, mouth: complex) -> "Face":
        """With the eyes in either order, at any tilt."""
        if ((mouth - eye) * (other_eye - eye).conjugate()).imag < 0:
            eye, other_eye = other_eye, eye
        return cls.from_landmarks(eye, other_eye, mouth)

    @classmethod
    def filling(cls, side: int) -> "Face":
        """The face of a picture that is already an aligned crop."""
        return cls((side - 1) / 2 * (1 + 1j), side / 2)

    @classmethod
    def from_mask(cls, mask: np.ndarray) -> "Face | None":
        """By a mask's own eyes and mouth, or None when it lacks them."""
        eyes, lips = _eye_centres(mask), _points(_largest(np.isin(mask, LIPS_AND_MOUTH), 1))
        if eyes is None or len(lips) < 4:
            return None
        along = (lips / (eyes[1] - eyes[0])).real
        corners = [lips[along <= np.quantile(along, 0.02)], lips[along >= np.quantile(along, 0.98)]]
        return cls.from_landmarks(*eyes, complex(np.mean([end.mean() for end in corners])))

    @property
    def side(self) -> float:
        return 2 * abs(self.reach)

    def check_fits(self, size: Size) -> None:
        near = abs(self.centre - complex(*size) / 2) < max(size)
        if not (near and 16 <= self.side <= 8 * max(size)):
            raise EditError("Those eyes and that mouth do not frame a face in this photo.")

    def scaled(self, factor: float) -> "Face":
        return Face(self.centre, self.reach * factor)

    def in_resized(self, scale: float) -> "Face":
        """The same face, once the photo has been resized."""
        return Face((self.centre + 0.5 + 0.5j) * scale - 0.5 - 0.5j, self.reach * scale)

    def in_mirrored(self, width: int) -> "Face":
        """The same face, once a photo of this width has been mirrored."""
        return Face(width - 1 - self.centre.conjugate(), self.reach.conjugate())

    def distance_to(self, other: "Face") -> float:
        """How far the two framings differ, in crop sides."""
        return (abs(self.centre - other.centre) + abs(self.reach - other.reach)) / self.side

    def overlaps(self, other: "Face") -> bool:
        """Whether the two can only be the same face."""
        return abs(self.centre - other.centre) < 0.2 * max(self.side, other.side)

    def lift(self, inner: "Face", side: int) -> "Face":
        """A face found in this one's crop, in the photo's coordinates."""
        step = 2 * self.reach / side
        offset = inner.centre - Face.filling(side).centre
        return Face(self.centre + step * offset, step * inner.reach)

    def part(self, box: Box, side: int) -> "Face":
        """The frame of a square box of this one's crop."""
        top, left, bottom, right = box
        inner = Face(complex(left + right - 1, top + bottom - 1) / 2, (right - left) / 2)
        return self.lift(inner, side)

    def within(self, outer: "Face", side: int) -> "Face":
        """This face in the coordinates of another's crop."""
        step = 2 * outer.reach / side
        offset = (self.centre - outer.centre) / step
        return Face(Face.filling(side).centre + offset, self.reach / step)

    def matrix(self, side: int) -> np.ndarray:
        """The 2×3 transform from a crop's pixels to the photo's."""
        step = 2 * self.reach / side
        origin = self.centre - step * Face.filling(side).centre
        return np.array([[step.real, -step.imag, origin.real], [step.imag, step.real, origin.imag]])

    def crop(self, pixels: np.ndarray, side: int) -> np.ndarray:
        """The aligned crop. Past the photo's edge it is mirrored and blurred, as FFHQ's are."""
        size = pixels.shape[1], pixels.shape[0]
        crop = self._sampled(pixels, side, cv2.BORDER_REFLECT_101)
        outside = ~self.inside(size, side)
        if outside.any():
            depth = cv2.distanceTransform(outside.astype(np.uint8), cv2.DIST_L2, 3)
            weight = np.clip(depth / (0.02 * side), 0, 1)
            blurred = cv2.stackBlur(crop, (side // 10 | 1, side // 10 | 1))
            if crop.dtype == np.uint8:
                return cv2.blendLinear(blurred, crop, weight, 1 - weight)
            mixed = cv2.blendLinear(blurred.astype("f4"), crop.astype("f4"), weight, 1 - weight)
            crop = np.rint(mixed).astype(crop.dtype)
        return crop

    def crop_on_grey(self, pixels: np.ndarray, side: int) -> np.ndarray:
        """For a wide frame, in which a mirrored photo would show a second head."""
        crop = self._sampled(pixels, side, cv2.BORDER_REPLICATE)
        crop[~self.inside(pixels.shape[1::-1], side)] = 128
        return crop

    def inside(self, size: Size, side: int) -> np.ndarray:
        """Which of the crop's pixels lie in a photo of this size."""
        rows, columns = np.indices((side, side), np.float32, sparse=True)
        x, y = (a * columns + (b * rows + c + 0.5) for a, b, c in self.matrix(side).tolist())
        return (x >= 0) & (x <= size[0]) & (y >= 0) & (y <= size[1])

    def crop_labels(self, labels: np.ndarray, side: int) -> np.ndarray:
        return self._cut(labels, side, cv2.INTER_NEAREST, cv2.BORDER_CONSTANT)

    def place_labels(self, labels: np.ndarray, size: Size) -> np.ndarray:
        """A crop's labels at the photo's size, with background all round."""
        return cv2.warpAffine(labels, self.matrix(len(labels)), size, flags=cv2.INTER_NEAREST)

    def place(self, field: np.ndarray, box: Box, sampling: int = cv2.INTER_LINEAR) -> np.ndarray:
        """A square field that covers this frame, sampled at a box of the photo's pixels."""
        matrix = Face(self.centre - complex(box.left, box.top), self.reach).matrix(len(field))
        return cv2.warpAffine(field, matrix, box.size, None, sampling, cv2.BORDER_REPLICATE)

    def _sampled(self, pixels: np.ndarray, side: int, border: int) -> np.ndarray:
        face, size = self, (pixels.shape[1], pixels.shape[0])
        if (shrink := side / self.side) < 0.8:  # warping alone would alias
            small = (max(1, round(size[0] * shrink)), max(1, round(size[1] * shrink)))
            pixels = cv2.resize(pixels, small, interpolation=cv2.INTER_AREA)
            x = (self.centre.real + 0.5) * small[0] / size[0] - 0.5
            y = (self.centre.imag + 0.5) * small[1] / size[1] - 0.5
            face = Face(complex(x, y), self.reach * shrink)
        return face._cut(pixels, side, cv2.INTER_CUBIC, border)

    def _cut(self, pixels: np.ndarray, side: int, sampling: int, border: int) -> np.ndarray:
        flags = sampling | cv2.WARP_INVERSE_MAP
        return cv2.warpAffine(pixels, self.matrix(side), (side, side), None, flags, border)


def _points(region: np.ndarray) -> np.ndarray:
    y, x = np.nonzero(region)
    return x + 1j * y


def _largest(region: np.ndarray, count: int) -> np.ndarray:
    _, blobs, stats, _ = cv2.connectedComponentsWithStats(region.astype(np.uint8))
    return np.isin(blobs, 1 + np.argsort(-stats[1:, cv2.CC_STAT_AREA])[:count])


def _eye_centres(mask: np.ndarray) -> tuple[complex, complex] | None:
    """The picture's left eye, then its right. Lenses or brows stand in for hidden eyes."""

    def pair(left: Label, right: Label) -> tuple[complex, complex] | None:
        first, second = (_points(_largest(mask == label, 1)) for label in (left, right))
        if min(len(first), len(second)) < 3 or first.mean() == second.mean():
            return None
        return complex(first.mean()), complex(second.mean())

    if eyes := pair(Label.RIGHT_EYE, Label.LEFT_EYE):
        return eyes
    lenses = _points(_largest(mask == Label.GLASSES, 2))
    if len(lenses) > 50 and lenses.real.std() > 1:
        on_left = lenses.real < lenses.real.mean()
        return complex(lenses[on_left].mean()), complex(lenses[~on_left].mean())
    if brows := pair(Label.RIGHT_BROW, Label.LEFT_BROW):
        across = brows[1] - brows[0]
        return brows[0] + (0.05 + 0.24j) * across, brows[1] + (-0.05 + 0.24j) * across
    return None
