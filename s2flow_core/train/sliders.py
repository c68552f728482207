"""The sliders stage: score generated faces, then regress their styles on the scores."""

import math

import torch
from torch import Tensor

from ..imageops.colour import mean_lab
from ..labels import Label
from ..models.stacks import Stack
from ..nets.embedder import EMBEDDER_SIDE
from ..nets.flow import Flow
from ..nets.latent import as_rows
from ..nets.layers import labels_of, one_hot, resize, to_bytes
from ..nets.sliders import POSITIVE_SHARE, TRAITS, Sliders
from .attributes import describe_face, fit_classifier
from .latents import sample_w
from .pretrained import Dino
from .run import Run

_WHOLE_STEP = (2.8, 2.2)  # a slider at 1, in standard deviations of each trait's score
_OUTLINE_MEASURES = 40
_HELD_LEVEL = (Label.SKIN, Label.BACKGROUND)


@torch.no_grad()
def train_sliders(run: Run) -> None:
    flow, stack = run.load(Flow), run.load_stack()
    sliders = Sliders().to(run.device)
    w = sample_w(stack.generator, run.preset.slider_faces)
    if run.attributes:
        sliders.probes.copy_(_fit_probes(run, stack, w))
    else:
        print("sliders: no --attributes file, so the shipped age and gender probes are kept.")
        sliders.probes.copy_(run.load(Sliders).probes)

    styles, layouts, colours = [], [], []
    for part in run.batches(len(w), "measuring faces"):
        sketch = stack.sketch(as_rows(w[part]))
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
    sliders.hair.copy_(ridge(measures, style, 0.5)[len(TRAITS) : len(TRAITS) + 3])
    if run.preset.recipe == "paper":
        positives = scores.topk(math.ceil(POSITIVE_SHARE * len(w)), dim=0).indices.T
        sliders.traits.copy_(style[positives].mean(dim=1) - style.mean(dim=0))
    else:
        sliders.traits.copy_(_regressed(stack.generator.whiten(w), measures, style))
    sliders.bind_to(flow)
    run.save(sliders)


def _regressed(whitened: Tensor, measures: Tensor, style: Tensor) -> Tensor:
    # The scores are linear in w, so the rest must be made so too. Otherwise the step for age
    # keeps a share of whatever goes with age, such as glasses.
    responses = whitened @ ridge(whitened, measures, 0.02)
    return ridge(responses, style, 1e-3)[: len(TRAITS)] * style.new_tensor(_WHOLE_STEP)[:, None]


def ridge(x: Tensor, y: Tensor, strength: float) -> Tensor:
    x, y = x - x.mean(dim=0), y - y.mean(dim=0)
    penalty = strength * len(x) * torch.eye(x.shape[1], device=x.device)
    return torch.linalg.solve(x.T @ x + penalty, x.T @ y)


def _fit_probes(run: Run, stack: Stack, w: Tensor) -> Tensor:
    """A classifier learns CelebA's attributes, scores generated faces, and is distilled into W."""
    dino = Dino().to(run.device).eval()
    (young, male), _ = fit_classifier(run, dino, ("Young", "Male"), grey=True)
    described = []
    for part in run.batches(len(w), "scoring faces"):
        with run.mixed_precision():
            picture = stack.generator(as_rows(w[part])).float().clamp(-1, 1)
            described.append(describe_face(dino, picture, grey=True))
    scores = torch.cat(described) @ torch.stack([-young, male]).T
    slopes = ridge(stack.generator.whiten(w), scores, 0.03)
    return (slopes.T / stack.generator.deviations) @ stack.generator.axes
