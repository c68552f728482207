"""The shape sliders, smoothing, colours, borrowed parts and entries, on generated faces."""

from dataclasses import replace

import cv2
import numpy as np
import pytest

from s2flow_core import SLIDERS, Edit, EditError, Label
from s2flow_core.document.entries import entries_of, without_entry
from s2flow_core.evaluate.strokes import STROKES
from s2flow_core.imageops.colour import from_hex, luminance, mean_lab, to_float, to_lab
from s2flow_core.imageops.filters import gaussian, resized
from s2flow_core.imageops.morphology import dilate, erode
from s2flow_core.inversion.encode import parse_face
from s2flow_core.labels import BROWS, EYES, FACE, LIPS, LIPS_AND_MOUTH, among
from s2flow_core.masks.measures import smile_of
from s2flow_core.masks.wide import CROP, in_crop
from s2flow_core.photo.photo import Photo

SHAPES = [name for name, slider in SLIDERS.items() if slider.source == "shape"]
MEASURES = {  # each grows with its slider, by at least so much from the middle to either end
    "smile": (smile_of, 3),
    "eyes": (lambda mask: among(mask, EYES).sum(), 120),
    "brows": (lambda mask: -np.nonzero(among(mask, BROWS))[0].mean(), 3),
    "jaw": (lambda mask: among(mask[390], FACE).sum(), 12),
    "nose": (lambda mask: (mask[300:330] == Label.NOSE).sum(axis=1).max(), 5),
}


@pytest.fixture
def shown(editor, generated):
    def render(edit=None, face=generated, quality="final", **fields):
        return resized(editor.render(face, edit or Edit(**fields), quality), 512)

    return render


@pytest.fixture(scope="module")
def retaken(editor, generated):
    """The same face in another photo, as a real one is opened."""

    def open_pixels(pixels):
        parsed = parse_face(editor.models, Photo(pixels), generated.face)
        return parsed.with_fit(generated.fit)

    return open_pixels


def apart(first, second):
    return np.abs(first.astype(int) - second).mean(axis=2)


def stroked(face, kind):
    return STROKES[kind](face.mask, np.random.default_rng(0))


@pytest.mark.parametrize("name", MEASURES)
def test_a_shape_slider_goes_its_own_way_in_the_picture_and_the_mask(
    editor, generated, shown, name
):
    (measure, least), edits = MEASURES[name], [Edit(style={name: x}) for x in (-1, 0, 1)]
    seen = [measure(editor.models.parse(shown(edit))) for edit in edits]
    drawn = [measure(edit.painted_over(generated.mask)) for edit in edits]
    assert min(np.diff(seen)) > least and min(np.diff(drawn)) > least


def test_gaze_moves_the_irises_and_not_the_lids(generated, shown):
    eye = erode(generated.mask == Label.LEFT_EYE, 4)
    left, right = (shown(style={"gaze": x}) for x in (-1, 1))
    darkness = [(255.0 - luminance(x))[eye] ** 4 for x in (left, right)]
    places = [np.average(np.nonzero(eye)[1], weights=x) for x in darkness]
    assert places[1] - places[0] > 5
    assert not apart(left, right)[~dilate(among(generated.mask, EYES), 6)].any()


def test_a_smile_shows_teeth_only_past_half_way(editor, shown):
    seen = (editor.models.parse(shown(style={"smile": x})) for x in (0, 0.4, 1))
    none, slight, broad = ((labels == Label.MOUTH).sum() for labels in seen)
    assert slight < none + 150 and broad > none + 900


@pytest.mark.parametrize("name", [*SHAPES, "smooth"])
def test_a_nudge_is_a_nudge_and_the_preview_is_the_picture(shown, name):
    start, values = shown(), (0.7, -0.7) if SLIDERS[name].low else (0.7,)
    for value in values:
        one, other = (shown(style={name: x}) for x in (value, value + 0.01))
        near = apart(one, start) > 0
        assert apart(one, other)[near].mean() < 0.2 * apart(one, start)[near].mean()
        assert apart(one, shown(style={name: value}, quality="preview"))[near].mean() < 4


def test_smoothing_takes_blotches_and_keeps_pores(editor, generated, retaken):
    noise = np.random.default_rng(0).normal(0, 1, (2, 1024, 1024))
    pores, blotches = 4 * noise[0], 90 * gaussian(noise[1], 5)
    face = retaken(np.uint8((generated.crop + (pores + blotches)[..., None]).clip(0, 255)))
    cheek = np.s_[580:680, 330:420]
    before, after = (
        luminance(x).astype("f4")
        for x in (face.crop, editor.render(face, Edit(style={"smooth": 1})))
    )

    def left_of(fine, broad):
        old, new = ((gaussian(x, fine) - gaussian(x, broad))[cheek].std() for x in (before, after))
        return new / old

    assert left_of(3, 9) < 0.65 and left_of(0, 1) > 0.9


@pytest.mark.parametrize(
    ("name", "labels"), [("hair", (Label.HAIR,)), ("brows", BROWS), ("eyes", EYES), ("lips", LIPS)]
)
def test_a_colour_goes_on_its_part_alone(generated, shown, name, labels):
    part = among(generated.mask, labels)
    blue, green = (shown(colours={name: x}) for x in ("#3050b0", "#30a050"))
    hue = mean_lab(blue, part) - mean_lab(green, part)
    assert hue[1] > 5 and hue[2] < -5
    assert not apart(blue, shown())[~dilate(part, 46 if name == "hair" else 8)].any()


def test_a_natural_hair_colour_is_met(generated, shown):
    seen = mean_lab(shown(colours={"hair": "#6b4a34"}), erode(generated.mask == Label.HAIR, 6))
    assert np.linalg.norm(seen - to_lab(from_hex("#6b4a34")[None, None])[0, 0]) < 8


def test_teeth_take_a_colour_whether_they_are_new_or_the_photos(editor, generated, shown, retaken):
    smiling = retaken(editor.render(generated, Edit(style={"smile": 1})))
    teeth = erode(smiling.mask == Label.MOUTH, 3)
    for face, style in ((generated, {"smile": 1}), (smiling, {})):
        white, yellow = (
            mean_lab(shown(face=face, style=style, colours={"teeth": x}), teeth)
            for x in ("#ffffff", "#e0c060")
        )
        assert yellow[2] > white[2] + 12


def test_borrowed_glasses_have_their_colour_and_worn_ones_take_another(
    editor, generated, shown, retaken
):
    worn = np.where(among(generated.mask, EYES), generated.mask, stroked(generated, "glasses"))
    red = retaken(editor.render(generated, Edit(worn, colours={"glasses": "#c01020"})))

    def reds_and_blues(picture):
        _, a, b = cv2.split(to_lab(to_float(picture[180:310])))
        return (a > 35).sum(), (b < -15).sum()

    own, borrowed = reds_and_blues(shown(face=red)), shown(parts={"glasses": red.part("glasses")})
    assert reds_and_blues(borrowed)[0] > 0.6 * own[0] > 600
    reds, blues = reds_and_blues(shown(face=red, colours={"glasses": "#2050c0"}))
    assert reds < 0.2 * own[0] and blues > 0.6 * own[0]


def test_a_solid_frame_is_borrowed_with_its_own_markings(editor, generated, shown, retaken):
    worn = np.where(among(generated.mask, EYES), generated.mask, stroked(generated, "glasses"))
    picture = editor.render(generated, Edit(worn, colours={"glasses": "#102080"})).copy()
    left = picture[:, :512]
    left[to_lab(to_float(left))[..., 2] < -20] //= np.uint8(3)
    borrowed = to_lab(to_float(shown(parts={"glasses": retaken(picture).part("glasses")})[180:310]))
    dull, bright = (np.count_nonzero(x[..., 2] < -25) for x in np.hsplit(borrowed, 2))
    assert bright > 300 and dull < bright / 3


@pytest.mark.parametrize(("name", "slider"), [("eyes", {"eyes": -1}), ("mouth", {"smile": 1})])
def test_a_part_from_another_frame_mends_this_one(editor, generated, shown, retaken, name, slider):
    spoiled = retaken(editor.render(generated, Edit(style=slider)))
    brighter = np.roll(np.uint8((1.15 * generated.crop).clip(0, 255)), (5, -4), (0, 1))
    mended = shown(face=spoiled, parts={name: retaken(brighter).part(name)})
    part = dilate(among(generated.mask, EYES if name == "eyes" else LIPS_AND_MOUTH), 3)
    assert (
        apart(mended, shown())[part].mean()
        < 0.55 * apart(shown(face=spoiled), shown())[part].mean()
    )


def test_borrowed_hair_has_its_own_shape_and_colour(editor, generated, shown):
    man = editor.sample(14)
    edit = Edit(parts={"hair": generated.part("hair")})
    picture, wanted = shown(edit, man), edit.painted_over(man.mask) == Label.HAIR
    seen = editor.models.parse(picture) == Label.HAIR
    assert (seen & wanted).sum() > 0.8 * (seen | wanted).sum()
    own = mean_lab(shown(), generated.mask == Label.HAIR)
    assert np.linalg.norm(mean_lab(picture, wanted) - own) < 10


def test_painting_goes_on_from_what_the_sliders_shaped(editor, generated, shown):
    slid, wide = Edit(style={"smile": 1, "jaw": -1, "brows": 1}), generated.wide_mask
    labels = slid.painted_over(wide).copy()
    labels[CROP.slices] = STROKES["brows"](in_crop(labels), np.random.default_rng(0))
    painted = slid.repainted(labels, wide)
    assert np.array_equal(painted.painted_over(wide), labels)
    assert painted.repainted(slid.painted_over(wide), wide).is_like(slid, wide)
    before, after = shown(slid), shown(painted)
    assert apart(before, after)[300:].mean() < 0.2
    new = in_crop(labels != slid.painted_over(wide))
    assert among(editor.models.parse(after), BROWS)[new].mean() > 0.6


def test_each_entry_can_be_switched_off_weakened_and_removed(generated, shown):
    wide, fields = generated.wide_mask, {"style": {"smile": 0.4}, "colours": {"eyes": "#3050b0"}}
    edit = Edit(
        np.where(generated.mask == Label.SKIN, stroked(generated, "brows"), generated.mask),
        **fields,
    )
    keys = [entry.key for entry in entries_of(edit, wide)]
    assert keys == ["paint:brows", "slider:smile", "colour:eyes"]
    for key in keys:
        removed = without_entry(edit, wide, key)
        assert [x.key for x in entries_of(removed, wide)] == [x for x in keys if x != key]
        none = shown(removed)
        assert np.array_equal(shown(replace(edit, off={key})), none)
        half, whole = (apart(shown(replace(edit, amounts={key: x})), none).sum() for x in (0.5, 1))
        assert 0.3 * whole < half < 0.85 * whole


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"colours": {"hat": "#000000"}}, "Cannot colour 'hat'"),
        ({"colours": {"hair": "blue"}}, "as in #3050b0"),
        ({"parts": {"hair": "other.jpg"}}, "must be a BorrowedPart"),
        ({"off": {"age"}}, "names no entry"),
        ({"amounts": {"slider:age": 2}}, "from 0 to 1"),
    ],
)
def test_bad_controls_are_refused(fields, message):
    with pytest.raises(EditError, match=message):
        Edit(**fields)


def test_a_face_without_the_part_says_so(generated):
    with pytest.raises(EditError, match="shows no glasses"):
        generated.part("glasses")


def test_lips_that_nearly_close_show_no_bright_sliver(editor, generated, shown, retaken):
    smiling = retaken(editor.render(generated, Edit(style={"smile": 1})))
    middle = np.s_[350:410, 235:277]
    teeth, closing = (luminance(shown(face=smiling, style={"smile": x}))[middle] for x in (0, -0.5))
    paler = [np.quantile(x, 0.99) for x in (teeth, closing)]
    assert paler[1] < paler[0] - 10


def test_smoothing_leaves_no_seam_where_the_crop_ends(editor, generated):
    crop = editor.render(generated, Edit(style={"smooth": 1}))
    assert apart(crop, generated.crop)[-2:].max() <= 1
