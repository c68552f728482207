"""The StyleGAN2 set on CUDA: a tuned path beside the eager float32 one that editing uses."""

from collections.abc import Callable

import torch
from torch import Tensor

from ...nets.embedder import EMBEDDER_SIDE
from ...nets.flow import EDITING_SOLVER_STEPS, Flow
from ...nets.latent import LATENT_SIZE, as_rows
from ...nets.layers import to_bytes
from ...nets.stylegan2 import StyleGAN2
from .trial import Times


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


@torch.no_grad()
def time_on_gpu(device: torch.device, rounds: int) -> Times:
    """Random weights take as long as trained ones."""
    generator, flow = StyleGAN2().to(device).eval(), Flow().to(device).eval()
    for values in generator.parameters():
        values.normal_(std=0.05)
    latent = as_rows(torch.randn(1, LATENT_SIZE, device=device))
    mask = torch.ones(1, EMBEDDER_SIDE, EMBEDDER_SIDE, dtype=torch.uint8, device=device)
    tuned = replayed(generator, latent) if device.type == "cuda" else generator
    times = Times()
    for _ in range(10 * rounds):
        for name, draw in (("eager float32", generator), ("tuned", tuned)):
            with times.of(f"synthesis, {name}"):
                draw(latent).flatten()[0].item()  # reading a value waits for the GPU
            with times.of(f"mask to frame in host memory, {name}"):
                w = flow.decode(latent[:, 0], flow.embedder(mask), EDITING_SOLVER_STEPS)
                to_bytes(draw(as_rows(w))).cpu()
    return times
