import numpy as np
import pytest
from PIL import Image, ImageCms

from s2flow_core import EditError, FileError, Label
from s2flow_core.labels import PALETTE
from s2flow_core.photo.face import Face
from s2flow_core.photo.mask_files import align_mask, fit_to_crop, read_mask, write_mask
from s2flow_core.photo.photo import Photo, read_photo, write_photo


def noise(*shape, high=256):
    return np.random.default_rng(0).integers(0, high, shape).astype(np.uint8)


@pytest.mark.parametrize("suffix", [".png", ".tif", ".PNG"])
@pytest.mark.parametrize("shape", [(9, 7), (9, 7, 2), (9, 7, 3), (9, 7, 4)])
def test_grey_colour_and_alpha_come_back_exact(tmp_path, shape, suffix):
    Image.fromarray(noise(*shape)).save(tmp_path / "in.png")
    write_photo(read_photo(tmp_path / "in.png"), tmp_path / f"out{suffix}")
    assert np.array_equal(Image.open(tmp_path / f"out{suffix}"), noise(*shape))


def test_the_profile_stays_and_a_turned_photo_is_upright(tmp_path):
    profile = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    exif = Image.Exif()
    exif[0x0112] = 6
    Image.fromarray(noise(9, 7, 3)).save(tmp_path / "in.png", exif=exif, icc_profile=profile)
    write_photo(read_photo(tmp_path / "in.png"), tmp_path / "out.png")
    with Image.open(tmp_path / "out.png") as out:
        assert np.array_equal(out, np.rot90(noise(9, 7, 3), -1))
        assert (out.info["icc_profile"], out.getexif().get(0x0112)) == (profile, None)


def test_sixteen_bit_grey_is_scaled(tmp_path):
    Image.fromarray(noise(9, 7).astype(np.uint16) * 257).save(tmp_path / "in.png")
    assert np.array_equal(read_photo(tmp_path / "in.png").pixels[..., 0], noise(9, 7))


def test_a_truncated_photo_is_named(tmp_path, photo_path):
    (tmp_path / "half.png").write_bytes(photo_path.read_bytes()[:9000])
    with pytest.raises(FileError, match=r"half\.png.*truncated"):
        read_photo(tmp_path / "half.png")


def test_a_failed_write_keeps_the_earlier_file(tmp_path):
    (tmp_path / "out.webp").write_text("earlier")
    with pytest.raises(FileError):
        write_photo(Photo(noise(1, 20_000, 3)), tmp_path / "out.webp")  # too wide for WebP
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


@pytest.mark.parametrize(
    "save",
    [
        lambda labels: Image.fromarray(labels),
        lambda labels: Image.fromarray(labels).convert("RGB"),
        lambda labels: Image.fromarray(PALETTE[labels]),
        lambda labels: Image.fromarray(PALETTE[labels]).convert("RGBA"),
        lambda labels: Image.fromarray(PALETTE[labels]).quantize(19),
    ],
    ids=["grey", "grey as RGB", "RGB", "RGBA", "renumbered palette"],
)
def test_masks_read_alike_however_saved(tmp_path, save):
    save(noise(40, 30, high=19)).save(tmp_path / "mask.png")
    assert np.array_equal(read_mask(tmp_path / "mask.png"), noise(40, 30, high=19))


def test_a_stray_colour_is_located_and_not_guessed_at(tmp_path):
    colours = PALETTE[noise(40, 30, high=5)]
    colours[3, 8] = (9, 90, 200)
    Image.fromarray(colours).quantize(6).save(tmp_path / "mask.png")
    with pytest.raises(EditError, match="x=8, y=3"):
        read_mask(tmp_path / "mask.png")


@pytest.mark.parametrize("seed", range(8))
def test_an_untouched_mask_file_is_no_edit(tmp_path, seed):
    rng = np.random.default_rng(seed)
    size = tuple(rng.integers(60, 900, 2).tolist())
    face = Face(complex(*rng.uniform(0, 200, 2)), complex(*rng.uniform(20, 400, 2)))
    start = noise(512, 512, high=19)
    write_mask(face.place_labels(start, size), tmp_path / "mask.png")
    assert np.array_equal(fit_to_crop(read_mask(tmp_path / "mask.png"), start, face, size), start)


def test_paint_outside_the_faces_square_is_refused(portrait):
    labels = portrait.face.place_labels(portrait.mask, portrait.photo.size)
    labels[-20:, -20:] = Label.HAT
    with pytest.raises(EditError, match="outside"):
        portrait.fit_mask(labels)


def test_a_photo_sized_mask_aligns_itself(portrait):
    labels = portrait.face.place_labels(portrait.mask, portrait.photo.size)
    assert (align_mask(labels) == portrait.mask).mean() > 0.9
