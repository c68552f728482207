"""What opening a face yields."""

from dataclasses import dataclass, field

import numpy as np
from torch import Tensor

from ..nets.readout import Sketch
from ..photo.face import Face
from ..photo.photo import Photo
from .hair import Hair

CROP_SIDE = 1024


@dataclass(frozen=True, eq=False)
class Portrait:
    """Never changes: every edit starts from here, so errors cannot pile up."""

    photo: Photo
    face: Face
    face_count: int  # in the whole photo
    crop: np.ndarray = field(repr=False)  # 1024×1024×3 bytes, aligned
    mask: np.ndarray = field(repr=False)  # 512×512 labels of the crop
    latent: Tensor = field(repr=False)  # 1×18×512
    style: Tensor = field(repr=False)  # 1×512
    decoded: Tensor = field(repr=False)  # the style and mask decoded: edits are steps from this
    sketch: Sketch = field(repr=False)
    render: Sketch = field(repr=False)
    hair: Hair = field(repr=False)
