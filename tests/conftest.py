import os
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
