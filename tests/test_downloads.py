"""Downloads over a poor connection, and with the user's own settings."""

import hashlib
import os
import socket
import time
from dataclasses import replace
from functools import partial

import pytest
from pictures import noise
from servers import Hub, Socks, files_in, serving

from s2flow_core import ModelError
from s2flow_core.atomic import replacing
from s2flow_core.models.downloads import from_index
from s2flow_core.models.outside import GENERATOR, YUNET

CHUNK = 10 * 2**20  # the hub's client writes this much at a time
CONTENT = noise(2 * CHUNK).tobytes()
MODEL = replace(YUNET, size=len(CONTENT), sha256=hashlib.sha256(CONTENT).hexdigest())


@pytest.fixture
def server(tmp_path, monkeypatch):
    (tmp_path / "model").write_bytes(CONTENT)
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    with serving(Hub(tmp_path / "model")) as hub:
        monkeypatch.setenv("HF_ENDPOINT", hub.address)
        monkeypatch.setenv("HF_TOKEN", "hf_test")
        monkeypatch.setenv("S2FLOW_CACHE", str(tmp_path / "cache"))
        yield hub


@pytest.fixture
def local_index(server, monkeypatch):
    monkeypatch.setenv("PIP_CONFIG_FILE", os.devnull)
    monkeypatch.setenv("PIP_INDEX_URL", server.address)
    monkeypatch.delenv("PIP_EXTRA_INDEX_URL", raising=False)
    server.file.unlink()


@pytest.mark.parametrize("stalls", [False, True])
def test_a_dropped_or_stalled_connection_is_taken_up_again(server, monkeypatch, stalls):
    monkeypatch.setenv("HF_HUB_DOWNLOAD_TIMEOUT", "2")
    server.cuts, server.stalls = [CHUNK + 99], stalls
    assert MODEL.path(None).read_bytes() == CONTENT
    assert server.gets == [(0, "Bearer hf_test"), (CHUNK, "Bearer hf_test")]
    assert files_in(MODEL.cached.parent) == [MODEL.cached]


def test_a_cancelled_download_goes_on_from_where_it_was_even_hours_later(server):
    def cancel(message, fraction):
        if fraction >= 0.5:
            raise KeyboardInterrupt

    server.cuts, server.stalls = [CHUNK + 99], True
    with pytest.raises(KeyboardInterrupt):
        MODEL.path(None, cancel)
    for path in MODEL.cached.parent.rglob("*"):
        os.utime(path, (0, time.time() - 9000))
    with replacing(MODEL.cached.with_name("other")):  # which sweeps that folder
        pass
    assert MODEL.path(None).read_bytes() == CONTENT
    assert [start for start, _ in server.gets] == [0, CHUNK]


def test_a_wrong_part_is_not_gone_on_from_twice(server):
    (part := MODEL.cached.parent / "downloads" / MODEL.name).mkdir(parents=True)
    (part / MODEL.file).write_bytes(b"<html>")
    with pytest.raises(ModelError, match="SHA-256"):
        MODEL.path(None)
    assert MODEL.path(None).read_bytes() == CONTENT


def test_the_sweep_spares_a_folder_that_is_still_being_written(tmp_path):
    (folder := tmp_path / f"s2flow-{'0' * 32}.part").mkdir()
    (folder / "growing").touch()
    for aged, stays in ((folder, True), (folder / "growing", False)):
        os.utime(aged, (0, time.time() - 9000))
        with replacing(tmp_path / "other"):
            assert folder.exists() == stays


def test_a_socks_proxy_is_used(server, monkeypatch):
    with serving(Socks(server.server_address)) as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.address)
        assert MODEL.path(None).read_bytes() == CONTENT
    assert proxy.connections


@pytest.mark.parametrize("scheme", ["socks5", "socks", "http"])
def test_a_proxy_that_is_down_gives_one_clear_error(server, monkeypatch, capfd, scheme):
    with socket.socket() as unanswered:
        unanswered.bind(("127.0.0.1", 0))
        monkeypatch.setenv("ALL_PROXY", f"{scheme}://127.0.0.1:{unanswered.getsockname()[1]}")
        with pytest.raises(ModelError, match="Could not download"):
            MODEL.path(None)
    assert not server.gets and not capfd.readouterr().err


def test_pip_goes_through_a_socks_proxy_and_its_own_error_is_shown(
    server, local_index, monkeypatch
):
    model = replace(GENERATOR, download=partial(from_index, "absent==1"))
    with serving(Socks(server.server_address)) as proxy:
        monkeypatch.setenv("ALL_PROXY", proxy.address)
        with pytest.raises(
            ModelError, match="No matching distribution found for absent==1"
        ) as info:
            model.path(None)
    assert proxy.connections and "\n" not in str(info.value)
