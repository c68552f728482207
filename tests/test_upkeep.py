"""`s2flow weights`, `doctor` and `desktop`, and the cache behind them."""

import hashlib
import shutil
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from configparser import ConfigParser

import pytest
from servers import files_in

from app import qt_check
from app.cli import main
from s2flow_core.models.outside import OUTSIDE, RemoteAsset

CONTENT = b"published weights"
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="concerns Linux")


@pytest.fixture
def publish(tmp_path, monkeypatch):
    """Makes a small converted model the only outside one, with an empty cache."""
    monkeypatch.setenv("S2FLOW_CACHE", str(tmp_path / "cache"))

    def add(during=lambda: None):
        def download(folder, received):
            (folder / "small.bin").write_bytes(CONTENT)
            during()

        digest = hashlib.sha256(CONTENT).hexdigest()
        model = RemoteAsset(
            "small", "MIT", "small.bin", 17, digest, download, shutil.copy, "small.out"
        )
        for name in list(OUTSIDE):
            monkeypatch.delitem(OUTSIDE, name)
        monkeypatch.setitem(OUTSIDE, "small", model)
        return model

    return add


def test_weights_are_listed_downloaded_verified_and_mended(publish, capfd):
    def run(*words):
        status = main(["weights", *words])
        return status, dict(line.split()[:2] for line in capfd.readouterr().out.splitlines())[
            "small"
        ]

    model = publish()
    assert [run(), run("verify")] == [(0, "missing"), (1, "missing")]
    assert [run("download"), run("verify")] == [(0, "ready"), (0, "ready")]
    model.cached.write_bytes(CONTENT.upper())
    assert [run("verify"), run("download", "small")] == [(1, "damaged"), (0, "ready")]
    assert model.cached.read_bytes() == CONTENT


def test_two_copies_share_one_download(publish):
    waiting, downloads = threading.Event(), []
    model = publish(during=lambda: downloads.append(waiting.wait(10)))

    def fetch(_):
        return model.path(None, lambda message, _: "Waiting" in message and waiting.set())

    with ThreadPoolExecutor(2) as pool:
        assert [path.read_bytes() for path in pool.map(fetch, range(2))] == [CONTENT] * 2
    assert downloads == [True]
    assert model.check(None)[0] == "ready"
    assert len(files_in(model.cached.parent)) == 2  # with its hash


def test_the_doctor_reports_and_names_a_problem(publish, capfd):
    model = publish()
    model.path(None)
    assert main(["doctor", "--device", "cpu"]) == 0
    report = capfd.readouterr().out
    assert all(word in report for word in ("torch 2.", "  cpu\n", "Qt 6.", "parser", "small"))
    model.cached.write_bytes(b"")
    assert main(["doctor", "--device", "abacus"]) == 1
    assert capfd.readouterr().out.count("PROBLEM") == 2


@linux_only
def test_what_the_window_lacks_is_named_before_qt_can_abort(tmp_path, monkeypatch, capfd):
    for name in ("DISPLAY", "WAYLAND_DISPLAY", "QT_QPA_PLATFORM"):
        monkeypatch.delenv(name, raising=False)
    assert main([]) == 1
    assert "no screen" in capfd.readouterr().err
    (tmp_path / "qt-libraries.txt").write_text("libabsent.so.0 libabsent0\n")
    monkeypatch.setattr(qt_check, "RESOURCES", tmp_path)
    monkeypatch.setenv("QT_QPA_PLATFORM", "xcb")
    assert main([]) == 1
    assert "apt-get install libabsent0" in capfd.readouterr().err


@linux_only
def test_the_desktop_entry_names_this_install_and_its_icon(tmp_path, monkeypatch):
    monkeypatch.setenv("XDG_DATA_HOME", str(tmp_path))
    assert main(["desktop"]) == 0
    (file := ConfigParser(interpolation=None)).read(
        tmp_path / "applications/s2flow.desktop", "utf-8"
    )
    entry = file["Desktop Entry"]
    assert shutil.which(entry["Exec"].removesuffix(" %F").strip('"'))
    assert list(tmp_path.glob(f"icons/*/*/apps/{entry['Icon']}.svg"))
