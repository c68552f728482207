"""A rectangle of whole pixels."""

from collections.abc import Iterator
from types import EllipsisType
from typing import NamedTuple


class Box(NamedTuple):
    top: int
    left: int
    bottom: int
    right: int

    @classmethod
    def square(cls, side: int) -> "Box":
        return cls(0, 0, side, side)

    @property
    def slices(self) -> tuple[slice, slice]:
        return slice(self.top, self.bottom), slice(self.left, self.right)

    @property
    def of_batch(self) -> tuple[EllipsisType, slice, slice]:
        return ..., *self.slices

    @property
    def size(self) -> tuple[int, int]:
        """Width and height."""
        return self.right - self.left, self.bottom - self.top

    def rescaled(self, side: int, new_side: int) -> "Box":
        """The box that covers this one when the frame is resized."""
        top, left = (edge * new_side // side for edge in self[:2])
        bottom, right = (-(-edge * new_side // side) for edge in self[2:])
        return Box(top, left, bottom, right)

    def padded(self, margin: int, side: int) -> "Box":
        top, left = (max(0, edge - margin) for edge in self[:2])
        bottom, right = (min(side, edge + margin) for edge in self[2:])
        return Box(top, left, bottom, right)

    def squared(self, side: int) -> "Box":
        """The square around it, kept inside the frame."""
        length = max(self.size)
        top, left = (
            min(max(0, (start + end - length) // 2), side - length)
            for start, end in ((self.top, self.bottom), (self.left, self.right))
        )
        return Box(top, left, top + length, left + length)

    def within(self, outer: "Box") -> "Box":
        y, x = outer[:2]
        return Box(self.top - y, self.left - x, self.bottom - y, self.right - x)

    def bands(self, pixels: int) -> Iterator["Box"]:
        """From top to bottom, each of about this many pixels."""
        rows = max(1, pixels // self.size[0])
        for top in range(self.top, self.bottom, rows):
            yield self._replace(top=top, bottom=min(top + rows, self.bottom))
