"""PQ and HLG photos, and other colours that are given by codes."""

import io
import struct

import cv2
import numpy as np
import pillow_heif
import pytest
from pictures import NAMED, PATCH, SITTER, distance, exported, in_space, save, save_deep
from PIL import PngImagePlugin

from s2flow_core.photo.photo import decode_photo, read_photo

PQ, HLG, BT2020, PAINT = 16, 18, 9, (200, 120, 90)
TO_BT2020 = np.array([[0.6274, 0.3293, 0.0433], [0.0691, 0.9195, 0.0114], [0.0164, 0.088, 0.8956]])
LIGHT = np.where(SITTER > 10, ((SITTER / 255 + 0.055) / 1.055) ** 2.4, SITTER / 255 / 12.92)


def signal(light, transfer):
    """By the formulas of BT.2100, with white at 203 cd/m²."""
    nits = 203 * light @ TO_BT2020.T
    if transfer == PQ:
        y = (nits / 10_000) ** 0.1593017578125
        coded = ((0.8359375 + 18.8515625 * y) / (1 + 18.6875 * y)) ** 78.84375
    else:
        luminance = (nits / 1000 @ [0.2627, 0.678, 0.0593])[..., None].clip(1e-9)
        scene = nits / 1000 / luminance ** (1 / 6)
        upper = 0.17883277 * np.log(np.abs(12 * scene - 0.28466892)) + 0.55991073
        coded = np.where(scene > 1 / 12, upper, (3 * scene) ** 0.5)
    return np.rint(65535 * coded.clip(0, 1)).astype(np.uint16)


def with_chunks(path, **chunks):
    content, extra = path.read_bytes(), io.BytesIO()
    for name, data in chunks.items():
        PngImagePlugin.putchunk(extra, name.encode(), bytes(data))
    path.write_bytes(content[:33] + extra.getvalue() + content[33:])
    return path


def png(samples, path, transfer):
    return with_chunks(save_deep(samples, path), cICP=[BT2020, transfer, 0, 1], cLLI=range(8))


def heic(samples, path, transfer):
    picture = pillow_heif.from_bytes("RGB;16", samples.shape[1::-1], samples.tobytes())
    picture.save(
        path, quality=-1, chroma=444, color_primaries=BT2020, transfer_characteristics=transfer
    )
    return path


def avif(samples, path, transfer):
    options = [cv2.IMWRITE_AVIF_DEPTH, 10, cv2.IMWRITE_AVIF_QUALITY, 100]
    content = bytearray(cv2.imencode(".avif", samples[..., ::-1] >> 6, options)[1])
    struct.pack_into(">HH", content, content.index(b"nclx") + 4, BT2020, transfer)
    path.write_bytes(content)
    return path


@pytest.mark.parametrize("transfer", [PQ, HLG])
@pytest.mark.parametrize("write", [png, heic, avif])
def test_an_hdr_photo_is_edited_and_keeps_its_look(tmp_path, write, transfer):
    source = write(signal(LIGHT, transfer), tmp_path / f"in.{write.__name__}", transfer)
    photo = read_photo(source)
    assert distance(photo.pixels, SITTER) < (0.1 if write is png else 1)

    out = exported(source, tmp_path / "out.png", PAINT)
    assert b"cICP" + bytes([BT2020, transfer, 0, 1]) in out.read_bytes()
    assert (b"cLLI" in out.read_bytes()) == (write is png)
    written, expected = (
        cv2.imread(out, cv2.IMREAD_UNCHANGED)[..., ::-1],
        photo.raster.colours.copy(),
    )
    paint = signal(((np.array(PAINT) / 255 + 0.055) / 1.055) ** 2.4, transfer)
    assert distance(written[PATCH], paint) < 40
    expected[PATCH] = written[PATCH]
    assert np.array_equal(written, expected)

    for suffix in (".jpg", ".tif", ".webp"):  # which are tone-mapped
        assert distance(read_photo(exported(source, out.with_suffix(suffix))).pixels, SITTER) < 2
    in_project = decode_photo(io.BytesIO(photo.lossless[1]), "a project")
    assert np.array_equal(in_project.pixels, photo.pixels)


@pytest.mark.parametrize("transfer", [PQ, HLG])
def test_highlights_are_not_clipped_and_an_edit_in_them_stays_bright(tmp_path, transfer):
    ramp = np.linspace(0, 4, 128)[None, :, None] * np.ones((160, 1, 3))
    samples = signal(ramp, transfer)
    photo = read_photo(png(samples, tmp_path / "in.png", transfer))
    levels = photo.pixels[0, :, 0].astype(int)
    assert levels[8] == 137  # a quarter of white, as in sRGB
    assert (np.diff(levels[::16]) > 0).all() and levels[-1] == 255
    mirrored = photo.raster.edited(photo.pixels, photo.pixels[:, ::-1])
    assert distance(mirrored.colours[:, :16], samples[:, :-17:-1]) < 0.01 * 65535


def test_a_pngs_other_codes_are_followed_too(tmp_path):
    narrow = np.rint(16 + SITTER / 255 * 219).astype(np.uint8)
    for samples, codes in (
        (in_space(SITTER, NAMED.DisplayP3), [12, 13, 0, 1]),
        (np.rint(255 * LIGHT ** (1 / 2.8)).astype(np.uint8), [1, 5, 0, 1]),
        (narrow, [1, 13, 0, 0]),
    ):
        source = with_chunks(save(samples, tmp_path / "in.png"), cICP=codes)
        out = read_photo(exported(source, tmp_path / "out.png"))
        assert distance(out.pixels, SITTER) < 0.6 < distance(samples, SITTER)
