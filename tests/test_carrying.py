"""What must look right in the photo, beyond following the mask."""

import cv2
import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from PIL import Image

from s2flow_core import Edit, Label
from s2flow_core.box import Box
from s2flow_core.evaluate.strokes import STROKES
from s2flow_core.imageops.colour import luminance, mean_lab
from s2flow_core.imageops.filters import resized
from s2flow_core.imageops.morphology import erode
from s2flow_core.labels import EYES
from s2flow_core.masks.completion import complete
from s2flow_core.masks.shaping import without


def stroked(face, kind, seed=0):
    return STROKES[kind](face.mask, np.random.default_rng(seed))


def test_brows_are_bent_and_teeth_are_drawn(generated):
    assert np.array_equal(unbendable(generated.mask, stroked(generated, "brows")), generated.mask)
    smile = stroked(generated, "smile")
    assert np.array_equal(unbendable(generated.mask, smile), smile)


def test_lenses_are_clear_unless_the_eyes_are_painted_over(editor, generated):
    eyes = np.isin(generated.mask, EYES)
    glasses = np.where(eyes, Label.GLASSES, stroked(generated, "glasses"))
    bare, clear, dark = (
        luminance(resized(editor.render(generated, Edit(mask)), 512))[eyes]
        for mask in (None, np.where(eyes, generated.mask, glasses), glasses)
    )
    assert np.corrcoef(bare, clear)[0, 1] > 0.9  # and they are the person's own eyes
    assert dark.mean() < 0.5 * bare.mean() < 0.7 * clear.mean()


def test_taking_off_sunglasses_uncovers_eyes(generated):
    eyes = np.isin(generated.mask, EYES)
    worn = np.where(eyes, np.uint8(Label.GLASSES), stroked(generated, "glasses"))
    uncovered = np.isin(complete(without(worn, worn == Label.GLASSES), worn), EYES)
    assert (uncovered & eyes).sum() > 0.5 * eyes.sum()


def test_a_fringe_has_the_hairs_colour_and_leaves_the_skins(editor, generated):
    mask = stroked(generated, "fringe")
    before, after = (resized(editor.render(generated, e), 512) for e in (Edit(), Edit(mask)))
    own = mean_lab(before, generated.mask == Label.HAIR)
    assert np.linalg.norm(mean_lab(after, erode(mask != generated.mask, 6)) - own) < 12
    skin = mask == Label.SKIN
    assert abs(mean_lab(after, skin)[0] - mean_lab(before, skin)[0]) < 1.5


def test_a_haircut_goes_past_the_crop_and_leaves_background(editor, generated, tmp_path):
    pixels = np.pad(resized(generated.crop, 512), ((0, 90), (120, 120), (0, 0)), "edge")
    pixels[512:] = pixels[511:421:-1]  # her long hair goes on below the crop
    Image.fromarray(pixels).save(tmp_path / "long.png")
    face = editor.open(tmp_path / "long.png")
    cut = (face.mask == Label.HAIR) & (np.arange(512)[:, None] > 330)
    result = editor.compose(face, Edit(np.where(cut, Label.BACKGROUND, face.mask)))
    backdrop = pixels[400, 20].astype(int)
    for place in (np.s_[470:490, 520:540], np.s_[545:565, 520:540]):
        assert np.abs(pixels[place] - backdrop).mean() > 60
        assert np.abs(result[place] - backdrop).mean() < 30


@pytest.mark.parametrize(("blur", "noise"), [(0, 0), (2.5, 0), (0, 8)])
def test_a_photos_softness_and_grain_are_measured(generated, blur, noise):
    photo = cv2.GaussianBlur(generated.crop, (0, 0), blur) if blur else generated.crop
    grain = np.random.default_rng(0).normal(0, noise, (1024, 1024, 1))
    texture = Texture.of(np.uint8((photo + grain).clip(0, 255)), generated.crop, generated.mask)
    assert (texture.softness > 1) == bool(blur)
    assert (texture.noise(np.s_[:, :]).std() > 1.5 / 255) == bool(noise)


@settings(derandomize=True)
@given(*[st.integers(0, 127)] * 2, *[st.integers(1, 128)] * 2, st.integers(1, 9999))
def test_a_boxs_bands_tile_it_and_its_square_holds_it(top, left, height, width, pixels):
    box, covered = Box(top, left, top + height, left + width), np.zeros((256, 256), int)
    for band in box.bands(pixels):
        covered[band.slices] += 1
    square = box.squared(256)
    assert covered.max() == 1 and covered[square.slices].sum() == height * width
    assert covered[square.slices].shape == (max(height, width),) * 2
