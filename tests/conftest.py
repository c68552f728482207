import os
import pickle
import shutil
import socket
from collections import OrderedDict
from contextlib import contextmanager
from pathlib import Path

import pytest
import skimage.data
import torch
from filelock import FileLock
from PIL import Image
from servers import Hub, serving

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from s2flow_core import Editor
from s2flow_core.models import stacks
from s2flow_core.models.outside import GENERATOR
from s2flow_core.nets.detector import Detector
from s2flow_core.nets.parser import Parser
from s2flow_core.nets.segmenter import Segmenter
from s2flow_core.photo.photo import read_photo

SHARED = Path(__file__).resolve().parents[2] / "shared"


def pytest_collection_modifyitems(items):
    """The longest files go first, so that parallel runs end together."""
    longest = ("projects", "random_use", "sliders", "training", "window", "window_shoot")
    items.sort(key=lambda item: item.path.stem.removeprefix("test_") not in longest)


@pytest.fixture(scope="session", autouse=True)
def every_step():
    """Tests take fewer steps of each descent, except inside `with every_step():`."""
    few = {"fitting_steps": 3, "tuning_steps": 2, "refining_steps": 6}
    usual = {name: getattr(stacks.CompactStack, name) for name in few}

    @contextmanager
    def taking(steps):
        with pytest.MonkeyPatch.context() as patch:
            for name, count in steps.items():
                patch.setattr(stacks.CompactStack, name, count)
            yield

    with taking(few), pytest.MonkeyPatch.context() as patch:
        patch.setattr(stacks.StyleGAN2Stack, "tuning_steps", 2)
        yield lambda: taking(usual)


@pytest.fixture(scope="session", autouse=True)
def labelling_once():
    """Tests show the same few pictures to the same networks again and again."""

    def remembering(forward):
        results = OrderedDict()

        def run(network, *inputs):
            plain = all(
                type(x) is torch.Tensor and x.is_cpu and not x.requires_grad for x in inputs
            )
            if network.training or not plain or torch.is_autocast_enabled("cpu"):
                return forward(network, *inputs)
            seen = (*inputs, list(network.parameters())[-1])
            key = tuple(
                (x.shape, x.dtype, hash(x.detach().float().numpy().tobytes())) for x in seen
            )
            results[key] = results.pop(key) if key in results else forward(network, *inputs)
            if len(results) > 60:
                results.popitem(last=False)
            return results[key].clone()

        return run

    with pytest.MonkeyPatch.context() as patch:
        for kind in (Detector, Parser, Segmenter):
            patch.setattr(kind, "forward", remembering(kind.forward))
        yield


@pytest.fixture(scope="session")
def shared():
    if not SHARED.is_dir():
        pytest.skip("the reference files in ../shared are absent")
    return SHARED


@pytest.fixture(scope="session")
def editor():
    return Editor()


@pytest.fixture(scope="session")
def photo_path(tmp_path_factory):
    """NASA's portrait of Eileen Collins: real, unaligned and in the public domain."""
    path = tmp_path_factory.mktemp("photos") / "astronaut.png"
    Image.fromarray(skimage.data.astronaut()[:400, 30:]).save(path)
    return path


@pytest.fixture(scope="session")
def portrait(editor, photo_path, every_step, tmp_path_factory, worker_id):
    """Fitted and tuned in full, by the first process of a run that needs it."""
    folder = tmp_path_factory.getbasetemp()
    kept = (folder if worker_id == "master" else folder.parent) / "fit.pickle"
    parsed = editor.parse(read_photo(photo_path))
    with FileLock(kept.with_suffix(".lock")), every_step():
        if not kept.exists():
            kept.write_bytes(pickle.dumps(editor.fit(parsed).fit))
    return parsed.with_fit(pickle.loads(kept.read_bytes()))


@pytest.fixture(autouse=True)
def state_folder(tmp_path_factory, monkeypatch):
    """Never the user's own settings or autosaves."""
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("S2FLOW_STATE", str(folder))
    return folder


@pytest.fixture
def launch(qtbot, monkeypatch):
    from driver import Driver
    from PySide6.QtCore import QSize
    from PySide6.QtGui import QScreen

    # The offscreen platform's own screen is smaller than any real one.
    monkeypatch.setattr(QScreen, "availableSize", lambda _: QSize(1920, 1080))
    drivers = []

    def start(weights=None):
        drivers.append(Driver(qtbot, weights))
        return drivers[-1]

    yield start
    for driver in drivers:
        driver.shut()


@pytest.fixture(scope="session")
def generated(editor):
    return editor.sample(0)


@pytest.fixture
def ui(launch):
    """A window on a generated face."""
    driver = launch()
    driver.work.files.generate(0)
    driver.settle()
    return driver


@pytest.fixture
def stalled_download(tmp_path, monkeypatch):
    """An empty cache, and a local package index that accepts connections and never answers."""
    with socket.create_server(("127.0.0.1", 0)) as server:
        monkeypatch.setenv("S2FLOW_CACHE", str(tmp_path / "cache"))
        monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
        monkeypatch.delenv("PIP_EXTRA_INDEX_URL", raising=False)
        monkeypatch.setenv("PIP_INDEX_URL", f"http://127.0.0.1:{server.getsockname()[1]}/")
        yield tmp_path / "cache"


@pytest.fixture
def hub(tmp_path, monkeypatch):
    """A local stand-in for the hub, which serves whatever is written to the path that it yields."""
    with serving(Hub(tmp_path / "model")) as server:
        monkeypatch.setenv("HF_ENDPOINT", server.address)
        monkeypatch.setenv("S2FLOW_CACHE", str(tmp_path / "cache"))
        yield server.file


@pytest.fixture
def stand_in_stylegan2(editor, empty_cache, monkeypatch):
    """The stylegan2 set with the compact generator in StyleGAN2's place, so that it draws faces."""
    compact = editor.models.stack
    networks = torch.nn.ModuleDict({"generator": compact.generator, "encoder": torch.nn.Identity()})
    networks.encoder.forward = compact.guess
    monkeypatch.setattr(stacks, "load_paper_networks", lambda *_: networks)
    monkeypatch.setattr(stacks.StyleGAN2Stack, "fitting_steps", 2)
    monkeypatch.setattr(stacks.StyleGAN2Stack, "refining_steps", 2)
    monkeypatch.setattr("s2flow_core.self_check._FACES", 1)


@pytest.fixture
def empty_cache(tmp_path, monkeypatch):
    """But for the compact generator."""
    (cache := tmp_path / "cache").mkdir()
    for kept in GENERATOR.path(None).parent.glob("mobilestylegan*"):
        shutil.copy(kept, cache)
    monkeypatch.setenv("S2FLOW_CACHE", str(cache))
