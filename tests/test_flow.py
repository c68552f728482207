import shutil

import pytest
import torch
from safetensors.torch import load, save

from s2flow_core import Editor, ModelError
from s2flow_core.models.trained import TRAINED_FILES
from s2flow_core.models.weight_files import load_network, save_network
from s2flow_core.nets.flow import Flow
from s2flow_core.nets.latent import as_rows
from s2flow_core.nets.layers import labels_of
from s2flow_core.shipped import WEIGHTS


def test_encode_then_decode_returns_w(editor, portrait):
    models = editor.models
    torch.manual_seed(0)
    w = models.generator.sample(torch.randn(16, 512, device=models.device), 1.0)
    code = models.flow.embedder(labels_of(models.sketch(as_rows(w)).logits, 256))
    fitted = models.tensor(portrait.fit.latent)[0], models.embed(portrait.mask).expand(18, -1)
    for latents, codes in ((w, code), fitted):
        back = models.flow.decode(models.flow.encode(latents, codes), codes)
        assert (back - latents).abs().max() < 1e-3


def test_the_likelihood_has_the_flows_true_log_determinant():
    torch.manual_seed(0)
    flow = Flow()
    for layer in flow.layers:
        layer.linear.weight.data = torch.eye(512) + 0.01 * torch.randn(512, 512)
    w, code = torch.randn(1, 512), torch.zeros(1, 320)
    jacobian = torch.func.jacrev(lambda w: flow.encode(w, code))(w)[0, :, 0]
    exact = flow.encode(w, code).square().mean() / 2 - jacobian.slogdet()[1] / 512
    _, estimates = flow.encode_with_likelihood(w.expand(32, -1), code.expand(32, -1), 4)
    assert jacobian.slogdet()[1] > 10
    assert estimates.mean().item() == pytest.approx(exact.item(), abs=2e-3)


def test_shipped_weights_fit_their_budget():
    assert sum((WEIGHTS / name).stat().st_size for name in TRAINED_FILES) <= 24 * 2**20


@pytest.fixture
def weights(tmp_path):
    return shutil.copytree(WEIGHTS, tmp_path / "weights")


def test_sliders_of_another_flow_are_refused(weights):
    flow = load_network(Flow, weights / "flow.safetensors")
    flow.expected.weight += 0.1
    save_network(flow, weights / "flow.safetensors")
    with pytest.raises(ModelError, match="another flow"):
        Editor(weights)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda path: path.unlink(), "is missing"),
        (lambda path: path.write_bytes(path.read_bytes()[:5000]), "not a readable"),
        (lambda path: shutil.copy(path.with_stem("parser"), path), "does not hold"),
        (
            lambda path: path.write_bytes(
                save(load(path.read_bytes()), {"format": "1", "labels": "skin,brow"})
            ),
            "labels in another order",
        ),
    ],
)
def test_damaged_weights_are_named(weights, damage, message):
    damage(weights / "readout.safetensors")
    with pytest.raises(ModelError, match=f"readout.safetensors.*{message}"):
        Editor(weights)
