import json
import shutil
import subprocess
import sys
from copy import deepcopy
from dataclasses import replace

import numpy as np
import pytest
import torch
from PIL import Image
from safetensors.torch import load_file
from tensorboard.backend.event_processing.event_accumulator import EventAccumulator

from s2flow_core import Edit, Editor, Label, ModelError
from s2flow_core.labels import EYES, Region
from s2flow_core.models.weight_files import load_network
from s2flow_core.nets import flow as flows
from s2flow_core.nets.flow import Flow
from s2flow_core.nets.sliders import Sliders
from s2flow_core.shipped import WEIGHTS
from s2flow_core.train import loop
from s2flow_core.train.__main__ import main
from s2flow_core.train.augment import mirror_some
from s2flow_core.train.checkpoint import Checkpoint
from s2flow_core.train.data import LabelledPhotos, read_attributes
from s2flow_core.train.detector import Crowds
from s2flow_core.train.hairpieces import hairpiece
from s2flow_core.train.muon import Muon
from s2flow_core.train.presets import PRESETS, Schedule
from s2flow_core.train.run import Run
from s2flow_core.train.streams import Stream

CPU = torch.device("cpu")


@pytest.fixture(scope="module", autouse=True)
def short_smoke():
    """The least work that reaches every line."""
    steps = dict.fromkeys(("judge", "readout", "encoder", "embedder"), Schedule(1, 2))
    steps |= {"teacher": Schedule(1, 1), "parser": Schedule(1, 1), "flow": Schedule(3, 2)}
    counts = {"dataset_faces": 8, "slider_faces": 6, "generated_for_parser": 1, "probe_photos": 1}
    with pytest.MonkeyPatch.context() as patch:
        patch.setitem(PRESETS, "smoke", replace(PRESETS["smoke"], **steps, **counts))
        patch.setattr(loop, "_VALIDATION_BATCHES", 1)
        patch.setattr("s2flow_core.train.sliders._OUTLINE_MEASURES", 4)
        patch.setattr("s2flow_core.train.directions._LAYOUT_MEASURES", 4)
        yield


@pytest.fixture(scope="module")
def smoke_run(short_smoke, tmp_path_factory):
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
        made, shipped = ((at / f"{name}.safetensors").read_bytes() for at in (smoke_run, WEIGHTS))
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


@pytest.mark.slow
def test_every_stage_that_needs_data_learns_from_it(editor, generated, tmp_path, monkeypatch):
    for module in ("data", "parser"):
        monkeypatch.setattr(f"s2flow_core.train.{module}.MASK_SIDE", 128)
    data, out = tmp_path / "data", tmp_path / "run"
    (data / "images").mkdir(parents=True), (data / "masks").mkdir()
    names = "Male Young No_Beard Goatee Mustache Sideburns Heavy_Makeup Wearing_Lipstick Smiling"
    names += " Eyeglasses Chubby Blond_Hair Black_Hair Gray_Hair 5_o_Clock_Shadow"
    rows, faces = ["4", names], editor.styles(generated.mask, count=4)
    for seed in range(4):
        Image.fromarray(faces[seed].picture).save(data / "images" / f"{seed}.jpg")
        Image.fromarray(faces[seed].look.mask).save(data / "masks" / f"{seed}.png")
        rows.append(f"{seed}.jpg {(-1) ** (seed // 2)}" + f" {(-1) ** seed}" * 14)
    (data / "attributes.txt").write_text("\n".join(rows))
    stages = ["parser", "encoder", "flow", "sliders", "judge", "steps"]
    options = ["--labelled", data, "--validation", data, "--photos", data / "images"]
    options += ["--attributes", data / "attributes.txt", "--preset", "smoke", "--out", out]
    assert main([*stages, *map(str, options)]) == 0
    for name in (*stages, "appraiser", "beardprobe"):
        made, shipped = (at / f"{name}.safetensors" for at in (out, WEIGHTS))
        assert made.read_bytes() != shipped.read_bytes()
        assert all(values.isfinite().all() for values in load_file(made).values())
    assert "validation" in (out / "work" / "parser.log").read_text()


def test_the_segmenter_and_the_matte_learn_from_each_kind_of_photo(generated, tmp_path):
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
    assert main(["segmenter", "matting", *map(str, options), "--out", str(tmp_path / "run")]) == 0
    assert all(x.isfinite().all() for x in load_file(tmp_path / "run/matting.safetensors").values())
    made, shipped = (load_file(at / "segmenter.safetensors") for at in (tmp_path / "run", WEIGHTS))
    assert all(x.isfinite().all() for x in made.values())
    assert not torch.equal(made["classify.2.weight"], shipped["classify.2.weight"])
    covered = np.load(tmp_path / "run" / "work" / "segmenter-scenes" / "covered-0.npz")["allowed"]
    assert not (covered & 1 << Region.HAIR).any() and (covered == 1 << Region.FACE).any()


@pytest.mark.parametrize("seed", range(3))
def test_drawn_hair_has_a_solid_mass_clear_ground_and_strands_between(seed):
    opacity = hairpiece(np.random.default_rng(seed))[..., 1]
    assert min((opacity == 0).mean(), (opacity == 255).mean(), (opacity % 255 > 0).mean()) > 0.03


def test_muon_fits_a_convolution_and_resumes_where_it_was():
    torch.manual_seed(0)
    true, net = (torch.nn.Conv2d(4, 16, 3) for _ in range(2))
    x, optimiser = torch.randn(8, 4, 8, 8), Muon(net, 0.02, 0)

    def step(net, optimiser):
        optimiser.zero_grad()
        (loss := (net(x) - true(x).detach()).square().mean()).backward()
        optimiser.step()
        return loss.item()

    losses = [step(net, optimiser) for _ in range(80)]
    assert losses[-1] < 0.05 * losses[0]
    resumed = Muon(twin := deepcopy(net), 0.02, 0)
    resumed.load_state_dict(deepcopy(optimiser.state_dict()))
    step(net, optimiser), step(twin, resumed)
    assert torch.equal(net.weight, twin.weight) and torch.equal(net.bias, twin.bias)


def test_the_detector_learns_from_yunets_labels(generated, shared, tmp_path):
    (scenes := tmp_path / "scenes").mkdir()
    Image.fromarray(generated.crop).save(scenes / "face.jpg")
    Image.new("RGB", (300, 200), "teal").save(scenes / "wall.jpg")
    options = ["--scenes", scenes, "--weights", shared / "models", "--out", tmp_path / "run"]
    assert main(["detector", "--preset", "smoke", *map(str, options)]) == 0
    made = load_file(tmp_path / "run" / "detector.safetensors")
    assert all(x.isfinite().all() for x in made.values())
    crowds, rng = Crowds(tmp_path / "run" / "work" / "detector-photos"), np.random.default_rng(0)
    assert {-1, 0, 1} == set(np.unique([crowds(rng)[1][0] for _ in range(8)]))


def test_the_age_stage_learns_from_faces_named_by_their_ages(tmp_path, capsys):
    (data := tmp_path / "ages").mkdir()
    for years in range(40):
        pixels = np.random.default_rng(years).integers(0, 256, (32, 32, 3), np.uint8)
        Image.fromarray(pixels).save(data / f"{years}_0_0_face.png")
    command = ["age", "--preset", "smoke", "--ages", str(data), "--out", str(tmp_path / "run")]
    assert main(command) == 0
    for name in ("ageestimator", "ageappraiser"):
        made, shipped = (at / f"{name}.safetensors" for at in (tmp_path / "run", WEIGHTS))
        assert made.read_bytes() != shipped.read_bytes()
    for path in data.iterdir():
        path.rename(path.with_name(f"face-{path.name}"))
    assert main([*command, "--restart"]) == 1
    assert "must start with an age" in capsys.readouterr().err


def test_a_run_from_before_the_age_stage_resumes(tmp_path):
    run = Run(tmp_path, PRESETS["smoke"], CPU)
    run.record("flow")
    settings = json.loads((path := tmp_path / "work" / "flow.json").read_text())
    del settings["preset"]["age"], settings["ages"]
    path.write_text(json.dumps(settings))
    run.record("flow")
    assert "age" in json.loads(path.read_text())["preset"]


def test_the_shipped_weights_cannot_be_trained_over(capsys):
    assert main(["--preset", "smoke", "--out", str(WEIGHTS)]) == 1
    assert "shipped weights" in capsys.readouterr().err


def random_point(rng):
    return (rng.standard_normal(1, np.float32),)


def fit_line(out, spoil=lambda step: 1, noise=0.1, **options):
    """Its data and its noise are random, so only an exact resume gives the same weight."""
    torch.manual_seed(0)
    network, run = torch.nn.Linear(1, 1), Run(out, PRESETS["smoke"], CPU)
    points = Stream(run, "points", random_point)

    def losses(step):
        (x,) = points.batch(step.number, step.batch)
        error = network(x) - 3 * x + noise * torch.randn_like(x)
        return {"error": error.square().mean() * spoil(step)}

    optimiser = torch.optim.SGD(network.parameters(), 0.1, momentum=0.5)
    loop.optimise(run, "line", network, optimiser, losses, Schedule(20, 4), **options)
    return network.weight.item()


def test_a_batch_learns_the_same_in_several_passes(tmp_path):
    sizes, options = set(), {"noise": 0, "longest_gradient": 100}
    whole = fit_line(tmp_path / "whole", **options)
    parts = fit_line(tmp_path, lambda step: sizes.add(step.batch) or 1, micro_batch=2, **options)
    assert sizes == {2} and parts == pytest.approx(whole, abs=1e-5)


def test_a_stream_shuffles_each_epoch_and_goes_on_from_any_batch(tmp_path, monkeypatch):
    def batches(numbers):
        stream = Stream(Run(tmp_path, PRESETS["smoke"], CPU), "set", [(x,) for x in range(12)])
        return [stream.batch(number, 6)[0].tolist() for number in numbers]

    a, b, c, d = batches(range(4))
    assert sorted(a + b) == sorted(c + d) == list(range(12)) and a != c
    monkeypatch.setattr(Run, "workers", 1)  # as on a GPU
    assert batches([2, 3, 1]) == [c, d, b]
    monkeypatch.undo()
    monkeypatch.setattr("s2flow_core.train.streams.world_size", lambda: 2)
    monkeypatch.setattr("s2flow_core.train.streams.rank", lambda: 1)
    assert batches([0, 1]) == [b, d]


def test_a_stream_reads_only_what_a_batch_needs(tmp_path):
    read = []

    class Huge:
        def __len__(self):
            return 30_000

        def __getitem__(self, index):
            read.append(index)
            return (index,)

    (batch,) = Stream(Run(tmp_path, PRESETS["smoke"], CPU), "set", Huge()).batch(1000, 8)
    assert read == batch.tolist() and len(read) == 8


def test_without_tensorboard_it_names_the_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "torch.utils.tensorboard", None)
    with pytest.raises(ModelError, match=r"tensorboard.*pip install.*\[train\]"):
        fit_line(tmp_path)


def test_a_checkpoint_with_neither_format_nor_random_state_resumes(tmp_path):
    fit_line(tmp_path)
    state, seen = torch.load(path := tmp_path / "work" / "line.pt"), []
    first = {key: state[key] for key in ("network", "optimiser")} | {"step": 19, "progress": 0.95}
    torch.save(first, path)
    fit_line(tmp_path, lambda step: seen.append(step.progress) or 1, validate=False)
    assert seen == [0.95]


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
    shutil.copy(smoke_run / "work" / "dataset-ours.npy", tmp_path / "work")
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


KEEPING_EACH_FLOW = """
import os, sys, torch
from dataclasses import replace
from s2flow_core.train import loop
from s2flow_core.train.__main__ import Run, main
from s2flow_core.train.presets import PRESETS, Schedule
PRESETS["smoke"] = replace(PRESETS["smoke"], embedder=Schedule(2, 2), flow=Schedule(2, 1))
loop._VALIDATION_BATCHES = 1
save = Run.save
def save_in_each(run, flow, path=None):
    torch.save(flow.state_dict(), run.out / f"{os.environ['RANK']}.pt")
    save(run, flow, path)
Run.save = save_in_each
sys.exit(main())
"""


@pytest.mark.slow
def test_two_processes_draw_apart_and_learn_the_same_weights(smoke_run, tmp_path):
    (tmp_path / "work").mkdir()
    shutil.copy(smoke_run / "work" / "dataset-ours.npy", tmp_path / "work")
    (script := tmp_path / "train.py").write_text(KEEPING_EACH_FLOW)
    torchrun = [sys.executable, "-m", "torch.distributed.run", "--nproc-per-node=2"]
    torchrun += ["--rdzv-backend=c10d", "--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1"]
    train = [script, "flow", "--preset=smoke", "--device=cpu", "--out", tmp_path]
    subprocess.run([*torchrun, *train], check=True, timeout=300)
    first, second = torch.load(tmp_path / "work" / "flow.pt")["random"]
    assert not torch.equal(first["cpu"], second["cpu"])  # each drew its own faces
    first, second = (torch.load(tmp_path / f"{rank}.pt") for rank in (0, 1))
    assert all(torch.equal(first[key], second[key]) for key in first)
    assert (tmp_path / "work" / "flow.log").read_text().count("training step") == 1
    assert load_network(Flow, tmp_path / "flow.safetensors").layers[-1].linear.weight.any()


def test_the_paper_preset_trains_by_the_papers_recipe(tmp_path, monkeypatch):
    paper = PRESETS["paper"].fitted_to("cpu", "stylegan2")
    assert (paper.dataset_faces, paper.flow) == (10_000, Schedule(22_725, 40))
    monkeypatch.setitem(PRESETS, "paper", replace(paper, dataset_faces=10, flow=Schedule(2, 2)))
    solvers, solve = set(), flows.odeint
    monkeypatch.setattr(flows, "odeint", lambda *x, **k: solvers.add(k["method"]) or solve(*x, **k))
    assert main(["flow", "--preset", "paper", "--out", str(tmp_path)]) == 0

    (group,) = torch.load(tmp_path / "work" / "flow.pt")["optimiser"]["param_groups"]
    assert (group["lr"], group["weight_decay"], group["betas"]) == (3e-4, 0, (0.9, 0.999))
    assert solvers == {"dopri5"} and not (tmp_path / "work" / "flow-embedder.pt").exists()
    losses = (tmp_path / "work" / "flow.log").read_text().splitlines()[0].split()[3::2]
    assert losses == ["likelihood", "semantic", "image", "perceptual"]
    flow = load_network(Flow, tmp_path / "flow.safetensors")
    assert flow.embedder(torch.ones(1, 256, 256, dtype=torch.uint8)).shape == (1, 19)
    assert [layer.linear.out_features for layer in flow.layers] == [512] * 6
    assert flow.layers[-1].linear.weight.any() and not flow.expected.weight.any()
    (sliders := Sliders()).bind_to(flow)
    flow.layers[0].linear.bias += 0.01
    assert not sliders.belongs_to(flow)


def test_mirroring_keeps_left_and_right_the_subjects(generated):
    torch.manual_seed(0)
    masks = torch.tensor(generated.mask).expand(8, -1, -1)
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
    ((_, mask),) = LabelledPhotos.in_folder(tmp_path)
    assert mask[[50, 200, 400], 10].tolist() == [Label.HAIR, Label.SKIN, Label.BACKGROUND]

    (tmp_path / "attributes.txt").write_text("2\nMale Young\n7.jpg  1 -1\n2001.jpg  -1 1\n")
    flags = read_attributes(tmp_path / "attributes.txt", [photos / "2001.jpg"], ("Young", "Male"))
    assert flags.tolist() == [[True, False]]
