"""The check of a device. The CPU plays the GPU, with the faults that real ones have."""

import pytest
import torch
from torch.utils._python_dispatch import TorchDispatchMode

from app.cli import main
from s2flow_core import Editor
from s2flow_core.models import device_check, devices

aten = torch.ops.aten


def short_floats(operation, arguments):
    """TF32, which NVIDIA's cards use for convolutions."""
    if operation in (aten.convolution.default, aten.convolution_backward.default):
        arguments = [
            ((each.view(torch.int32) + 4096) & -8192).view(torch.float32)
            if isinstance(each, torch.Tensor)
            else each
            for each in arguments
        ]
    return arguments


def no_kernels(operation, arguments):
    raise RuntimeError("CUDA error: no kernel image is available\nFor debugging consider…")


def misread_gradient(faulty):
    """Memory that is channels-last, taken for channels-first."""

    def change(operation, arguments):
        if operation is not faulty:
            return arguments
        gradient, *others = arguments
        return gradient.permute(0, 2, 3, 1).reshape(gradient.shape), *others

    return change


@pytest.fixture
def gpu(monkeypatch):
    outcome, runs = device_check._outcome, []

    def install(change):
        class Faulty(TorchDispatchMode):
            def __torch_dispatch__(self, operation, types, arguments=(), options=None):
                return operation(*change(operation, arguments), **options or {})

        def pretend(trial, device):
            if device.type == "cpu":
                return outcome(trial, device)
            runs.append(trial.name)
            with Faulty():
                return outcome(trial, torch.device("cpu"))

        monkeypatch.setattr(device_check, "_outcome", pretend)
        return runs

    monkeypatch.setattr(devices, "find_device", lambda name: torch.device(name or "cuda"))
    monkeypatch.setattr(devices, "_faults", {})
    return install


def test_a_sound_device_is_checked_once(gpu):
    runs, seeds = gpu(short_floats), torch.get_rng_state()
    with torch.inference_mode():
        assert [devices.choose_device(None).type for _ in range(2)] == ["cuda", "cuda"]
    assert len(runs) == len(set(runs)) > 0 and not devices.device_faults()
    assert torch.equal(torch.get_rng_state(), seeds)


@pytest.mark.parametrize(
    ("fault", "reason"),
    [
        (no_kernels, "no kernel image is available."),
        (misread_gradient(aten.avg_pool2d_backward.default), "its gradient in the"),
        (misread_gradient(aten.leaky_relu_backward.default), "its gradient in the generator"),
    ],
)
def test_a_faulty_device_gives_way_to_the_cpu_and_says_why(gpu, caplog, capfd, fault, reason):
    gpu(fault)
    assert Editor().device == "cpu"
    (message,) = caplog.messages
    assert reason in message and "\n" not in message
    assert main(["doctor"]) == 1
    assert reason in capfd.readouterr().out


def test_the_window_says_why_too(gpu, launch):
    gpu(no_kernels)
    ui = launch()
    ui.work.files.generate(0)
    assert "no kernel image" in ui.message()
    assert str(ui.work.models) == "Compact on CPU"


def test_an_editor_makes_cudnn_deterministic(monkeypatch):
    monkeypatch.setattr(torch.backends.cudnn, "deterministic", False)
    monkeypatch.setattr(torch.backends.cudnn, "benchmark", True)
    Editor()
    assert torch.backends.cudnn.deterministic and not torch.backends.cudnn.benchmark
