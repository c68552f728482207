import numpy as np
import pytest
import torch
from PIL import Image

from s2flow_core import Edit, Editor, Label, ModelError
from s2flow_core.labels import EYES
from s2flow_core.models.trained import SHIPPED
from s2flow_core.train import run as run_module
from s2flow_core.train.__main__ import main
from s2flow_core.train.augment import mirror_some
from s2flow_core.train.data import read_attributes, read_labelled
from s2flow_core.train.presets import PRESETS, Schedule
from s2flow_core.train.run import Run


def test_the_smoke_preset_makes_a_folder_that_loads(tmp_path, capsys):
    command = ["--preset", "smoke", "--out", str(tmp_path)]
    assert main(command) == 0
    assert "shipped parser is kept" in capsys.readouterr().out
    for name, kept in (("parser", True), ("readout", False), ("encoder", False), ("flow", False)):
        made, shipped = ((at / f"{name}.safetensors").read_bytes() for at in (tmp_path, SHIPPED))
        assert (made == shipped) == kept
    for loss in ("likelihood", "semantic", "image", "perceptual"):
        assert loss in (tmp_path / "work" / "flow.log").read_text()

    editor = Editor(tmp_path)
    portrait = editor.sample(1)
    assert not np.array_equal(editor.render(portrait, Edit(style={"age": 1})), portrait.crop)
    assert main(command) == 0
    assert "flow: already done" in capsys.readouterr().out


def test_the_shipped_weights_cannot_be_trained_over(capsys):
    assert main(["--preset", "smoke", "--out", str(SHIPPED)]) == 1
    assert "shipped weights" in capsys.readouterr().err


def fit_line(out, spoil=lambda progress: 1):
    torch.manual_seed(0)
    network = torch.nn.Linear(1, 1)
    Run(out, PRESETS["smoke"], torch.device("cpu")).optimise(
        "line",
        network,
        torch.optim.Adam(network.parameters(), 0.1),
        lambda progress: {"error": (network(torch.ones(1)) - 3).square().sum() * spoil(progress)},
        Schedule(20, 1),
    )
    return network.weight.item()


def test_an_interrupted_stage_resumes_where_it_stopped(tmp_path, monkeypatch):
    monkeypatch.setattr(run_module, "_CHECKPOINT_SECONDS", -1)
    with pytest.raises(ModelError, match="diverged"):
        fit_line(tmp_path / "cut", lambda progress: 1 if progress < 0.5 else torch.nan)
    seen = []
    resumed = fit_line(tmp_path / "cut", lambda progress: seen.append(progress) or 1)
    assert seen[0] == 0.5
    assert resumed == fit_line(tmp_path / "whole")


def test_mirroring_keeps_left_and_right_the_subjects(portrait):
    torch.manual_seed(0)
    masks = torch.tensor(portrait.mask).expand(8, -1, -1)
    _, mirrored = mirror_some(torch.zeros(8, 3, 512, 512), masks)
    assert not torch.equal(mirrored, masks)
    for mask in mirrored:
        left, right = (np.nonzero(mask.numpy() == eye)[1].mean() for eye in EYES)
        assert left > right


def test_celebamask_hq_reads_in_its_own_layout(tmp_path):
    photos, parts = tmp_path / "CelebA-HQ-img", tmp_path / "CelebAMask-HQ-mask-anno" / "1"
    photos.mkdir(), parts.mkdir(parents=True)
    Image.new("RGB", (1024, 1024)).save(photos / "2001.jpg")
    for part, box in (("skin", (0, 0, 300, 300)), ("hair", (0, 0, 300, 100))):
        image = Image.new("RGB", (512, 512))
        image.paste("white", box)
        image.save(parts / f"02001_{part}.png")
    _, masks = read_labelled(tmp_path)
    assert masks[0, [50, 200, 400], 10].tolist() == [Label.HAIR, Label.SKIN, Label.BACKGROUND]

    (tmp_path / "attributes.txt").write_text("2\nMale Young\n7.jpg  1 -1\n2001.jpg  -1 1\n")
    flags = read_attributes(tmp_path / "attributes.txt", [photos / "2001.jpg"], ("Young", "Male"))
    assert flags.tolist() == [[True, False]]
