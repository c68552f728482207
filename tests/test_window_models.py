"""Changing models and devices under open work. The GPU here is a pretence over the CPU."""

import numpy as np
import pytest
import torch
from driver import learning, quick  # noqa: F401
from PySide6.QtWidgets import QMessageBox

from s2flow_core import Editor
from s2flow_core import editor as editor_module
from s2flow_core.render import cache
from s2flow_core.self_check import Check

YES, NO = QMessageBox.StandardButton.Yes, QMessageBox.StandardButton.No
PASSED = Check(0, 1)


def paint_a_fringe(ui):
    ui.label("Hair")
    ui.stroke((200, 160), (300, 160))
    return ui.document.mask


@pytest.mark.slow
def test_the_menu_changes_the_model_set_and_keeps_the_work(stand_in_stylegan2, ui, monkeypatch):
    monkeypatch.setattr(editor_module, "self_check", lambda *_: PASSED)
    painted = paint_a_fringe(ui)
    ui.answer(YES)
    ui.menu("models:stylegan2")
    assert not np.array_equal(ui.settle(), ui.document.portrait.crop)
    assert str(ui.work.models) == f"StyleGAN2 + e4e on {ui.work.models.setup.device.upper()}"
    assert ui.document.portrait.fit.generator.startswith("stylegan2")
    assert ui.document.mask is painted and ui.document.history.canUndo()


def test_cuda_is_offered_stylegan2_once_and_a_failed_check_keeps_the_compact_set(
    stand_in_stylegan2, launch, monkeypatch
):
    monkeypatch.setattr(Editor, "device", "cuda")
    monkeypatch.setattr(editor_module, "choose_device", lambda _: torch.device("cpu"))
    monkeypatch.setattr(editor_module, "self_check", lambda *_: Check(0.4, 0.1))
    ui = launch()
    ui.answer(YES)
    ui.work.files.generate(0)
    ui.wait(
        lambda: any(
            box.text().startswith("The self") for box in ui.window.findChildren(QMessageBox)
        )
    )
    assert "self-check failed" in ui.message()
    assert str(ui.work.models) == "Compact on CUDA"
    again = launch()
    again.work.files.generate(0)
    assert again.settle() is not None  # a second question would have blocked this


@pytest.mark.parametrize("answer", [YES, NO])
def test_running_out_of_gpu_memory_offers_the_cpu_with_the_work_intact(ui, monkeypatch, answer):
    full, run, devices = ui.work.worker._editor.models, cache.render, []

    def run_unless_full(subject, *arguments):
        if subject.models is full:
            raise torch.OutOfMemoryError("CUDA out of memory. Tried to allocate 128.00 MiB")
        return run(subject, *arguments)

    monkeypatch.setattr(cache, "render", run_unless_full)
    ui.work.worker.loaded.connect(lambda setup: devices.append(setup.device))
    ui.answer(answer)
    with ui.qtbot.waitSignal(ui.work.worker.ran_out_of_memory):
        ui.document.apply("Dye", style={"hair-black": 1})
    ui.qtbot.wait(400)
    if answer == YES:
        assert not np.array_equal(ui.settle(), ui.document.portrait.crop)
    assert devices == (["cpu"] if answer == YES else [])
    assert ui.document.edit.style == {"hair-black": 1}


@pytest.mark.usefixtures("learning")
def test_a_photo_can_be_painted_before_it_is_fitted(launch, photo_path, editor):
    ui = launch()
    ui.work.files.open(photo_path)
    ui.idle()
    assert ui.document.portrait.fit.generator is None
    paint_a_fringe(ui)
    assert np.array_equal(ui.settle(), editor.compose(editor.open(photo_path), ui.document.edit))


def test_an_open_that_fills_the_gpu_is_tried_again_on_the_cpu(ui, monkeypatch):
    full, sample, devices = ui.work.worker._editor, Editor.sample, []

    def sample_unless_full(editor, seed):
        if editor is full:
            raise torch.OutOfMemoryError("CUDA out of memory.")
        return sample(editor, seed)

    monkeypatch.setattr(Editor, "sample", sample_unless_full)
    ui.work.worker.loaded.connect(lambda setup: devices.append(setup.device))
    ui.answer(YES)
    ui.work.files.generate(1)
    ui.wait(lambda: ui.document.shot.name == "Face 1")
    assert devices == ["cpu"]
