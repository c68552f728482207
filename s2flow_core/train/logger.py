"""A stage's record: a text log, and TensorBoard's curves and sample sheets."""

from pathlib import Path

import torch
from torch import Tensor

from ..labels import PALETTE
from ..nets.layers import resize, resize_labels, to_bytes
from .extra import needing_train_extra

Losses = dict[str, Tensor]

_SHEET_ROWS, _SHEET_SIDE = 6, 128


class Logger:
    def __init__(self, work: Path, name: str, first_step: int) -> None:
        with needing_train_extra():
            from torch.utils.tensorboard import SummaryWriter

        self._log = work / f"{name}.log"
        # Points from after the checkpoint are dropped, so a resumed curve does not double back.
        self._board = SummaryWriter(work / f"{name}.board", purge_step=first_step + 1)

    def write(self, split: str, step: int, recent: list[Losses]) -> str:
        means = {
            key: torch.stack([losses[key] for losses in recent if key in losses]).mean().item()
            for key in recent[-1]
        }
        for key, mean in means.items():
            self._board.add_scalar(f"{split}/{key}", mean, step)
        line = f"step {step} " + " ".join(f"{key} {mean:.3f}" for key, mean in means.items())
        with self._log.open("a") as log:
            print(split, line, file=log)
        return line

    def show(self, step: int, columns: list[Tensor]) -> None:
        """Each column is a batch of pictures or of masks."""
        tiles = torch.cat([_tiles(column[:_SHEET_ROWS]) for column in columns], dim=2)
        self._board.add_image("samples", tiles.flatten(0, 1), step, dataformats="HWC")
        self._board.flush()

    def close(self) -> None:
        self._board.close()


def _tiles(batch: Tensor) -> Tensor:
    batch = batch.detach().cpu()
    if batch.ndim == 3:
        return torch.from_numpy(PALETTE)[resize_labels(batch, _SHEET_SIDE).long()]
    return to_bytes(resize(batch.float(), _SHEET_SIDE))
