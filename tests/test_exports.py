"""An export's quality and size, and its layers. A painter of flat colours stands in for models."""

import io
import zipfile

import cv2
import numpy as np
import pytest
from pictures import (
    NAMED,
    SITTER,
    camera_jpeg,
    distance,
    exported,
    flattened,
    layers_in,
    noise,
    profile_of,
    save,
    save_deep,
)
from PIL import Image
from PIL.ExifTags import Base
from psd_tools import PSDImage
from psd_tools.constants import Resource

from s2flow_core import Edit, EditError, FileError, Label, Project
from s2flow_core.document.exports import export
from s2flow_core.document.layering import ORIGINAL, layer_between
from s2flow_core.document.portrait import ParsedFace
from s2flow_core.photo.face import Face
from s2flow_core.photo.photo import decode_photo, read_photo
from s2flow_core.photo.raster import Raster

BOTH = Edit(style={"smile": 1}, colours={"hair": "#3050b0"})
P3 = profile_of(NAMED.DisplayP3)


def paint(pixels, portrait, edit):
    x, pixels = round(portrait.face.centre.real), pixels.copy()
    if edit.style:
        pixels[70:110, x - 16 : x + 16] //= 2
    if edit.colours or "age" in edit.style:
        pixels[20:50, x - 16 : x + 16] = 48, 80, 176
    return pixels


def written(source, path, edits=(BOTH, BOTH), **options):
    photo, blank = read_photo(source), np.zeros((1536, 1536), np.uint8)
    labels = blank.copy()
    labels[:300] = Label.HAIR  # down to the photo's row 55
    faces = [ParsedFace(photo, Face(x + 80j, 30), 1, 2, None, labels, blank) for x in (32, 96)]
    project = Project.of(*zip(faces, edits, strict=True))
    whole = paint(paint(photo.pixels, *project.faces[0]), *project.faces[1])
    export(project, path, "photo", whole.copy, paint=paint, **options)
    return path


@pytest.mark.parametrize("suffix", [".ora", ".psd"])
def test_layers_flatten_to_the_export_and_each_can_be_switched_off(tmp_path, suffix):
    def flat(*edits, **options):
        return Image.open(written(source, tmp_path / "flat.png", edits, **options))

    source = save(SITTER, tmp_path / "in.png")
    path = written(source, tmp_path / f"out{suffix}")
    assert [x for x, *_ in layers_in(path)] == [ORIGINAL, "Face 1", "Hair 1", "Face 2", "Hair 2"]
    assert np.array_equal(flattened(path), flat(BOTH, BOTH))
    only = Edit(style=BOTH.style), Edit(colours=BOTH.colours)
    assert np.array_equal(flattened(path, ("Hair 1", "Face 2")), flat(*only))
    assert len(np.unique(list(layers_in(path))[2][2].getchannel("A"))) > 4
    written(source, path, (BOTH, Edit()), longest_side=100)
    assert np.array_equal(flattened(path), flat(BOTH, Edit(), longest_side=100))


def test_the_hair_that_age_greys_is_in_the_hair_layer(tmp_path):
    source = save(SITTER, tmp_path / "in.png")
    path = written(source, tmp_path / "out.ora", (Edit(style={"age": 1}), Edit()))
    whole, face = flattened(path), flattened(path, ("Hair 1",))
    assert np.array_equal(face[:60], SITTER[:60]) and np.array_equal(face[60:], whole[60:])
    assert (whole[20:50, 16:48] == (48, 80, 176)).all() and distance(face, SITTER) > 1


@pytest.mark.parametrize("kind", [np.uint8, np.uint16])
def test_a_layer_makes_any_change_exactly(kind):
    rng, top = np.random.default_rng(0), np.iinfo(kind).max
    for channels, size in [(1, 0.004), (3, 0.02), (4, 1)]:
        below = noise(40, 50, channels, kind=kind)
        step = rng.normal(0, size * top, below.shape) * (rng.random((40, 50, 1)) < 0.02)
        above = (below + step).clip(0, top).round().astype(kind)
        _, layer, y, x = layer_between("", Raster(below), Raster(above), 1.5)
        result, alpha = below.astype(float), layer.alpha[..., None] / top
        under = result[y : y + alpha.shape[0], x : x + alpha.shape[1]]
        under += alpha * (layer.colours - under)
        assert np.abs(result - above).max() <= 0.51


def test_layers_keep_the_profile_and_depth_and_only_an_exports_metadata(tmp_path):
    source = camera_jpeg(tmp_path / "in.jpg")
    for name in ("out.ora", "out.psd"):
        content = written(source, tmp_path / name).read_bytes()
        assert b"Box 1" in content and b"compositeWith" in content and b"Hometown" not in content
        assert b"Hometown" in written(source, tmp_path / name, keep_location=True).read_bytes()
    source = save(SITTER, tmp_path / "in.png", icc_profile=P3)
    assert Image.open(written(source, tmp_path / "out.psd")).info["icc_profile"] == P3
    with zipfile.ZipFile(written(source, tmp_path / "out.ora")) as ora:
        assert {Image.open(ora.open(x)).info["icc_profile"] for x in ora.namelist()[2:]} == {P3}

    source = save_deep(samples := noise(160, 128, 4, kind=np.uint16), tmp_path / "in.png")
    psd = PSDImage.open(written(source, tmp_path / "out.psd"))
    assert np.array_equal(np.rint(psd[0].numpy() * 65535), samples) and psd[1].clipping
    assert Resource.ICC_PROFILE in psd.image_resources
    with zipfile.ZipFile(written(source, tmp_path / "out.ora")) as ora:
        original = decode_photo(io.BytesIO(ora.read("data/0.png")), "").raster
    assert np.array_equal(original.samples(), samples)


@pytest.mark.parametrize("mode", ["L", "CMYK"])
def test_a_psd_keeps_grey_and_inks(tmp_path, mode):
    Image.fromarray(SITTER).convert(mode).save(source := tmp_path / "in.tif")
    psd, flat = (Image.open(written(source, tmp_path / x)) for x in ("out.psd", "out.tif"))
    assert psd.mode == mode and np.array_equal(psd, flat)


def test_a_psd_past_its_limit_is_refused(tmp_path):
    with pytest.raises(FileError, match="30,000 px"):
        written(save(np.zeros((8, 30_001), np.uint8), tmp_path / "in.png"), tmp_path / "out.psd")


@pytest.mark.parametrize("suffix", [".jpg", ".webp"])
def test_a_lower_quality_is_smaller_and_coarser(tmp_path, suffix):
    source = camera_jpeg(tmp_path / "in.jpg")
    low, high = (exported(source, tmp_path / f"{x}{suffix}", quality=x) for x in (20, 95))
    assert low.stat().st_size < high.stat().st_size
    assert distance(Image.open(low), SITTER) > distance(Image.open(high), SITTER)
    assert read_photo(low).metadata.main[Base.Model] == "Box 1"


def test_a_size_only_shrinks_and_keeps_the_depth_and_profile(tmp_path):
    source, out = save(SITTER, tmp_path / "in.png", icc_profile=P3), tmp_path / "out.png"
    for kind, side, size in [
        ("photo", 80, (64, 80)),
        ("photo", 10**30, (128, 160)),
        ("photo", 1, (1, 1)),
        ("pair", 128, (128, 80)),
        ("layer", 80, (64, 80)),
        ("crop", 50, (50, 50)),
    ]:
        photo = read_photo(exported(source, out, (9, 9, 9), kind, longest_side=side))
        assert (photo.size, photo.raster.profile) == (size, P3)
    save_deep(samples := noise(160, 128, 3, kind=np.uint16), source)
    small = read_photo(exported(source, out, longest_side=80)).raster.colours
    assert np.array_equal(small, cv2.resize(samples, (64, 80), interpolation=cv2.INTER_AREA))


def test_what_lies_under_clear_pixels_does_not_bleed_into_a_smaller_export(tmp_path):
    samples = np.zeros((160, 128, 4), np.uint8)
    samples[:, :63] = 200, 100, 50, 255
    out = exported(save(samples, tmp_path / "in.png"), tmp_path / "out.png", longest_side=80)
    assert Image.open(out).getpixel((31, 0)) == (200, 100, 50, 128)


@pytest.mark.parametrize("value", [0, -1, 1.5, "80", True])
@pytest.mark.parametrize("option", ["quality", "longest_side"])
def test_a_bad_quality_or_size_is_refused(tmp_path, option, value):
    with pytest.raises(EditError, match="whole number"):
        exported(save(SITTER, tmp_path / "in.png"), tmp_path / "out.jpg", **{option: value})
    assert not (tmp_path / "out.jpg").exists()
