import os
import socket
from pathlib import Path

import pytest
import skimage.data
from PIL import Image

os.environ.setdefault("QT_QPA_PLATFORM", "offscreen")

from s2flow_core import Editor
from s2flow_core.editing import editor as editor_module

SHARED = Path(__file__).resolve().parents[2] / "shared"


@pytest.fixture(scope="session", autouse=True)
def no_detector_download():
    """So that tests do not depend on the hub, YuNet comes from a named folder or not at all."""
    find = editor_module.find_detector
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(
            editor_module,
            "find_detector",
            lambda folder: find(folder) if folder and any(folder.glob("*.onnx")) else None,
        )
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
def portrait(editor, photo_path):
    return editor.open(photo_path)


@pytest.fixture(autouse=True)
def state_folder(tmp_path_factory, monkeypatch):
    """Never the user's own settings or autosaves."""
    folder = tmp_path_factory.mktemp("state")
    monkeypatch.setenv("S2FLOW_STATE", str(folder))
    return folder


@pytest.fixture
def launch(qtbot):
    from driver import Driver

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
    driver.window.files.generate(0)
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
