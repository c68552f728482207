"""The StyleGAN2 set on CUDA: a tuned path beside the eager float32 one that editing uses."""

from collections.abc import Callable

import torch
from torch import Tensor, nn
from torchdiffeq import odeint_adjoint

from ...labels import MASK_SIDE
from ...models.stacks import StyleGAN2Stack
from ...models.trained import file_of
from ...models.weight_files import load_network
from ...nets.embedder import EMBEDDER_SIDE
from ...nets.flow import EDITING_SOLVER_STEPS, Flow
from ...nets.latent import LATENT_SIZE, as_rows
from ...nets.layers import resize, to_bytes
from ...nets.parser import Parser
from ...nets.readout import LABEL_SIDE
from ...nets.stylegan2 import CONFIG_F, StyleGAN2
from ...shipped import WEIGHTS
from ...train.pretrained import Perceptual
from .trial import Times

_BATCH = 2


def replayed(function: Callable[[Tensor], Tensor], example: Tensor) -> Callable[[Tensor], Tensor]:
    """In float16, as one recorded graph of kernels."""
    graph, given = torch.cuda.CUDAGraph(), example.clone()
    with torch.autocast("cuda", torch.float16, cache_enabled=False):
        for _ in range(3):  # tuning and allocating cannot be recorded
            function(given)
        torch.cuda.synchronize()
        with torch.cuda.graph(graph):
            made = function(given)

    def run(x: Tensor) -> Tensor:
        given.copy_(x)
        graph.replay()
        return made

    return run


def time_on_gpu(device: torch.device, rounds: int, widths: tuple[int, ...] = CONFIG_F) -> Times:
    """Random weights take as long as trained ones, but for the steps of an adaptive solver."""
    generator, times = StyleGAN2(widths).requires_grad_(False).to(device), Times()
    for values in generator.parameters():
        values.normal_(std=0.05)
    flow = load_network(Flow, WEIGHTS / file_of(Flow)).to(device)
    parser = load_network(Parser, WEIGHTS / file_of(Parser)).to(device)
    masks = torch.ones(_BATCH, EMBEDDER_SIDE, EMBEDDER_SIDE, dtype=torch.uint8, device=device)
    style = torch.randn(_BATCH, LATENT_SIZE, device=device)
    latent = as_rows(style[:1])
    tuned = replayed(generator, latent) if device.type == "cuda" else generator
    for _ in range(5 * rounds):
        for name, draw in (("eager float32", generator), ("tuned", tuned)):
            with times.of(f"synthesis, {name}"):
                draw(latent).flatten()[0].item()  # reading a value waits for the GPU
            with times.of(f"mask to frame in host memory, {name}"):
                w = flow.decode(style[:1], flow.embedder(masks[:1]), EDITING_SOLVER_STEPS)
                to_bytes(draw(as_rows(w))).cpu()

    flow.requires_grad_(True)
    stack, perceptual = StyleGAN2Stack(generator, nn.Identity(), parser), Perceptual().to(device)
    for _ in range(rounds):
        for name, paper in (("the paper's recipe", True), ("ours", False)):
            with times.of(f"training step of {_BATCH}, {name}"), torch.enable_grad():
                _training_loss(flow, stack, perceptual, style, masks, paper).backward()
                flow.expected.weight.sum().item()
    return times


def _training_loss(
    flow: Flow, stack: StyleGAN2Stack, perceptual: Perceptual, w: Tensor, masks: Tensor, paper: bool
) -> Tensor:
    """The solves and the picture losses, which are nearly all of a step's cost."""
    code = flow.embedder(masks)
    for ends in ((0.0, 1.0), (1.0, 0.0)):
        if paper:
            span, learned = w.new_tensor(ends), tuple(flow.layers.parameters())

            def velocity(time: Tensor, x: Tensor) -> Tensor:
                return flow.velocity(code.detach())(time, x)

            w = odeint_adjoint(velocity, w, span, rtol=1e-5, atol=1e-5, adjoint_params=learned)[-1]
        else:
            w = (flow.decode if ends[0] else flow.encode)(w, code, EDITING_SOLVER_STEPS)
    with torch.autocast(w.device.type, torch.bfloat16, enabled=w.is_cuda and not paper):
        sketch = stack.sketch(as_rows(w))
        picture = resize(sketch.features, MASK_SIDE if paper else LABEL_SIDE)
        return perceptual(picture, picture.flip(-1)) + sketch.logits.logsumexp(dim=1).mean()
