"""The stylegan2 set. Its real file is not fetched: seeded weights of its layout stand in."""

import hashlib
import json
import pickle
import runpy
import shutil
import sys
import types
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file
from torch._subclasses import FakeTensorMode

from s2flow_core import Edit, Editor, ModelError, Project
from s2flow_core.evaluate.recognisers import ArcFace, load_published
from s2flow_core.imageops.filters import resized
from s2flow_core.inversion.optimise import optimise_latent
from s2flow_core.labels import Label
from s2flow_core.masks.measures import following
from s2flow_core.models import stacks, stylegan2_files
from s2flow_core.models.e4e_release import PaperNetworks, convert_checkpoint
from s2flow_core.models.outside import STYLEGAN2
from s2flow_core.models.stylegan2_files import check_record, default_models, stylegan2_source
from s2flow_core.nets.encoder import Encoder
from s2flow_core.nets.mobile_stylegan import MobileStyleGAN
from s2flow_core.nets.parser import Parser
from s2flow_core.nets.readout import Readout
from s2flow_core.nets.stylegan2 import StyleGAN2
from s2flow_core.render.objective import EditObjective
from s2flow_core.train.__main__ import main as train
from s2flow_core.train.presets import PRESETS, Schedule

E4E_OPTIONS = {"encoder_type": "Encoder4Editing", "stylegan_size": 1024}


@pytest.fixture(scope="module")
def seeded(shared):
    script = runpy.run_path(shared / "parity" / "seeded.py")
    expected = np.load(shared / "parity" / "expected.npz")

    def state(manifest):
        return {key: torch.as_tensor(v) for key, v in script["state_dict"](manifest).items()}

    def normal(name, *shape):
        return torch.from_numpy(script["normal"](name, shape))

    def error(ours, key):
        return np.linalg.norm(ours.numpy() - expected[key]) / np.linalg.norm(expected[key])

    return types.SimpleNamespace(state=state, normal=normal, error=error)


@pytest.fixture
def brief_optimising(monkeypatch):
    monkeypatch.setattr(stacks.StyleGAN2Stack, "fitting_steps", 1)
    monkeypatch.setattr(stacks.StyleGAN2Stack, "refining_steps", 1)
    monkeypatch.setattr(stacks.StyleGAN2Stack, "tuning_steps", 1)


@pytest.mark.slow
@torch.no_grad()
def test_a_full_size_file_downloads_matches_upstream_and_edits(
    seeded, hub, brief_optimising, monkeypatch, photo_path, tmp_path
):
    state = seeded.state("e4e_ffhq_encode.json")
    torch.save({"state_dict": state, "latent_avg": torch.ones(18, 512), "opts": E4E_OPTIONS}, hub)
    del state
    with hub.open("rb") as file:
        digest = hashlib.file_digest(file, "sha256").hexdigest()
    monkeypatch.setattr(stylegan2_files, "STYLEGAN2", replace(STYLEGAN2, sha256=digest))
    monkeypatch.setattr("s2flow_core.self_check._FACES", 1)
    monkeypatch.setattr("s2flow_core.nets.latent._STATISTICS_SAMPLES", 1000)
    monkeypatch.setattr("os.fsync", lambda _: None)

    def cancel_early(message, fraction):
        if fraction > 0.02:
            raise KeyboardInterrupt

    with pytest.raises(KeyboardInterrupt):
        Editor(device="cpu", progress=cancel_early, models="stylegan2")
    assert not STYLEGAN2.cached.exists()
    told = {}
    editor = Editor(device="cpu", progress=told.__setitem__, models="stylegan2")
    hub.unlink()
    assert told["Downloading the stylegan2 (1.20GB)"] == 1
    assert not editor.first_check.passed  # random weights draw no face
    assert default_models(None, "cuda") == "compact"

    stack = editor.models.stack
    codes = stack.encoder(seeded.normal("image", 1, 3, 256, 256).tanh()) - 1
    pixels = stack.generator(seeded.normal("w_plus", 1, 18, 512))[0, :, ::31, ::31]
    assert seeded.error(codes, "e4e_codes") < 1e-4
    assert seeded.error(stack.generator.map(seeded.normal("z", 1, 512)), "stylegan2_w") < 1e-4
    assert seeded.error(pixels, "stylegan2_pixels") < 1e-4

    portrait = editor.open(photo_path)
    editor.export(portrait, Edit(style={"hair-red": 1}), tmp_path / "out.png")
    changed = (np.asarray(Image.open(tmp_path / "out.png")) != portrait.photo.pixels).any(axis=2)
    assert 0 < changed.mean() < 0.2
    assert any(change.any() for change in portrait.fit.tuning.values())
    shutil.rmtree(tmp_path / "cache")


@torch.no_grad()
def test_arcface_matches_upstream(seeded, tmp_path):
    torch.save(seeded.state("arcface_ir_se50.json"), tmp_path / "arcface.pth")
    arcface = load_published(ArcFace(), tmp_path / "arcface.pth")
    embedding = arcface(seeded.normal("image", 1, 3, 112, 112).tanh())
    assert seeded.error(embedding, "arcface_embedding") < 1e-4


class Runs:
    def __init__(self, path):
        self.path = path

    def __reduce__(self):
        return open, (str(self.path), "w")


def nvidia_pickle(path):
    module = types.ModuleType("dnnlib")
    module.Network = type("Network", (), {"__module__": "dnnlib"})
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(sys.modules, "dnnlib", module)
        path.write_bytes(pickle.dumps((module.Network(),) * 3))


def cut_short(path):
    torch.save({"state_dict": {"x": torch.zeros(9999)}, "opts": E4E_OPTIONS}, path)
    path.write_bytes(path.read_bytes()[:20_000])


def saved(state=None, **entries):
    return lambda path: torch.save({"state_dict": state or {}, "opts": E4E_OPTIONS} | entries, path)


@pytest.mark.parametrize(
    ("write", "message"),
    [
        (cut_short, "cut short.*Download it again"),
        (lambda path: path.write_bytes(b""), "cut short"),
        (lambda path: path.write_text("\n<!DOCTYPE html><p>Quota exceeded"), "web page"),
        (nvidia_pickle, "NVIDIA's .pkl.*Use e4e_ffhq_encode.pt"),
        (saved(opts={"encoder_type": "GradualStyleEncoder"}), "pSp checkpoint"),
        (lambda path: torch.save({"g_ema": {}}, path), "without an encoder"),
        (lambda path: torch.save(Runs(path.with_name("ran")), path), "holds code"),
        (saved(), "lacks decoder.style.1.weight"),
        (saved({"decoder.style.1.weight": torch.zeros(3)}), r"shape \(3,\), not \(512, 512\)"),
    ],
)
def test_a_wrong_file_is_named_for_what_it_is(tmp_path, write, message):
    write(path := tmp_path / STYLEGAN2.file)
    with pytest.raises(ModelError, match=message):
        convert_checkpoint(path)
    assert not path.with_name("ran").exists()


def test_the_users_own_file_is_used_and_never_replaced_by_a_download(tmp_path, monkeypatch):
    monkeypatch.setenv("S2FLOW_CACHE", str(tmp_path / "cache"))
    saved(opts={"encoder_type": "GradualStyleEncoder"})(tmp_path / STYLEGAN2.file)
    with pytest.raises(ModelError, match="pSp"):
        Editor(tmp_path, models="stylegan2")
    first = stylegan2_source(tmp_path).cached
    first.touch()
    saved()(tmp_path / STYLEGAN2.file)
    assert stylegan2_source(tmp_path).cached != first
    with pytest.raises(ModelError, match="lacks"):
        Editor(tmp_path, models="stylegan2")
    assert first.exists()  # neither looking nor a failed conversion removes it
    second = replace(stylegan2_source(tmp_path), convert=shutil.copy).path(tmp_path)
    assert second.exists() and not first.exists()


@pytest.mark.parametrize(
    ("passed", "device", "default"),
    [(True, "cuda", "stylegan2"), (True, "cpu", "compact"), (False, "cuda", "compact")],
)
def test_it_is_the_default_on_cuda_once_checked(tmp_path, monkeypatch, passed, device, default):
    monkeypatch.setenv("S2FLOW_CACHE", str(tmp_path))
    STYLEGAN2.cached.touch()
    assert default_models(None, device) == "compact"
    check_record(None).write_text(json.dumps({"passed": passed}))
    assert default_models(None, device) == default


@pytest.mark.slow
def test_the_self_check_fails_when_the_generator_ignores_edits(editor, monkeypatch):
    monkeypatch.setattr("s2flow_core.self_check._FACES", 1)
    monkeypatch.setattr(stacks.CompactStack, "fitting_steps", 1)
    monkeypatch.setattr(stacks.CompactStack, "refining_steps", 2)
    monkeypatch.setattr("s2flow_core.render.reshape.spliced", lambda _, __, features, ___: features)
    assert not editor.self_check().passed


@pytest.mark.slow
def test_with_a_generator_of_faces_it_passes_its_check_and_takes_over_a_project(
    stand_in_stylegan2, brief_optimising, editor, portrait, tmp_path
):
    """Fitting, tuning and refining see only pictures here, as they do with StyleGAN2."""
    other = Editor(models="stylegan2")
    assert other.first_check.passed
    mask = portrait.mask.copy()
    mask[:190][mask[:190] == Label.SKIN] = Label.HAIR
    editor.save_project(Project.of((portrait, Edit(mask))), tmp_path / "work.s2flow")
    reopened, edit = other.open_project(tmp_path / "work.s2flow").current
    seen = editor.models.parse(resized(other.render(reopened, edit), 512))
    assert reopened.fit.generator.startswith("stylegan2")
    assert following(portrait.mask, mask, seen) > 0.7


@pytest.mark.slow
def test_the_flow_trains_through_a_small_seeded_stylegan2(editor, tmp_path, monkeypatch):
    torch.manual_seed(0)
    small = StyleGAN2(widths=(8,) * 7 + (2, 2)).requires_grad_(False)
    for name, values in small.state_dict().items():
        mapping = editor.models.generator.state_dict().get(name)
        shared = name.startswith(("mapping", "mean_w", "axes", "deviations"))
        values.copy_(mapping) if shared else values.normal_(std=0.1)
    networks = torch.nn.ModuleDict({"generator": small, "encoder": torch.nn.Identity()})
    monkeypatch.setattr(stacks, "load_paper_networks", lambda *_: networks)
    steps = {"embedder": Schedule(1, 2), "flow": Schedule(2, 1)}
    monkeypatch.setitem(PRESETS, "smoke", replace(PRESETS["smoke"], dataset_faces=8, **steps))
    monkeypatch.setattr("s2flow_core.train.loop._VALIDATION_BATCHES", 1)
    drawn = []
    small.register_forward_hook(lambda _, __, picture: drawn.append(picture.requires_grad))
    arguments = ["--preset", "smoke", "--models", "stylegan2", "--out", str(tmp_path)]
    assert train(["dataset", "flow", *arguments]) == 0
    assert any(drawn)
    assert "semantic" in (tmp_path / "work" / "flow.log").read_text()
    assert load_file(tmp_path / "flow.safetensors")["layers.2.linear.weight"].any()


@pytest.mark.parametrize(("name", "least"), [("compact", 0.05), ("stylegan2", 1.2)])
def test_refining_stays_on_its_device_and_inside_4_gb(name, least):
    """Fake tensors have shapes and devices but no values, and refuse to mix devices."""
    device = torch.device("meta")
    with device:
        paper, compact = PaperNetworks(), (MobileStyleGAN(), Readout(), Encoder())
        networks = (paper.generator, paper.encoder, Parser()) if name == "stylegan2" else compact
        picture, mask = torch.empty(1, 3, 256, 256), torch.empty(1, 512, 512, dtype=torch.uint8)
    kind = stacks.StyleGAN2Stack if name == "stylegan2" else stacks.CompactStack
    stack = kind(*(network.requires_grad_(False).eval() for network in networks))
    kept_bytes = {}

    def count(tensor):
        kept_bytes[tensor.untyped_storage()._cdata] = tensor.untyped_storage().nbytes()
        return tensor

    def loss_of(latent):
        with torch.autograd.graph.saved_tensors_hooks(count, lambda tensor: tensor):
            return sum(EditObjective(mask, mask, picture)(stack.sketch(latent)).values())

    with FakeTensorMode(allow_non_fake_inputs=True):
        sketch = stack.sketch(guess := stack.guess(picture))
        ((_, latent),) = optimise_latent(
            stack.generator, guess, loss_of, steps=1, rate=0.1, stiffness=1
        )
        assert stack.finish(sketch, latent).device == latent.device == device
        with pytest.raises(RuntimeError, match="device"):
            latent + torch.zeros(18, 512)
    weights = sum(values.nbytes for network in networks for values in network.parameters())
    assert least < (weights + sum(kept_bytes.values())) / 1e9 < 2.8  # the rest is for scratch
