"""How long each part of training runs."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Schedule:
    steps: int
    batch: int


@dataclass(frozen=True)
class Preset:
    teacher: Schedule
    parser: Schedule
    readout: Schedule
    encoder: Schedule
    embedder: Schedule
    flow: Schedule
    generated_for_parser: int
    dataset_faces: int
    slider_faces: int


PRESETS = {
    "full": Preset(
        teacher=Schedule(1500, 16),
        parser=Schedule(6000, 32),
        readout=Schedule(5000, 24),
        encoder=Schedule(8000, 64),
        embedder=Schedule(2000, 256),
        flow=Schedule(8000, 128),
        generated_for_parser=6000,
        dataset_faces=64_000,
        slider_faces=8000,
    ),
    "smoke": Preset(
        teacher=Schedule(2, 2),
        parser=Schedule(2, 2),
        readout=Schedule(3, 2),
        encoder=Schedule(3, 2),
        embedder=Schedule(10, 8),
        flow=Schedule(10, 2),
        generated_for_parser=2,
        dataset_faces=48,
        slider_faces=48,
    ),
}
