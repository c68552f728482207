"""Each model set and the training on CUDA, against the CPU: `./run test tests/test_cuda.py`."""

import numpy as np
import pytest
import torch

from s2flow_core import Edit, Editor
from s2flow_core.evaluate.strokes import STROKES
from s2flow_core.inversion.tune import tuned
from s2flow_core.models.outside import STYLEGAN2
from s2flow_core.models.precision import editing_dtype
from s2flow_core.models.replay import Replayed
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
def test_stylegan2_draws_the_same_on_the_cpu_and_replayed_on_cuda():
    torch.manual_seed(0)
    generator, latent = StyleGAN2(), torch.randn(1, 18, 512)
    for values in generator.parameters():
        values.normal_(std=0.05)
    expected = generator(latent)
    generator, latent = generator.cuda(), latent.cuda()
    replayed = Replayed(lambda x: generator(x, editing_dtype(x.device)))
    replayed(0 * latent)
    for draw, most in ((generator, 0.01), (replayed, 0.03)):
        assert (draw(latent).cpu() - expected).norm() < most * expected.norm()


@torch.no_grad()
def test_one_recording_draws_each_person_and_keeps_its_earlier_results(editor, portrait):
    models, latent = editor.models, editor.models.tensor(portrait.fit.latent)
    generators = models.generator, tuned(models.generator, portrait.fit.tuning)
    plain, own = (models.synthesis(latent, generator).features for generator in generators)
    assert latent.is_cuda and not torch.equal(plain, own)
    for features, generator in zip((plain, own), generators, strict=True):
        assert torch.equal(features, generator.features(latent, models.stack.dtype))


def test_opening_and_editing_twice_gives_the_same_pixels(editor, photo_path):
    first, second = (editor.open(photo_path) for _ in range(2))
    edit = Edit(STROKES["fringe"](first.mask, np.random.default_rng(0)), {"age": 0.5})
    assert np.array_equal(editor.render(first, edit), editor.render(second, edit))


def test_training_runs_in_mixed_precision(tmp_path):
    assert train(["--preset", "smoke", "--device", "cuda", "--out", str(tmp_path)]) == 0
    assert Editor(tmp_path, "cpu").sample(0).crop.std() > 10
