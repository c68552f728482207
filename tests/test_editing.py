import numpy as np
import pytest
from PIL import Image

from s2flow_core import SLIDERS, Edit, EditError, FileError, Label
from s2flow_core.evaluate.strokes import STROKES
from s2flow_core.imageops.colour import mean_lab
from s2flow_core.imageops.filters import resized
from s2flow_core.imageops.morphology import dilate, erode
from s2flow_core.masks.measures import following
from s2flow_core.sliders.table import HAIR_COLOURS


def parsed(editor, crop):
    return editor.models.parse(resized(crop, 512))


@pytest.fixture(scope="module")
def unsmiling(editor, tmp_path_factory):
    """A generated face with room for every stroke, opened as any small tilted photo would be."""
    rng = np.random.default_rng(0)
    faces = (editor.sample(seed) for seed in range(100))
    face = next(f for f in faces if all(s(f.mask, rng) is not None for s in STROKES.values()))
    photo = Image.new("RGB", (900, 700), (90, 110, 130))
    photo.paste(Image.fromarray(face.crop).resize((480, 480)), (250, 100))
    path = tmp_path_factory.mktemp("photos") / "unsmiling.png"
    photo.rotate(8, Image.Resampling.BICUBIC).save(path)
    return editor.open(path)


def test_no_edit_exports_the_very_same_pixels(editor, portrait, photo_path, tmp_path):
    editor.export(portrait, Edit(mask=portrait.mask, style={"age": 0}), tmp_path / "out.png")
    assert np.array_equal(Image.open(tmp_path / "out.png"), Image.open(photo_path))


@pytest.mark.parametrize("kind", STROKES)
def test_a_stroke_appears_and_pixels_away_from_it_are_untouched(editor, unsmiling, kind):
    mask = STROKES[kind](unsmiling.mask, np.random.default_rng(0))
    pixels = editor.compose(unsmiling, Edit(mask))
    seen = parsed(editor, unsmiling.face.crop(pixels, 1024))
    assert following(unsmiling.mask, mask, seen) > 0.6
    near = dilate(mask != unsmiling.mask, 170 if kind == "smile" else 90).astype(np.uint8)
    away = unsmiling.face.place_labels(near, unsmiling.photo.size) == 0
    assert np.array_equal(pixels[away], unsmiling.photo.pixels[away])


def test_a_preview_shows_the_edit_too(editor, unsmiling):
    mask = STROKES["smile"](unsmiling.mask, np.random.default_rng(0))
    preview = editor.render(unsmiling, Edit(mask), quality="preview")
    assert preview.shape == (512, 512, 3)
    assert following(unsmiling.mask, mask, parsed(editor, preview)) > 0.5


@pytest.mark.parametrize(
    "name", [k for k, x in SLIDERS.items() if x.source not in ("shape", "retouch")]
)
def test_sliders_change_the_person_and_not_the_background(editor, portrait, name):
    crop = resized(editor.render(portrait, Edit(style={name: 1})), 512)
    change = np.abs(crop.astype(int) - resized(portrait.crop, 512))
    target = (
        Label.HAIR if name in HAIR_COLOURS else Label.LOWER_LIP if name == "makeup" else Label.SKIN
    )
    assert change[portrait.mask == target].mean() > 2
    # A wider jaw pushes the background aside, and flyaways lie outside the label.
    margin = 100 if name == "gender" else 20 if name in ("beard", "makeup") else 44
    assert change[erode(portrait.mask == Label.BACKGROUND, margin)].max() == 0


@pytest.mark.parametrize(("name", "colour"), HAIR_COLOURS.items())
def test_hair_takes_the_named_colour_and_the_face_keeps_its_own(editor, portrait, name, colour):
    crop = editor.render(portrait, Edit(style={name: 1}), quality="preview")
    assert np.linalg.norm(mean_lab(crop, erode(portrait.mask == Label.HAIR, 6)) - colour) < 10
    nose = portrait.mask == Label.NOSE
    assert np.array_equal(crop[nose], resized(portrait.crop, 512)[nose])


def test_edits_leave_no_trace_on_later_ones(editor, portrait):
    edit = Edit(style={"age": 0.5})
    first = editor.render(portrait, edit, quality="preview")
    editor.render(portrait, Edit(np.roll(portrait.mask, 9), {"hair-red": 1}), quality="preview")
    assert np.array_equal(first, editor.render(portrait, edit, quality="preview"))


@pytest.mark.parametrize("seed", range(6))
def test_any_scribble_changes_the_picture_and_no_locked_pixel(editor, portrait, seed):
    rng = np.random.default_rng(seed)
    cells = 2**seed
    mask = np.kron(rng.integers(0, 19, (cells, cells)), np.ones((512 // cells,) * 2, int))
    style = {name: rng.uniform(s.low, s.high) for name, s in SLIDERS.items()}
    locked, start = portrait.mask == Label.NOSE, resized(portrait.crop, 512)
    with np.errstate(invalid="raise", divide="raise"):
        crop = editor.render(portrait, Edit(mask, style, locked=locked), quality="preview")
    assert np.array_equal(crop[locked], start[locked]) and np.abs(crop - 1.0 * start).mean() > 2


def test_sampling_is_seeded_and_follows_a_mask(editor, portrait):
    first, again, other = (editor.sample(seed, portrait.mask) for seed in (1, 1, 2))
    assert np.abs(first.crop.astype(int) - again.crop).mean() < 1
    assert np.abs(first.crop.astype(int) - other.crop).mean() > 10
    assert (first.mask == portrait.mask).mean() > 0.85


def test_the_photos_own_file_is_never_replaced(editor, portrait, photo_path):
    with pytest.raises(FileError, match="being edited"):
        editor.export(portrait, Edit(style={"age": 1}), photo_path)


def test_an_edit_keeps_its_own_copy(portrait):
    mask = portrait.mask.copy()
    edit = Edit(mask)
    mask[:] = 0
    assert np.array_equal(edit.mask, portrait.mask)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"style": {"frown": 1}}, "Unknown slider 'frown'"),
        ({"style": {"hair-grey": 1}}, "Did you mean hair-gray"),
        ({"style": {"age": 1.5}}, "from -1 to 1"),
        ({"style": {"age": float("nan")}}, "from -1 to 1"),
        ({"style": {"hair-red": -0.1}}, "from 0 to 1"),
        ({"mask": np.zeros((256, 256), np.uint8)}, "512×512"),
        ({"mask": np.full((512, 512), 19)}, "0 to 18"),
    ],
)
def test_bad_edits_are_refused(arguments, message):
    with pytest.raises(EditError, match=message):
        Edit(**arguments)
