"""The wheel, installed outside the checkout. Only the dependencies are this environment's."""

import os
import shutil
import subprocess
import sys
import sysconfig
import venv
import zipfile
from pathlib import Path

import pytest
from PIL import Image

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses a POSIX environment's layout")

# Run at every start of the environment's Python: a request, or a pip to make one, ends it.
NO_NETWORK = """
import os, sys
def audit(event, arguments):
    reaching = event in ("socket.connect", "socket.getaddrinfo", "socket.sendto")
    if reaching or (event == "subprocess.Popen" and "pip" in arguments[1]):
        os._exit(99)
sys.addaudithook(audit)
"""
WINDOW = """
import sys
from PySide6.QtWidgets import QApplication
from s2flow_app.widgets import window
assert window.__file__.startswith(sys.prefix)
application = QApplication([])
shown = window.Window()
shown.work.worker.rendered.connect(lambda frame: application.exit(0))
shown.work.worker.failed.connect(lambda message: application.exit(1))
shown.show()
shown.work.files.generate(0)
status = application.exec()
assert application.styleSheet() and not application.windowIcon().pixmap(32).isNull()
shown.close()
sys.exit(status)
"""


@pytest.fixture(scope="module")
def installed(tmp_path_factory):
    root = tmp_path_factory.mktemp("wheel")
    # A copy, since a build leaves its files beside the source.
    unwanted = shutil.ignore_patterns(".*", "build", "docs", "runs", "tests", "*.egg-info")
    source = shutil.copytree(Path(__file__).parents[1], root / "source", ignore=unwanted)
    build = ["wheel", "--quiet", "--no-deps", "--no-build-isolation", "--no-index", source]
    subprocess.run([sys.executable, "-m", "pip", *build], cwd=root, env=clean(), check=True)
    venv.create(root / "env")
    python = root / "env/bin/python"
    install = ["install", "--quiet", "--no-deps", "--no-index", "--no-compile", *root.glob("*.whl")]
    subprocess.run(
        [sys.executable, "-m", "pip", "--python", python, *install], env=clean(), check=True
    )
    (packages,) = root.glob("env/lib/*/site-packages")
    # A plain path brings no .pth file with it, so the checkout's editable install stays out.
    (packages / "dependencies.pth").write_text(f"{sysconfig.get_path('purelib')}\nimport offline\n")
    (packages / "offline.py").write_text(NO_NETWORK)
    return python.parent


def clean(**variables):
    return {name: value for name, value in os.environ.items() if name != "PYTHONPATH"} | variables


def test_the_command_edits_with_no_network_and_leaves_only_its_output(
    installed, editor, photo_path, tmp_path
):
    command = [installed / "s2flow", "edit", photo_path, "-o", "out.png", "--set", "jaw=0.5"]
    environment = clean(TMPDIR=str(tmp_path), S2FLOW_STATE=str(tmp_path))
    subprocess.run(command, cwd=tmp_path, env=environment, check=True)
    assert [Image.open(path).size for path in tmp_path.rglob("*") if path.is_file()] == [(482, 400)]


def test_it_installs_only_names_of_its_own(installed):
    (wheel,) = installed.parents[1].glob("*.whl")
    names = {name.split("/")[0] for name in zipfile.ZipFile(wheel).namelist()}
    assert len(names) == 5 and all(name.startswith("s2flow") for name in names)


def test_the_window_shows_a_face(installed, editor, tmp_path):
    command = [installed / "python", "-c", WINDOW]
    assert subprocess.run(command, cwd=tmp_path, env=clean(), timeout=120).returncode == 0
