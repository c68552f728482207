"""How long each part of training runs, and the flow's size and recipe."""

from dataclasses import dataclass, replace
from typing import Literal

from ..nets.embedder import CODE_SIZE
from ..nets.flow import HIDDEN_LAYERS


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int  # of each process


@dataclass(frozen=True)
class Preset:
    teacher: Schedule
    parser: Schedule
    judge: Schedule
    readout: Schedule
    encoder: Schedule
    embedder: Schedule
    flow: Schedule
    age: Schedule
    segmenter: Schedule
    detector: Schedule
    matting: Schedule
    hairpieces: int
    probe_photos: int
    generated_for_parser: int
    dataset_faces: int
    slider_faces: int
    example_photos: int
    code_size: int = CODE_SIZE
    hidden_layers: int = HIDDEN_LAYERS
    recipe: Literal["ours", "paper"] = "ours"  # of the dataset, flow and sliders stages

    def fitted_to(self, device: str, models: str) -> "Preset":
        """A CPU needs small batches to take useful steps, and StyleGAN2 to fit in memory."""
        if self.recipe == "paper" or (device == "cuda" and models == "compact"):
            return self
        flow = 2 if device != "cuda" and models != "compact" else 8
        return replace(
            self,
            embedder=replace(self.embedder, batch=min(self.embedder.batch, 32)),
            flow=replace(self.flow, batch=min(self.flow.batch, flow)),
            dataset_faces=min(self.dataset_faces, 64_000 if device == "cuda" else 4000),
        )


_FULL = Preset(
    teacher=Schedule(1500, 16),
    parser=Schedule(6000, 32),
    judge=Schedule(3000, 8),
    readout=Schedule(5000, 24),
    encoder=Schedule(8000, 64),
    embedder=Schedule(2000, 256),
    flow=Schedule(8000, 128),
    age=Schedule(3000, 32),
    segmenter=Schedule(10_000, 12),
    detector=Schedule(15_000, 16),
    matting=Schedule(10_000, 12),
    hairpieces=1000,
    probe_photos=1300,
    generated_for_parser=6000,
    dataset_faces=64_000,
    slider_faces=8000,
    example_photos=3000,
)

_PAPER_SIZE = replace(_FULL, code_size=19, hidden_layers=5)

PRESETS = {
    "full": _FULL,
    "paper": replace(
        _PAPER_SIZE, recipe="paper", dataset_faces=10_000, flow=Schedule(101 * 9000 // 40, 40)
    ),
    "paper-size": _PAPER_SIZE,
    "smoke": Preset(
        teacher=Schedule(2, 2),
        parser=Schedule(2, 2),
        judge=Schedule(2, 2),
        readout=Schedule(3, 2),
        encoder=Schedule(3, 2),
        embedder=Schedule(10, 8),
        flow=Schedule(4, 2),
        age=Schedule(4, 2),
        segmenter=Schedule(3, 4),
        detector=Schedule(3, 4),
        matting=Schedule(3, 2),
        hairpieces=2,
        probe_photos=4,
        generated_for_parser=2,
        dataset_faces=48,
        slider_faces=48,
        example_photos=48,
    ),
}
