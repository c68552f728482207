"""Each model set and the training on CUDA, against the CPU: `./run test tests/test_cuda.py`."""

import numpy as np
import pytest
import torch

from s2flow_core import Edit, Editor
from s2flow_core.evaluate.speed.on_gpu import replayed
from s2flow_core.evaluate.strokes import STROKES
from s2flow_core.models.outside import STYLEGAN2
from s2flow_core.nets.stylegan2 import StyleGAN2
from s2flow_core.train.__main__ import main as train

pytestmark = pytest.mark.skipif(not torch.cuda.is_available(), reason="there is no CUDA device")


@pytest.mark.parametrize("models", ["compact", "stylegan2"])
def test_an_edit_matches_the_cpus_and_fits_in_4_gb(models, photo_path):
    if models == "stylegan2" and not STYLEGAN2.cached.exists():
        pytest.skip("run `s2flow weights download stylegan2` first")
    torch.cuda.reset_peak_memory_stats()
    on_gpu, on_cpu = (Editor(device=device, models=models) for device in ("cuda", "cpu"))
    assert on_gpu.self_check().passed
    portrait = on_gpu.open(photo_path)
    edit = Edit(STROKES["brows"](portrait.mask, np.random.default_rng(0)), {"age": 0.5})
    first, second = (editor.render(portrait, edit) for editor in (on_gpu, on_cpu))
    assert np.abs(first.astype(int) - second).mean() < 1
    assert torch.cuda.max_memory_reserved() < 3.5 * 2**30


@torch.no_grad()
def test_stylegan2_draws_the_same_on_the_cpu_on_cuda_and_tuned():
    torch.manual_seed(0)
    generator, latent = StyleGAN2(), torch.randn(1, 18, 512)
    for values in generator.parameters():
        values.normal_(std=0.05)
    expected = generator(latent)
    generator, latent = generator.cuda(), latent.cuda()
    for draw in (generator, replayed(generator, 0 * latent)):
        assert (draw(latent).cpu() - expected).norm() < 0.01 * expected.norm()


def test_training_runs_in_mixed_precision(tmp_path):
    assert train(["--preset", "smoke", "--device", "cuda", "--out", str(tmp_path)]) == 0
    assert Editor(tmp_path, "cpu").sample(0).crop.std() > 10
