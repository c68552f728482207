"""The sliders stage: score generated faces, then regress their styles on the scores."""

import torch
import torch.nn.functional as F
from torch import Tensor

from ..editing.fields import mean_lab
from ..labels import Label
from ..nets.embedder import EMBEDDER_SIDE
from ..nets.encoder import ENCODER_SIDE
from ..nets.flow import Flow
from ..nets.layers import from_bytes, labels_of, one_hot, resize, to_bytes
from ..nets.mobile_stylegan import as_rows
from ..nets.readout import Readout
from ..nets.sliders import TRAITS, Sliders
from .data import list_photos, read_attributes, read_photos
from .latents import sample_w
from .pretrained import Dino
from .run import Run

_WHOLE_STEP = (2.8, 2.2)  # a slider at 1, in standard deviations of each trait's score
_OUTLINE_MEASURES = 40
_HELD_LEVEL = (Label.SKIN, Label.BACKGROUND)


@torch.no_grad()
def train_sliders(run: Run) -> None:
    flow, readout = run.load(Flow), run.load(Readout)
    sliders = Sliders().to(run.device)
    w = sample_w(run.generator, run.preset.slider_faces)
    if run.attributes:
        sliders.probes.copy_(_fit_probes(run, w))
    else:
        print("sliders: no --attributes file, so the shipped age and gender probes are kept.")
        sliders.probes.copy_(run.load(Sliders).probes)

    styles, layouts, colours = [], [], []
    for part in run.batches(len(w), "measuring faces"):
        sketch = readout.sketch(run.generator, as_rows(w[part]))
        masks = labels_of(sketch.logits, EMBEDDER_SIDE)
        styles.append(flow.encode(w[part], flow.embedder(masks)))
        layouts.append(resize(one_hot(masks), 16).flatten(1))
        for pixels, mask in zip(to_bytes(sketch.picture).cpu(), masks.cpu(), strict=True):
            regions = ((mask == label).numpy() for label in (Label.HAIR, *_HELD_LEVEL))
            colours.append([value for at in regions for value in mean_lab(pixels.numpy(), at)])
    scores = w @ sliders.probes.T
    scores = (scores - scores.mean(dim=0)) / scores.std(dim=0)
    outlines = torch.cat(layouts)
    outlines = outlines @ torch.pca_lowrank(outlines, _OUTLINE_MEASURES)[2]
    measures = torch.cat([scores, w.new_tensor(colours), outlines], dim=1)
    style = torch.cat(styles)
    # A regression on all the measures at once moves each with the others held level.
    sliders.hair.copy_(_ridge(measures, style, 0.5)[len(TRAITS) : len(TRAITS) + 3])
    # The scores are linear in w, so the rest must be made so too. Otherwise the step for age
    # keeps a share of whatever goes with age, such as glasses.
    whitened = run.generator.whiten(w)
    responses = whitened @ _ridge(whitened, measures, 0.02)
    slopes = _ridge(responses, style, 1e-3)[: len(TRAITS)]
    sliders.traits.copy_(slopes * w.new_tensor(_WHOLE_STEP)[:, None])
    sliders.bind_to(flow)
    run.save(sliders)


def _ridge(x: Tensor, y: Tensor, strength: float) -> Tensor:
    x, y = x - x.mean(dim=0), y - y.mean(dim=0)
    penalty = strength * len(x) * torch.eye(x.shape[1], device=x.device)
    return torch.linalg.solve(x.T @ x + penalty, x.T @ y)


def _fit_probes(run: Run, w: Tensor) -> Tensor:
    """A classifier learns CelebA's attributes, scores generated faces, and is distilled into W."""
    assert run.photos and run.attributes
    paths = list_photos(run.photos)
    young, male = read_attributes(run.attributes, paths, ("Young", "Male")).to(run.device).T
    photos, dino = read_photos(paths, ENCODER_SIDE), Dino().to(run.device).eval()

    def describe(picture: Tensor) -> Tensor:
        # The face alone, in grey: otherwise hair colour and the backdrop pass for age.
        face = resize(picture, ENCODER_SIDE)[..., 44:236, 32:224].mean(dim=1, keepdim=True)
        with run.mixed_precision():
            summary, patches = dino(face.expand(-1, 3, -1, -1), grid=14)
        return torch.cat([summary, patches.mean(dim=(2, 3))], dim=1).float()

    def render(w: Tensor) -> Tensor:
        with run.mixed_precision():
            return run.generator(as_rows(w)).float().clamp(-1, 1)

    real = torch.cat(
        [describe(from_bytes(photos[p].to(run.device))) for p in run.batches(len(paths), "photos")]
    )
    weights = _logistic(real, torch.stack([~young, male], dim=1).float())
    generated = torch.cat([describe(render(w[p])) for p in run.batches(len(w), "scoring faces")])
    slopes = _ridge(run.generator.whiten(w), generated @ weights, 0.03)
    return (slopes.T / run.generator.deviations) @ run.generator.axes


@torch.enable_grad()
def _logistic(features: Tensor, labels: Tensor) -> Tensor:
    x = F.pad(features - features.mean(dim=0), (0, 1), value=10)
    weights = x.new_zeros(x.shape[1], labels.shape[1], requires_grad=True)
    optimiser = torch.optim.LBFGS([weights], max_iter=200, line_search_fn="strong_wolfe")

    def loss() -> Tensor:
        optimiser.zero_grad()
        total = (
            F.binary_cross_entropy_with_logits(x @ weights, labels) + 0.01 * weights.square().sum()
        )
        total.backward()
        return total

    optimiser.step(loss)
    return weights.detach()[:-1]
