import json
import shutil
import subprocess
import sys
from itertools import islice

import numpy as np
import pytest
import torch
import torch.distributed as dist
from PIL import Image
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from s2flow_core import Edit, Editor, Label, ModelError
from s2flow_core.labels import EYES, Region
from s2flow_core.models.trained import SHIPPED
from s2flow_core.models.weight_files import load_network, save_network
from s2flow_core.nets.flow import Flow
from s2flow_core.train import loop
from s2flow_core.train.__main__ import main
from s2flow_core.train.augment import mirror_some
from s2flow_core.train.checkpoint import Checkpoint
from s2flow_core.train.data import read_attributes, read_labelled
from s2flow_core.train.detector import Crowds
from s2flow_core.train.presets import PRESETS, Schedule
from s2flow_core.train.run import Run
from s2flow_core.train.team import Team


@pytest.fixture(scope="module")
def smoke_run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("smoke")
    assert main(["--preset", "smoke", "--out", str(folder)]) == 0
    return folder


def test_a_run_records_its_settings_curves_and_samples(smoke_run):
    assert (
        json.loads((smoke_run / "work" / "flow.json").read_text())["preset"]["flow"]["batch"] == 2
    )
    tags = EventAccumulator(str(smoke_run / "work" / "flow.board")).Reload().Tags()
    assert {"training/semantic", "validation/semantic"} <= set(tags["scalars"])
    assert tags["images"] == ["samples"]


def test_the_smoke_preset_makes_a_folder_that_loads(smoke_run, capsys):
    command = ["--preset", "smoke", "--out", str(smoke_run)]
    for name, kept in (("parser", True), ("readout", False), ("encoder", False), ("flow", False)):
        made, shipped = ((at / f"{name}.safetensors").read_bytes() for at in (smoke_run, SHIPPED))
        assert (made == shipped) == kept
    for loss in ("likelihood", "semantic", "image", "perceptual"):
        assert loss in (smoke_run / "work" / "flow.log").read_text()

    editor = Editor(smoke_run)
    portrait = editor.sample(1)
    assert not np.array_equal(editor.render(portrait, Edit(style={"age": 1})), portrait.crop)
    assert main(command) == 0
    said = capsys.readouterr().out
    assert (
        "flow: already done" in said and "parser: no --labelled, so the shipped one is kept" in said
    )


def test_every_stage_that_needs_data_learns_from_it(editor, tmp_path):
    data, out = tmp_path / "data", tmp_path / "run"
    (data / "images").mkdir(parents=True), (data / "masks").mkdir()
    names = "Male Young No_Beard Goatee Mustache Sideburns Heavy_Makeup Wearing_Lipstick Smiling"
    names += " Eyeglasses Chubby Blond_Hair Black_Hair Gray_Hair 5_o_Clock_Shadow"
    rows = ["4", names]
    for seed in range(4):
        face = editor.sample(seed)
        Image.fromarray(face.crop).save(data / "images" / f"{seed}.jpg")
        Image.fromarray(face.mask).save(data / "masks" / f"{seed}.png")
        rows.append(f"{seed}.jpg {(-1) ** (seed // 2)}" + f" {(-1) ** seed}" * 14)
    (data / "attributes.txt").write_text("\n".join(rows))
    stages = ["parser", "encoder", "flow", "sliders", "judge", "steps"]
    options = ["--labelled", data, "--validation", data, "--photos", data / "images"]
    options += ["--attributes", data / "attributes.txt", "--preset", "smoke", "--out", out]
    assert main([*stages, *map(str, options)]) == 0
    for name in (*stages, "appraiser", "beardprobe"):
        made, shipped = (at / f"{name}.safetensors" for at in (out, SHIPPED))
        assert made.read_bytes() != shipped.read_bytes()
        assert all(values.isfinite().all() for values in load_file(made).values())
    assert "validation" in (out / "work" / "parser.log").read_text()


def test_the_segmenter_learns_from_each_kind_of_photo(generated, tmp_path):
    labelled, hair, things = (tmp_path / name for name in ("labelled", "hair", "things"))
    for folder in (labelled / "images", labelled / "masks", hair, things):
        folder.mkdir(parents=True)
    photo = Image.fromarray(generated.crop).resize((512, 512))
    photo.save(labelled / "images" / "0.jpg"), photo.save(hair / "0-org.jpg")
    Image.fromarray(generated.mask).save(labelled / "masks" / "0.png")
    Image.fromarray(generated.mask == Label.HAIR).save(hair / "0-gt.pbm")
    Image.new("RGBA", (30, 50), "orange").save(things / "box.png")
    options = ["--labelled", labelled, "--hair", hair, "--occluders", things, "--preset", "smoke"]
    options += ["--unaligned", labelled / "images", "--covered", labelled / "images"]
    assert main(["segmenter", *map(str, options), "--out", str(tmp_path / "run")]) == 0
    made, shipped = (load_file(at / "segmenter.safetensors") for at in (tmp_path / "run", SHIPPED))
    assert all(x.isfinite().all() for x in made.values())
    assert not torch.equal(made["classify.2.weight"], shipped["classify.2.weight"])
    covered = np.load(tmp_path / "run" / "work" / "segmenter-scenes" / "covered-0.npz")["allowed"]
    assert not (covered & 1 << Region.HAIR).any() and (covered == 1 << Region.FACE).any()


def test_the_detector_learns_from_yunets_labels(generated, shared, tmp_path):
    (scenes := tmp_path / "scenes").mkdir()
    Image.fromarray(generated.crop).save(scenes / "face.jpg")
    Image.new("RGB", (300, 200), "teal").save(scenes / "wall.jpg")
    options = ["--scenes", scenes, "--weights", shared / "models", "--out", tmp_path / "run"]
    assert main(["detector", "--preset", "smoke", *map(str, options)]) == 0
    made = load_file(tmp_path / "run" / "detector.safetensors")
    assert all(x.isfinite().all() for x in made.values())
    torch.manual_seed(0)
    crowds = islice(Crowds(tmp_path / "run" / "work" / "detector-photos"), 8)
    assert {-1, 0, 1} == set(np.unique([targets[0] for _, targets in crowds]))


def test_the_age_stage_learns_from_faces_named_by_their_ages(tmp_path, capsys):
    (data := tmp_path / "ages").mkdir()
    for years in range(40):
        pixels = np.random.default_rng(years).integers(0, 256, (32, 32, 3), np.uint8)
        Image.fromarray(pixels).save(data / f"{years}_0_0_face.png")
    command = ["age", "--preset", "smoke", "--ages", str(data), "--out", str(tmp_path / "run")]
    assert main(command) == 0
    for name in ("ageestimator", "ageappraiser"):
        made, shipped = (at / f"{name}.safetensors" for at in (tmp_path / "run", SHIPPED))
        assert made.read_bytes() != shipped.read_bytes()
    for path in data.iterdir():
        path.rename(path.with_name(f"face-{path.name}"))
    assert main([*command, "--restart"]) == 1
    assert "must start with an age" in capsys.readouterr().err


def test_a_run_from_before_the_age_stage_resumes(tmp_path):
    run = Run(tmp_path, PRESETS["smoke"], Team(torch.device("cpu")))
    run.record("flow")
    settings = json.loads((path := tmp_path / "work" / "flow.json").read_text())
    del settings["preset"]["age"], settings["ages"]
    path.write_text(json.dumps(settings))
    run.record("flow")
    assert "age" in json.loads(path.read_text())["preset"]


def test_the_shipped_weights_cannot_be_trained_over(capsys):
    assert main(["--preset", "smoke", "--out", str(SHIPPED)]) == 1
    assert "shipped weights" in capsys.readouterr().err


def fit_line(out, spoil=lambda step: 1):
    """Its data is random, so only an exact resume gives the same weight."""
    torch.manual_seed(0)
    network = torch.nn.Linear(1, 1)

    def losses(step):
        x = torch.randn(4, 1)
        return {"error": (network(x) - 3 * x).square().sum() * spoil(step)}

    run = Run(out, PRESETS["smoke"], Team(torch.device("cpu")))
    optimiser = torch.optim.Adam(network.parameters(), 0.1)
    loop.optimise(run, "line", network, optimiser, losses, Schedule(20, 1))
    return network.weight.item()


def test_nan_stops_a_stage_and_it_resumes_exactly_from_the_last_good_step(tmp_path, monkeypatch):
    monkeypatch.setattr(loop, "_CHECKPOINT_SECONDS", -1)
    with pytest.raises(ModelError, match="diverged at step 11"):
        fit_line(tmp_path / "cut", lambda step: 1 if step.progress < 0.5 else torch.nan)
    seen = []
    resumed = fit_line(tmp_path / "cut", lambda step: seen.append(step.progress) or 1)
    monkeypatch.undo()
    assert seen[0] == 0.5
    assert resumed == fit_line(tmp_path / "whole")


@pytest.mark.parametrize(
    ("change", "message"),
    [({"labels": "skin,left_brow"}, "another order"), ({"format": 2}, "checkpoint format 2")],
)
def test_a_checkpoint_of_another_kind_is_refused(tmp_path, change, message):
    fit_line(tmp_path)
    path = tmp_path / "work" / "line.pt"
    torch.save(torch.load(path) | change, path)
    with pytest.raises(ModelError, match=message):
        fit_line(tmp_path)


def test_a_killed_flow_stage_resumes_to_the_very_same_weights(smoke_run, tmp_path, monkeypatch):
    command = ["flow", "--preset", "smoke", "--out", str(tmp_path), "--weights", str(smoke_run)]
    (tmp_path / "work").mkdir()
    shutil.copy(smoke_run / "work" / "dataset.safetensors", tmp_path / "work")
    save = Checkpoint.save

    def die_half_way(checkpoint, step, progress):
        save(checkpoint, step, progress)
        if checkpoint.path.stem == "flow" and step == 2:
            raise KeyboardInterrupt

    with monkeypatch.context() as patch:
        patch.setattr(loop, "_CHECKPOINT_SECONDS", -1)
        patch.setattr(loop, "_validate", lambda *_: None)
        patch.setattr(Checkpoint, "save", die_half_way)
        assert main(command) == 130
    assert main([*command, "--seed", "1"]) == 1  # not what the stage began with
    assert main(command) == 0
    resumed, whole = (load_file(at / "flow.safetensors") for at in (tmp_path, smoke_run))
    assert all(torch.equal(resumed[key], whole[key]) for key in whole)


def test_two_processes_train_together(tmp_path):
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    train = ["-m", "s2flow_core.train", "flow", "--preset=smoke", "--device=cpu", "--out", tmp_path]
    subprocess.run([*torchrun, *train], check=True, timeout=300)
    first, second = torch.load(tmp_path / "work" / "flow.pt")["random"]
    assert not torch.equal(first["cpu"], second["cpu"])  # each drew its own faces
    assert (tmp_path / "work" / "flow.log").read_text().count("training step") == 1
    assert load_network(Flow, tmp_path / "flow.safetensors").layers[-1].linear.weight.any()


def average_in(rank, folder):
    dist.init_process_group("gloo", (folder / "meeting").as_uri(), world_size=2, rank=rank)
    gradient = torch.arange(8.0).view(1, 2, 2, 2).to(memory_format=torch.channels_last) * (1 + rank)
    Team(torch.device("cpu"), rank, 2).average([gradient])
    dist.barrier()
    dist.destroy_process_group()  # or its threads may abort the process as it exits
    assert gradient.flatten().tolist() == [1.5 * value for value in range(8)]


def test_a_team_averages_its_gradients(tmp_path):
    torch.multiprocessing.spawn(average_in, (tmp_path,), nprocs=2)


def test_the_paper_preset_has_the_papers_sizes(tmp_path):
    preset = PRESETS["paper"]
    save_network(Flow(preset.code_size, preset.hidden_layers), tmp_path / "flow.safetensors")
    flow = load_network(Flow, tmp_path / "flow.safetensors")
    assert flow.embedder(torch.ones(1, 256, 256, dtype=torch.uint8)).shape == (1, 19)
    assert [layer.linear.out_features for layer in flow.layers] == [512] * 6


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
