"""The dataset stage: generated faces with their masks, which seed the flow and lend it parts."""

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from ..atomic import replacing
from ..nets.embedder import EMBEDDER_SIDE
from ..nets.latent import as_rows
from ..nets.layers import labels_of
from .latents import sample_w
from .run import Run

_FILE = "dataset.safetensors"
_SEED = 2**41


@torch.no_grad()
def make_dataset(run: Run) -> None:
    stack = run.load_stack()
    w = sample_w(stack.generator, run.preset.dataset_faces)
    masks = torch.empty(len(w), EMBEDDER_SIDE, EMBEDDER_SIDE, dtype=torch.uint8, device=w.device)
    for part in run.batches(len(w), "dataset"):
        with run.mixed_precision():
            logits = stack.sketch(as_rows(w[part])).logits
        masks[part] = labels_of(logits, EMBEDDER_SIDE)
    if run.team.leads:
        with replacing(run.work / _FILE) as scratch:
            save_file({"w": w, "masks": masks}, scratch)
    run.team.wait()


def load_dataset(run: Run) -> tuple[Tensor, Tensor]:
    """N×512 latents and N×256×256 masks, made now if the stage has not run."""
    if not run.team.gather((run.work / _FILE).exists())[0]:
        with run.own_randomness(_SEED):  # a resumed stage will not come this way again
            make_dataset(run)
    data = load_file(run.work / _FILE, str(run.device))
    return data["w"], data["masks"]
