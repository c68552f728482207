"""The whole head, and only this person."""

from dataclasses import replace

import cv2
import numpy as np
import pytest
from PIL import Image

from s2flow_core import Edit, EditError, Label, Project
from s2flow_core.imageops.colour import mean_lab
from s2flow_core.imageops.matting import matte_of
from s2flow_core.imageops.morphology import dilate, distance_to, erode
from s2flow_core.imageops.quilting import quilted
from s2flow_core.inversion.encode import parse_face
from s2flow_core.labels import FACE, Region, among
from s2flow_core.masks.wide import CROP, ground_behind, in_crop, laid_over, narrowed, padded, placed
from s2flow_core.photo.face import Face
from s2flow_core.photo.photo import Photo, read_photo
from s2flow_core.photo.toning import toning_of
from s2flow_core.render.hair import FLYAWAYS

SQUARE = Face.filling(512)
RED = Edit(style={"hair-red": 1})
GREEN = np.array([60, 190, 90], np.uint8)


def opened(editor, pixels, face=SQUARE, others=()):
    """With the encoder's guess for its fit, which is all that these edits need."""
    portrait = editor.guess(parse_face(editor.models, Photo(pixels), face, others=others))
    fit = replace(portrait.fit, generator=editor.models.stack.identity, tuning={})
    return portrait.with_fit(fit)


def changed(editor, portrait, edit):
    return (editor.compose(portrait, edit) != portrait.photo.pixels).any(axis=2)


def small(face):
    return cv2.resize(face.crop, (512, 512), interpolation=cv2.INTER_AREA)


@pytest.fixture(scope="module")
def long_haired(editor):
    """A generated face whose hair hangs 200 px below its square, on a striped wall and shirt."""
    faces = (editor.sample(seed) for seed in range(60))
    face = next(f for f in faces if (f.mask[-1] == Label.HAIR).sum() > 150)
    rows = np.r_[np.arange(512), 511 - np.abs((np.arange(200) + 70) % 140 - 70)]
    pixels, mask = small(face)[rows], face.mask[rows]
    pixels, mask = (np.pad(x, [(0, 120), (150, 150), (0, 0)][: x.ndim]) for x in (pixels, mask))
    y, x = np.indices(mask.shape)
    mask[(y > 540) & (mask != Label.HAIR)] = Label.CLOTHES
    pixels[mask == Label.BACKGROUND] = np.where(y // 8 % 2, 200, 150)[mask == 0][:, None]
    pixels[mask == Label.CLOTHES] = np.where(x // 8 % 2, 1, 0.7)[mask == 18][:, None] * (
        40,
        90,
        200,
    )
    return opened(editor, pixels, Face(SQUARE.centre + 150, SQUARE.reach)), mask == Label.HAIR


BELOW = np.s_[560:690]  # rows of that photo, outside the square


def test_the_mask_and_a_new_colour_reach_the_ends_of_long_hair(editor, long_haired, tmp_path):
    portrait, hair = long_haired
    portrait.write_mask(tmp_path / "mask.png")
    labelled = np.asarray(Image.open(tmp_path / "mask.png")) == Label.HAIR
    assert labelled[BELOW][hair[BELOW]].mean() > 0.85
    dyed, solid = editor.compose(portrait, RED), erode(hair & labelled, 5)
    inside, below = (mean_lab(dyed[rows], solid[rows]) for rows in (np.s_[380:500], BELOW))
    assert below[1] > 15 and np.linalg.norm(inside - below) < 6
    assert not changed(editor, portrait, RED)[
        distance_to(labelled) * len(labelled) / 512 > FLYAWAYS + 8
    ].any()


@pytest.mark.parametrize("field", ["locked", "corrected"])
def test_locks_and_corrections_work_outside_the_square(editor, long_haired, field):
    portrait, hair = long_haired
    layer = portrait.wide_mask * (field == "corrected")
    layer[CROP.bottom :] = Label.CLOTHES if field == "corrected" else 255
    moved = changed(editor, portrait, Edit(style=RED.style, **{field: layer}))
    assert not moved[BELOW].any() and moved[:480][erode(hair, 5)[:480]].mean() > 0.9


def test_a_haircut_outside_the_square_shows_the_shirt_and_its_stripes(
    editor, long_haired, tmp_path
):
    portrait, hair = long_haired
    portrait.write_mask(path := tmp_path / "mask.png")
    labels = np.array(Image.open(path))
    labels[545:][labels[545:] == Label.HAIR] = Label.CLOTHES
    Image.fromarray(labels).save(path)
    edit = Edit(portrait.read_mask(path))
    pixels = editor.compose(portrait, edit)
    red, _, blue = pixels[590:690][erode(hair, 4)[590:690]].T.astype(float)
    assert np.mean(blue > 2 * red) > 0.95 and blue.std() > 15
    assert np.array_equal(pixels[:400], portrait.photo.pixels[:400])

    editor.save_project(Project.of((portrait, edit)), tmp_path / "cut.s2flow")
    assert np.array_equal(
        editor.compose_project(editor.open_project(tmp_path / "cut.s2flow")), pixels
    )


def test_hair_cut_at_the_edge_of_a_crops_mask_leaves_nothing_floating(long_haired):
    wide = long_haired[0].wide_mask
    assert narrowed(wide, wide).shape == (512, 512)
    mask = in_crop(wide)
    mask[400:][mask[400:] == Label.HAIR] = Label.BACKGROUND
    assert not (laid_over(mask, wide)[CROP.top + 400 :] == Label.HAIR).any()


def test_the_window_paints_and_restores_outside_the_square(ui):
    ui.key("H")
    ui.work.canvas.zoom_by(0.3)
    ui.label("Hair")
    ui.stroke((256, 600))
    assert ui.document.mask[CROP.top + 600, CROP.left + 256] == Label.HAIR
    ui.key("R")
    ui.stroke((-100, 300))
    assert ui.document.edit.locks[CROP.top + 300, CROP.left - 100] == 255
    ui.key("E")
    ui.stroke((256, 600))
    assert np.array_equal(ui.document.edit.mask, ui.document.portrait.mask)
    ui.key("Ctrl+Z"), ui.key("Ctrl+Z")
    assert ui.document.mask[CROP.top + 600, CROP.left + 256] == Label.HAIR
    assert ui.document.edit.locked is None


@pytest.fixture(scope="module")
def pair(editor):
    """Two generated faces, one cut out and laid over the other's hair."""
    back, front = editor.sample(0), editor.sample(9)
    pixels = cv2.copyMakeBorder(small(back), 0, 0, 0, 330, cv2.BORDER_REPLICATE)
    theirs = np.pad(front.mask > 0, ((0, 0), (330, 0)))
    pixels[theirs] = np.pad(small(front), ((0, 0), (330, 0), (0, 0)))[theirs]
    faces = SQUARE, Face(SQUARE.centre + 330, SQUARE.reach)
    return *(opened(editor, pixels, faces[i], faces[1 - i : 2 - i]) for i in (0, 1)), theirs


def test_a_neighbour_keeps_their_pixels_and_each_has_one_owner(editor, pair):
    first, second, theirs = pair
    owned = [placed(x.wide_mask, x.face, x.photo.size) > 0 for x in (first, second)]
    assert not erode(owned[0] & owned[1], 3).any()
    moved = changed(editor, first, Edit(style={"hair-blond": 1, "age": 1}))
    assert moved[erode(theirs, 3)].mean() < 0.01 and moved[owned[0]].mean() > 0.5
    everywhere = np.where(among(first.mask, FACE), first.mask, np.uint8(Label.HAIR))
    assert changed(editor, first, Edit(everywhere))[erode(theirs, 3)].mean() < 0.01


def test_the_order_of_faces_does_not_matter(editor, pair):
    faces = [(pair[0], RED), (pair[1], Edit(style={"hair-blond": 1}))]
    one, other = (editor.compose_project(Project.of(*faces[::way])) for way in (1, -1))
    assert np.array_equal(one, other)


def test_a_face_mask_keeps_its_pixels(editor, generated):
    pixels, outline = small(generated), [(135, 300), (256, 275), (377, 300), (335, 440), (177, 440)]
    cloth = cv2.fillPoly(np.zeros((512, 512), np.uint8), [np.array(outline)], 1) > 0
    pixels[cloth] = (150, 200, 225) - (np.indices(cloth.shape)[0] % 16)[cloth][:, None]
    portrait = opened(editor, pixels)
    assert (in_crop(portrait.foreign) == Region.OCCLUDER)[cloth].mean() > 0.9
    moved = changed(editor, portrait, Edit(style={"beard": 1, "age": 1}))
    assert moved[cloth].mean() < 0.02 and moved[portrait.mask == Label.SKIN].mean() > 0.5


def test_the_window_says_once_why_a_face_in_profile_cannot_be_aged(ui):
    portrait = ui.document.portrait
    mask = portrait.wide_mask.copy()
    mask[:, : CROP.left + np.nonzero(portrait.mask == Label.NOSE)[1].max() - 12] = Label.BACKGROUND
    ui.document.take_face(replace(portrait, wide_mask=mask))
    ui.drag_slider("age", 40)
    assert np.array_equal(ui.settle(), portrait.crop) and "turned too far" in ui.message()


def test_a_hidden_face_says_so_and_its_hair_can_still_be_dyed(editor, generated):
    hidden = among(generated.mask, FACE) & (np.arange(512)[:, None] > 170)
    mask, foreign = padded(generated.mask * ~hidden), padded(hidden * np.uint8(Region.OCCLUDER))
    parsed = parse_face(editor.models, generated.photo, generated.face, known=(mask, foreign))
    portrait = parsed.with_fit(generated.fit)
    with pytest.raises(EditError, match="covered"):
        editor.render(portrait, Edit(style={"age": 1}), "preview")
    assert changed(editor, portrait, RED).any()


@pytest.mark.parametrize("powers", [(1, 1, 1), (0.8, 1, 1.35)])
def test_a_grey_or_sepia_photo_stays_so(editor, generated, powers):
    grey = cv2.cvtColor(small(generated), cv2.COLOR_RGB2GRAY)[..., None] / 255
    portrait = opened(editor, np.rint(255 * grey ** np.array(powers)).astype(np.uint8))
    pixels = editor.compose(portrait, Edit(style={"hair-red": 1, "makeup": 1}))
    tones = 255 * (pixels[..., 1:2] / 255) ** np.array(powers)
    assert np.abs(pixels - tones).max() <= (0 if powers == (1, 1, 1) else 8)
    assert np.abs(pixels.astype(int) - portrait.photo.pixels).mean() > 1
    assert toning_of(generated.crop) is None


def test_blond_is_bluish_under_blue_light(editor, generated):
    yellowness = []
    for light in ((1, 1, 1), (0.5, 0.65, 1)):
        portrait = opened(editor, (small(generated) * np.array(light)).astype(np.uint8))
        dyed = editor.compose(portrait, Edit(style={"hair-blond": 1}))
        yellowness.append(mean_lab(dyed, erode(portrait.mask == Label.HAIR, 6))[2])
    assert yellowness[0] > 17 and yellowness[1] < 5


@pytest.mark.parametrize("seed", range(4))
def test_a_matte_finds_a_known_opacity(seed):
    rng, x = np.random.default_rng(seed), np.indices((128, 128), np.float32)[1]
    alpha = np.clip((70 - x) / 12, 0, 1)
    front, back = rng.uniform(0, 0.3, 3), rng.uniform(0.6, 1, 3)
    picture = (back + alpha[..., None] * (front - back)).astype(np.float32)
    matte = matte_of(picture, x < 55, x > 73, 0 * x + 0.5, 20)
    assert np.abs(matte - alpha).max() < 0.06


def test_quilting_carries_stripes_across_a_hole():
    y, x = np.indices((96, 96))
    picture = np.dstack([y // 4 % 2 * 0.5 + 0.2] * 3).astype(np.float32)
    hole = np.hypot(y - 48, x - 48) < 16
    filled = quilted(picture * ~hole[..., None], hole, ~hole)
    assert np.abs(filled - picture)[hole].mean() < 0.03


@pytest.mark.parametrize(("height", "slope"), [(480, 0.2), (540, 0.4), (590, 0.3)])
def test_a_hidden_shoulder_is_guessed_from_what_shows(height, slope):
    y, x = np.indices((1536, 1536))
    y, out = y - CROP.top, np.abs(x - 768)
    body = (y > height + slope * (out - 88)) & (out < 380) & (y < 900)
    hair = (out > 60) & (out < 260) & (y < 720) & ((x > 768) | (out < 170))
    mask = np.where(hair, Label.HAIR, body * Label.CLOTHES).astype(np.uint8)
    guessed, asked = ground_behind(mask, hair) > 0, hair & (out > 120) & (y > 400)
    assert np.mean(guessed[asked] == body[asked]) > 0.92


def test_a_hand_holds_the_cheek_still_and_stays_in_front_of_borrowed_hair(editor, generated):
    hand = np.zeros((512, 512), bool)
    hand[300:450, 60:170] = True
    known = padded(generated.mask * ~hand), padded(hand * np.uint8(Region.OCCLUDER))
    face = parse_face(editor.models, Photo(small(generated)), SQUARE, known=known)
    face = face.with_fit(generated.fit)
    slimmed = changed(editor, face, Edit(style={"jaw": -1}))
    assert not slimmed[dilate(hand, 2)].any() and slimmed[300:450, 330:400].mean() > 0.5
    assert not changed(editor, face, Edit(parts={"hair": generated.part("hair")}))[hand].any()


def test_hair_is_dyed_to_the_photos_edge(editor, generated):
    portrait = opened(editor, small(generated)[40:], Face(SQUARE.centre - 40j, SQUARE.reach))
    hair = erode(generated.mask == Label.HAIR, 10)[40:]
    dyed, at = editor.compose(portrait, RED), hair[0] & hair[12]
    edge, inside = (mean_lab(dyed[row : row + 2], np.stack([at, at])) for row in (0, 11))
    assert at.sum() > 50 and edge[1] > 0.8 * inside[1] > 10


def test_the_background_between_curls_is_not_dyed(editor, generated):
    pixels = np.where((generated.mask == Label.BACKGROUND)[..., None], GREEN, small(generated))
    deep = distance_to(generated.mask == Label.BACKGROUND)
    gaps = (generated.mask == Label.HAIR) & (deep > 16) & (deep < 28)
    pixels[gaps] = GREEN
    known = generated.wide_mask, generated.foreign
    face = parse_face(editor.models, Photo(pixels), SQUARE, known=known).with_fit(generated.fit)
    assert mean_lab(editor.compose(face, RED), erode(gaps, 3))[1] < -30


@pytest.fixture(scope="module")
def with_a_loose_lock(generated):
    """Drawn hair over a plain wall, reaching out of what the mask knows."""
    pixels = np.where((generated.mask == Label.HAIR)[..., None], small(generated), GREEN)
    pixels = np.where(among(generated.mask, FACE)[..., None], small(generated), pixels)
    left = np.flatnonzero(generated.mask[150] == Label.HAIR)[0]
    lock, rng = np.zeros((2048, 2048), np.uint8), np.random.default_rng(0)
    for spread in rng.normal(0, 2, 25):
        along = np.linspace(0, 1, 30)
        path = np.column_stack([left + 15 - 45 * along**0.7 + spread, 130 + 60 * along**1.5])
        cv2.polylines(lock, [np.int32(4 * path)], False, 255, 1, cv2.LINE_AA)
    opacity = cv2.resize(lock, (512, 512), interpolation=cv2.INTER_AREA)[..., None] / 255
    colour = pixels[140:160, left + 10 : left + 25].mean(axis=(0, 1))
    loose = (opacity[..., 0] > 0.7) & (distance_to(generated.mask == Label.HAIR) > 5)
    return np.uint8(pixels + opacity * (colour - pixels)), loose, opacity[..., 0] > 0


def test_a_loose_lock_is_dyed_and_the_wall_beside_it_is_not(editor, generated, with_a_loose_lock):
    pixels, loose, drawn = with_a_loose_lock
    known = generated.wide_mask, generated.foreign
    face = parse_face(editor.models, Photo(pixels), SQUARE, known=known).with_fit(generated.fit)
    dyed = editor.compose(face, Edit(colours={"hair": "#3050b0"}))
    wall = dilate(loose, 14) & ~dilate(drawn | (generated.mask == Label.HAIR), 5)
    assert loose.sum() > 40 and mean_lab(dyed, loose)[2] < min(0, mean_lab(pixels, loose)[2] - 20)
    assert np.abs(dyed[wall].astype(int) - pixels[wall]).mean() < 2


def test_a_hair_colour_and_make_up_wait_for_no_tuning(editor, photo_path):
    portrait = editor.guess(editor.parse(read_photo(photo_path)))
    assert changed(editor, portrait, Edit(style={"hair-red": 1, "makeup": 1})).any()
    assert portrait.fit.tuning is None


def test_a_neck_that_hair_hid_is_mostly_clothed():
    y, x = np.indices((1536, 1536))
    out = np.abs(x - 768)
    mask = np.where((y > 800) & (out < 380), Label.CLOTHES, 0).astype(np.uint8)
    mask[(out < 280) & (y > 300) & (y < 1300)] = Label.HAIR
    mask[(out < 70) & (y > 650) & (y < 860)] = Label.NECK
    behind = ground_behind(mask, mask == Label.HAIR)
    assert (behind[950:1250, 560:980] == Label.CLOTHES).all() and behind[720, 768] == Label.NECK
