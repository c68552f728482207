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
from s2flow_core.imageops.colour import luminance, mean_lab, to_float
from s2flow_core.imageops.filters import gaussian, resized
from s2flow_core.imageops.morphology import erode
from s2flow_core.imageops.warps import optical_flow
from s2flow_core.inversion.encode import parse_face
from s2flow_core.labels import EYES, FACE, among
from s2flow_core.masks.completion import complete
from s2flow_core.masks.shaping import Push, without
from s2flow_core.photo.face import Face
from s2flow_core.photo.photo import Photo
from s2flow_core.render.lighting import Lighting
from s2flow_core.render.matching import matches
from s2flow_core.render.outlines import warp_to
from s2flow_core.render.plan import plan_of
from s2flow_core.render.texture import Texture


def stroked(face, kind, seed=0):
    return STROKES[kind](face.mask, np.random.default_rng(seed))


@pytest.mark.parametrize(("kind", "drawn"), [("brows", []), ("smile", []), ("fringe", ["hair"])])
def test_brows_and_lips_are_moved_and_a_fringe_is_drawn(generated, kind, drawn):
    plan = plan_of(generated, Edit(stroked(generated, kind)))
    assert [stroke.part.name for stroke in plan.strokes] == drawn


@pytest.mark.parametrize("label", [Label.MOUTH, Label.UPPER_LIP, Label.HAT, Label.EARRING])
def test_a_dab_that_cannot_be_drawn_changes_nothing(editor, generated, label):
    mask = cv2.circle(generated.mask.copy(), (256, 170), 9, int(label), cv2.FILLED)
    assert np.array_equal(editor.render(generated, Edit(mask)), generated.crop)


def pores_of(picture):
    """New shading is no motion."""
    return (0.5 + 6 * (to_float(picture) - gaussian(to_float(picture), 2))).clip(0, 1)


def rise_of_cheeks(before, after):
    """How far the cheeks have risen, in pixels."""
    flow = optical_flow(to_float(before), to_float(after))[285:315] * 512
    return min(flow[:, x : x + 30, 1].mean() for x in (170, 312))


def test_a_smile_draws_the_cheeks_out_and_up_and_has_tooth_coloured_teeth(editor, generated):
    mask = stroked(generated, "smile")
    before, after = (resized(editor.render(generated, e), 512) for e in (Edit(), Edit(mask)))
    lightness, a, b = mean_lab(after, erode(editor.models.parse(after) == Label.MOUTH, 3))
    assert lightness > 55 and a < 14 and 0 < b < 22
    came_from = optical_flow(pores_of(before), pores_of(after))[330:360] * 512
    left, right = (came_from[:, x : x + 30].mean(axis=(0, 1)) for x in (170, 312))
    assert left[0] > 2 and right[0] < -2 and min(left[1], right[1]) > 0
    assert rise_of_cheeks(before, after) > 3


def test_a_smile_moves_nothing_far_when_red_clothes_pass_for_lips(editor, generated):
    smiling = stroked(generated, "smile", seed=3)
    clean, scarf = editor.render(generated, Edit(smiling), "preview"), generated.mask.copy()
    scarf[490:, 20:180] = smiling[490:, 20:180] = Label.LOWER_LIP
    seen = editor.render(generated, Edit(smiling, corrected=scarf), "preview")
    assert np.abs(seen.astype(int) - clean).mean() < 0.1


def test_a_slimmer_jaw_is_the_photos_own_pixels_moved(editor, generated):
    push, (left, *_, right) = Push(generated.mask), np.flatnonzero(among(generated.mask[390], FACE))
    push.drag(complex(left, 390), complex(left + 12, 390), 70)
    mask = push.drag(complex(right, 390), complex(right - 12, 390), 70)
    assert not plan_of(generated, Edit(mask)).strokes
    seen = editor.models.parse(resized(editor.render(generated, Edit(mask)), 512))
    assert among(seen[390], FACE).sum() < right - left - 14


def test_new_hair_on_a_bald_head_has_the_colour_of_the_brows():
    start, photo = np.full((256, 256), Label.SKIN, np.uint8), np.full((256, 256, 3), 0.8, "f4")
    start[100:106, 80:120], photo[100:106, 80:120] = Label.LEFT_BROW, (0.3, 0.15, 0.1)
    drawn, after = start.copy(), photo.copy()
    drawn[:60], after[:60] = Label.HAIR, (0.7, 0.6, 0.3)
    fresh = np.float32(drawn == Label.HAIR)
    (match,) = matches(Lighting(start, drawn, drawn, 1 - fresh), photo, after, fresh)
    assert np.allclose(match.applied(after)[30, 128], (0.3, 0.15, 0.1), atol=0.03)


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


def test_wider_eyes_keep_the_width_of_their_irises(generated):
    start = np.where(among(generated.mask, EYES), np.uint8(Label.SKIN), generated.mask)
    narrow, wide = (
        cv2.ellipse(start.copy(), (192, 241), (half, 9), 0, 0, 360, int(Label.RIGHT_EYE), -1)
        for half in (19, 26)
    )
    across = 512 * warp_to(generated.face, narrow, wide, np.float32(1)).motion[120, :, 0]
    assert abs(across[92] - across[100]) < 1 and across[83] - across[109] > 3


def test_a_fringe_has_the_hairs_colour_and_leaves_the_skins(editor, generated, every_step):
    mask = stroked(generated, "fringe")
    with every_step():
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


@pytest.mark.parametrize(("blur", "noise"), [(2.5, 0), (0, 8)])
def test_a_photos_softness_and_grain_are_measured(editor, generated, blur, noise):
    grain = np.random.default_rng(0).normal(0, noise, (1024, 1024, 1))
    photo = Photo(np.uint8((gaussian(generated.crop, blur) + grain).clip(0, 255)))
    parsed = parse_face(editor.models, photo, generated.face, known=(generated.mask, None))
    own, texture = (Texture.of(x, generated.crop, generated.mask) for x in (generated, parsed))
    assert not own.softness and (texture.softness > 1) == bool(blur)
    assert (texture.pores.std() > 1.5 * own.pores.std()) == bool(noise)


@pytest.mark.parametrize("side", [400, 2400])
def test_new_skin_has_the_photos_grain_at_any_size(editor, generated, side):
    grain = np.random.default_rng(0).normal(0, 5, (side, side, 1))
    photo = Photo(np.uint8((resized(generated.crop, side) + grain).clip(0, 255)))
    parsed = parse_face(editor.models, photo, Face.filling(side), known=(generated.mask, None))
    result = editor.compose(parsed.with_fit(generated.fit), Edit(style={"beard": -1}))
    chin = Box(425, 225, 450, 285).rescaled(512, side).slices
    old, new = (luminance(x).astype("f4") for x in (photo.pixels, result))
    old, new = ((x - gaussian(x, 1))[chin] for x in (old, new))
    assert np.corrcoef(old.ravel(), new.ravel())[0, 1] < 0.3  # it is not the old skin
    assert 0.5 < new.std() / old.std() < 1.4


@settings(derandomize=True)
@given(*[st.integers(0, 127)] * 2, *[st.integers(1, 128)] * 2, st.integers(1, 9999))
def test_a_boxs_bands_tile_it_and_its_square_holds_it(top, left, height, width, pixels):
    box, covered = Box(top, left, top + height, left + width), np.zeros((256, 256), int)
    for band in box.bands(pixels):
        covered[band.slices] += 1
    square = box.squared(256)
    assert covered.max() == 1 and covered[square.slices].sum() == height * width
    assert covered[square.slices].shape == (max(height, width),) * 2
