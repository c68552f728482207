"""The flow stage of `--preset paper`. docs/paper.md says where each setting comes from."""

import math

import torch
import torch.nn.functional as F

from ..nets.embedder import EMBEDDER_SIDE
from ..nets.flow import Flow
from ..nets.latent import as_rows
from ..nets.layers import labels_of, one_hot, resize
from ..nets.readout import PICTURE_SIDE
from .curriculum import NEAR_SWAPS_FROM, donors_within
from .dataset import GeneratedFaces, load_dataset
from .logger import Losses
from .loop import Step, optimise
from .pretrained import Perceptual
from .run import Run
from .streams import Stream
from .swaps import Donors

_TRAINING_SHARE = 0.9
_RATE = 3e-4
_LIKELIHOOD_WEIGHT = 0.1  # the other three losses have 1
_MICRO_BATCH = {"compact": 20, "stylegan2": 2}


def train_paper_flow(run: Run) -> None:
    stack, vgg = run.load_stack(), run.place(Perceptual()).vgg
    training, held_out = load_dataset(run).split(_TRAINING_SHARE)
    if run.fine_tune:
        flow = run.load(Flow).requires_grad_(True)
    else:
        flow = run.place(Flow(run.preset.code_size, run.preset.hidden_layers))
        _standardise(run, flow, training)
    flow.expected.requires_grad_(False)
    donors = Donors(run, training)
    faces, unseen = Stream(run, "faces", training), Stream(run, "unseen faces", held_out)

    def losses(step: Step) -> Losses:
        w, masks = (unseen if step.validating else faces).batch(step.number, step.batch)
        donors.nearest = donors_within(step.progress)
        edited = donors.everything(masks)
        with run.mixed_precision():
            code, edited_code = flow.embedder(torch.cat([masks, edited])).chunk(2)
        style, negative_log_likelihood = flow.encode_with_likelihood(w, code, steps=None)
        result = {"likelihood": _LIKELIHOOD_WEIGHT * negative_log_likelihood.mean()}
        if step.progress < NEAR_SWAPS_FROM:
            return result

        edited_w = flow.decode(style, edited_code, steps=None)
        with run.mixed_precision():
            before, after = (stack.sketch(as_rows(x)) for x in (w, edited_w))
            levels = zip(vgg(after.picture), vgg(before.picture), strict=True)
            perceptual = torch.stack([F.l1_loss(*level) for level in levels]).mean()
        seen = labels_of(after.logits, EMBEDDER_SIDE)
        step.sheet = [before.picture, masks, edited, seen, after.picture]
        wanted = resize(one_hot(edited), after.logits.shape[-1])
        changed = resize((masks != edited)[:, None].float(), PICTURE_SIDE)
        return result | {
            "semantic": F.cross_entropy(after.logits, wanted),
            "image": (changed * (after.picture - before.picture).square()).mean(),
            "perceptual": perceptual.float(),
        }

    optimise(
        run,
        "flow",
        flow,
        torch.optim.Adam([each for each in flow.parameters() if each.requires_grad], _RATE),
        losses,
        run.preset.flow,
        micro_batch=_MICRO_BATCH[run.models],
        rate_factor=lambda _: 1,
        longest_gradient=math.inf,
    )
    run.save(flow)


@torch.no_grad()
def _standardise(run: Run, flow: Flow, faces: GeneratedFaces) -> None:
    """Each of w's numbers by its own mean and spread, as the authors' batch norm, with no mask."""
    w = torch.cat([w for w, _ in run.each_batch(faces, "measuring W")])
    flow.mean_w.copy_(w.mean(dim=0))
    flow.set_spread(w.std(dim=0).diag())
    flow.expected.weight.zero_()
    flow.expected.bias.zero_()
