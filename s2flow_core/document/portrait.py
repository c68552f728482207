"""What opening a face yields."""

from collections.abc import Mapping
from dataclasses import dataclass, field, fields, replace
from functools import cached_property
from pathlib import Path

import numpy as np

from ..labels import Region
from ..masks.borrowing import BorrowedPart
from ..masks.checks import checked_mask
from ..masks.files import MaskFile, read_mask, write_mask
from ..masks.measures import obstacle_in
from ..masks.origin import Origin
from ..masks.repainting import fit_to_face
from ..masks.wide import in_crop, narrowed, placed
from ..photo.face import Face
from ..photo.photo import Photo, StrPath
from .edit import Edit, Look

LEARNING = "Learning the face"  # the progress message of fitting and tuning

Tuning = Mapping[str, np.ndarray]
"""What to add to the generator's weights, by name, for it to draw one person."""


@dataclass(frozen=True, eq=False)
class ParsedFace:
    """A face that has been found and labelled."""

    photo: Photo
    face: Face
    face_number: int  # from 1, left to right
    face_count: int
    crop: np.ndarray = field(repr=False)  # 1024×1024×3 bytes, aligned
    wide_mask: np.ndarray = field(repr=False)  # 1536×1536 labels
    foreign: np.ndarray = field(repr=False)  # the Region of its occluders and neighbours, or 0

    @cached_property
    def mask(self) -> np.ndarray:
        """The 512×512 labels of the crop."""
        return checked_mask(in_crop(self.wide_mask))

    @property
    def occluded(self) -> np.ndarray:
        """Where in the crop something is in front of the person."""
        return in_crop(self.foreign) == Region.OCCLUDER

    def obstacle(self, corrected: np.ndarray | None = None) -> str | None:
        """Why the generator cannot draw it, if so. A corrected crop's mask can lift that."""
        foreign = in_crop(self.foreign)
        if corrected is not None and not obstacle_in(corrected, foreign):
            return None
        return obstacle_in(self.mask, foreign)

    def part(self, name: str) -> BorrowedPart:
        """One of the PARTS as it looks here, for an Edit of another face."""
        return BorrowedPart.cut(self.photo.pixels, self.face, self.wide_mask, name)

    def lender_among(self, faces: list[Face], photo: Photo, part: str) -> int | None:
        """The number of the face in another photo to take a part from, or None for the largest.

        Eyes and a mouth mend a blink in a group, so they come from the face at this one's place.
        """
        if part not in ("eyes", "mouth") or not faces:
            return None
        place = self.face.in_resized(photo.size[0] / self.photo.size[0]).centre
        return 1 + int(np.argmin([abs(face.centre - place) for face in faces]))

    def alone(self) -> "ParsedFace":
        """Without whatever a subclass adds."""
        return ParsedFace(*(getattr(self, each.name) for each in fields(ParsedFace)))

    def with_fit(self, fit: "Fit") -> "Portrait":
        return Portrait(**vars(self.alone()), fit=fit)

    def write_mask(self, path: StrPath) -> None:
        """The mask as a palette PNG, the size of the photo."""
        self.photo.check_not_own_file(Path(path))
        origin = Origin.of(self.photo, self.face, self.wide_mask)
        write_mask(placed(self.wide_mask, self.face, self.photo.size), path, origin)

    def fit_mask(self, mask: MaskFile, over: Edit | None = None) -> np.ndarray:
        """The labels that a file asks for, at the size of the photo or of the crop.

        They may show what `over`'s sliders and parts do, so `edit_with` puts them in that edit.
        """
        edit = over or Edit()
        return narrowed(self._labels_in(mask, edit), edit.start_from(self.wide_mask))

    def edit_with(self, mask: MaskFile, over: Edit) -> Edit:
        """With a file's strokes. Shape sliders and parts act once, whether or not it shows them."""
        labels, start = self._labels_in(mask, over), over.start_from(self.wide_mask)
        if np.array_equal(labels, over.painted_over(self.wide_mask)):
            return over
        shaped = over.unpainted(self.wide_mask)
        if np.count_nonzero(labels == shaped) >= np.count_nonzero(labels == start):
            return over.repainted(labels, self.wide_mask)
        bare = Edit(mask=over.mask, corrected=over.corrected)
        return replace(over, mask=self.fit_mask(mask, bare), overpaint=None)

    def _labels_in(self, mask: MaskFile, edit: Edit) -> np.ndarray:
        start, painted = edit.start_from(self.wide_mask), edit.painted_over(self.wide_mask)
        return fit_to_face(mask.for_photo(self.photo), start, painted, self.face, self.photo.size)

    def read_mask(self, path: StrPath) -> np.ndarray:
        return self.fit_mask(read_mask(path))


@dataclass(frozen=True, eq=False)
class Fit:
    """A face's latent. Plain arrays, so that it outlives any one Editor or device."""

    latent: np.ndarray = field(repr=False)  # 18×512
    w: np.ndarray = field(repr=False)  # the point near W that stands for it
    generator: str | None  # the one that it was fitted to; None for the encoder's first guess
    tuning: Tuning | None = field(repr=False)  # None until it is tuned


@dataclass(frozen=True, eq=False)
class Portrait(ParsedFace):
    """A face ready to edit. Every edit starts from here, so errors cannot pile up."""

    fit: Fit

    @property
    def look(self) -> Look:
        """This face's style, for an Edit of another."""
        return Look(self.fit.w, self.mask)

    def take_fit(self, fit: Fit) -> None:
        """The one change that a portrait sees: an unfinished fit, or another's, gives way."""
        object.__setattr__(self, "fit", fit)
