"""What opening a face yields."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from torch import Tensor

from ..labels import CROP_SIDE, MASK_SIDE
from ..models.compact import CompactModels
from ..nets.mobile_stylegan import flow_row
from ..nets.readout import Sketch
from ..photo.face import Face
from ..photo.mask_files import fit_to_crop, read_mask, write_mask
from ..photo.photo import Photo, StrPath
from .edit import Edit, Look, checked_mask
from .fields import resized
from .hair import Hair, find_hair


@dataclass(frozen=True, eq=False)
class ParsedFace:
    """A face that has been found and labelled."""

    photo: Photo
    face: Face
    face_number: int  # from 1, left to right
    face_count: int
    crop: np.ndarray = field(repr=False)  # 1024×1024×3 bytes, aligned
    mask: np.ndarray = field(repr=False)  # 512×512 labels of the crop

    def write_mask(self, path: StrPath) -> None:
        """The mask as a palette PNG, the size of the photo."""
        self.photo.check_not_own_file(Path(path))
        write_mask(self.face.place_labels(self.mask, self.photo.size), path)

    def fit_mask(self, labels: np.ndarray, over: Edit | None = None) -> np.ndarray:
        """The mask for an Edit, from labels at the size of the photo or of the crop."""
        start = (over or Edit()).painted_over(self.mask)
        return fit_to_crop(labels, start, self.face, self.photo.size)

    def read_mask(self, path: StrPath) -> np.ndarray:
        return self.fit_mask(read_mask(path))


@dataclass(frozen=True, eq=False)
class Portrait(ParsedFace):
    """A fitted face. It never changes: every edit starts from here, so errors cannot pile up."""

    latent: Tensor = field(repr=False)  # 1×18×512
    style: Tensor = field(repr=False)  # 1×512
    decoded: Tensor = field(repr=False)  # the style and mask decoded: edits are steps from this
    sketch: Sketch = field(repr=False)
    render: Sketch = field(repr=False)
    hair: Hair | None = field(repr=False)
    weights: str = field(repr=False)  # the fingerprint of the weights that made it

    @property
    def look(self) -> Look:
        """This face's style, for an Edit of another."""
        return Look(flow_row(self.latent)[0].cpu().numpy(), self.mask)


def parse_face(
    models: CompactModels,
    photo: Photo,
    face: Face,
    number: int = 1,
    count: int = 1,
    known_mask: np.ndarray | None = None,
) -> ParsedFace:
    crop = face.crop(photo.pixels, CROP_SIDE)
    crop.flags.writeable = False
    mask = models.parse(resized(crop, MASK_SIDE)) if known_mask is None else known_mask
    return ParsedFace(photo, face, number, count, crop, checked_mask(mask))


def encoded(models: CompactModels, latent: Tensor, mask: np.ndarray) -> tuple[Tensor, Tensor]:
    """A latent's style under a mask, and that style decoded again."""
    code = models.embed(mask)
    style = models.flow.encode(flow_row(latent), code)
    return style, models.flow.decode(style, code)


def make_portrait(models: CompactModels, parsed: ParsedFace, latent: Tensor) -> Portrait:
    latent = latent.contiguous()  # as a saved one is, so that both give the same pixels
    style, decoded = encoded(models, latent, parsed.mask)
    return Portrait(
        **vars(parsed),
        latent=latent,
        style=style,
        decoded=decoded,
        sketch=models.sketch(latent),
        render=models.synthesise(latent),
        hair=find_hair(models, parsed.photo.pixels, parsed.face, parsed.mask),
        weights=models.fingerprint,
    )
