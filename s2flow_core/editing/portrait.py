"""What opening a face yields."""

from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from torch import Tensor

from ..nets.readout import Sketch
from ..photo.face import Face
from ..photo.mask_files import fit_to_crop, read_mask, write_mask
from ..photo.photo import Photo, StrPath
from .hair import Hair

CROP_SIDE = 1024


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

    def fit_mask(self, labels: np.ndarray) -> np.ndarray:
        """The mask for an Edit, from labels at the size of the photo or of the crop."""
        return fit_to_crop(labels, self.mask, self.face, self.photo.size)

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
