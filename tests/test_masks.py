import io
import zipfile
from pathlib import Path

import cv2
import numpy as np
import pytest
from pictures import NAMED, SITTER, in_space, noise, profile_of, save, save_deep
from PIL import Image

from s2flow_core import EditError, Label, S2FlowError
from s2flow_core.labels import BROWS, EYES, MIRRORED, PALETTE
from s2flow_core.masks.files import MaskFile, align_mask, read_mask, write_mask
from s2flow_core.masks.label_order import FROM_BISENET
from s2flow_core.masks.repainting import fit_to_face
from s2flow_core.masks.wide import in_crop, padded, placed
from s2flow_core.photo.face import Face

with zipfile.ZipFile(Path(__file__).parent / "data" / "format-1.s2flow") as archive:
    MASK = np.asarray(Image.open(io.BytesIO(archive.read("faces/0/parsed.png"))))
COLOURS = PALETTE[MASK]
TO_BISENET = np.argsort(FROM_BISENET).astype(np.uint8)


def fit_to_crop(mask, start, painted, face, size):
    return in_crop(fit_to_face(mask, padded(start), padded(painted), face, size))


def fitted(path, start=MASK):
    return fit_to_crop(read_mask(path), start, start, Face.filling(700), (700, 700))


def with_palette(ids, palette, path):
    image = Image.fromarray(ids)
    image.putpalette(palette.tobytes())
    image.save(path)


def turned(path):
    exif = Image.Exif()
    exif[0x0112] = 6
    save(np.rot90(COLOURS), path, exif=exif)


def managed(space):
    return lambda path: save(in_space(COLOURS, space), path, icc_profile=profile_of(space))


WAYS = {
    "grey": lambda path: save(MASK, path),
    "grey as RGB": lambda path: save(np.dstack([MASK] * 3), path),
    "grey with alpha": lambda path: save(np.dstack([MASK, np.full_like(MASK, 255)]), path),
    "16-bit ids": lambda path: save(MASK.astype(np.uint16), path),
    "16-bit grey": lambda path: save(MASK * np.uint16(257), path),
    "RGB": lambda path: save(COLOURS, path),
    "16-bit RGB": lambda path: save_deep(COLOURS * np.uint16(257), path),
    "RGBA": lambda path: Image.fromarray(COLOURS).convert("RGBA").save(path),
    "clear background": lambda path: save(
        np.dstack([COLOURS + 99 * (MASK == 0)[..., None], 255 * (MASK > 0)]).astype("u1"), path
    ),
    "renumbered palette": lambda path: Image.fromarray(COLOURS).quantize(19).save(path),
    "another palette": lambda path: with_palette(MASK, noise(19, 3), path),
    "the other brow colour": lambda path: save(
        np.where((MASK == Label.RIGHT_BROW)[..., None], np.uint8([255, 204, 204]), COLOURS), path
    ),
    "converted to P3": managed(NAMED.DisplayP3),
    "converted to Adobe RGB": managed(NAMED.AdobeRgb),
    "converted to ProPhoto": managed(NAMED.ProPhotoRgb),
    "only tagged as P3": lambda path: save(COLOURS, path, icc_profile=profile_of(NAMED.DisplayP3)),
    "TIFF": lambda path: save(COLOURS, path, format="TIFF"),
    "turned": turned,
    "1024 px": lambda path: save(COLOURS.repeat(2, 0).repeat(2, 1), path),
    "BiSeNet": lambda path: save(TO_BISENET[MASK], path),
    "BiSeNet, sides confused": lambda path: save(TO_BISENET[MIRRORED[MASK]], path),
}


@pytest.mark.parametrize("way", WAYS)
def test_masks_read_alike_however_saved(tmp_path, way):
    WAYS[way](tmp_path / "mask.png")
    assert np.array_equal(fitted(tmp_path / "mask.png", 0 * MASK), MASK)


def enlarged(values):
    return cv2.resize(values, (1024, 1024))


SOFT = {
    "blurred": lambda path: save(cv2.GaussianBlur(COLOURS, None, 1), path),
    "enlarged": lambda path: save(enlarged(COLOURS), path),
    "enlarged ids": lambda path: save(enlarged(MASK), path),
    "blurred ids": lambda path: save(cv2.GaussianBlur(MASK, None, 0.7), path),
    "indexed": lambda path: Image.fromarray(enlarged(COLOURS)).quantize().save(path),
}


def foreign(labels, truth):
    """How many pixels have a label that the truth has nowhere near them."""
    near = np.ones((7, 7), np.uint8)
    return sum(
        np.sum((labels == label) & (cv2.dilate((truth == label).view(np.uint8), near) == 0))
        for label in Label
    )


@pytest.mark.parametrize("way", SOFT)
def test_soft_edges_bring_in_no_other_label(tmp_path, way):
    SOFT[way](tmp_path / "mask.png")
    labels = fitted(tmp_path / "mask.png")
    assert np.mean(labels == MASK) > 0.995
    assert foreign(labels, MASK) <= 3


@pytest.mark.parametrize("seed", range(12))
def test_a_soft_brush_paints_what_a_hard_one_would(tmp_path, seed):
    rng = np.random.default_rng(seed)
    label, (start, end) = rng.integers(19), rng.integers(100, 412, (2, 2)).tolist()
    stroke = cv2.line(np.zeros(MASK.shape, np.float32), start, end, 1, rng.integers(12, 50))
    cover = cv2.GaussianBlur(stroke, None, rng.uniform(0.5, 3))[..., None]
    painted = np.rint(COLOURS * (1 - cover) + PALETTE[label] * cover).astype(np.uint8)
    labels = fitted(save(painted, tmp_path / "mask.png"))
    truth = np.where(stroke > 0, label, MASK)
    assert np.sum(labels != truth) < 0.05 * stroke.sum()
    assert foreign(labels, truth) <= 10


def brushed(colours, label, cover, in_light):
    cover, paint = cover[..., None], PALETTE[label]
    if not in_light:
        return np.rint(colours * (1 - cover) + paint * cover).astype(np.uint8)
    coded = np.arange(256) / 255
    light = np.where(coded < 0.04045, coded / 12.92, ((coded + 0.055) / 1.055) ** 2.4)
    mixed = light[colours] * (1 - cover) + light[paint] * cover
    return np.rint(np.interp(mixed, light, np.arange(256))).astype(np.uint8)


@pytest.mark.parametrize("in_light", [False, True])
@pytest.mark.parametrize("seed", range(19))
def test_an_airbrush_brings_in_no_third_label(tmp_path, seed, in_light):
    rng, label = np.random.default_rng(seed), seed
    start, end = rng.integers(60, 452, (2, 2)).tolist()
    stroke = cv2.line(np.zeros(MASK.shape, np.float32), start, end, 1, rng.integers(30, 60))
    cover = cv2.GaussianBlur(stroke, None, rng.uniform(5, 14))
    mask = read_mask(save(brushed(COLOURS, label, cover, in_light), tmp_path / "mask.png"))
    labels = fit_to_crop(mask, MASK, MASK, Face.filling(512), (512, 512))
    assert np.sum((labels != MASK) & (labels != label)) <= 20
    assert np.sum(labels != np.where(cover > 0.5, label, MASK)) < 0.05 * stroke.sum()


def test_a_very_slow_blend_does_not_stop_at_a_colour_on_its_way(tmp_path):
    cover = np.linspace(-1, 2, 1800).clip(0, 1)[None].repeat(40, axis=0)
    colours = brushed(np.zeros((40, 1800, 3), np.uint8), Label.HAIR, cover, False)
    labels = read_mask(save(colours, tmp_path / "mask.png")).labels
    assert np.mean(labels == Label.HAIR * (cover > 0.5)) > 0.995


@pytest.mark.parametrize("in_light", [False, True])
def test_soft_strokes_may_cross(tmp_path, in_light):
    colours = PALETTE[np.full((512, 512), Label.SKIN)]
    for label, ends in (
        (Label.HAIR, [(99, 256), (400, 256)]),
        (Label.NOSE, [(256, 99), (256, 400)]),
    ):
        stroke = cv2.line(np.zeros(MASK.shape, np.float32), *ends, 1, 50)
        colours = brushed(colours, label, cv2.GaussianBlur(stroke, None, 10), in_light)
    labels = read_mask(save(colours, tmp_path / "mask.png")).labels
    assert set(np.unique(labels)) == {Label.SKIN, Label.HAIR, Label.NOSE}


def test_a_layer_of_skin_and_nose_strokes_is_no_whole_mask(tmp_path):
    layer, expected = np.zeros((512, 512, 4), np.uint8), MASK.copy()
    for label, box in (
        (Label.SKIN, np.s_[270:310, 220:240]),
        (Label.NOSE, np.s_[320:335, 250:290]),
    ):
        layer[box], expected[box] = (*PALETTE[label], 255), label
    assert np.array_equal(fitted(save(layer, tmp_path / "mask.png")), expected)


def test_a_layer_of_strokes_leaves_the_rest(tmp_path):
    layer = np.zeros((512, 512, 4), np.uint8)
    layer[220:260, 150:360] = (*PALETTE[Label.GLASSES], 255)
    expected = np.where(layer[..., 3], Label.GLASSES, MASK)
    assert np.array_equal(fitted(save(layer, tmp_path / "mask.png")), expected)


@pytest.mark.parametrize("seed", range(24))
def test_label_order_is_told_at_any_tilt_and_with_parts_hidden(tmp_path, seed):
    rng, labels = np.random.default_rng(seed), MASK.copy()
    for part, cover in (
        (EYES, Label.GLASSES),
        (BROWS, Label.HAIR),
        (Label.MOUTH, Label.LOWER_LIP),
        (Label.HAIR, Label.HAT),
        (Label.NECK, Label.CLOTHES),
    ):
        if rng.random() < 0.4:
            labels[np.isin(labels, part)] = cover
    face = Face(200 + 200j, rng.uniform(100, 200) * np.exp(1j * rng.uniform(-3, 3)))
    labels = face.place_labels(labels, (400, 400))
    for ids in (labels, TO_BISENET[labels]):
        assert np.array_equal(read_mask(save(ids, tmp_path / "mask.png")).labels, labels)


@pytest.mark.parametrize("box", [np.s_[3:4, 8:9], np.s_[3:40, 8:50]])
def test_a_stray_colour_is_located_and_not_guessed_at(tmp_path, box):
    colours = COLOURS.copy()
    colours[box] = (130, 130, 250)
    with pytest.raises(EditError, match=r"\(130, 130, 250\) at x=(8|10), y=(3|5)"):
        read_mask(save(colours, tmp_path / "mask.png"))


@pytest.mark.parametrize(
    ("pixels", "name", "cause"),
    [
        (SITTER, "a.png", "no label's"),
        (SITTER // 24, "a.png", "is not a mask"),
        (SITTER[..., 0], "a.png", "greys go up to"),
        (MASK, "a.jpg", "is a JPEG"),
    ],
)
def test_what_is_no_mask_is_refused(tmp_path, pixels, name, cause):
    with pytest.raises(EditError, match=cause):
        read_mask(save(pixels, tmp_path / name))


def test_random_damage_is_an_error_or_harmless(tmp_path):
    rng, path, small = np.random.default_rng(0), tmp_path / "mask.png", MASK[::4, ::4]
    write_mask(small, path)
    content, refused = path.read_bytes(), 0
    for _ in range(300):
        damaged = bytearray(content)
        damaged[rng.integers(len(content))] ^= int(rng.integers(1, 256))
        path.write_bytes(damaged[: rng.choice([len(content), rng.integers(len(content))])])
        try:
            assert np.array_equal(read_mask(path).labels, small)
        except S2FlowError:
            refused += 1
    assert refused > 200


@pytest.mark.parametrize("seed", range(8))
def test_an_untouched_mask_file_is_no_edit(tmp_path, seed):
    rng = np.random.default_rng(seed)
    size = tuple(rng.integers(60, 900, 2).tolist())
    face = Face(complex(*rng.uniform(0, 200, 2)), complex(*rng.uniform(20, 400, 2)))
    start = noise(512, 512) % 19
    write_mask(placed(padded(start), face, size), tmp_path / "mask.png")
    assert np.array_equal(
        fit_to_crop(read_mask(tmp_path / "mask.png"), start, start, face, size), start
    )


def test_paint_far_from_the_face_is_refused():
    face, size, start = Face(100 + 100j, 60), (900, 400), padded(MASK)
    labels = placed(start, face, size)
    labels[-20:, -20:] = Label.HAT
    with pytest.raises(EditError, match="far from"):
        fit_to_face(MaskFile(labels), start, start, face, size)


def test_a_photo_sized_mask_aligns_itself(portrait):
    labels = portrait.face.place_labels(portrait.mask, portrait.photo.size)
    assert (align_mask(labels) == portrait.mask).mean() > 0.9
