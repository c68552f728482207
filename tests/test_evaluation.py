import json

import cv2
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from s2flow_core import Edit
from s2flow_core.evaluate.__main__ import main
from s2flow_core.evaluate.inception import Inception
from s2flow_core.evaluate.interpolation import positives_means
from s2flow_core.evaluate.metrics import accuracy, confusion_of, frechet, mean_iou
from s2flow_core.evaluate.realism import measure_years
from s2flow_core.evaluate.recognisers import ArcFace
from s2flow_core.evaluate.speed.on_gpu import time_on_gpu
from s2flow_core.evaluate.strokes import STROKES
from s2flow_core.imageops.filters import resized
from s2flow_core.models.stacks import CompactStack
from s2flow_core.shipped import WEIGHTS


@pytest.fixture(autouse=True)
def brief(editor, monkeypatch):
    """Few steps, and a panel that looks at small pictures: no figure here is published."""
    for steps in ("fitting_steps", "tuning_steps", "refining_steps"):
        monkeypatch.setattr(CompactStack, steps, 1)
    for name, value in {
        "__main__.Editor": lambda *_, **__: editor,
        "panel.JUDGE_GRID": 14,
        "lpips._SIDE": 64,
        **{f"{module}.PATCH_GRID": 16 for module in ("panel", "clips", "realism")},
        "realism._LEAST_PATCHES": 5,
        "cases._EDITS_PER_PHOTO": 1,
    }.items():
        monkeypatch.setattr(f"s2flow_core.evaluate.{name}", value)


@pytest.fixture(scope="module")
def faces(editor, generated):
    return generated, editor.sample(9)


@pytest.mark.slow
def test_the_quality_benchmark_writes_every_row_its_json_and_sheets(photo_path, tmp_path, capsys):
    torch.manual_seed(0)
    torch.save(ArcFace().state_dict(), tmp_path / "arcface.pth")
    arguments = ["--faces", 1, "--photos", photo_path.parent, "--most-photos", 1, "--out", tmp_path]
    arguments += ["--rival", f"again={WEIGHTS}", "--identity", tmp_path / "arcface.pth"]
    assert main(["quality", *map(str, arguments)]) == 0
    tables = json.loads((tmp_path / "quality.json").read_text())
    for title in ("All generated faces", "Real photos"):
        nothing, raw, full, again = tables[title]
        assert nothing["following"] == nothing["LPIPS"] == 0
        assert nothing["identity distance"] == pytest.approx(0, abs=1e-5)
        assert raw["following"] > 0.5 and full["following"] > 0.7
        assert 0 < full["LPIPS"] < raw["LPIPS"] == again["LPIPS"]
    assert tables["Smile benchmark"][-1]["mIoU"] == 0.77  # the paper's, quoted
    assert any(row["group"].startswith("skin") for row in tables["Real photos, by group"])
    assert "ArcFace IR-SE50" in capsys.readouterr().out
    assert Image.open(tmp_path / "smile-benchmark-smile.jpg").size == (5 * 256, 256)


@pytest.mark.slow
def test_the_realism_benchmark_measures_photos_and_frames(
    editor, generated, faces, tmp_path, monkeypatch
):
    monkeypatch.setattr(
        "s2flow_core.evaluate.__main__.measure_years",
        lambda editor, panel, portraits: measure_years(editor, panel, portraits[:1]),
    )
    smile = STROKES["smile"](generated.mask, np.random.default_rng(0))
    smiling, codec = editor.render(generated, Edit(smile)), cv2.VideoWriter.fourcc(*"mp4v")
    clip = cv2.VideoWriter(str(tmp_path / "clip.mp4"), codec, 5, (512, 512))
    for crop in (generated.crop, smiling):
        clip.write(resized(crop, 512)[..., ::-1].copy())
    clip.release()
    for name, face in enumerate(faces):
        Image.fromarray(resized(face.crop, 512)).save(tmp_path / f"{name}.png")
    arguments = ["--photos", tmp_path, "--clips", tmp_path, "--out", tmp_path / "out"]
    assert main(["realism", *map(str, arguments)]) == 0
    tables = json.loads((tmp_path / "out" / "realism.json").read_text())
    assert [row["faces"] for row in tables["Likeness"]] == [2, 2]
    assert all(row["ΔE"] < 6 for row in tables["Hair"])
    gained = [row["years gained"] for row in tables["Years"]]
    assert gained == sorted(gained) and gained[-1] > 15
    (mouths,) = tables["True frames"]
    assert mouths["pairs"] == 2 and mouths["distance left"] < 0.8


@pytest.mark.slow
def test_the_papers_style_and_chained_edits_are_measured_beside_ours(tmp_path, monkeypatch):
    monkeypatch.setattr("s2flow_core.evaluate.interpolation._SHARES_OF_THE_WAY", (0.8,))
    monkeypatch.setattr(
        "s2flow_core.evaluate.__main__.positives_means",
        lambda *arguments: {k: v for k, v in positives_means(*arguments).items() if k != "age"},
    )
    assert main(["paper", "--faces", "1", "--samples", "10", "--out", str(tmp_path)]) == 0
    styles, chains, _ = json.loads((tmp_path / "paper.json").read_text()).values()
    assert len(styles) == 6 and all(row["mIoU"] > 0.6 for row in styles)
    assert np.mean([row["gain"] for row in styles[::3]]) > 0
    assert all(row["following"] > 0.6 for row in chains[:3])
    chained, restarted, editor = (row["LPIPS"] for row in chains[-3:])
    assert editor == 0 and restarted < 0.02 < chained


def test_the_person_benchmark_measures_hair_neighbours_and_occluders(faces, tmp_path):
    for name in ("images", "masks", "hair", "things"):
        (tmp_path / name).mkdir()
    for seed, face in enumerate(faces):
        for path in (f"images/{seed}.png", f"hair/{seed}-org.png"):
            Image.fromarray(resized(face.crop, 512)).save(tmp_path / path)
        Image.fromarray(face.mask).save(tmp_path / f"masks/{seed}.png")
        Image.fromarray(face.mask == 13).save(tmp_path / f"hair/{seed}-gt.png")
    Image.new("RGBA", (50, 50), "blue").save(tmp_path / "things/box.png")
    arguments = [tmp_path, "--hair", tmp_path / "hair", "--occluders", tmp_path / "things"]
    assert main(["person", *map(str, arguments), "--out", str(tmp_path)]) == 0
    hair, others, (refused,) = json.loads((tmp_path / "person.json").read_text()).values()
    assert refused["turned or covered too far"] == 0
    assert hair[0]["photos"] == 2 and hair[0]["mean IoU"] > 0.85
    assert [row["photos"] for row in others] == [1, 2] and all(x["changed"] < 0.1 for x in others)


def test_overlap_and_accuracy():
    confusion = confusion_of(np.array([0, 0, 1, 1]), np.array([0, 1, 1, 1]))
    assert (accuracy(confusion), mean_iou(confusion)) == (0.75, pytest.approx((1 / 2 + 2 / 3) / 2))


@settings(derandomize=True, max_examples=20)
@given(st.integers(2, 30), st.floats(0.2, 3), st.floats(-2, 2))
def test_the_frechet_distance_of_a_scaled_and_shifted_set(count, scale, shift):
    x = np.random.default_rng(count).standard_normal((count, 8))
    x -= x.mean(axis=0)
    expected = 8 * shift**2 + (scale - 1) ** 2 * np.cov(x.T).trace()
    assert frechet(x, scale * x + shift) == pytest.approx(expected, abs=1e-9)


@torch.no_grad()
def test_inception_has_the_published_layout():
    inception = Inception().eval()
    assert sum(values.numel() for values in inception.parameters()) == 21_785_568
    assert inception.get_parameter("Mixed_7c.branch3x3dbl_3b.conv.weight").shape == (384, 384, 3, 1)
    assert inception(torch.zeros(1, 3, 64, 64)).shape == (1, 2048)


@pytest.mark.slow
def test_the_gpu_rows_run_on_a_narrow_generator(monkeypatch):
    monkeypatch.setattr("s2flow_core.evaluate.speed.on_gpu._BATCH", 1)
    monkeypatch.setattr("s2flow_core.evaluate.speed.on_gpu.MASK_SIDE", 128)
    times = time_on_gpu(torch.device("cpu"), rounds=1, widths=(2,) * 9)
    assert [len(seconds) for seconds in times.values()] == [5, 5, 5, 5, 1, 1]
