"""Linear classifiers of CelebA's attributes, on DINOv2's features of the face alone."""

from collections.abc import Sequence

import torch
import torch.nn.functional as F
from torch import Tensor

from ..nets.encoder import ENCODER_SIDE
from ..nets.layers import from_bytes, resize
from .data import Photos, list_photos, read_attributes
from .pretrained import Dino
from .run import Run

_FACE_BOX = (..., slice(44, 236), slice(32, 224))
MOST_DESCRIBED = 10_000  # photos whose features a probe holds in memory


def describe_face(dino: Dino, picture: Tensor, grey: bool) -> Tensor:
    """N×768. In grey, hair colour cannot pass for age."""
    face = resize(picture, ENCODER_SIDE)[_FACE_BOX]
    return dino.summary(face.mean(dim=1, keepdim=True).expand_as(face) if grey else face, 14)


@torch.no_grad()
def fit_classifier(
    run: Run, dino: Dino, names: Sequence[str], grey: bool, most: int = MOST_DESCRIBED
) -> tuple[Tensor, Tensor]:
    """Weights and biases that give each attribute's log odds from `describe_face`."""
    assert run.photos and run.attributes
    paths = list_photos(run.photos)[:most]
    labels = read_attributes(run.attributes, paths, names).to(run.device).float()
    batches = run.each_batch(Photos(paths, ENCODER_SIDE), "describing faces")
    with run.mixed_precision():
        features = torch.cat([describe_face(dino, from_bytes(x), grey) for (x,) in batches])
    centre = features.mean(dim=0)
    x = F.pad(features - centre, (0, 1), value=10)
    weights = x.new_zeros(x.shape[1], len(names), requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = F.binary_cross_entropy_with_logits(x @ weights, labels)
        total = total + 0.02 / len(names) * weights.square().sum()
        total.backward()
        return total

    optimiser.step(loss)
    return weights[:-1].T, 10 * weights[-1] - centre @ weights[:-1]
