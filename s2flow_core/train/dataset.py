"""The dataset stage: generated faces with their masks, which seed the flow and lend it parts."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import torch
from numpy.lib.format import open_memmap
from numpy.typing import ArrayLike

from ..atomic import replacing
from ..nets.embedder import EMBEDDER_SIDE
from ..nets.latent import LATENT_SIZE, as_rows
from ..nets.layers import labels_of
from .latents import sample_w
from .run import Run

_FACE = np.dtype([("w", np.float32, LATENT_SIZE), ("mask", np.uint8, (EMBEDDER_SIDE,) * 2)])
_SEED = 2**41
_PAPER_TRUNCATION = 0.7  # the default of the authors' sampling code


@dataclass
class GeneratedFaces:
    """Latents and 256 px masks. The file is mapped anew for each read, so none stays in memory."""

    path: Path
    rows: range

    def __len__(self) -> int:
        return len(self.rows)

    def __getitem__(self, index: ArrayLike) -> tuple[np.ndarray, np.ndarray]:
        faces = open_memmap(self.path, "r")[self.rows.start + np.asarray(index)]
        return np.array(faces["w"]), np.array(faces["mask"])

    def split(self, share: float) -> tuple["GeneratedFaces", "GeneratedFaces"]:
        cut = int(share * len(self))
        return GeneratedFaces(self.path, self.rows[:cut]), GeneratedFaces(
            self.path, self.rows[cut:]
        )


def make_dataset(run: Run) -> None:
    run.make_once(_path(run), lambda: _write(run), _SEED)


def load_dataset(run: Run) -> GeneratedFaces:
    """It is made now if the stage has not run."""
    make_dataset(run)
    return GeneratedFaces(_path(run), range(len(open_memmap(_path(run), "r"))))


def _path(run: Run) -> Path:
    return run.work / f"dataset-{run.preset.recipe}.npy"


@torch.no_grad()
def _write(run: Run) -> None:
    stack, total = run.load_stack(), run.preset.dataset_faces
    truncation = _PAPER_TRUNCATION if run.preset.recipe == "paper" else None
    with replacing(_path(run)) as scratch:
        open_memmap(scratch, "w+", _FACE, (total,))
        for part in run.batches(total, "dataset"):
            w = sample_w(stack.generator, part.stop - part.start, truncation)
            with run.mixed_precision():
                logits = stack.sketch(as_rows(w)).logits
            faces = open_memmap(scratch)[part]
            faces["w"], faces["mask"] = w.cpu(), labels_of(logits, EMBEDDER_SIDE).cpu()
            del faces  # Windows cannot rename a mapped file
