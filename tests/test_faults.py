"""Bad files, limits, and a machine that lets a write down."""

import io
import json
import os
import struct
import subprocess
import sys
import tempfile
import time
import zipfile
import zlib
from pathlib import Path

import numpy as np
import pillow_heif
import pytest
from pictures import SITTER, exported, noise, save, save_deep
from PIL import Image, PngImagePlugin

from s2flow_core import Edit, FileError, Project
from s2flow_core.document.archive import write_project
from s2flow_core.masks.files import write_mask
from s2flow_core.photo.decode import open_header
from s2flow_core.photo.photo import read_photo

resource = pytest.importorskip("resource")
ROOT = Path(__file__).parents[1]


def png_claiming(width, height):
    file = io.BytesIO()
    file.write(b"\x89PNG\r\n\x1a\n")
    PngImagePlugin.putchunk(file, b"IHDR", struct.pack(">IIBBxxx", width, height, 8, 2))
    PngImagePlugin.putchunk(file, b"IDAT", zlib.compress(bytes(1000)))
    PngImagePlugin.putchunk(file, b"IEND")
    return file.getvalue()


def contents(folder):
    return {path.name: path.read_bytes() for path in folder.iterdir()}


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "name", ["a.jpg", "a.png", "a.webp", "a.tif", "a.avif", "a.heic", "deep.png", "deep.tif"]
)
def test_a_truncated_photo_is_named(tmp_path, name):
    pillow_heif.register_heif_opener()
    path = tmp_path / name
    save_deep(SITTER * np.uint16(257), path) if "deep" in name else save(SITTER, path)
    content = path.read_bytes()
    for share in (0, 0.005, 0.1, 0.5, 0.9):
        path.write_bytes(content[: int(share * len(content))])
        with pytest.raises(FileError, match=name):
            read_photo(path)


def test_a_200_megapixel_phone_is_within_the_limits():
    assert open_header(io.BytesIO(png_claiming(16_320, 12_240))).width == 16_320


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces the memory cap")
@pytest.mark.parametrize(
    "name", ["huge.png", "wide.png", "long.webp", "huge.s2flow", "bomb.s2flow"]
)
def test_past_the_limits_is_refused_quickly_in_little_memory(tmp_path, name):
    path = tmp_path / name
    if path.suffix == ".png":
        path.write_bytes(png_claiming(*((20_000, 20_000) if "huge" in name else (40_000, 9))))
    elif path.suffix == ".webp":
        os.truncate(save(SITTER, path), 3 * 2**30)
    else:
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            manifest = {"format": 1, "models": "compact", "active": 0, "faces": [{}]}
            archive.writestr("project.json", json.dumps(manifest))
            bomb = png_claiming(9, 9) + bytes(2**26 + 2**20) if "bomb" in name else None
            archive.writestr("photo.png", bomb or png_claiming(30_000, 30_000))
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    result = subprocess.run(
        [sys.executable, ROOT / "main.py", "edit", path, "-o", tmp_path / "out.png"],
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9, 2 * 10**9)),
        env=os.environ | {"OMP_NUM_THREADS": "1"},  # each thread reserves address space
        capture_output=True,
        text=True,
    )
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    (line,) = result.stderr.splitlines()
    assert result.returncode == 1 and "limit" in line
    assert sum(after[:2]) - sum(before[:2]) < 2  # processor time, which a busy machine leaves alone


@pytest.mark.parametrize(
    "name", ["out.png", "out.jpg", "out.tif", "out.webp", "mask.png", "work.s2flow"]
)
def test_a_full_disk_keeps_the_earlier_file(portrait, photo_path, tmp_path, name):
    (path := tmp_path / name).write_text("earlier")
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (1000, limits[1]))
    try:
        with pytest.raises(FileError, match=f"Cannot write .*{name}: File too large"):
            if name == "mask.png":
                write_mask(portrait.mask, path)
            elif name == "work.s2flow":
                write_project(Project.of((portrait, Edit())), path)
            else:
                exported(photo_path, path)
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)
    assert contents(tmp_path) == {name: b"earlier"}


def test_what_a_format_cannot_hold_keeps_the_earlier_file(tmp_path):
    source = save(noise(1, 20_000, 3), tmp_path / "in.png")
    (tmp_path / "out.webp").write_text("earlier")
    before = contents(tmp_path)
    with pytest.raises(FileError, match="16383"):
        exported(source, tmp_path / "out.webp")
    assert contents(tmp_path) == before


def test_a_read_only_folder_is_named():
    user = os.geteuid()
    with tempfile.TemporaryDirectory() as folder:
        Path(folder).chmod(0o555)
        os.seteuid(user or 65534)  # root may write anywhere
        try:
            with pytest.raises(FileError, match=r"read-only|Permission denied"):
                write_mask(noise(9, 9) % 19, Path(folder, "mask.png"))
        finally:
            os.seteuid(user)


def test_a_replaced_file_stays_private_and_a_link_stays_a_link(tmp_path):
    (tmp_path / "real.png").touch(0o600)
    (tmp_path / "link.png").symlink_to("real.png")
    write_mask(noise(9, 9) % 19, tmp_path / "link.png")
    assert Image.open(tmp_path / "real.png").size == (9, 9)
    assert (tmp_path / "real.png").stat().st_mode & 0o777 == 0o600


def test_a_kill_during_a_write_keeps_the_earlier_file_and_is_swept_up(tmp_path):
    (path := tmp_path / "out.png").write_text("earlier")
    code = """
import os, pathlib, sys
from s2flow_core.destination import writing
with writing(pathlib.Path(sys.argv[1]), (".png",)) as file:
    file.write(bytes(100_000))
    os.kill(os.getpid(), 9)
"""
    assert subprocess.run([sys.executable, "-c", code, path], cwd=ROOT).returncode == -9
    (remnant,) = set(tmp_path.iterdir()) - {path}
    assert path.read_text() == "earlier"
    os.utime(remnant, (0, time.time() - 4000))
    write_mask(noise(9, 9) % 19, path)
    assert list(tmp_path.iterdir()) == [path]
