import struct

import numpy as np
import pillow_heif
import pytest
import tifffile
from pictures import (
    NAMED,
    PATCH,
    SITTER,
    SRGB,
    distance,
    exported,
    in_space,
    noise,
    profile_of,
    save,
    save_deep,
)
from PIL import Image, ImageOps, JpegImagePlugin
from PIL.ExifTags import IFD, Base

from s2flow_core import FileError
from s2flow_core.photo.photo import read_photo

pillow_heif.register_heif_opener()
DEEP = SITTER * np.uint16(257)
PAINT = (200, 120, 90)


def wide(space, **options):
    return lambda path: save(
        in_space(SITTER, space), path, icc_profile=profile_of(space), **options
    )


def heic(pixels, path, **options):
    mode = "RGB;16" if pixels.dtype == np.uint16 else "RGB"
    picture = pillow_heif.from_bytes(mode, pixels.shape[1::-1], pixels.tobytes())
    picture.save(path, quality=-1, chroma=444, **options)
    return path


def tiff(samples, **options):
    return lambda path: tifffile.imwrite(path, samples, photometric="rgb", **options)


WAYS = {
    "progressive.jpg": (lambda p: save(SITTER, p, progressive=True, quality=98, subsampling=0), 2),
    "cmyk.jpg": (lambda p: Image.fromarray(SITTER).convert("CMYK").save(p, quality=98), 2),
    "phone.jpg": (
        lambda p: save(
            SITTER,
            p,
            format="MPO",
            save_all=True,
            append_images=[Image.new("RGB", (9, 9))],
            quality=98,
        ),
        3,
    ),
    "alpha.png": (lambda p: save(np.dstack([SITTER, noise(160, 128)]), p), 0),
    "palette.png": (lambda p: Image.fromarray(SITTER).quantize().save(p), 3),
    "deep.png": (lambda p: save_deep(DEEP, p), 0),
    "deep.tif": (lambda p: save_deep(DEEP, p), 0),
    "big-endian.tif": (tiff(DEEP, byteorder=">"), 0),
    "tiled.tif": (tiff(DEEP, tile=(32, 32), compression="zlib"), 0),
    "spare channel.tif": (tiff(np.dstack([DEEP, DEEP[..., 0]]), extrasamples=[0]), 0),
    "premultiplied.tif": (
        tiff(np.dstack([DEEP // 2, np.full((160, 128), 2**15, "u2")]), extrasamples=[1]),
        0,
    ),
    "lzw.tif": (lambda p: save(SITTER, p, compression="tiff_lzw"), 0),
    "a.webp": (lambda p: save(SITTER, p, lossless=True), 0),
    "a.avif": (lambda p: save(SITTER, p, quality=100, subsampling="4:4:4", speed=10), 1),
    "a.heic": (lambda p: heic(SITTER, p), 1),
    "deep.heic": (lambda p: heic(DEEP, p), 1),
    "p3 by codes.heic": (
        lambda p: heic(
            in_space(SITTER, NAMED.DisplayP3), p, color_primaries=12, transfer_characteristics=13
        ),
        1,
    ),
    "srgb.png": (lambda p: save(SITTER, p, icc_profile=SRGB), 0),
    "p3.png": (wide(NAMED.DisplayP3), 0.5),
    "adobe.tif": (wide(NAMED.AdobeRgb), 0.5),
    "broken profile.png": (lambda p: save(SITTER, p, icc_profile=SRGB[:200]), 0),
    "broken exif.png": (lambda p: save(SITTER, p, exif=b"Exif\0\0junk junk junk"), 0),
    "a png.JPG": (lambda p: save(SITTER, p, format="PNG"), 0),
    "肖像 портрет 🙂.PNG": (lambda p: save(SITTER, p), 0),
}


@pytest.mark.parametrize("name", WAYS)
def test_one_portrait_saved_each_way_reads_and_exports_alike(tmp_path, name):
    make, tolerance = WAYS[name]
    make(tmp_path / name)
    pixels = read_photo(tmp_path / name).pixels
    assert pixels.dtype == np.uint8
    assert distance(pixels, SITTER) <= tolerance
    expected = pixels.copy()
    expected[PATCH] = PAINT
    for suffix in (".png", ".tif", ".webp"):
        out = read_photo(exported(tmp_path / name, tmp_path / f"{name}{suffix}", PAINT)).pixels
        assert np.abs(out.astype(int) - expected).max() <= 2


@pytest.mark.parametrize("orientation", range(1, 9))
def test_every_orientation_comes_upright_and_stays_so(tmp_path, orientation):
    exif = Image.Exif()
    exif[0x0112] = orientation
    upright = ImageOps.exif_transpose(Image.open(save(SITTER, tmp_path / "a.png", exif=exif)))
    tifffile.imwrite(tmp_path / "deep.tif", DEEP, extratags=[(0x0112, "H", 1, orientation)])
    for suffix in (".jpg", ".webp", ".tif", ".avif", ".heic"):
        options = {} if suffix == ".tif" else {"quality": 95, "speed": 10}
        save(SITTER, tmp_path / f"a{suffix}", exif=exif.tobytes(), **options)
    for path in list(tmp_path.iterdir()):
        assert distance(upright, read_photo(path).pixels) < 4, path.name
        assert distance(upright, read_photo(exported(path, tmp_path / "out.jpg")).pixels) < 5


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("channels", [1, 2, 3, 4])
def test_bytes_away_from_the_edit_stay_exact(tmp_path, channels, suffix):
    samples = noise(100, 110, channels).squeeze()
    out = exported(save(samples, tmp_path / "in.png"), tmp_path / f"out{suffix}", 99)
    np.atleast_3d(samples)[(*PATCH, slice(1 if channels < 3 else 3))] = 99
    assert np.array_equal(Image.open(out), samples)


@pytest.mark.parametrize("suffix", [".png", ".tif"])
@pytest.mark.parametrize("channels", [1, 3, 4])
def test_sixteen_bits_away_from_the_edit_stay_exact(tmp_path, monkeypatch, channels, suffix):
    monkeypatch.setattr("s2flow_core.photo.raster._BAND_PIXELS", 3000)
    samples = noise(100, 110, channels, kind=np.uint16)
    source = save_deep(samples, tmp_path / f"in{suffix}")
    out = exported(source, tmp_path / f"out{suffix}", 99)
    written = (
        np.atleast_3d(tifffile.imread(out))
        if suffix == ".tif"
        else read_photo(out).raster.samples()
    )
    assert np.abs(written[PATCH][..., :3] - 99.0 * 257).max() < 257
    samples[(*PATCH, slice(3))] = written[(*PATCH, slice(3))]
    assert np.array_equal(written, samples)
    for kind, size in (("crop", (1024, 1024)), ("pair", (220, 100)), ("layer", (110, 100))):
        photo = read_photo(exported(source, out, 99, kind))
        assert (photo.size, photo.raster.is_deep) == (size, True)


def test_a_scan_in_which_white_is_zero_is_no_negative(tmp_path):
    tifffile.imwrite(tmp_path / "scan.tif", ~DEEP[..., 1], photometric="miniswhite")
    assert np.array_equal(read_photo(tmp_path / "scan.tif").pixels[..., 0], SITTER[..., 1])


def test_wide_colours_stay_but_leave_no_ghost_where_they_are_replaced(tmp_path):
    red = np.full((100, 110, 3), (255, 0, 0), np.uint8)  # outside sRGB
    source = save(red, tmp_path / "in.png", icc_profile=profile_of(NAMED.DisplayP3))
    with Image.open(exported(source, tmp_path / "shaded.png", (253, 0, 0))) as shaded:
        assert 0 < np.abs(np.asarray(shaded, int) - red).max() <= 5
    with Image.open(exported(source, tmp_path / "out.png", (230, 230, 230))) as out:
        red[PATCH] = 230
        assert np.array_equal(out, red)
        assert out.info["icc_profile"] == profile_of(NAMED.DisplayP3)


def test_a_layer_over_the_photo_is_the_export(tmp_path):
    source = wide(NAMED.AdobeRgb)(tmp_path / "in.png")
    layer = Image.open(exported(source, tmp_path / "layer.png", PAINT, "layer"))
    stacked = Image.alpha_composite(Image.open(source).convert("RGBA"), layer).convert("RGB")
    assert np.array_equal(stacked, Image.open(exported(source, tmp_path / "out.png", PAINT)))


@pytest.mark.parametrize(("quality", "subsampling"), [(70, 2), (88, 1), (99, 0)])
def test_a_jpeg_keeps_its_quality(tmp_path, quality, subsampling):
    source = save(SITTER, tmp_path / "in.jpg", quality=quality, subsampling=subsampling)
    with Image.open(source) as old, Image.open(exported(source, tmp_path / "out.jpg")) as new:
        assert [new.quantization[i] for i in (0, 1)] == [old.quantization[i] for i in (0, 1)]
        assert JpegImagePlugin.get_sampling(new) == subsampling
        assert distance(new, np.asarray(old)) < 0.5


def test_a_jpeg_of_a_transparent_photo_has_a_white_ground(tmp_path):
    source = save(np.zeros((16, 16, 4), np.uint8), tmp_path / "in.png")
    assert read_photo(exported(source, tmp_path / "out.jpg")).pixels.min() == 255


def test_what_would_be_misread_is_named(tmp_path):
    (tmp_path / "PSD").write_bytes(b"8BPS\0\1" + bytes(40))
    (tmp_path / "JPEG XL").write_bytes(b"\xff\x0a" + bytes(40))
    save(SITTER, tmp_path / "GIF", format="GIF")
    tifffile.imwrite(tmp_path / "32-bit", np.zeros((9, 9), np.float32))
    tiff(DEEP.transpose(2, 0, 1), planarconfig="separate")(tmp_path / "interleaved")
    for path in tmp_path.iterdir():
        with pytest.raises(FileError, match=f": .*{path.name}"):
            read_photo(path)


@pytest.mark.parametrize(
    ("pattern", "tolerance"),
    [
        ("exif/Portrait_*", 3),
        ("avif/kimono.[amr]*[fl0].avif", 3),
        ("avif/kimono*crop*", 5),
        ("avif/red-at-12*bpc.avif", 1),
        ("avif/fox*420.avif", 2),
        ("heic/RGB_1*", 3),
        ("pngsuite/bas?6a16.png", 0),
    ],
)
def test_public_files_of_one_picture_agree(shared, pattern, tolerance):
    first, *others = (read_photo(path).pixels for path in (shared / "formats").glob(pattern))
    assert max(distance(first, other) for other in others) <= tolerance


def test_all_of_pngsuite_comes_back_exact(shared, tmp_path):
    for path in (shared / "formats" / "pngsuite").glob("*.png"):
        old, new = read_photo(path), read_photo(exported(path, tmp_path / "out.png"))
        assert np.array_equal(old.raster.samples(), new.raster.samples()), path.name


def test_inks_stay_in_a_format_that_holds_them(shared, tmp_path):
    source = shared / "formats" / "other" / "Channel_digital_image_CMYK_color.jpg"
    out = exported(source, tmp_path / "out.tif", PAINT)
    with Image.open(source) as old, Image.open(out) as new:
        assert np.array_equal(np.asarray(new)[100:], np.asarray(old)[100:])
        assert new.info["icc_profile"] == old.info["icc_profile"]
    assert distance(read_photo(out).pixels[PATCH], PAINT) < 4
    assert (
        distance(
            read_photo(exported(source, tmp_path / "out.jpg")).pixels, read_photo(source).pixels
        )
        < 2
    )


@pytest.mark.parametrize("order", "<>")
@pytest.mark.parametrize(
    ("thumbnail", "picture"),
    [
        ({"extratags": [(50706, "B", 4, (1, 4, 0, 0))], "subifds": 1}, {}),  # DNG
        ({"subifds": 1}, {"photometric": "cfa"}),  # NEF and ARW
        ({}, {"photometric": "cfa"}),
        ({"subfiletype": 1, "subifds": 1}, {}),
    ],
)
def test_a_raw_file_is_never_taken_for_its_thumbnail(tmp_path, order, thumbnail, picture):
    with tifffile.TiffWriter(tmp_path / "a.tif", byteorder=order) as file:
        file.write(SITTER[::4, ::4], **thumbnail)
        file.write(DEEP[..., 1], **picture)
    with pytest.raises(FileError, match=r": .*RAW"):
        read_photo(tmp_path / "a.tif")


@pytest.mark.parametrize(
    "start",
    [b"II*\0\x10\0\0\0CR\2\0", b"\0\0\0\x18ftypcrx ", b"FUJIFILMCCD-RAW ", b"IIRO", b"IIU\0"],
)
def test_makers_own_raw_containers_are_named(tmp_path, start):
    (tmp_path / "a").write_bytes(start + bytes(99))
    with pytest.raises(FileError, match=r": .*RAW"):
        read_photo(tmp_path / "a")


@pytest.mark.parametrize("big", [False, True])
def test_a_tiff_with_a_thumbnail_after_its_picture_opens(tmp_path, big):
    with tifffile.TiffWriter(tmp_path / "a.tif", bigtiff=big) as file:
        file.write(SITTER, subifds=1)
        file.write(SITTER[::4, ::4], subfiletype=1)
    assert np.array_equal(read_photo(tmp_path / "a.tif").pixels, SITTER)


@pytest.mark.parametrize("suffix", [".jpg", ".png", ".tif", ".webp"])
def test_adobe_rgb_that_is_marked_only_in_exif_keeps_its_colours(tmp_path, suffix):
    exif, adobe = Image.Exif(), in_space(SITTER, NAMED.AdobeRgb)
    exif[IFD.Exif] = {Base.ColorSpace: 0xFFFF, IFD.Interop: {1: "R03"}}
    source = save(adobe, tmp_path / "in.jpg", exif=exif, quality=100, subsampling=0)
    assert distance(read_photo(source).pixels, SITTER) < 1 < distance(adobe, SITTER)
    out = exported(source, tmp_path / f"out{suffix}")
    assert distance(read_photo(out).pixels, SITTER) < 1
    with Image.open(out) as image:
        assert image.info["icc_profile"] and image.getexif().get_ifd(IFD.Interop) == {1: "R03"}
    exif[IFD.Exif] = {Base.ColorSpace: 1, IFD.Interop: {1: "R03"}}  # since converted
    assert read_photo(save(SITTER, source, exif=exif)).raster.profile is None


def test_an_avif_with_a_property_list_for_each_item_opens(tmp_path):
    whole = save(np.dstack([SITTER, SITTER[..., 0]]), tmp_path / "a.avif", speed=10)
    content = whole.read_bytes()
    start = content.index(b"ipma") - 4
    end = start + int.from_bytes(content[start : start + 4])
    entries = content[start + 16 : end]
    lists = b"".join(
        struct.pack(">I4sII", 16 + len(entry), b"ipma", 0, 1) + entry
        for entry in (entries[: 3 + entries[2]], entries[3 + entries[2] :])
    )
    split = bytearray(content[:start] + lists + content[end:])
    # The boxes round the lists have grown, and both items' data has moved.
    places = content.index(b"iloc")
    for at in (content.index(b"meta") - 4, content.index(b"iprp") - 4, places + 18, places + 32):
        struct.pack_into(">I", split, at, int.from_bytes(split[at : at + 4]) + 16)
    (tmp_path / "b.avif").write_bytes(split)
    old, new = (read_photo(tmp_path / name).raster for name in ("a.avif", "b.avif"))
    assert new.alpha is not None and np.array_equal(old.samples(), new.samples())


def test_every_public_avif_opens(shared):
    for path in (shared / "formats" / "avif").glob("*.avif"):
        assert read_photo(path).pixels.std() > 10, path.name
