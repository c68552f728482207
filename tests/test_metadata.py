import struct

import numpy as np
import pytest
from pictures import SITTER, camera_jpeg, exported, noise, save, save_deep
from PIL import Image, PngImagePlugin
from PIL.ExifTags import IFD, Base
from PIL.TiffImagePlugin import IFDRational

from s2flow_core.photo.metadata import GENERATED
from s2flow_core.photo.photo import read_photo, write_photo

SUFFIXES = [".jpg", ".png", ".tif", ".webp"]
COMPOSITE = b"digitalsourcetype/compositeWithTrainedAlgorithmicMedia<"


@pytest.mark.parametrize("suffix", SUFFIXES)
@pytest.mark.parametrize("keep_location", [False, True])
def test_credit_stays_and_copies_and_location_go(tmp_path, suffix, keep_location):
    source = camera_jpeg(tmp_path / "in.jpg")
    out = exported(source, tmp_path / f"out{suffix}", keep_location=keep_location)
    content = out.read_bytes()
    with Image.open(out) as image:
        exif, xmp = image.getexif(), image.info["xmp"].decode()
        assert (exif[Base.Model], getattr(image, "n_frames", 1)) == ("Box 1", 1)
        assert exif[Base.XResolution] == 300
        assert dict(exif.get_ifd(IFD.Exif)) == {Base.ExposureTime: IFDRational(1, 250)}
        assert bool(exif.get_ifd(IFD.GPSInfo)) == keep_location
    assert "© Studio".encode() in content and COMPOSITE in content
    assert "Агентство" in xmp and "All &amp; sundry" in xmp
    assert ("Hometown" in xmp, "12,34.5N" in xmp) == (keep_location, keep_location)
    assert b"/9j/" not in content and b"\xff\xd8\xff" not in content[1:]


def test_a_sixteen_bit_png_carries_it_too(tmp_path):
    metadata = read_photo(camera_jpeg(tmp_path / "in.jpg")).metadata
    raster = read_photo(save_deep(noise(9, 7, 3, kind=np.uint16), tmp_path / "in.png")).raster
    write_photo(raster, metadata, tmp_path / "out.png")
    again = read_photo(tmp_path / "out.png").metadata
    assert (again.main, again.xmp.keys()) == (metadata.main, metadata.xmp.keys())


def test_copyright_in_its_older_homes_stays(tmp_path):
    texts = PngImagePlugin.PngInfo()
    texts.add_text("Copyright", "© Studio")
    record = b"\x1c\x02\x74" + struct.pack(">H", 8) + "© Studio".encode("cp1252")
    block = b"Photoshop 3.0\0" + b"8BIM\x04\x04\0\0" + struct.pack(">I", len(record)) + record
    segment = b"\xff\xed" + struct.pack(">H", len(block) + 2) + block
    for source in (
        save(SITTER, tmp_path / "in.png", pnginfo=texts),
        save(SITTER, tmp_path / "in.jpg", extra=segment),
    ):
        assert "© Studio".encode() in exported(source, tmp_path / "out.jpg").read_bytes()


def test_a_generated_face_is_marked_as_wholly_so(tmp_path):
    write_photo(read_photo(save(SITTER, tmp_path / "a.png")).raster, GENERATED, tmp_path / "b.png")
    content = exported(tmp_path / "b.png", tmp_path / "c.png").read_bytes()
    assert b"/trainedAlgorithmicMedia<" in content and COMPOSITE not in content


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_damaged_metadata_never_stops_an_export(tmp_path):
    rng, content = np.random.default_rng(0), camera_jpeg(tmp_path / "in.jpg").read_bytes()
    starts = content.index(b"Exif\0\0") + 6, content.index(b"<x:xmpmeta")
    for turn in range(120):
        damaged = bytearray(content)
        for spot in starts[turn % 4 == 0] + rng.integers(0, 200, 3):
            damaged[spot] = rng.integers(256)
        (tmp_path / "bad.jpg").write_bytes(damaged)
        out = exported(tmp_path / "bad.jpg", tmp_path / ("out.jpg", "out.tif")[turn % 2])
        assert sorted(read_photo(out).size) == [128, 160]


@pytest.mark.parametrize(
    ("name", "model"),
    [("heic/xiaomi.heic", "M2012K11AG"), ("other/gain-map.jpg", None)],
)
def test_a_phones_photo_leaks_nothing(shared, tmp_path, name, model):
    out = exported(shared / "formats" / name, tmp_path / "out.jpg")
    with Image.open(out) as image:
        assert image.getexif().get(Base.Model) == model
        assert not image.getexif().get_ifd(IFD.GPSInfo)
    assert out.read_bytes().count(b"\xff\xd8\xff") == 1
    assert b"hdrgm" not in out.read_bytes()
