"""The peer on a CPU: MobileStyleGAN's own files on OpenVINO, as its author ships them."""

import sys
import tempfile
import zipfile
from functools import cache
from pathlib import Path
from typing import Any

import numpy as np

from ...errors import ModelError
from ...models.outside import GENERATOR, no_progress
from .trial import Times, Trial

# Its default is bfloat16 where the CPU has it, which is not always the faster.
_SETTINGS = {"as shipped": {}, "float32": {"INFERENCE_PRECISION_HINT": "f32"}}


@cache
def _requests(weights: Path | None) -> dict[str, Any]:
    sys.modules["openvino_telemetry"] = None  # type: ignore[assignment]  # or it reports home
    try:
        import openvino
    except ImportError as error:
        raise ModelError('The peer needs an extra: pip install ".[bench]"') from error
    with tempfile.TemporaryDirectory() as scratch:
        path = GENERATOR.published(weights, Path(scratch), no_progress)
        with zipfile.ZipFile(path) as wheel:
            files = [wheel.read(f"random_face/data/SynthesisNetwork.{x}") for x in ("xml", "bin")]
    core = openvino.Core()
    model = core.read_model(*files)
    return {
        name: core.compile_model(model, "CPU", settings).create_infer_request()
        for name, settings in _SETTINGS.items()
    }


def play_round(trial: Trial, number: int) -> Times:
    times, rng = Times(), np.random.default_rng(number)
    for name, request in _requests(trial.weights).items():
        for _ in range(3):
            w = 0.1 * rng.standard_normal((1, 512), np.float32)
            with times.of(f"full frame, {name}"):
                request.infer([w], share_outputs=True)
    return times
