"""The dataset stage: generated faces with their masks, which seed the flow and lend it parts."""

import torch
from safetensors.torch import load_file, save_file
from torch import Tensor

from ..atomic import replacing
from ..nets.embedder import EMBEDDER_SIDE
from ..nets.layers import labels_of
from ..nets.mobile_stylegan import as_rows
from ..nets.readout import Readout
from .latents import sample_w
from .run import Run

_FILE = "dataset.safetensors"


@torch.no_grad()
def make_dataset(run: Run) -> None:
    readout = run.load(Readout)
    w = sample_w(run.generator, run.preset.dataset_faces)
    masks = torch.empty(len(w), EMBEDDER_SIDE, EMBEDDER_SIDE, dtype=torch.uint8, device=w.device)
    for part in run.batches(len(w), "dataset"):
        with run.mixed_precision():
            logits = readout.sketch(run.generator, as_rows(w[part])).logits
        masks[part] = labels_of(logits, EMBEDDER_SIDE)
    with replacing(run.work / _FILE) as scratch:
        save_file({"w": w, "masks": masks}, scratch)


def load_dataset(run: Run) -> tuple[Tensor, Tensor]:
    """N×512 latents and N×256×256 masks, made now if the stage has not run."""
    if not (run.work / _FILE).exists():
        make_dataset(run)
    data = load_file(run.work / _FILE, str(run.device))
    return data["w"], data["masks"]
